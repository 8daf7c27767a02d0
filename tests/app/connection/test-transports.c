#include "test-checks.h"
#include "test-gateway.h"

#include <signal.h>

/* Knows one name, so that no test asks a real name server. */
typedef GResolver TestResolver;
typedef GResolverClass TestResolverClass;
GType test_resolver_get_type (void);
G_DEFINE_TYPE (TestResolver, test_resolver, G_TYPE_RESOLVER)

static GList *
look_up (GResolver *resolver, const char *name, GCancellable *cancellable, GError **error)
{
  if (g_str_equal (name, "twice.test"))
    return g_list_append (g_list_append (NULL, g_inet_address_new_from_string ("127.0.0.2")),
                          g_inet_address_new_from_string ("127.0.0.1"));
  g_set_error_literal (error, G_RESOLVER_ERROR, G_RESOLVER_ERROR_NOT_FOUND, name);
  return NULL;
}

static void
test_resolver_class_init (TestResolverClass *class)
{
  class->lookup_by_name = look_up;
}

static void
test_resolver_init (TestResolver *self)
{
}

static TestFolder *certificates;

static void
test_tcp (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);

  test_check_browse_and_edit (profile);
  test_check_sleeps (profile);
  test_check_stages (profile, "Host name, Network, Authentication, Topology");
  kg_profile_set_text (&profile->host, "localhost");
  test_check_browse_and_edit (profile);
}

static void
test_ipv6 (void)
{
  g_autoptr (GSocket) probe = g_socket_new (G_SOCKET_FAMILY_IPV6, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_autoptr (GSocketAddress) loopback = g_inet_socket_address_new_from_string ("::1", 0);
  g_autoptr (TestRedis) redis = NULL;
  g_autoptr (KgProfile) profile = NULL;

  if (probe == NULL || !g_socket_bind (probe, loopback, FALSE, NULL))
    {
      g_test_skip ("This machine has no IPv6 loopback address");
      return;
    }
  redis = test_peer_start ("redis-server", "bind ::1 127.0.0.1");
  profile = test_profile_new (redis->port);
  kg_profile_set_text (&profile->host, "::1");
  test_check_browse_and_edit (profile);
}

/* A listener whose queue is full drops new connections in silence, as a firewall does. */
static void
test_dead_address (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);
  g_autoptr (GSocketAddress) dead =
      g_inet_socket_address_new_from_string ("127.0.0.2", redis->port);
  g_autoptr (GSocket) listener = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_autoptr (GSocket) filler = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);

  g_socket_set_listen_backlog (listener, 0);
  g_assert_true (g_socket_bind (listener, dead, TRUE, NULL) && g_socket_listen (listener, NULL));
  g_assert_true (g_socket_connect (filler, dead, NULL, NULL));

  kg_profile_set_text (&profile->host, "twice.test");
  profile->timeout = 600;
  test_check_stages (profile, "Host name, Network, Authentication, Topology");

  kg_profile_set_text (&profile->host, "127.0.0.2");
  profile->timeout = 1;
  test_assert_fails (profile, KG_STAGE_TCP, KG_ERROR_TIMED_OUT, "does not answer");
}

static void
test_unix_socket (void)
{
  g_autoptr (TestRedis) redis = test_peer_start ("redis-server", "unixsocket redis.sock");
  g_autoptr (KgProfile) profile = kg_profile_new ();

  test_node_tell (redis->port, NULL, "PING");
  profile->socket_path = g_build_filename (redis->folder, "redis.sock", NULL);
  test_check_browse_and_edit (profile);
  test_check_stages (profile, "Network, Authentication, Topology");
  test_redis_kill (redis);
  test_assert_fails (profile, KG_STAGE_TCP, KG_ERROR_REFUSED, "redis.sock");
}

static void
test_proxy (gconstpointer data)
{
  KgProxy kind = GPOINTER_TO_INT (data);
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (TestGateway) proxy =
      test_proxy_start (kind, test_free_port (), "porter", "shibboleth");
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);

  test_profile_use_proxy (profile, kind, proxy);
  test_assert_fails (profile, KG_STAGE_TCP, KG_ERROR_PROXY_PASSWORD, "requires a user name");
  kg_profile_set_text (&profile->proxy_username, "porter");
  kg_profile_set_secret (profile, KG_SECRET_PROXY_PASSWORD, "sibboleth");
  test_assert_fails (profile, KG_STAGE_TCP, KG_ERROR_PROXY_PASSWORD, "Wrong user name or password");
  kg_profile_set_secret (profile, KG_SECRET_PROXY_PASSWORD, "shibboleth");
  test_check_browse_and_edit (profile);

  g_clear_pointer (&proxy, test_gateway_free);
  test_assert_fails (profile, KG_STAGE_TCP, KG_ERROR_REFUSED, "The proxy cannot be reached");
}

/* GNOME's own resolver, on settings that live in this process alone. */
static void
test_system_proxy (gconstpointer data)
{
  KgProxy kind = GPOINTER_TO_INT (data);
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (TestGateway) proxy = test_proxy_start (kind, test_free_port (), NULL, NULL);
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);
  g_autoptr (GSettings) system = g_settings_new ("org.gnome.system.proxy");
  g_autoptr (GSettings) chosen =
      g_settings_get_child (system, kind == KG_PROXY_HTTP ? "https" : "socks");

  g_settings_set_string (system, "mode", "manual");
  g_settings_set_strv (system, "ignore-hosts", NULL);
  g_settings_set_string (chosen, "host", "127.0.0.1");
  g_settings_set_int (chosen, "port", proxy->port);
  profile->proxy = KG_PROXY_SYSTEM;
  test_check_browse_and_edit (profile);

  g_clear_pointer (&proxy, test_gateway_free);
  test_assert_fails (profile, KG_STAGE_TCP, KG_ERROR_REFUSED, "The proxy cannot be reached");
  g_settings_reset (chosen, "host");
  test_check_browse_and_edit (profile);
}

static void
test_failures (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (TestGateway) sshd = test_sshd_start ("");
  g_autoptr (KgProfile) profile = test_profile_new (sshd->port);

  test_assert_fails (profile, KG_STAGE_AUTH, KG_ERROR_PROTOCOL, "is not a Redis server");

  profile->port = redis->port;
  profile->timeout = 1;
  test_process_signal (redis->process, SIGSTOP);
  test_assert_fails (profile, KG_STAGE_AUTH, KG_ERROR_TIMED_OUT, "Timed out");
  test_redis_kill (redis);
  test_assert_fails (profile, KG_STAGE_TCP, KG_ERROR_REFUSED, "Connection refused");
  test_check_stages (profile, "Host name");

  kg_profile_set_text (&profile->host, "nowhere.test");
  test_assert_fails (profile, KG_STAGE_NAME, KG_ERROR_UNKNOWN_HOST, "nowhere.test");
}

static void
test_cancel_opening (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);
  g_autoptr (KgSession) session = kg_session_new (profile);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  test_process_signal (redis->process, SIGSTOP);
  kg_session_open_async (session, cancellable, test_store_result, &result);
  g_cancellable_cancel (cancellable);
  kg_session_open_finish (session, test_await (&result), &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpint (kg_session_get_state (session), ==, KG_SESSION_CLOSED);
}

static TestRedis *
start_with_tls (const char *name, KgProfile **profile)
{
  guint16 port = test_free_port ();
  g_autofree char *options = test_tls_options (certificates, name, port);
  TestRedis *redis = test_peer_start ("redis-server", options);

  test_node_tell (redis->port, NULL, "PING");
  *profile = test_profile_new (port);
  test_profile_use_tls (*profile, certificates);
  return redis;
}

static void
test_tls (void)
{
  g_autoptr (KgProfile) profile = NULL;
  G_GNUC_UNUSED g_autoptr (TestRedis) redis = start_with_tls ("server", &profile);
  g_autoptr (TestGateway) sshd = test_sshd_start ("");

  test_check_browse_and_edit (profile);
  test_check_stages (profile, "Host name, Network, TLS, Authentication, Topology");
  test_profile_use_sshd (profile, sshd);
  test_check_browse_and_edit (profile);
  test_check_sleeps (profile);
  test_check_stages (profile, "Host name, Network, SSH tunnel, TLS, Authentication, Topology");
}

/* As Notepad saves them, with the CA second in a bundle. */
static void
test_tls_text (void)
{
  g_autoptr (KgProfile) profile = NULL;
  G_GNUC_UNUSED g_autoptr (TestRedis) redis = start_with_tls ("server", &profile);
  const char *convert = "printf '\\357\\273\\277'; sed 's/$/\\r/'";
  g_autofree char *key = test_shell (certificates, "%s client.key", convert);

  profile->tls_ca_text = test_shell (certificates, "%s stranger.pem ca.pem", convert);
  profile->tls_certificate_text = test_shell (certificates, "%s client.pem", convert);
  kg_profile_set_secret (profile, KG_SECRET_TLS_KEY, key);
  test_check_browse_and_edit (profile);
}

static void
test_tls_server_name (void)
{
  g_autoptr (KgProfile) profile = NULL;
  G_GNUC_UNUSED g_autoptr (TestRedis) redis = start_with_tls ("named", &profile);

  test_assert_fails (profile, KG_STAGE_TLS, KG_ERROR_UNTRUSTED, "another server name");
  kg_profile_set_text (&profile->tls_server_name, "other.test");
  test_assert_fails (profile, KG_STAGE_TLS, KG_ERROR_UNTRUSTED, "another server name");
  kg_profile_set_text (&profile->tls_server_name, "redis.test");
  test_check_browse_and_edit (profile);
  g_clear_pointer (&profile->tls_ca_file, g_free);
  test_assert_fails (profile, KG_STAGE_TLS, KG_ERROR_UNTRUSTED, "not signed by a known authority");
}

static void
test_tls_fingerprint (void)
{
  g_autoptr (KgProfile) profile = NULL;
  g_autoptr (TestRedis) redis = start_with_tls ("stranger", &profile);
  g_autofree char *expected = test_shell (
      certificates,
      "openssl x509 -noout -fingerprint -sha256 -in stranger.pem | sed 's/.*=/SHA256:/'");
  g_autoptr (GError) error =
      test_check_failure (profile, KG_STAGE_TLS, KG_ERROR_UNTRUSTED, "not trusted");
  const KgIdentity *identity = kg_error_get_identity (error);

  g_assert_cmpstr (identity->fingerprint, ==, expected);
  kg_profile_set_fingerprint (profile, identity->kind, identity->host, identity->port,
                              identity->fingerprint);
  test_check_browse_and_edit (profile);

  test_node_tell (redis->port, NULL,
                  "CONFIG SET tls-cert-file %s/named.pem tls-key-file %s/named.key", certificates,
                  certificates);
  test_assert_fails (profile, KG_STAGE_TLS, KG_ERROR_IDENTITY_CHANGED,
                     "not the one that you trusted");
}

static void
test_tls_mistakes (void)
{
  g_autoptr (KgProfile) profile = NULL;
  g_autoptr (TestRedis) redis = start_with_tls ("server", &profile);

  g_clear_pointer (&profile->tls_key_file, g_free);
  test_assert_fails (profile, KG_STAGE_TLS, KG_ERROR_INVALID, "needs its private key");
  g_clear_pointer (&profile->tls_certificate_file, g_free);
  test_assert_fails (profile, KG_STAGE_TLS, KG_ERROR_FAILED, "client certificate");
  profile->tls = FALSE;
  test_assert_fails (profile, KG_STAGE_AUTH, KG_ERROR_FAILED, "may require TLS");

  profile->tls = TRUE;
  profile->port = redis->port;
  profile->timeout = 1;
  test_process_signal (redis->process, SIGSTOP);
  test_assert_fails (profile, KG_STAGE_TLS, KG_ERROR_TIMED_OUT, "may not use TLS");
}

int
main (int argc, char **argv)
{
  g_autoptr (TestFolder) folder = certificates = test_home_new ();
  g_autoptr (GResolver) resolver = NULL;

  g_setenv ("GSETTINGS_BACKEND", "memory", TRUE);
  g_setenv ("GIO_USE_PROXY_RESOLVER", "gnome", TRUE);
  g_setenv ("XDG_CURRENT_DESKTOP", "GNOME", TRUE);
  g_test_init (&argc, &argv, NULL);
  test_make_certificates (folder);
  resolver = g_object_new (test_resolver_get_type (), NULL);
  g_resolver_set_default (resolver);

  g_test_add_func ("/transports/tcp", test_tcp);
  g_test_add_func ("/transports/ipv6", test_ipv6);
  g_test_add_func ("/transports/dead-address", test_dead_address);
  g_test_add_func ("/transports/unix-socket", test_unix_socket);
  g_test_add_data_func ("/transports/socks5", GINT_TO_POINTER (KG_PROXY_SOCKS5), test_proxy);
  g_test_add_data_func ("/transports/http-proxy", GINT_TO_POINTER (KG_PROXY_HTTP), test_proxy);
  g_test_add_data_func ("/transports/system-socks5", GINT_TO_POINTER (KG_PROXY_SOCKS5),
                        test_system_proxy);
  g_test_add_data_func ("/transports/system-http", GINT_TO_POINTER (KG_PROXY_HTTP),
                        test_system_proxy);
  g_test_add_func ("/transports/failures", test_failures);
  g_test_add_func ("/transports/cancel-opening", test_cancel_opening);
  g_test_add_func ("/tls/verified", test_tls);
  g_test_add_func ("/tls/text", test_tls_text);
  g_test_add_func ("/tls/server-name", test_tls_server_name);
  g_test_add_func ("/tls/fingerprint", test_tls_fingerprint);
  g_test_add_func ("/tls/mistakes", test_tls_mistakes);
  return g_test_run ();
}
