#include "kg-chain.h"
#include "kg-codecs-private.h"
#include "kg-json.h"
#include "kg-label.h"
#include "kg-tree-text.h"

/* A cell is drawn on the main thread, so it gets a small part of the limits. */
#define MAX_INPUT_BYTES (16 << 10)
#define MAX_EXPANDED_BYTES (64 << 10)
#define MAX_NODES 4000

static char *
label_json (GBytes *json, gsize max_chars)
{
  gsize length;
  const guint8 *data = g_bytes_get_data (json, &length);
  g_autoptr (GString) text = g_string_new (NULL);

  for (gsize i = 0, size; i < length && text->len / 4 <= max_chars; i += size)
    {
      gunichar c;

      size = kg_json_peek_character (data + i, length - i, &c);
      if (size > 0)
        g_string_append_unichar (text, c);
      else
        g_string_append_len (text, (const char *) data + i,
                             size = MIN (data[i] == '\\' ? 2 : 1, length - i));
    }
  return kg_label_new (text->str, text->len, max_chars);
}

char *
kg_label_preview (const void *data, gsize length, gsize max_chars, char **chain_name)
{
  static const KgDecodeOptions options = { .max_size = MAX_EXPANDED_BYTES, .max_nodes = MAX_NODES };
  g_autoptr (GBytes) bytes = g_bytes_new_static (data, MIN (length, MAX_INPUT_BYTES));
  g_autoptr (KgChain) chain = kg_chain_decode (bytes, NULL, &options);
  const KgLayer *last = kg_chain_get_last (chain);
  gboolean is_plain = kg_chain_get_length (chain) == 1 && last->tree == NULL && last->note == NULL;

  if (chain_name != NULL)
    *chain_name = is_plain ? NULL : kg_chain_dup_name (chain);
  if (last->codec->view == KG_VIEW_JSON)
    return label_json (last->input, max_chars);
  if (is_plain)
    return kg_label_new (data, length, max_chars);
  if (last->tree != NULL)
    return kg_node_summarize (kg_tree_get_root (last->tree), max_chars);
  if (last->note != NULL)
    return kg_label_new (last->note, strlen (last->note), max_chars);
  return kg_label_from_bytes (last->input, max_chars);
}
