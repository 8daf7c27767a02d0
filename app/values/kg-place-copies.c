/* The copies, in a twin key, of what the other changes of a step remove. Redisson keeps a delayed
 * message in a sorted set and in a list, so the twin of either is the other. A copy that is missing
 * is no conflict, since either key may have been pruned alone.
 *
 * The change comes first in its step, and so last in the inverse, where it moves no list's index.
 * Its name is the twin key. */

#include "kg-bytes.h"
#include "kg-edit-private.h"

typedef struct
{
  GBytes *message;
  GBytes *score; /* In a sorted set. */
  gint64 index;  /* In a list; G_MAXINT64 if the server cannot tell. */
  GBytes *next;  /* The item of the list that it goes back in front of. */
} Copy;

static void
copy_clear (Copy *copy)
{
  g_bytes_unref (copy->message);
  g_bytes_unref (copy->score);
  g_bytes_unref (copy->next);
}

static gboolean
twin_is_list (KgChange *change)
{
  KgChange *other = change->step->changes->pdata[change->position == 0];

  return other->place == &kg_key_place_score;
}

static gboolean
restores (KgChange *change)
{
  return change->before == NULL;
}

static guint
count_copies (KgChange *change)
{
  return restores (change) ? change->copies->len : change->step->changes->len - 1;
}

static Copy *
get_copy (KgChange *change, guint position)
{
  return &g_array_index (change->copies, Copy, position);
}

/* A list's item is whole only once its change has been checked. */
static GBytes *
get_message (KgChange *change, guint position)
{
  KgChange *removal = change->step->changes->pdata[position + 1];

  return twin_is_list (change) ? removal->name : removal->before;
}

static KgRequest *
add_request (GPtrArray *requests, KgChange *change, const char *words, GBytes *last)
{
  KgRequest *request = kg_change_expand (change, words);

  if (last != NULL)
    kg_request_add_bytes (request, last);
  g_ptr_array_add (requests, request);
  return request;
}

static void
read_copies (KgChange *change, GPtrArray *requests)
{
  add_request (requests, change, twin_is_list (change) ? "LLEN N" : "ZCARD N", NULL);
  for (guint i = 0; twin_is_list (change) && i < count_copies (change); i++)
    {
      if (restores (change))
        kg_request_add_integer (add_request (requests, change, "LINDEX N", NULL),
                                MIN (get_copy (change, i)->index - i, G_MAXINT32));
      else
        add_request (requests, change, "LPOS N", get_message (change, i));
    }
}

static gboolean
check_copies (KgChange *change, KgReplies replies, GError **error)
{
  if (!kg_reply_check (kg_replies_get (replies, 0), error))
    return FALSE;

  if (!restores (change))
    {
      g_clear_pointer (&change->copies, g_array_unref);
      change->copies = g_array_new (FALSE, TRUE, sizeof (Copy));
      g_array_set_clear_func (change->copies, (GDestroyNotify) copy_clear);
      g_array_set_size (change->copies, count_copies (change));
    }
  for (guint i = 0; twin_is_list (change) && i < count_copies (change); i++)
    {
      const KgReply *reply = kg_replies_get (replies, i + 1);
      Copy *copy = get_copy (change, i);

      g_clear_pointer (&copy->next, g_bytes_unref);
      if (kg_reply_get_kind (reply) == KG_REPLY_STRING)
        copy->next = kg_reply_dup_bytes (reply);
      if (!restores (change))
        copy->index = kg_reply_get_kind (reply) == KG_REPLY_INTEGER ? kg_reply_get_integer (reply)
                                                                    : G_MAXINT64;
    }
  return TRUE;
}

static void
restore_copy (KgChange *change, Copy *copy, GPtrArray *requests)
{
  const char *words = copy->score != NULL  ? "ZADD N"
                      : copy->next != NULL ? "LINSERT N BEFORE"
                                           : "RPUSH N";

  kg_request_add_bytes (
      add_request (requests, change, words, copy->score != NULL ? copy->score : copy->next),
      copy->message);
}

static void
remove_copy (KgChange *change, GBytes *message, GPtrArray *requests)
{
  if (!twin_is_list (change))
    add_request (requests, change, "ZSCORE N", message);
  add_request (requests, change, twin_is_list (change) ? "LREM N 1" : "ZREM N", message);
}

static void
write_copies (KgChange *change, GPtrArray *requests)
{
  KgStep *step = change->step;

  for (guint i = 0; i < count_copies (change); i++)
    {
      if (restores (change))
        restore_copy (change, get_copy (change, i), requests);
      else if (get_message (change, i) != NULL)
        remove_copy (change, get_message (change, i), requests);
    }

  /* Keys that were emptied come back, and Redisson gives both the same deadline. */
  if (restores (change) && step->ttl_mode == KG_STEP_SET_DEADLINE && step->ttl > 0)
    kg_request_add_integer (add_request (requests, change, "PEXPIREAT N", NULL), step->ttl);
}

static int
compare_places (gconstpointer a, gconstpointer b)
{
  const Copy *first = a, *second = b;

  if (first->message == NULL || second->message == NULL)
    return (first->message == NULL) - (second->message == NULL);
  return (first->index > second->index) - (first->index < second->index);
}

/* Keeps the copies that were there, in the order of their list. */
static gboolean
record_copies (KgChange *change, KgReplies results, GError **error)
{
  guint at = 0, n_found = 0;

  if (restores (change))
    return TRUE;

  for (guint i = 0; i < count_copies (change); i++)
    {
      if (get_message (change, i) == NULL)
        continue;
      if (!twin_is_list (change))
        get_copy (change, i)->score = kg_reply_dup_bytes (kg_replies_get (results, at++));
      if (kg_reply_get_integer (kg_replies_get (results, at++)) > 0)
        {
          get_copy (change, i)->message = g_bytes_ref (get_message (change, i));
          n_found++;
        }
    }
  g_array_sort (change->copies, compare_places);
  g_array_set_size (change->copies, n_found);
  return TRUE;
}

const KgKeyPlace kg_key_place_copies = { .read = read_copies,
                                         .check = check_copies,
                                         .write = write_copies,
                                         .record = record_copies };
