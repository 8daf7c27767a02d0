#include "kg-formatter.h"
#include "test-codecs.h"

#include <glib/gstdio.h>
#include <string.h>

static KgFormatter *
new_formatter (const char *decode, const char *encode, guint seconds, GError **error)
{
  g_auto (GStrv) decoder = kg_formatter_split_command (decode, NULL);
  g_auto (GStrv) encoder = kg_formatter_split_command (encode, NULL);

  return kg_formatter_new ("mine", (const char *const *) decoder, (const char *const *) encoder,
                           seconds, error);
}

/* The key and field are what a shell would expand. */
static KgChain *
run (const char *decode, const char *encode, guint seconds)
{
  g_autoptr (GPtrArray) formatters =
      g_ptr_array_new_with_free_func ((GDestroyNotify) kg_formatter_unref);
  g_autoptr (GBytes) value = TEST_BYTES ("hello");
  g_autoptr (GBytes) key = TEST_BYTES ("$(echo a); *");
  g_autoptr (GBytes) field = TEST_BYTES ("-n\0");
  KgDecodeOptions options = { 1 << 20, 100, NULL, formatters, key, field };

  g_ptr_array_add (formatters, new_formatter (decode, encode, seconds, NULL));
  return kg_chain_decode (value, TEST_IDS ("formatter:mine", "text"), &options);
}

static void
assert_problem (const char *decode, guint seconds, const char *words)
{
  g_autoptr (KgChain) chain = run (decode, "", seconds);

  g_assert_nonnull (strstr (kg_chain_get_problem (chain), words));
  test_assert_bytes (kg_chain_get_last (chain)->output, "hello");
}

static void
test_decodes_and_encodes (void)
{
  g_autoptr (KgChain) chain = run ("tr a-z A-Z", "tr A-Z a-z", 60);
  g_autoptr (GBytes) content = TEST_BYTES ("BYE");
  g_autoptr (GBytes) saved = kg_chain_encode (chain, content, NULL);

  test_assert_bytes (kg_chain_get_last (chain)->output, "HELLO");
  test_assert_bytes (saved, "bye");
}

static void
test_unfaithful_encoder_is_read_only (void)
{
  g_autoptr (KgChain) lossy = run ("tr a-z A-Z", "cat", 60);
  g_autoptr (KgChain) one_way = run ("cat {FILE}", "", 60);

  g_assert_nonnull (kg_chain_find_read_only (lossy));
  g_assert_nonnull (kg_chain_find_read_only (one_way));
  test_assert_bytes (kg_chain_get_last (one_way)->output, "hello");
}

static void
test_data_stays_an_argument (void)
{
  g_autoptr (KgChain) chain = run ("printf '[%s]' {KEY} {FIELD} {HEX} {BASE64}", "", 60);
  g_autoptr (GError) error = NULL;

  test_assert_bytes (kg_chain_get_last (chain)->output,
                     "[$(echo a); *][\\x2Dn\\x00][68656c6c6f][aGVsbG8=]");
  g_assert_null (new_formatter ("sh -c 'echo {KEY}'", "", 5, &error));
  g_assert_nonnull (strstr (error->message, "argument of its own"));
}

static void
test_failures_are_named (void)
{
  assert_problem ("sleep 600", 1, "time limit");
  assert_problem ("yes", 60, "passes the limit");
  assert_problem ("cat no-such-file", 60, "no-such-file");
  assert_problem ("./no-such-program", 60, "no-such-program");
}

static void
test_commands_split_and_join (void)
{
  const char *const *arguments = TEST_IDS ("C:\\Program Files\\a.exe", "", "it's \"so\"", "$HOME");
  g_autofree char *command = kg_formatter_join_command (arguments);
  g_auto (GStrv) split = kg_formatter_split_command (command, NULL);

  g_assert_cmpstrv (split, arguments);
  g_assert_null (kg_formatter_split_command ("a 'b", NULL));
}

static void
test_stored (void)
{
  g_autofree char *folder = g_dir_make_tmp ("keyglass-XXXXXX", NULL);
  g_autofree char *path = g_build_filename (folder, "formatters.json", NULL);
  g_autoptr (GPtrArray) formatters = kg_formatters_load (path, NULL);
  g_autoptr (GPtrArray) loaded = NULL;
  g_autoptr (GError) error = NULL;
  const KgFormatter *formatter;

  g_ptr_array_add (formatters, new_formatter ("xz -d", "xz", 7, NULL));
  g_assert_true (kg_formatters_save (formatters, path, NULL));
  loaded = kg_formatters_load (path, NULL);
  g_assert_cmpuint (loaded->len, ==, 1);
  formatter = loaded->pdata[0];
  g_assert_cmpstrv (formatter->decode, TEST_IDS ("xz", "-d"));
  g_assert_cmpstrv (formatter->encode, TEST_IDS ("xz"));
  g_assert_cmpuint (formatter->seconds, ==, 7);

  g_assert_true (g_file_set_contents (path, "{\"version\":2,\"formatters\":[]}", -1, NULL));
  g_assert_null (kg_formatters_load (path, &error));
  g_assert_nonnull (strstr (error->message, "newer version"));
  g_remove (path);
  g_rmdir (folder);
}

void
test_add_formatters (void)
{
  g_test_add_func ("/codecs/formatters/decodes-and-encodes", test_decodes_and_encodes);
  g_test_add_func ("/codecs/formatters/unfaithful-encoder-is-read-only",
                   test_unfaithful_encoder_is_read_only);
  g_test_add_func ("/codecs/formatters/data-stays-an-argument", test_data_stays_an_argument);
  g_test_add_func ("/codecs/formatters/failures-are-named", test_failures_are_named);
  g_test_add_func ("/codecs/formatters/commands-split-and-join", test_commands_split_and_join);
  g_test_add_func ("/codecs/formatters/stored", test_stored);
}
