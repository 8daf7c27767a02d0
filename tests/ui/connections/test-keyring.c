#include "connections/kg-connection-dialog.h"
#include "kg-keyring.h"
#include "test-connections.h"

static gboolean
is_keyring_up (void)
{
  g_autoptr (GDBusConnection) bus = g_bus_get_sync (G_BUS_TYPE_SESSION, NULL, NULL);
  g_autoptr (GVariant) owner =
      g_dbus_connection_call_sync (bus, "org.freedesktop.DBus", "/", "org.freedesktop.DBus",
                                   "GetNameOwner", g_variant_new ("(s)", "org.freedesktop.secrets"),
                                   NULL, G_DBUS_CALL_FLAGS_NONE, -1, NULL, NULL);

  return owner != NULL;
}

/* It joins the test's own bus, and keeps its files in the test's own folders. */
static GSubprocess *
start_keyring (const char *folder)
{
  const char *script =
      "unset G_DEBUG; export HOME=$0 XDG_RUNTIME_DIR=$0; printf login > $0/password; exec "
      "gnome-keyring-daemon --foreground --unlock --components=secrets < $0/password";
  GSubprocess *daemon = test_process_start ((const char *[]){ "sh", "-c", script, folder, NULL });

  test_ui_wait_until (is_keyring_up ());
  return daemon;
}

static void
assert_keyring_has (KgProfile *profile, const char *password)
{
  g_autoptr (KgProfile) blank = kg_profile_copy (profile);
  g_autoptr (KgProfile) loaded = NULL;
  g_autoptr (GAsyncResult) result = NULL;

  g_clear_pointer (&blank->secrets[KG_SECRET_PASSWORD], g_free);
  kg_keyring_load_async (blank, test_store_result, &result);
  loaded = kg_keyring_load_finish (test_await (&result));
  g_assert_cmpstr (loaded->secrets[KG_SECRET_PASSWORD], ==, password);
}

static void
test_keyring (Sidebar *sidebar)
{
  GSubprocess *daemon = start_keyring (sidebar->folder);
  g_autoptr (TestRedis) redis = test_redis_start ("--requirepass", "旧密码", NULL);
  g_autoptr (KgDatabase) database = NULL;
  g_autoptr (KgProfile) profile = NULL;
  GtkWidget *row;

  test_sidebar_begin (sidebar, "staging", redis->port);
  test_ui_type (NULL, "Password", "旧密码");
  test_sidebar_save ();
  test_sidebar_restart (sidebar);
  test_sidebar_connect (sidebar, "staging");
  test_sidebar_wait (sidebar);
  g_assert_no_error (sidebar->error);

  /* A changed password is asked for, and replaces the old one once it has worked. */
  database = kg_database_new (sidebar->session, 0);
  test_run (database, "CONFIG SET requirepass renewed");
  test_sidebar_connect (sidebar, "staging");
  test_ui_type (NULL, "Password", "renewed");
  test_ui_click (NULL, "Connect");
  test_sidebar_wait (sidebar);
  profile = g_object_ref (test_sidebar_get_first (sidebar));
  assert_keyring_has (profile, "renewed");

  /* A password that the keyring fills in was not typed, so closing does not ask. */
  kg_connection_dialog_present (sidebar->list, sidebar->store, profile);
  row = gtk_widget_get_ancestor (test_ui_wait_for (NULL, "Password"), ADW_TYPE_ENTRY_ROW);
  test_ui_wait_until (g_str_equal (gtk_editable_get_text (GTK_EDITABLE (row)), "renewed"));
  test_ui_click (NULL, "Cancel");
  test_ui_wait_for_none (NULL, "Test Connection");

  gtk_widget_activate_action (sidebar->list, "connection.delete", "s", profile->id);
  test_ui_click (NULL, "Delete");
  assert_keyring_has (profile, NULL);
  test_process_end (daemon);
}

/* libsecret holds on to a keyring once it has found one, and 0.20 leaks the reply to each lookup.
 */
static void
test_in_own_process (void)
{
  g_setenv ("LSAN_OPTIONS", "detect_leaks=0", TRUE);
  g_test_trap_subprocess ("/keyring/keeps-passwords/subprocess", 0,
                          G_TEST_SUBPROCESS_INHERIT_STDERR);
  g_test_trap_assert_passed ();
}

void
test_add_keyring_tests (void)
{
  g_test_add_func ("/keyring/keeps-passwords", test_in_own_process);
  test_sidebar_add ("/keyring/keeps-passwords/subprocess", test_keyring);
}
