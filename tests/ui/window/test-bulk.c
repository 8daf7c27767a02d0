#include "test-main.h"

#include "browser/kg-browser.h"
#include "test-node.h"

typedef struct
{
  TestRedis *redis;
  KgDatabase *database;
  TestWindow *window;
  GtkWidget *browser;
} Fixture;

static void
set_up (Fixture *self, gconstpointer unused)
{
  self->redis = test_redis_start (NULL);
  self->database = test_database_open (self->redis->port);
  test_run (self->database, "SET t[12]:a Needle EX 3000");
  test_run (self->database, "HSET t[12]:b field hay");
  test_run (self->database, "SET t1:keep safe");
  self->window = test_window_new_connected (self->redis->port);
  self->browser = test_window_wait_for_browser (self->window);
  test_ui_wait_for (self->browser, "3 keys");
}

static void
tear_down (Fixture *self, gconstpointer unused)
{
  test_window_free (self->window);
  g_object_unref (self->database);
  test_redis_free (self->redis);
}

static void
test_folder_delete (Fixture *self, gconstpointer unused)
{
  test_window_act_on_row (self->window, "t[12]", "browser.delete");
  test_ui_wait_for (NULL, "Delete 2 Keys?");
  test_run (self->database, "SET t[12]:unseen 1");
  test_ui_screenshot ("bulk-delete");
  test_ui_click (NULL, "Delete");
  test_ui_wait_for (NULL, "Deleted 2 keys");
  test_assert_reply (self->database, "EXISTS t1:keep t[12]:unseen", "2");
  test_assert_reply (self->database, "EXISTS t[12]:a t[12]:b", "0");

  test_run (self->database, "SET t[12]:b newer");
  test_ui_click (NULL, "Undo");
  test_ui_wait_for (NULL, "Restored 1 key");
  test_ui_wait_for (NULL, "Skipped: 1");
  test_ui_screenshot ("bulk-report");
  test_assert_reply (self->database, "MGET t[12]:a t[12]:b", "[Needle, newer]");
  g_assert_cmpint (test_query_integer (self->database, "TTL t[12]:a"), >, 2000);
}

/* The keys are listed on a worker, while the selection may change. */
static void
test_selection_of_the_moment (Fixture *self, gconstpointer unused)
{
  GtkWidget *list = test_ui_find_type (self->browser, GTK_TYPE_LIST_VIEW);

  test_window_act_on_row (self->window, "t[12]", "browser.delete");
  g_assert_true (gtk_widget_activate_action (list, "list.select-all", NULL));
  test_ui_wait_for (NULL, "Delete 2 Keys?");
  test_ui_click (NULL, "Cancel");

  g_assert_true (gtk_widget_activate_action (list, "browser.copy-names", NULL));
  g_assert_true (gtk_widget_activate_action (list, "list.unselect-all", NULL));
  test_ui_wait_for (NULL, "Copied 3 names");

  /* GTK 4.8 leaks a list whenever a program that a later test starts asks what was copied. */
  gdk_clipboard_set_content (gtk_widget_get_clipboard (list), NULL);
}

static void
test_ttls (Fixture *self, gconstpointer unused)
{
  gint64 ttl;

  test_window_act_on_row (self->window, "t[12]", "browser.retime");
  test_ui_type (NULL, "Expire After", "10");
  test_ui_type (NULL, "Plus at Random, Up To", "2");
  test_ui_screenshot ("bulk-ttl");
  test_ui_click (NULL, "Apply");
  test_ui_wait_for (NULL, "Changed 2 TTLs");
  ttl = test_query_integer (self->database, "TTL t[12]:b");
  g_assert_true (ttl > 9 * 3600 && ttl <= 12 * 3600);
  test_assert_reply (self->database, "TTL t1:keep", "-1");

  test_ui_click (self->browser, "More");
  test_ui_click (self->browser, "Undo Last Bulk Change");
  test_ui_wait_for (NULL, "Restored 2 TTLs");
  test_assert_reply (self->database, "TTL t[12]:b", "-1");
  g_assert_cmpint (test_query_integer (self->database, "TTL t[12]:a"), <=, 3000);
}

static void
test_search (Fixture *self, gconstpointer unused)
{
  gtk_widget_activate_action (self->browser, "browser.search-all", NULL);
  test_ui_type (NULL, "Text to Find", "needle");
  test_ui_click (NULL, "Search");
  test_ui_wait_for (self->browser, "1 match in 3 keys");
  test_ui_wait_for (self->browser, "a");
  test_ui_screenshot ("bulk-found");
  test_ui_click (self->browser, "Show All Keys Again");
  test_ui_wait_for (self->browser, "3 keys");
}

static void
test_export_and_import (Fixture *self, gconstpointer unused)
{
  g_autofree char *path = g_build_filename (self->window->folder, "keys.jsonl", NULL);

  test_ui_click (self->browser, "More");
  test_ui_wait_for (self->browser, "Export…");
  test_ui_screenshot ("bulk-menu");
  test_ui_click (self->browser, "Export…");
  test_ui_wait_for (NULL, "Export 3 Keys");
  test_ui_click (NULL, "Export…");
  test_ui_choose_file (path);
  test_ui_wait_for (NULL, "Exported 3 keys");

  test_run (self->database, "FLUSHALL");
  test_run (self->database, "SET t1:keep newer");
  gtk_widget_activate_action (self->browser, "browser.import", NULL);
  test_ui_choose_file (path);
  test_ui_wait_for (NULL, "Replace Existing Keys");
  test_ui_click (NULL, "Import");
  test_ui_wait_for (NULL, "Imported 2 keys");
  test_assert_reply (self->database, "MGET t[12]:a t1:keep", "[Needle, newer]");
}

static void
test_copy_and_clone (Fixture *self, gconstpointer unused)
{
  g_autoptr (KgDatabase) other = kg_database_new (kg_database_get_session (self->database), 2);
  g_autoptr (KgDatabase) local = NULL;
  KgInstance *instance;

  test_window_act_on_row (self->window, "t[12]", "browser.copy-to");
  test_ui_type (NULL, "To Database", "2");
  test_ui_screenshot ("bulk-copy");
  test_ui_click (NULL, "Copy");
  test_ui_wait_for (NULL, "Copied 2 keys");
  test_assert_reply (other, "HGET t[12]:b field", "hay");

  instance = kg_instance_store_ensure_default (self->window->instances, NULL);
  kg_instance_override_port (instance, test_free_port ());
  test_window_act_on_row (self->window, "t1", "browser.clone");
  test_ui_wait_for (NULL, "Copied 1 key");
  test_ui_click (NULL, "Show");
  test_ui_wait_for (self->window->window, "1 key");
  local = test_database_open (kg_instance_get_port (instance));
  test_assert_reply (local, "GET t1:keep", "safe");
}

static void
test_disconnecting_a_target (Fixture *self, gconstpointer unused)
{
  g_autoptr (TestRedis) target = test_redis_start (NULL);
  g_autoptr (KgProfile) profile = test_profile_new (target->port);
  GtkWidget *window = GTK_WIDGET (self->window->window);

  g_assert_true (kg_profile_store_save (self->window->profiles, profile, NULL));
  test_node_tell (target->port, NULL, "CLIENT PAUSE 600000 WRITE");
  test_window_act_on_row (self->window, "t[12]", "browser.copy-to");
  test_ui_click (NULL, "Copy");
  test_ui_wait_until (test_node_says (target->port, NULL, "INFO clients", "blocked_clients:1"));

  kg_window_show_profile (self->window->window, profile);
  test_ui_wait_for (window, "0 keys");
  gtk_widget_activate_action (window, "win.disconnect", NULL);
  test_ui_wait_for (NULL, "Stop the Work on Many Keys?");
  g_assert_true (test_node_says (target->port, NULL, "INFO clients", "blocked_clients:1"));
  test_ui_click (NULL, "Stop");
  test_ui_wait_for (NULL, "Copied 0 keys");
  test_ui_screenshot ("bulk-target-gone");
  g_assert_null (test_ui_find (NULL, "Show"));
}

static void
test_too_many_to_undo (Fixture *self, gconstpointer unused)
{
  test_run (self->database, "EVAL \"for i = 1, 99998 do redis.call('SET', 'k' .. i, 1) end\" 0");
  kg_browser_refresh (KG_BROWSER (self->browser));
  test_ui_wait_for (self->browser, "100,001 keys");
  gtk_widget_activate_action (self->browser, "browser.delete-all", NULL);
  test_ui_wait_for (NULL, "This cannot be undone: Undo keeps at most 100,000 keys.*");
  test_ui_screenshot ("bulk-delete-many");
  test_ui_click (NULL, "Delete");
  test_ui_wait_for (NULL, "Deleted 100,001 keys");
  g_assert_null (test_ui_find (NULL, "Undo"));
  test_assert_reply (self->database, "DBSIZE", "0");
}

static void
test_no_undo_without_restore (Fixture *self, gconstpointer unused)
{
  test_run (self->database, "ACL SETUSER default -restore");
  test_window_act_on_row (self->window, "t[12]", "browser.delete");
  test_ui_wait_for (NULL, "This cannot be undone: Undo needs RESTORE,*");
  test_ui_screenshot ("bulk-delete-restricted");
}

/* GTK goes on drawing frames for a spinner that spins, even on a page that nobody sees. */
static gboolean
has_spinning (GtkWidget *widget)
{
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (has_spinning (child))
      return TRUE;
  return GTK_IS_SPINNER (widget) && gtk_spinner_get_spinning (GTK_SPINNER (widget));
}

static void
test_nothing_spins_at_rest (Fixture *self, gconstpointer unused)
{
  g_autoptr (GBytes) key = g_bytes_new_static ("t[12]:b", 7);

  test_ui_wait_until (!has_spinning (GTK_WIDGET (self->window->window)));
  g_signal_emit_by_name (self->browser, "key-chosen", key, TRUE);
  test_ui_wait_for (self->window->window, "hay");
  test_ui_wait_until (!has_spinning (GTK_WIDGET (self->window->window)));
}

void
add_bulk_tests (void)
{
  g_test_add ("/bulk/folder-delete", Fixture, NULL, set_up, test_folder_delete, tear_down);
  g_test_add ("/bulk/selection-of-the-moment", Fixture, NULL, set_up, test_selection_of_the_moment,
              tear_down);
  g_test_add ("/bulk/too-many-to-undo", Fixture, NULL, set_up, test_too_many_to_undo, tear_down);
  g_test_add ("/bulk/disconnecting-a-target", Fixture, NULL, set_up, test_disconnecting_a_target,
              tear_down);
  g_test_add ("/bulk/nothing-spins-at-rest", Fixture, NULL, set_up, test_nothing_spins_at_rest,
              tear_down);
  g_test_add ("/bulk/no-undo-without-restore", Fixture, NULL, set_up, test_no_undo_without_restore,
              tear_down);
  g_test_add ("/bulk/ttls", Fixture, NULL, set_up, test_ttls, tear_down);
  g_test_add ("/bulk/search", Fixture, NULL, set_up, test_search, tear_down);
  g_test_add ("/bulk/export-and-import", Fixture, NULL, set_up, test_export_and_import, tear_down);
  g_test_add ("/bulk/copy-and-clone", Fixture, NULL, set_up, test_copy_and_clone, tear_down);
}
