#include "kg-record-reader.h"

#include <glib/gi18n.h>

#define PAGE_ROWS 500
#define ASSUMED_SIZE (32 * 1000)

/* A record that is being filled. */
typedef struct
{
  KgRecord *record; /* NULL once it has been given up. */
  GBytes *cursor;
  guint n_timed; /* How many of a hash's fields have been asked for their deadlines. */
  gboolean is_read;
  gboolean is_whole;
} Slot;

/* The question, for a batch of keys, of each one's TTL, size and type. */
typedef struct
{
  KgErrand *errand; /* NULL if none is under way. */
  gboolean has_types;
} Survey;

typedef struct
{
  KgRecordReader *reader;
  KgKeyList *keys;
  guint next; /* The first key of the batch after the one that is being read. */
  Survey survey;
  gboolean can_measure;
  gboolean has_field_ttls;
  GArray *slots;
} Run;

static void
slot_clear (gpointer data)
{
  Slot *slot = data;

  g_clear_pointer (&slot->record, kg_record_free);
  g_clear_pointer (&slot->cursor, g_bytes_unref);
}

static GBytes *
dup_word (const KgReply *reply)
{
  char *text;

  if (kg_reply_get_kind (reply) != KG_REPLY_INTEGER)
    return kg_reply_dup_bytes (reply) ?: g_bytes_new_static ("", 0);
  text = g_strdup_printf ("%" G_GINT64_FORMAT, kg_reply_get_integer (reply));
  return g_bytes_new_take (text, strlen (text));
}

/* Adds the replies, which end with NULL, to @row. Nil ones are left out. */
static void G_GNUC_NULL_TERMINATED
add_words (GPtrArray *row, ...)
{
  const KgReply *reply;
  va_list replies;

  va_start (replies, row);
  while ((reply = va_arg (replies, const KgReply *)) != NULL)
    if (kg_reply_get_kind (reply) != KG_REPLY_NIL)
      g_ptr_array_add (row, dup_word (reply));
  va_end (replies);
}

static void
add_rows (KgRecord *record, const KgReply *words, guint width)
{
  GPtrArray *row = NULL;

  for (gsize i = 0; i < kg_reply_get_length (words) / width * width; i++)
    {
      if (i % width == 0)
        row = kg_record_add_row (record);
      g_ptr_array_add (row, dup_word (kg_reply_get_element (words, i)));
    }
}

static void
take_group (KgRecord *record, const KgReply *group)
{
  const KgReply *name = kg_reply_lookup (group, "name");
  const KgReply *consumers = kg_reply_lookup (group, "consumers");
  const KgReply *pending = kg_reply_lookup (group, "pending");

  add_words (kg_record_add_extra (record, "group"), name,
             kg_reply_lookup (group, "last-delivered-id"), kg_reply_lookup (group, "entries-read"),
             NULL);
  for (gsize i = 0; i < kg_reply_get_length (consumers); i++)
    add_words (kg_record_add_extra (record, "consumer"), name,
               kg_reply_lookup (kg_reply_get_element (consumers, i), "name"), NULL);
  for (gsize i = 0; i < kg_reply_get_length (pending); i++)
    {
      const KgReply *entry = kg_reply_get_element (pending, i);

      add_words (kg_record_add_extra (record, "pending"), name, kg_reply_get_element (entry, 0),
                 kg_reply_get_element (entry, 1), kg_reply_get_element (entry, 2),
                 kg_reply_get_element (entry, 3), NULL);
    }
}

static void
take_stream (KgRecord *record, const KgReply *info)
{
  const KgReply *entries = kg_reply_lookup (info, "entries");
  const KgReply *groups = kg_reply_lookup (info, "groups");

  for (gsize i = 0; i < kg_reply_get_length (entries); i++)
    {
      const KgReply *entry = kg_reply_get_element (entries, i);
      const KgReply *pairs = kg_reply_get_element (entry, 1);
      GPtrArray *row = kg_record_add_row (record);

      g_ptr_array_add (row, dup_word (kg_reply_get_element (entry, 0)));
      for (gsize j = 0; j < kg_reply_get_length (pairs); j++)
        g_ptr_array_add (row, dup_word (kg_reply_get_element (pairs, j)));
    }
  add_words (kg_record_add_extra (record, "last-id"), kg_reply_lookup (info, "last-generated-id"),
             kg_reply_lookup (info, "entries-added"),
             kg_reply_lookup (info, "max-deleted-entry-id"), NULL);
  for (gsize i = 0; i < kg_reply_get_length (groups); i++)
    take_group (record, kg_reply_get_element (groups, i));
}

static GBytes *
field_at (KgRecord *record, guint index)
{
  return ((GPtrArray *) record->rows->pdata[index])->pdata[0];
}

static KgRequest *
ask_field_ttls (Slot *slot)
{
  KgRequest *request = kg_request_new ("HPTTL", slot->record->key, NULL);
  guint count = MIN (PAGE_ROWS, slot->record->rows->len - slot->n_timed);

  kg_request_add_text (request, "FIELDS");
  kg_request_add_integer (request, count);
  for (guint i = 0; i < count; i++)
    kg_request_add_bytes (request, field_at (slot->record, slot->n_timed + i));
  return request;
}

static void
take_field_ttls (Slot *slot, const KgReply *ttls)
{
  guint count = MIN (PAGE_ROWS, slot->record->rows->len - slot->n_timed);

  for (guint i = 0; i < count; i++, slot->n_timed++)
    {
      gint64 deadline = kg_deadline_from_pttl (kg_reply_get_element (ttls, i));
      GPtrArray *row;
      char *text;

      if (deadline == 0)
        continue;
      text = g_strdup_printf ("%" G_GINT64_FORMAT, deadline);
      row = kg_record_add_extra (slot->record, "field-expiry");
      g_ptr_array_add (row, g_bytes_ref (field_at (slot->record, slot->n_timed)));
      g_ptr_array_add (row, g_bytes_new_take (text, strlen (text)));
    }
  slot->is_whole = slot->n_timed == slot->record->rows->len;
}

static KgRequest *
ask_page (Slot *slot)
{
  static const char *const commands[] = {
    [KG_RECORD_STRING] = "GET", [KG_RECORD_LIST] = "LRANGE", [KG_RECORD_SET] = "SSCAN",
    [KG_RECORD_HASH] = "HSCAN", [KG_RECORD_ZSET] = "ZSCAN",  [KG_RECORD_STREAM] = "XINFO STREAM",
    [KG_RECORD_DUMP] = "DUMP",
  };
  KgRecord *record = slot->record;
  KgRequest *request = kg_request_new (commands[record->type], record->key, NULL);

  if (record->type == KG_RECORD_LIST)
    {
      kg_request_add_integer (request, record->rows->len);
      kg_request_add_integer (request, record->rows->len + PAGE_ROWS - 1);
    }
  else if (record->type != KG_RECORD_STRING && record->type != KG_RECORD_DUMP)
    {
      /* Only as a whole does a stream come with groups that fit its entries. */
      if (slot->cursor != NULL)
        kg_request_add_bytes (request, slot->cursor);
      else
        kg_request_add_text (request, record->type == KG_RECORD_STREAM ? "FULL" : "0");
      kg_request_add_text (request, "COUNT");
      kg_request_add_integer (request, record->type == KG_RECORD_STREAM ? 0 : PAGE_ROWS);
    }
  return request;
}

/* Returns whether that was the last page. */
static gboolean
take_page (Slot *slot, const KgReply *page)
{
  KgRecord *record = slot->record;

  switch (record->type)
    {
    case KG_RECORD_LIST:
      add_rows (record, page, 1);
      return kg_reply_get_length (page) < PAGE_ROWS;
    case KG_RECORD_SET:
    case KG_RECORD_HASH:
    case KG_RECORD_ZSET:
      add_rows (record, kg_reply_get_element (page, 1), record->type == KG_RECORD_SET ? 1 : 2);
      g_clear_pointer (&slot->cursor, g_bytes_unref);
      slot->cursor = kg_reply_dup_bytes (kg_reply_get_element (page, 0));
      return slot->cursor == NULL || kg_reply_is_text (kg_reply_get_element (page, 0), "0");
    case KG_RECORD_STREAM:
      take_stream (record, page);
      return TRUE;
    case KG_RECORD_STRING:
    case KG_RECORD_DUMP:
    default:
      if (kg_reply_get_kind (page) != KG_REPLY_NIL)
        add_words (kg_record_add_row (record), page, NULL);
      return TRUE;
    }
}

static void
take_reply (Run *run, Slot *slot, const KgReply *reply)
{
  KgRecord *record = slot->record;
  g_autoptr (GError) error = NULL;

  /* A server that does not list its commands shows only now that it has no field TTLs. */
  if (slot->is_read && g_str_has_prefix (kg_reply_get_data (reply, NULL), "ERR unknown command"))
    slot->is_whole = TRUE;
  else if (kg_reply_check (reply, &error) && slot->is_read)
    take_field_ttls (slot, reply);
  else if (error == NULL && (slot->is_read = take_page (slot, reply)))
    slot->is_whole =
        record->type != KG_RECORD_HASH || !run->has_field_ttls || record->rows->len == 0;

  if (slot->is_whole && record->rows->len == 0 && record->type != KG_RECORD_STREAM)
    kg_job_note (run->reader->job, KG_OUTCOME_SKIPPED, record->key, _ ("It no longer exists"));
  else if (error != NULL || (slot->is_whole && !kg_record_check (record, &error)))
    kg_job_note (run->reader->job, KG_OUTCOME_FAILED, record->key, error->message);
  else
    return;
  slot->is_whole = TRUE;
  slot_clear (slot);
}

/* Sends the next batch's survey, so that the server is busy while this batch is handled. */
static void
look_ahead (Run *run)
{
  GPtrArray *pipeline;

  if (run->survey.errand != NULL || run->next == run->keys->length)
    return;
  pipeline = kg_pipeline_new ();
  run->survey.has_types = !run->reader->wants_dumps;
  for (guint i = run->next, end = kg_batch_end (run->keys, i); i < end; i++)
    {
      kg_batch_add (pipeline, "PTTL", run->keys, i);
      if (run->can_measure)
        kg_batch_add (pipeline, "MEMORY USAGE", run->keys, i);
      if (run->survey.has_types)
        kg_batch_add (pipeline, "TYPE", run->keys, i);
    }
  run->survey.errand = kg_job_send (run->reader->job, run->reader->database, pipeline);
}

static gboolean
fill_slots (Run *run, GError **error)
{
  for (;;)
    {
      g_autoptr (GPtrArray) asking = g_ptr_array_new ();
      g_autoptr (GPtrArray) pipeline = kg_pipeline_new ();
      g_autoptr (KgReply) replies = NULL;
      KgErrand *errand;

      for (guint i = 0; i < run->slots->len; i++)
        {
          Slot *slot = &g_array_index (run->slots, Slot, i);

          if (slot->is_whole)
            continue;
          g_ptr_array_add (asking, slot);
          g_ptr_array_add (pipeline, slot->is_read ? ask_field_ttls (slot) : ask_page (slot));
        }
      if (asking->len == 0)
        return TRUE;
      if (kg_job_check_cancelled (run->reader->job, error))
        return FALSE;
      errand = kg_job_send (run->reader->job, run->reader->database, g_steal_pointer (&pipeline));
      look_ahead (run);
      if ((replies = kg_errand_await (errand, NULL, error)) == NULL)
        return FALSE;
      for (guint i = 0; i < asking->len; i++)
        take_reply (run, asking->pdata[i], kg_reply_get_element (replies, i));
    }
}

static gboolean
deliver (Run *run, GError **error)
{
  g_autoptr (GPtrArray) records = kg_records_new ();

  if (!fill_slots (run, error))
    return FALSE;
  for (guint i = 0; i < run->slots->len; i++)
    if (g_array_index (run->slots, Slot, i).record != NULL)
      g_ptr_array_add (records, g_steal_pointer (&g_array_index (run->slots, Slot, i).record));
  g_array_set_size (run->slots, 0);
  return records->len == 0 || run->reader->take (run->reader, records, error);
}

/* @type is NULL for a DUMP. @ttl was given @age milliseconds ago. */
static void
add_slot (Run *run, guint index, const KgReply *type, const KgReply *ttl, gint64 age)
{
  KgJob *job = run->reader->job;
  KgKeyList *keys = run->keys;
  KgRecordType known = KG_RECORD_DUMP;
  Slot slot = { 0 };

  if (!kg_batch_check (job, ttl, keys, index)
      || (type != NULL && !kg_batch_check (job, type, keys, index)))
    return;
  if (kg_reply_get_integer (ttl) == -2)
    {
      kg_batch_skip (job, keys, index, _ ("It no longer exists"));
      return;
    }
  if (type != NULL)
    kg_record_type_parse (kg_reply_get_data (type, NULL), &known);
  slot.record = kg_record_new (kg_key_name_dup_bytes (keys->names[index]), known);
  if ((slot.record->deadline = kg_deadline_from_pttl (ttl)) != 0)
    slot.record->deadline -= age;
  g_array_append_val (run->slots, slot);
}

static gboolean
read_batch (Run *run, GError **error)
{
  g_autoptr (KgReply) facts = NULL;
  guint first = run->next;
  gint64 n_bytes = 0;
  gint64 arrived_at;
  gboolean has_types;

  look_ahead (run);
  has_types = run->survey.has_types;
  run->next = kg_batch_end (run->keys, first);
  if ((facts = kg_errand_await (g_steal_pointer (&run->survey.errand), &arrived_at, error)) == NULL)
    return FALSE;

  for (guint i = first, at = 0; i < run->next; i++)
    {
      const KgReply *ttl = kg_reply_get_element (facts, at++);
      gint64 size =
          run->can_measure ? kg_reply_get_integer (kg_reply_get_element (facts, at++)) : 0;
      const KgReply *type = has_types ? kg_reply_get_element (facts, at++) : NULL;

      add_slot (run, i, type, ttl, (g_get_real_time () - arrived_at) / 1000);
      n_bytes += size > 0 ? MIN (size, KG_BATCH_BYTES) : ASSUMED_SIZE;
      if (n_bytes < KG_BATCH_BYTES)
        continue;
      if (!deliver (run, error))
        return FALSE;
      n_bytes = 0;
    }
  return deliver (run, error);
}

gboolean
kg_record_reader_run (KgRecordReader *self, KgKeyList *keys, GError **error)
{
  g_autoptr (GArray) slots = g_array_new (FALSE, FALSE, sizeof (Slot));
  G_GNUC_UNUSED g_autoptr (KgReply) unwanted = NULL;
  Run run = { .reader = self,
              .keys = keys,
              .can_measure = kg_job_can (self->job, self->database, "MEMORY USAGE"),
              .has_field_ttls = kg_job_can (self->job, self->database, "HPTTL"),
              .slots = slots };
  gboolean is_well = TRUE;

  g_array_set_clear_func (slots, slot_clear);
  while (is_well && run.next < keys->length)
    is_well = !kg_job_check_cancelled (self->job, error) && read_batch (&run, error);
  if (run.survey.errand != NULL)
    unwanted = kg_errand_await (run.survey.errand, NULL, NULL);
  return is_well;
}
