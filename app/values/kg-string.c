#include "kg-string.h"

#include "kg-bytes.h"
#include "kg-label.h"
#include "kg-search.h"

/* Small enough to search on the main thread in a few milliseconds at worst. */
#define SEARCH_STEP (1024 * 1024)
#define GUESSED_BYTES 4096

typedef struct
{
  KgKey *key;
  GBytes *needle;
  KgProgressFunc progress;
  gpointer user_data;
  gint64 found;
} Search;

void
kg_string_part_free (KgStringPart *part)
{
  g_bytes_unref (part->bytes);
  g_free (part);
}

gboolean
kg_string_part_is_whole (const KgStringPart *part)
{
  return part->offset == 0 && (gint64) g_bytes_get_size (part->bytes) == part->total;
}

static void
read_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  GError *error = NULL;
  g_autoptr (KgReply) replies = kg_database_pipeline_finish (KG_DATABASE (source), result, &error);
  KgStringPart *part;

  if (replies == NULL || !kg_reply_check (kg_reply_get_element (replies, 0), &error)
      || !kg_reply_check (kg_reply_get_element (replies, 1), &error))
    {
      g_task_return_error (task, error);
      return;
    }

  part = g_new (KgStringPart, 1);
  part->offset = *(gint64 *) g_task_get_task_data (task);
  part->bytes = kg_reply_dup_bytes (kg_reply_get_element (replies, 0));
  if (part->bytes == NULL)
    part->bytes = g_bytes_new (NULL, 0);
  part->total = kg_reply_get_length (replies) > 1
                    ? kg_reply_get_integer (kg_reply_get_element (replies, 1))
                    : (gint64) g_bytes_get_size (part->bytes);
  g_task_return_pointer (task, part, (GDestroyNotify) kg_string_part_free);
}

void
kg_string_read_async (KgKey *key,
                      gint64 offset,
                      gint64 size,
                      GCancellable *cancellable,
                      GAsyncReadyCallback callback,
                      gpointer user_data)
{
  GTask *task = g_task_new (NULL, cancellable, callback, user_data);
  GPtrArray *requests = kg_pipeline_new ();
  GBytes *name = kg_key_get_name (key);

  g_task_set_task_data (task, g_memdup2 (&offset, sizeof offset), g_free);
  if (kg_key_get_kind (key) == KG_KIND_JSON)
    g_ptr_array_add (requests, kg_kind_new_contents_request (KG_KIND_JSON, name));
  else
    {
      g_ptr_array_add (requests, kg_request_new ("GETRANGE", name, NULL));
      kg_request_add_integer (requests->pdata[0], offset);
      kg_request_add_integer (requests->pdata[0], offset + size - 1);
      g_ptr_array_add (requests, kg_request_new ("STRLEN", name, NULL));
    }
  kg_database_pipeline_async (kg_key_get_database (key), requests, cancellable, read_cb, task);
}

KgStringPart *
kg_string_read_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

static void
search_free (Search *search)
{
  g_object_unref (search->key);
  g_bytes_unref (search->needle);
  g_free (search);
}

static void search_from (GTask *task, gint64 offset);

static void
searched_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  Search *search = g_task_get_task_data (task);
  GError *error = NULL;
  g_autoptr (KgStringPart) part = kg_string_read_finish (result, &error);
  gssize at;

  if (part == NULL)
    {
      g_task_return_error (task, error);
      return;
    }

  at = kg_data_find (g_bytes_get_data (part->bytes, NULL), g_bytes_get_size (part->bytes),
                     search->needle);
  if (at < 0 && part->offset + SEARCH_STEP < part->total)
    {
      search->progress (part->offset, part->total, search->user_data);
      search_from (task, part->offset + SEARCH_STEP);
      return;
    }

  search->found = at >= 0 ? part->offset + at : -1;
  g_task_return_boolean (task, TRUE);
}

/* Parts overlap by the needle's length, so that a match across their border is found. */
static void
search_from (GTask *task, gint64 offset)
{
  Search *search = g_task_get_task_data (task);

  kg_string_read_async (search->key, offset, SEARCH_STEP + g_bytes_get_size (search->needle),
                        g_task_get_cancellable (task), searched_cb, g_object_ref (task));
}

void
kg_string_find_async (KgKey *key,
                      GBytes *needle,
                      gint64 offset,
                      KgProgressFunc progress,
                      GCancellable *cancellable,
                      GAsyncReadyCallback callback,
                      gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);
  Search search = { g_object_ref (key), g_bytes_ref (needle), progress, user_data };

  g_task_set_task_data (task, g_memdup2 (&search, sizeof search), (GDestroyNotify) search_free);
  search_from (task, offset);
}

gint64
kg_string_find_finish (GAsyncResult *result, GError **error)
{
  Search *search = g_task_get_task_data (G_TASK (result));

  return g_task_propagate_boolean (G_TASK (result), error) ? search->found : -1;
}

gboolean
kg_string_is_hyperloglog (GBytes *start)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (start, &size);

  return size >= 16 && memcmp (data, "HYLL", 4) == 0 && data[4] <= 1;
}

KgBitmapGuess
kg_string_guess_bitmap (GBytes *start)
{
  const guint8 *data = g_bytes_get_data (start, NULL);
  gsize size = MIN (g_bytes_get_size (start), GUESSED_BYTES), n_uniform = 0;
  g_autofree char *chain = NULL;
  const char *end;

  if (size == 0 || kg_string_is_hyperloglog (start)
      || g_utf8_validate_len ((const char *) data, size, &end)
      || (size == GUESSED_BYTES && end - (const char *) data > GUESSED_BYTES - 4))
    return KG_BITMAP_UNLIKELY;

  g_free (kg_label_preview (data, size, 1, &chain));
  if (chain != NULL)
    return KG_BITMAP_UNLIKELY;

  for (gsize i = 0; i < size; i++)
    n_uniform += data[i] == 0 || data[i] == 0xff;
  return size <= 8 || n_uniform > size / 2 ? KG_BITMAP_LIKELY : KG_BITMAP_POSSIBLE;
}
