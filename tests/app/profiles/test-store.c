#include "kg-profile-private.h"
#include "kg-profile-store.h"
#include "test-process.h"
#include "test-profiles.h"

#include <glib/gstdio.h>

typedef struct
{
  TestFolder *folder;
  char *path;
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer data)
{
  fixture->folder = test_folder_new ();
  fixture->path = g_build_filename (fixture->folder, "connections.json", NULL);
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  test_folder_free (fixture->folder);
  g_free (fixture->path);
}

static void
add (KgProfileStore *store, const char *id, const char *group)
{
  g_autoptr (KgProfile) profile = kg_profile_new ();

  kg_profile_set_text (&profile->id, id);
  kg_profile_set_text (&profile->group, group);
  g_assert_true (kg_profile_store_save (store, profile, NULL));
}

static void
assert_stored_ids (Fixture *fixture, const char *expected)
{
  g_autoptr (KgProfileStore) store = kg_profile_store_new (fixture->path);
  g_autoptr (GString) ids = g_string_new (NULL);

  g_assert_no_error (kg_profile_store_get_problem (store));
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (store)); i++)
    {
      g_autoptr (KgProfile) profile = g_list_model_get_item (G_LIST_MODEL (store), i);

      g_string_append (ids, profile->id);
    }
  g_assert_cmpstr (ids->str, ==, expected);
}

static void
assert_contents (const char *path, const char *expected)
{
  g_autofree char *contents = NULL;

  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));
  g_assert_cmpstr (contents, ==, expected);
}

static KgProfile *
new_profile_with_everything (void)
{
  KgProfile *profile = kg_profile_new ();

  for (const KgSetting *setting = kg_profile_settings; setting->name != NULL; setting++)
    {
      if (setting->kind == KG_SETTING_TEXT)
        kg_profile_set_text (&KG_SETTING_OF (char *, profile, setting), " 名 '/\"\\\n\t\1[{ 🙂");
      else if (setting->kind == KG_SETTING_LIST)
        profile->seeds = g_strsplit ("a:1 b:2", " ", -1);
      else if (setting->kind == KG_SETTING_TABLE)
        g_hash_table_insert (KG_SETTING_OF (GHashTable *, profile, setting), g_strdup ("1"),
                             g_strdup ("一"));
      else
        KG_SETTING_OF (int, profile, setting) = 1;
    }
  profile->separator[0] = '\0';
  for (KgSecret secret = 0; secret < KG_N_SECRETS; secret++)
    kg_profile_set_secret (profile, secret, "hunter2");
  return profile;
}

static void
test_keeps_all_but_secrets (Fixture *fixture, gconstpointer data)
{
  g_autoptr (KgProfileStore) store = kg_profile_store_new (fixture->path);
  g_autoptr (KgProfileStore) reopened = NULL;
  g_autoptr (KgProfile) profile = new_profile_with_everything ();
  g_autoptr (KgProfile) without_secrets = kg_profile_copy (profile);
  g_autofree char *contents = NULL, *expected = NULL;
  GStatBuf status;

  g_assert_true (kg_profile_store_save (store, profile, NULL));
  g_file_get_contents (fixture->path, &contents, NULL, NULL);
  g_assert_null (strstr (contents, "hunter2"));
  g_stat (fixture->path, &status);
#ifdef G_OS_UNIX
  g_assert_cmpint (status.st_mode & 0777, ==, 0600);
#endif

  for (KgSecret secret = 0; secret < KG_N_SECRETS; secret++)
    g_clear_pointer (&without_secrets->secrets[secret], g_free);
  expected = test_describe_profile (without_secrets);
  reopened = kg_profile_store_new (fixture->path);
  g_assert_no_error (kg_profile_store_get_problem (reopened));
  test_assert_profile (kg_profile_store_lookup (reopened, profile->id), expected);
  g_assert_cmpstr (
      kg_profile_get_database_alias (kg_profile_store_lookup (reopened, profile->id), 1), ==, "一");
}

static void
test_order (Fixture *fixture, gconstpointer data)
{
  g_autoptr (KgProfileStore) store = kg_profile_store_new (fixture->path);

  add (store, "a", "one");
  add (store, "b", "two");
  add (store, "c", "one");
  add (store, "d", NULL);
  add (store, "a", "one");
  assert_stored_ids (fixture, "dacb");
  kg_profile_store_move (store, "a", "c", NULL);
  assert_stored_ids (fixture, "dcab");
  kg_profile_store_lower_group (store, "one", NULL);
  assert_stored_ids (fixture, "dbca");
  kg_profile_store_move (store, "a", "b", NULL);
  g_assert_cmpstr (kg_profile_store_lookup (store, "a")->group, ==, "two");
  kg_profile_store_remove (store, "b", NULL);
  assert_stored_ids (fixture, "dac");
}

static void
test_two_processes (Fixture *fixture, gconstpointer data)
{
  g_autoptr (KgProfileStore) first = kg_profile_store_new (fixture->path);
  g_autoptr (KgProfileStore) second = kg_profile_store_new (fixture->path);

  add (first, "a", NULL);
  add (second, "b", NULL);
  add (first, "c", NULL);
  assert_stored_ids (fixture, "abc");
}

static void
test_damaged_file_is_kept (Fixture *fixture, gconstpointer data)
{
  static const char *const cases[][2] = {
    { "{\"version\": 1, \"connections\": [{\"id\": \"a\"", "z" },
    { "", "z" },
    { "[]", "z" },
    { "{\"version\": 1, \"connections\": [7, {\"id\": \"a\"}, {\"id\": \"b\", \"color\": 9}]}",
      "az" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (KgProfileStore) store = NULL;
      g_autofree char *kept = NULL;

      g_file_set_contents (fixture->path, cases[i][0], -1, NULL);
      store = kg_profile_store_new (fixture->path);
      g_assert_error (kg_profile_store_get_problem (store), KG_PROFILE_ERROR,
                      KG_PROFILE_ERROR_DAMAGED);
      kept = g_strdup (strstr (kg_profile_store_get_problem (store)->message, fixture->path));
      kept[strlen (kept) - 1] = '\0';
      add (store, "z", NULL);
      assert_contents (kept, cases[i][0]);
      assert_stored_ids (fixture, cases[i][1]);
    }
}

static void
test_newer_file_is_untouched (Fixture *fixture, gconstpointer data)
{
  static const char newer[] = "{\"version\": 2, \"connections\": {}}";
  g_autoptr (KgProfile) profile = kg_profile_new ();
  g_autoptr (KgProfileStore) store = NULL;
  g_autoptr (GError) error = NULL;

  g_file_set_contents (fixture->path, newer, -1, NULL);
  store = kg_profile_store_new (fixture->path);
  g_assert_error (kg_profile_store_get_problem (store), KG_PROFILE_ERROR, KG_PROFILE_ERROR_TOO_NEW);
  g_assert_false (kg_profile_store_save (store, profile, &error));
  g_assert_null (kg_profile_store_lookup (store, profile->id));
  assert_contents (fixture->path, newer);
}

static void
test_version_1_opens (Fixture *fixture, gconstpointer data)
{
  g_autoptr (KgProfileStore) store = NULL;

  g_file_set_contents (
      fixture->path,
      "\xef\xbb\xbf{\"format\": \"keyglass-connections\", \"version\": 1,\r\n"
      "\"connections\": [{\"id\": \"a\", \"host\": \"h\", \"port\": 1, \"color\": \"red\","
      "\"production\": true, \"secrets\": {\"password\": null}}]}",
      -1, NULL);
  store = kg_profile_store_new (fixture->path);
  test_assert_profile (kg_profile_store_lookup (store, "a"),
                       "color=red production=yes host=h port=1 password=?");
}

void
test_add_store_tests (void)
{
  g_test_add ("/store/keeps-all-but-secrets", Fixture, NULL, set_up, test_keeps_all_but_secrets,
              tear_down);
  g_test_add ("/store/order", Fixture, NULL, set_up, test_order, tear_down);
  g_test_add ("/store/two-processes", Fixture, NULL, set_up, test_two_processes, tear_down);
  g_test_add ("/store/damaged-file-is-kept", Fixture, NULL, set_up, test_damaged_file_is_kept,
              tear_down);
  g_test_add ("/store/newer-file-is-untouched", Fixture, NULL, set_up, test_newer_file_is_untouched,
              tear_down);
  g_test_add ("/store/version-1-opens", Fixture, NULL, set_up, test_version_1_opens, tear_down);
}
