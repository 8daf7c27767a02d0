/* An edit changes the edited bytes and no others. */

#include "kg-tree-text.h"
#include "test-codecs.h"

#include <string.h>

static GBytes *
edit_node (GBytes *value, const char *id, const char *path, const char *text, GError **error)
{
  g_autoptr (KgChain) chain = test_decode (value, TEST_IDS (id));
  const KgNode *node = test_find_node (chain, path);
  g_autoptr (GBytes) piece = kg_chain_edit_node (chain, node, text, error);
  g_autoptr (GBytes) content =
      piece != NULL ? test_splice (value, node->start, node->end, piece) : NULL;

  return content != NULL ? kg_chain_encode (chain, content, error) : NULL;
}

/* Encodes the content of @value with its first @old replaced. */
static GBytes *
edit_text (GBytes *value, const char *old, const char *new, GError **error)
{
  g_autoptr (KgChain) chain = test_decode (value, NULL);
  GBytes *output = kg_chain_get_last (chain)->output;
  GString *text = g_string_new_len (g_bytes_get_data (output, NULL), g_bytes_get_size (output));
  g_autoptr (GBytes) content = NULL;

  g_assert_cmpuint (g_string_replace (text, old, new, 1), ==, 1);
  content = g_string_free_to_bytes (text);
  return kg_chain_encode (chain, content, error);
}

static void
assert_refused (const char *sample, const char *path, const char *text, const char *reason)
{
  g_autoptr (KgChain) chain = test_decode (test_sample (sample), NULL);
  g_autoptr (GError) error = NULL;

  g_assert_null (kg_chain_edit_node (chain, test_find_node (chain, path), text, &error));
  g_assert_nonnull (strstr (error->message, reason));
}

static void
test_json_keeps_untouched_spelling (void)
{
  g_autoptr (GBytes) value = TEST_BYTES (
      "{ \"z\":19.90 ,\"a\":\"\\u5f20\\/\",\r\n\"id\":1281148133980123456,\"n\":1, \"z\":1e3}");
  g_autoptr (GBytes) saved = edit_node (value, "json-tree", "$.n", "2.50", NULL);

  test_assert_bytes (
      saved,
      "{ \"z\":19.90 ,\"a\":\"\\u5f20\\/\",\r\n\"id\":1281148133980123456,\"n\":2.50, \"z\":1e3}");
}

static void
test_broken_json_is_not_saved (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (edit_text (test_sample ("json/jackson"), "19.90,", "19.90", &error));
  g_assert_nonnull (strstr (error->message, "19.90\"status"));
}

static void
test_dialect_only_where_it_was (void)
{
  g_autoptr (GBytes) fastjson = edit_text (test_sample ("json/fastjson"), "1L", "2L", NULL);

  g_assert_nonnull (fastjson);
  g_assert_null (edit_text (test_sample ("json/jackson"), "19.90", "19.90D", NULL));
}

static void
test_json_string_keeps_its_escapes (void)
{
  g_autoptr (GBytes) value = TEST_BYTES ("\"{\\\"a\\\":\\\"\\u5F20\\/\\\",\\\"n\\\":1}\"");
  g_autoptr (GBytes) saved = edit_text (value, ":1", ":\"三\"", NULL);

  test_assert_bytes (saved, "\"{\\\"a\\\":\\\"\\u5F20\\/\\\",\\\"n\\\":\\\"\\u4e09\\\"}\"");
}

static void
test_java_strings_match_the_real_writers (void)
{
  g_autoptr (GBytes) jdk = edit_text (test_sample ("jdk/letter"), "a", "user:1001", NULL);
  g_autoptr (GBytes) kryo = edit_text (test_sample ("kryo/letter"), "a", "user:1001", NULL);
  g_autoptr (GBytes) wide = edit_text (test_sample ("jdk/unicode"), "张三 😀\\x00!", "a", NULL);

  g_assert_true (g_bytes_equal (jdk, test_sample ("jdk/string")));
  g_assert_true (g_bytes_equal (kryo, test_sample ("kryo/string")));
  g_assert_true (g_bytes_equal (wide, test_sample ("jdk/letter")));
}

static void
test_java_field_changes_alone (void)
{
  GBytes *value = test_sample ("jdk/order");
  g_autoptr (GBytes) longer = edit_node (value, "java", "$.customer", "李四 😀", NULL);
  g_autoptr (GBytes) back = edit_node (longer, "java", "$.customer", "张三", NULL);

  g_assert_cmpuint (g_bytes_get_size (longer), ==, g_bytes_get_size (value) + 7);
  g_assert_true (g_bytes_equal (back, value));
}

static void
test_unsafe_edits_are_refused (void)
{
  assert_refused ("jdk/order", "$.quantity", "2147483648", "2147483647");
  assert_refused ("jdk/order", "$.customer", "\\xFF", "UTF-8");
  assert_refused ("jdk/order", "$.status", "NEW", "faithfully");
  assert_refused ("jdk/tree-set", "$[0]", "9", "faithfully");
  assert_refused ("jdk/shared", "$[0]", "other", "several places");
  assert_refused ("php/shared", "$[0]", "other", "several places");
  assert_refused ("pickle/object", "$.name", "Bob", "never run");
  assert_refused ("protobuf/product", "$['1']", "1", "schema");
}

static void
test_msgpack_keeps_wire_types (void)
{
  static const char *const edits[][4] = {
    { "$.price", "21", "float64", "21.0" }, { "$.ratio", "2", "float32", "2.0" },
    { "$.stock", "1", "uint16", "1" },      { "$.stock", "70000", "uint32", "70000" },
    { "$.stock", "-1", "int16", "-1" },     { "$.list[2]", "-200", "int16", "-200" },
    { "$.raw", "ab", "bin8", "<61 62>" },   { "$.name", "", "fixstr", "\"\"" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (edits); i++)
    {
      g_autoptr (GBytes) saved =
          edit_node (test_sample ("msgpack/product"), "msgpack", edits[i][0], edits[i][1], NULL);
      g_autoptr (KgChain) chain = test_decode (saved, NULL);
      const KgNode *node = test_find_node (chain, edits[i][0]);
      g_autofree char *text = kg_node_summarize (node, 80);

      g_assert_cmpstr (node->type, ==, edits[i][2]);
      g_assert_cmpstr (text, ==, edits[i][3]);
    }
}

static void
test_php_counts_bytes (void)
{
  g_autoptr (GBytes) value = TEST_BYTES ("a:2:{i:0;s:1:\"a\";i:1;d:19.90;}");
  g_autoptr (GBytes) saved = edit_node (value, "php", "$[0]", "张", NULL);

  test_assert_bytes (saved, "a:2:{i:0;s:3:\"张\";i:1;d:19.90;}");
}

/* Editing there and back goes through the compressor twice, and must give the writer's own bytes.
 */
static void
test_recompressed_the_same_way (void)
{
  static const char *const samples[] = {
    "gzip", "gzip-9", "zlib", "deflate", "brotli", "lz4-block"
  };

  for (guint i = 0; i < G_N_ELEMENTS (samples); i++)
    {
      g_autofree char *name = g_strconcat ("compressed/", samples[i], NULL);
      g_autoptr (GBytes) there = edit_text (test_sample (name), "19.90", "20.00", NULL);
      g_autoptr (GBytes) back = edit_text (there, "20.00", "19.90", NULL);

      g_test_message ("%s", name);
      g_assert_false (g_bytes_equal (there, back));
      g_assert_true (g_bytes_equal (back, test_sample (name)));
    }
}

static void
test_base64_keeps_its_form (void)
{
  g_autoptr (GBytes) value = TEST_BYTES ("eyJhIjoi\r\nPz8_In0\r\n");
  g_autoptr (GBytes) saved = edit_text (value, "???", "??????", NULL);

  test_assert_bytes (saved, "eyJhIjoi\r\nPz8_Pz8_\r\nIn0\r\n");
}

static void
test_irregular_layer_is_read_only (void)
{
  g_autoptr (GBytes) value = TEST_BYTES ("YW\nJjZGVm\nZ2hp");
  g_autoptr (GBytes) content = TEST_BYTES ("other");
  g_autoptr (KgChain) chain = test_decode (value, TEST_IDS ("base64"));
  g_autoptr (GError) error = NULL;

  test_assert_bytes (kg_chain_get_last (chain)->output, "abcdefghi");
  g_assert_null (kg_chain_encode (chain, content, &error));
  g_assert_error (error, KG_CODEC_ERROR, KG_CODEC_ERROR_READ_ONLY);
}

static void
test_switching_carries_edits (void)
{
  static const KgDecodeOptions options = KG_DECODE_OPTIONS_INIT;
  g_autoptr (KgChain) chain = test_decode (test_sample ("compressed/gzip"), NULL);
  g_autoptr (GBytes) content = TEST_BYTES ("[1.50]");
  g_autoptr (KgChain) same =
      kg_chain_switch (chain, kg_chain_get_last (chain)->output, TEST_IDS ("hex"), &options, NULL);
  g_autoptr (KgChain) hex = kg_chain_switch (chain, content, TEST_IDS ("hex"), &options, NULL);
  g_autoptr (KgChain) again = test_decode (kg_chain_get_last (hex)->output, NULL);

  g_assert_false (kg_chain_is_edited (same, test_sample ("compressed/gzip")));
  g_assert_true (kg_chain_is_edited (hex, kg_chain_get_last (hex)->output));
  test_assert_bytes (kg_chain_get_last (again)->output, "[1.50]");
}

void
test_add_editing (void)
{
  g_test_add_func ("/codecs/editing/json-keeps-untouched-spelling",
                   test_json_keeps_untouched_spelling);
  g_test_add_func ("/codecs/editing/broken-json-is-not-saved", test_broken_json_is_not_saved);
  g_test_add_func ("/codecs/editing/dialect-only-where-it-was", test_dialect_only_where_it_was);
  g_test_add_func ("/codecs/editing/json-string-keeps-its-escapes",
                   test_json_string_keeps_its_escapes);
  g_test_add_func ("/codecs/editing/java-strings-match-the-real-writers",
                   test_java_strings_match_the_real_writers);
  g_test_add_func ("/codecs/editing/java-field-changes-alone", test_java_field_changes_alone);
  g_test_add_func ("/codecs/editing/unsafe-edits-are-refused", test_unsafe_edits_are_refused);
  g_test_add_func ("/codecs/editing/msgpack-keeps-wire-types", test_msgpack_keeps_wire_types);
  g_test_add_func ("/codecs/editing/php-counts-bytes", test_php_counts_bytes);
  g_test_add_func ("/codecs/editing/recompressed-the-same-way", test_recompressed_the_same_way);
  g_test_add_func ("/codecs/editing/base64-keeps-its-form", test_base64_keeps_its_form);
  g_test_add_func ("/codecs/editing/irregular-layer-is-read-only",
                   test_irregular_layer_is_read_only);
  g_test_add_func ("/codecs/editing/switching-carries-edits", test_switching_carries_edits);
}
