#include "kg-escape.h"

#include "kg-codec-error.h"
#include "kg-label.h"

#include <glib/gi18n.h>

#define ZERO_WIDTH_NON_JOINER 0x200c
#define ZERO_WIDTH_JOINER 0x200d

static const char hex_digits[] = "0123456789ABCDEF";

gsize
kg_escape_visible_length (const char *data, gsize length)
{
  guint8 first = data[0];
  gunichar c;

  if (first < 0x80)
    return first >= 0x20 && first != 0x7f;

  c = g_utf8_get_char_validated (data, MIN (length, 4));
  if (c > 0x10ffff)
    return 0;

  switch (g_unichar_type (c))
    {
    case G_UNICODE_FORMAT:
      /* Emoji and several scripts are spelt with these two. */
      if (c == ZERO_WIDTH_JOINER || c == ZERO_WIDTH_NON_JOINER)
        break;
      return 0;
    case G_UNICODE_CONTROL:
    case G_UNICODE_LINE_SEPARATOR:
    case G_UNICODE_PARAGRAPH_SEPARATOR:
      return 0;
    default:
      break;
    }
  /* U+FFFC is how a text buffer spells an embedded widget. */
  return c == 0xfffc ? 0 : g_utf8_skip[first];
}

void
kg_escape_append_byte (GString *out, guint8 byte)
{
  char letter = byte == '\n' ? 'n' : byte == '\r' ? 'r' : byte == '\t' ? 't' : 'x';

  g_string_append_c (out, '\\');
  g_string_append_c (out, letter);
  if (letter == 'x')
    {
      g_string_append_c (out, hex_digits[byte >> 4]);
      g_string_append_c (out, hex_digits[byte & 15]);
    }
}

char *
kg_escape (const void *data, gsize length)
{
  GString *out = g_string_sized_new (length);
  const char *p = data;

  for (gsize i = 0; i < length;)
    {
      gsize visible = kg_escape_visible_length (p + i, length - i);

      if (p[i] == '\\')
        g_string_append_c (out, '\\');
      if (visible > 0)
        g_string_append_len (out, p + i, visible);
      else
        kg_escape_append_byte (out, p[i]);
      i += MAX (visible, 1);
    }
  return g_string_free (out, FALSE);
}

/* The byte that the escape at @p stands for, or -1. */
static int
read_escape (const char *p, gsize length)
{
  switch (length > 1 ? p[1] : 0)
    {
    case '\\':
    case '"':
      return p[1];
    case 'n':
      return '\n';
    case 'r':
      return '\r';
    case 't':
      return '\t';
    case 'x':
      if (length > 3 && g_ascii_isxdigit (p[2]) && g_ascii_isxdigit (p[3]))
        return g_ascii_xdigit_value (p[2]) << 4 | g_ascii_xdigit_value (p[3]);
      return -1;
    default:
      return -1;
    }
}

gboolean
kg_unescape_append (GString *out, const char *text, gsize length, GError **error)
{
  for (gsize i = 0; i < length; i++)
    {
      int byte = text[i] == '\\' ? read_escape (text + i, length - i) : (guint8) text[i];

      if (byte < 0)
        {
          g_autofree char *place = kg_label_new (text + i, length - i, 12);

          g_set_error (
              error, KG_CODEC_ERROR, KG_CODEC_ERROR_INVALID,
              _ ("“%s” does not start with an escape. Write \\\\ for a backslash and \\xNN for a byte."),
              place);
          return FALSE;
        }
      g_string_append_c (out, (char) byte);
      if (text[i] == '\\')
        i += text[i + 1] == 'x' ? 3 : 1;
    }
  return TRUE;
}

GBytes *
kg_unescape (const char *text, GError **error)
{
  g_autoptr (GString) out = g_string_new (NULL);

  if (!kg_unescape_append (out, text, strlen (text), error))
    return NULL;
  return g_string_free_to_bytes (g_steal_pointer (&out));
}

GBytes *
kg_parse_hex (const char *text)
{
  g_autoptr (GString) bytes = g_string_new (NULL);

  for (const char *p = text; *(p += strspn (p, " \t\r\n")) != '\0'; p += 2)
    {
      if (!g_ascii_isxdigit (p[0]) || !g_ascii_isxdigit (p[1]))
        return NULL;
      g_string_append_c (bytes,
                         (char) (g_ascii_xdigit_value (p[0]) << 4 | g_ascii_xdigit_value (p[1])));
    }
  return g_string_free_to_bytes (g_steal_pointer (&bytes));
}

char *
kg_format_hex (const void *data, gsize length)
{
  const guint8 *p = data;
  char *text = g_strnfill (3 * length - (length > 0), ' ');

  for (gsize i = 0; i < length; i++)
    {
      text[3 * i] = hex_digits[p[i] >> 4];
      text[3 * i + 1] = hex_digits[p[i] & 15];
    }
  return text;
}
