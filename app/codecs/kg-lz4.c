/* LZ4 as a frame, or as a bare block after its size: big-endian from Redisson, little-endian from
 * Python and PHP. */

#include "kg-compression.h"
#include "kg-scalar.h"

#include <lz4.h>
#include <lz4frame.h>

#define MAGIC "\x04\x22\x4d\x18"
#define PREFIX_SIZE 4
#define MAX_RATIO 255

typedef enum
{
  FRAME,
  BIG_ENDIAN_BLOCK,
  LITTLE_ENDIAN_BLOCK,
} Variant;

/* The size that the prefix states, or 0 if no block of this length could expand to it. */
static gsize
read_block_size (const guint8 *data, gsize length, Variant variant)
{
  guint64 size;

  if (length <= PREFIX_SIZE)
    return 0;
  size = (variant == BIG_ENDIAN_BLOCK ? kg_codec_read_big_endian
                                      : kg_codec_read_little_endian) (data, PREFIX_SIZE);
  return size <= (guint64) (length - PREFIX_SIZE) * MAX_RATIO ? size : 0;
}

static KgSign
sniff (const guint8 *data, gsize length)
{
  if (KG_HAS_PREFIX (data, length, MAGIC))
    return KG_SIGN_STRONG;
  return read_block_size (data, length, BIG_ENDIAN_BLOCK) > 0
                 || read_block_size (data, length, LITTLE_ENDIAN_BLOCK) > 0
             ? KG_SIGN_WEAK
             : KG_SIGN_NONE;
}

static KgExpandStatus
expand (gpointer decoder, const guint8 *in, gsize *in_size, guint8 *out, gsize *out_size)
{
  gsize result = LZ4F_decompress (decoder, out, out_size, in, in_size, NULL);

  if (!LZ4F_isError (result))
    return result == 0 ? KG_EXPAND_DONE : KG_EXPAND_MORE;
  *in_size = *out_size = 0;
  return KG_EXPAND_DAMAGED;
}

static gboolean
decode_frame (KgLayer *layer, const KgDecodeOptions *options, GError **error)
{
  LZ4F_preferences_t *preferences = g_new0 (LZ4F_preferences_t, 1);
  gsize size = g_bytes_get_size (layer->input);
  LZ4F_dctx *decoder = NULL;
  gboolean expanded;

  layer->state = preferences;
  layer->free_state = g_free;
  if (LZ4F_isError (LZ4F_createDecompressionContext (&decoder, LZ4F_VERSION))
      || LZ4F_isError (LZ4F_getFrameInfo (decoder, &preferences->frameInfo,
                                          g_bytes_get_data (layer->input, NULL), &size)))
    expanded = kg_compression_fail (error);
  else
    expanded = kg_compression_expand (layer, size, expand, decoder, options, error);
  LZ4F_freeDecompressionContext (decoder);
  return expanded;
}

static gboolean
decode (KgLayer *layer, const KgDecodeOptions *options, GError **error)
{
  gsize length;
  const guint8 *data = g_bytes_get_data (layer->input, &length);

  if (KG_HAS_PREFIX (data, length, MAGIC))
    return decode_frame (layer, options, error);

  for (layer->variant = BIG_ENDIAN_BLOCK; layer->variant <= LITTLE_ENDIAN_BLOCK; layer->variant++)
    {
      gsize size = read_block_size (data, length, layer->variant);
      g_autofree char *out = size <= options->max_size ? g_malloc (size) : NULL;

      if (out != NULL
          && LZ4_decompress_safe ((const char *) data + PREFIX_SIZE, out, length - PREFIX_SIZE,
                                  size)
                 == (int) size)
        {
          layer->output = g_bytes_new_take (g_steal_pointer (&out), size);
          return TRUE;
        }
    }
  if (!layer->guessed
      && MAX (read_block_size (data, length, BIG_ENDIAN_BLOCK),
              read_block_size (data, length, LITTLE_ENDIAN_BLOCK))
             > options->max_size)
    return kg_codec_fail_size (error, options);
  return kg_compression_fail (error);
}

static GBytes *
compress_frame (const KgLayer *layer, GBytes *plain, int level)
{
  LZ4F_preferences_t preferences = *(LZ4F_preferences_t *) layer->state;
  gsize length = g_bytes_get_size (plain);
  gsize size;
  char *out;

  preferences.compressionLevel = level;
  if (preferences.frameInfo.contentSize != 0)
    preferences.frameInfo.contentSize = length;
  size = LZ4F_compressFrameBound (length, &preferences);
  out = g_malloc (size);
  size = LZ4F_compressFrame (out, size, g_bytes_get_data (plain, NULL), length, &preferences);
  g_assert (!LZ4F_isError (size));
  return g_bytes_new_take (out, size);
}

static GBytes *
encode (const KgLayer *layer, GBytes *output, GError **error)
{
  guint32 length = g_bytes_get_size (output);
  GString *out;
  int size;

  if (layer->variant == FRAME)
    return kg_compression_repeat (layer, output, compress_frame, (const int[]){ 0, 9, 3, 12, -1 });

  out = g_string_new (NULL);
  kg_scalar_append_big_endian (
      out, layer->variant == BIG_ENDIAN_BLOCK ? length : GUINT32_SWAP_LE_BE (length), PREFIX_SIZE);
  g_string_set_size (out, PREFIX_SIZE + LZ4_compressBound (length));
  size = LZ4_compress_default (g_bytes_get_data (output, NULL), out->str + PREFIX_SIZE, length,
                               out->len - PREFIX_SIZE);
  g_assert (size > 0);
  return g_string_free_to_bytes (g_string_truncate (out, PREFIX_SIZE + size));
}

const KgCodec kg_codec_lz4 = { .id = "lz4",
                               .name = N_ ("LZ4"),
                               .sniff = sniff,
                               .decode = decode,
                               .encode = encode };
