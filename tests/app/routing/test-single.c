#include "test-checks.h"

#include <signal.h>

static void
command_sent_cb (KgSession *session,
                 const char *address,
                 int database,
                 const char *line,
                 GString *log)
{
  g_string_append_printf (log, "%s\n", line);
}

static void
test_passwords (void)
{
  g_autoptr (TestRedis) redis =
      test_peer_start ("redis-server", "requirepass hunter2\nuser ann on >ann-secret ~* +@all");
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);

  test_assert_fails (profile, KG_STAGE_AUTH, KG_ERROR_PASSWORD, "requires a password");
  kg_profile_set_secret (profile, KG_SECRET_PASSWORD, "ann-secret");
  test_assert_fails (profile, KG_STAGE_AUTH, KG_ERROR_PASSWORD, "Wrong password");
  kg_profile_set_text (&profile->username, "ann");
  test_check_browse_and_edit (profile);
  profile->database = 99;
  test_assert_fails (profile, KG_STAGE_AUTH, KG_ERROR_UNAVAILABLE, "Database 99");
}

static void
test_log (void)
{
  g_autoptr (TestRedis) redis = test_redis_start ("--requirepass", "hunter2", NULL);
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (KgDatabase) database = NULL;
  g_autofree char *complaint = NULL;

  kg_profile_set_secret (profile, KG_SECRET_PASSWORD, "hunter2");
  database = test_database_open_profile (profile);
  g_signal_connect (kg_database_get_session (database), "command-sent",
                    G_CALLBACK (command_sent_cb), log);
  complaint = test_query_text (database, "CONFIGG SET requirepass hunter2");
  test_assert_reply (database, "CLIENT GETNAME", "keyglass");
  test_wait_until (strstr (log->str, "GETNAME") != NULL);
  g_assert_true (g_str_has_prefix (log->str, "AUTH (redacted)\n"));
  g_assert_null (strstr (log->str, "hunter2"));
  g_assert_null (strstr (complaint, "hunter2"));
}

static void
test_peers (void)
{
  g_auto (GStrv) programs = test_list_peers ();

  for (char **program = programs; *program != NULL; program++)
    {
      g_autoptr (TestRedis) redis = test_peer_start (*program, "");
      g_autoptr (KgProfile) profile = test_profile_new (redis->port);
      g_autoptr (KgSession) session = test_session_open (profile);

      g_assert_cmpint (kg_session_can (session, "HEXPIRE"), ==,
                       test_node_says (redis->port, NULL, "COMMAND INFO hexpire", "hexpire"));
      test_check_browse_and_edit (profile);
      test_check_read_only (profile);
      g_assert_true (test_node_says (redis->port, NULL, "DBSIZE", "0"));
    }
}

static GArray *
list_databases (KgSession *session)
{
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  GArray *databases;

  kg_session_list_databases_async (session, NULL, test_store_result, &result);
  databases = kg_session_list_databases_finish (session, test_await (&result), &error);
  g_assert_no_error (error);
  return databases;
}

static void
test_restricted_user (void)
{
  g_autoptr (TestRedis) redis = test_peer_start (
      "redis-server",
      "user default off\nuser app on >app-secret ~* +@read +@write +@transaction -@dangerous");
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);
  g_autoptr (KgSession) session = NULL;
  g_autoptr (GArray) databases = NULL;

  kg_profile_set_text (&profile->username, "app");
  kg_profile_set_secret (profile, KG_SECRET_PASSWORD, "app-secret");
  test_check_browse_and_edit (profile);

  session = test_session_open (profile);
  g_assert_false (kg_session_can (session, "INFO"));
  g_assert_false (kg_session_can (session, "CONFIG GET"));
  g_assert_false (kg_session_can (session, "CLIENT LIST"));
  g_assert_true (kg_session_can (session, "HSET"));
  g_assert_false (kg_session_can (session, "KEYGLASS HISTORY"));
  databases = list_databases (session);
  g_assert_cmpuint (databases->len, ==, 1);
  g_assert_cmpint (g_array_index (databases, KgDatabaseInfo, 0).n_keys, ==, -1);
}

static void
test_renamed_commands (void)
{
  g_autoptr (TestRedis) redis = test_peer_start (
      "redis-server",
      "databases 40\nrename-command CONFIG tune\nrename-command COMMAND ''\nrename-command CLIENT ''\nrename-command PING ''");
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);
  g_autoptr (KgSession) session = test_session_open (profile);
  g_autoptr (KgDatabase) database = kg_database_new (session, 39);
  g_autoptr (GArray) databases = NULL;

  test_run (database, "SET last one");
  databases = list_databases (session);
  g_assert_cmpuint (databases->len, ==, 40);
  g_assert_cmpint (g_array_index (databases, KgDatabaseInfo, 39).n_keys, ==, 1);
  g_assert_false (kg_session_can (session, "CONFIG SET"));
  g_assert_cmpint (kg_session_can (session, "HPEXPIRE"), ==,
                   test_node_says (redis->port, NULL, "HPEXPIRE", "wrong number"));
  g_assert_cmpint (kg_session_can (session, "JSON.SET"), ==,
                   test_node_says (redis->port, NULL, "JSON.SET", "wrong number"));

  g_clear_object (&database);
  g_hash_table_insert (profile->renamed_commands, g_strdup ("CONFIG"), g_strdup ("tune"));
  database = test_database_open_profile (profile);
  test_assert_reply (database, "config get databases", "[databases, 40]");
}

static void
test_restart (void)
{
  g_autoptr (TestRedis) redis =
      test_peer_start ("redis-server", "user ann on >ann-secret ~* +@all");
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);
  g_autoptr (KgDatabase) database = NULL;
  g_autoptr (KgDatabase) console = NULL;
  KgSession *session;

  kg_profile_set_text (&profile->username, "ann");
  kg_profile_set_secret (profile, KG_SECRET_PASSWORD, "ann-secret");
  profile->database = 9;
  database = test_database_open_profile (profile);
  session = kg_database_get_session (database);
  console = kg_database_new_dedicated (session, 9);
  test_run (console, "SELECT 4");
  test_run (database, "SET before 1");
  test_run (database, "SAVE");

  test_redis_kill (redis);
  test_wait_until (kg_session_get_state (session) == KG_SESSION_RECONNECTING);
  g_assert_error (kg_session_get_error (session), KG_ERROR, KG_ERROR_REFUSED);
  g_assert_null (test_try (database, NULL, "SET meanwhile 1"));
  test_redis_restart (redis);
  test_wait_until (kg_session_get_state (session) == KG_SESSION_CONNECTED);

  test_run (database, "SET after 1");
  test_run (console, "SET typed 1");
  test_assert_reply (database, "ACL WHOAMI", "ann");
  g_assert_true (test_node_says (redis->port, NULL, "INFO keyspace", "db9:keys=2,"));
  g_assert_true (test_node_says (redis->port, NULL, "INFO keyspace", "db4:keys=1,"));
  g_assert_false (test_node_says (redis->port, NULL, "INFO keyspace", "db0"));
}

static void
test_restart_in_mid_scan (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (KgScan) scan = kg_scan_new (database, NULL, NULL);
  g_autoptr (GHashTable) names = test_names_new ();

  test_fill (database, "key:", 5000);
  test_run (database, "SAVE");
  test_scan_page (scan, 2000, names);
  test_redis_restart (redis);
  test_scan_rest (scan, names);
  g_assert_cmpuint (g_hash_table_size (names), ==, 5000);
}

static void
test_unknown_outcome (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  gint64 id = test_query_integer (database, "CLIENT ID");
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  test_node_tell (redis->port, NULL, "CLIENT PAUSE 600000 WRITE");
  kg_database_send_async (database, kg_request_new ("INCR counter", NULL), NULL, test_store_result,
                          &result);
  test_wait_until (test_node_says (redis->port, NULL, "INFO clients", "blocked_clients:1"));
  test_node_tell (redis->port, NULL, "CLIENT KILL ID %" G_GINT64_FORMAT, id);
  test_node_tell (redis->port, NULL, "CLIENT UNPAUSE");

  g_assert_null (kg_database_send_finish (database, test_await (&result), &error));
  g_assert_error (error, KG_ERROR, KG_ERROR_UNKNOWN_OUTCOME);
  test_assert_reply (database, "GET counter", "(nil)");
}

static void
test_hung_server (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);
  g_autoptr (KgDatabase) database = NULL;
  g_autoptr (GError) error = NULL;
  KgSession *session;

  profile->timeout = 2;
  database = test_database_open_profile (profile);
  session = kg_database_get_session (database);
  test_run (database, "SET counter 0");

  test_process_signal (redis->process, SIGSTOP);
  kg_session_retry (session);
  g_assert_null (test_try (database, &error, "INCR counter"));
  g_assert_error (error, KG_ERROR, KG_ERROR_UNKNOWN_OUTCOME);
  test_wait_until (kg_session_get_state (session) == KG_SESSION_RECONNECTING);
  g_assert_error (kg_session_get_error (session), KG_ERROR, KG_ERROR_TIMED_OUT);

  test_process_signal (redis->process, SIGCONT);
  test_wait_until (kg_session_get_state (session) == KG_SESSION_CONNECTED);
  g_assert_cmpint (test_query_integer (database, "GET counter"), <=, 1);
}

static void
test_lost_transaction (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  KgSession *session = kg_database_get_session (database);
  g_autoptr (KgDatabase) console = kg_database_new_dedicated (session, 0);

  test_run (console, "MULTI");
  test_redis_restart (redis);
  g_assert_null (test_try (console, NULL, "SET a 1"));
  g_assert_null (test_try (console, NULL, "SET b 1"));
  g_assert_null (test_try (console, NULL, "EXEC"));
  test_assert_reply (console, "DBSIZE", "0");
}

static void
test_lock (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);
  g_autoptr (KgSession) session = NULL;
  g_autoptr (KgDatabase) console = NULL;
  g_autoptr (GError) error = NULL;

  profile->production = TRUE;
  session = test_session_open (profile);
  console = kg_database_new_dedicated (session, 0);
  g_assert_null (test_try (console, NULL, "SET a 1"));
  kg_session_set_read_only (session, FALSE);
  test_run (console, "MULTI");
  test_assert_reply (console, "SET a 1", "QUEUED");

  kg_session_set_read_only (session, TRUE);
  g_assert_null (test_try (console, &error, "EXEC"));
  g_assert_error (error, KG_ERROR, KG_ERROR_READ_ONLY);
  test_run (console, "DISCARD");
  test_assert_reply (console, "DBSIZE", "0");
}

static void
test_blocking (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (KgDatabase) console =
      kg_database_new_dedicated (kg_database_get_session (database), 0);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  test_assert_reply (database, "BLPOP jobs 0", "(error) BLPOP needs a connection of its own.");
  test_assert_reply (database, "SELECT 1", "(error) SELECT needs a connection of its own.");
  kg_database_send_async (console, kg_request_new ("BLPOP jobs 0", NULL), cancellable,
                          test_store_result, &result);
  test_wait_until (test_node_says (redis->port, NULL, "INFO clients", "blocked_clients:1"));
  g_cancellable_cancel (cancellable);
  g_assert_null (kg_database_send_finish (console, test_await (&result), &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  test_wait_until (test_node_says (redis->port, NULL, "INFO clients", "blocked_clients:0"));
  test_run (database, "RPUSH jobs one");
  test_assert_reply (console, "LLEN jobs", "1");
}

static void
pushed_cb (KgConnection *connection, KgReply *messages, guint64 n_dropped, guint64 *count)
{
  *count += kg_reply_get_length (messages) + n_dropped;
}

static void
test_flood (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (KgConnection) listener = test_lease (database, NULL);
  guint64 count = 0;

  g_signal_connect (listener, "pushed", G_CALLBACK (pushed_cb), &count);
  g_assert_true (kg_connection_push (listener, kg_request_new ("SUBSCRIBE news", NULL), NULL));
  test_wait_until (count == 1);
  test_node_tell (redis->port, NULL,
                  "EVAL \"for i = 1, 20000 do redis.call('PUBLISH', 'news', i) end\" 0");
  test_wait_until (count == 20001);
}

static void
test_close (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (KgConnection) leased = test_lease (database, NULL);

  test_run (database, "PING");
  kg_session_close (kg_database_get_session (database));
  g_assert_false (kg_connection_is_open (leased));
  test_assert_reply (database, "PING", "(error) The connection is closed.");
  test_wait_until (test_node_says (redis->port, NULL, "INFO clients", "connected_clients:1\r"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/single/passwords", test_passwords);
  g_test_add_func ("/single/log", test_log);
  g_test_add_func ("/single/peers", test_peers);
  g_test_add_func ("/single/restricted-user", test_restricted_user);
  g_test_add_func ("/single/renamed-commands", test_renamed_commands);
  g_test_add_func ("/single/restart", test_restart);
  g_test_add_func ("/single/restart-in-mid-scan", test_restart_in_mid_scan);
  g_test_add_func ("/single/unknown-outcome", test_unknown_outcome);
  g_test_add_func ("/single/hung-server", test_hung_server);
  g_test_add_func ("/single/lost-transaction", test_lost_transaction);
  g_test_add_func ("/single/lock", test_lock);
  g_test_add_func ("/single/blocking", test_blocking);
  g_test_add_func ("/single/flood", test_flood);
  g_test_add_func ("/single/close", test_close);
  return g_test_run ();
}
