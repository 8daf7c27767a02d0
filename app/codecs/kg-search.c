#include "kg-search.h"

#include "kg-label.h"

#include <string.h>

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
