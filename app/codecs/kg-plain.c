/* The codecs that take any bytes: text, escaped text, hex and bits. */

#include "kg-codecs-private.h"
#include "kg-escape.h"
#include "kg-label.h"

#define SAMPLE_BYTES 4096

static KgSign
sniff_text (const guint8 *data, gsize length)
{
  return kg_codec_is_text (data, length) ? KG_SIGN_STRONG : KG_SIGN_NONE;
}

/* Text with a few stray bytes reads better escaped than as hex. */
static KgSign
sniff_escaped (const guint8 *data, gsize length)
{
  gsize sample = MIN (length, SAMPLE_BYTES);
  gsize stray = 0;

  for (gsize i = 0; i < sample;)
    {
      gsize visible = kg_escape_visible_length ((const char *) data + i, length - i);

      stray += visible == 0 && !g_ascii_isspace (data[i]);
      i += MAX (visible, 1);
    }
  return stray * 4 <= sample ? KG_SIGN_WEAK : KG_SIGN_NONE;
}

static gboolean
decode_escaped (KgLayer *layer, const KgDecodeOptions *options, GError **error)
{
  char *text = kg_escape (g_bytes_get_data (layer->input, NULL), g_bytes_get_size (layer->input));

  layer->output = g_bytes_new_take (text, strlen (text));
  return TRUE;
}

static GBytes *
encode_escaped (const KgLayer *layer, GBytes *output, GError **error)
{
  g_autoptr (GString) out = g_string_new (NULL);

  if (!kg_unescape_append (out, g_bytes_get_data (output, NULL), g_bytes_get_size (output), error))
    return NULL;
  return g_string_free_to_bytes (g_steal_pointer (&out));
}

static KgSign
sniff_anything (const guint8 *data, gsize length)
{
  return KG_SIGN_STRONG;
}

const KgCodec kg_codec_text = { .id = "text",
                                .name = N_ ("Text"),
                                .view = KG_VIEW_TEXT,
                                .sniff = sniff_text };

const KgCodec kg_codec_escaped = {
  .id = "escaped",
  .name = N_ ("Escaped Text"),
  .view = KG_VIEW_ESCAPED,
  .sniff = sniff_escaped,
  .decode = decode_escaped,
  .encode = encode_escaped,
};

const KgCodec kg_codec_hex = { .id = "hex",
                               .name = N_ ("Hex"),
                               .view = KG_VIEW_HEX,
                               .sniff = sniff_anything };

const KgCodec kg_codec_bits = { .id = "bits", .name = N_ ("Bits"), .view = KG_VIEW_BITS };
