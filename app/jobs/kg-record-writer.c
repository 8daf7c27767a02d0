#include "kg-record-writer.h"

#include <glib/gi18n.h>

#define SPARE_LIFE_MS (60 * 60 * 1000)

/* One record's commands in a pipeline. */
typedef struct
{
  KgRecord *record;
  GBytes *spare; /* NULL if one command writes the key. */
  guint first;
  guint end;
} Part;

static void
part_clear (gpointer part)
{
  g_clear_pointer (&((Part *) part)->spare, g_bytes_unref);
}

/* A name in the key's Cluster slot, and under its prefix for the sake of ACLs; or NULL. */
static GBytes *
dup_spare_name (KgRecordWriter *self, GBytes *key, const char *suffix)
{
  gsize size;
  const char *name = g_bytes_get_data (key, &size);
  const char *open = size > 0 ? memchr (name, '{', size) : NULL;
  const char *close = open != NULL ? memchr (open, '}', name + size - open) : NULL;
  gboolean needs_tag = self->is_cluster && (close == NULL || close == open + 1);
  GString *spare;

  if (needs_tag && (size == 0 || memchr (name, '}', size) != NULL))
    return NULL;
  spare = g_string_new (needs_tag ? "{" : "");
  g_string_append_len (spare, size > 0 ? name : "", size);
  g_string_append_printf (spare, "%s%s", needs_tag ? "}" : "", suffix);
  return g_string_free_to_bytes (spare);
}

static KgRequest *
new_direct_write (KgRecordWriter *self, KgRecord *record, gint64 left)
{
  gboolean is_dump = record->type == KG_RECORD_DUMP;
  KgRequest *request = kg_request_new (is_dump ? "RESTORE" : "SET", record->key, NULL);

  if (is_dump)
    kg_request_add_integer (request, left);
  kg_request_add_bytes (request, ((GPtrArray *) record->rows->pdata[0])->pdata[0]);
  if (!is_dump && left > 0)
    {
      kg_request_add_text (request, "PX");
      kg_request_add_integer (request, left);
    }
  if (is_dump == !!self->replaces)
    kg_request_add_text (request, is_dump ? "REPLACE" : "NX");
  return request;
}

static KgRequest *
new_expire (GBytes *key, gint64 left)
{
  KgRequest *request = kg_request_new ("PEXPIRE", key, NULL);

  kg_request_add_integer (request, left);
  return request;
}

static void
add_part (KgRecordWriter *self, KgRecord *record, GPtrArray *pipeline, GArray *parts)
{
  gint64 left = record->deadline != 0 ? kg_deadline_get_time_left (record->deadline) : 0;
  Part part = { .record = record, .first = pipeline->len };
  char suffix[32];

  if (record->deadline != 0 && left <= 0)
    {
      kg_job_note (self->job, KG_OUTCOME_SKIPPED, record->key, _ ("It has expired"));
      return;
    }
  if (record->type == KG_RECORD_STRING || record->type == KG_RECORD_DUMP)
    g_ptr_array_add (pipeline, new_direct_write (self, record, left));
  else
    {
      g_snprintf (suffix, sizeof suffix, ".keyglass-%08x%08x", g_random_int (), g_random_int ());
      if ((part.spare = dup_spare_name (self, record->key, suffix)) == NULL)
        {
          kg_job_note (self->job, KG_OUTCOME_FAILED, record->key,
                       _ ("A Cluster cannot take a collection of this name in one step"));
          return;
        }
      kg_record_add_commands (record, part.spare, pipeline);
      g_ptr_array_insert (pipeline, (int) part.first + 1, new_expire (part.spare, SPARE_LIFE_MS));
    }
  part.end = pipeline->len;
  g_array_append_val (parts, part);
}

static const char *
find_error (const Part *part, const KgReply *replies)
{
  for (guint i = part->first; i < part->end; i++)
    if (kg_reply_get_kind (kg_reply_get_element (replies, i)) == KG_REPLY_ERROR)
      return kg_reply_get_data (kg_reply_get_element (replies, i), NULL);
  return NULL;
}

static void
conclude (KgRecordWriter *self, const Part *part, const char *failure, gboolean exists)
{
  KgRecord *record = part->record;

  if (exists || (failure != NULL && g_str_has_prefix (failure, "BUSYKEY")))
    kg_job_note (self->job, KG_OUTCOME_SKIPPED, record->key, _ ("It exists already"));
  else if (failure == NULL)
    kg_job_count_done (self->job, 1);
  else if (record->type == KG_RECORD_DUMP && self->refused != NULL)
    kg_key_list_add_bytes (self->refused, record->key);
  else if (record->type == KG_RECORD_HASH && strstr (failure, "HPEXPIREAT") != NULL)
    kg_job_note (self->job, KG_OUTCOME_FAILED, record->key,
                 _ ("Its fields have TTLs, which this server cannot keep"));
  else
    kg_job_note (self->job, KG_OUTCOME_FAILED, record->key, failure);
}

/* Turns @part into the commands that give the spare key its name, or remove it. */
static void
add_publication (KgRecordWriter *self, Part *part, gboolean is_built, GPtrArray *pipeline)
{
  KgRecord *record = part->record;

  part->first = pipeline->len;
  if (is_built)
    {
      g_ptr_array_add (
          pipeline,
          record->deadline == 0
              ? kg_request_new ("PERSIST", part->spare, NULL)
              : new_expire (part->spare, MAX (kg_deadline_get_time_left (record->deadline), 1)));
      g_ptr_array_add (pipeline, kg_request_new (self->replaces ? "RENAME" : "RENAMENX",
                                                 part->spare, record->key, NULL));
    }
  part->end = pipeline->len;
  g_ptr_array_add (pipeline, kg_request_new ("DEL", part->spare, NULL));
}

void
kg_record_writer_begin (KgRecordWriter *self, GPtrArray *records)
{
  GPtrArray *pipeline = kg_pipeline_new ();

  self->records = g_ptr_array_ref (records);
  self->parts = g_array_new (FALSE, FALSE, sizeof (Part));
  g_array_set_clear_func (self->parts, part_clear);
  for (guint i = 0; i < records->len; i++)
    add_part (self, records->pdata[i], pipeline, self->parts);
  self->errand = kg_job_send (self->job, self->database, pipeline);
}

gboolean
kg_record_writer_finish (KgRecordWriter *self, GError **error)
{
  g_autoptr (GPtrArray) records = g_steal_pointer (&self->records);
  g_autoptr (GArray) parts = g_steal_pointer (&self->parts);
  g_autoptr (GPtrArray) publication = kg_pipeline_new ();
  g_autoptr (KgReply) built = NULL;
  g_autoptr (KgReply) published = NULL;

  if (records == NULL)
    return TRUE;
  if ((built = kg_errand_await (g_steal_pointer (&self->errand), NULL, error)) == NULL)
    return FALSE;

  for (guint i = 0; i < parts->len; i++)
    {
      Part *part = &g_array_index (parts, Part, i);
      const char *failure = find_error (part, built);

      if (part->spare == NULL || failure != NULL)
        conclude (self, part, failure,
                  part->spare == NULL
                      && kg_reply_get_kind (kg_reply_get_element (built, part->first))
                             == KG_REPLY_NIL);
      if (part->spare != NULL)
        add_publication (self, part, failure == NULL, publication);
    }
  if (publication->len == 0)
    return TRUE;
  published = kg_job_exchange (self->job, self->database, g_steal_pointer (&publication), error);

  for (guint i = 0; published != NULL && i < parts->len; i++)
    {
      Part *part = &g_array_index (parts, Part, i);
      const KgReply *renamed = kg_reply_get_element (published, part->first + 1);

      if (part->spare != NULL && part->end > part->first)
        conclude (self, part, find_error (part, published),
                  kg_reply_get_kind (renamed) == KG_REPLY_INTEGER
                      && kg_reply_get_integer (renamed) == 0);
    }
  return published != NULL;
}

gboolean
kg_record_writer_write (KgRecordWriter *self, GPtrArray *records, GError **error)
{
  kg_record_writer_begin (self, records);
  return kg_record_writer_finish (self, error);
}

KgRecordWriter
kg_record_writer_for (KgDatabase *database, gboolean replaces)
{
  KgTopology topology = kg_session_get_topology (kg_database_get_session (database));

  return (KgRecordWriter){ .database = database,
                           .is_cluster = topology == KG_TOPOLOGY_CLUSTER,
                           .replaces = replaces };
}
