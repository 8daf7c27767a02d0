#include "kg-key-import.h"

#include "kg-guard.h"
#include "kg-record-csv.h"
#include "kg-record-json.h"
#include "kg-record-writer.h"

#include <glib/gi18n.h>

#define SNIFFED_SIZE 4096

typedef struct
{
  KgRecordWriter writer;
  GFile *file;
  KgKeyFileFormat format;

  GPtrArray *batch; /* Of KgRecord. */
  gsize batch_size;
  guint batch_limit;

  GPtrArray *commands; /* Those under way. */
  KgErrand *errand;
} Import;

static gboolean
refuse (GError **error, const char *message)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, message);
  return FALSE;
}

static char *
skip_preamble (char *text)
{
  text += g_str_has_prefix (text, "\xEF\xBB\xBF") ? 3 : 0;
  return text + strspn (text, " \r\n");
}

static gboolean
starts_like_command (const char *line)
{
  return g_ascii_isalpha (line[0]) && strchr (" \r\n", line[strcspn (line, " ,;\t\r\n")]) != NULL;
}

/* A title above a table would pass for a command. */
static gboolean
has_late_header (const char *text)
{
  while (*(text += strcspn (text, "\r\n")) != '\0')
    if (!starts_like_command (++text) && kg_csv_is_table_header (text))
      return TRUE;
  return FALSE;
}

gboolean
kg_key_file_detect (GFile *file, KgKeyFileFormat *format, GError **error)
{
  g_autoptr (GFileInputStream) input = g_file_read (file, NULL, error);
  char start[SNIFFED_SIZE + 1] = "";
  const char *text;

  if (input == NULL
      || !g_input_stream_read_all (G_INPUT_STREAM (input), start, SNIFFED_SIZE, NULL, NULL, error))
    return FALSE;
  text = skip_preamble (start);

  if (g_str_has_prefix (text, "\xFF\xFE") || g_str_has_prefix (text, "\xFE\xFF"))
    return refuse (error, _ ("The file is in UTF-16. Save it as UTF-8."));
  if (g_str_has_prefix (text, "REDIS0") || g_str_has_prefix (text, "VALKEY0"))
    return refuse (error,
                   _ ("This is an RDB file. Open it with “Open RDB File”, then copy its keys."));
  if (text[0] == '{')
    *format = KG_KEY_FILE_JSON_LINES;
  else if (kg_csv_is_table_header (text))
    *format = KG_KEY_FILE_CSV;
  else if (kg_csv_is_dump_row (text))
    *format = KG_KEY_FILE_DUMP;
  else if (text[0] != '*' && has_late_header (text))
    return refuse (
        error,
        _ ("The names of the columns must be in the first row. Remove the rows above them."));
  else if (text[0] == '*' || text[0] == '#' || starts_like_command (text))
    *format = KG_KEY_FILE_COMMANDS;
  else
    return refuse (error,
                   _ ("The file is not JSON Lines, commands, a dump, or CSV with the columns "
                      "“key” and “value”."));
  return TRUE;
}

static gboolean
flush (Import *self, GError **error)
{
  g_autoptr (GPtrArray) batch = self->batch;

  self->batch = kg_records_new ();
  self->batch_size = 0;
  self->batch_limit = kg_job_size_batch (self->writer.job);
  return !kg_job_check_cancelled (self->writer.job, error)
         && kg_record_writer_begin (&self->writer, batch, error);
}

/* Takes @record. */
static gboolean
add (Import *self, KgRecord *record, GError **error)
{
  g_ptr_array_add (self->batch, record);
  self->batch_size += record->size;
  return (self->batch->len < self->batch_limit && self->batch_size < KG_BATCH_BYTES)
         || flush (self, error);
}

/* Ends the line at @cursor in place, and moves that to the next. */
static char *
cut_line (char **cursor, const char *end)
{
  char *line = *cursor;
  char *stop = line + strcspn (line, "\r\n");

  *cursor = stop + (stop < end) + g_str_has_prefix (stop, "\r\n");
  *stop = '\0';
  return g_strstrip (line);
}

static gboolean
import_json_lines (Import *self, char *text, const char *end, GError **error)
{
  for (guint number = 1; text < end; number++)
    {
      const char *line = cut_line (&text, end);
      g_autoptr (GError) problem = NULL;
      KgRecord *record = line[0] != '\0' ? kg_record_parse_json (line, &problem) : NULL;

      if (g_error_matches (problem, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED))
        return refuse (error, problem->message);
      if (record != NULL && !add (self, record, error))
        return FALSE;
      if (problem == NULL)
        continue;
      g_prefix_error (&problem, _ ("Line %u: "), number);
      kg_job_note (self->writer.job, KG_OUTCOME_FAILED, NULL, problem->message);
      if (kg_job_check_cancelled (self->writer.job, error))
        return FALSE;
    }
  return flush (self, error);
}

static gboolean
import_csv (Import *self, const char *text, GError **error)
{
  g_autoptr (GPtrArray) records = self->format == KG_KEY_FILE_CSV
                                      ? kg_records_parse_table (text, error)
                                      : kg_records_parse_dump (text, error);

  if (records == NULL)
    return FALSE;
  g_ptr_array_set_free_func (records, NULL);
  for (guint i = 0; i < records->len; i++)
    if (!add (self, records->pdata[i], error))
      {
        while (++i < records->len)
          kg_record_free (records->pdata[i]);
        return FALSE;
      }
  return flush (self, error);
}

/* Reads "@mark number CRLF", in text that ends with a NUL at @end. */
static gboolean
read_count (const char **cursor, const char *end, char mark, guint64 *count)
{
  const char *at = *cursor + 1;

  if (*cursor >= end || **cursor != mark || !g_ascii_isdigit (*at))
    return FALSE;
  for (*count = 0; g_ascii_isdigit (*at) && *count <= (guint64) (end - at); at++)
    *count = *count * 10 + (*at - '0');
  *cursor = at + 2;
  return at[0] == '\r' && at[1] == '\n' && *count <= (guint64) (end - at);
}

static KgRequest *
read_resp (const char **cursor, const char *end, GError **error)
{
  g_autoptr (KgRequest) request = kg_request_new ("", NULL);
  guint64 n_words = 0, size;
  gboolean is_whole = read_count (cursor, end, '*', &n_words) && n_words > 0;

  for (guint64 i = 0; is_whole && i < n_words; i++)
    {
      is_whole = read_count (cursor, end, '$', &size) && size + 2 <= (guint64) (end - *cursor)
                 && memcmp (*cursor + size, "\r\n", 2) == 0;
      if (!is_whole)
        break;
      kg_request_add_data (request, *cursor, size);
      *cursor += size + 2;
    }
  if (is_whole)
    return g_steal_pointer (&request);
  refuse (error, _ ("It is cut off, or its line ends were changed"));
  return NULL;
}

/* Returns NULL at the end of the file, or with an error. */
static KgRequest *
read_command (const char **cursor, const char *end, GError **error)
{
  while ((*cursor += strspn (*cursor, " \t\r\n")) < end)
    {
      g_autofree char *line = NULL;

      if (**cursor == '*')
        return read_resp (cursor, end, error);
      line = g_strndup (*cursor, strcspn (*cursor, "\r\n"));
      *cursor += MAX (strlen (line), 1);
      if (line[0] != '#')
        return kg_request_parse (line, error);
    }
  return NULL;
}

/* The first error among the results of a transaction, or else @reply. */
static const KgReply *
find_failure (const KgReply *reply)
{
  for (gsize i = 0; i < kg_reply_get_length (reply); i++)
    if (!kg_reply_check (kg_reply_get_element (reply, i), NULL))
      return kg_reply_get_element (reply, i);
  return reply;
}

/* Notes the outcomes of the commands that are under way, if any are. */
static gboolean
finish_commands (Import *self, GError **error)
{
  g_autoptr (GPtrArray) requests = g_steal_pointer (&self->commands);
  g_autoptr (KgReply) replies = NULL;

  if (requests == NULL)
    return TRUE;
  replies = kg_errand_await (self->errand, NULL, error);
  for (guint i = 0; replies != NULL && i < requests->len; i++)
    {
      const KgReply *reply = kg_reply_get_element (replies, i);
      g_autofree char *line = NULL;
      g_autofree char *note = NULL;

      if (kg_request_has_word (requests->pdata[i], 0, "EXEC"))
        reply = find_failure (reply);
      if (kg_reply_check (reply, NULL))
        {
          kg_job_count_done (self->writer.job, 1);
          continue;
        }
      line = kg_request_describe (requests->pdata[i]);
      note = g_strdup_printf ("%s: %s", kg_reply_get_data (reply, NULL), line);
      kg_job_note (self->writer.job, KG_OUTCOME_FAILED, NULL, note);
    }
  return replies != NULL;
}

/* Follows @request in @state, and fails if a shared connection cannot carry it. */
static gboolean
admit (KgConnectionState *state, KgRequest *request, GError **error)
{
  g_autofree char *line = NULL;
  KgEffects effects = { 0 };

  if (!kg_guard_admit (state, &(GPtrArray){ (gpointer[]){ request }, 1 }, FALSE, &effects, error))
    return FALSE;
  if (!effects.blocks && !effects.streams && !state->is_watching && !state->is_altered)
    return TRUE;
  line = kg_request_describe (request);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
               _ ("“%s” would change or hold up the connection, so it cannot be imported"), line);
  return FALSE;
}

/* A batch never ends inside a transaction. With an error, it has the commands before the bad one.
 */
static GPtrArray *
read_batch (const char **cursor, const char *end, guint limit, GError **error)
{
  GPtrArray *requests = kg_pipeline_new ();
  KgConnectionState state = { 0 };
  const char *start = *cursor;

  while (state.in_transaction || (requests->len < limit && *cursor - start < KG_BATCH_BYTES))
    {
      g_autoptr (KgRequest) request = read_command (cursor, end, error);

      if (request == NULL || !admit (&state, request, error))
        break;
      g_ptr_array_add (requests, g_steal_pointer (&request));
    }
  if (state.in_transaction && *error == NULL)
    refuse (error, _ ("The file ends after MULTI, without EXEC"));
  return requests;
}

/* A first pass, which runs nothing, keeps a damaged file from being half applied. */
static gboolean
import_commands (Import *self, const char *at, const char *end, gboolean runs, GError **error)
{
  for (guint number = 0; at < end;)
    {
      GError *problem = NULL;
      g_autoptr (GPtrArray) requests =
          read_batch (&at, end, kg_job_size_batch (self->writer.job), &problem);

      number += requests->len;
      if (problem != NULL)
        {
          g_propagate_prefixed_error (error, problem, _ ("Command %u: "), number + 1);
          return FALSE;
        }
      /* A batch goes only once the last has run, since a later command may rest on an earlier. */
      if (!finish_commands (self, error) || kg_job_check_cancelled (self->writer.job, error))
        return FALSE;
      if (!runs)
        continue;
      self->commands = g_ptr_array_ref (requests);
      self->errand =
          kg_job_send (self->writer.job, self->writer.database, g_steal_pointer (&requests));
    }
  return finish_commands (self, error);
}

static gboolean
import (KgJob *job, gpointer work, GError **error)
{
  Import *self = work;
  g_autofree char *contents = NULL;
  char *text, *end;
  gboolean is_read;
  gsize size;

  if (!g_file_load_contents (self->file, NULL, &contents, &size, NULL, error))
    return FALSE;
  text = skip_preamble (contents);
  end = contents + size;

  if (self->format == KG_KEY_FILE_COMMANDS)
    return import_commands (self, text, end, FALSE, error)
           && import_commands (self, text, end, TRUE, error);
  if (!g_utf8_validate_len (text, end - text, NULL))
    return refuse (error, _ ("The file is not UTF-8 text. Save it as UTF-8."));
  self->batch_limit = kg_job_size_batch (job);
  is_read = self->format == KG_KEY_FILE_JSON_LINES ? import_json_lines (self, text, end, error)
                                                   : import_csv (self, text, error);
  return kg_record_writer_finish (&self->writer, is_read ? error : NULL) && is_read;
}

static void
import_free (gpointer data)
{
  Import *self = data;

  g_object_unref (self->writer.database);
  g_object_unref (self->file);
  g_ptr_array_unref (self->batch);
  g_free (self);
}

KgJob *
kg_import_job_new (KgDatabase *database, GFile *file, KgKeyFileFormat format, gboolean replaces)
{
  Import *self = g_new0 (Import, 1);

  self->writer = kg_record_writer_for (g_object_ref (database), replaces);
  self->file = g_object_ref (file);
  self->format = format;
  self->batch = kg_records_new ();
  self->writer.job = kg_job_new (import, self, import_free, 0);
  return self->writer.job;
}
