#include "kg-transfer.h"

#include "kg-private-file.h"
#include "kg-record-csv.h"
#include "kg-record-json.h"
#include "kg-record-reader.h"
#include "kg-record-writer.h"
#include "kg-search.h"

typedef struct
{
  KgRecordReader reader;
  KgKeyList *keys;

  GFile *file;
  KgKeyFileFormat format;
  GOutputStream *output; /* Borrowed while the file is being filled. */

  KgRecordWriter writer;

  GBytes *text;
  KgKeyList *found;
} Transfer;

static Transfer *
transfer_new (KgDatabase *database, KgKeyList *keys)
{
  Transfer *self = g_new0 (Transfer, 1);

  self->reader.database = g_object_ref (database);
  self->reader.data = self;
  self->keys = kg_key_list_ref (keys);
  return self;
}

static void
transfer_free (gpointer data)
{
  Transfer *self = data;

  g_object_unref (self->reader.database);
  kg_key_list_unref (self->keys);
  g_clear_object (&self->file);
  g_clear_object (&self->writer.database);
  g_clear_pointer (&self->found, kg_key_list_unref);
  g_bytes_unref (self->text);
  g_free (self);
}

static KgJob *
new_job (Transfer *self, KgJobFunc func)
{
  self->reader.job = kg_job_new (func, self, transfer_free, self->keys->length);
  self->writer.job = self->reader.job;
  return self->reader.job;
}

static void
append_commands (const KgRecord *record, GString *text)
{
  g_autoptr (GPtrArray) requests = kg_pipeline_new ();

  if (record->type != KG_RECORD_STRING)
    g_ptr_array_add (requests, kg_word_new_request ("DEL", &record->key));
  kg_record_add_commands (record, &record->key, requests);
  if (record->deadline != 0)
    {
      g_ptr_array_add (requests, kg_word_new_request ("PEXPIREAT", &record->key));
      kg_request_add_integer (requests->pdata[requests->len - 1], record->deadline);
    }

  for (guint i = 0; i < requests->len; i++)
    {
      g_string_append_printf (text, "*%u\r\n", kg_request_get_length (requests->pdata[i]));
      for (guint j = 0; j < kg_request_get_length (requests->pdata[i]); j++)
        {
          gsize size;
          const char *data = kg_request_get_argument (requests->pdata[i], j, &size);

          g_string_append_printf (text, "$%" G_GSIZE_FORMAT "\r\n", size);
          g_string_append (g_string_append_len (text, data, size), "\r\n");
        }
    }
}

static gboolean
write_records (KgRecordReader *reader, GPtrArray *records, GError **error)
{
  Transfer *self = reader->data;
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < records->len; i++)
    if (self->format == KG_KEY_FILE_CSV)
      kg_record_append_csv (records->pdata[i], text);
    else if (self->format == KG_KEY_FILE_COMMANDS)
      append_commands (records->pdata[i], text);
    else
      {
        kg_record_append_json (records->pdata[i], text);
        g_string_append_c (text, '\n');
      }
  kg_job_count_done (reader->job, records->len);
  return g_output_stream_write_all (self->output, text->str, text->len, NULL, NULL, error);
}

static gboolean
fill_file (GOutputStream *output, gpointer work, GError **error)
{
  Transfer *self = work;
  const char *header = self->format == KG_KEY_FILE_CSV        ? KG_RECORD_CSV_HEADER
                       : self->format == KG_KEY_FILE_COMMANDS ? ""
                                                              : KG_RECORD_JSON_HEADER "\n";

  self->output = output;
  return g_output_stream_write_all (output, header, strlen (header), NULL, NULL, error)
         && kg_record_reader_run (&self->reader, self->keys, error);
}

static gboolean
export_keys (KgJob *job, gpointer work, GError **error)
{
  Transfer *self = work;

  return kg_private_file_fill (self->file, fill_file, self, error);
}

KgJob *
kg_export_job_new (KgDatabase *database, KgKeyList *keys, GFile *file, KgKeyFileFormat format)
{
  Transfer *self = transfer_new (database, keys);

  self->reader.take = write_records;
  self->file = g_object_ref (file);
  self->format = format;
  return new_job (self, export_keys);
}

static gboolean
copy_records (KgRecordReader *reader, GPtrArray *records, GError **error)
{
  Transfer *self = reader->data;

  if (!kg_record_writer_begin (&self->writer, records, error))
    return FALSE;

  /* A server that refuses one payload is of another version or family, and will refuse the rest. */
  if (self->writer.refused != NULL && self->writer.refused->length > 0)
    reader->wants_dumps = FALSE;
  return TRUE;
}

static gboolean
copy_keys (Transfer *self, KgKeyList *keys, GError **error)
{
  gboolean is_read = kg_record_reader_run (&self->reader, keys, error);

  /* After a failure or a cancel too, so that the report is exact. */
  return kg_record_writer_finish (&self->writer, is_read ? error : NULL) && is_read;
}

static gboolean
copy (KgJob *job, gpointer work, GError **error)
{
  Transfer *self = work;
  g_autoptr (KgKeyList) refused = kg_key_list_new ();

  self->reader.wants_dumps = kg_job_can (job, self->reader.database, "DUMP")
                             && kg_job_can (job, self->writer.database, "RESTORE");
  self->writer.refused = refused;
  if (!copy_keys (self, self->keys, error))
    return FALSE;
  self->writer.refused = NULL;
  self->reader.wants_dumps = FALSE;
  return copy_keys (self, refused, error);
}

KgJob *
kg_copy_job_new (KgDatabase *source, KgKeyList *keys, KgDatabase *target, gboolean replaces)
{
  Transfer *self = transfer_new (source, keys);

  self->reader.take = copy_records;
  self->writer = kg_record_writer_for (g_object_ref (target), replaces);
  return new_job (self, copy);
}

static gboolean
record_contains (const KgRecord *record, GBytes *text)
{
  for (guint i = 0; i < record->rows.n_words; i++)
    if (kg_value_contains (record->rows.words[i].data, record->rows.words[i].size, text))
      return TRUE;
  return FALSE;
}

static gboolean
search_records (KgRecordReader *reader, GPtrArray *records, GError **error)
{
  Transfer *self = reader->data;

  for (guint i = 0; i < records->len; i++)
    {
      const KgRecord *record = records->pdata[i];

      if (record_contains (record, self->text))
        kg_key_list_add (self->found, record->key.data, record->key.size);
    }
  kg_job_count_done (reader->job, records->len);
  return TRUE;
}

static gboolean
search (KgJob *job, gpointer work, GError **error)
{
  Transfer *self = work;

  return kg_record_reader_run (&self->reader, self->keys, error);
}

KgJob *
kg_search_job_new (KgDatabase *database, KgKeyList *keys, const char *text, KgKeyList *found)
{
  Transfer *self = transfer_new (database, keys);

  self->reader.take = search_records;
  self->text = g_bytes_new (text, strlen (text));
  self->found = kg_key_list_ref (found);
  return new_job (self, search);
}
