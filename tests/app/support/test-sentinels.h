/* Three real Sentinels that watch a master and its replica, with one password for the Sentinels
 * and another for the data. They fail over only when told to. */

#pragma once

#include "test-node.h"

#define TEST_N_SENTINELS 3
#define TEST_MASTER_NAME "shop"
#define TEST_DATA_PASSWORD "data-secret"
#define TEST_SENTINEL_PASSWORD "sentinel-secret"

typedef struct
{
  TestRedis *master;
  TestRedis *replica;
  TestRedis *sentinels[TEST_N_SENTINELS];
} TestSentinels;

TestSentinels *test_sentinels_start (void);
void test_sentinels_free (TestSentinels *group);

/* Names all three Sentinels, and has both passwords. */
KgProfile *test_sentinels_new_profile (TestSentinels *group);

/* Waits until the replica has all that the master has. */
void test_sentinels_wait_for_replica (TestSentinels *group);

/* Starts a failover without waiting for its end; `master` and `replica` change places. */
void test_sentinels_fail_over (TestSentinels *group);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestSentinels, test_sentinels_free)
