/* The tests share one Cluster, which each leaves empty and whole. */

#include "test-cluster.h"
#include "kg-map.h"
#include "test-checks.h"
#include "test-gateway.h"

#define N_KEYS 6000

static TestFolder *certificates;
static TestCluster *cluster;

typedef struct
{
  KgProfile *profile;
  KgDatabase *database;
} Fixture;

static guint16
port_of (guint node)
{
  return cluster->nodes[node]->port;
}

static void
set_up (Fixture *fixture, gconstpointer unused)
{
  if (cluster == NULL)
    cluster = test_cluster_start (certificates);
  fixture->profile = test_profile_new (port_of (0));
  fixture->database = test_database_open_profile (fixture->profile);
}

static void
tear_down (Fixture *fixture, gconstpointer unused)
{
  g_object_unref (fixture->profile);
  g_object_unref (fixture->database);
  test_cluster_settle (cluster);
  for (guint i = 0; i < TEST_CLUSTER_SHARDS; i++)
    test_node_tell (port_of (i), NULL, "FLUSHALL");
}

static void
test_slots (Fixture *fixture, gconstpointer unused)
{
  for (int round = 0; round < 300; round++)
    {
      char key[8] = "";

      for (int i = g_test_rand_int_range (0, sizeof key); i-- > 0;)
        key[i] = "{}ab"[g_test_rand_int_range (0, 4)];
      g_assert_cmpint (kg_slot_of_key (key, strlen (key)), ==,
                       test_query_integer (fixture->database, "CLUSTER KEYSLOT '%s'", key));
    }
}

static void
test_detected (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (KgProfile) by_replica = test_profile_new (port_of (TEST_CLUSTER_NODES - 1));
  KgSession *session = kg_database_get_session (fixture->database);
  g_auto (GStrv) primaries = kg_session_dup_primaries (session);
  g_autoptr (GAsyncResult) result = NULL;

  g_assert_cmpint (kg_session_get_topology (session), ==, KG_TOPOLOGY_CLUSTER);
  g_assert_cmpuint (g_strv_length (primaries), ==, TEST_CLUSTER_SHARDS);
  test_check_browse_and_edit (by_replica);
  test_check_read_only (fixture->profile);

  test_fill (fixture->database, "key:", 100);
  test_assert_reply (fixture->database, "MGET key:1 none key:2 key:3 key:1", "[1, (nil), 2, 3, 1]");
  test_assert_reply (fixture->database, "EXISTS key:1 none key:2 key:3", "3");
  kg_database_count_keys_async (fixture->database, NULL, test_store_result, &result);
  g_assert_cmpint (kg_database_count_keys_finish (fixture->database, test_await (&result), NULL),
                   ==, 100);
}

static void
test_first_shard_dead (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (KgReply) answers = NULL;

  test_redis_kill (cluster->nodes[0]);
  test_assert_reply (fixture->database, "CLUSTER KEYSLOT a", "15495");
  kg_database_canvass_async (fixture->database, kg_request_new ("PING", NULL), NULL,
                             test_store_result, &result);
  answers = kg_database_canvass_finish (fixture->database, test_await (&result), NULL);
  g_assert_cmpuint (kg_reply_get_length (answers), ==, TEST_CLUSTER_SHARDS);
  g_assert_cmpint (kg_reply_get_kind (kg_reply_get_element (answers, 0)), ==, KG_REPLY_NIL);
  g_assert_true (kg_reply_is_text (kg_reply_get_element (answers, 1), "PONG")
                 || kg_reply_is_text (kg_reply_get_element (answers, 2), "PONG"));
  test_redis_restart (cluster->nodes[0]);
}

static void
test_through_ssh (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (TestGateway) sshd = test_sshd_start ("");
  g_autoptr (KgProfile) profile = test_profile_new (cluster->tls_ports[1]);

  test_profile_use_tls (profile, certificates);
  test_profile_use_sshd (profile, sshd);
  test_check_browse_and_edit (profile);
  for (guint i = 0; i < TEST_CLUSTER_SHARDS; i++)
    g_assert_true (test_sshd_has_forwarded_to (sshd, cluster->tls_ports[i]));
  g_assert_cmpuint (test_sshd_count_logins (sshd), ==, 1);
}

static void
begin_migration (int slot, guint source, guint target)
{
  g_autofree char *source_id = test_cluster_dup_id (cluster, source);
  g_autofree char *target_id = test_cluster_dup_id (cluster, target);

  test_node_tell (port_of (target), NULL, "CLUSTER SETSLOT %d IMPORTING %s", slot, source_id);
  test_node_tell (port_of (source), NULL, "CLUSTER SETSLOT %d MIGRATING %s", slot, target_id);
}

static void
migrate (const char *keys, guint source, guint target)
{
  test_node_tell (port_of (source), NULL, "MIGRATE 127.0.0.1 %u '' 0 60000 KEYS %s",
                  cluster->tls_ports[target], keys);
}

static void
end_migration (int slot, guint source, guint target)
{
  g_autofree char *target_id = test_cluster_dup_id (cluster, target);

  test_node_tell (port_of (target), NULL, "CLUSTER SETSLOT %d NODE %s", slot, target_id);
  test_node_tell (port_of (source), NULL, "CLUSTER SETSLOT %d NODE %s", slot, target_id);
}

/* "{a}" is on the last shard, and moves to the first, which a scan visits before. */
static void
test_resharding (Fixture *fixture, gconstpointer unused)
{
  KgDatabase *database = fixture->database;
  g_autoptr (KgScan) scan = kg_scan_new (database, NULL, NULL);
  g_autoptr (GHashTable) names = test_names_new ();
  g_autoptr (KgConnection) leased = NULL;
  g_autofree char *edited = NULL;
  int slot = kg_slot_of_key ("a", 1);

  test_fill (database, "{a}", 3);
  test_scan_page (scan, 100, names);
  begin_migration (slot, 2, 0);
  migrate ("{a}0 {a}1", 2, 0);
  test_scan_rest (scan, names);
  g_assert_cmpuint (g_hash_table_size (names), ==, 3);

  test_assert_reply (database, "INCR {a}0", "1");
  test_assert_reply (database, "GET {a}2", "2");
  leased = test_lease (database, "{a}1");
  edited = test_connection_query (leased, "APPEND {a}1 0");
  g_assert_cmpstr (edited, ==, "2");

  migrate ("{a}2", 2, 0);
  end_migration (slot, 2, 0);
  test_assert_reply (database, "MGET {a}0 {a}1 {a}2", "[1, 10, 2]");
  g_assert_true (test_node_says (port_of (0), NULL, "DBSIZE", "3"));
}

/* "{d}" leaves the last shard wholly, after the scan has passed its new owner. */
static void
test_slot_moves_in_mid_scan (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (KgScan) scan = kg_scan_new (fixture->database, NULL, NULL);
  g_autoptr (GHashTable) names = test_names_new ();
  int slot = kg_slot_of_key ("d", 1);

  test_fill (fixture->database, "{d}", 2);
  test_scan_page (scan, 100, names);
  begin_migration (slot, 2, 0);
  migrate ("{d}0 {d}1", 2, 0);
  end_migration (slot, 2, 0);
  test_scan_rest (scan, names);
  g_assert_cmpuint (g_hash_table_size (names), ==, 2);
}

static void
test_failover_in_mid_scan (Fixture *fixture, gconstpointer kills)
{
  KgSession *session = kg_database_get_session (fixture->database);
  g_autoptr (KgScan) scan = kg_scan_new (fixture->database, NULL, NULL);
  g_autoptr (GHashTable) names = test_names_new ();

  test_fill (fixture->database, "key:", N_KEYS);
  test_cluster_settle (cluster);
  test_scan_page (scan, N_KEYS / 6, names);
  if (kills != NULL)
    {
      test_redis_kill (cluster->nodes[0]);
      test_wait_until (kg_session_get_state (session) == KG_SESSION_RECONNECTING);
      test_assert_reply (fixture->database, "GET key:1", "1");
      while (!g_hash_table_contains (names, "key:1"))
        test_scan_page (scan, N_KEYS, names);
    }
  test_cluster_promote (cluster, 0);

  test_scan_rest (scan, names);
  g_assert_cmpuint (g_hash_table_size (names), ==, N_KEYS);
  test_wait_until (kills != NULL
                   || test_node_says (port_of (TEST_CLUSTER_SHARDS), NULL, "ROLE", "slave"));
  test_assert_reply (fixture->database, "INCR {b}new", "1");
  g_assert_true (test_node_says (port_of (0), NULL, "GET {b}new", "1"));
  test_wait_until (kg_session_get_state (session) == KG_SESSION_CONNECTED);
}

/* As behind Docker's NAT: a node announces a port that leads nowhere from here. */
static void
test_address_map (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (TestRedis) stranger = test_redis_start (NULL);
  guint16 closed_port = test_free_port ();
  g_autofree char *announced = kg_address_format ("127.0.0.1", closed_port);
  g_autoptr (KgProfile) profile = test_profile_new (port_of (1));
  g_autoptr (GError) error = NULL;

  test_node_tell (port_of (1), NULL,
                  "CONFIG SET cluster-announce-tls-port %u cluster-announce-port %u",
                  cluster->tls_ports[1], closed_port);
  for (guint i = 0; i < TEST_CLUSTER_NODES; i++)
    {
      g_autofree char *port = g_strdup_printf (" %u,", closed_port);

      test_wait_until (test_node_says (port_of (i), NULL, "CLUSTER SLOTS", port));
    }
  error = test_check_failure (profile, KG_STAGE_TOPOLOGY, KG_ERROR_UNREACHABLE_NODES, announced);
  g_assert_cmpstrv (kg_error_get_addresses (error), ((const char *[]){ announced, NULL }));

  /* Something answers at these, and must not be taken for that node. */
  g_hash_table_insert (profile->address_map, g_strdup (announced),
                       kg_address_format ("127.0.0.1", port_of (2)));
  test_assert_fails (profile, KG_STAGE_TOPOLOGY, KG_ERROR_UNREACHABLE_NODES, "another server");
  g_hash_table_insert (profile->address_map, g_strdup (announced),
                       kg_address_format ("127.0.0.1", stranger->port));
  test_assert_fails (profile, KG_STAGE_TOPOLOGY, KG_ERROR_UNREACHABLE_NODES, "another server");

  g_hash_table_insert (profile->address_map, g_strdup (announced),
                       kg_profile_dup_address (profile));
  test_check_browse_and_edit (profile);
  test_node_tell (port_of (1), NULL,
                  "CONFIG SET cluster-announce-tls-port 0 cluster-announce-port 0");
}

#define add(path, function, data) g_test_add (path, Fixture, data, set_up, function, tear_down)

int
main (int argc, char **argv)
{
  g_autoptr (TestFolder) folder = certificates = test_home_new ();
  int status;

  g_test_init (&argc, &argv, NULL);
  test_make_certificates (folder);
  add ("/cluster/slots", test_slots, NULL);
  add ("/cluster/detected", test_detected, NULL);
  add ("/cluster/tls-through-ssh", test_through_ssh, NULL);
  add ("/cluster/planned-failover-in-mid-scan", test_failover_in_mid_scan, NULL);
  add ("/cluster/crash-in-mid-scan", test_failover_in_mid_scan, "kills");
  add ("/cluster/first-shard-dead", test_first_shard_dead, NULL);
  add ("/cluster/resharding", test_resharding, NULL);
  add ("/cluster/slot-moves-in-mid-scan", test_slot_moves_in_mid_scan, NULL);
  add ("/cluster/address-map", test_address_map, NULL);
  status = g_test_run ();
  g_clear_pointer (&cluster, test_cluster_free);
  return status;
}
