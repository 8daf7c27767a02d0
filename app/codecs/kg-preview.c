#include "kg-chain.h"
#include "kg-codecs-private.h"
#include "kg-label.h"
#include "kg-tree-text.h"

/* A cell is drawn on the main thread, so it gets a small part of the limits. */
#define MAX_INPUT_BYTES (16 << 10)
#define MAX_EXPANDED_BYTES (64 << 10)
#define MAX_NODES 4000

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
  if (is_plain)
    return kg_label_new (data, length, max_chars);
  if (last->tree != NULL)
    return kg_node_summarize (kg_tree_get_root (last->tree), max_chars);
  if (last->note != NULL)
    return kg_label_new (last->note, strlen (last->note), max_chars);
  return kg_label_from_bytes (last->input, max_chars);
}
