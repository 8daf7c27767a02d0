/* Finding text through codecs, and not finding codecs in plain text. */

#include "kg-label.h"
#include "kg-search.h"
#include "test-codecs.h"

#include <string.h>

static gboolean
contains (GBytes *value, const char *text)
{
  g_autoptr (GBytes) needle = g_bytes_new_static (text, strlen (text));

  return kg_value_contains (g_bytes_get_data (value, NULL), g_bytes_get_size (value), needle);
}

static void
test_sees_through_wrappers (void)
{
  guint n_wrapped = 0;

  for (const char *const *name = test_sample_names (); *name != NULL; name++)
    {
      g_autoptr (KgChain) chain = test_decode (test_sample (*name), NULL);
      const KgLayer *last = kg_chain_get_last (chain);
      g_autofree char *start = NULL;

      if (kg_chain_get_length (chain) == 1 || last->tree != NULL
          || last->codec->view == KG_VIEW_HEX)
        continue;
      start = g_strndup (g_bytes_get_data (last->input, NULL),
                         MIN (g_bytes_get_size (last->input), 40));
      g_test_message ("%s", *name);
      g_assert_true (contains (test_sample (*name), start));
      g_assert_false (contains (test_sample (*name), "nowhere 1"));
      n_wrapped++;
    }
  g_assert_cmpuint (n_wrapped, >, 10);
}

static void
test_finds_what_is_shown (void)
{
  g_autoptr (GBytes) escaped = TEST_BYTES ("{\"name\":\"\\u5F20\\u4f1f\"}");
  g_autoptr (GBytes) base64 = TEST_BYTES ("aGVsbG8gd2lkZSB3b3JsZA==");
  g_autoptr (GBytes) binary = TEST_BYTES ("\xab\xff\x00\x01");

  g_assert_true (contains (escaped, "张伟"));
  g_assert_true (contains (base64, "WIDE"));
  g_assert_true (contains (test_sample ("jdk/uuid"), "123e4567-e89b"));
  g_assert_true (contains (test_sample ("kryo/string"), "user:1001"));
  g_assert_false (contains (binary, "ab"));
}

/* Each of these is valid Base64 of something that parses. */
static void
test_tokens_stay_text (void)
{
  static const char *const tokens[] = {
    "eda82787d1882bc0",
    "2653071615580501",
    "A2Q7YF41CA9EHXTH",
    "lxywudjktlogczfwazemtuojwnhlwhhr",
    "cysKr47ETgBY",
    "FVI2PJvSChN9ynaOX8pTvQvOjr7xO6edITnO",
    "eF5tUnm5NJriR2cBx8j4i1K2aASlxTd1J8zbNAWP0Jg",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (tokens); i++)
    {
      g_autoptr (GBytes) token = g_bytes_new_static (tokens[i], strlen (tokens[i]));
      g_autoptr (KgChain) chain = test_decode (token, NULL);
      g_autofree char *name = kg_chain_dup_name (chain);

      g_assert_cmpstr (name, ==, "Text");
      g_assert_null (kg_chain_get_problem (chain));
    }
}

void
test_add_finding (void)
{
  g_test_add_func ("/codecs/finding/sees-through-wrappers", test_sees_through_wrappers);
  g_test_add_func ("/codecs/finding/finds-what-is-shown", test_finds_what_is_shown);
  g_test_add_func ("/codecs/finding/tokens-stay-text", test_tokens_stay_text);
}
