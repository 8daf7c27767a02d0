#include "kg-deletion.h"

#include "kg-batch.h"

#include <glib/gi18n.h>

#define KEYS_PER_COMMAND 500
#define KEYS_PER_UNKEPT_BATCH 10000

typedef struct
{
  guint index;
  GBytes *payload;
  gint64 deadline;
} Kept;

struct KgDeletion
{
  KgDatabase *database;
  KgKeyList *keys;
  gboolean can_undo;
  GArray *kept;
  guint64 n_kept_bytes;
  KgKeyList *affected;
};

static gboolean
measure (KgJob *job, gpointer work, GError **error)
{
  KgDeletion *self = work;
  guint64 n_bytes = 0;

  if (!kg_job_can (job, self->database, "MEMORY USAGE"))
    return TRUE;
  for (guint next = 0; self->can_undo && next < self->keys->length;)
    {
      GPtrArray *pipeline = kg_pipeline_new ();
      g_autoptr (KgReply) sizes = NULL;

      for (guint end = kg_batch_end (self->keys, next); next < end; next++)
        kg_batch_add (pipeline, "MEMORY USAGE", self->keys, next);
      sizes = kg_job_exchange (job, self->database, pipeline, error);
      if (sizes == NULL || kg_job_check_cancelled (job, error))
        return FALSE;
      for (gsize i = 0; i < kg_reply_get_length (sizes); i++)
        n_bytes += kg_reply_get_integer (kg_reply_get_element (sizes, i));
      self->can_undo = n_bytes <= KG_DELETION_MAX_KEPT_BYTES;
      kg_job_count_done (job, kg_reply_get_length (sizes));
    }
  return TRUE;
}

KgJob *
kg_deletion_new_measure_job (KgDeletion *self)
{
  return kg_job_new (measure, self, NULL, self->keys->length);
}

/* Keeps the values from @first to @end, and adds their keys to @doomed. */
static gboolean
keep (KgDeletion *self, KgJob *job, guint first, guint end, KgKeyList *doomed, GError **error)
{
  GPtrArray *pipeline = kg_pipeline_new ();
  g_autoptr (KgReply) replies = NULL;

  for (guint i = first; i < end; i++)
    {
      kg_batch_add (pipeline, "PTTL", self->keys, i);
      kg_batch_add (pipeline, "DUMP", self->keys, i);
    }
  if ((replies = kg_job_exchange (job, self->database, pipeline, error)) == NULL)
    return FALSE;

  for (guint i = first; i < end; i++)
    {
      const KgReply *ttl = kg_reply_get_element (replies, 2 * (i - first));
      const KgReply *dump = kg_reply_get_element (replies, 2 * (i - first) + 1);
      Kept kept = { .index = i, .deadline = kg_deadline_from_pttl (ttl) };

      if (!kg_batch_check (job, ttl, self->keys, i) || !kg_batch_check (job, dump, self->keys, i))
        continue;
      kg_key_list_add_shared (doomed, self->keys->names + i, 1);
      if ((kept.payload = kg_reply_dup_bytes (dump)) == NULL)
        continue;
      self->n_kept_bytes += g_bytes_get_size (kept.payload);
      g_array_append_val (self->kept, kept);
    }
  return TRUE;
}

static gboolean
unlink_keys (KgDeletion *self, KgJob *job, const char *command, KgKeyList *keys, GError **error)
{
  GPtrArray *pipeline = kg_pipeline_new ();
  g_autoptr (KgReply) replies = NULL;
  KgRequest *request = NULL;

  for (guint i = 0; i < keys->length; i++)
    if (i % KEYS_PER_COMMAND == 0)
      request = kg_batch_add (pipeline, command, keys, i);
    else
      kg_batch_add_key (request, keys, i);
  if ((replies = kg_job_exchange (job, self->database, pipeline, error)) == NULL)
    return FALSE;

  for (guint i = 0; i < keys->length; i++)
    if (kg_batch_check (job, kg_reply_get_element (replies, i / KEYS_PER_COMMAND), keys, i))
      {
        kg_key_list_add_shared (self->affected, keys->names + i, 1);
        kg_job_count_done (job, 1);
      }
  return TRUE;
}

static gboolean
delete_all (KgJob *job, gpointer work, GError **error)
{
  KgDeletion *self = work;
  const char *command = kg_job_can (job, self->database, "UNLINK") ? "UNLINK" : "DEL";
  guint size = self->can_undo ? KG_BATCH_KEYS : KEYS_PER_UNKEPT_BATCH;

  for (guint first = 0; first < self->keys->length; first += size)
    {
      g_autoptr (KgKeyList) doomed = kg_key_list_new ();
      guint count = MIN (size, self->keys->length - first);

      /* Sizes are estimates, and some servers give none. */
      if (self->n_kept_bytes > 2 * (guint64) KG_DELETION_MAX_KEPT_BYTES)
        {
          g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
                               _ ("The remaining values are too large to keep for Undo"));
          return FALSE;
        }
      if (!self->can_undo)
        kg_key_list_add_shared (doomed, self->keys->names + first, count);
      if (kg_job_check_cancelled (job, error)
          || (self->can_undo && !keep (self, job, first, first + count, doomed, error))
          || !unlink_keys (self, job, command, doomed, error))
        return FALSE;
    }
  return TRUE;
}

KgJob *
kg_deletion_new_delete_job (KgDeletion *self)
{
  return kg_job_new (delete_all, self, NULL, self->keys->length);
}

static gboolean
restore (KgDeletion *self, KgJob *job, const Kept *kept, guint count, GError **error)
{
  g_autoptr (GArray) sent = g_array_new (FALSE, FALSE, sizeof (guint));
  GPtrArray *pipeline = kg_pipeline_new ();
  g_autoptr (KgReply) replies = NULL;

  for (; count > 0; count--, kept++)
    {
      gint64 left = kept->deadline != 0 ? kg_deadline_get_time_left (kept->deadline) : 0;
      KgRequest *request;

      if (kept->deadline != 0 && left <= 0)
        {
          kg_batch_skip (job, self->keys, kept->index, _ ("It would have expired by now"));
          continue;
        }
      request = kg_batch_add (pipeline, "RESTORE", self->keys, kept->index);
      kg_request_add_integer (request, left);
      kg_request_add_bytes (request, kept->payload);
      g_array_append_val (sent, kept->index);
    }
  if ((replies = kg_job_exchange (job, self->database, pipeline, error)) == NULL)
    return FALSE;

  for (guint i = 0; i < sent->len; i++)
    {
      const KgReply *reply = kg_reply_get_element (replies, i);
      guint index = g_array_index (sent, guint, i);

      if (g_str_has_prefix (kg_reply_get_data (reply, NULL), "BUSYKEY"))
        kg_batch_skip (job, self->keys, index, _ ("It exists again"));
      else if (kg_batch_check (job, reply, self->keys, index))
        kg_job_count_done (job, 1);
      else
        continue;
      kg_key_list_add_shared (self->affected, self->keys->names + index, 1);
    }
  return TRUE;
}

static gboolean
undo (KgJob *job, gpointer work, GError **error)
{
  KgDeletion *self = work;

  for (guint first = 0; first < self->kept->len; first += KG_BATCH_KEYS)
    if (kg_job_check_cancelled (job, error)
        || !restore (self, job, &g_array_index (self->kept, Kept, first),
                     MIN (KG_BATCH_KEYS, self->kept->len - first), error))
      return FALSE;
  return TRUE;
}

KgJob *
kg_deletion_new_undo_job (KgDeletion *self)
{
  return kg_job_new (undo, self, NULL, self->kept->len);
}

gboolean
kg_deletion_can_undo (KgDeletion *self)
{
  return self->can_undo;
}

KgKeyList *
kg_deletion_take_affected (KgDeletion *self)
{
  KgKeyList *affected = self->affected;

  self->affected = kg_key_list_new_sharing (self->keys);
  return affected;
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
  KgSession *session = kg_database_get_session (database);

  self->database = g_object_ref (database);
  self->keys = kg_key_list_ref (keys);
  self->affected = kg_key_list_new_sharing (keys);
  self->kept = g_array_new (FALSE, FALSE, sizeof (Kept));
  g_array_set_clear_func (self->kept, kept_clear);
  self->can_undo = keys->length <= KG_DELETION_MAX_KEPT_KEYS && kg_session_can (session, "DUMP")
                   && kg_session_can (session, "PTTL") && kg_session_can (session, "RESTORE");
  return self;
}

void
kg_deletion_free (KgDeletion *self)
{
  g_array_unref (self->kept);
  kg_key_list_unref (self->affected);
  kg_key_list_unref (self->keys);
  g_object_unref (self->database);
  g_free (self);
}
