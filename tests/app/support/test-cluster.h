/* A real Cluster of three primaries and three replicas. It fails over only when told to, so that a
 * busy machine cannot change it. */

#pragma once

#include "test-node.h"

#define TEST_CLUSTER_SHARDS 3
#define TEST_CLUSTER_NODES (2 * TEST_CLUSTER_SHARDS)

typedef struct
{
  /* The primaries in the order of their slots, then the replica of each. */
  TestRedis *nodes[TEST_CLUSTER_NODES];
  guint16 tls_ports[TEST_CLUSTER_NODES];
} TestCluster;

/* With @certificates, from test_make_certificates(), the nodes also speak TLS. */
TestCluster *test_cluster_start (const char *certificates);
void test_cluster_free (TestCluster *cluster);

/* The shard's replica takes over, and the two change places in `nodes`. */
void test_cluster_promote (TestCluster *cluster, guint shard);

/* Waits until all nodes run, agree on their roles, and have copied their primaries' keys. */
void test_cluster_settle (TestCluster *cluster);

char *test_cluster_dup_id (TestCluster *cluster, guint node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestCluster, test_cluster_free)
