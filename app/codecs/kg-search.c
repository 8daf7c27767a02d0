#include "kg-search.h"

#include "kg-codecs-private.h"
#include "kg-label.h"

#define GLANCE_BYTES 64
#define GLANCE_DIGITS 16

typedef struct
{
  const guint8 *data;
  gsize length;
  gboolean folds; /* then @data is in lower case */
} Needle;

static inline guint8
fold (guint8 c)
{
  return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
}

static inline gboolean
matches_at (const Needle *needle, const guint8 *data, gsize length)
{
  if (needle->length == 0 || needle->length > length)
    return FALSE;
  for (gsize i = 0; i < needle->length; i++)
    if ((needle->folds ? fold (data[i]) : data[i]) != needle->data[i])
      return FALSE;
  return TRUE;
}

static gboolean
contains (const Needle *needle, const char *text, gsize length)
{
  for (gsize i = 0; i < length; i++)
    if (matches_at (needle, (const guint8 *) text + i, length - i))
      return TRUE;
  return FALSE;
}

static void
search_tree (GArray *matches, const KgNode *root, const Needle *needle, GCancellable *cancellable)
{
  for (const KgNode *node = root; node != NULL && matches->len < KG_SEARCH_MAX_MATCHES
                                  && !g_cancellable_is_cancelled (cancellable);
       node = kg_node_walk (node))
    if (contains (needle, node->name, node->name_length)
        || contains (needle, node->text, node->text_length)
        || (node->kind == KG_NODE_OBJECT && contains (needle, node->type, strlen (node->type))))
      g_array_append_vals (matches, &(KgMatch){ .node = node }, 1);
}

static void
search_bytes (GArray *matches,
              GBytes *content,
              const Needle *text,
              const Needle *other,
              GCancellable *cancellable)
{
  gsize length;
  const guint8 *data = g_bytes_get_data (content, &length);

  for (gsize i = 0; i < length && matches->len < KG_SEARCH_MAX_MATCHES; i++)
    {
      const Needle *found = matches_at (text, data + i, length - i)    ? text
                            : matches_at (other, data + i, length - i) ? other
                                                                       : NULL;

      if (i % 65536 == 0 && g_cancellable_is_cancelled (cancellable))
        return;
      if (found == NULL)
        continue;
      g_array_append_vals (matches, &(KgMatch){ .start = i, .length = found->length }, 1);
      i += found->length - 1;
    }
}

/* The query as JSON spells it with \u escapes, in lower case. */
static GBytes *
escape_query (const char *query)
{
  g_autofree gunichar2 *units = g_utf8_to_utf16 (query, -1, NULL, NULL, NULL);
  GString *out = g_string_new (NULL);

  for (const gunichar2 *unit = units; unit != NULL && *unit != 0; unit++)
    g_string_append_printf (out, *unit < 0x80 ? "%c" : "\\u%04x", *unit);
  return g_string_free_to_bytes (out);
}

GArray *
kg_search (KgChain *chain, GBytes *content, const char *query, GCancellable *cancellable)
{
  const KgLayer *last = kg_chain_get_last (chain);
  gboolean is_binary = last->codec->view == KG_VIEW_HEX || last->codec->view == KG_VIEW_BITS;
  gboolean is_json = last->codec->view == KG_VIEW_JSON;
  g_autofree char *lower = g_ascii_strdown (query, -1);
  g_autoptr (GBytes) bytes = is_binary                            ? kg_parse_hex (query)
                             : is_json && !g_str_is_ascii (query) ? escape_query (lower)
                                                                  : NULL;
  GArray *matches = g_array_new (FALSE, FALSE, sizeof (KgMatch));
  Needle text = { (const guint8 *) lower, strlen (lower), TRUE };
  Needle other = { .folds = is_json };

  if (bytes != NULL)
    other.data = g_bytes_get_data (bytes, &other.length);
  if (last->tree != NULL)
    search_tree (matches, kg_tree_get_root (last->tree), &text, cancellable);
  else
    search_bytes (matches, content, &text, &other, cancellable);
  return matches;
}

/* Filtering many values */

static gboolean
equal_in_any_case (const char *a, const char *b, gsize size)
{
  for (gsize i = 0; i < size; i++)
    if (a[i] != b[i] && !((a[i] ^ b[i]) == 0x20 && g_ascii_isalpha (a[i])))
      return FALSE;
  return TRUE;
}

static gssize
find_from_byte (const char *data, gsize n_starts, char first, const char *needle, gsize length)
{
  const char *end = data + n_starts;

  for (const char *at = data; (at = memchr (at, first, end - at)) != NULL; at++)
    if (equal_in_any_case (at, needle, length))
      return at - data;
  return -1;
}

gssize
kg_data_find (const void *data, gsize size, GBytes *needle)
{
  gsize length;
  const char *text = g_bytes_get_data (needle, &length);
  gssize lower, upper;

  if (length == 0 || length > size)
    return length == 0 ? 0 : -1;

  lower = find_from_byte (data, size - length + 1, g_ascii_tolower (text[0]), text, length);
  if (!g_ascii_isalpha (text[0]))
    return lower;

  upper = find_from_byte (data, lower >= 0 ? (gsize) lower : size - length + 1,
                          g_ascii_toupper (text[0]), text, length);
  return upper >= 0 ? upper : lower;
}

/* Whether a value that begins with @start is text, of which @start may cut a character short. */
static gboolean
begins_as_text (const guint8 *start, gsize length, gboolean is_cut)
{
  const char *end = (const char *) start + length;

  if (is_cut && !g_utf8_validate_len ((const char *) start, length, &end)
      && (const char *) start + length - end > 3)
    return FALSE;
  return kg_codec_is_text (start, end - (const char *) start);
}

/* Any token of letters and digits passes for Base64, but decodes to noise from the start. */
static gboolean
begins_as_base64 (const guint8 *data, gsize size)
{
  char digits[GLANCE_DIGITS + 1] = "";
  const guint8 *start;
  gsize length;

  if (kg_codec_base64.sniff (data, size) == KG_SIGN_NONE)
    return FALSE;
  memcpy (digits, data, MIN (size, GLANCE_DIGITS) / 4 * 4);
  start =
      g_base64_decode_inplace (g_strdelimit (g_strdelimit (digits, "-", '+'), "_", '/'), &length);
  return size > 2 * GLANCE_BYTES || begins_as_text (start, length, TRUE)
         || kg_codec_gzip.sniff (start, length) == KG_SIGN_STRONG
         || kg_codec_java.sniff (start, length) == KG_SIGN_STRONG;
}

/* Java stores ASCII words as they are, but not numbers, times or all other characters. */
static gboolean
is_plain_word (const char *text, gsize length)
{
  for (gsize i = 0; i < length; i++)
    if (g_ascii_isdigit (text[i]) || (guint8) text[i] >= 0x80)
      return FALSE;
  return TRUE;
}

/* Decoding costs a hundred times as much as looking, so it is spared what cannot gain by it. */
static gboolean
may_hide (const guint8 *data, gsize size, GBytes *needle)
{
  gsize length;
  const char *text = g_bytes_get_data (needle, &length);

  if (!begins_as_text (data, MIN (size, GLANCE_BYTES), size > GLANCE_BYTES))
    return kg_codec_java.sniff (data, size) == KG_SIGN_NONE || !is_plain_word (text, length);
  if (size > 0 && strchr ("{[\"", data[0]) != NULL)
    return memchr (data, '\\', size) != NULL;
  return begins_as_base64 (data, size);
}

gboolean
kg_value_contains (const void *data, gsize size, GBytes *needle)
{
  g_autoptr (GBytes) value = NULL;
  g_autoptr (KgChain) chain = NULL;
  g_autoptr (GArray) matches = NULL;
  g_autofree char *query = NULL;
  const KgLayer *last;

  if (kg_data_find (data, size, needle) >= 0)
    return TRUE;
  if (!may_hide (data, size, needle))
    return FALSE;

  value = g_bytes_new_static (data, size);
  chain = kg_chain_decode (value, NULL, &(KgDecodeOptions) KG_DECODE_OPTIONS_INIT);
  last = kg_chain_get_last (chain);
  if (last->tree == NULL && last->codec->view != KG_VIEW_JSON)
    return kg_data_find (g_bytes_get_data (last->input, NULL), g_bytes_get_size (last->input),
                         needle)
           >= 0;

  query = g_strndup (g_bytes_get_data (needle, NULL), g_bytes_get_size (needle));
  matches = kg_search (chain, last->output, query, NULL);
  return matches->len > 0;
}
