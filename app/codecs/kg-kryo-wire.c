#include "kg-kryo-wire.h"

#include "kg-java-text.h"

#define MAX_ASCII_FORM 32
#define MIN_FOUND_CHARS 3

/* The ninth byte carries eight bits. */
guint64
kg_kryo_read_unsigned (KgScanner *scanner)
{
  guint64 value = 0;

  for (guint shift = 0; shift < 56; shift += 7)
    {
      guint64 byte = kg_scanner_big_endian (scanner, 1);

      value |= (byte & 0x7f) << shift;
      if (byte < 0x80)
        return value;
    }
  return value | kg_scanner_big_endian (scanner, 1) << 56;
}

gint64
kg_kryo_read_zigzag (KgScanner *scanner)
{
  guint64 value = kg_kryo_read_unsigned (scanner);

  return (gint64) (value >> 1 ^ -(value & 1));
}

void
kg_kryo_write_zigzag (GString *out, gint64 value)
{
  guint64 bits = (guint64) value << 1 ^ -(guint64) (value < 0);

  for (guint i = 0; i < 8 && bits >= 0x80; i++, bits >>= 7)
    g_string_append_c (out, (char) (bits | 0x80));
  g_string_append_c (out, (char) bits);
}

/* The first byte holds a flag, a mark that more follows, and six bits. */
guint64
kg_kryo_read_flagged (KgScanner *scanner, gboolean *flag)
{
  guint first = kg_scanner_big_endian (scanner, 1);

  *flag = first >= 0x80;
  return (first & 0x3f) | (first & 0x40 ? kg_kryo_read_unsigned (scanner) << 6 : 0);
}

/* ASCII with the top bit of its last byte set, or a count of UTF-16 units. */
gboolean
kg_kryo_append_string (KgScanner *scanner, GString *out)
{
  gsize start;
  gboolean counted;
  guint64 count;

  if (kg_scanner_peek (scanner) < 0x80)
    {
      guint byte;

      do
        g_string_append_c (out, (byte = kg_scanner_big_endian (scanner, 1)) & 0x7f);
      while (byte < 0x80 && kg_scanner_ok (scanner));
      return TRUE;
    }

  count = kg_kryo_read_flagged (scanner, &counted);
  start = scanner->position;
  for (guint64 i = 1; i < count && kg_scanner_ok (scanner); i++)
    {
      int lead = kg_scanner_peek (scanner);

      kg_scanner_take (scanner, lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 1);
    }
  kg_java_text_decode (out, scanner->data + start, scanner->position - start);
  return count > 0;
}

static gboolean
is_readable (const GString *text)
{
  gsize letters = 0;

  if (!kg_codec_is_text (text->str, text->len))
    return FALSE;
  for (gsize i = 0; i < text->len; i++)
    letters += g_ascii_isalnum (text->str[i]) || (guint8) text->str[i] >= 0x80;
  return text->len >= MIN_FOUND_CHARS && letters * 2 > text->len;
}

gsize
kg_kryo_find_string (const guint8 *data, gsize length, GString *text)
{
  g_auto (KgScanner) trial = { .data = data, .length = MIN (length, 1024) };
  gboolean is_counted = data[0] >= 0x80;

  g_string_truncate (text, 0);
  if (data[0] < 0x20 || !kg_kryo_append_string (&trial, text) || !kg_scanner_ok (&trial)
      || !is_readable (text))
    return 0;
  /* Short ASCII is never written with a count. */
  return is_counted && text->len <= MAX_ASCII_FORM && g_str_is_ascii (text->str) ? 0
                                                                                 : trial.position;
}

/* A value that is one string, as a layer around its text */

static GBytes *
read_whole (const guint8 *data, gsize length)
{
  g_auto (KgScanner) scanner = { .data = data, .length = length, .position = 1 };
  g_autoptr (GString) text = NULL;

  if (length < 2 || data[0] != KG_KRYO_CLASS_STRING)
    return NULL;
  text = g_string_new (NULL);
  if (!kg_kryo_append_string (&scanner, text) || !kg_scanner_ok (&scanner)
      || scanner.position < length)
    return NULL;
  return g_string_free_to_bytes (g_steal_pointer (&text));
}

static KgSign
sniff (const guint8 *data, gsize length)
{
  g_autoptr (GBytes) text = read_whole (data, length);

  return text != NULL
                 && kg_java_text_check (g_bytes_get_data (text, NULL), g_bytes_get_size (text),
                                        NULL)
             ? KG_SIGN_STRONG
             : KG_SIGN_NONE;
}

static gboolean
decode (KgLayer *layer, const KgDecodeOptions *options, GError **error)
{
  layer->output =
      read_whole (g_bytes_get_data (layer->input, NULL), g_bytes_get_size (layer->input));
  if (layer->output == NULL)
    return kg_codec_fail (error, _ ("It is not one serialised string."));
  kg_layer_require_identity (layer, _ ("The string is not encoded as Kryo would write it again."));
  return TRUE;
}

static GBytes *
encode (const KgLayer *layer, GBytes *output, GError **error)
{
  gsize length;
  const void *data = g_bytes_get_data (output, &length);
  g_autoptr (GString) text = g_string_new (NULL);
  GString *out;
  gsize units = 0;

  if (!kg_java_text_check (data, length, error))
    return NULL;
  kg_java_text_encode (text, data, length, FALSE);
  for (gsize i = 0; i < text->len; i++)
    units += (text->str[i] & 0xc0) != 0x80;

  out = g_string_append_c (g_string_new (NULL), KG_KRYO_CLASS_STRING);
  if (units == text->len && units > 1 && units <= MAX_ASCII_FORM)
    text->str[units - 1] |= (char) 0x80;
  else
    {
      units++;
      g_string_append_c (out, (char) (0x80 | (units > 0x3f ? 0x40 : 0) | (units & 0x3f)));
      for (units >>= 6; units > 0; units >>= 7)
        g_string_append_c (out, (char) ((units > 0x7f ? 0x80 : 0) | (units & 0x7f)));
    }
  return g_string_free_to_bytes (g_string_append_len (out, text->str, text->len));
}

const KgCodec kg_codec_kryo_string = {
  .id = "kryo-string",
  .name = N_ ("Kryo String"),
  .sniff = sniff,
  .decode = decode,
  .encode = encode,
};
