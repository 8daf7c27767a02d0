#include "kg-java-text.h"

#include "kg-codecs-private.h"
#include "kg-label.h"
#include "kg-scalar.h"

#define TAG_STRING 0x74
#define TAG_LONG_STRING 0x7c

/* The surrogate in three bytes at @p, if it lies in the block of 1,024 from @first; else 0. */
static gunichar
read_surrogate (const guint8 *p, gunichar first)
{
  gunichar unit = 0xd000 | (p[1] & 0x3f) << 6 | (p[2] & 0x3f);

  if (p[0] != 0xed || (p[1] & 0xc0) != 0x80 || (p[2] & 0xc0) != 0x80)
    return 0;
  return (unit & 0xfc00) == first ? unit : 0;
}

void
kg_java_text_decode (GString *out, const void *data, gsize length)
{
  const guint8 *p = data;

  for (gsize i = 0; i < length; i++)
    {
      gunichar high = length - i >= 6 ? read_surrogate (p + i, 0xd800) : 0;
      gunichar low = high != 0 ? read_surrogate (p + i + 3, 0xdc00) : 0;

      if (low != 0)
        {
          g_string_append_unichar (out, 0x10000 + ((high & 0x3ff) << 10) + (low & 0x3ff));
          i += 5;
        }
      else if (p[i] == 0xc0 && i + 1 < length && p[i + 1] == 0x80)
        {
          g_string_append_c (out, '\0');
          i++;
        }
      else
        g_string_append_c (out, p[i]);
    }
}

gboolean
kg_java_text_check (const void *data, gsize length, GError **error)
{
  const char *p = data;
  const char *stop;

  /* GLib stops at NUL, which is a character like any other here. */
  for (gsize i = 0; i < length && !g_utf8_validate_len (p + i, length - i, &stop); i = stop - p + 1)
    if (*stop != '\0')
      return kg_codec_fail (error, _ ("A Java string can hold only valid UTF-8."));
  return TRUE;
}

void
kg_java_text_encode (GString *out, const void *data, gsize length, gboolean long_nul)
{
  const char *p = data;

  for (gsize i = 0; i < length; i++)
    {
      gunichar c = (guint8) p[i] >= 0xf0 ? g_utf8_get_char_validated (p + i, length - i) : 0;

      if (c >= 0x10000 && c <= 0x10ffff)
        {
          g_string_append_unichar (out, 0xd800 + ((c - 0x10000) >> 10));
          g_string_append_unichar (out, 0xdc00 + (c & 0x3ff));
          i += 3;
        }
      else if (p[i] == '\0' && long_nul)
        g_string_append (out, "\xc0\x80");
      else
        g_string_append_c (out, p[i]);
    }
}

void
kg_java_text_write_record (GString *out, const void *data, gsize length)
{
  g_autoptr (GString) text = g_string_sized_new (length);
  gboolean is_long;

  kg_java_text_encode (text, data, length, TRUE);
  is_long = text->len > G_MAXUINT16;
  g_string_append_c (out, is_long ? TAG_LONG_STRING : TAG_STRING);
  kg_scalar_append_big_endian (out, text->len, is_long ? 8 : 2);
  g_string_append_len (out, text->str, text->len);
}

const char *
kg_java_name_peek (const void *data, gsize length, gsize *name_length)
{
  const guint8 *p = data;
  gsize header;

  if (length < 7 || memcmp (p, KG_JAVA_STREAM_HEADER, 4) != 0)
    return NULL;
  header = p[4] == TAG_STRING ? 7 : p[4] == TAG_LONG_STRING ? 13 : 0;
  if (header == 0 || length < header)
    return NULL;
  if (kg_codec_read_big_endian (p + 5, header - 5) != length - header)
    return NULL;
  *name_length = length - header;
  return (const char *) p + header;
}

GBytes *
kg_java_name_decode (const void *data, gsize length)
{
  gsize name_length;
  const char *name = kg_java_name_peek (data, length, &name_length);
  GString *out;

  if (name == NULL)
    return NULL;
  out = g_string_sized_new (name_length);
  kg_java_text_decode (out, name, name_length);
  return g_string_free_to_bytes (out);
}

GBytes *
kg_java_name_encode (const void *name, gsize length)
{
  GString *out;

  if (!kg_java_text_check (name, length, NULL))
    return NULL;
  out = g_string_new_len (KG_JAVA_STREAM_HEADER, 4);
  kg_java_text_write_record (out, name, length);
  return g_string_free_to_bytes (out);
}
