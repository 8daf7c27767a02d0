#include "persist/loader.h"

#include "persist/arrivals.h"
#include "persist/packed.h"
#include "persist/rdb-read.h"
#include "persist/rdb-skip.h"
#include "script/library.h"
#include "types/hash.h"

#define SLICE_BYTES (32 * 1024)
#define MOST_ROOM_WHILE_SERVING 200000
#define FIRST_CHECKSUMMED_VERSION 5
#define MAX_LOGGED_OMISSIONS 100

struct KgeLoader
{
  KgeRdbReader reader;
  gboolean drop_expired;
  gboolean has_ended;
  KgeLoadReport report;
  guint64 omissions;
  guint64 room_left; /* For how many more keys tables may be sized ahead. */

  KgeDb *dbs; /* Nobody watches these. A store is made when its database is selected. */
  KgeLibraries *libraries;

  KgeDb *db;
  KgeArrivals arrivals;
  gint64 deadline; /* Of the next key. */
};

gboolean
kge_rdb_has_signature (KgeSlice start)
{
  return kge_slice_has_prefix (start, KGE_LITERAL ("REDIS"))
         || kge_slice_has_prefix (start, KGE_LITERAL ("VALKEY"));
}

static void
read_signature (KgeRdbInput *input)
{
  KgeSlice signature = kge_rdb_read_bytes (input, MIN (input->file->size, KGE_RDB_SIGNATURE_SIZE));
  gsize letters = kge_slice_has_prefix (signature, KGE_LITERAL ("VALKEY")) ? 6 : 5;
  guint64 version = 0;

  if (input->file->size == 0)
    kge_rdb_damaged (input, "it is empty");
  else if (signature.length < KGE_RDB_SIGNATURE_SIZE || !kge_rdb_has_signature (signature)
           || !kge_parse_unsigned (KGE_SLICE (signature.data + letters, signature.length - letters),
                                   &version))
    kge_rdb_damaged (input, "it does not start as an RDB file does");
  else if (!kge_rdb_version_is_known (version))
    kge_rdb_fail (input, KGE_ERROR_IO, "it has RDB version %u, and Keyglass reads 1 to %d and %d",
                  (guint) version, KGE_RDB_NEWEST_REDIS, KGE_RDB_VALKEY_VERSION);
  input->version = version;
}

char *
kge_rdb_find_aux (KgeFile *file, const char *name)
{
  g_auto (KgeRdbInput) input = { 0 };

  kge_rdb_input_init_file (&input, file);
  read_signature (&input);
  while (kge_rdb_read_byte (&input) == KGE_RDB_AUX)
    {
      gboolean is_wanted = kge_slice_is (kge_rdb_read_string (&input), name);
      KgeSlice value = kge_rdb_read_string (&input);

      if (is_wanted)
        return g_strndup (value.data, value.length);
    }
  return NULL;
}

static void
select_db (KgeLoader *loader, guint64 number)
{
  KgeServer *server = loader->reader.server;

  if (number >= (guint64) server->config->databases)
    {
      kge_rdb_fail (&loader->reader.input, KGE_ERROR_CONFIG,
                    "it uses database %" G_GUINT64_FORMAT ", but the setting 'databases' is %d",
                    number, (int) server->config->databases);
      return;
    }
  kge_arrivals_store (&loader->arrivals, &loader->reader, loader->db);
  loader->db = &loader->dbs[number];
  if (loader->db->store == NULL)
    *loader->db = (KgeDb){ .store = kge_store_new (server), .number = number };
}

KgeLoader *
kge_loader_new (KgeServer *server, KgeFile *file, gboolean drop_expired)
{
  KgeLoader *loader = g_new0 (KgeLoader, 1);

  loader->reader.server = server;
  loader->drop_expired = drop_expired;
  loader->dbs = g_new0 (KgeDb, server->config->databases);
  loader->libraries = kge_libraries_new (server);
  loader->room_left = server->loading ? file->size / 4 : MOST_ROOM_WHILE_SERVING;
  loader->deadline = KGE_NEVER;
  kge_rdb_input_init_file (&loader->reader.input, file);
  read_signature (&loader->reader.input);
  select_db (loader, 0);
  return loader;
}

void
kge_loader_free (KgeLoader *loader)
{
  KgeServer *server = loader->reader.server;

  for (int i = 0; i < server->config->databases; i++)
    if (loader->dbs[i].store != NULL)
      kge_store_unref (server, loader->dbs[i].store);
  g_clear_pointer (&loader->libraries, kge_libraries_free);
  kge_rdb_reader_clear (&loader->reader);
  kge_buffer_clear (&loader->arrivals.bytes);
  g_free (loader->dbs);
  g_free (loader);
}

/* Fails, unless the settings allow loading the rest. */
static void G_GNUC_PRINTF (2, 3) omit (KgeLoader *loader, const char *format, ...)
{
  KgeServer *server = loader->reader.server;
  g_autofree char *bytes = NULL;
  g_autofree char *what = NULL;
  va_list arguments;

  va_start (arguments, format);
  bytes = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  what = g_utf8_make_valid (bytes, -1);
  if (!server->config->rdb_skip_unsupported)
    kge_rdb_fail (&loader->reader.input, KGE_ERROR_UNSUPPORTED_DATA,
                  "%s, which Keyglass cannot hold", what);
  else if (loader->omissions++ < MAX_LOGGED_OMISSIONS)
    kge_log (server, KGE_LOG_WARNING, "Left out: %s", what);
}

static void
read_field_deadlines (KgeRdbReader *reader)
{
  KgeRdbInput *input = &reader->input;

  while (kge_rdb_read_if (input, KGE_LITERAL (KGE_RDB_DEADLINE_PREFIX)))
    {
      KgeSlice record = kge_rdb_read_string (input);
      gint64 deadline = record.length >= 8 ? (gint64) kge_little_endian (record.data, 8) : -1;
      KgeSlice name = deadline >= 0 ? KGE_SLICE (record.data + 8, record.length - 8) : record;
      KgeField field;

      if (deadline < 0 || !kge_hash_get (reader->collection, name, &field))
        kge_rdb_damaged (input, "the deadline of a hash field is malformed");
      else
        kge_hash_set_deadline (reader->server->heap, (KgeHash **) &reader->collection, name,
                               deadline);
    }
}

static void
store_key (KgeLoader *loader)
{
  if (loader->drop_expired && loader->deadline < loader->reader.server->now)
    {
      kge_rdb_drop_value (&loader->reader);
      loader->report.expired_keys++;
      return;
    }
  kge_arrivals_add (&loader->arrivals, &loader->reader, loader->db, loader->deadline);
  loader->report.keys++;
}

static void
read_key (KgeLoader *loader, guint type)
{
  KgeRdbReader *reader = &loader->reader;
  const char *unsupported = kge_rdb_describe_unsupported (&reader->input, type);
  KgeSlice name = kge_arrivals_read_name (&loader->arrivals, &reader->input);

  if (name.length > KGE_MAX_KEY_LENGTH)
    kge_rdb_damaged (&reader->input, "a key is longer than 512 MiB");
  if (unsupported != NULL)
    {
      omit (loader, "the key \"%.*s\" in database %d is %s", KGE_PRINT (name), loader->db->number,
            unsupported);
      kge_rdb_skip_value (&reader->input, type);
    }
  else if (kge_rdb_read_value (reader, type))
    {
      if (type == KGE_RDB_HASH)
        read_field_deadlines (reader);
      store_key (loader);
    }
  loader->deadline = KGE_NEVER;
}

static void
read_aux (KgeLoader *loader)
{
  KgeRdbInput *input = &loader->reader.input;
  gboolean is_stream_db = kge_slice_is (kge_rdb_read_string (input), "repl-stream-db");
  KgeSlice value = kge_rdb_read_string (input);
  gint64 number;

  if (is_stream_db && kge_parse_integer (value, &number) && number >= 0
      && number < loader->reader.server->config->databases)
    loader->report.stream_db = number;
}

/* A table that starts at its full size never has to read its keys again to split. */
static void
read_db_sizes (KgeLoader *loader)
{
  KgeRdbReader *reader = &loader->reader;
  KgeTable *table = &loader->db->store->table;
  guint64 count = kge_rdb_read_length (&reader->input);
  guint64 timed = kge_rdb_read_length (&reader->input);

  count = kge_rdb_trust_count (reader, count - (loader->drop_expired ? MIN (timed, count) : 0));
  count = MIN (count, loader->room_left);
  loader->room_left -= count;
  if (table->count > 0 || loader->arrivals.count > 0)
    return;
  kge_table_destroy (table, reader->server->heap, G_MAXSIZE, NULL, NULL);
  kge_table_init_for (table, reader->server->heap, kge_entry_key, count);
}

static void
read_library (KgeLoader *loader)
{
  KgeRdbInput *input = &loader->reader.input;
  KgeSlice code = kge_rdb_read_string (input);
  g_autoptr (GError) error = NULL;

  if (input->error == NULL && !kge_libraries_add (loader->libraries, code, FALSE, &error))
    omit (loader, "it has a function library that does not load (%s)", error->message);
}

static void
read_module_aux (KgeLoader *loader)
{
  g_autofree char *module = kge_rdb_skip_module_aux (&loader->reader.input);

  omit (loader, "it has data of the module \"%s\"", module);
}

static void
read_vendor_record (KgeLoader *loader)
{
  KgeRdbInput *input = &loader->reader.input;

  if (input->version == KGE_RDB_VALKEY_VERSION)
    kge_rdb_skip_slot_import (input);
  else
    {
      kge_rdb_skip_key_metadata (input);
      omit (loader, "it has a module's metadata for a key");
    }
}

static void
read_end (KgeLoader *loader)
{
  KgeRdbInput *input = &loader->reader.input;
  guint64 computed = kge_rdb_input_crc (input);
  guint64 stored = input->version >= FIRST_CHECKSUMMED_VERSION ? kge_rdb_read_fixed (input, 8) : 0;

  /* A server with `rdbchecksum no` stores zero. */
  if (stored != 0 && stored != computed)
    kge_rdb_damaged (input, "its checksum does not match its contents");
  loader->has_ended = TRUE;
}

static void
read_record (KgeLoader *loader)
{
  KgeRdbInput *input = &loader->reader.input;
  guint opcode = kge_rdb_read_byte (input);

  switch (opcode)
    {
    case KGE_RDB_VENDOR_RECORD:
      read_vendor_record (loader);
      break;
    case KGE_RDB_SLOT_SIZES:
      kge_rdb_skip_lengths (input, 3);
      break;
    case KGE_RDB_LIBRARY:
      read_library (loader);
      break;
    case KGE_RDB_EARLY_FUNCTION:
      kge_rdb_fail (input, KGE_ERROR_IO, "it has a function from a pre-release of Redis 7");
      break;
    case KGE_RDB_MODULE_AUX:
      read_module_aux (loader);
      break;
    case KGE_RDB_IDLE:
      kge_rdb_skip_lengths (input, 1);
      break;
    case KGE_RDB_FREQUENCY:
      kge_rdb_read_byte (input);
      break;
    case KGE_RDB_AUX:
      read_aux (loader);
      break;
    case KGE_RDB_DB_SIZES:
      read_db_sizes (loader);
      break;
    case KGE_RDB_DEADLINE:
      loader->deadline = kge_rdb_read_fixed (input, 8);
      break;
    case KGE_RDB_DEADLINE_SECONDS:
      loader->deadline = kge_extend_sign (kge_rdb_read_fixed (input, 4), 32) * 1000;
      break;
    case KGE_RDB_SELECT:
      select_db (loader, kge_rdb_read_length (input));
      break;
    case KGE_RDB_END:
      read_end (loader);
      break;
    default:
      read_key (loader, opcode);
    }
}

gboolean
kge_loader_continue (KgeLoader *loader)
{
  KgeRdbInput *input = &loader->reader.input;
  guint64 until = kge_rdb_input_offset (input) + SLICE_BYTES;
  KgeServer *server = loader->reader.server;
  gboolean was_loading = server->loading;

  /* Nobody is told of these keys. */
  server->loading = TRUE;
  while (input->error == NULL && !loader->has_ended && kge_rdb_input_offset (input) < until)
    read_record (loader);
  kge_arrivals_store (&loader->arrivals, &loader->reader, loader->db);
  server->loading = was_loading;
  return input->error != NULL || loader->has_ended;
}

gboolean
kge_loader_finish (KgeLoader *loader, KgeLoadReport *report, GError **error)
{
  KgeRdbInput *input = &loader->reader.input;

  while (!kge_loader_continue (loader))
    continue;
  if (input->error != NULL)
    {
      g_propagate_error (error, g_error_copy (input->error));
      return FALSE;
    }
  *report = loader->report;
  report->version = input->version;
  report->size = kge_rdb_input_offset (input);
  return TRUE;
}

void
kge_loader_install (KgeLoader *loader)
{
  KgeServer *server = loader->reader.server;

  kge_db_flush (server, NULL, TRUE);
  for (int i = 0; i < server->config->databases; i++)
    if (loader->dbs[i].store != NULL)
      loader->dbs[i].store = kge_db_exchange_store (server, &server->dbs[i], loader->dbs[i].store);
  kge_libraries_install (g_steal_pointer (&loader->libraries));
}
