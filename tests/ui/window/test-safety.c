#include "test-main.h"

#include "editors/kg-key-page.h"
#include "test-node.h"

static void
test_production (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);
  g_autoptr (TestWindow) window = test_window_new ();
  GtkWidget *browser;

  test_fill (database, "user:", 5000);
  test_fill (database, "cart:", 3);
  kg_profile_set_text (&profile->name, "shop");
  profile->production = TRUE;
  kg_profile_store_save (window->profiles, profile, NULL);
  test_ui_click (window->window, "shop");
  browser = test_window_wait_for_browser (window);
  test_ui_wait_for (browser, "Only some keys are loaded");
  test_ui_wait_for (browser, "* of 5,003 keys*");
  test_ui_wait_for (window->window, "PRODUCTION");
  g_assert_false (gtk_widget_is_sensitive (test_ui_wait_for (browser, "New Key")));
  test_ui_screenshot ("window-production");

  test_ui_type (browser, "Filter keys", "cart");
  test_ui_click (browser, "Search All");
  test_ui_wait_for (browser, "3 matches in 5,003 keys");
  test_ui_click (window->window, "Allow Writes");
  test_ui_click (NULL, "Unlock");
  test_window_act_on_row (window, "cart", "browser.delete");
  test_ui_wait_for (NULL, "Delete 3 Keys?");
  g_assert_false (gtk_widget_is_sensitive (test_ui_wait_for (NULL, "Delete")));
  test_ui_type (NULL, "Connection name", "shop");
  test_ui_screenshot ("window-production-delete");
  test_ui_click (NULL, "Delete");
  wait_for_reply (database, "DBSIZE", "5000");
}

static void
test_marking_production_locks_at_once (gconstpointer is_saved)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);
  g_autoptr (KgProfile) marked = kg_profile_copy (profile);
  g_autoptr (TestWindow) window = test_window_new ();
  GtkWidget *page;

  test_node_tell (redis->port, NULL, "SET draft old");
  if (GPOINTER_TO_INT (is_saved))
    kg_profile_store_save (window->profiles, profile, NULL);
  else
    {
      kg_profile_set_text (&marked->id, "another");
      marked->database = 9;
      kg_profile_set_text (&marked->username, "ann");
    }
  kg_window_show_profile (window->window, profile);
  page = open_key (window, "draft");
  edit_value (page, "old", "edited");

  marked->production = TRUE;
  kg_profile_store_save (window->profiles, marked, NULL);
  test_ui_wait_for (window->window, "PRODUCTION");
  test_ui_click (window->window, "Allow Writes");
  test_ui_click (NULL, "Unlock");
  wait_for_value (page, "edited");
  test_window_act_on_row (window, "draft", "browser.delete");
  test_ui_wait_for (NULL, "Connection name");
}

static void
test_same_url_twice (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgProfile) first = test_profile_new (redis->port);
  g_autoptr (KgProfile) second = test_profile_new (redis->port);
  g_autoptr (TestWindow) window = test_window_new ();

  kg_window_show_profile (window->window, first);
  g_assert_true (kg_window_find_open_twin (window->window, second) == first);
  kg_profile_set_secret (second, KG_SECRET_PASSWORD, "better");
  g_assert_true (kg_window_find_open_twin (window->window, second) == second);
  test_window_wait_for_browser (window);
  g_assert_true (kg_window_find_open_twin (window->window, second) == first);
}

static void
test_failed_and_lost_connection (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);
  g_autoptr (TestWindow) window = test_window_new ();

  test_redis_kill (redis);
  kg_window_show_profile (window->window, profile);
  test_ui_wait_for (window->window, "*refused*");
  test_ui_screenshot ("window-failed");
  test_redis_restart (redis);
  test_ui_click (window->window, "Try Again");
  test_ui_wait_for (window->window, "0 keys");

  test_redis_kill (redis);
  test_ui_wait_for (window->window, "Connection lost*");
  test_ui_screenshot ("window-lost");
  test_redis_restart (redis);
  test_ui_wait_for_none (window->window, "Connection lost*");
}

static void
cancel_question (TestWindow *window, const char *action)
{
  gtk_widget_activate_action (GTK_WIDGET (window->window), action, NULL);
  test_ui_wait_for (NULL, "Save Changes?");
  test_ui_click (NULL, "Cancel");
  test_ui_wait_for_none (NULL, "Save Changes?");
  wait_for_value (test_ui_find_type (window->window, KG_TYPE_KEY_PAGE), "edited");
}

static void
test_unsaved_changes_stay (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (TestWindow) window = NULL;
  GtkWidget *list;

  test_run (database, "MSET first 1 second 2");
  window = test_window_new_connected (redis->port);
  list = test_window_wait_for_browser (window);
  gtk_widget_activate_action (test_ui_wait_for (list, "first"), "listitem.select", "(bb)", 0, 0);
  test_ui_wait_until (test_ui_find_type (window->window, KG_TYPE_KEY_PAGE) != NULL);
  edit_value (test_ui_find_type (window->window, KG_TYPE_KEY_PAGE), "1", "edited");
  gtk_widget_activate_action (test_ui_wait_for (list, "second"), "listitem.select", "(bb)", 0, 0);
  wait_for_value (GTK_WIDGET (window->window), "2");
  test_ui_click (window->window, "• first");

  gtk_widget_activate_action (GTK_WIDGET (window->window), "win.refresh", NULL);
  cancel_question (window, "win.close-tab");
  cancel_question (window, "win.disconnect");
  cancel_question (window, "win.quit");

  gtk_window_close (GTK_WINDOW (window->window));
  test_ui_wait_for (NULL, "Save Changes?");
  test_ui_click (NULL, "Save");
  test_ui_wait_until (window->window == NULL);
  test_assert_reply (database, "GET first", "edited");
}

static void
test_disconnect_closes_every_connection (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (TestWindow) window = test_window_new_connected (redis->port);

  gtk_widget_activate_action (GTK_WIDGET (window->window), "win.tool", "s", "console");
  test_ui_type (NULL, "Command", "BLPOP queue 0");
  test_ui_click (NULL, "Run");
  test_ui_wait_until (test_node_says (redis->port, NULL, "INFO clients", "blocked_clients:1"));
  gtk_widget_activate_action (GTK_WIDGET (window->window), "win.disconnect", NULL);
  test_ui_wait_for (window->window, "Welcome to Keyglass");
  kg_session_close (kg_database_get_session (database));
  test_ui_wait_until (test_node_says (redis->port, NULL, "INFO clients", "connected_clients:1\r"));
}

static void
test_disconnect_asks_about_jobs (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (TestWindow) window = NULL;

  test_fill (database, "user:", 3);
  window = test_window_new_connected (redis->port);
  test_window_act_on_row (window, "user", "browser.copy-to");
  test_ui_type (NULL, "To Database", "1");
  test_run (database, "CLIENT PAUSE 600000 WRITE");
  test_ui_click (NULL, "Copy");
  test_ui_wait_until (test_node_says (redis->port, NULL, "INFO clients", "blocked_clients:1"));

  gtk_widget_activate_action (GTK_WIDGET (window->window), "win.disconnect", NULL);
  test_ui_wait_for (NULL, "Stop the Work on Many Keys?");
  test_ui_screenshot ("window-disconnect-job");
  test_ui_click (gtk_widget_get_root (test_ui_wait_for (NULL, "Stop")), "Cancel");
  test_ui_wait_for_none (NULL, "Stop the Work on Many Keys?");
  test_ui_wait_for (window->window, "3 keys");
  g_assert_true (test_node_says (redis->port, NULL, "INFO clients", "blocked_clients:1"));

  gtk_widget_activate_action (GTK_WIDGET (window->window), "win.disconnect", NULL);
  test_ui_click (NULL, "Stop");
  test_ui_wait_for (window->window, "Welcome to Keyglass");
  test_ui_wait_until (test_node_says (redis->port, NULL, "INFO clients", "blocked_clients:0"));
}

void
add_safety_tests (void)
{
  g_test_add_func ("/safety/production", test_production);
  g_test_add_data_func ("/safety/marking-production-locks-at-once", GINT_TO_POINTER (TRUE),
                        test_marking_production_locks_at_once);
  g_test_add_data_func ("/safety/marking-a-saved-twin", GINT_TO_POINTER (FALSE),
                        test_marking_production_locks_at_once);
  g_test_add_func ("/safety/same-url-twice", test_same_url_twice);
  g_test_add_func ("/safety/failed-and-lost-connection", test_failed_and_lost_connection);
  g_test_add_func ("/safety/disconnect-asks-about-jobs", test_disconnect_asks_about_jobs);
  g_test_add_func ("/safety/unsaved-changes-stay", test_unsaved_changes_stay);
  g_test_add_func ("/safety/disconnect-closes-every-connection",
                   test_disconnect_closes_every_connection);
}
