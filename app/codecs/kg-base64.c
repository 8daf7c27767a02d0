/* Base64, written back in the alphabet, padding and lines in which it came. */

#include "kg-codecs-private.h"

#define MIN_GUESSED_LENGTH 12
#define SAMPLE_BYTES 256

typedef struct
{
  gboolean url_safe;
  gboolean unpadded;
  gboolean crlf;
  gboolean final_newline;
  gsize line_length; /* 0 for one line */
} Form;

static gboolean
is_digit (guint8 c)
{
  return g_ascii_isalnum (c) || c == '+' || c == '/' || c == '-' || c == '_';
}

/* Words, numbers, hex digests and UUIDs are of Base64's alphabet too, but keep to one case. */
static KgSign
sniff (const guint8 *data, gsize length)
{
  gboolean has_lower = FALSE, has_upper = FALSE;

  if (length < MIN_GUESSED_LENGTH)
    return KG_SIGN_NONE;
  for (gsize i = 0; i < MIN (length, SAMPLE_BYTES); i++)
    {
      if (!is_digit (data[i]) && data[i] != '=' && data[i] != '\r' && data[i] != '\n')
        return KG_SIGN_NONE;
      has_lower |= g_ascii_islower (data[i]);
      has_upper |= g_ascii_isupper (data[i]);
    }
  return has_lower && has_upper ? KG_SIGN_WEAK : KG_SIGN_NONE;
}

static GBytes *
encode (const KgLayer *layer, GBytes *output, GError **error)
{
  const Form *form = layer->state;
  const char *newline = form->crlf ? "\r\n" : "\n";
  g_autofree char *text =
      g_base64_encode (g_bytes_get_data (output, NULL), g_bytes_get_size (output));
  gsize length = form->unpadded ? strcspn (text, "=") : strlen (text);
  gsize line_length = form->line_length > 0 ? form->line_length : length;
  GString *out = g_string_sized_new (length);

  if (form->url_safe)
    g_strdelimit (g_strdelimit (text, "+", '-'), "/", '_');
  for (gsize i = 0; i < length; i += line_length)
    {
      g_string_append_len (out, text + i, MIN (line_length, length - i));
      if (i + line_length < length || form->final_newline)
        g_string_append (out, newline);
    }
  return g_string_free_to_bytes (out);
}

/* Collects the digits in the standard alphabet, since GLib skips what it does not know. */
static gboolean
read_digits (GString *digits, Form *form, const guint8 *data, gsize length)
{
  gsize padding = 0;

  for (gsize i = 0; i < length; i++)
    if (data[i] == '\r' || data[i] == '\n')
      {
        form->crlf |= data[i] == '\r';
        form->final_newline = i + 1 == length;
        if (form->line_length == 0 && i + 2 < length)
          form->line_length = i;
      }
    else if (data[i] == '=')
      padding++;
    else if (!is_digit (data[i]) || padding > 0)
      return FALSE;
    else
      {
        form->url_safe |= data[i] == '-' || data[i] == '_';
        g_string_append_c (digits, data[i] == '-' ? '+' : data[i] == '_' ? '/' : data[i]);
      }

  form->unpadded = padding == 0 && digits->len % 4 != 0;
  return digits->len % 4 != 1
         && (padding == 0 || (padding < 3 && (digits->len + padding) % 4 == 0));
}

static gboolean
decode (KgLayer *layer, const KgDecodeOptions *options, GError **error)
{
  g_autoptr (GString) digits = g_string_new (NULL);
  guchar *bytes;
  gsize length;

  layer->state = g_new0 (Form, 1);
  layer->free_state = g_free;
  if (!read_digits (digits, layer->state, g_bytes_get_data (layer->input, NULL),
                    g_bytes_get_size (layer->input)))
    return kg_codec_fail (error, _ ("It has characters or a length that Base64 does not allow."));
  while (digits->len % 4 != 0)
    g_string_append_c (digits, '=');
  bytes = g_base64_decode (digits->str, &length);
  layer->output = g_bytes_new_take (bytes, length);

  kg_layer_require_identity (
      layer, _ ("Its lines, alphabet or last digit are irregular, and saving would change them."));
  return !layer->guessed || layer->read_only == NULL
         || kg_codec_fail (error, "%s", layer->read_only);
}

const KgCodec kg_codec_base64 = {
  .id = "base64",
  .name = N_ ("Base64"),
  .sniff = sniff,
  .decode = decode,
  .encode = encode,
};
