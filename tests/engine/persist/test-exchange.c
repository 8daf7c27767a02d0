/* Data goes to real servers and comes back, in every form that they share.
 *
 * KEYGLASS_RDB_FILES names a folder of further files: each that any peer loads must give the same
 * data in the engine. */

#include "traffic.h"

#define FUNCTION                                                                                   \
  "FUNCTION LOAD REPLACE \"#!lua name=kept\\nredis.register_function('seven', function() return 7 end)\""

static Server *
start_with_data (const char *program, const char *arguments, Detail *detail)
{
  Server *server = server_start (program, "--repl-backlog-size 1mb %s", arguments);

  *detail &= server_find_detail (server);
  assert_answers (server, "EVAL " FILL_SCRIPT " 0 400 300", "$-1\r\n");
  send_traffic (server, 400, *detail);
  assert_answers (server, FUNCTION, "$4\r\nkept\r\n");
  if (*detail)
    {
      assert_answers (server, "HSET timed a 1 b 2", ":2\r\n");
      assert_answers (server, "HPEXPIREAT timed 4100000000000 FIELDS 1 a", "*1\r\n:1\r\n");
    }
  return server;
}

static Detail
find_detail (const char *program)
{
  g_autoptr (Server) server = server_start (program, "--maxclients 10");

  return server_find_detail (server);
}

static void
assert_copy_agrees (Server *source, const char *program, const char *arguments, Detail detail)
{
  g_autoptr (TestFolder) folder = copy_folder (source->process->folder);
  g_autoptr (Server) copy = server_start (program, "--dir '%s' %s", folder, arguments);

  assert_same_data (copy, source, detail);
  assert_answers (copy, "FCALL seven 0", ":7\r\n");
}

/* Redis 7.0 takes this XSETID, which later versions refuse. */
static void
lower_a_stream (Server *peer)
{
  assert_answers (peer, "XADD lowered 5-1 a b", "$3\r\n5-1\r\n");
  assert_answers (peer, "XDEL lowered 5-1", ":1\r\n");
  g_free (server_ask (peer, "XSETID lowered 2-0"));
}

static void
test_their_files (gconstpointer program)
{
  Detail detail = DETAIL_FIELD_DEADLINES;
  g_autoptr (Server) peer = start_with_data (program, "--appendonly yes", &detail);

  lower_a_stream (peer);
  assert_answers (peer, "SAVE", "+OK\r\n");
  assert_copy_agrees (peer, NULL, "", detail | DETAIL_DELIVERIES);
  assert_copy_agrees (peer, NULL, "--appendonly yes", detail);
}

static void
test_their_rewritten_commands (gconstpointer program)
{
  Detail detail = DETAIL_FIELD_DEADLINES;
  g_autoptr (Server) peer = start_with_data (
      program, "--appendonly yes --aof-use-rdb-preamble no --aof-timestamp-enabled yes", &detail);

  assert_answers (peer, "BGREWRITEAOF", "+*");
  server_await (peer, "INFO persistence", "*aof_rewrite_in_progress:0*");
  assert_answers (peer, "SET after rewrite", "+OK\r\n");

  /* Such a file cannot bring back pending entries that have been deleted, even for its writer. */
  server_restart (peer);
  assert_copy_agrees (peer, NULL, "--appendonly yes", detail);
}

/* Redis 7.0 rewrites such a stream with an XSETID that it would itself refuse. */
static void
test_their_lowered_stream (gconstpointer program)
{
  g_autoptr (Server) peer = server_start (program, "--appendonly yes --aof-use-rdb-preamble no");

  assert_answers (peer, FUNCTION, "$4\r\nkept\r\n");
  lower_a_stream (peer);
  assert_answers (peer, "BGREWRITEAOF", "+*");
  server_await (peer, "INFO persistence", "*aof_rewrite_in_progress:0*");
  assert_copy_agrees (peer, NULL, "--appendonly yes", server_find_detail (peer));
}

/* Packed, these take the most bytes that two and three steps of a size can count, or one off. */
static void
test_their_packed_sizes (gconstpointer program)
{
  g_autoptr (Server) peer = server_start (program, "--maxclients 10");

  assert_answers (peer, FUNCTION, "$4\r\nkept\r\n");
  assert_answers (peer,
                  "EVAL \"for _, size in ipairs({ 16378, 2097146 }) do for i = -1, 1 do "
                  "local text = string.rep('x', size + i) redis.call('XADD', 's', '*', 'f', text) "
                  "redis.call('RPUSH', 'l', text, 'after') end end\" 0",
                  "$-1\r\n");
  assert_answers (peer, "SAVE", "+OK\r\n");
  assert_copy_agrees (peer, NULL, "", DETAIL_BASIC);
}

static void
test_our_append_only_file (gconstpointer program)
{
  Detail detail = find_detail (program);
  g_autoptr (Server) engine = start_with_data (NULL, "--appendonly yes", &detail);

  assert_answers (engine, "HSETEX timed FIELDS 1 c 3", ":1\r\n");
  assert_answers (engine, "HSETEX timed KEEPTTL FIELDS 2 a 4 b 5", ":1\r\n");
  assert_copy_agrees (engine, program, "--appendonly yes", detail);
  assert_answers (engine, "BGREWRITEAOF", "+*");
  server_await (engine, "INFO persistence", "*aof_rewrite_in_progress:0*");
  assert_copy_agrees (engine, program, "--appendonly yes", DETAIL_DELIVERIES);
}

static void
test_renamed_commands_are_replayed (void)
{
  Detail detail = DETAIL_FIELD_DEADLINES;
  g_autoptr (Server) engine = start_with_data (NULL, "--appendonly yes", &detail);

  assert_answers (engine, "XGROUP CREATE jobs workers $ MKSTREAM", "+OK\r\n");

  /* On Windows GLib drops an empty argument, so the second flag carries its own quotes. */
  assert_copy_agrees (
      engine, NULL, "--appendonly yes --rename-command XGROUP xg \"--rename-command FUNCTION ''\"",
      detail);
}

static void
test_export (gconstpointer program)
{
  Detail detail = find_detail (program);
  g_autoptr (Server) engine = start_with_data (NULL, "", &detail);
  const char *target = !detail                              ? "PORTABLE"
                       : strstr (program, "valkey") != NULL ? "VALKEY"
                                                            : "REDIS";
  g_autofree char *reply = server_ask (engine, "KEYGLASS EXPORT %s", target);
  g_autofree char *name = g_path_get_basename (g_strchomp (reply));
  g_autofree char *arguments = g_strconcat ("--dbfilename ", name, NULL);

  assert_copy_agrees (engine, program, arguments, detail | DETAIL_DELIVERIES);
  assert_copy_agrees (engine, NULL, arguments, detail | DETAIL_DELIVERIES);
}

static void
migrate_all (Server *from, Server *to, const char *options)
{
  g_autofree char *reply = server_ask (
      from,
      "EVAL \"return redis.call('MIGRATE', '127.0.0.1', ARGV[1], '', 0, 60000, %s 'KEYS', "
      "unpack(redis.call('KEYS', '*')))\" 0 %u",
      options, to->process->port);

  g_assert_cmpstr (reply, ==, "+OK\r\n");
}

static void
test_migrate (gconstpointer program)
{
  Detail detail = DETAIL_BASIC;
  g_autoptr (Server) engine = start_with_data (NULL, "", &detail);
  g_autoptr (Server) peer = server_start (program, "--maxclients 10");
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;

  /* MIGRATE passes on the time that is left, so deadlines would drift. */
  assert_answers (
      engine,
      "EVAL \"for _, key in ipairs(redis.call('KEYS', '*')) do redis.call('PERSIST', key) "
      "end redis.call('SELECT', 1) redis.call('FLUSHDB')\" 0",
      "$-1\r\n");
  before = server_ask (engine, "%s", describe_command (DETAIL_DELIVERIES));
  migrate_all (engine, peer, "'COPY',");
  assert_same_data (engine, peer, DETAIL_DELIVERIES);
  migrate_all (engine, peer, "'REPLACE',");
  assert_answers (engine, "DBSIZE", ":0\r\n");
  migrate_all (peer, engine, "");
  after = server_ask (engine, "%s", describe_command (DETAIL_DELIVERIES));
  assert_same_text (after, before);
}

static void
test_failed_migration_keeps_keys (void)
{
  g_autoptr (Server) engine = server_start (NULL, "--maxclients 10");
  g_autoptr (Server) peer = server_start ("redis-server", "--requirepass secret");
  guint port = peer->process->port;
  static const char *const cases[][2] = {
    { "a 0 5000", "-ERR Target instance replied with error: NOAUTH*" },
    { "a 99 5000 AUTH secret", "-ERR Target instance replied with error: ERR DB index*" },
    { "missing 0 5000", "+NOKEY\r\n" },
    { "\"\" 0 5000 AUTH2 default secret KEYS a b",
      "-ERR Target instance replied with error: BUSYKEY*" },
  };

  assert_answers (engine, "MSET a 1 b 2", "+OK\r\n");
  assert_answers (engine, "EXPIRE b 5000", ":1\r\n");
  assert_answers (peer, "AUTH secret", "+OK\r\n");
  assert_answers (peer, "SET a theirs", "+OK\r\n");
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *command = g_strdup_printf ("MIGRATE 127.0.0.1 %u %s", port, cases[i][0]);

      assert_answers (engine, command, cases[i][1]);
    }
  assert_answers (engine, "MGET a b", "*2\r\n$1\r\n1\r\n$-1\r\n");
  assert_answers (peer, "MGET a b", "*2\r\n$6\r\ntheirs\r\n$1\r\n2\r\n");
  assert_answers (peer, "TTL b", ":????\r\n");
}

static void
test_array_is_refused_or_left_out (gconstpointer program)
{
  g_autoptr (Server) peer = server_start (program, "--maxclients 10");
  g_autofree char *reply = server_ask (peer, "ARINSERT grid text 7 1.5 \"a longer piece of text\"");
  g_autoptr (Server) engine = NULL;

  assert_answers (peer, "MSET a 1 b 2 c 3 d 4", "+OK\r\n");
  assert_answers (peer, "SAVE", "+OK\r\n");
  engine = server_start (NULL, "--dir '%s' --rdb-skip-unsupported %s", peer->process->folder,
                         *reply == ':' ? "yes" : "no");
  assert_answers (engine, "DBSIZE", ":4\r\n");
}

/* Returns NULL if @program does not load the file. */
static char *
describe_file (const char *program, const char *path, Detail *detail)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autoptr (GFile) source = g_file_new_for_path (path);
  g_autoptr (GFile) copy = g_file_new_build_filename (folder, "dump.rdb", NULL);
  g_autoptr (Server) server = NULL;
  g_autofree char *data = NULL;
  g_autofree char *functions = NULL;

  g_assert_true (g_file_copy (source, copy, 0, NULL, NULL, NULL, NULL));
  if ((server = server_try_start (program, folder)) == NULL)
    return NULL;
  if (program != NULL)
    *detail = server_find_detail (server) | DETAIL_DELIVERIES;
  data = server_ask (server, "%s", describe_command (*detail));
  functions = server_ask (server, "FUNCTION LIST");
  return g_strdup_printf ("%s%d libraries", data, (int) g_ascii_strtoll (functions + 1, NULL, 10));
}

static void
test_given_file (gconstpointer path)
{
  for (char **program = list_peers (); *program != NULL; program++)
    {
      Detail detail = DETAIL_BASIC;
      g_autofree char *theirs = describe_file (*program, path, &detail);
      g_autofree char *ours = theirs != NULL ? describe_file (NULL, path, &detail) : NULL;

      g_test_message ("%s %s it", *program, theirs != NULL ? "loads" : "refuses");
      if (theirs != NULL)
        assert_same_text (ours != NULL ? ours : "it is refused", theirs);
    }
}

static void
add_given_files (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  g_autofree char *test_path = g_strconcat ("/exchange/file", path, NULL);

  if (g_str_has_suffix (path, ".rdb"))
    g_test_add_data_func_full (test_path, g_strdup (path), test_given_file, g_free);
  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);

      add_given_files (child);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test_for_peers ("/exchange/their-files", test_their_files);
  add_test_for_peers ("/exchange/their-commands", test_their_rewritten_commands);
  add_test_for_peers ("/exchange/their-lowered-stream", test_their_lowered_stream);
  add_test_for_peers ("/exchange/their-packed-sizes", test_their_packed_sizes);
  add_test_for_peers ("/exchange/our-aof", test_our_append_only_file);
  add_test_for_peers ("/exchange/export", test_export);
  add_test_for_peers ("/exchange/migrate", test_migrate);
  add_test_for_peers ("/exchange/array", test_array_is_refused_or_left_out);
  g_test_add_func ("/exchange/renamed-commands", test_renamed_commands_are_replayed);
  g_test_add_func ("/exchange/failed-migration", test_failed_migration_keeps_keys);
  if (g_getenv ("KEYGLASS_RDB_FILES") != NULL)
    add_given_files (g_getenv ("KEYGLASS_RDB_FILES"));
  return g_test_run ();
}
