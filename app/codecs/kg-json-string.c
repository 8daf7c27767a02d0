/* Text held in a JSON string, as Jackson writes a String that itself holds JSON. Writers differ in
 * what they escape and how, so the layer notes how its input spells each character, and spells it
 * that way again. */

#include "kg-codecs-private.h"
#include "kg-json.h"

typedef struct
{
  GHashTable *escapes; /* character -> its escape */
  gboolean has_raw_unicode;
  gboolean has_escaped_unicode;
} Spelling;

static void
free_spelling (gpointer data)
{
  Spelling *spelling = data;

  g_hash_table_unref (spelling->escapes);
  g_free (spelling);
}

static void
append_character (GString *out, const Spelling *spelling, gunichar c)
{
  static const char controls[] = "\"\\\b\f\n\r\t";
  const char *escape = g_ascii_isalnum (MIN (c, 0xff))
                           ? NULL
                           : g_hash_table_lookup (spelling->escapes, GUINT_TO_POINTER (c));
  const char *control = c > 0 && c < 0x80 ? strchr (controls, c) : NULL;
  gboolean ascii_only = spelling->has_escaped_unicode && !spelling->has_raw_unicode;

  if (escape != NULL)
    g_string_append (out, escape);
  else if (control != NULL)
    g_string_append_c (g_string_append_c (out, '\\'), "\"\\bfnrt"[control - controls]);
  else if (c >= 0x10000 && ascii_only)
    g_string_append_printf (out, "\\u%04x\\u%04x", 0xd800 + ((c - 0x10000) >> 10),
                            0xdc00 + (c & 0x3ff));
  else if (c < 0x20 || (c >= 0x80 && ascii_only))
    g_string_append_printf (out, "\\u%04x", c);
  else
    g_string_append_unichar (out, c);
}

static GBytes *
encode (const KgLayer *layer, GBytes *output, GError **error)
{
  gsize length;
  const char *text = g_bytes_get_data (output, &length);
  g_autoptr (GString) out = g_string_new ("\"");

  for (gsize i = 0; i < length; i += g_utf8_skip[(guint8) text[i]])
    {
      gunichar c = (guint8) text[i] < 0x80 ? (gunichar) text[i]
                                           : g_utf8_get_char_validated (text + i, length - i);

      if (c > 0x10ffff)
        {
          kg_codec_fail (error, _ ("A JSON string can hold only valid UTF-8."));
          return NULL;
        }
      append_character (out, layer->state, c);
    }
  g_string_append_c (out, '"');
  return g_string_free_to_bytes (g_steal_pointer (&out));
}

static GBytes *
unquote (Spelling *spelling, const guint8 *p, gsize length)
{
  GString *out = g_string_sized_new (length);

  for (gsize i = 0; i < length;)
    if (p[i] == '\\')
      {
        gsize start = out->len;
        gsize size = kg_json_read_escape (out, p + i, length - i);
        gunichar c = g_utf8_get_char (out->str + start);

        if (!g_hash_table_contains (spelling->escapes, GUINT_TO_POINTER (c)))
          g_hash_table_insert (spelling->escapes, GUINT_TO_POINTER (c),
                               g_strndup ((const char *) p + i, size));
        spelling->has_escaped_unicode |= c >= 0x80;
        i += size;
      }
    else
      {
        spelling->has_raw_unicode |= p[i] >= 0x80;
        g_string_append_c (out, p[i++]);
      }
  return g_string_free_to_bytes (out);
}

static KgSign
sniff (const guint8 *data, gsize length)
{
  return length > 3 && data[0] == '"' && (data[1] == '{' || data[1] == '[') ? KG_SIGN_WEAK
                                                                            : KG_SIGN_NONE;
}

static gboolean
decode (KgLayer *layer, const KgDecodeOptions *options, GError **error)
{
  gsize length;
  const guint8 *data = g_bytes_get_data (layer->input, &length);
  Spelling *spelling;

  if (length < 2 || data[0] != '"' || data[length - 1] != '"' || !kg_json_is_valid (layer->input))
    return kg_codec_fail (error, _ ("It is not one string in double quotes."));

  layer->state = spelling = g_new0 (Spelling, 1);
  layer->free_state = free_spelling;
  spelling->escapes = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  layer->output = unquote (spelling, data + 1, length - 2);
  if (layer->guessed && !kg_json_is_valid (layer->output))
    return kg_codec_fail (error, _ ("The string does not hold JSON."));

  kg_layer_require_identity (layer, _ ("Saving would change how the string spells its escapes."));
  return TRUE;
}

const KgCodec kg_codec_json_string = {
  .id = "json-string",
  .name = N_ ("JSON String"),
  .sniff = sniff,
  .decode = decode,
  .encode = encode,
};
