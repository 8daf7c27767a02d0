#include "test-checks.h"
#include "test-gateway.h"
#include "test-sentinels.h"

#include <signal.h>

#define N_KEYS 4000

static gboolean
is_at (KgSession *session, TestRedis *redis)
{
  g_auto (GStrv) primaries = kg_session_dup_primaries (session);
  g_autofree char *address = kg_address_format ("127.0.0.1", redis->port);

  return g_str_equal (primaries[0], address);
}

static void
check_mistakes (TestSentinels *group)
{
  g_autoptr (KgProfile) profile = test_sentinels_new_profile (group);

  kg_profile_set_secret (profile, KG_SECRET_PASSWORD, TEST_SENTINEL_PASSWORD);
  test_assert_fails (profile, KG_STAGE_AUTH, KG_ERROR_PASSWORD, "Wrong password");
  kg_profile_set_text (&profile->sentinel_master, "mymaster");
  test_assert_fails (profile, KG_STAGE_TOPOLOGY, KG_ERROR_FAILED, "no master named “mymaster”");
  kg_profile_set_secret (profile, KG_SECRET_SENTINEL_PASSWORD, TEST_DATA_PASSWORD);
  test_assert_fails (profile, KG_STAGE_AUTH, KG_ERROR_SENTINEL_PASSWORD, "for the Sentinel");
  kg_profile_set_text (&profile->sentinel_master, NULL);
  test_assert_fails (profile, KG_STAGE_TOPOLOGY, KG_ERROR_INVALID, "is a Sentinel");
}

/* As when the Sentinels announce 127.0.0.1:6379, where the user has a server of their own. */
static void
check_stranger (TestSentinels *group)
{
  g_autoptr (KgProfile) profile = test_sentinels_new_profile (group);
  g_autoptr (TestRedis) stranger = test_redis_start (NULL);

  g_hash_table_insert (profile->address_map, kg_address_format ("127.0.0.1", group->master->port),
                       kg_address_format ("127.0.0.1", stranger->port));
  test_assert_fails (profile, KG_STAGE_TOPOLOGY, KG_ERROR_UNREACHABLE_NODES, "another server");
  test_redis_kill (stranger);
  test_assert_fails (profile, KG_STAGE_TOPOLOGY, KG_ERROR_UNREACHABLE_NODES, "refused");
}

static void
test_opening (void)
{
  g_autoptr (TestSentinels) group = test_sentinels_start ();
  g_autoptr (KgProfile) profile = test_sentinels_new_profile (group);
  g_autoptr (TestGateway) sshd = test_sshd_start ("");
  g_autoptr (GAsyncResult) result = NULL;
  g_auto (GStrv) names = NULL;

  check_mistakes (group);
  check_stranger (group);
  test_check_read_only (profile);
  test_redis_kill (group->sentinels[0]);
  test_check_browse_and_edit (profile);

  test_profile_use_sshd (profile, sshd);
  test_check_browse_and_edit (profile);
  g_assert_true (test_sshd_has_forwarded_to (sshd, group->sentinels[1]->port));
  g_assert_true (test_sshd_has_forwarded_to (sshd, group->master->port));

  kg_profile_set_text (&profile->sentinel_master, NULL);
  kg_sentinel_list_masters_async (profile, NULL, test_store_result, &result);
  names = kg_sentinel_list_masters_finish (test_await (&result), NULL);
  g_assert_cmpstrv (names, ((const char *[]){ TEST_MASTER_NAME, NULL }));
}

/* The old master stays up, and for a while still takes writes that it will lose. */
static void
test_planned_failover (void)
{
  g_autoptr (TestSentinels) group = test_sentinels_start ();
  g_autoptr (KgProfile) profile = test_sentinels_new_profile (group);
  g_autoptr (KgDatabase) database = NULL;
  g_autoptr (KgConnection) leased = NULL;

  g_clear_pointer (&profile->seeds, g_strfreev);
  database = test_database_open_profile (profile);
  leased = test_lease (database, NULL);
  test_redis_kill (group->sentinels[0]);

  test_sentinels_fail_over (group);
  test_wait_until (is_at (kg_database_get_session (database), group->master));
  g_assert_false (kg_connection_is_open (leased));
  test_run (database, "SET after failover");
  g_assert_true (test_node_says (group->master->port, TEST_DATA_PASSWORD, "GET after", "failover"));
}

static void
test_crash_in_mid_scan (void)
{
  g_autoptr (TestSentinels) group = test_sentinels_start ();
  g_autoptr (KgProfile) profile = test_sentinels_new_profile (group);
  g_autoptr (TestGateway) sshd = test_sshd_start ("");
  g_autoptr (GHashTable) names = test_names_new ();
  g_autoptr (KgDatabase) database = NULL;
  g_autoptr (KgScan) scan = NULL;

  test_profile_use_sshd (profile, sshd);
  profile->database = 9;
  database = test_database_open_profile (profile);
  test_fill (database, "key:", N_KEYS);
  test_wait_until (test_node_says (group->replica->port, TEST_DATA_PASSWORD, "INFO keyspace",
                                   "db9:keys=" G_STRINGIFY (N_KEYS)));
  scan = kg_scan_new (database, NULL, NULL);
  test_scan_page (scan, N_KEYS / 2, names);

  test_redis_kill (group->master);
  test_sentinels_fail_over (group);
  test_scan_rest (scan, names);
  g_assert_cmpuint (g_hash_table_size (names), ==, N_KEYS);
  test_assert_reply (database, "INCR key:7", "8");
  g_assert_true (is_at (kg_database_get_session (database), group->master));
}

static void
signal_all (TestSentinels *group, int number)
{
  for (guint i = 0; i < TEST_N_SENTINELS; i++)
    test_process_signal (group->sentinels[i]->process, number);
  test_process_signal (group->master->process, number);
}

/* The user is told before each server has had its own time-out. */
static void
test_silent_network (void)
{
  g_autoptr (TestSentinels) group = test_sentinels_start ();
  g_autoptr (KgProfile) profile = test_sentinels_new_profile (group);
  g_autoptr (KgSession) session = NULL;

  profile->timeout = 2;
  session = test_session_open (profile);
  signal_all (group, SIGSTOP);
  test_wait_until (kg_session_get_state (session) == KG_SESSION_RECONNECTING);
  g_assert_cmpstr (kg_session_get_error (session)->message, ==,
                   "Timed out: the servers do not answer.");
  signal_all (group, SIGCONT);
  test_wait_until (kg_session_get_state (session) == KG_SESSION_CONNECTED);
}

int
main (int argc, char **argv)
{
  G_GNUC_UNUSED g_autoptr (TestFolder) home = test_home_new ();

  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/sentinel/opening", test_opening);
  g_test_add_func ("/sentinel/planned-failover", test_planned_failover);
  g_test_add_func ("/sentinel/crash-in-mid-scan", test_crash_in_mid_scan);
  g_test_add_func ("/sentinel/silent-network", test_silent_network);
  return g_test_run ();
}
