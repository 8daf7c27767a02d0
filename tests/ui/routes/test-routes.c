/* The main window, through each transport and topology. */

#include "editors/kg-key-page.h"
#include "shell/kg-window.h"
#include "test-cluster.h"
#include "test-gateway.h"
#include "test-sentinels.h"
#include "test-ui.h"

static TestFolder *folder;

static void
show_window (KgProfile *profile)
{
  g_autofree char *name = g_uuid_string_random ();
  g_autofree char *home = g_build_filename (folder, name, NULL);
  g_autofree char *path = g_build_filename (home, "connections.json", NULL);
  g_autoptr (KgProfileStore) profiles = kg_profile_store_new (path);
  g_autoptr (KgInstanceStore) instances = kg_instance_store_new (home);
  KgWindow *window = kg_window_new (NULL, profiles, instances);

  gtk_window_present (GTK_WINDOW (window));
  kg_window_show_profile (window, profile);
}

/* Gives the server 30 keys, and leaves a new window open on them. */
static KgDatabase *
open_window (KgProfile *profile)
{
  KgDatabase *database = test_database_open_profile (profile);

  test_fill (database, "item", 30);
  show_window (profile);
  test_ui_wait_for (NULL, "30 keys");
  return database;
}

static gboolean
holds (KgDatabase *database, const char *key, const char *value)
{
  g_autoptr (KgReply) reply = test_query (database, "GET %s", key);

  return kg_reply_is_text (reply, value);
}

static void
edit (KgDatabase *database, const char *key)
{
  test_ui_click (NULL, key);
  test_ui_type (NULL, "Value", "edited");
  test_ui_click (NULL, "Save");
  test_ui_wait_until (holds (database, key, "edited"));
}

static void
check_route (KgProfile *profile)
{
  g_autoptr (KgDatabase) database = open_window (profile);

  edit (database, "item1");
  test_ui_close_all ();
}

static void
test_unix_socket (void)
{
  g_autoptr (TestRedis) redis = test_peer_start ("redis-server", "unixsocket redis.sock");
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);

  test_node_tell (redis->port, NULL, "PING");
  profile->socket_path = g_build_filename (redis->folder, "redis.sock", NULL);
  check_route (profile);
}

static void
test_tls_through_proxy (void)
{
  guint16 port = test_free_port ();
  g_autofree char *options = test_tls_options (folder, "server", port);
  g_autoptr (TestRedis) redis = test_peer_start ("redis-server", options);
  g_autoptr (TestGateway) proxy = test_proxy_start (KG_PROXY_SOCKS5, test_free_port (), NULL, NULL);
  g_autoptr (KgProfile) profile = test_profile_new (port);

  test_node_tell (redis->port, NULL, "PING");
  test_profile_use_tls (profile, folder);
  test_profile_use_proxy (profile, KG_PROXY_SOCKS5, proxy);
  check_route (profile);
}

static void
test_restricted_user (void)
{
  g_autoptr (TestRedis) redis = test_peer_start (
      "redis-server",
      "user default off\nuser app on >app-secret ~* +@read +@write +@transaction -@dangerous");
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);

  kg_profile_set_text (&profile->username, "app");
  kg_profile_set_secret (profile, KG_SECRET_PASSWORD, "app-secret");
  check_route (profile);
}

static gboolean
shows_key (const char *name)
{
  GtkWidget *page = test_ui_find_type (NULL, KG_TYPE_KEY_PAGE);

  return page != NULL && g_str_equal (kg_key_page_get_title (KG_KEY_PAGE (page)), name);
}

static void
use_tools (void)
{
  static const char *const proofs[][2] = {
    { "overview", "Up for" },   { "slow-log", "SET*" }, { "clients", "keyglass" },
    { "config", "appendonly" }, { "sent", "*TYPE*" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (proofs); i++)
    {
      gtk_widget_activate_action (test_ui_find (NULL, "Tools"), "win.tool", "s", proofs[i][0]);
      test_ui_wait_for (NULL, proofs[i][1]);
    }
}

/* Redis 5 lacks KEEPTTL, ACLs and SCAN's TYPE; 6 lacks COMMAND LIST and PEXPIRETIME. */
static void
test_old_server (gconstpointer program)
{
  static const char *const cases[][3] = {
    { "a-string", "SET a-string old", "GET a-string" },
    { "a-hash", "HSET a-hash field old", "HGET a-hash field" },
    { "a-list", "RPUSH a-list old", "LRANGE a-list 0 -1" },
    { "a-set", "SADD a-set old", "SMEMBERS a-set" },
    { "a-zset", "ZADD a-zset 1 old", "ZRANGE a-zset 0 -1" },
  };
  g_autoptr (TestRedis) redis = test_peer_start (program, "slowlog-log-slower-than 0");
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);
  g_autoptr (KgDatabase) database = test_database_open_profile (profile);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      test_run (database, "%s", cases[i][1]);
      test_run (database, "EXPIRE %s 3600", cases[i][0]);
    }
  test_run (database, "XADD a-stream 1-1 item tea");
  show_window (profile);
  test_ui_wait_for (NULL, "6 keys");
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      test_ui_click (NULL, cases[i][0]);
      test_ui_wait_until (shows_key (cases[i][0]));
      test_ui_type (NULL, "Value", "edited");
      test_ui_click (NULL, "Save");
      test_ui_wait_until (test_node_says (redis->port, NULL, cases[i][2], "edited"));
      g_assert_false (test_node_says (redis->port, NULL, cases[i][2], "old"));
      g_assert_cmpint (test_query_integer (database, "TTL %s", cases[i][0]), >, 3000);
      test_ui_wait_until (
          !kg_key_page_get_modified (KG_KEY_PAGE (test_ui_find_type (NULL, KG_TYPE_KEY_PAGE))));
    }
  test_ui_click (NULL, "a-stream");
  test_ui_wait_for (NULL, "1-1");
  use_tools ();
  test_ui_close_all ();
}

static void
add_old_servers (void)
{
  const char *old = g_getenv ("KEYGLASS_OLD_PEERS");
  g_autofree char *all =
      g_strjoin (":", "redis-server", old != NULL && *old != '\0' ? old : NULL, NULL);
  g_auto (GStrv) programs = g_strsplit (all, ":", -1);

  for (guint i = 0; programs[i] != NULL; i++)
    {
      g_autofree char *path = g_strdup_printf ("/routes/old-server/%u", i);

      g_test_add_data_func_full (path, g_strdup (programs[i]), test_old_server, g_free);
    }
}

static void
test_changed_password (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);
  g_autoptr (KgDatabase) database = open_window (profile);

  g_clear_object (&database);
  test_ui_click (NULL, "item1");
  test_ui_type (NULL, "Value", "unsaved");
  test_node_tell (redis->port, NULL, "CONFIG SET requirepass x");
  test_node_tell (redis->port, "x", "CLIENT KILL TYPE normal");
  test_ui_wait_for (NULL, "*reconnecting… The server at*");
  test_ui_click (NULL, "Retry Now");
  test_ui_wait_for (NULL, "Password for*");
  test_ui_press ("x Return");
  test_ui_wait_for_none (NULL, "Connection lost*");
  test_ui_click (NULL, "Save");
  test_ui_wait_until (test_node_says (redis->port, "x", "GET item1", "unsaved"));
  test_ui_close_all ();
}

static void
test_restart (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);
  g_autoptr (KgDatabase) database = NULL;

  profile->database = 9;
  database = open_window (profile);
  test_run (database, "SAVE");
  test_redis_kill (redis);
  test_ui_wait_for (NULL, "*Connection refused*");
  test_redis_restart (redis);
  test_ui_wait_for_none (NULL, "*Connection refused*");
  edit (database, "item1");
  g_assert_false (test_node_says (redis->port, NULL, "INFO keyspace", "db0"));
  test_ui_close_all ();
}

static void
open_topology (void)
{
  test_ui_click (NULL, "Tools");
  test_ui_click (NULL, "Topology");
}

static void
test_cluster_through_ssh (void)
{
  g_autoptr (TestCluster) cluster = test_cluster_start (NULL);
  g_autoptr (TestGateway) sshd = test_sshd_start ("");
  g_autoptr (KgProfile) profile = test_profile_new (cluster->nodes[0]->port);
  g_autoptr (KgProfile) degraded = NULL;
  g_autoptr (KgDatabase) database = NULL;

  test_profile_use_sshd (profile, sshd);
  database = open_window (profile);
  test_cluster_settle (cluster);
  open_topology ();
  test_ui_wait_for (NULL, "6 servers · All slots are served");
  test_ui_wait_for (NULL, "5,461 slots: 0–5460");
  test_ui_wait_for (NULL, "In sync");
  test_ui_screenshot ("topology-cluster");

  test_redis_kill (cluster->nodes[0]);
  test_ui_wait_for (NULL, "*5,461 slots are not served*");
  test_ui_wait_for (NULL, "Not in sync");
  test_cluster_promote (cluster, 0);
  test_ui_wait_for (NULL, "6 servers · 1 is down · All slots are served");
  test_ui_screenshot ("topology-failover");
  edit (database, "item1");
  test_ui_close_all ();

  /* A Cluster that has lost a shard still opens, on the 23 keys of the others. */
  test_redis_kill (cluster->nodes[1]);
  test_wait_until (
      test_node_says (cluster->nodes[0]->port, NULL, "CLUSTER NODES", "disconnected 5461-"));
  degraded = test_profile_new (cluster->nodes[0]->port);
  show_window (degraded);
  test_ui_wait_for (NULL, "23 keys so far");
  test_ui_wait_for (NULL, "Connection lost*");
  test_ui_wait_for (NULL, "Primaries that answer: 2 of 3*");
  test_ui_close_all ();
}

static void
test_sentinels_through_ssh (void)
{
  g_autoptr (TestSentinels) group = test_sentinels_start ();
  g_autoptr (TestGateway) sshd = test_sshd_start ("");
  g_autoptr (KgProfile) profile = test_sentinels_new_profile (group);
  g_autoptr (KgDatabase) database = NULL;

  test_profile_use_sshd (profile, sshd);
  database = open_window (profile);
  test_node_tell (group->replica->port, TEST_DATA_PASSWORD, "CLIENT PAUSE 600000 WRITE");
  test_run (database, "SETRANGE item3 0 %05000d", 0);
  open_topology ();
  test_ui_wait_for (NULL, "5 servers");
  test_ui_wait_for (NULL, "Master · 30 keys*");
  test_ui_wait_for (NULL, "*kB behind*");
  test_ui_screenshot ("topology-sentinel");
  test_node_tell (group->replica->port, TEST_DATA_PASSWORD, "CLIENT UNPAUSE");

  test_sentinels_wait_for_replica (group);
  test_redis_kill (group->master);
  test_sentinels_fail_over (group);
  test_ui_wait_for (NULL, "Replica · Connection refused*");
  edit (database, "item1");
  g_assert_true (test_node_says (group->master->port, TEST_DATA_PASSWORD, "GET item1", "edited"));
  test_ui_close_all ();
}

int
main (int argc, char **argv)
{
  g_autoptr (TestFolder) scratch = folder = test_home_new ();

  test_ui_init (&argc, &argv);
  test_make_certificates (scratch);
  g_test_add_func ("/routes/unix-socket", test_unix_socket);
  g_test_add_func ("/routes/tls-through-proxy", test_tls_through_proxy);
  g_test_add_func ("/routes/restricted-user", test_restricted_user);
  add_old_servers ();
  g_test_add_func ("/routes/changed-password", test_changed_password);
  g_test_add_func ("/routes/restart", test_restart);
  g_test_add_func ("/routes/cluster-through-ssh", test_cluster_through_ssh);
  g_test_add_func ("/routes/sentinels-through-ssh", test_sentinels_through_ssh);
  return test_ui_run ();
}
