#include "kg-record-reader.h"

#include <glib/gi18n.h>

#define FIRST_PAGE_ROWS 500
#define PAGE_BYTES (4 * 1000 * 1000)
#define STRINGS_PER_COMMAND 100
#define SURVEYS_AHEAD 2
#define ASSUMED_SIZE (32 * 1000)

/* A record that is being filled. */
typedef struct
{
  KgRecord *record; /* NULL once it has been given up. */
  GBytes *cursor;
  guint reply;         /* Where the answer to the last question is, */
  int element;         /* and where inside that, or -1 if it is all of it. */
  guint n_asked;       /* The rows that the question was about. */
  guint n_timed;       /* How many of a hash's fields have been asked for their deadlines. */
  gboolean goes_alone; /* MGET did not give it, and GET will say why. */
  gboolean is_read;
  gboolean is_whole;
} Slot;

/* The question, for a batch of keys, of each one's TTL, size and type. */
typedef struct
{
  KgErrand *errand;
  guint first;
  guint end;
  gboolean has_types;
} Survey;

typedef struct
{
  KgRecordReader *reader;
  KgKeyList *keys;
  guint next;     /* The first key that no survey has. */
  GQueue surveys; /* Those under way. */
  guint batch_size;
  gboolean can_measure;
  gboolean can_gather;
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

static void
add_number (KgRecord *record, gint64 number)
{
  char text[24];

  kg_record_add_word (record, text, g_snprintf (text, sizeof text, "%" G_GINT64_FORMAT, number));
}

static void
add_word (KgRecord *record, const KgReply *reply)
{
  gsize size;
  const char *data = kg_reply_get_data (reply, &size);

  if (size == 0 && kg_reply_get_kind (reply) == KG_REPLY_INTEGER)
    add_number (record, kg_reply_get_exact_integer (reply));
  else
    kg_record_add_word (record, data, size);
}

/* Adds the replies, which end with NULL, after @tag. Nil ones are left out. */
static void G_GNUC_NULL_TERMINATED
add_extra (KgRecord *record, const char *tag, ...)
{
  const KgReply *reply;
  va_list replies;

  kg_record_begin_extra (record, tag);
  va_start (replies, tag);
  while ((reply = va_arg (replies, const KgReply *)) != NULL)
    if (kg_reply_get_kind (reply) != KG_REPLY_NIL)
      add_word (record, reply);
  va_end (replies);
}

static void
add_rows (KgRecord *record, const KgReply *words, guint width)
{
  for (gsize i = 0, end = kg_reply_get_length (words) / width * width; i < end;)
    {
      kg_record_begin_row (record);
      for (guint column = 0; column < width; column++)
        add_word (record, kg_reply_get_element (words, i++));
    }
}

static void
take_group (KgRecord *record, const KgReply *group)
{
  const KgReply *name = kg_reply_lookup (group, "name");
  const KgReply *consumers = kg_reply_lookup (group, "consumers");
  const KgReply *pending = kg_reply_lookup (group, "pending");

  add_extra (record, "group", name, kg_reply_lookup (group, "last-delivered-id"),
             kg_reply_lookup (group, "entries-read"), NULL);
  for (gsize i = 0; i < kg_reply_get_length (consumers); i++)
    add_extra (record, "consumer", name,
               kg_reply_lookup (kg_reply_get_element (consumers, i), "name"), NULL);
  for (gsize i = 0; i < kg_reply_get_length (pending); i++)
    {
      const KgReply *entry = kg_reply_get_element (pending, i);

      add_extra (record, "pending", name, kg_reply_get_element (entry, 0),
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

      kg_record_begin_row (record);
      add_word (record, kg_reply_get_element (entry, 0));
      for (gsize j = 0; j < kg_reply_get_length (pairs); j++)
        add_word (record, kg_reply_get_element (pairs, j));
    }
  add_extra (record, "last-id", kg_reply_lookup (info, "last-generated-id"),
             kg_reply_lookup (info, "entries-added"),
             kg_reply_lookup (info, "max-deleted-entry-id"), NULL);
  for (gsize i = 0; i < kg_reply_get_length (groups); i++)
    take_group (record, kg_reply_get_element (groups, i));
}

static KgWord
field_at (KgRecord *record, guint index)
{
  return record->rows.words[2 * (gsize) index];
}

/* The pages of a large collection grow as far as the job's batches do, if its rows are small. */
static guint
size_page (Run *run, const KgRecord *record)
{
  gsize most = MIN (run->batch_size, record->rows.length * (gsize) PAGE_BYTES / (record->size + 1));

  return MAX (FIRST_PAGE_ROWS, MIN (record->rows.length, most));
}

static KgRequest *
ask_field_ttls (Run *run, Slot *slot)
{
  KgRequest *request = kg_word_new_request ("HPTTL", &slot->record->key);

  slot->n_asked = MIN (size_page (run, slot->record), slot->record->rows.length - slot->n_timed);
  kg_request_add_text (request, "FIELDS");
  kg_request_add_integer (request, slot->n_asked);
  for (guint i = 0; i < slot->n_asked; i++)
    {
      KgWord field = field_at (slot->record, slot->n_timed + i);

      kg_request_add_data (request, field.data, field.size);
    }
  return request;
}

static void
take_field_ttls (Slot *slot, const KgReply *ttls)
{
  for (guint i = 0; i < slot->n_asked; i++, slot->n_timed++)
    {
      gint64 deadline = kg_deadline_from_pttl (kg_reply_get_element (ttls, i));
      KgWord field = field_at (slot->record, slot->n_timed);

      if (deadline == 0)
        continue;
      kg_record_begin_extra (slot->record, "field-expiry");
      kg_record_add_word (slot->record, field.data, field.size);
      add_number (slot->record, deadline);
    }
  slot->is_whole = slot->n_timed == slot->record->rows.length;
}

static KgRequest *
ask_page (Run *run, Slot *slot)
{
  static const char *const commands[] = {
    [KG_RECORD_STRING] = "GET", [KG_RECORD_LIST] = "LRANGE", [KG_RECORD_SET] = "SSCAN",
    [KG_RECORD_HASH] = "HSCAN", [KG_RECORD_ZSET] = "ZSCAN",  [KG_RECORD_STREAM] = "XINFO STREAM",
    [KG_RECORD_DUMP] = "DUMP",
  };
  KgRecord *record = slot->record;
  KgRequest *request = kg_word_new_request (commands[record->type], &record->key);

  slot->n_asked = size_page (run, record);
  if (record->type == KG_RECORD_LIST)
    {
      kg_request_add_integer (request, record->rows.length);
      kg_request_add_integer (request, record->rows.length + slot->n_asked - 1);
    }
  else if (record->type != KG_RECORD_STRING && record->type != KG_RECORD_DUMP)
    {
      /* Only as a whole does a stream come with groups that fit its entries. */
      if (slot->cursor != NULL)
        kg_request_add_bytes (request, slot->cursor);
      else
        kg_request_add_text (request, record->type == KG_RECORD_STREAM ? "FULL" : "0");
      kg_request_add_text (request, "COUNT");
      kg_request_add_integer (request, record->type == KG_RECORD_STREAM ? 0 : slot->n_asked);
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
      return kg_reply_get_length (page) < slot->n_asked;
    case KG_RECORD_SET:
    case KG_RECORD_HASH:
    case KG_RECORD_ZSET:
      add_rows (record, kg_reply_get_element (page, 1), record->type == KG_RECORD_SET ? 1 : 2);
      g_clear_pointer (&slot->cursor, g_bytes_unref);
      if (!kg_reply_is_text (kg_reply_get_element (page, 0), "0"))
        slot->cursor = kg_reply_dup_bytes (kg_reply_get_element (page, 0));
      return slot->cursor == NULL;
    case KG_RECORD_STREAM:
      take_stream (record, page);
      return TRUE;
    case KG_RECORD_STRING:
    case KG_RECORD_DUMP:
    default:
      kg_record_begin_row (record);
      if (kg_reply_get_kind (page) != KG_REPLY_NIL)
        add_word (record, page);
      return TRUE;
    }
}

static void
take_reply (Run *run, Slot *slot, const KgReply *reply)
{
  KgRecord *record = slot->record;
  g_autoptr (GError) error = NULL;

  if (slot->element >= 0)
    {
      reply = kg_reply_get_element (reply, slot->element);
      slot->goes_alone = kg_reply_get_kind (reply) != KG_REPLY_STRING;
      if (slot->goes_alone)
        return;
    }

  /* A server that does not list its commands shows only now that it has no field TTLs. */
  if (slot->is_read && g_str_has_prefix (kg_reply_get_data (reply, NULL), "ERR unknown command"))
    slot->is_whole = TRUE;
  else if (kg_reply_check (reply, &error) && slot->is_read)
    take_field_ttls (slot, reply);
  else if (error == NULL && (slot->is_read = take_page (slot, reply)))
    slot->is_whole =
        record->type != KG_RECORD_HASH || !run->has_field_ttls || record->rows.length == 0;

  if (slot->is_whole && record->rows.length == 0 && record->type != KG_RECORD_STREAM)
    kg_batch_note (run->reader->job, KG_OUTCOME_SKIPPED, record, _ ("It no longer exists"));
  else if (error != NULL || (slot->is_whole && !kg_record_check (record, &error)))
    kg_batch_note (run->reader->job, KG_OUTCOME_FAILED, record, error->message);
  else
    return;
  slot->is_whole = TRUE;
  slot_clear (slot);
}

static Survey *
send_survey (Run *run)
{
  GPtrArray *pipeline = kg_pipeline_new ();
  Survey *survey = g_new (Survey, 1);

  survey->first = run->next;
  survey->end = run->next = kg_batch_find_end (run->reader->job, run->next, run->keys->length);
  survey->has_types = !run->reader->wants_dumps;
  for (guint i = survey->first; i < survey->end; i++)
    {
      kg_batch_add (pipeline, "PTTL", run->keys, i);
      if (run->can_measure)
        kg_batch_add (pipeline, "MEMORY USAGE", run->keys, i);
      if (survey->has_types)
        kg_batch_add (pipeline, "TYPE", run->keys, i);
    }
  survey->errand = kg_job_send (run->reader->job, run->reader->database, pipeline);
  return survey;
}

/* So that the server works on one survey while this batch is handled and another survey is made. */
static void
look_ahead (Run *run)
{
  while (run->surveys.length < SURVEYS_AHEAD && run->next < run->keys->length)
    g_queue_push_tail (&run->surveys, send_survey (run));
}

/* Asks for the next part of every record that is not whole. Strings go many to a command. */
static GPtrArray *
ask_slots (Run *run)
{
  GPtrArray *pipeline = kg_pipeline_new ();
  KgRequest *gathering = NULL;
  guint gathering_at = 0;

  for (guint i = 0; i < run->slots->len; i++)
    {
      Slot *slot = &g_array_index (run->slots, Slot, i);

      if (slot->is_whole)
        continue;
      if (slot->record->type != KG_RECORD_STRING || slot->goes_alone || !run->can_gather)
        {
          slot->reply = pipeline->len;
          slot->element = -1;
          g_ptr_array_add (pipeline, (slot->is_read ? ask_field_ttls : ask_page) (run, slot));
          continue;
        }
      if (gathering == NULL || kg_request_get_length (gathering) > STRINGS_PER_COMMAND)
        {
          gathering_at = pipeline->len;
          g_ptr_array_add (pipeline, gathering = kg_request_new ("MGET", NULL));
        }
      slot->reply = gathering_at;
      slot->element = (int) kg_request_get_length (gathering) - 1;
      kg_request_add_data (gathering, slot->record->key.data, slot->record->key.size);
    }
  return pipeline;
}

static gboolean
fill_slots (Run *run, GError **error)
{
  for (;; run->batch_size = kg_job_size_batch (run->reader->job))
    {
      g_autoptr (GPtrArray) pipeline = ask_slots (run);
      g_autoptr (KgReply) replies = NULL;
      KgErrand *errand;

      if (pipeline->len == 0)
        return TRUE;
      if (kg_job_check_cancelled (run->reader->job, error))
        return FALSE;
      errand = kg_job_send (run->reader->job, run->reader->database, g_steal_pointer (&pipeline));
      look_ahead (run);
      if ((replies = kg_errand_await (errand, NULL, error)) == NULL)
        return FALSE;
      for (guint i = 0; i < run->slots->len; i++)
        {
          Slot *slot = &g_array_index (run->slots, Slot, i);

          if (!slot->is_whole)
            take_reply (run, slot, kg_reply_get_element (replies, slot->reply));
        }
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

static KgRecord *
new_record (const KgKeyName *name, KgRecordType type)
{
  g_autoptr (GBytes) key = name->serialised ? kg_key_name_dup_bytes (name) : NULL;

  if (key == NULL)
    return kg_record_new (name->text, name->length, type);
  return kg_record_new (g_bytes_get_data (key, NULL), g_bytes_get_size (key), type);
}

/* @type is NULL for a DUMP. @ttl was given at @time, in milliseconds since 1970. */
static void
add_slot (Run *run, guint index, const KgReply *type, const KgReply *ttl, gint64 time)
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
  slot.record = new_record (keys->names[index], known);
  if ((slot.record->deadline = kg_deadline_from_pttl (ttl)) != 0)
    slot.record->deadline -= g_get_real_time () / 1000 - time;
  g_array_append_val (run->slots, slot);
}

static gboolean
read_batch (Run *run, GError **error)
{
  g_autofree Survey *survey = g_queue_pop_head (&run->surveys);
  gint64 n_bytes = 0;
  gint64 arrived_at;
  g_autoptr (KgReply) facts = kg_errand_await (survey->errand, &arrived_at, error);

  if (facts == NULL)
    return FALSE;
  for (guint i = survey->first, at = 0; i < survey->end; i++)
    {
      const KgReply *ttl = kg_reply_get_element (facts, at++);
      gint64 size =
          run->can_measure ? kg_reply_get_integer (kg_reply_get_element (facts, at++)) : 0;
      const KgReply *type = survey->has_types ? kg_reply_get_element (facts, at++) : NULL;

      add_slot (run, i, type, ttl, arrived_at / 1000);
      n_bytes += size > 0 ? MIN (size, KG_BATCH_BYTES) : ASSUMED_SIZE;
      if (n_bytes < KG_BATCH_BYTES)
        continue;
      if (!deliver (run, error))
        return FALSE;
      n_bytes = 0;
    }
  return deliver (run, error);
}

static void
drop_survey (gpointer data)
{
  g_autofree Survey *survey = data;
  G_GNUC_UNUSED g_autoptr (KgReply) unwanted = kg_errand_await (survey->errand, NULL, NULL);
}

gboolean
kg_record_reader_run (KgRecordReader *self, KgKeyList *keys, GError **error)
{
  g_autoptr (GArray) slots = g_array_new (FALSE, FALSE, sizeof (Slot));
  Run run = { .reader = self,
              .keys = keys,
              .can_measure = kg_job_can (self->job, self->database, "MEMORY USAGE"),
              .can_gather = kg_job_can (self->job, self->database, "MGET"),
              .has_field_ttls = kg_job_can (self->job, self->database, "HPTTL"),
              .slots = slots };
  gboolean is_well = TRUE;

  g_array_set_clear_func (slots, slot_clear);
  while (is_well && (run.next < keys->length || run.surveys.length > 0))
    {
      look_ahead (&run);
      is_well = !kg_job_check_cancelled (self->job, error) && read_batch (&run, error);
    }
  g_queue_clear_full (&run.surveys, drop_survey);
  return is_well;
}
