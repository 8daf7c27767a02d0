#include "test-sentinels.h"

#define DATA_OPTIONS                                                                               \
  "save ''\nrepl-diskless-sync-delay 0\nrequirepass " TEST_DATA_PASSWORD                           \
  "\nmasterauth " TEST_DATA_PASSWORD "\n"

#define SENTINEL_OPTIONS                                                                           \
  "requirepass " TEST_SENTINEL_PASSWORD "\nsentinel monitor " TEST_MASTER_NAME " 127.0.0.1 %u 2\n" \
  "sentinel auth-pass " TEST_MASTER_NAME " " TEST_DATA_PASSWORD "\n"                               \
  "sentinel down-after-milliseconds " TEST_MASTER_NAME " 600000\n"

static gboolean
has_caught_up (TestSentinels *group)
{
  g_autofree char *keys = test_node_ask (group->master->port, TEST_DATA_PASSWORD, "DBSIZE");
  g_autofree char *copied = test_node_ask (group->replica->port, TEST_DATA_PASSWORD, "DBSIZE");

  return g_str_equal (keys, copied)
         && test_node_says (group->replica->port, TEST_DATA_PASSWORD, "INFO replication",
                            "master_link_status:up");
}

void
test_sentinels_wait_for_replica (TestSentinels *group)
{
  test_wait_until (has_caught_up (group));
}

TestSentinels *
test_sentinels_start (void)
{
  TestSentinels *group = g_new0 (TestSentinels, 1);
  g_autofree char *options = NULL;

  group->master = test_peer_start ("redis-server", DATA_OPTIONS);
  group->replica = test_peer_start ("redis-server", DATA_OPTIONS);
  test_node_tell (group->replica->port, TEST_DATA_PASSWORD, "REPLICAOF 127.0.0.1 %u",
                  group->master->port);
  test_sentinels_wait_for_replica (group);

  options = g_strdup_printf (SENTINEL_OPTIONS, group->master->port);
  for (guint i = 0; i < TEST_N_SENTINELS; i++)
    {
      group->sentinels[i] = test_peer_start ("redis-server", options);
      test_node_tell (group->sentinels[i]->port, TEST_SENTINEL_PASSWORD,
                      "SENTINEL DEBUG publish-period 200");
    }
  for (guint i = 0; i < TEST_N_SENTINELS; i++)
    test_wait_until (test_node_says (group->sentinels[i]->port, TEST_SENTINEL_PASSWORD,
                                     "INFO sentinel", "slaves=1,sentinels=3"));
  return group;
}

KgProfile *
test_sentinels_new_profile (TestSentinels *group)
{
  KgProfile *profile = test_profile_new (group->sentinels[0]->port);

  profile->seeds = g_new0 (char *, TEST_N_SENTINELS);
  for (guint i = 1; i < TEST_N_SENTINELS; i++)
    profile->seeds[i - 1] = kg_address_format ("127.0.0.1", group->sentinels[i]->port);
  kg_profile_set_text (&profile->sentinel_master, TEST_MASTER_NAME);
  kg_profile_set_secret (profile, KG_SECRET_PASSWORD, TEST_DATA_PASSWORD);
  kg_profile_set_secret (profile, KG_SECRET_SENTINEL_PASSWORD, TEST_SENTINEL_PASSWORD);
  return profile;
}

void
test_sentinels_fail_over (TestSentinels *group)
{
  TestRedis *promoted = group->replica;

  test_wait_until (test_node_says (group->sentinels[TEST_N_SENTINELS - 1]->port,
                                   TEST_SENTINEL_PASSWORD, "SENTINEL FAILOVER " TEST_MASTER_NAME,
                                   "OK"));
  group->replica = group->master;
  group->master = promoted;
}

void
test_sentinels_free (TestSentinels *group)
{
  for (guint i = 0; i < TEST_N_SENTINELS; i++)
    test_redis_free (group->sentinels[i]);
  test_redis_free (group->master);
  test_redis_free (group->replica);
  g_free (group);
}
