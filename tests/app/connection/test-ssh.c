#include "test-checks.h"
#include "test-gateway.h"

#include <glib/gstdio.h>
#include <signal.h>

typedef struct
{
  TestRedis *redis;
  TestGateway *sshd;
  KgProfile *profile;
  TestFolder *ssh_folder; /* ~/.ssh */
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer options)
{
  fixture->redis = test_redis_start (NULL);
  fixture->sshd = test_sshd_start (options != NULL ? options : "");
  fixture->profile = test_profile_new (fixture->redis->port);
  test_profile_use_sshd (fixture->profile, fixture->sshd);
  fixture->ssh_folder = g_build_filename (g_get_home_dir (), ".ssh", NULL);
  g_mkdir_with_parents (fixture->ssh_folder, 0700);
}

static void
tear_down (Fixture *fixture, gconstpointer unused)
{
  g_object_unref (fixture->profile);
  test_gateway_free (fixture->sshd);
  test_redis_free (fixture->redis);
  test_folder_free (fixture->ssh_folder);
}

static void
assert_connects (KgProfile *profile)
{
  g_autoptr (KgDatabase) database = test_database_open_profile (profile);

  test_assert_reply (database, "PING", "PONG");
}

static guint
count_open_files (void)
{
  g_autoptr (GDir) folder = g_dir_open ("/dev/fd", 0, NULL);
  guint count = 0;

  while (g_dir_read_name (folder) != NULL)
    count++;
  return count;
}

static void
test_key (Fixture *fixture, gconstpointer unused)
{
  guint n_files;

  /* The default context, made on first use, keeps a descriptor for good. */
  g_main_context_default ();
  n_files = count_open_files ();
  test_check_browse_and_edit (fixture->profile);
  g_assert_true (test_sshd_has_forwarded_to (fixture->sshd, fixture->redis->port));
  g_assert_cmpuint (test_sshd_count_logins (fixture->sshd), ==, 1);
  test_check_stages (fixture->profile, "Host name, Network, SSH tunnel, Authentication, Topology");
  test_wait_until (count_open_files () <= n_files);
}

static void
test_key_files (Fixture *fixture, gconstpointer unused)
{
  static const char *const kinds[] = { "-t ed25519 -a 1", "-t rsa -b 2048 -m PEM",
                                       "-t ecdsa -m PKCS8" };
  KgProfile *profile = fixture->profile;

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      test_shell_run (
          fixture->sshd->folder,
          "rm user_key; ssh-keygen -q %s -N 'my phrase' -f user_key; cp user_key.pub authorized_keys",
          kinds[i]);
      kg_profile_set_secret (profile, KG_SECRET_SSH_PASSPHRASE, NULL);
      test_assert_fails (profile, KG_STAGE_SSH, KG_ERROR_SSH_PASSPHRASE, "requires a passphrase");
      kg_profile_set_secret (profile, KG_SECRET_SSH_PASSPHRASE, "another phrase");
      test_assert_fails (profile, KG_STAGE_SSH, KG_ERROR_SSH_PASSPHRASE, "Wrong passphrase");
      kg_profile_set_secret (profile, KG_SECRET_SSH_PASSPHRASE, "my phrase");
      assert_connects (profile);
    }
}

static void
test_key_text (Fixture *fixture, gconstpointer unused)
{
  const char *folder = fixture->sshd->folder;
  g_autofree char *notepad =
      test_shell (folder, "printf '\\357\\273\\277\\r\\n'; sed 's/$/\\r/' user_key");
  g_autofree char *public = test_shell (folder, "cat user_key.pub");
  g_autofree char *other = test_shell (folder, "cat host_key");
  KgProfile *profile = fixture->profile;

  kg_profile_set_secret (profile, KG_SECRET_SSH_KEY, notepad);
  assert_connects (profile);
  kg_profile_set_secret (profile, KG_SECRET_SSH_KEY, public);
  test_assert_fails (profile, KG_STAGE_SSH, KG_ERROR_INVALID, "not a private key");
  kg_profile_set_secret (profile, KG_SECRET_SSH_KEY, "PuTTY-User-Key-File-3: ssh-ed25519");
  test_assert_fails (profile, KG_STAGE_SSH, KG_ERROR_INVALID, "PuTTYgen");
  kg_profile_set_secret (profile, KG_SECRET_SSH_KEY, other);
  test_assert_fails (profile, KG_STAGE_SSH, KG_ERROR_INVALID, "accepts none of your keys");
}

static void
test_password (Fixture *fixture, gconstpointer unused)
{
  KgProfile *profile = fixture->profile;

  profile->ssh_auth = KG_SSH_AUTH_PASSWORD;
  test_assert_fails (profile, KG_STAGE_SSH, KG_ERROR_SSH_PASSWORD, "requires a password");
  kg_profile_set_secret (profile, KG_SECRET_SSH_PASSWORD, "open barley");
  test_assert_fails (profile, KG_STAGE_SSH, KG_ERROR_SSH_PASSWORD, "Wrong SSH password");
  kg_profile_set_secret (profile, KG_SECRET_SSH_PASSWORD, TEST_SSH_PASSWORD);
  test_check_browse_and_edit (profile);
}

static void
test_agent (Fixture *fixture, gconstpointer unused)
{
  const char *path = g_getenv ("SSH_AUTH_SOCK");
  GSubprocess *agent = test_process_start ((const char *[]){ "ssh-agent", "-D", "-a", path, NULL });

  fixture->profile->ssh_auth = KG_SSH_AUTH_AGENT;
  test_assert_fails (fixture->profile, KG_STAGE_SSH, KG_ERROR_INVALID, "accepts none of your keys");
  test_wait_until (g_file_test (path, G_FILE_TEST_EXISTS));
  test_shell_run (fixture->sshd->folder, "ssh-add user_key");
  test_check_browse_and_edit (fixture->profile);
  test_process_end (agent);
}

static void
test_unknown_host_key (Fixture *fixture, gconstpointer unused)
{
  KgProfile *profile = fixture->profile;
  g_autoptr (GError) error = NULL;
  const KgIdentity *identity;

  test_write_file (fixture->ssh_folder, "config", "StrictHostKeyChecking no\n");
  g_hash_table_remove_all (profile->fingerprints);
  error = test_check_failure (profile, KG_STAGE_SSH, KG_ERROR_UNTRUSTED, "is not known");
  identity = kg_error_get_identity (error);
  g_assert_cmpstr (identity->fingerprint, ==, fixture->sshd->fingerprint);

  kg_profile_set_fingerprint (profile, identity->kind, identity->host, identity->port,
                              "SHA256:old");
  test_assert_fails (profile, KG_STAGE_SSH, KG_ERROR_IDENTITY_CHANGED,
                     "not the one that you trusted");
  g_assert_cmpuint (test_sshd_count_logins (fixture->sshd), ==, 0);

  kg_profile_set_fingerprint (profile, identity->kind, identity->host, identity->port,
                              identity->fingerprint);
  assert_connects (profile);
}

static void
list_as_known (Fixture *fixture, TestGateway *sshd, const char *key)
{
  test_shell_run (fixture->ssh_folder,
                  "echo \"[127.0.0.1]:%u $(cat %s/%s)\" >> known_hosts; ssh-keygen -Hf known_hosts",
                  sshd->port, sshd->folder, key);
}

static void
test_known_hosts (Fixture *fixture, gconstpointer unused)
{
  list_as_known (fixture, fixture->sshd, "user_key.pub");
  test_assert_fails (fixture->profile, KG_STAGE_SSH, KG_ERROR_IDENTITY_CHANGED, "known_hosts");

  test_shell_run (fixture->ssh_folder, "rm known_hosts");
  list_as_known (fixture, fixture->sshd, "host_key.pub");
  g_hash_table_remove_all (fixture->profile->fingerprints);
  assert_connects (fixture->profile);
}

static void
test_jump_hosts (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (TestGateway) outer = test_sshd_start ("");
  g_autoptr (TestGateway) inner = test_sshd_start ("");
  g_autoptr (GError) error = NULL;
  KgProfile *profile = fixture->profile;

  profile->ssh_auth = KG_SSH_AUTH_PASSWORD;
  kg_profile_set_secret (profile, KG_SECRET_SSH_PASSWORD, TEST_SSH_PASSWORD);
  profile->ssh_jump_hosts =
      g_strdup_printf ("tester@127.0.0.1:%u, ssh://tester@127.0.0.1:%u", outer->port, inner->port);
  list_as_known (fixture, outer, "host_key.pub");
  error = test_check_failure (profile, KG_STAGE_SSH, KG_ERROR_UNTRUSTED, "is not known");
  g_assert_cmpstr (kg_error_get_identity (error)->fingerprint, ==, inner->fingerprint);

  list_as_known (fixture, inner, "host_key.pub");
  test_check_browse_and_edit (profile);
  g_assert_true (test_sshd_has_forwarded_to (outer, inner->port));
  g_assert_true (test_sshd_has_forwarded_to (inner, fixture->sshd->port));
}

static void
test_config (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (TestGateway) bastion = test_sshd_start ("");
  g_autoptr (KgProfile) profile = test_profile_new (fixture->redis->port);

  test_shell_run (fixture->ssh_folder, "mkdir conf.d");
  test_write_file (fixture->ssh_folder, "conf.d/shop",
                   "Host shop* !shop-direct\r\n  proxyjump=gate # the bastion\r\n"
                   "Host shop shop-direct\r\n  Port %u\r\n  IdentityFile %s/user_key\r\n"
                   "Host gate\r\n  Port %u\r\n  IdentityFile %s/user_key\r\n",
                   fixture->sshd->port, fixture->sshd->folder, bastion->port, bastion->folder);
  test_write_file (
      fixture->ssh_folder, "config",
      "Include conf.d/*\nHost circle\n  ProxyJump circle\nHost *\n  HostName 127.0.0.1\n  User tester\n");
  list_as_known (fixture, fixture->sshd, "host_key.pub");
  list_as_known (fixture, bastion, "host_key.pub");

  kg_profile_set_text (&profile->ssh_host, "shop-direct");
  assert_connects (profile);
  g_assert_cmpuint (test_sshd_count_logins (bastion), ==, 0);
  kg_profile_set_text (&profile->ssh_host, "shop");
  assert_connects (profile);
  g_assert_true (test_sshd_has_forwarded_to (bastion, fixture->sshd->port));
  kg_profile_set_text (&profile->ssh_host, "circle");
  test_assert_fails (profile, KG_STAGE_SSH, KG_ERROR_INVALID, "loop");

  test_write_file (fixture->ssh_folder, "config", "\357\273\277Host other\n  User other\n");
  test_assert_fails (fixture->profile, KG_STAGE_SSH, KG_ERROR_INVALID, "byte order mark");
}

static void
test_proxy_command (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (TestGateway) bastion = test_sshd_start ("");

  list_as_known (fixture, bastion, "host_key.pub");
  test_write_file (
      fixture->ssh_folder, "config",
      "Match host 127.0.0.1\n  ProxyCommand ssh -q -F none -o BatchMode=yes -o UserKnownHostsFile=%s/known_hosts "
      "-i %s/user_key -p %u -W %%h:%%p %%r@127.0.0.1\n",
      fixture->ssh_folder, bastion->folder, bastion->port);
  test_check_browse_and_edit (fixture->profile);
  g_assert_true (test_sshd_has_forwarded_to (bastion, fixture->sshd->port));

  kg_profile_set_text (&fixture->profile->ssh_username, "two words");
  test_assert_fails (fixture->profile, KG_STAGE_SSH, KG_ERROR_INVALID,
                     "not a valid SSH host or user");
}

static void
test_far_unix_socket (Fixture *fixture, gconstpointer unused)
{
  g_autofree char *path = g_build_filename (fixture->sshd->folder, "redis.sock", NULL);
  g_autoptr (TestRedis) redis = test_redis_start ("--unixsocket", path, NULL);

  test_wait_until (test_node_says (redis->port, NULL, "PING", "PONG"));
  kg_profile_set_text (&fixture->profile->socket_path, path);
  test_check_browse_and_edit (fixture->profile);
  g_assert_cmpuint (test_sshd_count_logins (fixture->sshd), ==, 1);
}

static void
test_failures (Fixture *fixture, gconstpointer unused)
{
  KgProfile *profile = fixture->profile;

  test_redis_kill (fixture->redis);
  test_assert_fails (profile, KG_STAGE_SSH, KG_ERROR_REFUSED, "as seen from the SSH server");
  profile->ssh_port = fixture->redis->port;
  test_assert_fails (profile, KG_STAGE_TCP, KG_ERROR_REFUSED, "nothing is listening");
  test_redis_restart (fixture->redis);
  test_node_tell (fixture->redis->port, NULL, "PING");
  test_process_signal (fixture->redis->process, SIGSTOP);
  profile->timeout = 1;
  test_assert_fails (profile, KG_STAGE_SSH, KG_ERROR_TIMED_OUT, "does not answer in SSH");
}

static void
test_strict_server (Fixture *fixture, gconstpointer unused)
{
  test_assert_fails (fixture->profile, KG_STAGE_SSH, KG_ERROR_FAILED, "does not let tester@");
  fixture->profile->ssh_auth = KG_SSH_AUTH_PASSWORD;
  test_assert_fails (fixture->profile, KG_STAGE_SSH, KG_ERROR_INVALID, "takes no passwords");
}

/* The proxy stands for the network between the user and the SSH server. */
static void
test_lost_tunnel (Fixture *fixture, gconstpointer unused)
{
  guint16 port = test_free_port ();
  g_autoptr (TestGateway) proxy = test_proxy_start (KG_PROXY_SOCKS5, port, NULL, NULL);
  g_autoptr (KgDatabase) database = NULL;
  KgSession *session;

  test_profile_use_proxy (fixture->profile, KG_PROXY_SOCKS5, proxy);
  fixture->profile->database = 9;
  database = test_database_open_profile (fixture->profile);
  session = kg_database_get_session (database);
  test_run (database, "SET here nine");

  g_clear_pointer (&proxy, test_gateway_free);
  test_wait_until (kg_session_get_state (session) == KG_SESSION_RECONNECTING);
  proxy = test_proxy_start (KG_PROXY_SOCKS5, port, NULL, NULL);
  test_wait_until (kg_session_get_state (session) == KG_SESSION_CONNECTED);
  test_assert_reply (database, "GET here", "nine");
  g_assert_cmpuint (test_sshd_count_logins (fixture->sshd), ==, 2);
}

static void
test_hung_tunnel (Fixture *fixture, gconstpointer unused)
{
  g_autoptr (TestGateway) proxy = test_proxy_start (KG_PROXY_SOCKS5, test_free_port (), NULL, NULL);
  g_autoptr (KgDatabase) database = NULL;
  KgSession *session;

  test_profile_use_proxy (fixture->profile, KG_PROXY_SOCKS5, proxy);
  fixture->profile->timeout = 3;
  database = test_database_open_profile (fixture->profile);
  session = kg_database_get_session (database);

  test_process_signal (proxy->process, SIGSTOP);
  g_test_timer_start ();
  test_wait_until (kg_session_get_state (session) == KG_SESSION_RECONNECTING);
  g_test_message ("Noticed after %.1f s", g_test_timer_elapsed ());
  g_assert_error (kg_session_get_error (session), KG_ERROR, KG_ERROR_TIMED_OUT);
  test_process_signal (proxy->process, SIGCONT);
  test_wait_until (kg_session_get_state (session) == KG_SESSION_CONNECTED);
  test_assert_reply (database, "PING", "PONG");
}

#define add(path, function, options)                                                               \
  g_test_add (path, Fixture, options, set_up, function, tear_down)

int
main (int argc, char **argv)
{
  G_GNUC_UNUSED g_autoptr (TestFolder) home = test_home_new ();

  g_test_init (&argc, &argv, NULL);
  add ("/ssh/key", test_key, NULL);
  add ("/ssh/key-files", test_key_files, NULL);
  add ("/ssh/key-text", test_key_text, NULL);
  add ("/ssh/password", test_password, NULL);
  add ("/ssh/keyboard-interactive", test_password,
       "UsePAM yes\nPasswordAuthentication no\nKbdInteractiveAuthentication yes");
  add ("/ssh/agent", test_agent, NULL);
  add ("/ssh/unknown-host-key", test_unknown_host_key, NULL);
  add ("/ssh/known-hosts", test_known_hosts, NULL);
  add ("/ssh/jump-hosts", test_jump_hosts, NULL);
  add ("/ssh/config", test_config, NULL);
  add ("/ssh/proxy-command", test_proxy_command, NULL);
  add ("/ssh/far-unix-socket", test_far_unix_socket, NULL);
  add ("/ssh/failures", test_failures, NULL);
  add ("/ssh/strict-server", test_strict_server,
       "AllowTcpForwarding no\nPasswordAuthentication no\nKbdInteractiveAuthentication no");
  add ("/ssh/lost-tunnel", test_lost_tunnel, NULL);
  add ("/ssh/hung-tunnel", test_hung_tunnel, NULL);
  return g_test_run ();
}
