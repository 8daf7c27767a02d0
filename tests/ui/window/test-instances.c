#include "test-main.h"

#include "keyglass-engine.h"
#include "test-node.h"

#include <glib/gstdio.h>

static void
activate (TestWindow *window, const char *action)
{
  g_assert_true (gtk_widget_activate_action (GTK_WIDGET (window->window), action, NULL));
}

static KgInstance *
wait_for_running (TestWindow *window, guint position)
{
  test_window_wait_for_browser (window);
  return kg_instance_store_get (window->instances, position);
}

static void
test_busy_port (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (TestWindow) window = test_window_new ();
  g_autoptr (KgInstanceSettings) settings = kg_instance_settings_new ("Local");
  KgInstance *instance;

  settings->port = redis->port;
  kg_instance_store_add (window->instances, settings, NULL);
  test_ui_click (window->window, "Start Local Server");
  test_ui_wait_for (window->window, "Could not start");
  test_ui_wait_for (window->window, "Another program is using port *");
  test_ui_screenshot ("instance-busy");
  test_ui_click (window->window, "Use Port *");
  instance = wait_for_running (window, 0);
  g_assert_cmpint (kg_instance_get_port (instance), >, redis->port);
  g_assert_cmpint (kg_instance_get_settings (instance)->port, ==, kg_instance_get_port (instance));
}

/* As when keyglass-server runs in the data folder. */
static void
test_locked_folder (void)
{
  g_autoptr (TestWindow) window = test_window_new ();
  KgInstance *instance = test_window_start_instance (window, "Local");
  g_autofree char *data = g_build_filename (kg_instance_get_folder (instance), "data", NULL);
  g_autoptr (KgeFolderLock) lock = NULL;

  test_ui_click (window->window, "Stop Server");
  test_ui_wait_for (window->window, "Stopped");
  lock = kge_folder_lock_take (data, NULL);
  g_assert_nonnull (lock);
  test_ui_click (window->window, "Start Server");
  test_ui_wait_for (window->window, "Another server is using this data folder.*");
  test_ui_screenshot ("instance-locked-folder");
}

static void
test_settings_and_data_last (void)
{
  g_autoptr (TestWindow) window = test_window_new ();
  g_autoptr (KgProfile) stranger = NULL;
  KgInstance *instance;

  activate (window, "win.new-instance");
  test_ui_type (NULL, "Name", "<Cache> & co");
  test_ui_type (NULL, "Port (*", "70000");
  test_ui_click (NULL, "Create");
  test_ui_wait_for (NULL, "The port must be*");
  test_ui_type (NULL, "Port (*", "");
  test_ui_type (NULL, "Password (*", "it's");
  test_ui_type (NULL, "Memory Limit*", "64");
  test_ui_screenshot ("instance-settings");
  test_ui_click (NULL, "Create");
  instance = wait_for_running (window, 0);
  test_ui_wait_for (window->window, "*-a '••••••'*");
  stranger = test_profile_new (kg_instance_get_port (instance));
  g_assert_null (test_session_try_open (stranger, NULL));
  g_assert_true (
      test_node_says (kg_instance_get_port (instance), "it's", "CONFIG GET maxmemory", "64000000"));
  test_node_tell (kg_instance_get_port (instance), "it's", "SET kept yes");

  /* There is no keyring, so the password is asked for; the server never starts without one. */
  test_window_reopen (window);
  test_ui_click (window->window, "Start Server");
  test_ui_click (window->window, "Enter Password…");
  test_ui_type (NULL, "Password", "again");
  test_ui_click (NULL, "Start");
  wait_for_running (window, 0);
  wait_for_value (open_key (window, "kept"), "yes");

  test_ui_click (window->window, "Stop Server");
  test_ui_wait_for (window->window, "Stopped");
  test_ui_screenshot ("instance-stopped");
  test_ui_click (window->window, "Delete…");
  test_ui_click (NULL, "Delete");
  test_ui_wait_for (window->window, "Welcome to Keyglass");
  test_window_reopen (window);
  g_assert_null (kg_instance_store_get (window->instances, 0));
}

static void
restart_with (TestWindow *window, KgInstance *instance, KgPersistence persistence)
{
  g_autoptr (KgInstanceSettings) settings =
      kg_instance_settings_copy (kg_instance_get_settings (instance));

  settings->persistence = persistence;
  g_assert_true (kg_instance_set_settings (instance, settings, NULL));
  test_ui_click (window->window, "Stop Server");
  test_ui_click (window->window, "Start Server");
  wait_for_running (window, 0);
}

static void
test_changing_persistence_loses_nothing (void)
{
  g_autoptr (TestWindow) window = test_window_new ();
  KgInstance *instance = test_window_start_instance (window, "Local");

  test_node_tell (kg_instance_get_port (instance), NULL, "RPUSH log a");
  restart_with (window, instance, KG_PERSISTENCE_SNAPSHOTS);
  test_node_tell (kg_instance_get_port (instance), NULL, "RPUSH log b");
  restart_with (window, instance, KG_PERSISTENCE_NONE);
  test_node_tell (kg_instance_get_port (instance), NULL, "RPUSH log unsaved");
  restart_with (window, instance, KG_PERSISTENCE_EVERY_WRITE);
  g_assert_true (
      test_node_says (kg_instance_get_port (instance), NULL, "LRANGE log 0 -1", "[a, b]"));
}

static void
test_from_config (void)
{
  g_autoptr (TestWindow) window = test_window_new ();
  g_autofree char *path = g_build_filename (window->folder, "redis.conf", NULL);

  test_write_file (window->folder, "redis.conf", "port %u\nmaxmemroy 1gb\n", test_free_port ());
  activate (window, "win.open-config");
  test_ui_choose_file (path);
  test_ui_wait_for (NULL, "A setting of the server is wrong*");
  test_ui_wait_for (NULL, "*maxmemroy*");
  test_ui_screenshot ("instance-bad-setting");
  test_ui_click (NULL, "Close");

  test_write_file (window->folder, "redis.conf",
                   "port %u\r\ndatabases 2\r\nDir /no/such/folder\r\nlogfile /no/such/log\r\n"
                   "pidfile /no/such/pid\r\nunixsocket /no/such/socket\r\n",
                   test_free_port ());
  activate (window, "win.open-config");
  test_ui_choose_file (path);
  g_assert_true (test_node_says (kg_instance_get_port (wait_for_running (window, 0)), NULL,
                                 "SELECT 2", "ERR"));
  g_assert_true (test_node_says (kg_instance_get_port (wait_for_running (window, 0)), NULL,
                                 "CONFIG REWRITE", "without a config file"));
}

static void
test_checkpoints (void)
{
  g_autoptr (TestWindow) window = test_window_new ();
  guint16 port = kg_instance_get_port (test_window_start_instance (window, "Local"));
  g_autoptr (KgDatabase) application = test_database_open (port);

  test_run (application, "SET stock 10");
  test_ui_click (window->window, "Save Checkpoint…");
  test_ui_type (NULL, "Checkpoint name", "<fresh> 库存");
  test_ui_click (NULL, "Save");
  test_ui_wait_for (window->window, "<fresh> 库存");
  test_run (application, "MSET stock 0 sold 10");

  test_ui_click (window->window, "Make Read-Only");
  test_ui_click (window->window, "Roll Back");
  test_ui_wait_for (NULL, "This connection is read-only*");
  test_ui_screenshot ("instance-locked-rollback");
  test_assert_reply (application, "GET stock", "0");
  test_ui_click (window->window, "Allow Writes");

  test_ui_click (window->window, "Roll Back");
  test_ui_wait_for (window->window, "1 key");
  test_assert_reply (application, "MGET stock sold", "[10, (nil)]");
  test_ui_click (NULL, "Undo");
  test_ui_wait_for (window->window, "2 keys");
  test_assert_reply (application, "GET stock", "0");
}

static gboolean
shows_its_start (GtkWidget *view)
{
  GdkRectangle visible;

  gtk_text_view_get_visible_rect (GTK_TEXT_VIEW (view), &visible);
  return visible.height > 0 && visible.y <= 0;
}

static void
test_export_and_open_snapshot (void)
{
  g_autoptr (TestWindow) window = test_window_new ();
  g_autofree char *path = g_build_filename (window->folder, "shop.rdb", NULL);
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;
  gsize size, size_after;
  GStatBuf status;

  test_node_tell (kg_instance_get_port (test_window_start_instance (window, "Local")), NULL,
                  "SET exported yes");
  test_ui_click (window->window, "Export…");
  test_ui_wait_for (NULL, "Any server");
  test_ui_screenshot ("instance-export");
  test_ui_click (NULL, "Continue");
  test_ui_choose_file (path);
  test_ui_wait_for (NULL, "Exported");
  g_assert_true (g_file_get_contents (path, &before, &size, NULL));
  g_assert_cmpint (g_stat (path, &status), ==, 0);
  g_assert_cmpint (status.st_mode & 077, ==, 0);

  activate (window, "win.open-snapshot");
  test_ui_choose_file (path);
  test_ui_wait_for (window->window, "A read-only copy*");
  test_ui_wait_until (shows_its_start (test_ui_wait_for (window->window, "Server log")));
  wait_for_value (open_key (window, "exported"), "yes");
  g_assert_false (gtk_widget_is_sensitive (test_ui_wait_for (window->window, "Allow Writes")));
  test_ui_screenshot ("instance-snapshot");
  test_ui_click (window->window, "Close File");
  test_ui_wait_for_none (window->window, "shop.rdb");
  g_assert_true (g_file_get_contents (path, &after, &size_after, NULL));
  g_assert_cmpmem (before, size, after, size_after);

  g_assert_true (g_file_set_contents (path, before, size - 12, NULL));
  activate (window, "win.open-snapshot");
  test_ui_choose_file (path);
  test_ui_wait_for (window->window, "*shop.rdb is damaged*");
  test_ui_wait_for (window->window, "A data file is damaged*");
  test_ui_screenshot ("instance-damaged");
}

static void
test_snapshot_with_a_module (void)
{
  /* The key "m" of a module's type, with no contents; then the string "a"; no checksum. */
  static const char data[] = "REDIS0009\xFE\x00\x07\x01m\x81\x45\xE2\x52\x38\xDF\x91\x2C\x03\x00"
                             "\x00\x01\x61\x01\x31\xFF\x00\x00\x00\x00\x00\x00\x00\x00";
  g_autoptr (TestWindow) window = test_window_new ();
  g_autoptr (GFile) file = g_file_new_build_filename (window->folder, "stack.rdb", NULL);

  g_assert_true (g_file_set_contents (g_file_peek_path (file), data, sizeof data - 1, NULL));
  kg_window_open_snapshot (window->window, file);
  test_ui_wait_for (window->window, "The data holds a type that*");
  test_ui_screenshot ("instance-unsupported");
  test_ui_click (window->window, "Load the Other Keys");
  test_ui_wait_for (window->window, "1 key");
}

static void
test_quit_when_saving_fails (void)
{
  g_autoptr (TestWindow) window = test_window_new ();
  KgInstance *instance = test_window_start_instance (window, "Local");

  restart_with (window, instance, KG_PERSISTENCE_SNAPSHOTS);
  test_node_tell (kg_instance_get_port (instance), NULL, "SET unsaved 1");
  test_folder_free (g_build_filename (kg_instance_get_folder (instance), "data", NULL));
  test_write_file (kg_instance_get_folder (instance), "data", "in the way");
  gtk_window_close (GTK_WINDOW (window->window));
  test_ui_wait_for (NULL, "“Local” Could Not Save Its Data");
  test_ui_wait_for (NULL, "The newest changes may not be on disk.\nCannot *");
  test_ui_screenshot ("instance-unsaved");
  test_ui_click (NULL, "Cancel");
  g_assert_true (test_node_says (kg_instance_get_port (instance), NULL, "GET unsaved", "1"));

  gtk_window_close (GTK_WINDOW (window->window));
  test_ui_click (NULL, "Quit Without Saving");
  test_ui_wait_until (window->window == NULL);
}

static void
test_quit_asks_about_applications (void)
{
  g_autoptr (TestWindow) window = test_window_new ();
  KgInstance *instance = test_window_start_instance (window, "Local");
  g_autoptr (KgDatabase) application = test_database_open (kg_instance_get_port (instance));
  g_autoptr (KgDatabase) own = kg_database_new_dedicated (kg_database_get_session (application), 0);

  test_run (own, "CLIENT SETNAME shop");
  gtk_window_close (GTK_WINDOW (window->window));
  test_ui_wait_for (NULL, "“Local” will stop, and it has 1 connection*");
  test_ui_screenshot ("instance-quit");
  test_ui_click (NULL, "Cancel");
  test_assert_reply (own, "PING", "PONG");

  gtk_window_close (GTK_WINDOW (window->window));
  test_ui_click (NULL, "Quit");
  test_ui_wait_until (window->window == NULL);
  g_assert_cmpint (kg_instance_get_state (instance), ==, KG_INSTANCE_STOPPED);
}

static void
test_shutdown_keeps_unsaved_changes (void)
{
  g_autoptr (TestWindow) window = test_window_new ();
  KgInstance *instance = test_window_start_instance (window, "Local");
  guint16 port = kg_instance_get_port (instance);
  GtkWidget *page;

  kg_instance_override_port (instance, port);
  test_node_tell (port, NULL, "SET draft old");
  page = open_key (window, "draft");
  edit_value (page, "old", "new");
  test_shell_run (window->folder, "redis-cli -p %u SHUTDOWN", port);
  test_ui_wait_until (kg_instance_get_state (instance) == KG_INSTANCE_STOPPED);
  test_ui_click (window->window, "Retry Now");
  test_ui_wait_for_none (window->window, "Connection lost*");
  test_ui_click (page, "Save");
  test_ui_wait_until (test_node_says (port, NULL, "GET draft", "new"));
}

/* The folder lock holds between two stores of one process as it does between processes. */
static void
test_running_elsewhere (gconstpointer persistence)
{
  g_autoptr (TestWindow) window = test_window_new ();
  g_autoptr (KgInstanceSettings) settings = kg_instance_settings_new ("Shop");
  g_autoptr (KgInstanceStore) other_store = NULL;
  g_autofree char *instances = NULL;
  KgInstance *here, *there;

  settings->port = 0;
  settings->persistence = GPOINTER_TO_INT (persistence);
  here = kg_instance_store_add (window->instances, settings, NULL);
  instances = g_path_get_dirname (kg_instance_get_folder (here));
  other_store = kg_instance_store_new (instances);
  there = kg_instance_store_get (other_store, 0);
  settings->max_memory_mb = 64;
  g_assert_true (kg_instance_set_settings (there, settings, NULL));
  kg_instance_start (there);
  test_ui_wait_until (kg_instance_get_state (there) == KG_INSTANCE_RUNNING);

  kg_window_show_instance (window->window, here);
  test_ui_click (window->window, "Delete…");
  test_ui_click (NULL, "Delete");
  test_ui_wait_for (NULL, "This server is running in another Keyglass*");
  test_ui_click (NULL, "Close");
  g_assert_false (kg_instance_set_settings (here, kg_instance_get_settings (here), NULL));
  test_ui_click (window->window, "Start Server");
  test_ui_wait_for (window->window, "Running elsewhere");
  test_ui_screenshot ("instance-elsewhere");
  g_assert_null (test_ui_find (window->window, "Delete…"));
  g_assert_null (test_ui_find (window->window, "Server Settings"));

  /* Once it is free, it starts with the settings that the other one saved. */
  kg_instance_stop (there, FALSE);
  test_ui_wait_until (kg_instance_get_state (there) == KG_INSTANCE_STOPPED);
  test_ui_click (window->window, "Start Server");
  g_assert_true (test_node_says (kg_instance_get_port (wait_for_running (window, 0)), NULL,
                                 "CONFIG GET maxmemory", "64000000"));

  /* A deleted instance must not come back as data that no settings name. */
  test_ui_click (window->window, "Delete…");
  test_ui_click (NULL, "Delete");
  test_ui_wait_for (window->window, "Welcome to Keyglass");
  kg_instance_start (there);
  g_assert_nonnull (kg_instance_get_error (there));
  g_assert_false (g_file_test (kg_instance_get_folder (there), G_FILE_TEST_EXISTS));
  g_assert_true (kg_instance_store_remove (other_store, there, NULL));
}

static void
test_escape_asks (void)
{
  g_autoptr (TestWindow) window = test_window_new ();

  gtk_widget_activate_action (GTK_WIDGET (window->window), "win.new-instance", NULL);
  test_ui_wait_for (NULL, "Create");
  test_ui_press ("S h o p Escape");
  test_ui_click (NULL, "Discard");
  test_ui_wait_for_none (NULL, "Create");
  g_assert_null (kg_instance_store_get (window->instances, 0));
}

void
add_instance_tests (void)
{
  g_test_add_func ("/instances/busy-port", test_busy_port);
  g_test_add_data_func ("/instances/elsewhere/storing",
                        GINT_TO_POINTER (KG_PERSISTENCE_EVERY_WRITE), test_running_elsewhere);
  g_test_add_data_func ("/instances/elsewhere/not-storing", GINT_TO_POINTER (KG_PERSISTENCE_NONE),
                        test_running_elsewhere);
  g_test_add_func ("/instances/locked-folder", test_locked_folder);
  g_test_add_func ("/instances/escape-asks", test_escape_asks);
  g_test_add_func ("/instances/from-config", test_from_config);
  g_test_add_func ("/instances/quit-asks-about-applications", test_quit_asks_about_applications);
  g_test_add_func ("/instances/stored/settings-and-data-last", test_settings_and_data_last);
  g_test_add_func ("/instances/stored/changing-persistence",
                   test_changing_persistence_loses_nothing);
  g_test_add_func ("/instances/stored/snapshot-with-a-module", test_snapshot_with_a_module);
  g_test_add_func ("/instances/stored/quit-when-saving-fails", test_quit_when_saving_fails);
  g_test_add_func ("/instances/stored/checkpoints", test_checkpoints);
  g_test_add_func ("/instances/stored/export-and-open-snapshot", test_export_and_open_snapshot);
  g_test_add_func ("/instances/stored/shutdown-keeps-unsaved", test_shutdown_keeps_unsaved_changes);
}
