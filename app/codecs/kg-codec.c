#include "kg-codecs-private.h"

const KgCodec *const *
kg_codec_list (void)
{
  /* Formats with a mark of their own come first, then text, then those that only a trial can tell
   * from noise, the most demanding first. */
  static const KgCodec *const codecs[] = {
    &kg_codec_java_string,
    &kg_codec_java,
    &kg_codec_gzip,
    &kg_codec_image,
    &kg_codec_json_string,
    &kg_codec_json,
    &kg_codec_json_tree,
    &kg_codec_php,
    &kg_codec_pickle,
    &kg_codec_timestamp,
    &kg_codec_base64,
    &kg_codec_text,
    &kg_codec_zstd,
    &kg_codec_lz4,
    &kg_codec_kryo_string,
    &kg_codec_snappy,
    &kg_codec_kryo,
    &kg_codec_msgpack,
    &kg_codec_deflate,
    &kg_codec_brotli,
    &kg_codec_protobuf,
    &kg_codec_escaped,
    &kg_codec_hex,
    &kg_codec_bits,
    NULL,
  };

  return codecs;
}

const KgCodec *
kg_codec_find (const char *id)
{
  for (const KgCodec *const *codec = kg_codec_list (); *codec != NULL; codec++)
    if (g_str_equal ((*codec)->id, id))
      return *codec;
  return NULL;
}

gboolean
kg_codec_fail (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (
      error, g_error_new_valist (KG_CODEC_ERROR, KG_CODEC_ERROR_INVALID, format, arguments));
  va_end (arguments);
  return FALSE;
}

gboolean
kg_codec_fail_size (GError **error, const KgDecodeOptions *options)
{
  g_autofree char *size = g_format_size_full (options->max_size, G_FORMAT_SIZE_IEC_UNITS);

  g_set_error (error, KG_CODEC_ERROR, KG_CODEC_ERROR_LIMIT, _ ("It passes the limit of %s."), size);
  return FALSE;
}

void
kg_layer_require_identity (KgLayer *layer, const char *reason)
{
  g_autoptr (GBytes) again = layer->codec->encode (layer, layer->output, NULL);

  if (again == NULL || !g_bytes_equal (again, layer->input))
    layer->read_only = g_strdup (reason);
}

gboolean
kg_codec_is_text (const void *data, gsize length)
{
  const guint8 *p = data;

  for (gsize i = 0; i < length; i++)
    if (p[i] < 0x20 && p[i] != '\n' && p[i] != '\r' && p[i] != '\t' && p[i] != '\033')
      return FALSE;
  return length == 0 || g_utf8_validate_len (data, length, NULL);
}

guint64
kg_codec_read_big_endian (const guint8 *data, guint size)
{
  guint64 value = 0;

  for (guint i = 0; i < size; i++)
    value = value << 8 | data[i];
  return value;
}

guint64
kg_codec_read_little_endian (const guint8 *data, guint size)
{
  guint64 value = 0;

  while (size-- > 0)
    value = value << 8 | data[size];
  return value;
}
