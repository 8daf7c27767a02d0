#include "test-node.h"

#include "kg-dialer.h"

const char *__asan_default_options (void);

/* GCC 12's leak checker misreads the thread-local storage of a loaded module, such as the one for
 * TLS, and crashes at exit. */
const char *
__asan_default_options (void)
{
  return "intercept_tls_get_addr=0";
}

static char *
ask (guint16 port, const char *password, const char *format, va_list arguments)
{
  g_autofree char *line = g_strdup_vprintf (format, arguments);
  g_autoptr (KgProfile) profile = test_profile_new (port);
  g_autofree char *address = kg_profile_dup_address (profile);
  g_autoptr (KgDialer) dialer = NULL;
  g_autoptr (KgLink) link = NULL;
  g_autoptr (KgReply) reply = NULL;
  g_autoptr (GError) error = NULL;

  kg_profile_set_secret (profile, KG_SECRET_PASSWORD, password);
  dialer = kg_dialer_new (profile, NULL);
  link = kg_dialer_dial (dialer, &(KgTarget){ address }, NULL, &error);
  g_assert_no_error (error);
  reply = kg_link_call (link, kg_request_parse (line, NULL), NULL, &error);
  g_assert_no_error (error);
  return test_reply_format (reply);
}

char *
test_node_ask (guint16 port, const char *password, const char *format, ...)
{
  va_list arguments;
  char *text;

  va_start (arguments, format);
  text = ask (port, password, format, arguments);
  va_end (arguments);
  return text;
}

void
test_node_tell (guint16 port, const char *password, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = ask (port, password, format, arguments);
  va_end (arguments);
  if (g_str_has_prefix (text, "(error)"))
    g_error ("%s: %s", format, text);
}

gboolean
test_node_says (guint16 port, const char *password, const char *line, const char *words)
{
  g_autofree char *text = test_node_ask (port, password, "%s", line);

  return strstr (text, words) != NULL;
}

char *
test_shell (const char *folder, const char *format, ...)
{
  const char *argv[] = { "sh", "-ec", NULL, NULL };
  g_autofree char *line = NULL;
  g_autofree char *complaints = NULL;
  char *output = NULL;
  va_list arguments;
  int status = 0;

  va_start (arguments, format);
  argv[2] = line = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  if (!g_spawn_sync (folder, (char **) argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                     &complaints, &status, NULL)
      || status != 0)
    g_error ("%s: %s", line, complaints);
  return g_strstrip (output);
}

void
test_write_file (const char *folder, const char *name, const char *format, ...)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_assert_true (
      g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
}

TestFolder *
test_home_new (void)
{
  TestFolder *home = test_folder_new ();
  g_autofree char *agent = g_build_filename (home, "agent", NULL);

  g_setenv ("HOME", home, TRUE);
  g_setenv ("SSH_AUTH_SOCK", agent, TRUE);
  return home;
}

GStrv
test_list_peers (void)
{
  const char *peers = g_getenv ("KEYGLASS_PEERS");
  g_autofree char *all =
      g_strjoin (":", "redis-server", peers != NULL && *peers != '\0' ? peers : NULL, NULL);

  return g_strsplit (all, ":", -1);
}

/* The options are in a file, which is the only form that a Sentinel takes. */
TestRedis *
test_peer_start (const char *program, const char *options)
{
  TestRedis *redis = g_new0 (TestRedis, 1);
  g_autoptr (GStrvBuilder) argv = g_strv_builder_new ();
  g_autofree char *path = NULL;

  redis->folder = test_folder_new ();
  redis->port = test_free_port ();
  test_write_file (redis->folder, "redis.conf", "port %u\nbind 127.0.0.1\ndir %s\n%s\n",
                   redis->port, redis->folder, options);
  path = g_build_filename (redis->folder, "redis.conf", NULL);
  g_strv_builder_add_many (argv, program, path,
                           strstr (options, "sentinel monitor") != NULL ? "--sentinel" : NULL,
                           NULL);
  redis->argv = g_strv_builder_end (argv);
  test_redis_restart (redis);
  return redis;
}

void
test_make_certificates (const char *folder)
{
  test_shell_run (
      folder,
      "make () { name=$1; shift; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "
      "-subj /CN=$name -keyout $name.key -out $name.pem \"$@\"; }\n"
      "signed='-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE'\n"
      "make ca\n"
      "make server $signed -addext subjectAltName=IP:127.0.0.1,DNS:redis.test\n"
      "make named $signed -addext subjectAltName=DNS:redis.test\n"
      "make client $signed\n"
      "make stranger -addext subjectAltName=IP:127.0.0.1\n");
}

char *
test_tls_options (const char *folder, const char *name, guint16 port)
{
  return g_strdup_printf (
      "tls-port %u\ntls-cert-file %s/%s.pem\ntls-key-file %s/%s.key\ntls-ca-cert-file %s/ca.pem\n",
      port, folder, name, folder, name, folder);
}

void
test_profile_use_tls (KgProfile *profile, const char *folder)
{
  profile->tls = TRUE;
  profile->tls_ca_file = g_build_filename (folder, "ca.pem", NULL);
  profile->tls_certificate_file = g_build_filename (folder, "client.pem", NULL);
  profile->tls_key_file = g_build_filename (folder, "client.key", NULL);
}
