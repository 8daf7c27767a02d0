#include "test-cluster.h"
#include "test-connections.h"
#include "test-gateway.h"
#include "test-sentinels.h"

static void
type_port (const char *name, guint16 port)
{
  g_autofree char *number = g_strdup_printf ("%u", port);

  test_ui_type (NULL, name, number);
}

static void
type_path (const char *name, const char *folder, const char *file)
{
  g_autofree char *path = g_build_filename (folder, file, NULL);

  test_ui_type (NULL, name, path);
}

static void
expect_success (void)
{
  test_ui_click (NULL, "Test Connection");
  test_ui_wait_for (NULL, "The connection works");
}

static void
expect_to_connect (Sidebar *sidebar, const char *name)
{
  test_sidebar_connect (sidebar, name);
  test_sidebar_wait (sidebar);
  g_assert_no_error (sidebar->error);
}

static void
test_socket (Sidebar *sidebar)
{
  g_autofree char *path = g_build_filename (sidebar->folder, "redis.sock", NULL);
  g_autoptr (TestRedis) redis = test_redis_start ("--unixsocket", path, NULL);

  test_ui_wait_until (g_file_test (path, G_FILE_TEST_EXISTS));
  test_sidebar_begin (sidebar, "socket", test_free_port ());
  test_choose ("Connect To", 2);
  test_ui_type (NULL, "Socket Path", path);
  test_sidebar_save ();
  test_sidebar_restart (sidebar);
  expect_to_connect (sidebar, "socket");
  g_assert_nonnull (redis);
}

static void
test_tls (Sidebar *sidebar)
{
  guint16 port = test_free_port ();
  g_autofree char *options = test_tls_options (sidebar->folder, "server", port);
  g_autoptr (TestRedis) redis = NULL;

  test_make_certificates (sidebar->folder);
  redis = test_peer_start ("redis-server", options);
  test_sidebar_begin (sidebar, "secure", port);
  test_switch_on ("TLS");
  type_path ("Client Certificate", sidebar->folder, "client.pem");
  type_path ("Client Key", sidebar->folder, "client.key");
  type_path ("CA Certificate", sidebar->folder, "ca.pem");
  expect_success ();

  /* Without the authority, the user decides, and the answer is kept. */
  test_ui_type (NULL, "CA Certificate", "");
  test_sidebar_save ();
  test_sidebar_connect (sidebar, "secure");
  test_ui_wait_for (NULL, "SHA256:*");
  test_ui_screenshot ("trust-certificate");
  test_ui_click (NULL, "Trust and Connect");
  test_sidebar_wait (sidebar);
  g_assert_no_error (sidebar->error);
  test_sidebar_restart (sidebar);
  expect_to_connect (sidebar, "secure");

  test_node_tell (redis->port, NULL,
                  "CONFIG SET tls-cert-file %s/stranger.pem tls-key-file %s/stranger.key",
                  sidebar->folder, sidebar->folder);
  test_sidebar_connect (sidebar, "secure");
  test_ui_wait_for (NULL, "The Certificate Has Changed");
  g_assert_null (test_ui_find (NULL, "Trust and Connect"));
  test_ui_screenshot ("changed-certificate");
  test_ui_click (NULL, "Close");
  test_sidebar_wait (sidebar);
  g_assert_error (sidebar->error, KG_ERROR, KG_ERROR_IDENTITY_CHANGED);
}

static void
test_ssh (Sidebar *sidebar)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (TestGateway) sshd = test_sshd_start ("");

  test_sidebar_begin (sidebar, "tunnelled", redis->port);
  test_switch_on ("SSH Tunnel");
  test_ui_type (NULL, "SSH Host", "127.0.0.1");
  type_port ("SSH Port", sshd->port);
  test_ui_type (NULL, "SSH Username", TEST_SSH_USER);
  test_choose ("Sign In With", 1);
  type_path ("Private Key File", sshd->folder, "user_key");
  test_ui_click (NULL, "Test Connection");
  test_ui_wait_for (NULL, sshd->fingerprint);
  test_ui_click (NULL, "Trust and Connect");
  test_ui_wait_for (NULL, "The connection works");
  test_ui_screenshot ("dialog-ssh");
  g_assert_true (test_sshd_has_forwarded_to (sshd, redis->port));

  test_choose ("Sign In With", 2);
  test_sidebar_save ();
  test_sidebar_restart (sidebar);
  test_sidebar_connect (sidebar, "tunnelled");
  test_ui_wait_for (NULL, "SSH Password for*");
  test_ui_type (NULL, "Password", TEST_SSH_PASSWORD);
  test_ui_click (NULL, "Connect");
  test_sidebar_wait (sidebar);
  g_assert_no_error (sidebar->error);
  g_assert_false (test_file_holds (sidebar->path, TEST_SSH_PASSWORD));
}

static void
test_proxy (Sidebar *sidebar)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (TestGateway) proxy =
      test_proxy_start (KG_PROXY_SOCKS5, test_free_port (), "ann", "sesame");

  test_sidebar_begin (sidebar, "proxied", redis->port);
  test_switch_on ("Proxy");
  test_ui_type (NULL, "Proxy Host", "127.0.0.1");
  type_port ("Proxy Port", proxy->port);
  test_ui_type (NULL, "Proxy Username", "ann");
  test_ui_type (NULL, "Proxy Password", "wrong");
  test_ui_click (NULL, "Test Connection");
  test_ui_wait_for (NULL, "*password for the proxy*");
  test_ui_type (NULL, "Proxy Password", "sesame");
  expect_success ();
}

static void
test_sentinel (Sidebar *sidebar)
{
  g_autoptr (TestSentinels) group = test_sentinels_start ();
  g_autofree char *seeds =
      g_strdup_printf ("127.0.0.1:%u, 127.0.0.1:%u", test_free_port (), group->sentinels[1]->port);

  test_sidebar_begin (sidebar, "watched", KG_DEFAULT_PORT);
  test_choose ("Connect To", 1);
  test_ui_type (NULL, "Sentinels, with commas between", seeds);
  test_ui_type (NULL, "Sentinel Password", TEST_SENTINEL_PASSWORD);
  test_ui_type (NULL, "Data Node Password", TEST_DATA_PASSWORD);
  test_ui_click (NULL, "Find");
  test_ui_wait_for (NULL, "The Sentinels watch 1 master");
  expect_success ();
  test_ui_screenshot ("dialog-sentinel");
  test_sidebar_save ();
  g_assert_cmpstr (test_sidebar_get_first (sidebar)->sentinel_master, ==, TEST_MASTER_NAME);
  expect_to_connect (sidebar, "watched");
  g_assert_cmpint (kg_session_get_topology (sidebar->session), ==, KG_TOPOLOGY_SENTINEL);
}

/* The third primary announces a port at which nothing listens, as behind Docker. */
static void
test_address_map (Sidebar *sidebar)
{
  g_autoptr (TestCluster) cluster = test_cluster_start (NULL);
  guint16 announced = test_free_port ();
  g_autofree char *digits = g_strdup_printf ("%u", announced);
  g_autofree char *row = g_strdup_printf ("In place of 127.0.0.1:%u", announced);
  g_autofree char *real = g_strdup_printf ("127.0.0.1:%u", cluster->nodes[2]->port);

  test_node_tell (cluster->nodes[2]->port, NULL, "CONFIG SET cluster-announce-port %u", announced);
  test_ui_wait_until (test_node_says (cluster->nodes[0]->port, NULL, "CLUSTER SLOTS", digits));
  test_sidebar_begin (sidebar, "docker", cluster->nodes[0]->port);
  test_sidebar_save ();
  test_sidebar_connect (sidebar, "docker");
  test_ui_type (NULL, row, real);
  test_ui_screenshot ("address-map");
  test_ui_click (NULL, "Use These Addresses");
  test_sidebar_wait (sidebar);
  g_assert_no_error (sidebar->error);
  test_sidebar_restart (sidebar);
  expect_to_connect (sidebar, "docker");
  g_assert_cmpint (kg_session_get_topology (sidebar->session), ==, KG_TOPOLOGY_CLUSTER);
}

void
test_add_route_tests (void)
{
  test_sidebar_add ("/routes/socket", test_socket);
  test_sidebar_add ("/routes/tls", test_tls);
  test_sidebar_add ("/routes/ssh", test_ssh);
  test_sidebar_add ("/routes/proxy", test_proxy);
  test_sidebar_add ("/routes/sentinel", test_sentinel);
  test_sidebar_add ("/routes/address-map", test_address_map);
}
