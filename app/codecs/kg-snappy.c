/* Snappy as one bare block, or in its framing format. The layer's variant says whether it is
 * framed. */

#include "kg-compression.h"
#include "kg-scalar.h"

#include <snappy-c.h>

#define MAGIC "\xff\x06\x00\x00sNaPpY"
#define CHUNK_COMPRESSED 0x00
#define CHUNK_PLAIN 0x01
#define FIRST_SKIPPABLE_CHUNK 0x80
#define CHUNK_BYTES 65536
#define CHECK_SIZE 4

static KgSign
sniff (const guint8 *data, gsize length)
{
  return KG_HAS_PREFIX (data, length, MAGIC) ? KG_SIGN_STRONG
         : length >= 4                       ? KG_SIGN_WEAK
                                             : KG_SIGN_NONE;
}

/* CRC-32C, rotated and offset as the framing format asks. The library leaves framing to its users.
 */
static guint32
compute_check (const char *data, gsize length)
{
  guint32 table[16];
  guint32 crc = G_MAXUINT32;

  for (guint32 i = 0; i < 16; i++)
    {
      table[i] = i;
      for (int bit = 0; bit < 4; bit++)
        table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0x82f63b78 : 0);
    }
  for (gsize i = 0; i < length; i++)
    {
      crc ^= (guint8) data[i];
      crc = crc >> 4 ^ table[crc & 15];
      crc = crc >> 4 ^ table[crc & 15];
    }
  crc = ~crc;
  return (crc >> 15 | crc << 17) + 0xa282ead8;
}

static gboolean
expand_block (GString *out,
              const char *block,
              gsize length,
              const KgDecodeOptions *options,
              GError **error)
{
  gsize start = out->len;
  size_t size;

  if (length == 0 || snappy_validate_compressed_buffer (block, length) != SNAPPY_OK
      || snappy_uncompressed_length (block, length, &size) != SNAPPY_OK)
    return kg_compression_fail (error);
  if (start + size > options->max_size)
    return kg_codec_fail_size (error, options);
  g_string_set_size (out, start + size);
  return snappy_uncompress (block, length, out->str + start, &size) == SNAPPY_OK
         || kg_compression_fail (error);
}

static gboolean
expand_chunks (GString *out,
               const guint8 *data,
               gsize length,
               const KgDecodeOptions *options,
               GError **error)
{
  for (gsize i = 0, size; i < length; i += 4 + size)
    {
      gsize start = out->len;
      const char *body;

      if (length - i < 4 || (size = kg_codec_read_little_endian (data + i + 1, 3)) > length - i - 4)
        return kg_compression_fail (error);
      if (data[i] >= FIRST_SKIPPABLE_CHUNK)
        continue;
      if (data[i] > CHUNK_PLAIN || size < CHECK_SIZE)
        return kg_compression_fail (error);

      body = (const char *) data + i + 4 + CHECK_SIZE;
      if (data[i] == CHUNK_PLAIN)
        g_string_append_len (out, body, size - CHECK_SIZE);
      else if (!expand_block (out, body, size - CHECK_SIZE, options, error))
        return FALSE;
      if (compute_check (out->str + start, out->len - start)
          != kg_codec_read_little_endian (data + i + 4, CHECK_SIZE))
        return kg_compression_fail (error);
    }
  return TRUE;
}

static gboolean
decode (KgLayer *layer, const KgDecodeOptions *options, GError **error)
{
  gsize length;
  const guint8 *data = g_bytes_get_data (layer->input, &length);
  g_autoptr (GString) out = g_string_new (NULL);

  layer->variant = KG_HAS_PREFIX (data, length, MAGIC);
  if (layer->variant ? !expand_chunks (out, data, length, options, error)
                     : !expand_block (out, (const char *) data, length, options, error))
    return FALSE;
  layer->output = g_string_free_to_bytes (g_steal_pointer (&out));
  return TRUE;
}

static void
append_block (GString *out, const char *data, gsize length)
{
  gsize start = out->len;
  size_t size = snappy_max_compressed_length (length);

  g_string_set_size (out, start + size);
  snappy_compress (data, length, out->str + start, &size);
  g_string_truncate (out, start + size);
}

static GBytes *
encode (const KgLayer *layer, GBytes *output, GError **error)
{
  gsize length;
  const char *data = g_bytes_get_data (output, &length);
  GString *out = g_string_new_len (MAGIC, layer->variant ? sizeof MAGIC - 1 : 0);

  if (!layer->variant)
    append_block (out, data, length);
  for (gsize i = 0; i < length && layer->variant; i += CHUNK_BYTES)
    {
      g_autoptr (GString) block = g_string_new (NULL);
      gsize size = MIN (length - i, CHUNK_BYTES);

      append_block (block, data + i, size);
      kg_scalar_append_big_endian (
          out, GUINT32_SWAP_LE_BE (CHUNK_COMPRESSED | (block->len + CHECK_SIZE) << 8), 4);
      kg_scalar_append_big_endian (out, GUINT32_SWAP_LE_BE (compute_check (data + i, size)),
                                   CHECK_SIZE);
      g_string_append_len (out, block->str, block->len);
    }
  return g_string_free_to_bytes (out);
}

const KgCodec kg_codec_snappy = { .id = "snappy",
                                  .name = N_ ("Snappy"),
                                  .sniff = sniff,
                                  .decode = decode,
                                  .encode = encode };
