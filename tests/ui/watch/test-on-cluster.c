#include "console/kg-console.h"
#include "console/kg-lua-editor.h"
#include "monitoring/kg-doctor.h"
#include "monitoring/kg-overview.h"
#include "monitoring/kg-watch-panels.h"
#include "test-cluster.h"
#include "test-watch.h"

/* These lie on the first, the second and the third primary. */
#define WRITE_ON_EACH "SET b 1\nSET c 2\nSET a 3"

static void
write_on_each (KgDatabase *database)
{
  g_auto (GStrv) lines = g_strsplit (WRITE_ON_EACH, "\n", -1);

  for (char **line = lines; *line != NULL; line++)
    test_run (database, "%s", *line);
}

static void
check_console (KgDatabase *database)
{
  test_watch_show (kg_console_new (database));
  test_ui_type (NULL, "Command", WRITE_ON_EACH "\nMGET a b c");
  test_ui_click (NULL, "Run");
  test_wait_for_text ("Output", "1) \"3\"\n2) \"1\"\n3) \"2\"");
  test_ui_type (NULL, "Command", "FLUSHALL");
  test_ui_click (NULL, "Run");
  test_ui_wait_for (NULL, "Run This on*");
  test_ui_click (NULL, "Cancel");
}

static void
check_lua (KgDatabase *database)
{
  test_watch_show (kg_lua_editor_new (database));
  test_ui_type (NULL, "Script", "return redis.call('GET', KEYS[1])");
  test_ui_type (NULL, "Keys (KEYS)", "a");
  test_ui_click (NULL, "Run");
  test_wait_for_text ("Output", "\"3\"");
}

static void
check_overview (KgDatabase *database)
{
  test_watch_show (kg_overview_new (database));
  test_ui_wait_for (NULL, "Cluster with 3 primaries*");
  test_ui_wait_for (NULL, "*s behind*");
  test_ui_screenshot ("overview-cluster");
}

static void
check_doctor (KgDatabase *database)
{
  test_fill (database, "key:", 97);
  test_watch_show (kg_doctor_new (database));
  test_ui_click (NULL, "Examine");
  test_ui_wait_for (NULL, "Examined all keys (100)*");
}

static void
check_events (KgDatabase *database)
{
  test_watch_show (kg_key_events_panel_new (database));
  test_ui_click (NULL, "Turn On…");
  test_ui_click (NULL, "Turn On");
  test_ui_wait_for_none (NULL, "This server announces*");
  test_ui_wait_for (NULL, "Listening");
  write_on_each (database);
  test_ui_wait_for (NULL, "3 rows");
}

static void
check_pubsub (KgDatabase *database)
{
  test_watch_show (kg_pubsub_panel_new (database));
  test_ui_click (NULL, "Subscribe");
  test_ui_wait_for (NULL, "Listening");
  test_run (database, "PUBLISH a once");
  test_run (database, "PUBLISH a last");
  test_ui_wait_for (NULL, "last");
  test_ui_wait_for (NULL, "2 rows");
}

static void
check_config (KgDatabase *database, TestCluster *cluster)
{
  test_watch_show (kg_config_panel_new (database));
  test_ui_type (NULL, "Filter rows", "slowlog-max");
  test_ui_click (NULL, "slowlog-max-len");
  test_ui_type (NULL, "Value", "777");
  test_ui_screenshot ("config-cluster");
  test_ui_click (NULL, "Set");
  test_ui_wait_for (NULL, "slowlog-max-len is set");
  for (int i = 0; i < TEST_CLUSTER_SHARDS; i++)
    g_assert_true (
        test_node_says (cluster->nodes[i]->port, NULL, "CONFIG GET slowlog-max-len", "777"));
}

static void
check_clients (KgDatabase *database)
{
  GtkWidget *panel = test_watch_show (kg_clients_panel_new (database));
  g_auto (GStrv) primaries = kg_session_dup_primaries (kg_database_get_session (database));
  g_autofree char *words = g_strconcat ("laddr=", primaries[2], NULL);

  gtk_drop_down_set_selected (GTK_DROP_DOWN (test_ui_find_type (panel, GTK_TYPE_DROP_DOWN)), 2);
  test_ui_click (NULL, "client|list");
  test_wait_for_text ("Details", words);
}

static void
check_slow_log (KgDatabase *database)
{
  g_auto (GStrv) primaries = kg_session_dup_primaries (kg_database_get_session (database));
  guint16 port = (guint16) g_ascii_strtoull (strrchr (primaries[0], ':') + 1, NULL, 10);

  test_node_tell (port, NULL, "CONFIG SET slowlog-log-slower-than 0");
  test_node_tell (port, NULL, "ECHO slowly");
  test_node_tell (port, NULL, "CONFIG SET slowlog-log-slower-than -1");
  test_watch_show (kg_slow_log_panel_new (database));
  test_ui_wait_for (NULL, "ECHO slowly");
}

static void
check_users (KgDatabase *database)
{
  test_watch_show (kg_users_panel_new (database));
  test_ui_wait_for (NULL, "default");
}

static void
check_monitor (KgDatabase *database, TestCluster *cluster)
{
  test_watch_show (kg_monitor_panel_new (database));
  test_ui_type (NULL, "Filter rows", "SET ");
  test_ui_click (NULL, "Start");
  test_ui_wait_for (NULL, "Listening");
  write_on_each (database);
  test_ui_wait_for (NULL, "SET a 3");
  test_ui_wait_for (NULL, "SET b 1");
  test_ui_wait_for (NULL, "SET c 2");

  test_cluster_promote (cluster, 0);
  test_run (database, "SET b 4");
  test_ui_wait_until (test_node_says (cluster->nodes[0]->port, NULL, "CLIENT LIST", "cmd=monitor"));
  test_run (database, "SET b 5");
  test_ui_wait_for (NULL, "SET b 5");
}

/* One Cluster serves them all, since it takes seconds to start. */
static void
test_panels (void)
{
  void (*const checks[]) (KgDatabase *) = { check_console, check_lua,      check_overview,
                                            check_doctor,  check_events,   check_pubsub,
                                            check_clients, check_slow_log, check_users };
  g_autoptr (TestCluster) cluster = test_cluster_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (cluster->nodes[0]->port);

  for (gsize i = 0; i < G_N_ELEMENTS (checks); i++)
    {
      checks[i](database);
      test_ui_close_all ();
    }
  check_config (database, cluster);
  test_ui_close_all ();
  check_monitor (database, cluster);
  test_ui_close_all ();
}

void
test_add_cluster_tests (void)
{
  g_test_add_func ("/cluster/panels", test_panels);
}
