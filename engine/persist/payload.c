#include "persist/payload.h"

#include "persist/crc64.h"
#include "persist/rdb-write.h"
#include "server/server.h"

#define FOOTER_SIZE 10

static void
put_footer (KgeBuffer *output, gsize start, guint version)
{
  kge_rdb_put_fixed (output, version, 2);
  if (!output->failed)
    kge_rdb_put_fixed (output,
                       kge_crc64 (0, KGE_SLICE (output->data + start, output->length - start)), 8);
}

void
kge_payload_of_entry (KgeServer *server, const KgeEntry *entry, KgeBuffer *output)
{
  /* A payload has no room for the portable format's records, so deadlines need Redis's. */
  g_auto (KgeRdbWriter) writer = {
    .output = output,
    .format = entry->type == KGE_TYPE_HASH ? KGE_RDB_REDIS : KGE_RDB_PORTABLE,
    .compress = server->config->rdbcompression,
  };
  gsize start = output->length;
  KgeRdbType type = kge_rdb_writer_begin (&writer, entry);

  kge_rdb_put_byte (output, type);
  kge_rdb_writer_continue (&writer, G_MAXSIZE);
  put_footer (output, start,
              type == KGE_RDB_TIMED_HASH       ? KGE_RDB_TIMED_HASH_VERSION
              : entry->type == KGE_TYPE_STREAM ? KGE_RDB_PORTABLE_VERSION
                                               : KGE_RDB_PLAIN_VERSION);
}

void
kge_payload_of_functions (KgeServer *server, KgeBuffer *output)
{
  gsize start = output->length;

  kge_rdb_write_libraries (server, output);
  put_footer (output, start, KGE_RDB_PORTABLE_VERSION);
}

gboolean
kge_payload_open (KgeRdbInput *input, KgeSlice payload)
{
  gsize size = payload.length - FOOTER_SIZE;

  if (payload.length < FOOTER_SIZE)
    return FALSE;
  kge_rdb_input_init_memory (input, KGE_SLICE (payload.data, size),
                             kge_little_endian (payload.data + size, 2));
  return kge_rdb_version_is_known (input->version)
         && kge_crc64 (0, KGE_SLICE (payload.data, size + 2))
                == kge_little_endian (payload.data + size + 2, 8);
}

GPtrArray *
kge_payload_read_functions (KgeSlice payload, GError **error)
{
  g_autoptr (GPtrArray) sources = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  g_auto (KgeRdbInput) input = { 0 };

  if (!kge_payload_open (&input, payload))
    kge_rdb_damaged (&input, KGE_PAYLOAD_ERROR);
  while (input.at < input.end)
    {
      KgeSlice source;

      if (kge_rdb_read_byte (&input) != KGE_RDB_LIBRARY)
        kge_rdb_damaged (&input, "given type is not a function");
      source = kge_rdb_read_string (&input);
      g_ptr_array_add (sources, g_bytes_new (source.data, source.length));
    }
  if (input.error == NULL)
    return g_steal_pointer (&sources);
  g_propagate_error (error, g_steal_pointer (&input.error));
  return NULL;
}
