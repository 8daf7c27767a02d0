/* Seeded; a failure repeats with the --seed that the run printed. */

#include "kg-label.h"
#include "test-codecs.h"
#include "test-laws.h"

#define DAMAGES_PER_SAMPLE 16

static GBytes *
make_noise (gsize length)
{
  guint8 *data = g_malloc (length);

  for (gsize i = 0; i < length; i++)
    data[i] = g_test_rand_int ();
  return g_bytes_new_take (data, length);
}

static void
test_samples_obey_the_laws (void)
{
  for (const char *const *name = test_sample_names (); *name != NULL; name++)
    {
      test_check_laws (test_sample (*name), NULL);
      test_check_laws (test_sample (*name), TEST_IDS ("json-tree"));
    }
}

static void
test_damaged_samples_obey_the_laws (void)
{
  for (const char *const *name = test_sample_names (); *name != NULL; name++)
    {
      GBytes *sample = test_sample (*name);
      g_autoptr (KgChain) chain = test_decode (sample, NULL);
      gsize size = g_bytes_get_size (sample);

      for (guint i = 0; i < DAMAGES_PER_SAMPLE; i++)
        {
          gsize start = g_test_rand_int_range (0, size);
          gsize end = i == 0 ? size : start + g_test_rand_int_range (0, MIN (size - start, 2) + 1);
          g_autoptr (GBytes) noise = make_noise (i % 2 == 1 ? end - start : i % 3);
          g_autoptr (GBytes) damaged = test_splice (sample, start, end, noise);

          test_check_laws (damaged, TEST_IDS (kg_chain_get_layer (chain, 0)->id));
        }
    }
}

static void
test_noise_obeys_the_laws (void)
{
  for (const KgCodec *const *codec = kg_codec_list (); *codec != NULL; codec++)
    for (gsize length = 0; length < 40; length++)
      {
        g_autoptr (GBytes) noise = make_noise (length);

        test_check_laws (noise, TEST_IDS ((*codec)->id));
      }
}

static void
test_escaping_is_exact (void)
{
  for (gsize i = 0; i < 1000; i++)
    {
      g_autoptr (GBytes) noise = make_noise (i % 64);
      g_autofree char *text = kg_escape (g_bytes_get_data (noise, NULL), i % 64);
      g_autoptr (GBytes) back = kg_unescape (text, NULL);

      g_assert_true (g_utf8_validate (text, -1, NULL));
      g_assert_true (g_bytes_equal (back, noise));
    }
}

void
test_add_properties (void)
{
  g_test_add_func ("/codecs/properties/samples-obey-the-laws", test_samples_obey_the_laws);
  g_test_add_func ("/codecs/properties/damaged-samples-obey-the-laws",
                   test_damaged_samples_obey_the_laws);
  g_test_add_func ("/codecs/properties/noise-obeys-the-laws", test_noise_obeys_the_laws);
  g_test_add_func ("/codecs/properties/escaping-is-exact", test_escaping_is_exact);
}
