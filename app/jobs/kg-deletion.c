#include "kg-deletion.h"

#include <glib/gi18n.h>

#define KEYS_PER_COMMAND 500
#define KEYS_PER_BATCH 1000
#define KEYS_PER_UNKEPT_BATCH 10000

typedef struct
{
  guint index;
  GBytes *payload;
  gint64 deadline; /* On the monotonic clock; 0 for none. */
} Kept;

struct KgDeletion
{
  KgDatabase *database;
  KgKeyList *keys;
  gboolean can_undo;
  guint64 n_bytes;

  /* Positions in the keys. Deletion follows keeping, a batch at a time. */
  guint n_measured;
  guint n_kept;
  guint n_sent;
  guint n_gone;
  guint n_deleted;

  GArray *kept;
  guint n_undone;
  GArray *restoring; /* Indexes of the keys in the pipeline under way. */
  KgKeyList *back;
  guint n_restored;
};

static void
add_key (KgRequest *request, const KgKeyName *name)
{
  g_autoptr (GBytes) key = name->serialised ? kg_key_name_dup_bytes (name) : NULL;

  if (key != NULL)
    kg_request_add_bytes (request, key);
  else
    kg_request_add_data (request, name->text, name->length);
}

static KgRequest *
add_request (KgDeletion *self, GPtrArray *pipeline, const char *command, guint index)
{
  KgRequest *request = kg_request_new (command, NULL);

  add_key (request, self->keys->names[index]);
  g_ptr_array_add (pipeline, request);
  return request;
}

static gboolean
can (KgDeletion *self, const char *command)
{
  return kg_session_can (kg_database_get_session (self->database), command);
}

static guint
batch_end (KgDeletion *self, guint first, guint size)
{
  return first + MIN (size, self->keys->length - first);
}

static GPtrArray *
measure_next (gpointer work)
{
  KgDeletion *self = work;
  guint end = batch_end (self, self->n_measured, 2 * KEYS_PER_BATCH);
  GPtrArray *pipeline;

  if (!self->can_undo || self->n_measured == end || !can (self, "MEMORY USAGE"))
    return NULL;

  pipeline = kg_pipeline_new ();
  while (self->n_measured < end)
    add_request (self, pipeline, "MEMORY USAGE", self->n_measured++);
  return pipeline;
}

static gint64
measure_take (gpointer work, const KgReply *replies, GError **error)
{
  KgDeletion *self = work;

  for (gsize i = 0; i < kg_reply_get_length (replies); i++)
    self->n_bytes += kg_reply_get_integer (kg_reply_get_element (replies, i));
  self->can_undo = self->n_bytes <= KG_DELETION_MAX_KEPT_BYTES;
  return self->n_measured;
}

KgJob *
kg_deletion_new_measure_job (KgDeletion *self)
{
  static const KgJobSteps steps = { measure_next, measure_take };

  return kg_job_new (self->database, &steps, self, self->keys->length);
}

static GPtrArray *
keep_next (KgDeletion *self)
{
  GPtrArray *pipeline = kg_pipeline_new ();

  for (guint i = self->n_kept; i < batch_end (self, self->n_kept, KEYS_PER_BATCH); i++)
    {
      add_request (self, pipeline, "PTTL", i);
      add_request (self, pipeline, "DUMP", i);
    }
  return pipeline;
}

static gboolean
keep_take (KgDeletion *self, const KgReply *replies, GError **error)
{
  gint64 now = g_get_monotonic_time ();

  for (gsize i = 0; i < kg_reply_get_length (replies); i += 2)
    {
      gint64 ttl =
          MIN (kg_reply_get_integer (kg_reply_get_element (replies, i)), G_MAXINT64 / 2000);
      Kept kept = { .index = self->n_kept++, .deadline = ttl >= 0 ? now + ttl * 1000 : 0 };

      if (!kg_reply_check (kg_reply_get_element (replies, i), error)
          || !kg_reply_check (kg_reply_get_element (replies, i + 1), error))
        return FALSE;
      kept.payload = kg_reply_dup_bytes (kg_reply_get_element (replies, i + 1));
      if (kept.payload != NULL)
        {
          self->n_bytes += g_bytes_get_size (kept.payload);
          g_array_append_val (self->kept, kept);
        }
    }

  /* Sizes are estimates, and some servers give none. */
  if (self->n_bytes <= 2 * (guint64) KG_DELETION_MAX_KEPT_BYTES)
    return TRUE;
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
                       _("The remaining values are too large to keep for Undo"));
  return FALSE;
}

static GPtrArray *
delete_next (gpointer work)
{
  KgDeletion *self = work;
  const char *command = can (self, "UNLINK") ? "UNLINK" : "DEL";
  guint end = self->can_undo ? self->n_kept : batch_end (self, self->n_gone, KEYS_PER_UNKEPT_BATCH);
  KgRequest *request = NULL;
  GPtrArray *pipeline;

  if (self->n_gone == self->keys->length)
    return NULL;
  if (end == self->n_gone)
    return keep_next (self);

  pipeline = kg_pipeline_new ();
  for (; self->n_sent < end; self->n_sent++)
    {
      kg_key_list_prefetch (self->keys, self->n_sent);
      if ((self->n_sent - self->n_gone) % KEYS_PER_COMMAND == 0)
        request = add_request (self, pipeline, command, self->n_sent);
      else
        add_key (request, self->keys->names[self->n_sent]);
    }
  return pipeline;
}

static gint64
delete_take (gpointer work, const KgReply *replies, GError **error)
{
  KgDeletion *self = work;
  gboolean is_whole = TRUE;

  if (self->n_sent == self->n_gone)
    return keep_take (self, replies, error) ? (gint64) self->n_gone : -1;

  for (gsize i = 0; i < kg_reply_get_length (replies); i++)
    {
      const KgReply *reply = kg_reply_get_element (replies, i);

      self->n_deleted += kg_reply_get_integer (reply);
      is_whole = is_whole && kg_reply_check (reply, error);
      if (is_whole)
        self->n_gone = MIN (self->n_gone + KEYS_PER_COMMAND, self->n_sent);
    }
  return is_whole ? (gint64) self->n_gone : -1;
}

KgJob *
kg_deletion_new_delete_job (KgDeletion *self)
{
  static const KgJobSteps steps = { delete_next, delete_take };

  self->n_bytes = 0;
  return kg_job_new (self->database, &steps, self, self->keys->length);
}

static void
add_restore (KgDeletion *self, GPtrArray *pipeline, const Kept *kept)
{
  gint64 left = (kept->deadline - g_get_monotonic_time ()) / 1000;
  KgRequest *request;

  /* A key may have been kept just before the job stopped, and never deleted. */
  if (kept->index >= self->n_sent || (kept->deadline != 0 && left <= 0))
    return;

  request = add_request (self, pipeline, "RESTORE", kept->index);
  kg_request_add_integer (request, kept->deadline != 0 ? left : 0);
  kg_request_add_bytes (request, kept->payload);
  g_array_append_val (self->restoring, kept->index);
}

static GPtrArray *
undo_next (gpointer work)
{
  KgDeletion *self = work;
  g_autoptr (GPtrArray) pipeline = kg_pipeline_new ();

  g_array_set_size (self->restoring, 0);
  while (self->n_undone < self->kept->len && pipeline->len < KEYS_PER_BATCH)
    add_restore (self, pipeline, &g_array_index (self->kept, Kept, self->n_undone++));
  return pipeline->len > 0 ? g_steal_pointer (&pipeline) : NULL;
}

static gint64
undo_take (gpointer work, const KgReply *replies, GError **error)
{
  KgDeletion *self = work;
  gboolean is_whole = TRUE;

  for (guint i = 0; i < self->restoring->len; i++)
    {
      const KgReply *reply = kg_reply_get_element (replies, i);
      gboolean is_restored = kg_reply_check (reply, NULL);

      self->n_restored += is_restored;
      if (is_restored || g_str_has_prefix (kg_reply_get_data (reply, NULL), "BUSYKEY"))
        kg_key_list_add_shared (self->back,
                                self->keys->names + g_array_index (self->restoring, guint, i), 1);
      else if (is_whole)
        is_whole = kg_reply_check (reply, error);
    }
  return is_whole ? (gint64) self->n_undone : -1;
}

KgJob *
kg_deletion_new_undo_job (KgDeletion *self)
{
  static const KgJobSteps steps = { undo_next, undo_take };

  self->n_undone = 0;
  self->n_restored = 0;
  self->back->length = 0;
  return kg_job_new (self->database, &steps, self, self->kept->len);
}

gboolean
kg_deletion_can_undo (KgDeletion *self)
{
  return self->can_undo;
}

guint
kg_deletion_get_n_deleted (KgDeletion *self)
{
  return self->n_deleted;
}

guint
kg_deletion_get_n_restored (KgDeletion *self)
{
  return self->n_restored;
}

guint
kg_deletion_get_n_recreated (KgDeletion *self)
{
  return self->back->length - self->n_restored;
}

static KgKeyList *
copy_start (KgKeyList *list, guint count)
{
  KgKeyList *copy = kg_key_list_new_sharing (list);

  kg_key_list_add_shared (copy, list->names, count);
  return copy;
}

KgKeyList *
kg_deletion_dup_gone (KgDeletion *self)
{
  return copy_start (self->keys, self->n_gone);
}

KgKeyList *
kg_deletion_dup_back (KgDeletion *self)
{
  return copy_start (self->back, self->back->length);
}

static void
kept_clear (gpointer kept)
{
  g_bytes_unref (((Kept *) kept)->payload);
}

KgDeletion *
kg_deletion_new (KgDatabase *database, KgKeyList *keys)
{
  KgDeletion *self = g_new0 (KgDeletion, 1);

  self->database = g_object_ref (database);
  self->keys = kg_key_list_ref (keys);
  self->back = kg_key_list_new_sharing (keys);
  self->restoring = g_array_new (FALSE, FALSE, sizeof (guint));
  self->kept = g_array_new (FALSE, FALSE, sizeof (Kept));
  g_array_set_clear_func (self->kept, kept_clear);
  self->can_undo = keys->length <= KG_DELETION_MAX_KEPT_KEYS && can (self, "DUMP")
                   && can (self, "PTTL") && can (self, "RESTORE");
  return self;
}

void
kg_deletion_free (KgDeletion *self)
{
  g_array_unref (self->kept);
  g_array_unref (self->restoring);
  kg_key_list_unref (self->back);
  kg_key_list_unref (self->keys);
  g_object_unref (self->database);
  g_free (self);
}
