#include "test-main.h"

#include "browser/kg-browser-private.h"
#include "browser/kg-browser.h"
#include "editors/kg-key-page.h"

#define SERIALISED_USER_7 "\"\\xac\\xed\\x00\\x05t\\x00\\x06user:7\""

static void
browse_edit_and_delete (TestWindow *window, KgDatabase *database)
{
  GtkWidget *browser = test_window_wait_for_browser (window);
  GtkWidget *page;

  test_ui_wait_for (browser, "No Keys");
  test_run (database, "SET order:10 new EX 3000");
  test_run (database, "HSET order:9 status PAID");
  test_fill (database, "user:", 1200);
  test_ui_click (browser, "Reload Keys");
  test_ui_wait_for (browser, "1,202 keys");
  test_ui_wait_for (browser, "1,200");

  test_ui_click (browser, "order");
  test_ui_wait_for (browser, "HASH");
  test_ui_wait_for (browser, "49:*");
  test_ui_click (browser, "9");
  test_ui_wait_for (window->window, "PAID");
  test_ui_screenshot ("window-hash");

  page = open_key (window, "order:10");
  edit_value (page, "new", "shipped");
  test_ui_click (page, "Save");
  test_ui_wait_for (window->window, "Saved*");
  test_assert_reply (database, "GET order:10", "shipped");
  g_assert_cmpint (test_query_integer (database, "TTL order:10"), >, 2000);

  test_window_act_on_row (window, "10", "browser.delete");
  test_ui_wait_for (browser, "1,201 keys");
  test_assert_reply (database, "EXISTS order:10", "0");
  test_ui_wait_for_none (window->window, "order:10");
  test_ui_click (NULL, "Undo");
  test_ui_wait_for (browser, "1,202 keys");
  test_assert_reply (database, "GET order:10", "shipped");

  page = open_key (window, "order:10");
  wait_for_value (page, "shipped");
  gtk_widget_activate_action (page, "key.delete", NULL);
  test_ui_wait_for (browser, "1,201 keys");
  test_ui_wait_for (window->window, "Deleted*");
  test_ui_click (NULL, "Undo");
  test_ui_wait_for (browser, "1,202 keys");

  test_ui_click (browser, "New Key");
  test_ui_type (NULL, "Name", "greeting:en");
  test_ui_click (NULL, "Create");
  test_ui_wait_for (browser, "en");
  test_assert_reply (database, "TYPE greeting:en", "string");
}

static void
test_real_redis (void)
{
  g_autoptr (TestRedis) redis = test_redis_start ("--requirepass", "secret", NULL);
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);
  g_autofree char *port = g_strdup_printf ("%u", redis->port);
  g_autoptr (KgDatabase) database = NULL;
  g_autoptr (TestWindow) window = test_window_new ();

  kg_profile_set_secret (profile, KG_SECRET_PASSWORD, "secret");
  database = test_database_open_profile (profile);
  test_ui_screenshot ("window-welcome");
  test_ui_click (window->window, "Add Connection");
  test_ui_type (NULL, "Port", port);
  test_ui_type (NULL, "Name", "staging");
  test_ui_type (NULL, "Password", "secret");
  test_ui_click (NULL, "Save");
  browse_edit_and_delete (window, database);
}

static void
test_local_instance (void)
{
  g_autoptr (TestWindow) window = test_window_new ();
  KgInstance *instance = kg_instance_store_ensure_default (window->instances, NULL);
  g_autoptr (KgDatabase) database = NULL;

  kg_instance_override_port (instance, test_free_port ());
  test_ui_click (window->window, "Start Local Server");
  test_ui_wait_for (window->window, "redis-cli -h 127.0.0.1 -p *");
  test_ui_screenshot ("window-local");
  database = test_database_open (kg_instance_get_port (instance));
  browse_edit_and_delete (window, database);
}

static void
test_filters (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (TestWindow) window = NULL;
  GtkWidget *browser;

  test_fill (database, "item:", 30);
  test_run (database, "RPUSH item:queue a");
  test_run (database, "SET " SERIALISED_USER_7 " java");
  window = test_window_new_connected (redis->port);
  browser = test_window_wait_for_browser (window);
  test_ui_wait_for (browser, "32 keys");

  test_ui_type (browser, "Filter keys", "ITEM:2");
  test_ui_wait_for (browser, "11 matches in 32 keys");
  test_ui_type (browser, "Filter keys", "item:?");
  test_ui_click (browser, "Match as Glob");
  test_ui_wait_for (browser, "10 matches in 32 keys");

  wait_for_value (open_key (window, "user:7"), "java");
  test_ui_wait_for (browser, "31");
  test_ui_click (browser, "user");
  test_ui_wait_for (browser, "Java");
  test_window_act_on_row (window, "7", "browser.favourite");
  test_ui_click (browser, "Favourites and Recent Searches");
  test_ui_wait_for (browser, "Clear Recent Searches");
  test_ui_screenshot ("window-recall");
  test_ui_click (browser, "Clear Recent Searches");
  test_ui_click (browser, "Favourites and Recent Searches");
  test_ui_wait_for (browser, "None yet");
  test_ui_click (browser, "user:7");

  gtk_widget_activate_action (browser, "browser.flat", NULL);
  test_ui_wait_for (browser, "item:1*");
  test_ui_click (browser, "Filter Options");
  test_ui_click (browser, "List");
  test_ui_wait_for (browser, "1 match in 32 keys");
  test_ui_wait_for (browser, "item:queue");
}

static void
test_favourite_and_menu (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (TestWindow) window = NULL;
  GtkWidget *browser, *row;

  test_run (database, "MSET user:7 seven user:70 seventy");
  window = test_window_new_connected (redis->port);
  browser = test_window_wait_for_browser (window);
  g_signal_emit_by_name (test_ui_type (browser, "Filter keys", "user:7"), "activate");
  test_ui_wait_for (window->window, "5 bytes*");
  test_ui_wait_until (
      g_action_group_get_action_enabled (G_ACTION_GROUP (KG_BROWSER (browser)->actions), "rename"));
  test_ui_press ("ctrl+d");
  test_ui_wait_for (NULL, "Added “user:7” to the favourites");

  row = test_ui_wait_for (browser, "*70*");
  test_ui_right_click (row);
  test_ui_wait_for (NULL, "Favourite");
  test_ui_wait_until (!test_ui_looks_pressed (row));

  /* A menu that is left open keeps the keyboard from later tests. */
  test_ui_click (NULL, "Favourite");
  test_ui_wait_for (NULL, "Added “user:70” to the favourites");
  test_ui_wait_for_none (NULL, "Favourite");
}

static void
test_databases (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) zero = test_database_open (redis->port);
  g_autoptr (KgDatabase) three = kg_database_new (kg_database_get_session (zero), 3);
  g_autoptr (TestWindow) window = NULL;
  GtkWidget *page;

  test_run (zero, "SET name zero");
  test_run (three, "SET name three");
  test_fill (three, "k", 1233);
  window = test_window_new_connected (redis->port);
  page = open_key (window, "name");
  edit_value (page, "zero", "edited");

  test_ui_click (window->window, "Database");
  test_ui_wait_for (window->window, "1,234");
  test_ui_screenshot ("window-databases");
  test_ui_click (window->window, "db3");
  test_ui_wait_for (window->window, "1,234 keys");
  test_ui_wait_for (window->window, "• db0 · name");
  test_ui_click (page, "Save");
  wait_for_reply (zero, "GET name", "edited");
  test_assert_reply (three, "GET name", "three");
  test_ui_type (window->window, "Filter keys", "name");
  test_ui_click (test_window_wait_for_browser (window), "name");
  wait_for_value (GTK_WIDGET (window->window), "three");
}

static void
test_keyboard (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (TestWindow) window = NULL;
  AdwTabView *tabs;

  test_run (database, "MSET a:1 one a:2 two");
  window = test_window_new_connected (redis->port);
  test_ui_wait_for (window->window, "2 keys");
  tabs = ADW_TAB_VIEW (test_ui_find_type (window->window, ADW_TYPE_TAB_VIEW));
  test_ui_press ("ctrl+f Down Right");
  test_ui_wait_for (test_window_wait_for_browser (window), "STRING");
  test_ui_press ("Down");
  wait_for_value (GTK_WIDGET (tabs), "one");
  test_ui_press ("Down");
  wait_for_value (GTK_WIDGET (tabs), "two");
  g_assert_cmpint (adw_tab_view_get_n_pages (tabs) - adw_tab_view_get_n_pinned_pages (tabs), ==, 1);
  test_ui_press ("ctrl+w");
  test_ui_wait_until (test_ui_find_type (tabs, KG_TYPE_KEY_PAGE) == NULL);

  test_ui_press ("ctrl+k");
  test_ui_wait_for (NULL, "Slow Log");
  test_ui_screenshot ("window-palette");
  g_signal_emit_by_name (test_ui_type (NULL, "Command, server or key name", "conso"), "activate");
  test_ui_type (NULL, "Command", "SET b 3");
  test_ui_click (NULL, "Run");
  test_ui_wait_for (window->window, "3 keys");

  gtk_widget_activate_action (GTK_WIDGET (window->window), "win.shortcuts", NULL);
  test_ui_wait_for (NULL, "In the List of Keys");
  test_ui_screenshot ("window-shortcuts");
}

static void
test_named_key_is_revealed (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);
  g_autoptr (TestWindow) window = test_window_new ();
  g_autoptr (KgProfile) twin = NULL;
  GtkWidget *browser;

  test_fill (database, "user:", 900);
  kg_window_show_profile (window->window, profile);
  kg_window_open_named_key (window->window, "user:7");
  browser = test_window_wait_for_browser (window);
  test_ui_wait_for (browser, "7");
  test_ui_wait_for (browser, "1");
  kg_window_open_named_key (window->window, "user:700");
  test_ui_wait_for (browser, "700");
  test_ui_wait_for (browser, "695");

  twin = test_profile_new (redis->port);
  g_assert_true (kg_window_find_open_twin (window->window, twin) == profile);
  twin->read_only = TRUE;
  g_assert_true (kg_window_find_open_twin (window->window, twin) == twin);
}

/* A tab that waited for the server's word on the name would cost one more round trip. */
static void
test_named_key_opens_at_once (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (TestWindow) window = NULL;
  GtkWidget *browser, *text;

  test_run (database, "MSET plain first typed second " SERIALISED_USER_7 " java");
  window = test_window_new_connected (redis->port);
  browser = test_window_wait_for_browser (window);
  test_ui_wait_for (browser, "3 keys");
  test_ui_wait_for (browser, "STRING");

  kg_window_open_named_key (window->window, "plain");
  wait_for_value (test_ui_find_type (window->window, KG_TYPE_KEY_PAGE), "first");
  kg_window_open_named_key (window->window, "user:7");
  wait_for_value (test_ui_find_type (window->window, KG_TYPE_KEY_PAGE), "java");
  text = test_ui_type (browser, "Filter keys", "typed");
  g_signal_emit_by_name (text, "activate");
  wait_for_value (test_ui_find_type (window->window, KG_TYPE_KEY_PAGE), "second");
}

static void
test_unlisted_serialised_key (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (TestWindow) window = test_window_new_connected (redis->port);
  AdwTabView *tabs;
  int n_tabs;

  test_ui_wait_for (window->window, "No Keys");
  tabs = ADW_TAB_VIEW (test_ui_find_type (window->window, ADW_TYPE_TAB_VIEW));
  n_tabs = adw_tab_view_get_n_pages (tabs);
  test_run (database, "SET " SERIALISED_USER_7 " java");
  kg_window_open_named_key (window->window, "user:7");
  wait_for_value (GTK_WIDGET (tabs), "java");
  g_assert_cmpint (adw_tab_view_get_n_pages (tabs), ==, n_tabs + 1);

  kg_window_open_named_key (window->window, "user:8");
  test_ui_wait_for (tabs, "No Such Key");
}

static void
pass_time (guint milliseconds)
{
  gint64 end = g_get_monotonic_time () + milliseconds * G_TIME_SPAN_MILLISECOND;

  test_ui_wait_until (g_get_monotonic_time () > end);
}

static void
test_only_a_return_reloads (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (TestWindow) window = NULL;
  GtkWidget *browser;

  test_run (database, "SET first 1");
  window = test_window_new_connected (redis->port);
  browser = test_window_wait_for_browser (window);
  test_ui_activate (GTK_WINDOW (window->window));
  test_ui_wait_for (browser, "STRING");
  test_run (database, "SET second 2");

  test_ui_right_click (test_ui_wait_for (browser, "first"));
  test_ui_wait_for (browser, "Rename*");
  test_ui_press ("Escape");
  pass_time (300);
  g_assert_null (test_ui_find (browser, "second"));

  test_ui_activate (test_ui_show (gtk_label_new ("Another program"), 200, 100));
  pass_time (500);
  test_ui_activate (GTK_WINDOW (window->window));
  test_ui_wait_for (browser, "second");
}

static void
test_without_scan (void)
{
  g_autoptr (TestRedis) redis = test_redis_start ("--rename-command", "SCAN", "", NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (TestWindow) window = test_window_new_connected (redis->port);

  test_run (database, "SET known here");
  test_ui_wait_for (window->window, "This server does not allow SCAN*");
  wait_for_value (open_key (window, "known"), "here");
}

void
add_browsing_tests (void)
{
  g_test_add_func ("/browsing/real-redis", test_real_redis);
  g_test_add_func ("/browsing/local-instance", test_local_instance);
  g_test_add_func ("/browsing/filters", test_filters);
  g_test_add_func ("/browsing/favourite-and-menu", test_favourite_and_menu);
  g_test_add_func ("/browsing/databases", test_databases);
  g_test_add_func ("/browsing/keyboard", test_keyboard);
  g_test_add_func ("/browsing/named-key-is-revealed", test_named_key_is_revealed);
  g_test_add_func ("/browsing/named-key-opens-at-once", test_named_key_opens_at_once);
  g_test_add_func ("/browsing/unlisted-serialised-key", test_unlisted_serialised_key);
  g_test_add_func ("/browsing/only-a-return-reloads", test_only_a_return_reloads);
  g_test_add_func ("/browsing/without-scan", test_without_scan);
}
