/* A Zstandard frame, alone or after the big-endian size that Redisson puts before it. The layer's
 * variant is the length of that prefix. */

#include "kg-compression.h"
#include "kg-scalar.h"

#include <zstd.h>

#define MAGIC "\x28\xb5\x2f\xfd"
#define PREFIX_SIZE 4
#define HAS_CHECKSUM 0x04
#define HAS_CONTENT_SIZE 0xe0

static gboolean
has_prefix (const guint8 *data, gsize length)
{
  return length > PREFIX_SIZE && !KG_HAS_PREFIX (data, length, MAGIC)
         && KG_HAS_PREFIX (data + PREFIX_SIZE, length - PREFIX_SIZE, MAGIC);
}

static KgSign
sniff (const guint8 *data, gsize length)
{
  return KG_HAS_PREFIX (data, length, MAGIC) || has_prefix (data, length) ? KG_SIGN_STRONG
                                                                          : KG_SIGN_NONE;
}

static KgExpandStatus
expand (gpointer decoder, const guint8 *in, gsize *in_size, guint8 *out, gsize *out_size)
{
  ZSTD_inBuffer source = { in, *in_size, 0 };
  ZSTD_outBuffer target = { out, *out_size, 0 };
  gsize result = ZSTD_decompressStream (decoder, &target, &source);

  *in_size = source.pos;
  *out_size = target.pos;
  return ZSTD_isError (result) ? KG_EXPAND_DAMAGED : result == 0 ? KG_EXPAND_DONE : KG_EXPAND_MORE;
}

static gboolean
decode (KgLayer *layer, const KgDecodeOptions *options, GError **error)
{
  gsize length;
  const guint8 *data = g_bytes_get_data (layer->input, &length);
  ZSTD_DCtx *decoder = ZSTD_createDCtx ();
  gboolean expanded;

  layer->variant = has_prefix (data, length) ? PREFIX_SIZE : 0;
  expanded = kg_compression_expand (layer, layer->variant, expand, decoder, options, error);
  ZSTD_freeDCtx (decoder);
  if (expanded && layer->variant > 0
      && kg_codec_read_big_endian (data, PREFIX_SIZE) != g_bytes_get_size (layer->output))
    layer->read_only = g_strdup (_ ("Four bytes of unknown meaning precede the compressed data."));
  return expanded;
}

static GBytes *
compress (const KgLayer *layer, GBytes *plain, int level)
{
  guint8 flags =
      ((const guint8 *) g_bytes_get_data (layer->input, NULL))[layer->variant + strlen (MAGIC)];
  gsize length = g_bytes_get_size (plain);
  ZSTD_CCtx *encoder = ZSTD_createCCtx ();
  GString *out = g_string_new (NULL);
  gsize written;

  kg_scalar_append_big_endian (out, length, layer->variant);
  g_string_set_size (out, layer->variant + ZSTD_compressBound (length));
  ZSTD_CCtx_setParameter (encoder, ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter (encoder, ZSTD_c_checksumFlag, (flags & HAS_CHECKSUM) != 0);
  ZSTD_CCtx_setParameter (encoder, ZSTD_c_contentSizeFlag, (flags & HAS_CONTENT_SIZE) != 0);
  written = ZSTD_compress2 (encoder, out->str + layer->variant, out->len - layer->variant,
                            g_bytes_get_data (plain, NULL), length);
  g_assert (!ZSTD_isError (written));
  ZSTD_freeCCtx (encoder);
  return g_string_free_to_bytes (g_string_truncate (out, layer->variant + written));
}

static GBytes *
encode (const KgLayer *layer, GBytes *output, GError **error)
{
  return kg_compression_repeat (layer, output, compress,
                                (const int[]){ 3, 1, 2, 5, 6, 9, 10, 19, -1 });
}

const KgCodec kg_codec_zstd = { .id = "zstd",
                                .name = N_ ("zstd"),
                                .sniff = sniff,
                                .decode = decode,
                                .encode = encode };
