#include "kg-compression.h"

#include <brotli/decode.h>
#include <brotli/encode.h>

/* Above this size the best level takes many seconds. */
#define MAX_BEST_LEVEL_BYTES (1 << 20)

static KgSign
sniff (const guint8 *data, gsize length)
{
  return length >= 8 ? KG_SIGN_WEAK : KG_SIGN_NONE;
}

static KgExpandStatus
expand (gpointer decoder, const guint8 *in, gsize *in_size, guint8 *out, gsize *out_size)
{
  size_t in_left = *in_size;
  size_t out_left = *out_size;
  BrotliDecoderResult result =
      BrotliDecoderDecompressStream (decoder, &in_left, &in, &out_left, &out, NULL);

  *in_size -= in_left;
  *out_size -= out_left;
  if (result == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT)
    return KG_EXPAND_MORE;
  return result == BROTLI_DECODER_RESULT_SUCCESS ? KG_EXPAND_DONE : KG_EXPAND_DAMAGED;
}

static gboolean
decode (KgLayer *layer, const KgDecodeOptions *options, GError **error)
{
  BrotliDecoderState *decoder = BrotliDecoderCreateInstance (NULL, NULL, NULL);
  gboolean expanded = kg_compression_expand (layer, 0, expand, decoder, options, error);

  BrotliDecoderDestroyInstance (decoder);
  return expanded;
}

/* A stream opens with its window's size, in a code of one, four or seven bits. */
static int
read_window_bits (guint8 first)
{
  if ((first & 1) == 0)
    return 16;
  if ((first >> 1 & 7) != 0)
    return 17 + (first >> 1 & 7);
  return (first >> 4 & 7) != 0 ? 8 + (first >> 4 & 7) : 17;
}

static GBytes *
compress (const KgLayer *layer, GBytes *plain, int level)
{
  const guint8 *stored = g_bytes_get_data (layer->input, NULL);
  size_t size = BrotliEncoderMaxCompressedSize (g_bytes_get_size (plain));
  guint8 *out = g_malloc (size);
  gboolean done =
      BrotliEncoderCompress (level, read_window_bits (stored[0]), BROTLI_MODE_GENERIC,
                             g_bytes_get_size (plain), g_bytes_get_data (plain, NULL), &size, out);

  g_assert (done);
  return g_bytes_new_take (out, size);
}

static GBytes *
encode (const KgLayer *layer, GBytes *output, GError **error)
{
  if (g_bytes_get_size (output) > MAX_BEST_LEVEL_BYTES)
    return compress (layer, output, 6);
  return kg_compression_repeat (layer, output, compress, (const int[]){ 11, 4, 5, 6, 1, 9, -1 });
}

const KgCodec kg_codec_brotli = { .id = "brotli",
                                  .name = N_ ("Brotli"),
                                  .sniff = sniff,
                                  .decode = decode,
                                  .encode = encode };
