/* Images. The view draws them; here their size is read from the header, so that a small file which
 * claims a huge picture never reaches a decoder. */

#include "kg-codecs-private.h"

#define MAX_MEGAPIXELS 40

typedef struct
{
  const char *format;
  guint64 width;
  guint64 height;
} Header;

static void
measure_jpeg (Header *header, const guint8 *data, gsize length)
{
  for (gsize i = 2; i + 9 < length && data[i] == 0xff;
       i += 2 + kg_codec_read_big_endian (data + i + 2, 2))
    {
      guint8 marker = data[i + 1];

      /* The markers from C0 to CF start a frame, save three that define tables. */
      if ((marker & 0xf0) == 0xc0 && marker != 0xc4 && marker != 0xc8 && marker != 0xcc)
        {
          header->height = kg_codec_read_big_endian (data + i + 5, 2);
          header->width = kg_codec_read_big_endian (data + i + 7, 2);
          return;
        }
    }
}

static Header
read_header (const guint8 *data, gsize length)
{
  Header header = { 0 };

  if (length < 24)
    return header;
  if (KG_HAS_PREFIX (data, length, "\x89PNG\r\n\x1a\n"))
    header = (Header){ "PNG", kg_codec_read_big_endian (data + 16, 4),
                       kg_codec_read_big_endian (data + 20, 4) };
  else if (KG_HAS_PREFIX (data, length, "GIF87a") || KG_HAS_PREFIX (data, length, "GIF89a"))
    header = (Header){ "GIF", kg_codec_read_little_endian (data + 6, 2),
                       kg_codec_read_little_endian (data + 8, 2) };
  else if (KG_HAS_PREFIX (data, length, "\xff\xd8\xff"))
    {
      header.format = "JPEG";
      measure_jpeg (&header, data, length);
    }
  return header;
}

static KgSign
sniff (const guint8 *data, gsize length)
{
  return read_header (data, length).format != NULL && !kg_codec_is_text (data, length)
             ? KG_SIGN_STRONG
             : KG_SIGN_NONE;
}

static gboolean
decode (KgLayer *layer, const KgDecodeOptions *options, GError **error)
{
  Header header =
      read_header (g_bytes_get_data (layer->input, NULL), g_bytes_get_size (layer->input));

  if (header.width == 0 || header.height == 0)
    return kg_codec_fail (error, _ ("It lacks the header of a PNG, JPEG or GIF image."));
  if (header.width * header.height > MAX_MEGAPIXELS * 1000000)
    return kg_codec_fail (error, _ ("It passes the limit of %d megapixels."), MAX_MEGAPIXELS);
  /* Translators: a format such as PNG, then the width and height. */
  layer->note = g_strdup_printf (_ ("%s image, %u × %u"), header.format, (guint) header.width,
                                 (guint) header.height);
  return TRUE;
}

const KgCodec kg_codec_image = {
  .id = "image",
  .name = N_ ("Image"),
  .view = KG_VIEW_IMAGE,
  .sniff = sniff,
  .decode = decode,
};
