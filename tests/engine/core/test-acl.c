#include "test-engine.h"

#include <glib/gstdio.h>

static KgeClient *
log_in (TestEngine *engine, const char *rules)
{
  KgeClient *client = test_engine_connect (engine);
  g_autofree char *reply = test_client_ask (engine->client, "ACL SETUSER ann on >pw %s", rules);

  g_assert_cmpstr (reply, ==, "+OK\r\n");
  assert_client_reply (client, "AUTH ann pw", "+OK\r\n");
  return client;
}

static void
test_password (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("requirepass", "root", NULL);

  assert_matches (engine, "GET k", "-NOAUTH *");
  assert_matches (engine, "HELLO 3", "-NOAUTH *");
  assert_matches (engine, "AUTH Root", "-WRONGPASS *");
  assert_matches (engine, "AUTH \"default\\x00x\" root", "-WRONGPASS *");
  assert_reply (engine, "AUTH root", "+OK\r\n");
  assert_reply (engine, "RESET", "+RESET\r\n");
  assert_matches (engine, "GET k", "-NOAUTH *");
}

static void
test_commands_keys_and_channels (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *ann = log_in (
      engine, "+@all -@dangerous +sort +config|get ~own:* %R~shared:* &news (+set %W~drop:*)");

  assert_client_reply (ann, "SET own:1 v", "+OK\r\n");
  assert_client_reply (ann, "GET shared:1", "$-1\r\n");
  assert_client_reply (ann, "SET drop:1 v", "+OK\r\n");
  assert_client_matches (ann, "CONFIG GET hz", "*2\r\n*");
  assert_client_reply (ann, "SET shared:1 v", "-NOPERM No permissions to access a key\r\n");
  assert_client_matches (ann, "SET drop:1 v GET", "-NOPERM *");
  assert_client_matches (ann, "RENAME own:1 other", "-NOPERM *");
  assert_client_matches (ann, "FLUSHALL",
                         "-NOPERM User ann has no permissions to run the 'flushall'*");
  assert_client_matches (ann, "CONFIG SET hz 1", "-NOPERM *");
  assert_client_matches (ann, "PSUBSCRIBE n*", "-NOPERM *channel*");
  assert_client_matches (ann, "EVAL \"return redis.call('del','other')\" 0", "-*No permissions*");
  assert_client_matches (ann, "SORT own:list GET other:*", "-ERR *");
  assert_matches (engine, "ACL LOG 1", "*$3\r\nlua\r\n*$5\r\nother\r\n*");
}

static void
test_bad_rule_changes_nothing (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *ann = log_in (engine, "+get ~*");

  assert_matches (engine, "ACL SETUSER ann -get +nonsense", "-ERR *'+nonsense': Unknown command*");
  assert_client_reply (ann, "GET k", "$-1\r\n");
}

static void
test_losing_rights_disconnects (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_client_matches (log_in (engine, "+@all &news"), "SUBSCRIBE news", "*:1\r\n");
  log_in (engine, "");
  assert_reply (engine, "ACL SETUSER ann resetchannels", "+OK\r\n");
  g_assert_cmpuint (test_engine_stat (engine, "connected_clients"), ==, 2);
  assert_reply (engine, "ACL DELUSER ann", ":1\r\n");
  g_assert_cmpuint (test_engine_stat (engine, "connected_clients"), ==, 1);
}

static void
test_file (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autofree char *path = g_build_filename (folder, "users.acl", NULL);
  g_autoptr (TestEngine) engine = NULL;
  g_autofree char *before = NULL;

  g_assert_true (
      g_file_set_contents (path, "\xEF\xBB\xBFuser bob on >pw  +get ~b*\r\n\r\n", -1, NULL));
  engine = test_engine_new_with ("aclfile", path, "requirepass", "root", NULL);
  assert_matches (engine, "PING", "-NOAUTH *");
  assert_reply (engine, "AUTH root", "+OK\r\n");
  assert_reply (engine, "ACL SETUSER ann on +select|0 %W~a &c (~x +@read)", "+OK\r\n");
  before = test_client_ask (engine->client, "ACL LIST");
  assert_reply (engine, "ACL SAVE", "+OK\r\n");
  assert_reply (engine, "ACL DELUSER ann bob", ":2\r\n");
  assert_reply (engine, "ACL LOAD", "+OK\r\n");
  assert_reply (engine, "ACL LIST", before);

  g_assert_true (g_file_set_contents (path, "user a on\nuser b wrong\n", -1, NULL));
  assert_matches (engine, "ACL LOAD", "-ERR *users.acl, line 2: *");
  assert_reply (engine, "ACL LIST", before);
}

static void
test_removed_password_frees_waiting_clients (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("requirepass", "root", NULL);
  KgeClient *other = test_engine_connect (engine);

  assert_reply (engine, "AUTH root", "+OK\r\n");
  assert_client_matches (other, "PING", "-NOAUTH *");
  assert_reply (engine, "CONFIG SET requirepass ''", "+OK\r\n");
  assert_client_reply (other, "PING", "+PONG\r\n");
}

static void
test_categories (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *ann =
      log_in (engine, "+select|0 -@connection +@stream -pfdebug -pfselftest -restore-asking");

  assert_client_matches (ann, "SELECT 0", "-NOPERM *");
  assert_client_matches (ann, "XINFO HELP", "*Lists the subcommands*");
  assert_reply (engine, "ACL SETUSER ann +select|0", "+OK\r\n");
  assert_client_reply (ann, "SELECT 0", "+OK\r\n");

  /* COMMAND has subcommands, yet also runs without one. */
  assert_client_matches (ann, "COMMAND", "-NOPERM *");
  assert_reply (engine, "ACL SETUSER ann +@connection", "+OK\r\n");
  assert_client_matches (ann, "COMMAND", "*xinfo*");
  assert_client_matches (ann, "CONFIG GET port", "-NOPERM *");
}

#ifdef G_OS_UNIX
static void
test_save_replaces_the_file_whole (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autofree char *path = g_build_filename (folder, "users.acl", NULL);
  g_autofree char *alias = g_build_filename (folder, "alias.acl", NULL);
  g_autoptr (GMappedFile) old = NULL;
  g_autoptr (TestEngine) engine = NULL;
  g_autofree char *text = NULL;
  GStatBuf status;

  g_assert_true (g_file_set_contents (path, "user ann on\n", -1, NULL));
  g_assert_no_errno (g_chmod (path, 0640));
  g_assert_no_errno (symlink (path, alias));
  old = g_mapped_file_new (path, FALSE, NULL);
  engine = test_engine_new_with ("aclfile", alias, NULL);
  assert_reply (engine, "ACL SETUSER bob", "+OK\r\n");
  assert_reply (engine, "ACL SAVE", "+OK\r\n");

  g_assert_cmpmem (g_mapped_file_get_contents (old), 12, "user ann on\n", 12);
  g_assert_true (g_file_test (alias, G_FILE_TEST_IS_SYMLINK));
  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  g_assert_nonnull (strstr (text, "user bob"));
  g_assert_no_errno (g_stat (path, &status));
  g_assert_cmpint (status.st_mode & 0777, ==, 0640);
}
#endif

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/acl/password", test_password);
  g_test_add_func ("/acl/commands-keys-and-channels", test_commands_keys_and_channels);
  g_test_add_func ("/acl/bad-rule-changes-nothing", test_bad_rule_changes_nothing);
  g_test_add_func ("/acl/losing-rights-disconnects", test_losing_rights_disconnects);
  g_test_add_func ("/acl/file", test_file);
  g_test_add_func ("/acl/removed-password-frees-waiting-clients",
                   test_removed_password_frees_waiting_clients);
  g_test_add_func ("/acl/categories", test_categories);
#ifdef G_OS_UNIX
  g_test_add_func ("/acl/save-replaces-the-file-whole", test_save_replaces_the_file_whole);
#endif
  return g_test_run ();
}
