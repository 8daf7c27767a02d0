/* Each format reads as the program that wrote it meant. */

#include "kg-label.h"
#include "kg-search.h"
#include "kg-timestamp.h"
#include "kg-tree-text.h"
#include "test-codecs.h"

#include <string.h>

#define SAMPLE_JSON "{\"name\":\"键盘\",\"price\":19.90,\"tags\":[\"new\",\"new\",\"new\",\"new\"]}"
#define SAMPLE_LIST                                                                                \
  "[\"again\", \"again\", \"again\", \"again\", \"again\", \"again\", \"again\", \"again\"]"
#define SAMPLE_PICKLE                                                                              \
  "{name: \"键盘\", n: [1, -300, 1180591620717411303424, 0.5], pair: [None, true]}"

/* What both the JDK and Redisson's Kryo wrote. */
static const char *const java_values[][2] = {
  { "int", "-42" },
  { "long", "1281148133980123456" },
  { "short", "-300" },
  { "byte", "-5" },
  { "char", "\"中\"" },
  { "boolean", "true" },
  { "float", "1.1" },
  { "double", "19.9" },
  { "decimal", "19.90" },
  { "small-decimal", "-0.00012" },
  { "zero-decimal", "0" },
  { "big-integer", "-123456789012345678901234567890" },
  { "uuid", "123e4567-e89b-12d3-a456-426614174000" },
  { "locale", "zh_CN" },
  { "atomic", "9" },
  { "builder", "\"built\"" },
  { "date", "2023-11-14T22:13:20.123Z" },
  { "sql-timestamp", "2023-11-14T22:13:20.123Z" },
  { "instant", "2023-11-14T22:13:20.123456789Z" },
  { "duration", "PT1H30M30.500S" },
  { "period", "P1Y2M3D" },
  { "local-date", "2024-02-29" },
  { "local-time", "13:00:00" },
  { "local-date-time", "2024-02-29T13:05:09.120" },
  { "offset-date-time", "2024-02-29T13:05:09.120-03:30" },
  { "offset-time", "13:05:00Z" },
  { "zone", "Asia/Shanghai" },
  { "year", "2024" },
  { "year-month", "2024-02" },
  { "month-day", "--02-29" },
  { "array-list", "[\"a\", \"bc\"]" },
  { "mixed-list", "[\"ab\", 2, null]" },
  { "nullable-list", "[1, null]" },
  { "empty-list", "[]" },
  { "linked-list", "[1, 2]" },
  { "array-deque", "[1, 2]" },
  { "vector", "[1, 2]" },
  { "as-list", "[1, 2]" },
  { "list-of", "[1, 2]" },
  { "singleton-list", "[1]" },
  { "no-list", "[]" },
  { "unmodifiable-list", "[1, 2]" },
  { "copy-on-write", "[1, 2]" },
  { "hash-set", "[1, 2]" },
  { "linked-set", "[2, 1]" },
  { "tree-set", "[1, 2]" },
  { "hash-map", "{a: 1, b: null}" },
  { "linked-map", "{a: 1, b: null}" },
  { "tree-map", "{a: 1, b: null}" },
  { "hashtable", "{a: 1}" },
  { "concurrent-map", "{a: 1}" },
  { "map-of", "{a: 1}" },
  { "singleton-map", "{a: 1}" },
  { "bytes", "<00 01 FF>" },
  { "ints", "[1, -2]" },
  { "longs", "[1, -2]" },
  { "doubles", "[0.5]" },
  { "strings", "[\"ab\", null]" },
  { "objects", "[\"ab\", 1]" },
};

static const char *const other_values[][3] = {
  { "jdk/string", "Java String › Text", "user:1001" },
  { "kryo/string", "Kryo String › Text", "user:1001" },
  { "jdk/unicode", "Java String › Escaped Text", "张三 😀\\x00!" },
  { "kryo/unicode", "Kryo String › Escaped Text", "张三 😀\\x00!" },
  { "jdk/letter", "Java String › Text", "a" },
  { "kryo/letter", "Kryo String › Text", "a" },
  { "jdk/json", "Java String › JSON", SAMPLE_JSON },
  { "kryo/json", "Kryo String › JSON", SAMPLE_JSON },
  { "jdk/enum", "Java", "PAID" },
  { "jdk/zoned-date-time", "Java", "2024-02-29T13:05:09.120+08:00[Asia/Shanghai]" },
  { "kryo/zoned-date-time", "Kryo", "2024-02-29T13:05:09.120[Asia/Shanghai]" },
  { "jdk/class", "Java", "java.lang.String" },
  { "jdk/custom", "Java", "Custom {known: 7, <01 02>, \"extra\"}" },
  { "jdk/cycle", "Java", "Link {name: \"first\", next: Link {name: \"second\", next: → $}}" },
  { "jdk/enum-map", "Java", "{NEW: 1}" },
  { "jdk/enum-set", "Java", "[PAID]" },
  { "jdk/external", "Java", "External {<00 00 00 05>, 6}" },
  { "jdk/matrix", "Java", "[[1], [2, 3]]" },
  { "jdk/null-value", "Java", "null" },
  { "jdk/object-keys", "Java", "{{key: Point {x: 1, y: 2}, value: \"here\"}}" },
  { "jdk/priority-queue", "Java", "[1, 2]" },
  { "jdk/record", "Java", "Point {x: 1, y: 2}" },
  { "jdk/shared", "Java", "[\"same\", \"same\"]" },
  { "json/jackson-typed", NULL,
    "{\"@class\":\"shop.Model$Entity\",\"id\":1281148133980123456,\"created\":[\"java.util.Date\",1700000000123]}" },
  { "json/jackson-string", "JSON String › JSON", SAMPLE_JSON },
  { "msgpack/product", "MessagePack",
    "{name: \"键盘\", stock: 300, price: 20.0, ratio: 0.5, at: 2023-11-14T22:13:20.123Z, raw: <00 FF>, list: [null, true, -5]}" },
  { "protobuf/product", "Protobuf",
    "{1: 1001, 2: \"键盘\", 3: {1: 1700000000, 2: 5}, 4: 19.9, 5: -1, 6: <00 FF>}" },
  { "image/png", "Image", "PNG image, 48 × 32" },
  { "image/jpeg", "Image", "JPEG image, 48 × 32" },
  { "image/gif", "Image", "GIF image, 48 × 32" },
  { "compressed/gzip", "gzip › JSON", SAMPLE_JSON },
  { "compressed/zlib", "deflate › JSON", SAMPLE_JSON },
  { "compressed/deflate", "deflate › JSON", SAMPLE_JSON },
  { "compressed/zstd", "zstd › JSON", SAMPLE_JSON },
  { "compressed/lz4", "LZ4 › JSON", SAMPLE_JSON },
  { "compressed/snappy-framed", "Snappy › JSON", SAMPLE_JSON },
  { "redisson/lz4", "LZ4 › Kryo", SAMPLE_LIST },
  { "redisson/snappy", "Snappy › Kryo", SAMPLE_LIST },
  { "redisson/zstd", "zstd › Kryo", SAMPLE_LIST },
  { "php/array", "PHP", "{name: \"a\";b\", price: 19.9, list: [1, true, null]}" },
  { "php/object", "PHP", "User {name: \"张三\", age: 30, status: Status:Paid, self: → $}" },
  { "php/shared", "PHP", "[\"same\", \"same\"]" },
  { "php/string", "PHP", "\"键盘\"" },
  { "pickle/protocol-0", "pickle", SAMPLE_PICKLE },
  { "pickle/protocol-1", "pickle", SAMPLE_PICKLE },
  { "pickle/protocol-2", "pickle", SAMPLE_PICKLE },
  { "pickle/protocol-3", "pickle", SAMPLE_PICKLE },
  { "pickle/protocol-4", "pickle", SAMPLE_PICKLE },
  { "pickle/protocol-5", "pickle", SAMPLE_PICKLE },
  { "pickle/cycle", "pickle", "[\"a\", → $]" },
  { "pickle/library", "pickle",
    "[2024-02-29T13:05:09.120, 2024-02-29, 19.90, UUID {int: 5}, OrderedDict {a: <00 FF>}]" },
  { "pickle/object", "pickle", "User {name: \"Ann\", roles: [\"admin\"]}" },
  { "pickle/command", "pickle", "print {\"was run\"}" },
  { "compressed/gzip-9", "gzip › JSON", SAMPLE_JSON },
  { "compressed/brotli", "Brotli › JSON", SAMPLE_JSON },
  { "compressed/lz4-block", "LZ4 › JSON", SAMPLE_JSON },
};

static void
assert_reads (const char *sample, const char *chain_name, const char *text)
{
  gsize length;
  const void *data = g_bytes_get_data (test_sample (sample), &length);
  g_autofree char *name = NULL;
  g_autofree char *label = kg_label_preview (data, length, 400, &name);

  g_assert_cmpstr (label, ==, text);
  g_assert_cmpstr (name, ==, chain_name);
}

static void
assert_node (KgChain *chain, const char *path, const char *text)
{
  g_autofree char *summary = kg_node_summarize (test_find_node (chain, path), 200);

  g_assert_cmpstr (summary, ==, text);
}

static void
test_java_values (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (java_values); i++)
    {
      g_autofree char *jdk = g_strconcat ("jdk/", java_values[i][0], NULL);
      g_autofree char *kryo = g_strconcat ("kryo/", java_values[i][0], NULL);

      assert_reads (jdk, "Java", java_values[i][1]);
      assert_reads (kryo, "Kryo", java_values[i][1]);
    }
}

static void
test_other_values (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (other_values); i++)
    assert_reads (other_values[i][0], other_values[i][1], other_values[i][2]);
}

static void
test_java_object_shows_long_decimal_date_and_time (void)
{
  assert_reads ("jdk/order", "Java",
                "Order {created: 2023-11-14T22:13:20.123Z, id: 1281148133980123456, express: true, "
                "quantity: 3, weight: 0.1, customer: \"张三\", note: null, "
                "paid: 2024-02-29T13:05:09.120, status: PAID, tags: [\"gift\", \"fragile\"], "
                "total: 19.90}");
}

static void
test_java_cut_short_shows_what_there_is (void)
{
  GBytes *whole = test_sample ("jdk/order");
  g_autoptr (GBytes) part = g_bytes_new_from_bytes (whole, 0, g_bytes_get_size (whole) - 20);
  g_autoptr (KgChain) chain = test_decode (part, NULL);

  assert_node (chain, "$.customer", "\"张三\"");
  g_assert_nonnull (strstr (kg_chain_find_read_only (chain)->read_only, "ends too early"));
}

static void
test_kryo_says_where_it_stops (void)
{
  g_autoptr (KgChain) chain = test_decode (test_sample ("kryo/order"), NULL);

  assert_node (chain, "$['text found']", "[\"张三\", \"gift\", \"fragile\"]");
  g_assert_cmpstr (kg_chain_find_read_only (chain)->read_only, ==,
                   "Reading stops at byte 18 of 140. "
                   "Kryo stores no names or types for the fields of shop.Model$Order.");
}

static void
test_json_dialects (void)
{
  g_autoptr (KgChain) detected = test_decode (test_sample ("json/fastjson2"), NULL);
  g_autoptr (KgChain) fastjson =
      test_decode (test_sample ("json/fastjson"), TEST_IDS ("json-tree"));
  g_autoptr (KgChain) jackson = test_decode (test_sample ("json/jackson"), TEST_IDS ("json-tree"));

  g_assert_cmpstr (kg_chain_get_last (detected)->id, ==, "json");
  assert_node (fastjson, "$.long", "1L");
  assert_node (fastjson, "$.double", "1.0D");
  assert_node (fastjson, "$.set[0]", "\"a\"");
  assert_node (fastjson, "$.byId['7']", "\"seven\"");
  assert_node (jackson, "$.id", "1281148133980123456");
  assert_node (jackson, "$.total", "19.90");
}

static void
test_codecs_stack (void)
{
  GBytes *gzip = test_sample ("compressed/gzip");
  char *text = g_base64_encode (g_bytes_get_data (gzip, NULL), g_bytes_get_size (gzip));
  g_autoptr (GBytes) value = g_bytes_new_take (text, strlen (text));
  g_autoptr (KgChain) detected = test_decode (value, NULL);
  g_autoptr (KgChain) chosen = test_decode (value, TEST_IDS ("base64", "hex"));
  g_autoptr (KgChain) unfit = test_decode (value, TEST_IDS ("zstd"));
  g_autofree char *name = kg_chain_dup_name (detected);

  g_assert_cmpstr (name, ==, "Base64 › gzip › JSON");
  g_assert_true (g_bytes_equal (kg_chain_get_last (chosen)->output, gzip));
  g_assert_true (g_str_has_prefix (kg_chain_get_problem (unfit), "Not shown as zstd."));
  g_assert_cmpuint (kg_chain_get_length (unfit), ==, 3);
}

static void
test_ordinary_text_stays_text (void)
{
  static const char *const texts[] = {
    "",
    "0",
    "42",
    "true",
    "Set",
    "hello world",
    "administrator1",
    "13800138000",
    "[INFO] started",
    "1281148133980123456",
    "d41d8cd98f00b204e9800998ecf8427e",
    "a:b:c",
    "张三",
    "(see above).",
    "123e4567-e89b-12d3-a456-426614174000",
    "ThisIsAnOrdinaryWord",
    "YWJjZGVmZ2hp",
    "{name}",
    "GIF89a is a format of images",
  };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autoptr (GBytes) value = g_bytes_new_static (texts[i], strlen (texts[i]));
      g_autoptr (KgChain) chain = test_decode (value, NULL);
      g_autofree char *name = kg_chain_dup_name (chain);

      g_test_message ("%s", texts[i]);
      g_assert_cmpstr (name, ==, "Text");
      g_assert_null (kg_chain_get_problem (chain));
    }
}

static void
test_timestamps (void)
{
  static const char *const times[][2] = {
    { "1700000000", "2023-11-14 22:13:20 UTC" },
    { "1700000000.5", "2023-11-14 22:13:20.500 UTC" },
    { "1700000000123", "2023-11-14 22:13:20.123 UTC" },
    { "1700000000123456", "2023-11-14 22:13:20.123456 UTC" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (times); i++)
    {
      g_autoptr (GDateTime) time = kg_timestamp_parse (times[i][0], strlen (times[i][0]), TRUE);
      g_autofree char *text = kg_timestamp_format (time);

      g_assert_cmpstr (text, ==, times[i][1]);
    }
}

static void
test_search (void)
{
  GBytes *value = test_sample ("jdk/order");
  g_autoptr (KgChain) tree = test_decode (value, NULL);
  g_autoptr (KgChain) hex = test_decode (value, TEST_IDS ("hex"));
  g_autoptr (GArray) nodes = kg_search (tree, value, "FRAG", NULL);
  g_autoptr (GArray) runs = kg_search (hex, value, "ed 00 05", NULL);

  g_assert_cmpuint (nodes->len, ==, 1);
  g_assert_true (g_array_index (nodes, KgMatch, 0).node == test_find_node (tree, "$.tags[1]"));
  g_assert_cmpuint (runs->len, ==, 1);
  g_assert_cmpuint (g_array_index (runs, KgMatch, 0).start, ==, 1);
  g_assert_cmpuint (g_array_index (runs, KgMatch, 0).length, ==, 3);
}

void
test_add_formats (void)
{
  g_test_add_func ("/codecs/formats/java-values", test_java_values);
  g_test_add_func ("/codecs/formats/other-values", test_other_values);
  g_test_add_func ("/codecs/formats/java-object-shows-long-decimal-date-and-time",
                   test_java_object_shows_long_decimal_date_and_time);
  g_test_add_func ("/codecs/formats/java-cut-short-shows-what-there-is",
                   test_java_cut_short_shows_what_there_is);
  g_test_add_func ("/codecs/formats/kryo-says-where-it-stops", test_kryo_says_where_it_stops);
  g_test_add_func ("/codecs/formats/json-dialects", test_json_dialects);
  g_test_add_func ("/codecs/formats/codecs-stack", test_codecs_stack);
  g_test_add_func ("/codecs/formats/ordinary-text-stays-text", test_ordinary_text_stays_text);
  g_test_add_func ("/codecs/formats/timestamps", test_timestamps);
  g_test_add_func ("/codecs/formats/search", test_search);
}
