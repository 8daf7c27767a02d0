#include "test-samples.h"

#include "kg-tree-text.h"

#include <string.h>

static GHashTable *samples;
static GPtrArray *names;

static void
load_file (const char *name)
{
  g_autofree char *path =
      g_test_build_filename (G_TEST_DIST, "app", "codecs", "fixtures", name, NULL);
  g_autofree char *text = NULL;
  g_auto (GStrv) words = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  words = g_strsplit_set (g_strstrip (text), " \n", -1);
  for (guint i = 0; words[i] != NULL; i += 2)
    {
      gsize length;
      guchar *data = g_base64_decode (words[i + 1], &length);

      g_ptr_array_add (names, g_strdup (words[i]));
      g_hash_table_insert (samples, names->pdata[names->len - 1], g_bytes_new_take (data, length));
    }
}

const char *const *
test_sample_names (void)
{
  if (names == NULL)
    {
      names = g_ptr_array_new_null_terminated (0, g_free, TRUE);
      samples = g_hash_table_new (g_str_hash, g_str_equal);
      load_file ("java.txt");
      load_file ("php.txt");
      load_file ("python.txt");
    }
  return (const char *const *) names->pdata;
}

GBytes *
test_sample (const char *name)
{
  g_assert_true (g_strv_contains (test_sample_names (), name));
  return g_hash_table_lookup (samples, name);
}

KgChain *
test_decode (GBytes *value, const char *const *ids)
{
  static const KgDecodeOptions options = KG_DECODE_OPTIONS_INIT;

  return kg_chain_decode (value, ids, &options);
}

const KgNode *
test_find_node (KgChain *chain, const char *path)
{
  KgTree *tree = kg_chain_get_last (chain)->tree;

  g_assert_nonnull (tree);
  for (const KgNode *node = kg_tree_get_root (tree); node != NULL; node = kg_node_walk (node))
    {
      g_autofree char *own_path = kg_node_dup_path (node);

      if (g_str_equal (own_path, path))
        return node;
    }
  g_error ("No node has the path %s", path);
}

GBytes *
test_splice (GBytes *bytes, gsize start, gsize end, GBytes *replacement)
{
  GString *out = g_string_new_len (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));

  g_string_erase (out, start, end - start);
  g_string_insert_len (out, start, g_bytes_get_data (replacement, NULL),
                       g_bytes_get_size (replacement));
  return g_string_free_to_bytes (out);
}
