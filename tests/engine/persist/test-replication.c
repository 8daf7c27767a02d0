/* Replication between the engine and real servers, both ways. NULL stands for the engine. */

#include "traffic.h"

#define QUICK "--repl-diskless-sync-delay 0"
#define LINK_UP "*master_link_status:up*"

typedef struct
{
  Server *primary;
  Server *replica;
  Detail detail;
} Pair;

static void
follow (Server *replica, Server *primary)
{
  g_autofree char *command = g_strdup_printf ("REPLICAOF 127.0.0.1 %u", primary->process->port);

  assert_answers (replica, command, "+OK\r\n");
  server_await (replica, "INFO replication", LINK_UP);
}

static void
catch_up (Server *replica, Server *primary)
{
  static guint serial;
  g_autofree char *pattern = g_strdup_printf ("*\n%u\r\n", ++serial);

  g_free (server_ask (primary, "SET mark %u", serial));
  server_await (replica, "GET mark", pattern);
}

static Pair
pair_start (const char *primary, const char *replica, const char *arguments)
{
  Pair pair = { server_start (primary, QUICK " %s", arguments),
                server_start (replica, QUICK " %s", arguments) };

  pair.detail = server_find_detail (pair.primary) & server_find_detail (pair.replica);
  assert_answers (pair.replica, "SET replaced soon", "+OK\r\n");
  assert_answers (pair.primary, "EVAL " FILL_SCRIPT " 0 500 300", "$-1\r\n");
  send_traffic (pair.primary, 200, pair.detail);
  follow (pair.replica, pair.primary);
  return pair;
}

static void
pair_clear (Pair *pair)
{
  server_free (pair->replica);
  server_free (pair->primary);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pair, pair_clear)

static void
assert_stays_in_step (Pair *pair, guint commands)
{
  gint64 errors = server_stat (pair->replica, "total_error_replies");

  send_traffic (pair->primary, commands, pair->detail);
  catch_up (pair->replica, pair->primary);
  if (pair->replica->is_engine)
    g_assert_cmpint (server_stat (pair->replica, "total_error_replies"), ==, errors);
  assert_same_data (pair->replica, pair->primary, pair->detail);
}

static void
check_following (Pair *pair)
{
  assert_stays_in_step (pair, g_test_thorough () ? 20000 : 600);
  assert_answers (pair->replica, "SET a b", "-READONLY*");
  assert_answers (pair->primary, "WAIT 1 60000", ":1\r\n");

  assert_answers (pair->primary, "CLIENT KILL TYPE replica", ":1\r\n");
  assert_stays_in_step (pair, 50);
  g_assert_cmpint (server_stat (pair->primary, "sync_full"), ==, 1);
  g_assert_cmpint (server_stat (pair->primary, "sync_partial_ok"), ==, 1);

  /* The two swap roles, and go on from the history that they share. */
  assert_answers (pair->primary, "FAILOVER", "+OK\r\n");
  server_await (pair->primary, "INFO replication", LINK_UP);
  *pair = (Pair){ pair->replica, pair->primary, pair->detail };
  assert_stays_in_step (pair, 50);
  g_assert_cmpint (server_stat (pair->primary, "sync_full"), ==, 0);
}

static void
test_follows (gconstpointer program)
{
  g_auto (Pair) pair = pair_start (program, NULL, "");

  check_following (&pair);
}

static void
test_is_followed (gconstpointer program)
{
  g_auto (Pair) pair = pair_start (NULL, program, "");

  check_following (&pair);
}

static void
test_limit_of_other_clients (void)
{
  g_auto (Pair) pair = { server_start (NULL, QUICK " --client-output-buffer-limit normal 20kb 0 0"),
                         server_start (NULL, QUICK) };

  assert_answers (pair.primary, "SETRANGE large 900000 x", ":900001\r\n");
  follow (pair.replica, pair.primary);
  server_await (pair.replica, "STRLEN large", ":900001\r\n");
}

/* The socket takes all of some writes, a part of others, and none while the replica sleeps. */
static void
test_long_writes_arrive_in_order (void)
{
  g_auto (Pair) pair = pair_start (NULL, NULL, "--enable-debug-command yes");

  for (int i = 0; i < 24; i++)
    {
      if (i == 8)
        server_send (pair.replica, "DEBUG SLEEP 0.3");
      g_free (server_ask (pair.primary,
                          "EVAL \"redis.call('APPEND', 'long', string.rep('%d', %d))\" 0", i % 10,
                          i % 3 == 0 ? 10 : 40000 * i));
    }
  g_string_free (server_receive (pair.replica), TRUE);
  assert_stays_in_step (&pair, 50);
  g_assert_cmpint (server_stat (pair.primary, "sync_full"), ==, 1);
}

static void
test_chain (void)
{
  g_auto (Pair) pair = pair_start ("redis-server", NULL, "--repl-diskless-sync no");
  g_autoptr (Server) last = server_start ("redis-server", QUICK);

  /* The stream will not select this database again. */
  assert_answers (pair.primary, "SELECT 5", "+OK\r\n");
  assert_answers (pair.replica, "SELECT 5", "+OK\r\n");
  assert_answers (last, "SELECT 5", "+OK\r\n");
  catch_up (pair.replica, pair.primary);
  follow (last, pair.replica);
  catch_up (last, pair.primary);
  assert_same_data (last, pair.primary, DETAIL_BASIC);
}

static void
test_outrun_backlog (void)
{
  g_auto (Pair) pair = pair_start (NULL, NULL, "--repl-backlog-size 16kb --appendonly yes");

  assert_answers (pair.primary, "MULTI", "+OK\r\n");
  assert_answers (pair.primary, "CLIENT KILL TYPE replica", "+QUEUED\r\n");
  assert_answers (pair.primary, "EVAL \"redis.call('SET', 'wide', string.rep('x', 40000))\" 0",
                  "+QUEUED\r\n");
  assert_answers (pair.primary, "EXEC", "*2\r\n:1\r\n$-1\r\n");
  assert_stays_in_step (&pair, 0);
  g_assert_cmpint (server_stat (pair.primary, "sync_full"), ==, 2);
  assert_answers (pair.primary, "WAITAOF 1 1 60000", "*2\r\n:1\r\n:1\r\n");

  /* What came by the snapshot and by the stream is in the replica's own AOF. */
  assert_stays_in_step (&pair, 100);
  server_restart (pair.replica);
  assert_same_data (pair.replica, pair.primary, DETAIL_ALL);
}

static void
test_rollback_reaches_replica (void)
{
  g_auto (Pair) pair = pair_start (NULL, "redis-server", "");

  assert_answers (pair.primary, "KEYGLASS CHECKPOINT SAVE start", "+OK\r\n");
  assert_stays_in_step (&pair, 100);
  assert_answers (pair.primary, "KEYGLASS CHECKPOINT RESTORE start", "+OK\r\n");
  assert_stays_in_step (&pair, 10);
}

static void
test_replica_leaves_expiry_to_primary (void)
{
  g_auto (Pair) pair = pair_start (NULL, NULL, "");

  assert_answers (pair.primary, "FLUSHALL", "+OK\r\n");
  assert_answers (pair.primary, "MULTI", "+OK\r\n");
  assert_answers (pair.primary, "SET brief v PX 1", "+QUEUED\r\n");
  assert_answers (pair.primary, "SET mark 0", "+QUEUED\r\n");
  assert_answers (pair.primary, "CLIENT PAUSE 600000 WRITE", "+QUEUED\r\n");
  assert_answers (pair.primary, "EXEC", "*3*");
  server_await (pair.replica, "MGET mark brief", "*2\r\n$1\r\n0\r\n$-1\r\n");
  assert_answers (pair.replica, "DBSIZE", ":2\r\n");
  assert_answers (pair.replica, "REPLICAOF NO ONE", "+OK\r\n");
  server_await (pair.replica, "DBSIZE", ":1\r\n");
}

static void
test_settings (void)
{
  g_autoptr (Server) primary =
      server_start (NULL, "--requirepass secret --min-replicas-to-write 1");
  g_autoptr (Server) replica = server_start (
      NULL,
      "--replicaof localhost %u --replica-serve-stale-data no --replica-announce-ip shop.test "
      "--replica-announce-port 7 --replica-priority 3",
      primary->process->port);

  assert_answers (primary, "AUTH secret", "+OK\r\n");
  assert_answers (primary, "SET a 1", "-NOREPLICAS*");
  assert_answers (primary, "WAIT 1 1", ":0\r\n");
  assert_answers (replica, "GET a", "-MASTERDOWN*");
  assert_answers (replica, "CONFIG SET masterauth secret", "+OK\r\n");
  server_await (primary, "SET a 1", "+OK\r\n");
  server_await (replica, "GET a", "$1\r\n1\r\n");
  assert_answers (primary, "ROLE", "*3\r\n$6\r\nmaster\r\n*shop.test\r\n$1\r\n7\r\n*");
  assert_answers (replica, "ROLE", "*5\r\n$5\r\nslave\r\n*\r\nconnected\r\n*");
  g_assert_cmpint (server_stat (replica, "slave_priority"), ==, 3);

  assert_answers (replica, "CONFIG SET replica-read-only no", "+OK\r\n");
  assert_answers (replica, "SET local 1", "+OK\r\n");
  test_redis_kill (replica->process);
  server_await (primary, "SET a 2", "-NOREPLICAS*");
}

static void
test_unusable_snapshot_changes_nothing (void)
{
  g_autoptr (Server) primary = server_start ("redis-server", QUICK);
  g_autoptr (Server) replica = server_start (NULL, "--databases 2");
  g_autofree char *command = g_strdup_printf ("REPLICAOF 127.0.0.1 %u", primary->process->port);

  assert_answers (primary, "SELECT 9", "+OK\r\n");
  assert_answers (primary, "SET theirs 1", "+OK\r\n");
  assert_answers (replica, "SET ours 1", "+OK\r\n");
  assert_answers (replica, command, "+OK\r\n");
  server_await (primary, "INFO", "*sync_full:1*connected_slaves:0*");
  assert_answers (replica, "KEYS *", "*1\r\n$4\r\nours\r\n");
}

static void
test_failover_gives_up (void)
{
  g_auto (Pair) pair = pair_start (NULL, NULL, "");

  test_process_signal (pair.replica->process->process, SIGSTOP);
  assert_answers (pair.primary, "SET unseen 1", "+OK\r\n");
  assert_answers (pair.primary, "FAILOVER", "+OK\r\n");
  assert_answers (pair.primary, "INFO replication", "*master_failover_state:waiting-for-sync*");
  assert_answers (pair.primary, "FAILOVER ABORT", "+OK\r\n");
  assert_answers (pair.primary, "FAILOVER TIMEOUT 20", "+OK\r\n");
  assert_answers (pair.primary, "SET held 1", "+OK\r\n");
  test_process_signal (pair.replica->process->process, SIGCONT);
  assert_stays_in_step (&pair, 0);
}

static Server *
start_sentinel (const char *folder, const Server *primary)
{
  g_autofree char *path = g_build_filename (folder, "sentinel.conf", NULL);
  g_autofree char *text = g_strdup_printf ("sentinel monitor shop 127.0.0.1 %u 1\n"
                                           "sentinel down-after-milliseconds shop 1500\n"
                                           "sentinel failover-timeout shop 5000\n",
                                           primary->process->port);

  g_assert_true (g_file_set_contents (path, text, -1, NULL));
  return server_start_sentinel (path);
}

static void
test_sentinel (void)
{
  g_auto (Pair) pair = pair_start (NULL, NULL, "--appendonly yes");
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autoptr (Server) sentinel = start_sentinel (folder, pair.primary);
  g_autofree char *promoted = g_strdup_printf ("*\r\n%u\r\n", pair.replica->process->port);

  server_await (sentinel, "SENTINEL REPLICAS shop", "*master-link-status\r\n$2\r\nok*");
  assert_stays_in_step (&pair, 10);
  test_redis_kill (pair.primary->process);
  server_await (sentinel, "SENTINEL GET-MASTER-ADDR-BY-NAME shop", promoted);
  server_await (pair.replica, "SET after failover", "+OK\r\n");

  /* Sentinel takes many seconds to turn the old primary into a replica. */
  if (!g_test_thorough ())
    return;
  server_restart (pair.primary);
  server_await (pair.primary, "INFO replication", LINK_UP);
  pair = (Pair){ pair.replica, pair.primary, pair.detail };
  assert_stays_in_step (&pair, 100);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test_for_peers ("/replication/follows", test_follows);
  add_test_for_peers ("/replication/is-followed", test_is_followed);
  g_test_add_data_func ("/replication/follows/engine", NULL, test_follows);
  g_test_add_func ("/replication/limit-of-other-clients", test_limit_of_other_clients);
  g_test_add_func ("/replication/long-writes-arrive-in-order", test_long_writes_arrive_in_order);
  g_test_add_func ("/replication/chain", test_chain);
  g_test_add_func ("/replication/outrun-backlog", test_outrun_backlog);
  g_test_add_func ("/replication/rollback", test_rollback_reaches_replica);
  g_test_add_func ("/replication/expiry", test_replica_leaves_expiry_to_primary);
  g_test_add_func ("/replication/settings", test_settings);
  g_test_add_func ("/replication/unusable-snapshot", test_unusable_snapshot_changes_nothing);
  g_test_add_func ("/replication/failover-gives-up", test_failover_gives_up);
  g_test_add_func ("/replication/sentinel", test_sentinel);
  return g_test_run ();
}
