#include "test-connections.h"

#include "connections/kg-connection-dialog.h"
#include "connections/kg-connection-row.h"
#include "connections/kg-connector.h"

static void
opened_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Sidebar *sidebar = user_data;

  sidebar->session = kg_connector_open_finish (result, &sidebar->error);
}

static void
activated_cb (Sidebar *sidebar, KgProfile *profile)
{
  kg_connector_open_async (sidebar->list, sidebar->store, profile, NULL, opened_cb, sidebar);
}

void
test_sidebar_restart (Sidebar *sidebar)
{
  test_ui_close_all ();
  g_clear_object (&sidebar->store);
  sidebar->store = kg_profile_store_new (sidebar->path);
  sidebar->list = kg_connection_list_new (sidebar->store);
  g_signal_connect_swapped (sidebar->list, "activated", G_CALLBACK (activated_cb), sidebar);
  test_ui_show (sidebar->list, 720, 720);
}

static void
set_up (Sidebar *sidebar, gconstpointer test)
{
  sidebar->folder = test_folder_new ();
  sidebar->path = g_build_filename (sidebar->folder, "connections.json", NULL);
  test_sidebar_restart (sidebar);
}

static void
run (Sidebar *sidebar, gconstpointer test)
{
  ((SidebarTest) test) (sidebar);
}

static void
tear_down (Sidebar *sidebar, gconstpointer test)
{
  test_ui_close_all ();
  g_clear_object (&sidebar->session);
  g_clear_error (&sidebar->error);
  g_clear_object (&sidebar->store);
  g_free (sidebar->path);
  test_folder_free (sidebar->folder);
}

void
test_sidebar_add (const char *name, SidebarTest test)
{
  g_test_add (name, Sidebar, test, set_up, run, tear_down);
}

void
test_sidebar_begin (Sidebar *sidebar, const char *name, guint16 port)
{
  g_autofree char *number = g_strdup_printf ("%u", port);

  kg_connection_dialog_present (sidebar->list, sidebar->store, NULL);
  test_ui_type (NULL, "Name", name);
  test_ui_type (NULL, "Port", number);
}

void
test_sidebar_save (void)
{
  test_ui_click (NULL, "Save");
  test_ui_wait_for_none (NULL, "Test Connection");
}

void
test_sidebar_connect (Sidebar *sidebar, const char *name)
{
  g_clear_object (&sidebar->session);
  g_clear_error (&sidebar->error);
  test_ui_click (sidebar->list, name);
}

void
test_sidebar_wait (Sidebar *sidebar)
{
  test_ui_wait_until (sidebar->session != NULL || sidebar->error != NULL);
}

KgProfile *
test_sidebar_get_first (Sidebar *sidebar)
{
  g_autoptr (KgProfile) profile = g_list_model_get_item (G_LIST_MODEL (sidebar->store), 0);

  return profile;
}

static gpointer
find_row (const char *title, GType type)
{
  return gtk_widget_get_ancestor (test_ui_wait_for (NULL, title), type);
}

void
test_choose (const char *row_title, guint position)
{
  adw_combo_row_set_selected (find_row (row_title, ADW_TYPE_COMBO_ROW), position);
}

void
test_switch_on (const char *section)
{
  gtk_switch_set_active (
      GTK_SWITCH (test_ui_find_type (find_row (section, ADW_TYPE_EXPANDER_ROW), GTK_TYPE_SWITCH)),
      TRUE);
}

gboolean
test_file_holds (const char *path, const char *words)
{
  g_autofree char *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) && strstr (text, words) != NULL;
}

static void
expect_test_to_say (const char *words)
{
  test_ui_click (NULL, "Test Connection");
  test_ui_wait_for (NULL, words);
}

static void
test_pasted_url (Sidebar *sidebar)
{
  g_autoptr (TestRedis) redis = test_redis_start ("--requirepass", "p@ss/word", NULL);
  g_autofree char *url =
      g_strdup_printf (" redis://:p%%40ss%%2Fword@127.0.0.1:%u/3\n", redis->port);
  GtkWidget *host;

  kg_connection_dialog_present (sidebar->list, sidebar->store, NULL);
  test_ui_screenshot ("dialog-new");
  host = test_ui_type (NULL, "Host or URL", url);
  test_ui_wait_until (g_str_equal (gtk_editable_get_text (GTK_EDITABLE (host)), "127.0.0.1"));
  test_ui_type (NULL, "Name", "staging");
  expect_test_to_say ("The connection works");
  test_ui_wait_for (NULL, "Password accepted");
  test_ui_screenshot ("dialog-tested");
  test_sidebar_save ();

  g_assert_cmpint (test_sidebar_get_first (sidebar)->database, ==, 3);
  g_assert_true (test_file_holds (sidebar->path, "staging"));
  g_assert_false (test_file_holds (sidebar->path, "p@ss"));
  test_sidebar_connect (sidebar, "staging");
  test_sidebar_wait (sidebar);
  g_assert_no_error (sidebar->error);
}

static void
test_typed_url (Sidebar *sidebar)
{
  g_autoptr (TestRedis) redis = test_redis_start ("--requirepass", "right", NULL);
  g_autofree char *url = g_strdup_printf ("redis://127.0.0.1:%u", redis->port);
  GtkEditable *host;

  kg_connection_dialog_present (sidebar->list, sidebar->store, NULL);
  host = GTK_EDITABLE (test_ui_type (NULL, "Host or URL", ""));
  test_ui_activate (GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (host))));
  for (int position = 0; url[position] != '\0';)
    gtk_editable_insert_text (host, url + position, 1, &position);
  test_ui_press ("Tab");
  test_ui_wait_until (g_str_equal (gtk_editable_get_text (host), "127.0.0.1"));
  test_ui_type (NULL, "Password", "right");
  expect_test_to_say ("The connection works");
}

static void
test_failures_name_their_cause (Sidebar *sidebar)
{
  g_autoptr (TestRedis) redis = test_redis_start ("--requirepass", "right", NULL);
  g_autoptr (GSocketListener) silent = g_socket_listener_new ();
  g_autoptr (GSocketAddress) loopback = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) bound = NULL;
  g_autofree char *port = g_strdup_printf ("%u", redis->port);
  g_autofree char *silent_port = NULL;

  test_sidebar_begin (sidebar, "staging", test_free_port ());
  expect_test_to_say ("Connection refused*");
  test_ui_type (NULL, "Port", "63 79");
  expect_test_to_say ("Port: *");
  test_ui_type (NULL, "Port", port);
  expect_test_to_say ("*requires a password*");
  test_ui_type (NULL, "Password", "wrong");
  expect_test_to_say ("Wrong password*");
  test_ui_screenshot ("dialog-failed");
  test_ui_type (NULL, "Password", "right");
  test_ui_type (NULL, "Database", "99");
  expect_test_to_say ("Database 99 cannot be selected*");

  g_assert_true (g_socket_listener_add_address (silent, loopback, G_SOCKET_TYPE_STREAM,
                                                G_SOCKET_PROTOCOL_TCP, NULL, &bound, NULL));
  silent_port =
      g_strdup_printf ("%u", g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound)));
  test_ui_type (NULL, "Port", silent_port);
  test_ui_type (NULL, "Time-Out in Seconds", "1");
  expect_test_to_say ("Timed out*");
}

static void
test_without_keyring (Sidebar *sidebar)
{
  g_autoptr (TestRedis) redis = test_redis_start ("--requirepass", "hunter2", NULL);

  test_sidebar_begin (sidebar, "staging", redis->port);
  test_ui_type (NULL, "Password", "hunter2");
  test_sidebar_save ();
  test_ui_wait_for (NULL, "No keyring is available*");

  test_sidebar_restart (sidebar);
  test_sidebar_connect (sidebar, "staging");
  test_ui_click (NULL, "Cancel");
  test_sidebar_wait (sidebar);
  g_assert_error (sidebar->error, KG_ERROR, KG_ERROR_PASSWORD);

  test_sidebar_connect (sidebar, "staging");
  test_ui_wait_for (NULL, "Password for “staging”");
  test_ui_press ("x Return");
  test_ui_wait_for (NULL, "Wrong password*");
  test_ui_screenshot ("password");
  test_ui_press ("h u n t e r 2 Return");
  test_sidebar_wait (sidebar);
  g_assert_no_error (sidebar->error);
  g_assert_false (test_file_holds (sidebar->path, "hunter2"));
}

static void
use_menu (Sidebar *sidebar, const char *name, const char *item)
{
  GtkWidget *row =
      gtk_widget_get_ancestor (test_ui_wait_for (sidebar->list, name), KG_TYPE_CONNECTION_ROW);

  gtk_menu_button_popup (GTK_MENU_BUTTON (test_ui_find_type (row, GTK_TYPE_MENU_BUTTON)));
  test_ui_click (row, item);
}

static void
test_organising (Sidebar *sidebar)
{
  KgProfile *first;

  test_sidebar_begin (sidebar, "staging", 6379);
  test_ui_type (NULL, "Group", "Shop <&>");
  test_ui_click (NULL, "Green");
  test_ui_click (NULL, "Database Aliases");
  test_ui_type (NULL, "Number", "02");
  test_ui_type (NULL, "Alias", "购物车");
  test_ui_screenshot ("dialog-advanced");
  test_sidebar_save ();

  use_menu (sidebar, "staging", "Duplicate…");
  test_ui_type (NULL, "Name", "live");
  test_ui_click (NULL, "Red");
  test_ui_click (NULL, "Production");
  test_sidebar_save ();
  use_menu (sidebar, "live", "Move Up");

  test_sidebar_restart (sidebar);
  test_ui_wait_for (NULL, "Shop <&>");
  first = test_sidebar_get_first (sidebar);
  g_assert_cmpstr (first->name, ==, "live");
  g_assert_true (first->production);
  g_assert_cmpint (first->color, ==, KG_COLOR_RED);
  g_assert_cmpstr (kg_profile_get_database_alias (first, 2), ==, "购物车");

  use_menu (sidebar, "live", "Delete…");
  test_ui_click (NULL, "Delete");
  test_ui_wait_for_none (NULL, "live");
  g_assert_cmpint (test_sidebar_get_first (sidebar)->color, ==, KG_COLOR_GREEN);
  g_assert_false (test_file_holds (sidebar->path, "live"));
}

static void
test_escape_asks (Sidebar *sidebar)
{
  test_sidebar_begin (sidebar, "staging", 7000);
  test_ui_press ("Escape");
  test_ui_wait_for (NULL, "Discard the Changes?");
  test_ui_screenshot ("connection-discard");
  test_ui_click (NULL, "Cancel");
  test_sidebar_save ();
  g_assert_cmpstr (test_sidebar_get_first (sidebar)->name, ==, "staging");

  kg_connection_dialog_present (sidebar->list, sidebar->store, test_sidebar_get_first (sidebar));
  test_ui_type (NULL, "Name", "other");
  test_ui_click (NULL, "Cancel");
  test_ui_click (NULL, "Discard");
  test_ui_wait_for_none (NULL, "Test Connection");
  g_assert_cmpstr (test_sidebar_get_first (sidebar)->name, ==, "staging");
}

static void
test_damaged_file (Sidebar *sidebar)
{
  g_assert_true (g_file_set_contents (sidebar->path, "{\"format\": \"keyglass-conn", -1, NULL));
  test_sidebar_restart (sidebar);
  test_ui_wait_for (NULL, "Saved Connections Could Not All Be Read");
  test_ui_screenshot ("damaged");
}

int
main (int argc, char **argv)
{
  test_ui_init (&argc, &argv);
  test_sidebar_add ("/connections/pasted-url", test_pasted_url);
  test_sidebar_add ("/connections/typed-url", test_typed_url);
  test_sidebar_add ("/connections/failures-name-their-cause", test_failures_name_their_cause);
  test_sidebar_add ("/connections/without-keyring", test_without_keyring);
  test_sidebar_add ("/connections/organising", test_organising);
  test_sidebar_add ("/connections/escape-asks", test_escape_asks);
  test_sidebar_add ("/connections/damaged-file", test_damaged_file);
  test_add_route_tests ();
  test_add_transfer_tests ();
  test_add_keyring_tests ();
  return test_ui_run ();
}
