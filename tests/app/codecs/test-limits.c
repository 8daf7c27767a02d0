#include "test-codecs.h"

#include <string.h>

static GBytes *
repeat (const char *start, const char *piece, guint count, const char *end)
{
  GString *text = g_string_new (start);

  while (count-- > 0)
    g_string_append (text, piece);
  return g_string_free_to_bytes (g_string_append (text, end));
}

static void
assert_problem (GBytes *value, const char *id, const KgDecodeOptions *options, const char *words)
{
  g_autoptr (KgChain) chain = kg_chain_decode (value, TEST_IDS (id), options);
  const KgLayer *partial = kg_chain_find_read_only (chain);
  const char *problem = partial != NULL ? partial->read_only : kg_chain_get_problem (chain);

  g_test_message ("%s: %s", id, problem);
  g_assert_nonnull (strstr (problem, words));
}

static void
test_depth (void)
{
  static const KgDecodeOptions options = KG_DECODE_OPTIONS_INIT;
  static const char *const nests[][4] = {
    { "json", "", "[", "" },
    { "json-tree", "", "{\"a\":", "" },
    { "msgpack", "", "\x91", "" },
    { "php", "", "a:1:{i:0;", "" },
    { "pickle", "\x80\x04N", "\x85", "." },
  };

  for (guint i = 0; i < G_N_ELEMENTS (nests); i++)
    {
      g_autoptr (GBytes) value = repeat (nests[i][1], nests[i][2], 20000, nests[i][3]);

      assert_problem (value, nests[i][0], &options, "limit of 256 levels");
    }
}

static void
test_parts (void)
{
  static const KgDecodeOptions options = { .max_size = KG_CODEC_MAX_SIZE, .max_nodes = 5 };

  assert_problem (test_sample ("json/jackson"), "json-tree", &options, "limit of 5");
  assert_problem (test_sample ("jdk/order"), "java", &options, "limit of 5");
  assert_problem (test_sample ("redisson/lz4"), "lz4", &options, "limit of 5");
}

static void
test_expanded_size (void)
{
  static const KgDecodeOptions options = { .max_size = 1 << 16, .max_nodes = 100 };
  g_autoptr (GBytes) large = repeat ("[0", ",0", 1 << 16, "]");

  for (const char *const *name = test_sample_names (); *name != NULL; name++)
    if (g_str_has_prefix (*name, "compressed/") || g_str_has_prefix (*name, "redisson/"))
      {
        g_autoptr (KgChain) chain = test_decode (test_sample (*name), NULL);
        const KgLayer *layer = kg_chain_get_layer (chain, 0);
        g_autoptr (GBytes) value = layer->codec->encode (layer, large, NULL);

        assert_problem (value, layer->id, &options, "passes the limit of 64.0");
      }
}

static void
test_layers (void)
{
  static const KgDecodeOptions options = KG_DECODE_OPTIONS_INIT;
  g_autoptr (GBytes) value = g_bytes_ref (test_sample ("compressed/gzip"));
  g_autoptr (KgChain) chain = test_decode (value, NULL);
  const KgLayer *gzip = kg_chain_get_layer (chain, 0);

  for (guint i = 0; i < KG_CODEC_MAX_LAYERS; i++)
    {
      g_autoptr (GBytes) inner = value;

      value = gzip->codec->encode (gzip, inner, NULL);
    }
  assert_problem (value, "gzip", &options, "more layers than the limit of 8");
}

static void
test_pixels (void)
{
  static const KgDecodeOptions options = KG_DECODE_OPTIONS_INIT;
  g_autoptr (GBytes) size = TEST_BYTES ("\0\1\0\0\0\1\0\0");
  g_autoptr (GBytes) value = test_splice (test_sample ("image/png"), 16, 24, size);

  assert_problem (value, "image", &options, "limit of 40 megapixels");
}

void
test_add_limits (void)
{
  g_test_add_func ("/codecs/limits/depth", test_depth);
  g_test_add_func ("/codecs/limits/parts", test_parts);
  g_test_add_func ("/codecs/limits/expanded-size", test_expanded_size);
  g_test_add_func ("/codecs/limits/layers", test_layers);
  g_test_add_func ("/codecs/limits/pixels", test_pixels);
}
