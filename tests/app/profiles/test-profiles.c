#include "test-profiles.h"

#include "kg-profile-options.h"
#include "kg-profile-private.h"

static char *
dup_value (KgProfile *profile, const KgSetting *setting)
{
  if (setting->kind == KG_SETTING_FLAG)
    return g_strdup (KG_SETTING_OF (gboolean, profile, setting) ? "yes" : "no");
  if (setting->kind == KG_SETTING_CHOICE)
    return g_strdup (setting->choices[KG_SETTING_OF (int, profile, setting)]);
  if (setting->kind == KG_SETTING_LIST)
    return profile->seeds != NULL ? g_strjoinv (",", profile->seeds) : NULL;
  if (setting->kind == KG_SETTING_TABLE)
    return g_strdup_printf ("%u",
                            g_hash_table_size (KG_SETTING_OF (GHashTable *, profile, setting)));
  return kg_profile_dup_setting (profile, setting->name);
}

char *
test_describe_profile (KgProfile *profile)
{
  g_autoptr (KgProfile) plain = kg_profile_new ();
  GString *text = g_string_new (NULL);

  for (const KgSetting *setting = kg_profile_settings; setting->name != NULL; setting++)
    {
      g_autofree char *value = dup_value (profile, setting);
      g_autofree char *usual = dup_value (plain, setting);

      if (g_strcmp0 (value, usual) != 0 && !g_str_equal (setting->name, "id"))
        g_string_append_printf (text, " %s=%s", setting->name, value);
    }
  for (KgSecret secret = 0; secret < KG_N_SECRETS; secret++)
    if (kg_profile_uses_secret (profile, secret))
      g_string_append_printf (text, " %s=%s", kg_secret_get_name (secret),
                              profile->secrets[secret] != NULL ? profile->secrets[secret] : "?");
  return g_strchug (g_string_free (text, FALSE));
}

void
test_assert_profile (KgProfile *profile, const char *expected)
{
  g_autofree char *text = test_describe_profile (profile);
  g_autofree char *wanted = g_strdup (expected);

  /* Paths are spelt with the system's separator. */
  g_assert_cmpstr (g_strdelimit (text, G_DIR_SEPARATOR_S, '/'), ==,
                   g_strdelimit (wanted, G_DIR_SEPARATOR_S, '/'));
}

static void
test_urls (void)
{
  static const char *const cases[][2] = {
    { "redis://cache", "host=cache" },
    { " REDISS://u:p@cache:6380/2\r\n",
      "host=cache port=6380 username=u database=2 tls=yes password=p" },
    { "redis://:a%40b@[::1]:7000/", "host=::1 port=7000 password=a@b" },
    { "redis://cache?ssl=1", "host=cache tls=yes" },
    { "redis://cache?tls=require", "host=cache tls=yes" },
    { "redis://cache?ssl=False", "host=cache" },
    { "redis://only@cache", "host=cache password=only" },
    { "redis://:p@ss/w#r?d:100%@cache/1", "host=cache database=1 password=p@ss/w#r?d:100%" },
    { "valkey://cache?db=4&password=x", "host=cache database=4 password=x" },
    { "redis://cache?password=p@ss", "host=cache password=p@ss" },
    { "unix:///run/a@b.sock?db=3", "socket_path=/run/a@b.sock database=3" },
    { "unix://:p@/run/r.sock", "socket_path=/run/r.sock password=p" },
    { "redis-sentinel://p@a,b:5000/1#main",
      "host=a port=26379 seeds=b:5000 database=1 sentinel_master=main password=p" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (KgProfile) profile = kg_profile_new_from_url (cases[i][0], &error);

      g_assert_no_error (error);
      test_assert_profile (profile, cases[i][1]);
    }
}

static void
test_bad_urls_keep_their_secret (void)
{
  static const char *const urls[] = {
    "",
    "hunter2",
    "http://:hunter2@cache",
    "redis://:hunter2@",
    "redis://:hunter2@cache:99999",
    "redis://:hunter2@cache/x",
    "redis://user:hunter2",
    "redis-sentinel://hunter2@a",
    "unix://",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (urls); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (kg_profile_new_from_url (urls[i], &error));
      g_assert_null (strstr (error->message, "hunter2"));
    }
}

static KgProfile *
parse_options (const char *dictionary, gboolean *save, GError **error)
{
  g_autoptr (GVariant) value =
      g_variant_parse (G_VARIANT_TYPE_VARDICT, dictionary, NULL, NULL, NULL);
  g_autoptr (GVariantDict) options = g_variant_dict_new (value);

  return kg_profile_new_from_options (options, "/project", save, error);
}

static void
test_options (void)
{
  g_autoptr (GError) error = NULL;
  gboolean save;
  g_autoptr (KgProfile) profile = parse_options (
      "{'host': <'s1'>, 'port': <'26379'>, 'auth': <'a'>, 'sentinel-master-name': <'main'>,"
      " 'sentinel-node-password': <'b'>, 'ssh-host': <'jump'>, 'ssh-private-key': <'keys/id'>,"
      " 'readonly': <true>, 'separator': <''>, 'ssl-ca': <'/ca.pem'>, 'save': <true>}",
      &save, &error);

  test_assert_profile (profile, "separator= read_only=yes host=s1 port=26379 sentinel_master=main "
                                "tls=yes tls_ca_file=/ca.pem ssh_host=jump ssh_auth=key "
                                "ssh_key_file=/project/keys/id password=b sentinel-password=a");
  g_assert_true (save);
  g_assert_null (parse_options ("{'port': <'7000'>}", &save, &error));
  g_assert_no_error (error);
  g_assert_null (parse_options ("{'auth': <'x'>}", &save, &error));
  g_assert_cmpstr (error->message, ==, "--auth needs --host");
  g_clear_error (&error);
  g_assert_null (parse_options ("{'host': <'a'>, 'port': <'0'>}", &save, NULL));
  g_assert_null (parse_options ("{'host': <'a'>, 'port': <'70000'>}", &save, &error));
  g_assert_nonnull (strstr (error->message, "65535"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/profiles/urls", test_urls);
  g_test_add_func ("/profiles/bad-urls-keep-their-secret", test_bad_urls_keep_their_secret);
  g_test_add_func ("/profiles/options", test_options);
  test_add_store_tests ();
  test_add_import_tests ();
  return g_test_run ();
}
