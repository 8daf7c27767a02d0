#include "connections/kg-profile-transfer.h"
#include "test-connections.h"

static void
import (Sidebar *sidebar, const char *path)
{
  kg_profile_transfer_import (sidebar->list, sidebar->store);
  test_ui_choose_file (path);
}

static guint
count_saved (Sidebar *sidebar)
{
  return g_list_model_get_n_items (G_LIST_MODEL (sidebar->store));
}

static void
test_import_merges (Sidebar *sidebar)
{
  const char *path = g_test_get_filename (G_TEST_DIST, "app/profiles/data/tiny-rdm.zip", NULL);
  g_autoptr (KgProfile) mine = test_profile_new (7000);
  guint count;

  mine->name = g_strdup ("mine");
  g_assert_true (kg_profile_store_save (sidebar->store, mine, NULL));
  import (sidebar, path);
  test_ui_wait_for (NULL, "Import from Tiny RDM");
  test_ui_screenshot ("import");
  g_assert_cmpuint (count_saved (sidebar), ==, 1);
  test_ui_click (NULL, "Import");
  test_ui_wait_for (NULL, "Imported Without a Keyring");
  test_ui_click (NULL, "Close");
  count = count_saved (sidebar);
  g_assert_cmpuint (count, >, 2);
  g_assert_nonnull (kg_profile_store_lookup (sidebar->store, mine->id));

  import (sidebar, path);
  test_ui_wait_for (NULL, "Already saved*");
  g_assert_false (gtk_widget_is_sensitive (test_ui_find (NULL, "Import")));
  test_ui_click (NULL, "Cancel");
  g_assert_cmpuint (count_saved (sidebar), ==, count);

  import (sidebar, g_test_get_filename (G_TEST_DIST, "meson.build", NULL));
  test_ui_wait_for (NULL, "Nothing Was Imported");
}

static void
test_export (Sidebar *sidebar)
{
  g_autoptr (KgProfile) profile = test_profile_new (7000);

  profile->name = g_strdup ("staging");
  kg_profile_set_secret (profile, KG_SECRET_PASSWORD, "hunter2");
  g_assert_true (kg_profile_store_save (sidebar->store, profile, NULL));
  for (int with_secrets = 0; with_secrets <= 1; with_secrets++)
    {
      g_autofree char *path = g_strdup_printf ("%s/export-%d.json", sidebar->folder, with_secrets);

      kg_profile_transfer_export (sidebar->list, sidebar->store);
      g_assert_false (gtk_widget_is_focus (gtk_widget_get_ancestor (
          test_ui_wait_for (NULL, "Include passwords*"), GTK_TYPE_CHECK_BUTTON)));
      if (with_secrets)
        test_ui_click (NULL, "Include passwords*");
      else
        test_ui_screenshot ("export");
      test_ui_click (NULL, "Export…");
      test_ui_choose_file (path);
      test_ui_wait_until (test_file_holds (path, "staging"));
      g_assert_cmpint (test_file_holds (path, "hunter2"), ==, with_secrets);
    }
}

void
test_add_transfer_tests (void)
{
  test_sidebar_add ("/transfer/import-merges", test_import_merges);
  test_sidebar_add ("/transfer/export", test_export);
}
