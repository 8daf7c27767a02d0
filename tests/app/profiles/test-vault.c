/* Credential Manager and the Keychain. The Secret Service is met in tests/ui/connections. */

#include "kg-vault.h"

static void
assert_secret (const char *profile, const char *name, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *value = kg_vault_dup_secret (profile, name, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (value, ==, expected);
}

static void
store (const char *profile, const char *name, const char *label, const char *value)
{
  g_autoptr (GError) error = NULL;

  kg_vault_store (profile, name, label, value, &error);
  g_assert_no_error (error);
}

static void
test_keeps_each_secret_apart (void)
{
  static const char *const values[] = { "pass word", "密码🔑", "", "\xff\xfe not UTF-8" };
  g_autofree char *profile = g_uuid_string_random ();
  g_autofree char *other = g_uuid_string_random ();
  g_autofree char *long_label = g_strnfill (1000, 'x');

  assert_secret (profile, "password", NULL);
  store (profile, "ssh", long_label, "for the tunnel");
  for (gsize i = 0; i < G_N_ELEMENTS (values); i++)
    {
      store (profile, "password", "Keyglass: 测试", values[i]);
      assert_secret (profile, "password", values[i]);
    }
  assert_secret (other, "password", NULL);

  kg_vault_delete (profile, "password");
  assert_secret (profile, "password", NULL);
  assert_secret (profile, "ssh", "for the tunnel");
  kg_vault_delete (profile, "ssh");
}

static void
test_never_cuts_a_secret (void)
{
  g_autofree char *profile = g_uuid_string_random ();
  g_autofree char *token = g_strnfill (4000, 't');
  g_autoptr (GError) error = NULL;
  gboolean is_stored = kg_vault_store (profile, "password", "Keyglass: test", token, &error);

  g_assert_true (is_stored == (error == NULL));
  assert_secret (profile, "password", is_stored ? token : NULL);
  kg_vault_delete (profile, "password");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/vault/keeps-each-secret-apart", test_keeps_each_secret_apart);
  g_test_add_func ("/vault/never-cuts-a-secret", test_never_cuts_a_secret);
  return g_test_run ();
}
