#include "kg-deletion.h"

#include "kg-batch.h"

#include <glib/gi18n.h>

#define KEYS_PER_COMMAND 500
#define TRANSACTION_LENGTH 5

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
  gboolean has_transactions;
  const char *command; /* UNLINK, or DEL. */
  GArray *kept;
  guint64 n_measured_bytes;
  guint64 n_kept_bytes;
  KgKeyList *doomed; /* Those being deleted without a transaction. */
  KgKeyList *affected;
};

static gboolean
ask_size (gpointer work, KgItem *item, GPtrArray *pipeline)
{
  KgDeletion *self = work;

  return self->can_undo && kg_batch_add (pipeline, "MEMORY USAGE", self->keys, item->index) != NULL;
}

static void
take_size (gpointer work, const KgItem *item)
{
  KgDeletion *self = work;

  self->n_measured_bytes += kg_reply_get_integer (kg_item_get_reply (item, 0));
  self->can_undo &= self->n_measured_bytes <= KG_DELETION_MAX_KEPT_BYTES;
  kg_job_count_done (item->job, 1);
}

/* An ACL forbids RESTORE with "-@dangerous", and shows that only when it is tried. Every server
 * refuses this payload; the session learns from the words of the refusal. */
static gboolean
may_restore (KgDeletion *self, KgJob *job)
{
  GPtrArray *pipeline = kg_pipeline_new ();
  KgRequest *probe = kg_batch_add (pipeline, "RESTORE", self->keys, 0);
  G_GNUC_UNUSED g_autoptr (KgReply) refusal = NULL;

  kg_request_add_integer (probe, 0);
  kg_request_add_text (probe, "probe");
  refusal = kg_job_exchange (job, self->database, pipeline, NULL);
  return kg_job_can (job, self->database, "RESTORE");
}

static gboolean
measure (KgJob *job, gpointer work, GError **error)
{
  KgDeletion *self = work;

  if (self->can_undo && self->keys->length > 0)
    self->can_undo = may_restore (self, job);
  return !self->can_undo || !kg_job_can (job, self->database, "MEMORY USAGE")
         || (kg_batch_walk (job, self->database, self->keys->length,
                            &(KgWalker){ ask_size, take_size }, self, error)
             && !kg_job_check_cancelled (job, error));
}

KgJob *
kg_deletion_new_measure_job (KgDeletion *self)
{
  return kg_job_new (measure, self, NULL, self->keys->length);
}

static gboolean
ask_unlink (gpointer work, KgItem *item, GPtrArray *pipeline)
{
  KgDeletion *self = work;
  KgRequest *last = pipeline->len > 0 ? pipeline->pdata[pipeline->len - 1] : NULL;

  if (last == NULL || kg_request_get_length (last) > KEYS_PER_COMMAND)
    kg_batch_add (pipeline, self->command, self->doomed, item->index);
  else
    kg_batch_add_key (last, self->doomed, item->index);
  return TRUE;
}

static void
take_unlink (gpointer work, const KgItem *item)
{
  KgDeletion *self = work;

  if (!kg_batch_check (item->job, kg_item_get_reply (item, 0), self->doomed, item->index))
    return;
  kg_key_list_add_shared (self->affected, self->doomed->names + item->index, 1);
  kg_job_count_done (item->job, 1);
}

static gboolean
unlink_keys (KgDeletion *self, KgJob *job, KgKeyList *keys, GError **error)
{
  self->doomed = keys;
  return kg_batch_walk (job, self->database, keys->length, &(KgWalker){ ask_unlink, take_unlink },
                        self, error);
}

static void
set_kept (KgDeletion *self, Kept *kept, const KgReply *ttl, const KgReply *dump)
{
  if (kept->payload != NULL)
    self->n_kept_bytes -= g_bytes_get_size (kept->payload);
  g_clear_pointer (&kept->payload, g_bytes_unref);
  kept->deadline = kg_deadline_from_pttl (ttl);
  if ((kept->payload = kg_reply_dup_bytes (dump)) != NULL)
    self->n_kept_bytes += g_bytes_get_size (kept->payload);
}

/* Adds a Kept for each key from @first to @end that can be read; without a payload if absent. */
static gboolean
keep (KgDeletion *self, KgJob *job, guint first, guint end, GError **error)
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
      Kept kept = { .index = i };

      if (!kg_batch_check (job, ttl, self->keys, i) || !kg_batch_check (job, dump, self->keys, i))
        continue;
      set_kept (self, &kept, ttl, dump);
      g_array_append_val (self->kept, kept);
    }
  return TRUE;
}

/* Deletes each key that is kept from @first on, and keeps what it held at that instant. One
 * transaction to a key suits a Cluster, and holds up no other client. Adds to @refused the keys
 * whose transactions did not run, as when the server is out of memory. */
static gboolean
take_keys (KgDeletion *self, KgJob *job, guint first, KgKeyList *refused, GError **error)
{
  g_autoptr (KgRequest) multi = kg_request_new ("MULTI", NULL);
  g_autoptr (KgRequest) exec = kg_request_new ("EXEC", NULL);
  GPtrArray *pipeline = kg_pipeline_new ();
  g_autoptr (KgReply) replies = NULL;

  for (guint i = first; i < self->kept->len; i++)
    {
      guint index = g_array_index (self->kept, Kept, i).index;

      g_ptr_array_add (pipeline, kg_request_ref (multi));
      kg_batch_add (pipeline, "PTTL", self->keys, index);
      kg_batch_add (pipeline, "DUMP", self->keys, index);
      kg_batch_add (pipeline, self->command, self->keys, index);
      g_ptr_array_add (pipeline, kg_request_ref (exec));
    }
  if ((replies = kg_job_exchange (job, self->database, pipeline, error)) == NULL)
    return FALSE;

  for (guint i = first; i < self->kept->len; i++)
    {
      Kept *kept = &g_array_index (self->kept, Kept, i);
      const KgReply *results =
          kg_reply_get_element (replies, (i - first + 1) * TRANSACTION_LENGTH - 1);
      const KgReply *dump = kg_reply_get_element (results, 1);

      if (g_str_has_prefix (kg_reply_get_data (results, NULL), "EXECABORT"))
        kg_key_list_add_shared (refused, self->keys->names + kept->index, 1);
      else if (kg_batch_check (job, results, self->keys, kept->index)
               && kg_batch_check (job, kg_reply_get_element (results, 2), self->keys, kept->index))
        {
          if (kg_reply_check (dump, NULL))
            set_kept (self, kept, kg_reply_get_element (results, 0), dump);
          kg_key_list_add_shared (self->affected, self->keys->names + kept->index, 1);
          kg_job_count_done (job, 1);
        }
    }
  return TRUE;
}

static void
drop_absent (KgDeletion *self, guint first)
{
  Kept *kept = (Kept *) self->kept->data;
  guint length = first;

  for (guint i = first; i < self->kept->len; i++)
    {
      Kept moved = kept[i];

      kept[i].payload = NULL;
      if (moved.payload != NULL)
        kept[length++] = moved;
    }
  g_array_set_size (self->kept, length);
}

/* The values are read beforehand too: if a transaction's reply is lost, Undo still has those. */
static gboolean
delete_keeping (KgDeletion *self, KgJob *job, guint first, guint end, GError **error)
{
  g_autoptr (KgKeyList) left = kg_key_list_new ();
  guint first_kept = self->kept->len;
  gboolean is_mixed;
  gboolean is_done = keep (self, job, first, end, error);

  if (is_done && self->has_transactions)
    is_done = take_keys (self, job, first_kept, left, error);
  else
    for (guint i = first_kept; i < self->kept->len; i++)
      kg_key_list_add_shared (left, self->keys->names + g_array_index (self->kept, Kept, i).index,
                              1);
  is_mixed = left->length > 0 && left->length < self->kept->len - first_kept;
  drop_absent (self, first_kept);
  is_done = is_done && unlink_keys (self, job, left, error);

  /* Refused keys went after the others. */
  if (is_mixed)
    kg_key_list_sort (self->affected);
  return is_done;
}

/* An ACL or a proxy may refuse transactions without having said so. */
static gboolean
try_transaction (KgDeletion *self, KgJob *job)
{
  GPtrArray *pipeline;
  g_autoptr (KgReply) replies = NULL;

  if (!kg_job_can (job, self->database, "MULTI") || !kg_job_can (job, self->database, "EXEC"))
    return FALSE;
  pipeline = kg_pipeline_new ();
  g_ptr_array_add (pipeline, kg_request_new ("MULTI", NULL));
  g_ptr_array_add (pipeline, kg_request_new ("EXEC", NULL));
  replies = kg_job_exchange (job, self->database, pipeline, NULL);
  return replies != NULL && kg_reply_get_kind (kg_reply_get_element (replies, 1)) == KG_REPLY_ARRAY;
}

static gboolean
delete_all (KgJob *job, gpointer work, GError **error)
{
  KgDeletion *self = work;

  self->command = kg_job_can (job, self->database, "UNLINK") ? "UNLINK" : "DEL";
  if (!self->can_undo)
    return unlink_keys (self, job, self->keys, error);

  self->has_transactions = try_transaction (self, job);
  for (guint first = 0, end; first < self->keys->length; first = end)
    {
      end = kg_batch_find_end (job, first, self->keys->length);

      /* Sizes are estimates, and some servers give none. */
      if (self->n_kept_bytes > 2 * (guint64) KG_DELETION_MAX_KEPT_BYTES)
        {
          g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
                               _ ("The remaining values are too large to keep for Undo"));
          return FALSE;
        }
      if (kg_job_check_cancelled (job, error) || !delete_keeping (self, job, first, end, error))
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
ask_restore (gpointer work, KgItem *item, GPtrArray *pipeline)
{
  KgDeletion *self = work;
  const Kept *kept = &g_array_index (self->kept, Kept, item->index);
  gint64 left = kept->deadline != 0 ? kg_deadline_get_time_left (kept->deadline) : 0;
  KgRequest *request;

  if (kept->deadline != 0 && left <= 0)
    {
      kg_batch_skip (item->job, self->keys, kept->index, _ ("It would have expired by now"));
      return FALSE;
    }
  request = kg_batch_add (pipeline, "RESTORE", self->keys, kept->index);
  kg_request_add_integer (request, left);
  kg_request_add_bytes (request, kept->payload);
  return TRUE;
}

static void
take_restore (gpointer work, const KgItem *item)
{
  KgDeletion *self = work;
  const KgReply *reply = kg_item_get_reply (item, 0);
  guint index = g_array_index (self->kept, Kept, item->index).index;

  if (g_str_has_prefix (kg_reply_get_data (reply, NULL), "BUSYKEY"))
    kg_batch_skip (item->job, self->keys, index, _ ("It exists again"));
  else if (kg_batch_check (item->job, reply, self->keys, index))
    kg_job_count_done (item->job, 1);
  else
    return;
  kg_key_list_add_shared (self->affected, self->keys->names + index, 1);
}

static gboolean
undo (KgJob *job, gpointer work, GError **error)
{
  KgDeletion *self = work;

  return kg_batch_walk (job, self->database, self->kept->len,
                        &(KgWalker){ ask_restore, take_restore }, self, error);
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

const char *
kg_deletion_find_refused_command (KgDeletion *self)
{
  static const char *const needed[] = { "DUMP", "PTTL", "RESTORE" };

  for (gsize i = 0; i < G_N_ELEMENTS (needed); i++)
    if (!kg_session_can (kg_database_get_session (self->database), needed[i]))
      return needed[i];
  return NULL;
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

  self->database = g_object_ref (database);
  self->keys = kg_key_list_ref (keys);
  self->affected = kg_key_list_new_sharing (keys);
  self->kept = g_array_new (FALSE, FALSE, sizeof (Kept));
  g_array_set_clear_func (self->kept, kept_clear);
  self->can_undo =
      keys->length <= KG_DELETION_MAX_KEPT_KEYS && kg_deletion_find_refused_command (self) == NULL;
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
