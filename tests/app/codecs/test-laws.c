#include "test-laws.h"

#include "kg-label.h"
#include "kg-search.h"
#include "kg-tree-text.h"
#include "test-samples.h"

#include <string.h>

#define MAX_CHECKED_NODES 48

static const KgDecodeOptions options = { .max_size = 1 << 18, .max_nodes = 20000 };

static void
take_label (char *label)
{
  g_assert_true (label == NULL || g_utf8_validate (label, -1, NULL));
  g_free (label);
}

/* A changed leaf reads back, and the tree keeps its shape. */
static void
check_node_edit (KgChain *chain, const KgNode *node)
{
  const KgLayer *last = kg_chain_get_last (chain);
  gboolean is_uuid = node->kind == KG_NODE_SYMBOL && !last->codec->edits_source;
  const char *text = node->kind == KG_NODE_BOOLEAN ? "false"
                     : is_uuid                     ? "f0e1d2c3-b4a5-4687-8879-6a5b4c3d2e1f"
                                                   : "77";
  g_autoptr (GBytes) piece = kg_chain_edit_node (chain, node, text, NULL);
  g_autoptr (GBytes) content = test_splice (last->output, node->start, node->end, piece);
  g_autoptr (KgChain) edited = kg_chain_decode (content, TEST_IDS (last->id), &options);
  const KgNode *before = kg_tree_get_root (last->tree);
  const KgNode *after;

  if (g_bytes_get_size (content) > options.max_size)
    return;
  g_assert_cmpstr (kg_chain_get_problem (edited), ==, NULL);
  g_assert_null (kg_chain_find_read_only (edited));
  after = kg_tree_get_root (kg_chain_get_last (edited)->tree);
  for (; before != NULL; before = kg_node_walk (before), after = kg_node_walk (after))
    {
      g_assert_nonnull (after);
      if (before == node)
        g_assert_cmpmem (after->text, MIN (after->text_length, strlen (text)), text, strlen (text));
      else
        g_assert_cmpmem (after->text, after->text_length, before->text, before->text_length);
    }
  g_assert_null (after);
}

static void
check_tree (KgChain *chain, KgTree *tree)
{
  guint count = 0;

  for (const KgNode *node = kg_tree_get_root (tree); node != NULL && count++ < MAX_CHECKED_NODES;
       node = kg_node_walk (node))
    {
      take_label (kg_node_summarize (node, 60));
      take_label (kg_node_dup_path (node));
      take_label (kg_node_dup_short_type (node));
      if (kg_chain_check_node (chain, node, NULL))
        check_node_edit (chain, node);
    }
}

/* Whatever a writable layer is given, it gives back. */
static void
check_wrapper (const KgLayer *layer)
{
  g_autoptr (GBytes) start = TEST_BYTES ("键 \"new\"\n");
  g_autoptr (GBytes) output = test_splice (layer->output, 0, 0, start);
  g_autoptr (GBytes) input = layer->codec->encode (layer, output, NULL);
  g_autoptr (KgChain) chain = NULL;

  /* Only strings refuse, since they hold nothing but UTF-8. */
  if (input == NULL)
    {
      g_assert_true (g_str_has_suffix (layer->id, "-string"));
      return;
    }
  chain = test_decode (input, TEST_IDS (layer->id, "hex"));
  g_assert_cmpstr (kg_chain_get_problem (chain), ==, NULL);
  g_assert_true (g_bytes_equal (kg_chain_get_last (chain)->output, output));
}

void
test_check_laws (GBytes *value, const char *const *ids)
{
  g_autoptr (KgChain) chain = kg_chain_decode (value, ids, &options);
  const KgLayer *last = kg_chain_get_last (chain);
  g_autoptr (GBytes) content =
      g_bytes_new (g_bytes_get_data (last->output, NULL), g_bytes_get_size (last->output));
  g_autoptr (GBytes) again = kg_chain_encode (chain, content, NULL);

  g_assert_true (g_bytes_equal (again, value));
  g_assert_cmpint (last->codec->view, !=, KG_VIEW_NONE);
  take_label (g_strdup (kg_chain_get_problem (chain)));
  g_array_unref (kg_search (chain, content, "a", NULL));
  if (ids == NULL)
    take_label (
        kg_label_preview (g_bytes_get_data (value, NULL), g_bytes_get_size (value), 80, NULL));

  for (guint i = 0; i < kg_chain_get_length (chain); i++)
    {
      const KgLayer *layer = kg_chain_get_layer (chain, i);

      take_label (g_strdup (layer->read_only));
      if (layer->codec->view == KG_VIEW_NONE && layer->read_only == NULL)
        check_wrapper (layer);
    }
  if (last->tree != NULL)
    check_tree (chain, last->tree);
}
