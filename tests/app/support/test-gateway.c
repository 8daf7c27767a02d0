#include "test-gateway.h"

#define SSHD_LINE                                                                                  \
  "NSS_WRAPPER_PASSWD=$PWD/passwd NSS_WRAPPER_GROUP=$PWD/group /usr/sbin/sshd -D -e -f $PWD/sshd_config"

static void
launch (TestGateway *gateway, const char *line)
{
  g_autofree char *script =
      g_strdup_printf ("cd '%s'; port=%u; exec %s 2>>log", gateway->folder, gateway->port, line);

  gateway->process = test_process_start ((const char *[]){ "sh", "-c", script, NULL });
  if (!test_process_wait_for_port (gateway->process, gateway->port))
    g_error ("%s did not start: %s", line, test_shell (gateway->folder, "cat log"));
}

TestGateway *
test_sshd_start (const char *options)
{
  TestGateway *sshd = g_new0 (TestGateway, 1);
  g_autofree char *hash = NULL;
  g_autofree char *user = NULL;
  g_autofree char *group = NULL;

  sshd->folder = test_folder_new ();
  sshd->port = test_free_port ();
  test_shell_run (
      sshd->folder,
      "for key in host_key user_key; do ssh-keygen -q -t ed25519 -N '' -f $key; done; cp user_key.pub authorized_keys");
  sshd->fingerprint = test_shell (sshd->folder, "ssh-keygen -lf host_key.pub | cut -d' ' -f2");

  /* nss_wrapper and pam_wrapper show sshd these accounts in place of the system's. */
  hash = test_shell (sshd->folder, "openssl passwd -6 '" TEST_SSH_PASSWORD "'");
  user = test_shell (sshd->folder, "id -u");
  group = test_shell (sshd->folder, "id -g");
  test_write_file (sshd->folder, "passwd",
                   TEST_SSH_USER ":%s:%s:%s::%s:/bin/sh\nsshd:*:65534:65534::/:/bin/false\n", hash,
                   user, group, sshd->folder);
  test_write_file (sshd->folder, "group", TEST_SSH_USER ":x:%s:\n", group);
  test_write_file (
      sshd->folder, "sshd_config",
      "%s\nListenAddress 127.0.0.1:%u\nHostKey %s/host_key\nAuthorizedKeysFile %s/authorized_keys\n"
      "PidFile none\nStrictModes no\nUsePAM no\nPermitRootLogin yes\nLogLevel DEBUG1\n",
      options, sshd->port, sshd->folder, sshd->folder);
  test_write_file (sshd->folder, "passdb", TEST_SSH_USER ":" TEST_SSH_PASSWORD ":sshd\n");
  test_shell_run (
      sshd->folder,
      "mkdir pam; module=$(pkg-config --variable=modules pam_wrapper)/pam_matrix.so; "
      "for job in auth account session; do echo $job required $module passdb=$PWD/passdb; done > pam/sshd");
  /* An sshd that runs as root wants this empty folder, which only its service would make. */
  if (g_str_equal (user, "0"))
    g_mkdir_with_parents ("/run/sshd", 0755);
  launch (
      sshd,
      strstr (options, "UsePAM yes") != NULL
          ? "env LD_PRELOAD=libnss_wrapper.so:libpam_wrapper.so PAM_WRAPPER=1 PAM_WRAPPER_SERVICE_DIR=$PWD/pam " SSHD_LINE
          : "env LD_PRELOAD=libnss_wrapper.so " SSHD_LINE);
  return sshd;
}

void
test_profile_use_sshd (KgProfile *profile, TestGateway *sshd)
{
  kg_profile_set_text (&profile->ssh_host, "127.0.0.1");
  kg_profile_set_text (&profile->ssh_username, TEST_SSH_USER);
  profile->ssh_port = sshd->port;
  profile->ssh_auth = KG_SSH_AUTH_KEY;
  profile->ssh_key_file = g_build_filename (sshd->folder, "user_key", NULL);
  kg_profile_set_fingerprint (profile, KG_TRUST_SSH, "127.0.0.1", sshd->port, sshd->fingerprint);
}

static guint
count_in_log (TestGateway *sshd, const char *pattern)
{
  g_autofree char *count = test_shell (sshd->folder, "grep -c '%s' log || true", pattern);

  return (guint) g_ascii_strtoull (count, NULL, 10);
}

gboolean
test_sshd_has_forwarded_to (TestGateway *sshd, guint16 port)
{
  g_autofree char *pattern = g_strdup_printf ("target 127.0.0.1 port %u\\>", port);

  return count_in_log (sshd, pattern) > 0;
}

guint
test_sshd_count_logins (TestGateway *sshd)
{
  return count_in_log (sshd, "^Accepted [a-z]* for");
}

TestGateway *
test_proxy_start (KgProxy kind, guint16 port, const char *user, const char *password)
{
  TestGateway *proxy = g_new0 (TestGateway, 1);
  g_autofree char *login =
      user == NULL ? g_strdup ("")
                   : g_strdup_printf (kind == KG_PROXY_HTTP ? "BasicAuth %s %s" : "-u %s -P %s",
                                      user, password);
  g_autofree char *line = g_strconcat ("microsocks -i 127.0.0.1 -p $port ", login, NULL);

  proxy->folder = test_folder_new ();
  proxy->port = port;
  test_write_file (proxy->folder, "tinyproxy.conf", "Port %u\nListen 127.0.0.1\n%s\n", port, login);
  launch (proxy, kind == KG_PROXY_HTTP ? "tinyproxy -d -c tinyproxy.conf" : line);
  return proxy;
}

void
test_profile_use_proxy (KgProfile *profile, KgProxy kind, TestGateway *proxy)
{
  profile->proxy = kind;
  kg_profile_set_text (&profile->proxy_host, "127.0.0.1");
  profile->proxy_port = proxy->port;
}

void
test_gateway_free (TestGateway *gateway)
{
  test_process_end (gateway->process);
  test_folder_free (gateway->folder);
  g_free (gateway->fingerprint);
  g_free (gateway);
}
