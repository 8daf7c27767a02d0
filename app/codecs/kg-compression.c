#include "kg-compression.h"

#define FIRST_CAPACITY 4096
#define MAX_TRIAL_BYTES (256 << 10)

gboolean
kg_compression_fail (GError **error)
{
  return kg_codec_fail (
      error, _ ("The compressed data is damaged, cut short or followed by other bytes."));
}

gboolean
kg_compression_expand (KgLayer *layer,
                       gsize offset,
                       KgExpandFunc step,
                       gpointer decoder,
                       const KgDecodeOptions *options,
                       GError **error)
{
  gsize length;
  const guint8 *data = g_bytes_get_data (layer->input, &length);
  g_autofree guint8 *out = NULL;
  KgExpandStatus status = offset < length ? KG_EXPAND_MORE : KG_EXPAND_DAMAGED;
  gsize capacity = 0;
  gsize size = 0;

  while (status == KG_EXPAND_MORE)
    {
      gsize read = length - offset;
      gsize written;

      if (size == capacity)
        {
          capacity = MIN (MAX (capacity * 2, FIRST_CAPACITY), options->max_size + 1);
          out = g_realloc (out, capacity);
        }
      written = capacity - size;
      status = step (decoder, data + offset, &read, out + size, &written);
      offset += read;
      size += written;
      if (size > options->max_size)
        return kg_codec_fail_size (error, options);
      if (status == KG_EXPAND_MORE && read == 0 && written == 0)
        status = KG_EXPAND_DAMAGED;
    }

  if (status == KG_EXPAND_DAMAGED || offset < length)
    return kg_compression_fail (error);
  layer->output = g_bytes_new_take (g_realloc (g_steal_pointer (&out), size + 1), size);
  return TRUE;
}

GBytes *
kg_compression_repeat (const KgLayer *layer,
                       GBytes *plain,
                       KgCompressFunc compress,
                       const int *levels)
{
  for (const int *level = levels;
       *level >= 0 && g_bytes_get_size (layer->output) <= MAX_TRIAL_BYTES; level++)
    {
      g_autoptr (GBytes) trial = compress (layer, layer->output, *level);

      if (g_bytes_equal (trial, layer->input))
        return compress (layer, plain, *level);
    }
  return compress (layer, plain, levels[0]);
}
