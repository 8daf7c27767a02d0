/* Scans a million keys and reads a large value over each route, against redis-cli over the same
 * route. The argument is a redis-cli that knows --count (7.2 or later). */

#include "kg-scan.h"
#include "test-gateway.h"

#define N_KEYS 1000000
#define VALUE_SIZE 100000000
#define ROUNDS 2

static const char *client;
static TestFolder *home;

static void
scan_all (KgDatabase *database)
{
  g_autoptr (KgScan) scan = kg_scan_new (database, NULL, NULL);
  gsize count = 0;

  while (!kg_scan_is_done (scan))
    {
      g_autoptr (GAsyncResult) result = NULL;
      g_autoptr (KgReply) names = NULL;

      kg_scan_next_async (scan, 1000, NULL, test_store_result, &result);
      names = kg_scan_next_finish (scan, test_await (&result), NULL);
      count += kg_reply_get_length (names);
    }
  g_assert_cmpuint (count, >=, N_KEYS);
}

static void
read_value (KgDatabase *database)
{
  test_run (database, "GET large");
}

/* Each side connects anew each time, and the best of its rounds counts. */
static void
compare (const char *route,
         KgProfile *profile,
         const char *options,
         void (*work) (KgDatabase *),
         const char *words)
{
  g_autoptr (GTimer) timer = g_timer_new ();
  double ours = G_MAXDOUBLE;
  double theirs = G_MAXDOUBLE;

  for (int round = 0; round < ROUNDS; round++)
    {
      g_autoptr (KgDatabase) database = NULL;

      g_timer_start (timer);
      database = test_database_open_profile (profile);
      work (database);
      ours = MIN (ours, g_timer_elapsed (timer, NULL));

      g_timer_start (timer);
      test_shell_run (home, "'%s' %s %s > /dev/null", client, options, words);
      theirs = MIN (theirs, g_timer_elapsed (timer, NULL));
    }
  g_print ("%-4s %-20s %6.2f s, redis-cli %6.2f s: %.2fx its time\n", route, words, ours, theirs,
           ours / theirs);
}

static void
measure (const char *route, KgProfile *profile, guint16 port, const char *more_options)
{
  g_autofree char *options = g_strdup_printf ("-p %u %s", port, more_options);

  compare (route, profile, options, scan_all, "--scan --count 1000");
  compare (route, profile, options, read_value, "GET large");
}

static void
measure_ssh (TestRedis *redis)
{
  g_autoptr (TestGateway) sshd = test_sshd_start ("");
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);
  guint16 port = test_free_port ();
  g_autofree char *line = g_strdup_printf (
      "cd '%s'; echo \"[127.0.0.1]:%u $(cat host_key.pub)\" > known; exec ssh -N -F none -o UserKnownHostsFile=known "
      "-i user_key -p %u -L %u:127.0.0.1:%u " TEST_SSH_USER "@127.0.0.1",
      sshd->folder, sshd->port, sshd->port, port, redis->port);
  GSubprocess *tunnel = test_process_start ((const char *[]){ "sh", "-c", line, NULL });

  g_assert_true (test_process_wait_for_port (tunnel, port));
  test_profile_use_sshd (profile, sshd);
  measure ("SSH", profile, port, "");
  test_process_end (tunnel);
}

int
main (int argc, char **argv)
{
  g_autoptr (TestFolder) folder = home = test_home_new ();
  guint16 tls_port = test_free_port ();
  g_autofree char *tls = test_tls_options (folder, "server", tls_port);
  g_autofree char *options = g_strconcat (tls, "save ''\nenable-debug-command local", NULL);
  g_autoptr (TestRedis) redis = NULL;
  g_autoptr (KgProfile) profile = NULL;

  client = argc > 1 ? argv[1] : "redis-cli";
  test_make_certificates (folder);
  redis = test_peer_start ("redis-server", options);
  test_node_tell (redis->port, NULL, "DEBUG POPULATE %d order:2027", N_KEYS);
  test_node_tell (redis->port, NULL, "SETRANGE large %d x", VALUE_SIZE);

  profile = test_profile_new (redis->port);
  measure ("TCP", profile, redis->port, "");
  profile->port = tls_port;
  test_profile_use_tls (profile, folder);
  measure ("TLS", profile, tls_port, "--tls --cacert ca.pem --cert client.pem --key client.key");
  measure_ssh (redis);
  return 0;
}
