/* Storing what is typed as an application stored a sample. */

#include "kg-encoding.h"
#include "kg-label.h"
#include "test-codecs.h"

#include <string.h>

static GBytes *
apply (GBytes *sample, const char *text)
{
  g_autoptr (KgEncoding) encoding = kg_encoding_new (sample);
  g_autoptr (GBytes) content = g_bytes_new (text, strlen (text));

  return kg_encoding_apply (encoding, content, NULL);
}

/* There and back, so that the bytes compared are the library's own. */
static void
test_gives_the_librarys_bytes (void)
{
  static const char *const cases[][3] = {
    { "jdk/long", "Java Long", "-5" },
    { "kryo/long", "Kryo Long", "-9223372036854775808" },
    { "jdk/uuid", "Java UUID", "00000000-0000-0000-0000-000000000001" },
    { "kryo/uuid", "Kryo UUID", "ffffffff-0000-0000-0000-000000000001" },
    { "jdk/string", "Java String", "键" },
    { "kryo/string", "Kryo String", "键" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      GBytes *sample = test_sample (cases[i][0]);
      g_autoptr (KgEncoding) original = kg_encoding_new (sample);
      g_autoptr (GBytes) other = apply (sample, cases[i][2]);
      g_autoptr (KgEncoding) encoding = kg_encoding_new (other);
      g_autofree char *text = kg_label_from_bytes (kg_encoding_get_content (encoding), 80);
      g_autoptr (GBytes) back =
          kg_encoding_apply (encoding, kg_encoding_get_content (original), NULL);

      g_assert_cmpstr (kg_encoding_get_name (encoding), ==, cases[i][1]);
      g_assert_cmpstr (text, ==, cases[i][2]);
      g_assert_true (g_bytes_equal (back, sample));
    }
}

static void
test_refuses_what_does_not_fit (void)
{
  g_autoptr (GBytes) kryo_integer = TEST_BYTES ("\x02\x54");

  g_assert_null (apply (test_sample ("jdk/long"), "seven"));
  g_assert_null (apply (test_sample ("jdk/uuid"), "7"));
  g_assert_null (apply (kryo_integer, "2147483648"));
}

static void
test_quotes_once (void)
{
  g_autoptr (GBytes) sample = TEST_BYTES ("\"PAID\"");
  g_autoptr (GBytes) bare = apply (sample, "SENT");
  g_autoptr (GBytes) quoted = apply (sample, "\"SENT\"");

  test_assert_bytes (bare, "\"SENT\"");
  test_assert_bytes (quoted, "\"SENT\"");
}

/* Whatever the sample, text is either refused or read back, inside the sample's outer layer. */
static void
test_every_sample_is_followed (void)
{
  for (const char *const *name = test_sample_names (); *name != NULL; name++)
    {
      g_autoptr (KgChain) chain = test_decode (test_sample (*name), NULL);
      g_autoptr (GBytes) stored =
          apply (test_sample (*name), "a text that is long enough to be told");
      g_autoptr (KgChain) again = stored != NULL ? test_decode (stored, NULL) : NULL;
      g_autofree char *label = NULL;

      if (stored == NULL)
        continue;
      label =
          kg_label_preview (g_bytes_get_data (stored, NULL), g_bytes_get_size (stored), 80, NULL);
      g_assert_nonnull (strstr (label, "a text that is long enough to be told"));
      if (kg_chain_get_length (chain) > 1
          && !g_str_has_prefix (kg_chain_get_layer (chain, 0)->id, "json"))
        g_assert_cmpstr (kg_chain_get_layer (again, 0)->id, ==, kg_chain_get_layer (chain, 0)->id);
    }
}

static void
assert_likeliest (const char *const *names, const char *expected)
{
  g_autoptr (GPtrArray) samples = g_ptr_array_new ();
  g_autoptr (GPtrArray) encodings = NULL;

  for (; *names != NULL; names++)
    g_ptr_array_add (samples, test_sample (*names));
  encodings = kg_encodings_survey (samples);
  g_assert_cmpstr (kg_encoding_get_name (encodings->pdata[0]), ==, expected);
  g_assert_null (kg_encoding_get_name (encodings->pdata[encodings->len - 1]));
}

static void
test_survey (void)
{
  assert_likeliest (TEST_IDS ("jdk/long", "jdk/uuid", "jdk/long"), "Java Long");
  assert_likeliest (TEST_IDS ("jdk/long", "jdk/long", "jdk/string"), "Java String");
  assert_likeliest (TEST_IDS ("kryo/enum"), "Kryo String");
}

void
test_add_encodings (void)
{
  g_test_add_func ("/codecs/encodings/gives-the-librarys-bytes", test_gives_the_librarys_bytes);
  g_test_add_func ("/codecs/encodings/refuses-what-does-not-fit", test_refuses_what_does_not_fit);
  g_test_add_func ("/codecs/encodings/quotes-once", test_quotes_once);
  g_test_add_func ("/codecs/encodings/every-sample-is-followed", test_every_sample_is_followed);
  g_test_add_func ("/codecs/encodings/survey", test_survey);
}
