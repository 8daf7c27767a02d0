#include "kg-java-box.h"

#include "kg-codecs-private.h"
#include "kg-scalar.h"

#include <string.h>

/* Every JVM describes these classes in the same bytes, and the value follows. */
#define NUMBER_CLASS "xr\0\x10java.lang.Number\x86\xac\x95\x1d\x0b\x94\xe0\x8b\2\0\0xp"
#define INTEGER_START                                                                              \
  "\xac\xed\0\5sr\0\x11java.lang.Integer\x12\xe2\xa0\xa4\xf7\x81\x87\x38\2\0\1I\0\5value" NUMBER_CLASS
#define LONG_START                                                                                 \
  "\xac\xed\0\5sr\0\x0ejava.lang.Long\x3b\x8b\xe4\x90\xcc\x8f\x23\xdf\2\0\1J\0\5value" NUMBER_CLASS
#define UUID_START                                                                                 \
  "\xac\xed\0\5sr\0\x0ejava.util.UUID\xbc\x99\x03\xf7\x98\x6d\x85\x2f\2\0\2"                       \
  "J\0\x0cleastSigBitsJ\0\x0bmostSigBitsxp"

#define find_value(data, length, start, size)                                                      \
  find_after (data, length, start, sizeof (start) - 1, size)
#define start_value(start) g_string_new_len (start, sizeof (start) - 1)

static const guint8 *
find_after (const guint8 *data, gsize length, const char *start, gsize start_length, gsize size)
{
  return length == start_length + size && memcmp (data, start, start_length) == 0
             ? data + start_length
             : NULL;
}

char *
kg_java_box_decode (const void *data, gsize length, gboolean *is_integer)
{
  const guint8 *value = find_value (data, length, INTEGER_START, 4);
  GString *text;

  if (is_integer != NULL)
    *is_integer = value != NULL;
  if (value != NULL)
    return g_strdup_printf ("%d", (gint32) kg_codec_read_big_endian (value, 4));
  if ((value = find_value (data, length, LONG_START, 8)) != NULL)
    return g_strdup_printf ("%" G_GINT64_FORMAT, (gint64) kg_codec_read_big_endian (value, 8));
  if ((value = find_value (data, length, UUID_START, 16)) == NULL)
    return NULL;

  text = g_string_new (NULL);
  kg_scalar_append_uuid (text, kg_codec_read_big_endian (value + 8, 8),
                         kg_codec_read_big_endian (value, 8));
  return g_string_free (text, FALSE);
}

GBytes *
kg_java_box_encode (const char *text, gboolean is_integer)
{
  guint64 most, least;
  gint64 number;
  GString *out;

  if (g_ascii_string_to_signed (text, 10, is_integer ? G_MININT32 : G_MININT64,
                                is_integer ? G_MAXINT32 : G_MAXINT64, &number, NULL))
    {
      out = is_integer ? start_value (INTEGER_START) : start_value (LONG_START);
      kg_scalar_append_big_endian (out, number, is_integer ? 4 : 8);
      return g_string_free_to_bytes (out);
    }
  if (is_integer || !kg_scalar_parse_uuid (text, &most, &least, NULL))
    return NULL;

  out = start_value (UUID_START);
  kg_scalar_append_big_endian (out, least, 8);
  kg_scalar_append_big_endian (out, most, 8);
  return g_string_free_to_bytes (out);
}
