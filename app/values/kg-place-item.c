/* An item of a list, by its index. Lists have no commands that insert or remove at an index, so a
 * unique marker takes the item's place for the length of the transaction.
 *
 * All of a step's changes are checked before any is written, while each index holds for the list as
 * the earlier changes leave it. Removals run from the highest index down and so move no later one;
 * the insertions that undo them run upwards, and each moves the rest by one. */

#include "kg-bytes.h"
#include "kg-edit-private.h"

#include <glib/gi18n.h>

#define NEIGHBOUR_SIZE 1024

static gboolean
is_push (KgChange *change)
{
  return change->before == NULL && !change->step->edit->is_inverse;
}

static gboolean
is_insertion (KgChange *change)
{
  return change->before == NULL && change->step->edit->is_inverse;
}

/* The change that is @distance places later in the step, if it inserts as far along the list. */
static KgChange *
adjacent_insertion (KgChange *change, int distance)
{
  GPtrArray *changes = change->step->changes;
  guint position = change->position + distance;
  KgChange *other = position < changes->len ? changes->pdata[position] : NULL;

  if (other != NULL && is_insertion (other) && other->index == change->index + distance)
    return other;
  return NULL;
}

static gint64
index_before_step (KgChange *change)
{
  return is_insertion (change) ? change->index - change->position : change->index;
}

static void
read_item (KgChange *change, GPtrArray *requests)
{
  gint64 index = index_before_step (change);
  KgRequest *request;

  if (is_push (change))
    return;

  request = kg_change_expand (change, "LRANGE K");
  kg_request_add_integer (request, MAX (index - 1, 0));
  kg_request_add_integer (request, is_insertion (change) ? index : index + 1);
  g_ptr_array_add (requests, request);
}

static gboolean
fits (GBytes *found, GBytes *start)
{
  return start == NULL || kg_bytes_begin_with (found, start);
}

static void
remember (GBytes **slot, GBytes *found)
{
  g_clear_pointer (slot, g_bytes_unref);
  if (found != NULL)
    *slot = g_bytes_new (g_bytes_get_data (found, NULL),
                         MIN (g_bytes_get_size (found), NEIGHBOUR_SIZE));
}

static gboolean
fail_as_shifted (KgEditError code, GError **error)
{
  return kg_edit_fail (error, code, _ ("The list has changed on the server around this item."));
}

static gboolean
check_item (KgChange *change, KgReplies replies, GError **error)
{
  const KgReply *items = kg_replies_get (replies, 0);
  gsize at = index_before_step (change) > 0;
  g_autoptr (GBytes) previous = at ? kg_reply_dup_bytes (kg_reply_get_element (items, 0)) : NULL;
  g_autoptr (GBytes) found = kg_reply_dup_bytes (kg_reply_get_element (items, at));
  g_autoptr (GBytes) next = kg_reply_dup_bytes (kg_reply_get_element (items, at + 1));

  if (is_push (change))
    return TRUE;
  if (!kg_reply_check (items, error))
    return FALSE;

  if (is_insertion (change))
    {
      kg_bytes_set (&change->found, found);
      if ((at > 0 && previous == NULL)
          || (adjacent_insertion (change, -1) == NULL && !fits (previous, change->previous))
          || (adjacent_insertion (change, 1) == NULL && !fits (found, change->next)))
        return fail_as_shifted (KG_EDIT_ERROR_STALE, error);
      return TRUE;
    }

  remember (&change->found_previous, previous);
  remember (&change->found_next, next);
  change->is_shifted =
      found == NULL || !fits (previous, change->previous) || !fits (next, change->next);
  if (change->is_shifted)
    {
      kg_change_compare (change, found, NULL);
      change->step->edit->conflict = change;
      return fail_as_shifted (KG_EDIT_ERROR_CONFLICT, error);
    }
  if (!kg_change_compare (change, found, error))
    return FALSE;

  kg_bytes_set (&change->previous, change->found_previous);
  kg_bytes_set (&change->next, change->found_next);
  return TRUE;
}

static void
add_set (KgChange *change, gint64 index, GBytes *item, GPtrArray *requests)
{
  KgRequest *request = kg_change_expand (change, "LSET K");

  kg_request_add_integer (request, index);
  kg_request_add_bytes (request, item);
  g_ptr_array_add (requests, request);
}

static void
write_item (KgChange *change, GPtrArray *requests)
{
  g_autofree char *uuid = g_uuid_string_random ();

  g_bytes_unref (change->name);
  change->name = kg_bytes_from_text (uuid);

  if (change->after == NULL)
    {
      add_set (change, change->index, change->name, requests);
      g_ptr_array_add (requests, kg_change_expand (change, "LREM K 1 N"));
    }
  else if (change->before != NULL)
    add_set (change, change->index, change->after, requests);
  else if (change->index == 0)
    g_ptr_array_add (requests, kg_change_expand (change, "LPUSH K V"));
  else if (change->found == NULL)
    g_ptr_array_add (requests, kg_change_expand (change, "RPUSH K V"));
  else
    {
      add_set (change, change->index, change->name, requests);
      g_ptr_array_add (requests, kg_change_expand (change, "LINSERT K BEFORE N V"));
      add_set (change, change->index + 1, change->found, requests);
    }
}

static gboolean
record_item (KgChange *change, KgReplies results, GError **error)
{
  if (change->index < 0)
    change->index = kg_reply_get_integer (kg_replies_get (results, 0)) - 1;
  return TRUE;
}

const KgKeyPlace kg_key_place_item = { .read = read_item,
                                       .check = check_item,
                                       .write = write_item,
                                       .record = record_item };
