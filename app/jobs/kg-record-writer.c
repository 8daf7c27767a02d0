#include "kg-record-writer.h"

#include <glib/gi18n.h>

#define SPARE_LIFE_MS (60 * 60 * 1000)
#define LENT_SIZE 65536

/* One record's commands in a pipeline. */
typedef struct
{
  KgRecord *record;
  KgWord spare; /* Its data is NULL if these commands write the key itself. */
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

/* A long value is not copied; the request keeps its batch, @records, alive. */
static void
add_value (KgRequest *request, const KgWord *value, GPtrArray *records)
{
  g_autoptr (GBytes) lent =
      value->size >= LENT_SIZE ? g_bytes_new_with_free_func (
          value->data, value->size, (GDestroyNotify) g_ptr_array_unref, g_ptr_array_ref (records))
                               : NULL;

  if (lent != NULL)
    kg_request_add_bytes (request, lent);
  else
    kg_request_add_data (request, value->data, value->size);
}

static KgRequest *
new_direct_write (KgRecordWriter *self, KgRecord *record, GPtrArray *records, gint64 left)
{
  gboolean is_dump = record->type == KG_RECORD_DUMP;
  KgRequest *request = kg_word_new_request (is_dump ? "RESTORE" : "SET", &record->key);

  if (is_dump)
    kg_request_add_integer (request, left);
  add_value (request, &record->rows.words[0], records);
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

/* Ends @part with the rename. A spare key that is left then goes by PEXPIRE, since that is known to
 * be allowed, and DEL is not. */
static void
add_rename (KgRecordWriter *self, Part *part, GPtrArray *pipeline)
{
  KgRecord *record = part->record;
  KgRequest *rename = kg_word_new_request (self->replaces ? "RENAME" : "RENAMENX", &part->spare);

  if (record->deadline != 0)
    g_ptr_array_add (
        pipeline, new_expire (&part->spare, MAX (kg_deadline_get_time_left (record->deadline), 1)));
  kg_request_add_data (rename, record->key.data, record->key.size);
  g_ptr_array_add (pipeline, rename);
  part->end = pipeline->len;
  g_ptr_array_add (pipeline, new_expire (&part->spare, 0));
}

static void
add_build (KgRecordWriter *self, Part *part, GPtrArray *pipeline)
{
  kg_record_add_commands (part->record, &part->spare, pipeline);
  part->is_checked = pipeline->len > part->first + 1;

  /* A Cluster may run a command that it turned away after those that follow, and an XADD that
   * fails may leave an empty stream. */
  if (self->may_hurry && !part->is_checked && !self->is_cluster
      && part->record->type != KG_RECORD_STREAM)
    {
      add_rename (self, part, pipeline);
      g_free ((char *) g_steal_pointer (&part->spare.data));
      return;
    }

  g_ptr_array_insert (pipeline, (int) part->first + 1, new_expire (&part->spare, SPARE_LIFE_MS));
  /* If PERSIST were refused only beside the rename, the key would expire with the spare name. */
  if (part->record->deadline == 0 && !self->may_persist)
    g_ptr_array_insert (pipeline, (int) part->first, kg_word_new_request ("PERSIST", &part->spare));
  part->end = pipeline->len;
  if (part->is_checked)
    g_ptr_array_add (pipeline, kg_word_new_request ("PTTL", &part->spare));
}

static void
add_part (KgRecordWriter *self,
          KgRecord *record,
          GPtrArray *records,
          GPtrArray *pipeline,
          GArray *parts)
{
  gint64 left = record->deadline != 0 ? kg_deadline_get_time_left (record->deadline) : 0;
  Part part = { .record = record, .first = pipeline->len, .end = pipeline->len + 1 };

  if (record->deadline != 0 && left <= 0)
    {
      kg_batch_note (self->job, KG_OUTCOME_SKIPPED, record, _ ("It has expired"));
      return;
    }
  if (record->type == KG_RECORD_STRING || record->type == KG_RECORD_DUMP)
    g_ptr_array_add (pipeline, new_direct_write (self, record, records, left));
  else if (make_spare_name (self, &record->key, &part.spare))
    add_build (self, &part, pipeline);
  else
    {
      kg_batch_note (self->job, KG_OUTCOME_FAILED, record,
                     _ ("A Cluster cannot take a collection of this name in one step"));
      return;
    }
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

/* The last command of @part wrote the key, unless there is a @failure. */
static void
conclude (KgRecordWriter *self, const Part *part, const KgReply *replies, const char *failure)
{
  KgRecord *record = part->record;
  const KgReply *last = kg_reply_get_element (replies, part->end - 1);
  gboolean exists =
      failure == NULL
      && (kg_reply_get_kind (last) == KG_REPLY_NIL
          || (kg_reply_get_kind (last) == KG_REPLY_INTEGER && kg_reply_get_integer (last) == 0));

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
  part->first = part->end = pipeline->len;
  if (is_built && part->record->deadline == 0)
    g_ptr_array_add (pipeline, kg_word_new_request ("PERSIST", &part->spare));
  if (is_built)
    add_rename (self, part, pipeline);
  else
    g_ptr_array_add (pipeline, kg_word_new_request ("DEL", &part->spare));
}

static gboolean
awaits_publication (KgRecordWriter *self)
{
  for (guint i = 0; self->parts != NULL && i < self->parts->len; i++)
    if (g_array_index (self->parts, Part, i).spare.data != NULL)
      return TRUE;
  return FALSE;
}

gboolean
kg_record_writer_begin (KgRecordWriter *self, GPtrArray *records, GError **error)
{
  g_autoptr (GPtrArray) pipeline = kg_pipeline_new ();
  g_autoptr (GArray) parts = g_array_sized_new (FALSE, FALSE, sizeof (Part), records->len);
  KgErrand *errand;
  gboolean is_well;

  g_array_set_clear_func (parts, part_clear);
  for (guint i = 0; i < records->len; i++)
    add_part (self, records->pdata[i], records, pipeline, parts);

  /* The server is kept busy, unless that would put these writes before earlier ones. */
  if (awaits_publication (self) && !kg_record_writer_finish (self, error))
    return FALSE;
  errand = kg_job_send (self->job, self->database, g_steal_pointer (&pipeline));
  is_well = kg_record_writer_finish (self, error);
  self->records = g_ptr_array_ref (records);
  self->parts = g_steal_pointer (&parts);
  self->errand = errand;
  return is_well;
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
        conclude (self, part, built, failure);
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
      const char *failure;

      if (part->spare.data == NULL || part->end == part->first)
        continue;
      failure = find_error (part, published);
      conclude (self, part, published, failure);
      self->may_hurry |= failure == NULL;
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
