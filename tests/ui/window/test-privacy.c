/* Whatever the umask, only the user can read what Keyglass writes. */

#include "test-main.h"

#include "kg-formatter.h"
#include "kg-instance-admin.h"
#include "shell/kg-preferences.h"
#include "test-node.h"

#include <glib/gstdio.h>

/* Returns how many files there are. */
static guint
assert_private (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  guint count = folder == NULL;
  const char *name;
  GStatBuf status;

  if (g_stat (path, &status) != 0)
    return 0;
  if ((status.st_mode & 077) != 0)
    g_error ("%s has the mode %o", path, status.st_mode & 0777);
  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);

      count += assert_private (child);
    }
  return count;
}

static guint
assert_own_folder_private (const char *base, const char *name)
{
  g_autofree char *path = g_build_filename (base, "keyglass", name, NULL);

  return assert_private (path);
}

/* The RDB file replaces one that anyone can read. */
static void
export_data (TestWindow *window, KgInstance *instance, GFile *snapshot)
{
  g_autofree char *keys = g_build_filename (window->folder, "keys.jsonl", NULL);
  g_autoptr (GAsyncResult) result = NULL;

  g_assert_true (g_file_set_contents (g_file_peek_path (snapshot), "public", -1, NULL));
  kg_instance_export_async (instance, "PORTABLE", snapshot, test_store_result, &result);
  g_assert_true (kg_instance_export_finish (instance, test_await (&result), NULL));

  test_ui_wait_for (test_window_wait_for_browser (window), "card");
  gtk_widget_activate_action (test_window_wait_for_browser (window), "browser.export-all", NULL);
  test_ui_wait_for (NULL, "Export 1 Key*");
  test_ui_click (NULL, "Export…");
  test_ui_choose_file (keys);
  test_ui_wait_for (NULL, "Exported 1 key");
}

static void
test_files_are_private (void)
{
  mode_t usual = umask (0);
  g_autoptr (TestWindow) window = test_window_new ();
  KgInstance *instance = test_window_start_instance (window, "Local");
  guint16 port = kg_instance_get_port (instance);
  g_autoptr (KgProfile) profile = test_profile_new (port);
  g_autoptr (KgPreferences) preferences = kg_preferences_new ();
  g_autoptr (GPtrArray) formatters = g_ptr_array_new ();
  g_autofree char *formatters_path = kg_formatters_dup_default_path ();
  g_autoptr (GFile) snapshot = g_file_new_build_filename (window->folder, "shop.rdb", NULL);

  test_node_tell (port, NULL, "SET card 4111");
  test_node_tell (port, NULL, "KEYGLASS CHECKPOINT SAVE first");
  test_node_tell (port, NULL, "SAVE");
  gtk_widget_activate_action (GTK_WIDGET (window->window), "win.refresh", NULL);
  export_data (window, instance, snapshot);
  g_assert_true (kg_profile_store_save (window->profiles, profile, NULL));
  g_object_set (preferences, "zoom", KG_ZOOM_MAX, NULL);
  g_object_set (preferences, "zoom", KG_ZOOM_NORMAL, NULL);
  g_assert_true (kg_formatters_save (formatters, formatters_path, NULL));
  open_key (window, "card");
  gtk_widget_activate_action (GTK_WIDGET (window->window), "win.tool", "s", "console");
  test_ui_type (window->window, "Command", "GET card");
  test_ui_click (window->window, "Run");
  test_ui_wait_until (assert_own_folder_private (g_get_user_state_dir (), "history") > 0);
  kg_window_open_snapshot (window->window, snapshot);
  test_ui_wait_for (window->window, "A read-only copy*");

  g_assert_cmpuint (assert_private (window->folder), >=, 8);
  g_assert_cmpuint (assert_own_folder_private (g_get_user_config_dir (), NULL), >=, 2);
  g_assert_cmpuint (assert_own_folder_private (g_get_user_data_dir (), NULL), >=, 1);
  assert_own_folder_private (g_get_user_state_dir (), NULL);
  assert_own_folder_private (g_get_user_cache_dir (), NULL);
  umask (usual);
}

void
add_privacy_tests (void)
{
  g_test_add_func ("/privacy/files", test_files_are_private);
}
