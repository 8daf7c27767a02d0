#include "kg-java-box.h"
#include "kg-label.h"
#include "test-codecs.h"

#include <string.h>

static void
assert_boxed_name (const char *sample, const char *expected, gboolean is_integer)
{
  gsize length;
  const void *data = g_bytes_get_data (test_sample (sample), &length);
  gboolean serialised;
  g_autofree char *label = kg_label_for_key (data, length, 80, &serialised);
  g_autoptr (GBytes) key = kg_java_box_encode (expected, is_integer);

  g_assert_cmpstr (label, ==, expected);
  g_assert_true (serialised);
  g_assert_true (g_bytes_equal (key, test_sample (sample)));
  g_assert_null (kg_java_box_decode (data, length - 1, NULL));
}

static void
test_serialised_key_reads_as_its_name (void)
{
  gsize length;
  const void *data = g_bytes_get_data (test_sample ("jdk/string"), &length);
  gboolean serialised;
  g_autofree char *label = kg_label_for_key (data, length, 80, &serialised);
  g_autoptr (GBytes) key = kg_java_name_encode ("user:1001", 9);

  g_assert_cmpstr (label, ==, "user:1001");
  g_assert_true (serialised);
  g_assert_true (g_bytes_equal (key, test_sample ("jdk/string")));
  g_assert_null (kg_java_name_decode (data, length - 1));

  assert_boxed_name ("jdk/int", "-42", TRUE);
  assert_boxed_name ("jdk/long", "1281148133980123456", FALSE);
  assert_boxed_name ("jdk/uuid", "123e4567-e89b-12d3-a456-426614174000", FALSE);
}

static void
test_backslashes_round_trip (void)
{
  g_autofree char *text = kg_escape ("\\x41\xff\n", 6);
  g_autoptr (GBytes) bytes = kg_unescape (text, NULL);

  g_assert_cmpstr (text, ==, "\\\\x41\\xFF\\n");
  test_assert_bytes (bytes, "\\x41\xff\n");
}

static void
test_bad_escape_names_its_place (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (kg_unescape ("C:\\users", &error));
  g_assert_nonnull (strstr (error->message, "\\users"));
}

static void
test_label_is_one_short_line (void)
{
  g_autofree char *cut = kg_label_new ("张三李四王五", 18, 4);
  g_autofree char *hidden = kg_label_new ("a\n\xe2\x80\x8b", 5, 80);

  g_assert_cmpstr (cut, ==, "张三李…");
  g_assert_cmpstr (hidden, ==, "a\\n\\xE2\\x80\\x8B");
}

void
test_add_labels (void)
{
  g_test_add_func ("/codecs/labels/serialised-key-reads-as-its-name",
                   test_serialised_key_reads_as_its_name);
  g_test_add_func ("/codecs/labels/backslashes-round-trip", test_backslashes_round_trip);
  g_test_add_func ("/codecs/labels/bad-escape-names-its-place", test_bad_escape_names_its_place);
  g_test_add_func ("/codecs/labels/label-is-one-short-line", test_label_is_one_short_line);
}
