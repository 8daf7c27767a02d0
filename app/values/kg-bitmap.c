#include "kg-bitmap.h"

#define PART_SIZE (8 * 1024 * 1024)

typedef struct
{
  GBytes *key;
  gboolean counts;
  gint64 next_byte;
  gint64 first_bit;
  gint64 result;
} Walk;

static void ask (KgDatabase *database, GTask *task);

static void
walk_free (Walk *walk)
{
  g_bytes_unref (walk->key);
  g_free (walk);
}

/* Before Redis 7, BITPOS starts only at a whole byte, so the rest of the first one is read. */
static gint64
find_in_first_byte (Walk *walk, const KgReply *reply)
{
  guint8 byte = kg_reply_get_data (reply, NULL)[0];

  for (gint64 bit = walk->first_bit; bit / 8 == walk->first_bit / 8; bit++)
    if ((byte & (0x80 >> bit % 8)) != 0)
      return bit;
  return -1;
}

static void
answered_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  Walk *walk = g_task_get_task_data (task);
  GError *error = NULL;
  g_autoptr (KgReply) replies = kg_database_pipeline_finish (KG_DATABASE (source), result, &error);
  gint64 answer;

  if (replies == NULL || !kg_reply_check (kg_reply_get_element (replies, 0), &error))
    {
      g_task_return_error (task, error);
      return;
    }

  answer = kg_reply_get_integer (kg_reply_get_element (replies, 0));
  if (walk->counts)
    walk->result += answer;
  else if ((walk->result = find_in_first_byte (walk, kg_reply_get_element (replies, 2))) < 0)
    walk->result = answer;

  walk->next_byte += PART_SIZE;
  if ((walk->counts || walk->result < 0)
      && walk->next_byte < kg_reply_get_integer (kg_reply_get_element (replies, 1)))
    ask (KG_DATABASE (source), task);
  else
    g_task_return_boolean (task, TRUE);
}

static void
add_range (GPtrArray *requests, KgRequest *request, gint64 first, gint64 size)
{
  kg_request_add_integer (request, first);
  kg_request_add_integer (request, first + size - 1);
  g_ptr_array_add (requests, request);
}

static void
ask (KgDatabase *database, GTask *task)
{
  Walk *walk = g_task_get_task_data (task);
  GPtrArray *requests = kg_pipeline_new ();
  KgRequest *request = kg_request_new (walk->counts ? "BITCOUNT" : "BITPOS", walk->key, NULL);

  if (!walk->counts)
    kg_request_add_integer (request, 1);
  add_range (requests, request, walk->next_byte, PART_SIZE);
  g_ptr_array_add (requests, kg_request_new ("STRLEN", walk->key, NULL));
  if (!walk->counts)
    add_range (requests, kg_request_new ("GETRANGE", walk->key, NULL), walk->first_bit / 8, 1);
  kg_database_pipeline_async (database, requests, g_task_get_cancellable (task), answered_cb,
                              g_object_ref (task));
}

static void
start (KgKey *key,
       Walk walk,
       GCancellable *cancellable,
       GAsyncReadyCallback callback,
       gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);

  walk.key = g_bytes_ref (kg_key_get_name (key));
  g_task_set_task_data (task, g_memdup2 (&walk, sizeof walk), (GDestroyNotify) walk_free);
  ask (kg_key_get_database (key), task);
}

void
kg_bitmap_count_async (KgKey *key,
                       GCancellable *cancellable,
                       GAsyncReadyCallback callback,
                       gpointer user_data)
{
  start (key, (Walk){ .counts = TRUE }, cancellable, callback, user_data);
}

gint64
kg_bitmap_count_finish (GAsyncResult *result, GError **error)
{
  Walk *walk = g_task_get_task_data (G_TASK (result));

  return g_task_propagate_boolean (G_TASK (result), error) ? walk->result : -1;
}

void
kg_bitmap_find_async (KgKey *key,
                      gint64 offset,
                      GCancellable *cancellable,
                      GAsyncReadyCallback callback,
                      gpointer user_data)
{
  start (key, (Walk){ .next_byte = offset / 8 + 1, .first_bit = offset }, cancellable, callback,
         user_data);
}

gint64
kg_bitmap_find_finish (GAsyncResult *result, GError **error)
{
  return kg_bitmap_count_finish (result, error);
}
