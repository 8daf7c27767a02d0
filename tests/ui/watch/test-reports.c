#include "monitoring/kg-overview.h"
#include "monitoring/kg-rehearsal.h"
#include "monitoring/kg-report-panel.h"
#include "monitoring/kg-watch-panels.h"
#include "test-watch.h"

static void
test_overview (Watch *watch)
{
  test_fill (watch->other, "key:", 1234);
  test_watch_show (kg_overview_new (watch->database));
  test_ui_wait_for (NULL, watch->engine != NULL ? "Keyglass *"
                          : test_watch_says (watch->other, "INFO server", "valkey_version")
                              ? "Valkey *"
                              : "Redis *");
  test_ui_wait_for (NULL, "1,234");
  test_ui_wait_for (NULL, "Primary");
  test_run (watch->other, "MGET key:1 key:2 key:3 absent");
  test_ui_wait_for (NULL, "75%");
  test_watch_screenshot (watch, "overview");

  test_ui_click (NULL, "INFO");
  test_ui_type (NULL, "Search INFO", "KEYSPACE_");
  test_ui_wait_for (NULL, "keyspace_misses");
  test_ui_wait_for_none (NULL, "redis_version");
  test_watch_screenshot (watch, "overview-info");
}

static void
test_slow_log (Watch *watch)
{
  GtkWidget *panel = test_watch_show (kg_slow_log_panel_new (watch->database));

  test_run (watch->other, "CONFIG SET slowlog-log-slower-than 0");
  test_run (watch->other, "HSET 'big one' field value");
  test_run (watch->other, "CONFIG SET slowlog-log-slower-than -1");
  kg_report_panel_refresh (panel);
  test_ui_click (NULL, "HSET \"big one\" field value");
  test_wait_for_text ("Details", "field value");
  test_watch_screenshot (watch, "slow-log");
  test_ui_click (NULL, "Clear…");
  test_ui_click (NULL, "Clear");
  test_ui_wait_for (NULL, "The slow log is cleared");
  test_ui_wait_for (NULL, "No Slow Commands");
  test_assert_reply (watch->other, "SLOWLOG LEN", "0");
}

static void
test_clients (Watch *watch)
{
  KgSession *session = kg_database_get_session (watch->other);
  g_autoptr (KgDatabase) worker = kg_database_new_dedicated (session, 2);
  g_autoptr (KgDatabase) newcomer = kg_database_new_dedicated (session, 0);
  GtkWidget *panel;

  test_run (worker, "CLIENT SETNAME worker-1");
  panel = test_watch_show (kg_clients_panel_new (watch->database));
  test_ui_click (NULL, "worker-1");

  /* The selection stays with its client while others come. */
  test_run (newcomer, "CLIENT SETNAME worker-2");
  kg_report_panel_refresh (panel);
  test_ui_wait_for (NULL, "worker-2");
  test_wait_for_text ("Details", "name=worker-1");
  test_watch_screenshot (watch, "clients");
  test_ui_click (NULL, "Kill…");
  test_ui_click (NULL, "Kill");
  test_ui_wait_for_none (NULL, "worker-1");
  g_assert_false (test_watch_says (watch->other, "CLIENT LIST", "worker-1"));
  g_assert_true (test_watch_says (watch->other, "CLIENT LIST", "worker-2"));
}

static void
test_config (Watch *watch)
{
  test_run (watch->other, "CONFIG SET masterauth hunter2");
  test_watch_show (kg_config_panel_new (watch->database));
  test_ui_type (NULL, "Filter rows", "masterauth");
  test_ui_wait_for (NULL, "••••••••");
  test_ui_type (NULL, "Filter rows", "maxmemory");
  test_ui_click (NULL, "maxmemory-policy");
  test_ui_type (NULL, "Value", "whatever");
  test_ui_click (NULL, "Set");
  test_ui_wait_for (NULL, "ERR *");
  test_watch_screenshot (watch, "config");
  test_ui_type (NULL, "Value", "allkeys-lru");
  test_ui_click (NULL, "Set");
  test_ui_wait_for (NULL, "allkeys-lru");
  test_assert_reply (watch->other, "CONFIG GET maxmemory-policy",
                     "[maxmemory-policy, allkeys-lru]");

  kg_session_set_read_only (kg_database_get_session (watch->database), TRUE);
  g_assert_false (gtk_widget_is_sensitive (test_ui_wait_for (NULL, "Edit…")));
}

static void
test_users (Watch *watch)
{
  g_autoptr (KgDatabase) ann =
      kg_database_new_dedicated (kg_database_get_session (watch->other), 0);

  test_watch_show (kg_users_panel_new (watch->database));
  test_ui_wait_for (NULL, "Not needed");
  test_ui_click (NULL, "Add…");
  test_ui_type (NULL, "Name", "default");
  test_ui_type (NULL, "Password", "pass word");
  test_ui_type (NULL, "Rules", "~order:*  &news +get +set");
  test_ui_click (NULL, "Add");
  test_ui_wait_for (NULL, "There is already a user of this name");
  test_ui_type (NULL, "Name", "ann");
  test_ui_click (NULL, "Add");
  test_ui_click (NULL, "ann");
  test_watch_screenshot (watch, "users");
  test_ui_type (NULL, "Rules", "~cart:* +get");
  test_ui_click (NULL, "Apply");
  test_ui_wait_for (NULL, "~cart:* resetchannels *");

  test_assert_reply (ann, "AUTH ann 'pass word'", "OK");
  test_assert_reply (ann, "GET cart:1", "(nil)");
  g_assert_true (test_watch_says (ann, "GET order:1", "NOPERM"));
  test_ui_click (NULL, "Delete…");
  test_ui_click (NULL, "Delete");
  test_ui_wait_for (NULL, "The user is deleted");
  test_assert_reply (watch->other, "ACL USERS", "[default]");
}

static void
test_restricted_user (Watch *watch)
{
  GtkWidget *(*const panels[]) (KgDatabase *) = { kg_slow_log_panel_new, kg_clients_panel_new,
                                                  kg_config_panel_new, kg_users_panel_new };
  g_autoptr (KgProfile) profile = test_profile_new (watch->port);

  test_run (watch->other, "ACL SETUSER reader on >secret ~* +@read +ping");
  profile->username = g_strdup ("reader");
  kg_profile_set_secret (profile, KG_SECRET_PASSWORD, "secret");
  test_watch_use_profile (watch, profile);
  for (gsize i = 0; i < G_N_ELEMENTS (panels); i++)
    {
      test_watch_show (panels[i](watch->database));
      test_ui_wait_for (NULL, "Not Allowed by This Server");
      test_ui_close_all ();
    }
  test_watch_show (kg_overview_new (watch->database));
  test_ui_wait_for (NULL, "No Statistics");
  test_watch_screenshot (watch, "overview-refused");
}

static void
test_rehearsal (Watch *watch)
{
  KgSession *session = kg_database_get_session (watch->database);
  g_autoptr (KgDatabase) application = kg_database_new_dedicated (session, 0);

  g_assert_cmpint (kg_rehearsal_suits (session), ==, watch->engine != NULL);
  if (watch->engine == NULL)
    return;
  test_run (application, "CLIENT SETNAME shop");
  test_run (application, "SET token 1 EX 7000");
  test_run (application, "SET basket 1 EX 90000");
  test_watch_show (kg_rehearsal_new (watch->database));
  test_ui_type (NULL, "Time to Skip", "2");
  test_ui_click (NULL, "Fast-Forward…");
  test_ui_click (NULL, "Fast-Forward");
  test_ui_wait_for (NULL, "Keys that expired: 1");
  g_assert_cmpint (test_query_integer (application, "TTL basket"), <=, 90000 - 7200);

  adw_combo_row_set_selected (ADW_COMBO_ROW (test_ui_find_type (NULL, ADW_TYPE_COMBO_ROW)), 3);
  test_ui_type (NULL, "Duration in Seconds", "3600");
  test_ui_click (NULL, "Start");
  test_ui_wait_for (NULL, "Writes are refused for another*");
  g_assert_true (test_watch_says (application, "SET token 2", "READONLY"));
  test_ui_screenshot ("rehearsal");
  test_ui_click (NULL, "End");
  test_ui_wait_for (NULL, "The server works normally");
  test_assert_reply (application, "SET token 2", "OK");
}

void
test_add_report_tests (void)
{
  test_watch_add ("reports/overview", test_overview);
  test_watch_add ("reports/slow-log", test_slow_log);
  test_watch_add ("reports/clients", test_clients);
  test_watch_add ("reports/config", test_config);
  test_watch_add ("reports/users", test_users);
  test_watch_add ("reports/rehearsal", test_rehearsal);
  test_watch_add ("reports/restricted-user", test_restricted_user);
}
