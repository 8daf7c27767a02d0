/* gzip, and deflate with or without zlib's wrapping. The layer's variant is the GIO format. */

#include "kg-compression.h"

#define GZIP_HEADER_SIZE 10
#define GZIP_HAS_CHECK 2
#define GZIP_HAS_EXTRA 4
#define GZIP_HAS_NAME 8
#define GZIP_HAS_COMMENT 16

static KgExpandStatus
expand (gpointer decoder, const guint8 *in, gsize *in_size, guint8 *out, gsize *out_size)
{
  switch (g_converter_convert (decoder, in, *in_size, out, *out_size, G_CONVERTER_INPUT_AT_END,
                               in_size, out_size, NULL))
    {
    case G_CONVERTER_ERROR:
      *in_size = *out_size = 0;
      return KG_EXPAND_DAMAGED;
    case G_CONVERTER_FINISHED:
      return KG_EXPAND_DONE;
    default:
      return KG_EXPAND_MORE;
    }
}

static gboolean
has_zlib_header (const guint8 *data, gsize length)
{
  return length >= 8 && (data[0] & 0x8f) == 8 && kg_codec_read_big_endian (data, 2) % 31 == 0;
}

static gboolean
decode (KgLayer *layer, const KgDecodeOptions *options, GError **error)
{
  g_autoptr (GZlibDecompressor) decoder = NULL;

  if (layer->codec == &kg_codec_gzip)
    layer->variant = G_ZLIB_COMPRESSOR_FORMAT_GZIP;
  else if (has_zlib_header (g_bytes_get_data (layer->input, NULL), g_bytes_get_size (layer->input)))
    layer->variant = G_ZLIB_COMPRESSOR_FORMAT_ZLIB;
  else
    layer->variant = G_ZLIB_COMPRESSOR_FORMAT_RAW;
  decoder = g_zlib_decompressor_new (layer->variant);
  return kg_compression_expand (layer, 0, expand, decoder, options, error);
}

/* The header is known to be whole, since the value was decoded. */
static gsize
measure_gzip_header (const guint8 *data)
{
  gsize size = GZIP_HEADER_SIZE;

  if (data[3] & GZIP_HAS_EXTRA)
    size += 2 + kg_codec_read_little_endian (data + size, 2);
  if (data[3] & GZIP_HAS_NAME)
    size += strlen ((const char *) data + size) + 1;
  if (data[3] & GZIP_HAS_COMMENT)
    size += strlen ((const char *) data + size) + 1;
  return size + (data[3] & GZIP_HAS_CHECK ? 2 : 0);
}

static GBytes *
compress (const KgLayer *layer, GBytes *plain, int level)
{
  g_autoptr (GZlibCompressor) encoder = g_zlib_compressor_new (layer->variant, level);
  g_autoptr (GString) out = g_string_new (NULL);
  const guint8 *stored = g_bytes_get_data (layer->input, NULL);
  gsize length;
  const guint8 *data = g_bytes_get_data (plain, &length);
  gsize read, written;

  /* Deflate adds at most five bytes to each block of some thousands. */
  g_string_set_size (out, length + length / 8 + 128);
  g_converter_convert (G_CONVERTER (encoder), data, length, out->str, out->len,
                       G_CONVERTER_INPUT_AT_END, &read, &written, NULL);
  g_assert (read == length && written < out->len);
  g_string_truncate (out, written);

  /* The name, time and system in the header stay as they were. */
  if (layer->variant == G_ZLIB_COMPRESSOR_FORMAT_GZIP)
    g_string_prepend_len (g_string_erase (out, 0, GZIP_HEADER_SIZE), (const char *) stored,
                          measure_gzip_header (stored));
  return g_string_free_to_bytes (g_steal_pointer (&out));
}

static GBytes *
encode (const KgLayer *layer, GBytes *output, GError **error)
{
  const guint8 *stored = g_bytes_get_data (layer->input, NULL);
  int levels[] = { 6, 9, 1, 2, 3, 4, 5, 6, 7, 8, 0, -1 };

  /* Both headers hint at the fastest and the best level. */
  if (layer->variant == G_ZLIB_COMPRESSOR_FORMAT_GZIP)
    levels[0] = stored[8] == 2 ? 9 : stored[8] == 4 ? 1 : 6;
  else if (layer->variant == G_ZLIB_COMPRESSOR_FORMAT_ZLIB)
    levels[0] = (const int[]){ 1, 5, 6, 9 }[stored[1] >> 6];
  return kg_compression_repeat (layer, output, compress, levels);
}

static KgSign
sniff_gzip (const guint8 *data, gsize length)
{
  return KG_HAS_PREFIX (data, length, "\x1f\x8b\x08") ? KG_SIGN_STRONG : KG_SIGN_NONE;
}

static KgSign
sniff_deflate (const guint8 *data, gsize length)
{
  gboolean usual =
      has_zlib_header (data, length) && data[0] == 0x78 && data[1] != 0x01 && (data[1] & 0x20) == 0;

  return usual ? KG_SIGN_STRONG : length >= 4 ? KG_SIGN_WEAK : KG_SIGN_NONE;
}

const KgCodec kg_codec_gzip = { .id = "gzip",
                                .name = N_ ("gzip"),
                                .sniff = sniff_gzip,
                                .decode = decode,
                                .encode = encode };

const KgCodec kg_codec_deflate = {
  .id = "deflate",
  .name = N_ ("deflate"),
  .sniff = sniff_deflate,
  .decode = decode,
  .encode = encode,
};
