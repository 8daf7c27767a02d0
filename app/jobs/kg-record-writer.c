#include "kg-record-writer.h"

#include <glib/gi18n.h>

#define SPARE_LIFE_MS (60 * 60 * 1000)

/* One record's commands in a pipeline. */
typedef struct
{
  KgRecord *record;
  KgWord spare; /* Its data is NULL if one command writes the key. */
  guint first;
  guint end;
  gboolean is_checked; /* The command at `end` asks for the spare key's TTL. */
} Part;

static void
part_clear (gpointer part)
{
  g_free ((char *) ((Part *) part)->spare.data);
}

/* A name in the key's Cluster slot, and under its prefix for the sake of ACLs, if there is one. */
static gboolean
make_spare_name (KgRecordWriter *self, const KgWord *key, KgWord *spare)
{
  const char *open = memchr (key->data, '{', key->size);
  const char *close = open != NULL ? memchr (open, '}', key->data + key->size - open) : NULL;
  gboolean needs_tag = self->is_cluster && (close == NULL || close == open + 1);
  guint64 number = (guint64) self->mark << 32 | self->n_spares++;
  GString *name;

  if (needs_tag && (key->size == 0 || memchr (key->data, '}', key->size) != NULL))
    return FALSE;
  name = g_string_new (needs_tag ? "{" : "");
  g_string_append_len (name, key->data, key->size);
  g_string_append (name, needs_tag ? "}.keyglass-" : ".keyglass-");
  for (int shift = 60; shift >= 0; shift -= 4)
    g_string_append_c (name, "0123456789abcdef"[number >> shift & 15]);
  spare->size = name->len;
  spare->data = g_string_free (name, FALSE);
  return TRUE;
}

static KgRequest *
new_direct_write (KgRecordWriter *self, KgRecord *record, gint64 left)
{
  gboolean is_dump = record->type == KG_RECORD_DUMP;
  KgRequest *request = kg_word_new_request (is_dump ? "RESTORE" : "SET", &record->key);

  if (is_dump)
    kg_request_add_integer (request, left);
  kg_request_add_data (request, record->rows.words[0].data, record->rows.words[0].size);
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
new_expire (const KgWord *key, gint64 left)
{
  KgRequest *request = kg_word_new_request ("PEXPIRE", key);

  kg_request_add_integer (request, left);
  return request;
}

static void
add_build (KgRecordWriter *self, Part *part, GPtrArray *pipeline)
{
  guint second;

  /* If PERSIST were refused only beside the rename, the key would expire with the spare name. */
  if (part->record->deadline == 0 && !self->may_persist)
    g_ptr_array_add (pipeline, kg_word_new_request ("PERSIST", &part->spare));
  second = pipeline->len + 1;
  kg_record_add_commands (part->record, &part->spare, pipeline);
  part->is_checked = pipeline->len > second;
  g_ptr_array_insert (pipeline, (int) second, new_expire (&part->spare, SPARE_LIFE_MS));
}

static void
add_part (KgRecordWriter *self, KgRecord *record, GPtrArray *pipeline, GArray *parts)
{
  gint64 left = record->deadline != 0 ? kg_deadline_get_time_left (record->deadline) : 0;
  Part part = { .record = record, .first = pipeline->len };

  if (record->deadline != 0 && left <= 0)
    {
      kg_batch_note (self->job, KG_OUTCOME_SKIPPED, record, _ ("It has expired"));
      return;
    }
  if (record->type == KG_RECORD_STRING || record->type == KG_RECORD_DUMP)
    g_ptr_array_add (pipeline, new_direct_write (self, record, left));
  else
    {
      if (!make_spare_name (self, &record->key, &part.spare))
        {
          kg_batch_note (self->job, KG_OUTCOME_FAILED, record,
                         _ ("A Cluster cannot take a collection of this name in one step"));
          return;
        }
      add_build (self, &part, pipeline);
    }
  part.end = pipeline->len;
  if (part.is_checked)
    g_ptr_array_add (pipeline, kg_word_new_request ("PTTL", &part.spare));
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

/* A full server may evict the spare key. The commands that follow then make it anew, without its
 * TTL and its earlier rows. */
static const char *
find_build_error (const Part *part, const KgReply *replies)
{
  const char *failure = find_error (part, replies);

  if (failure == NULL && part->is_checked
      && kg_reply_get_integer (kg_reply_get_element (replies, part->end)) == -1)
    return _ ("The server is full, and evicted it while it was being written");
  return failure;
}

static void
conclude (KgRecordWriter *self, const Part *part, const char *failure, gboolean exists)
{
  KgRecord *record = part->record;

  if (exists || (failure != NULL && g_str_has_prefix (failure, "BUSYKEY")))
    kg_batch_note (self->job, KG_OUTCOME_SKIPPED, record, _ ("It exists already"));
  else if (failure == NULL)
    kg_job_count_done (self->job, 1);
  else if (record->type == KG_RECORD_DUMP && self->refused != NULL)
    kg_key_list_add (self->refused, record->key.data, record->key.size);
  else if (record->type == KG_RECORD_HASH && strstr (failure, "HPEXPIREAT") != NULL)
    kg_batch_note (self->job, KG_OUTCOME_FAILED, record,
                   _ ("Its fields have TTLs, which this server cannot keep"));
  else
    kg_batch_note (self->job, KG_OUTCOME_FAILED, record, failure);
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
              ? kg_word_new_request ("PERSIST", &part->spare)
              : new_expire (&part->spare, MAX (kg_deadline_get_time_left (record->deadline), 1)));
      g_ptr_array_add (pipeline,
                       kg_word_new_request (self->replaces ? "RENAME" : "RENAMENX", &part->spare));
      kg_request_add_data (pipeline->pdata[pipeline->len - 1], record->key.data, record->key.size);
    }
  part->end = pipeline->len;
  g_ptr_array_add (pipeline, kg_word_new_request ("DEL", &part->spare));
}

gboolean
kg_record_writer_begin (KgRecordWriter *self, GPtrArray *records, GError **error)
{
  g_autoptr (GPtrArray) pipeline = kg_pipeline_new ();
  g_autoptr (GArray) parts = g_array_sized_new (FALSE, FALSE, sizeof (Part), records->len);

  g_array_set_clear_func (parts, part_clear);
  for (guint i = 0; i < records->len; i++)
    add_part (self, records->pdata[i], pipeline, parts);
  if (!kg_record_writer_finish (self, error))
    return FALSE;
  self->records = g_ptr_array_ref (records);
  self->parts = g_steal_pointer (&parts);
  self->errand = kg_job_send (self->job, self->database, g_steal_pointer (&pipeline));
  return TRUE;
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
      const char *failure = find_build_error (part, built);

      if (part->spare.data == NULL || failure != NULL)
        conclude (self, part, failure,
                  part->spare.data == NULL
                      && kg_reply_get_kind (kg_reply_get_element (built, part->first))
                             == KG_REPLY_NIL);
      if (part->spare.data == NULL)
        continue;
      self->may_persist |= failure == NULL && part->record->deadline == 0;
      add_publication (self, part, failure == NULL, publication);
    }
  if (publication->len == 0)
    return TRUE;
  published = kg_job_exchange (self->job, self->database, g_steal_pointer (&publication), error);

  for (guint i = 0; published != NULL && i < parts->len; i++)
    {
      Part *part = &g_array_index (parts, Part, i);
      const KgReply *renamed = kg_reply_get_element (published, part->first + 1);

      if (part->spare.data != NULL && part->end > part->first)
        conclude (self, part, find_error (part, published),
                  kg_reply_get_kind (renamed) == KG_REPLY_INTEGER
                      && kg_reply_get_integer (renamed) == 0);
    }
  return published != NULL;
}

KgRecordWriter
kg_record_writer_for (KgDatabase *database, gboolean replaces)
{
  KgTopology topology = kg_session_get_topology (kg_database_get_session (database));

  return (KgRecordWriter){ .database = database,
                           .is_cluster = topology == KG_TOPOLOGY_CLUSTER,
                           .replaces = replaces,
                           .mark = g_random_int (),
                           .n_spares = g_random_int () };
}
