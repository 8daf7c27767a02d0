#include "test-cluster.h"

#define N_SLOTS 16384

#define OPTIONS                                                                                    \
  "save ''\ncluster-enabled yes\ncluster-node-timeout 2000\ncluster-replica-no-failover yes\n"     \
  "cluster-require-full-coverage no\nrepl-diskless-sync-delay 0\nrepl-ping-replica-period 1\n"

static TestRedis *
start_node (const char *certificates, guint16 tls_port, guint16 bus_port)
{
  g_autofree char *tls =
      certificates != NULL ? test_tls_options (certificates, "server", tls_port) : NULL;
  g_autofree char *options =
      g_strdup_printf (OPTIONS "cluster-port %u\n%s%s", bus_port, tls != NULL ? tls : "",
                       tls != NULL ? "tls-cluster yes\ntls-replication yes\n" : "");

  return test_peer_start ("redis-server", options);
}

char *
test_cluster_dup_id (TestCluster *cluster, guint node)
{
  return test_node_ask (cluster->nodes[node]->port, NULL, "CLUSTER MYID");
}

TestCluster *
test_cluster_start (const char *certificates)
{
  TestCluster *cluster = g_new0 (TestCluster, 1);
  guint16 bus_ports[TEST_CLUSTER_NODES];

  for (guint i = 0; i < TEST_CLUSTER_NODES; i++)
    {
      guint16 port;

      bus_ports[i] = test_free_port ();
      cluster->tls_ports[i] = test_free_port ();
      cluster->nodes[i] = start_node (certificates, cluster->tls_ports[i], bus_ports[i]);
      port = cluster->nodes[i]->port;
      test_node_tell (port, NULL, "CLUSTER SET-CONFIG-EPOCH %u", i + 1);
      if (i < TEST_CLUSTER_SHARDS)
        test_node_tell (port, NULL, "CLUSTER ADDSLOTSRANGE %u %u",
                        i * N_SLOTS / TEST_CLUSTER_SHARDS,
                        (i + 1) * N_SLOTS / TEST_CLUSTER_SHARDS - 1);
      for (guint j = 0; j < i; j++)
        test_node_tell (port, NULL, "CLUSTER MEET 127.0.0.1 %u %u",
                        certificates != NULL ? cluster->tls_ports[j] : cluster->nodes[j]->port,
                        bus_ports[j]);
    }

  for (guint i = 0; i < TEST_CLUSTER_SHARDS; i++)
    {
      g_autofree char *id = test_cluster_dup_id (cluster, i);
      g_autofree char *line = g_strconcat ("CLUSTER REPLICATE ", id, NULL);

      test_wait_until (
          test_node_says (cluster->nodes[TEST_CLUSTER_SHARDS + i]->port, NULL, line, "OK"));
    }
  test_cluster_settle (cluster);
  return cluster;
}

static gboolean
is_settled (TestCluster *cluster, guint node)
{
  guint16 port = cluster->nodes[node]->port;
  g_autofree char *view = test_node_ask (port, NULL, "CLUSTER NODES");

  for (guint i = 0; i < TEST_CLUSTER_SHARDS; i++)
    {
      g_autofree char *id = test_cluster_dup_id (cluster, i);
      g_autofree char *follower = g_strconcat ("slave,nofailover ", id, NULL);

      if (strstr (view, follower) == NULL)
        return FALSE;
    }
  return !g_regex_match_simple ("\\bfail\\b|disconnected", view, 0, 0)
         && test_node_says (port, NULL, "CLUSTER INFO", "cluster_state:ok")
         && test_node_says (port, NULL, "INFO replication",
                            node < TEST_CLUSTER_SHARDS ? "state=online" : "master_link_status:up");
}

static gboolean
has_caught_up (TestCluster *cluster, guint shard)
{
  g_autofree char *size = test_node_ask (cluster->nodes[shard]->port, NULL, "DBSIZE");
  g_autofree char *copied =
      test_node_ask (cluster->nodes[TEST_CLUSTER_SHARDS + shard]->port, NULL, "DBSIZE");

  return g_str_equal (size, copied);
}

void
test_cluster_settle (TestCluster *cluster)
{
  for (guint i = 0; i < TEST_CLUSTER_NODES; i++)
    if (cluster->nodes[i]->process == NULL)
      test_redis_restart (cluster->nodes[i]);
  for (guint i = 0; i < TEST_CLUSTER_NODES; i++)
    test_wait_until (is_settled (cluster, i));
  for (guint i = 0; i < TEST_CLUSTER_SHARDS; i++)
    test_wait_until (has_caught_up (cluster, i));
}

void
test_cluster_promote (TestCluster *cluster, guint shard)
{
  guint replica = TEST_CLUSTER_SHARDS + shard;
  TestRedis *node = cluster->nodes[replica];
  guint16 tls_port = cluster->tls_ports[replica];

  test_node_tell (node->port, NULL, "CLUSTER FAILOVER TAKEOVER");
  cluster->nodes[replica] = cluster->nodes[shard];
  cluster->nodes[shard] = node;
  cluster->tls_ports[replica] = cluster->tls_ports[shard];
  cluster->tls_ports[shard] = tls_port;
}

void
test_cluster_free (TestCluster *cluster)
{
  for (guint i = 0; i < TEST_CLUSTER_NODES; i++)
    test_redis_free (cluster->nodes[i]);
  g_free (cluster);
}
