/* Opens keys through a slow route. Then scans a million keys and reads a large value over each
 * route, against redis-cli over the same route.
 *
 *   bench-routes REDIS-CLI [opening]
 *
 * REDIS-CLI knows --count (7.2 or later). The keys are opened on the redis-server beside it, which
 * has TTLs of hash fields from 7.4 on. */

#include "kg-scan.h"
#include "test-gateway.h"
#include "test-opening.h"
#include "test-ui.h"

#define N_KEYS 1000000
#define VALUE_SIZE 100000000
#define ROUNDS 2
#define DELAY_MS 50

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

static void
measure_opening (void)
{
  g_autofree char *path = g_find_program_in_path (client);
  g_autofree char *folder = g_path_get_dirname (path != NULL ? path : client);
  g_autofree char *server = g_build_filename (folder, "redis-server", NULL);
  g_autoptr (TestRedis) redis = test_peer_start (server, "save ''");
  g_autoptr (KgDatabase) database = test_database_open (redis->port);

  g_print ("Opening with %d ms of delay   from the tree     without it\n", DELAY_MS);
  for (const TestOpening *key = test_openings; key->name != NULL; key++)
    {
      TestOpeningCost foreseen, blind;

      test_opening_fill (key, database);
      foreseen = test_opening_measure (key, redis->port, DELAY_MS, TRUE);
      blind = test_opening_measure (key, redis->port, DELAY_MS, FALSE);
      g_print ("%-28s %u trips %4.0f ms  %u trips %4.0f ms  target %d: %s\n", key->name,
               foreseen.n_trips, foreseen.milliseconds, blind.n_trips, blind.milliseconds,
               TEST_MOST_ROUND_TRIPS,
               MAX (foreseen.n_trips, blind.n_trips) <= TEST_MOST_ROUND_TRIPS ? "met" : "MISSED");
    }
}

static void
measure_routes (void)
{
  guint16 tls_port = test_free_port ();
  g_autofree char *tls = test_tls_options (home, "server", tls_port);
  g_autofree char *options = g_strconcat (tls, "save ''\nenable-debug-command local", NULL);
  g_autoptr (TestRedis) redis = NULL;
  g_autoptr (KgProfile) profile = NULL;

  test_make_certificates (home);
  redis = test_peer_start ("redis-server", options);
  test_node_tell (redis->port, NULL, "DEBUG POPULATE %d order:2027", N_KEYS);
  test_node_tell (redis->port, NULL, "SETRANGE large %d x", VALUE_SIZE);

  profile = test_profile_new (redis->port);
  measure ("TCP", profile, redis->port, "");
  profile->port = tls_port;
  test_profile_use_tls (profile, home);
  measure ("TLS", profile, tls_port, "--tls --cacert ca.pem --cert client.pem --key client.key");
  measure_ssh (redis);
}

int
main (int argc, char **argv)
{
  G_GNUC_UNUSED g_autoptr (TestFolder) folder = home = test_home_new ();

  test_ui_init (&argc, &argv);
  client = argc > 1 ? argv[1] : "redis-cli";
  measure_opening ();
  if (argc < 3)
    measure_routes ();
  test_ui_end ();
  return 0;
}
