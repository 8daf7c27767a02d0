#include "test-engine.h"

#include "server/directives.h"

typedef struct
{
  TestFolder *folder;
  char *path;
  KgeConfig *config;
  GError *error;
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer data)
{
  fixture->folder = test_folder_new ();
  fixture->path = g_build_filename (fixture->folder, "redis.conf", NULL);
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  g_clear_pointer (&fixture->config, kge_config_free);
  g_clear_error (&fixture->error);
  g_free (fixture->path);
  test_folder_free (fixture->folder);
}

/* With no @text, it reads the file as it is. */
static gboolean
load (Fixture *fixture, const char *text)
{
  g_clear_pointer (&fixture->config, kge_config_free);
  g_clear_error (&fixture->error);
  fixture->config = kge_config_new ();
  g_assert_true (text == NULL || g_file_set_contents (fixture->path, text, -1, NULL));
  return kge_config_load_file (fixture->config, fixture->path, &fixture->error);
}

static void
assert_setting (Fixture *fixture, const char *name, const char *expected)
{
  g_autofree char *value = kge_config_get (fixture->config, name);

  g_assert_cmpstr (value, ==, expected);
}

static void
test_file_as_users_save_it (Fixture *fixture, gconstpointer data)
{
  g_autofree char *ignored = NULL;

  g_assert_true (load (fixture, "\xEF\xBB\xBFPort 6380\r\n"
                                "\r\n"
                                "  # it's a comment: \xD6\xD0\xCE\xC4\r\n"
                                "requirepass\t\"two words\"  \r\n"
                                "save 900 1\r\nsave 300 10\r\n"
                                "maxmemory 1GB\r\nAPPENDONLY No\r\n"
                                "hash-max-ziplist-entries 64\r\nslave-priority 7\r\n"
                                "lua-time-limit 100\r\n"
                                "client-output-buffer-limit replica 1mb 0 0\r\n"
                                "hz 10\r\nhz 20\r\nmaxheap 1gb\r\ndaemonize yes"));
  assert_setting (fixture, "port", "6380");
  assert_setting (fixture, "requirepass", "two words");
  assert_setting (fixture, "save", "900 1 300 10");
  assert_setting (fixture, "maxmemory", "1073741824");
  assert_setting (fixture, "appendonly", "no");
  assert_setting (fixture, "hash-max-listpack-entries", "64");
  assert_setting (fixture, "replica-priority", "7");
  assert_setting (fixture, "busy-reply-threshold", "100");
  assert_setting (fixture, "client-output-buffer-limit",
                  "normal 0 0 0 slave 1048576 0 0 pubsub 33554432 8388608 60");
  g_assert_cmpstr (ignored = kge_config_list_ignored (fixture->config), ==,
                   "daemonize, hz, maxheap");
}

static void
test_faults_are_placed (Fixture *fixture, gconstpointer data)
{
  static const char *const cases[][2] = {
    { "\nrequirepas x", "*redis.conf, line 2: requirepas: there is no such directive" },
    { "port 70000", "*line 1: port: argument must be between 0 and 65535*" },
    { "maxmemory lots", "*line 1: maxmemory: argument must be a memory value" },
    { "appendonly yes # durable", "*line 1: appendonly: a comment must stand on a line*" },
    { "requirepass", "*line 1: requirepass: it needs a value" },
    { "requirepass \"open", "*line 1: a quote is not closed*" },
    { "dbfilename ../dump.rdb", "*line 1: dbfilename: *just a filename" },
    { "dir /no/such/folder", "*line 1: dir: there is no folder*" },
    { "tls-port 6380", "*line 1: tls-port: this server has no TLS*" },
    { "loadmodule json.so", "*line 1: loadmodule: *cannot load modules" },
    { "user ann on wrong", "*line 1: user: *'wrong': Syntax error" },
    { "user ann on\nuser ann off", "*line 2: user: this user is defined twice" },
    { "user 'ann on'", "*line 1: user: a name cannot *" },
    { "\xFF\xFEp", "*UTF-16*" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_assert_false (load (fixture, cases[i][0]));
      g_assert_error (fixture->error, KGE_ERROR, KGE_ERROR_CONFIG);
      assert_like (fixture->error->message, cases[i][1]);
    }
}

static void
test_include (Fixture *fixture, gconstpointer data)
{
  g_autofree char *part = g_build_filename (fixture->folder, "1.part", NULL);
  g_autofree char *text = g_strdup_printf ("timeout 1\ninclude '%s/*.part'\n", fixture->folder);

  g_assert_true (g_file_set_contents (part, "timeout 2\n", -1, NULL));
  g_assert_true (load (fixture, text));
  assert_setting (fixture, "timeout", "2");
  g_assert_true (g_file_set_contents (part, text, -1, NULL));
  g_assert_false (load (fixture, NULL));
  g_assert_nonnull (strstr (fixture->error->message, "16 deep"));
}

static void
test_later_flag_wins (Fixture *fixture, gconstpointer data)
{
  const char *arguments[] = { fixture->path, "--port",    "1",    "--save",        "",
                              "--bind",      "127.0.0.1", "-::1", "--requirepass", "--dashes",
                              "--port",      "2",         NULL };

  g_assert_true (load (fixture, "port 3\nsave 1 1\n"));
  g_assert_true (kge_config_load_arguments (fixture->config, arguments, NULL));
  assert_setting (fixture, "port", "2");
  assert_setting (fixture, "save", "");
  assert_setting (fixture, "bind", "127.0.0.1 -::1");
  assert_setting (fixture, "requirepass", "--dashes");
}

static void
test_rewrite (Fixture *fixture, gconstpointer data)
{
  g_autofree char *text = NULL;

  g_assert_true (load (fixture, "# Mine\nslaveof 127.0.0.1 1\nsave 1 1\n\nsave 2 2\ntimeout 5\n"));
  g_assert_true (kge_config_set (fixture->config, "replicaof", "no one", NULL));
  g_assert_true (kge_config_set (fixture->config, "save", "3 3 4 4", NULL));
  g_assert_true (kge_config_set (fixture->config, "requirepass", "a \"b\"\nport 1", NULL));
  g_assert_true (kge_config_rewrite (fixture->config, NULL, NULL));
  g_assert_true (g_file_get_contents (fixture->path, &text, NULL, NULL));
  g_assert_cmpstr (
      text, ==, "# Mine\nsave 3 3\nsave 4 4\n\ntimeout 5\nrequirepass \"a \\\"b\\\"\\nport 1\"\n");
  g_assert_true (load (fixture, NULL));
  assert_setting (fixture, "requirepass", "a \"b\"\nport 1");
}

static void
test_clients_cannot_move_files (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_matches (engine, "CONFIG SET dir /", "-ERR *can't set protected config*");
  assert_matches (engine, "CONFIG SET dbfilename other", "-ERR *can't set protected config*");
  assert_matches (engine, "CONFIG SET appendfilename other", "-ERR *can't set immutable config*");
  assert_matches (engine, "CONFIG SET appenddirname other", "-ERR *can't set immutable config*");
  assert_matches (engine, "CONFIG SET aclfile other", "-ERR *can't set immutable config*");
  assert_matches (engine, "CONFIG SET logfile other", "-ERR *can't set immutable config*");
}

static void
test_set_is_all_or_nothing (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_matches (engine, "CONFIG SET timeout 9 maxmemory-policy wrong",
                  "-ERR *'maxmemory-policy'*");
  assert_reply (engine, "CONFIG GET timeout", "*2\r\n$7\r\ntimeout\r\n$1\r\n0\r\n");
}

static void
test_flag_and_value_in_one_argument (Fixture *fixture, gconstpointer data)
{
  const char *arguments[] = { "--appendonly no", "--save", "--requirepass 'a b'", "--timeout 5",
                              NULL };

  g_assert_true (load (fixture, ""));
  g_assert_true (kge_config_load_arguments (fixture->config, arguments, NULL));
  assert_setting (fixture, "appendonly", "no");
  assert_setting (fixture, "save", "");
  assert_setting (fixture, "requirepass", "a b");
  assert_setting (fixture, "timeout", "5");
  g_assert_false (
      kge_config_load_arguments (fixture->config, (const char *[]){ "--", NULL }, &fixture->error));
}

static void
test_rewritten_users_load (Fixture *fixture, gconstpointer data)
{
  g_autofree char *part = g_build_filename (fixture->folder, "users.conf", NULL);
  g_autofree char *text = g_strdup_printf ("include '%s'\n", part);
  const char *users[] = { "user ann on ~it's:* (~\"a +get)", NULL };
  g_autofree char *last = NULL;

  g_assert_true (g_file_set_contents (part, "user ann off\n", -1, NULL));
  g_assert_true (load (fixture, text));
  g_assert_true (kge_config_rewrite (fixture->config, users, NULL));
  g_assert_true (load (fixture, NULL));
  last = g_strjoinv (" ", fixture->config->users->pdata[fixture->config->users->len - 1]);
  g_assert_cmpstr (last, ==, users[0] + strlen ("user "));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/config/file-as-users-save-it", Fixture, NULL, set_up, test_file_as_users_save_it,
              tear_down);
  g_test_add ("/config/faults-are-placed", Fixture, NULL, set_up, test_faults_are_placed,
              tear_down);
  g_test_add ("/config/include", Fixture, NULL, set_up, test_include, tear_down);
  g_test_add ("/config/later-flag-wins", Fixture, NULL, set_up, test_later_flag_wins, tear_down);
  g_test_add ("/config/rewrite", Fixture, NULL, set_up, test_rewrite, tear_down);
  g_test_add_func ("/config/clients-cannot-move-files", test_clients_cannot_move_files);
  g_test_add_func ("/config/set-is-all-or-nothing", test_set_is_all_or_nothing);
  g_test_add ("/config/flag-and-value-in-one-argument", Fixture, NULL, set_up,
              test_flag_and_value_in_one_argument, tear_down);
  g_test_add ("/config/rewritten-users-load", Fixture, NULL, set_up, test_rewritten_users_load,
              tear_down);
  return g_test_run ();
}
