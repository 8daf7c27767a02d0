/* What the next run finds. */

#include "test-main.h"

#include "editors/kg-key-page.h"
#include "kg-private-file.h"
#include "test-node.h"

#include <glib/gstdio.h>

static char *
dup_path (void)
{
  return g_build_filename (g_get_user_state_dir (), "keyglass", "window.ini", NULL);
}

static char *
dup_state (void)
{
  g_autofree char *path = dup_path ();
  char *text;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

/* With @state as its file, or none for NULL. */
static TestWindow *
new_window (const char *state)
{
  TestWindow *window = test_window_new ();
  g_autofree char *path = dup_path ();

  g_unlink (path);
  g_assert_true (state == NULL || kg_private_file_write (path, state, NULL));
  window->remembers = TRUE;
  test_window_reopen (window);
  return window;
}

static void
show_saved (TestWindow *window, guint16 port, gboolean is_production)
{
  g_autoptr (KgProfile) profile = test_profile_new (port);

  kg_profile_set_text (&profile->name, "shop");
  profile->production = is_production;
  g_assert_true (kg_profile_store_save (window->profiles, profile, NULL));
  kg_window_show_profile (window->window, profile);
  test_window_wait_for_browser (window);
}

static void
open_tool (TestWindow *window, const char *id)
{
  gtk_widget_activate_action (GTK_WIDGET (window->window), "win.tool", "s", id);
}

static GtkWidget *
wait_for_page (TestWindow *window)
{
  test_ui_wait_until (test_ui_find_type (window->window, KG_TYPE_KEY_PAGE) != NULL);
  return test_ui_find_type (window->window, KG_TYPE_KEY_PAGE);
}

static void
select_tab (TestWindow *window, int position)
{
  AdwTabView *view = ADW_TAB_VIEW (test_ui_find_type (window->window, ADW_TYPE_TAB_VIEW));

  adw_tab_view_set_selected_page (view, adw_tab_view_get_nth_page (view, position));
}

static void
test_tabs (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (TestWindow) window = new_window (NULL);
  g_autofree char *path = dup_path ();
  g_autofree char *state = NULL;
  GStatBuf status;

  test_run (database, "HSET gone a 1");
  test_run (database, "SET \"\\xac\\xed\\x00\\x05t\\x00\\x03a;b\" first");
  test_run (database, "MOVE \"\\xac\\xed\\x00\\x05t\\x00\\x03a;b\" 2");
  show_saved (window, redis->port, FALSE);
  open_key (window, "gone");
  open_tool (window, "console");
  test_ui_type (window->window, "Command", "INCR runs");
  test_ui_click (window->window, "Run");
  wait_for_reply (database, "GET runs", "1");
  gtk_widget_activate_action (GTK_WIDGET (window->window), "win.database", "i", 2);
  edit_value (open_key (window, "a;b"), "first", "unsaved");
  test_run (database, "DEL gone");

  test_window_reopen (window);
  wait_for_value (wait_for_page (window), "first");
  test_ui_wait_for (window->window, "db2");
  test_ui_wait_for (window->window, "db0 · gone");
  select_tab (window, 2);
  test_ui_wait_for (window->window, "No Such Key");
  test_ui_screenshot ("window-restored");
  select_tab (window, 1);
  test_ui_wait_for (window->window, "Run");
  test_assert_reply (database, "GET runs", "1");

  state = dup_state ();
  g_assert_null (strstr (state, "INCR"));
  g_assert_cmpint (g_stat (path, &status), ==, 0);
  g_assert_cmpint (status.st_mode & 0777, ==, 0600);
}

static void
recolor_first_profile (TestWindow *window)
{
  g_autoptr (KgProfile) saved = g_list_model_get_item (G_LIST_MODEL (window->profiles), 0);
  g_autoptr (KgProfile) edited = kg_profile_copy (saved);

  edited->color = KG_COLOR_RED;
  g_assert_true (kg_profile_store_save (window->profiles, edited, NULL));
}

static void
test_production_waits (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (TestWindow) window = new_window (NULL);

  test_fill (database, "user:", 5000);
  test_run (database, "SET note hello");
  show_saved (window, redis->port, TRUE);
  test_ui_click (window->window, "Allow Writes");
  test_ui_click (NULL, "Unlock");
  open_key (window, "note");

  test_window_reopen (window);
  test_ui_wait_for (window->window, "Not Connected");
  test_ui_screenshot ("window-production-waits");
  recolor_first_profile (window);
  g_assert_nonnull (test_ui_find (window->window, "Not Connected"));
  g_assert_null (test_ui_find_type (window->window, ADW_TYPE_TAB_VIEW));
  test_ui_click (window->window, "Connect");
  wait_for_value (wait_for_page (window), "hello");
  test_ui_wait_for (window->window, "Allow Writes");
  test_ui_wait_for (window->window, "Only some keys are loaded");
}

static void
test_server_is_down (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (TestWindow) window = new_window (NULL);

  show_saved (window, redis->port, FALSE);
  open_tool (window, "events");
  test_redis_kill (redis);
  for (int run = 0; run < 2; run++)
    {
      test_window_reopen (window);
      test_ui_wait_for (window->window, "Could Not Connect");
    }
  test_redis_restart (redis);
  test_ui_click (window->window, "Try Again");
  test_ui_wait_for (window->window, "Keyspace Events");
  test_ui_wait_for (window->window, "Primary");
  g_assert_false (test_node_says (redis->port, NULL, "INFO commandstats", "subscribe"));
}

static void
test_local_server (void)
{
  g_autoptr (TestWindow) window = new_window (NULL);
  KgInstance *instance = test_window_start_instance (window, "Local");

  test_node_tell (kg_instance_get_port (instance), NULL, "SET note hello");
  wait_for_value (open_key (window, "note"), "hello");
  gtk_window_close (GTK_WINDOW (window->window));
  test_ui_wait_until (window->window == NULL);

  test_window_reopen (window);
  instance = kg_instance_store_get (window->instances, 0);
  g_assert_cmpint (kg_instance_get_state (instance), ==, KG_INSTANCE_STOPPED);
  kg_instance_start (instance);
  wait_for_value (wait_for_page (window), "hello");
}

static void
test_only_saved_servers (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgProfile) unsaved = test_profile_new (redis->port);
  g_autoptr (KgProfile) saved = NULL;
  g_autoptr (TestWindow) window = new_window (NULL);
  g_autofree char *state = NULL;

  show_saved (window, redis->port, FALSE);
  test_window_reopen (window);
  saved = g_list_model_get_item (G_LIST_MODEL (window->profiles), 0);
  g_assert_true (kg_profile_store_remove (window->profiles, saved->id, NULL));
  kg_window_show_profile (window->window, unsaved);
  test_window_wait_for_browser (window);

  test_window_reopen (window);
  test_ui_wait_for (window->window, "Welcome to Keyglass");
  state = dup_state ();
  g_assert_null (strstr (state, "Server"));
  g_assert_null (strstr (state, unsaved->id));
}

static void
test_released_file (void)
{
  g_autoptr (TestWindow) window =
      new_window ("[Window]\nversion=1\nwidth=1111\nheight=700\nmaximized=false\n");
  int width, height;

  test_window_reopen (window);
  gtk_window_get_default_size (GTK_WINDOW (window->window), &width, &height);
  g_assert_cmpint (width, ==, 1111);
  g_assert_cmpint (height, ==, 700);
}

static void
test_newer_file_is_left_alone (void)
{
  const char *newer = "[Window]\nversion=2\nwidth=wide\n";
  g_autoptr (TestWindow) window = new_window (newer);
  g_autofree char *path = dup_path ();
  g_autofree char *state = NULL;

  test_window_reopen (window);
  state = dup_state ();
  g_assert_cmpstr (state, ==, newer);
  g_unlink (path);
}

static void
test_odd_words (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);
  g_autofree char *state = g_strdup_printf (
      "[Window]\r\nversion=1\r\n[Server %%zz]\r\n[Server %s]\r\ndatabase=-4\r\nselected=99:YQ==\r\n"
      "tabs=;:;-1:YQ==;0:;0:!;topology;later-tool;0:YQ==;0:YQ==;99:YQ==;\r\n",
      profile->id);
  g_autoptr (TestWindow) window = new_window (state);

  g_assert_true (kg_profile_store_save (window->profiles, profile, NULL));
  kg_window_show_profile (window->window, profile);
  test_ui_wait_for (window->window, "Could Not Read the Key");
  test_ui_wait_for (window->window, "0 keys");
}

void
add_restoring_tests (void)
{
  g_test_add_func ("/restoring/tabs", test_tabs);
  g_test_add_func ("/restoring/production-waits", test_production_waits);
  g_test_add_func ("/restoring/server-is-down", test_server_is_down);
  g_test_add_func ("/restoring/local-server", test_local_server);
  g_test_add_func ("/restoring/only-saved-servers", test_only_saved_servers);
  g_test_add_func ("/restoring/released-file", test_released_file);
  g_test_add_func ("/restoring/newer-file-is-left-alone", test_newer_file_is_left_alone);
  g_test_add_func ("/restoring/odd-words", test_odd_words);
}
