/* What a server makes of the folder that it starts in. */

#include "pipeline.h"

#include <glib/gstdio.h>

#define INCREMENT "appendonlydir/appendonly.aof.1.incr.aof"
#define MANIFEST "appendonlydir/appendonly.aof.manifest"
#define SET_A "*3\r\n$3\r\nSET\r\n$1\r\na\r\n$1\r\n1\r\n"
#define SET_B "*3\r\n$3\r\nSET\r\n$1\r\nb\r\n$1\r\n2\r\n"
#define MULTI "*1\r\n$5\r\nMULTI\r\n"

static TestEngine *
start (const char *folder, const char *appendonly)
{
  return test_engine_new_with ("dir", folder, "appendonly", appendonly, NULL);
}

static GBytes *
read_file (const char *folder, const char *name)
{
  g_autoptr (GFile) file = g_file_new_build_filename (folder, name, NULL);
  GBytes *bytes = g_file_load_bytes (file, NULL, NULL, NULL);

  g_assert_nonnull (bytes);
  return bytes;
}

static void
write_file (const char *folder, const char *name, KgeSlice bytes)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  g_remove (path);
  g_assert_true (g_file_set_contents_full (path, bytes.data, bytes.length, 0, 0600, NULL));
}

static KgeSlice
slice_of_bytes (GBytes *bytes)
{
  return KGE_SLICE (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

/* Returns the error, or NULL if the server started. */
static GError *
try_start (const char *folder, const char *name, const char *value)
{
  KgeConfig *config = kge_config_new ();
  GError *error = NULL;
  KgeServer *server;

  g_assert_true (kge_config_set (config, "dir", folder, NULL));
  g_assert_true (name == NULL || kge_config_set (config, name, value, NULL));
  if ((server = kge_server_new (config, NULL, NULL, FALSE, &error)) != NULL)
    kge_server_destroy (server);
  return error;
}

static void
assert_refused (const char *folder,
                const char *name,
                KgeSlice contents,
                KgeError code,
                const char *pattern)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) after = NULL;

  write_file (folder, name, contents);
  error = try_start (folder, NULL, NULL);
  g_assert_error (error, KGE_ERROR, (int) code);
  assert_like (error->message, pattern);
  after = read_file (folder, name);
  g_assert_true (kge_slice_equal (slice_of_bytes (after), contents));
}

static TestFolder *
new_folder_with_aof (void)
{
  TestFolder *folder = test_folder_new ();

  g_assert_null (try_start (folder, NULL, NULL));
  return folder;
}

static GBytes *
make_snapshot (const char *command)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  g_free (ask_pipeline (engine->client, command));
  g_assert_true (kge_server_shut_down (engine->server, KGE_SHUTDOWN_SAVE, NULL));
  return read_file (engine->folder, "dump.rdb");
}

static void
test_cut_off_tail (void)
{
  const KgeSlice whole = KGE_LITERAL (SET_A MULTI SET_B "*1\r\n$4\r\nEXEC\r\n");

  for (gsize length = strlen (SET_A) + 1; length < whole.length; length += 3)
    {
      g_autoptr (TestFolder) folder = new_folder_with_aof ();
      g_autoptr (TestEngine) engine = NULL;
      g_autoptr (GError) error = NULL;
      g_autoptr (GBytes) tail = NULL;

      write_file (folder, INCREMENT, KGE_SLICE (whole.data, length));
      error = try_start (folder, "aof-load-truncated", "no");
      g_assert_error (error, KGE_ERROR, KGE_ERROR_DAMAGED_DATA);

      engine = start (folder, "yes");
      assert_reply (engine, "SET c 3", "+OK\r\n");
      test_engine_free (engine);
      engine = start (folder, "yes");
      assert_reply (engine, "MGET a b c", "*3\r\n$1\r\n1\r\n$-1\r\n$1\r\n3\r\n");
      tail = read_file (folder, "appendonlydir/cut-off-tail");
      g_assert_cmpuint (g_bytes_get_size (tail), ==, length - strlen (SET_A));
    }
}

static void
test_damaged_commands (void)
{
  g_autoptr (TestFolder) folder = new_folder_with_aof ();
  static const char *const cases[][2] = {
    { SET_A "junk" SET_B, "*1.incr.aof is damaged at offset 27: no command starts here" },
    { SET_A "*3\r\n$3\r\nSET\r\n$1\r\nb\r\n$2\r\n2\r\n" SET_A, "*offset 27: a word does not end*" },
    { SET_A "*3\r\n$3\r\nSET\r\n$1\r\nb\r\n$9991\r\n2\r\n" SET_A,
      "*offset 27: a length runs past*" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (folder, INCREMENT, kge_slice_of (cases[i][0]), KGE_ERROR_DAMAGED_DATA,
                    cases[i][1]);
}

static void
test_foreign_commands (void)
{
  g_autoptr (TestFolder) folder = new_folder_with_aof ();
  g_autoptr (TestEngine) engine = NULL;

  assert_refused (folder, INCREMENT, KGE_LITERAL ("*1\r\n$8\r\nSHUTDOWN\r\n"),
                  KGE_ERROR_UNSUPPORTED_DATA, "*SHUTDOWN*");
  assert_refused (folder, INCREMENT, KGE_LITERAL ("*2\r\n$6\r\nSELECT\r\n$2\r\n99\r\n" SET_A),
                  KGE_ERROR_UNSUPPORTED_DATA, "*SELECT*DB index is out of range");
  assert_refused (folder, INCREMENT,
                  KGE_LITERAL (SET_A "*2\r\n$8\r\nJSON.SET\r\n$1\r\nj\r\n" SET_B),
                  KGE_ERROR_UNSUPPORTED_DATA, "*offset 27: its command JSON.SET*");
  engine = test_engine_new_with ("dir", folder, "appendonly", "yes", "rdb-skip-unsupported", "yes",
                                 NULL);
  assert_reply (engine, "DBSIZE", ":2\r\n");
}

static void
test_manifest (void)
{
  g_autoptr (TestFolder) folder = new_folder_with_aof ();
  g_autofree char *path = g_build_filename (folder, MANIFEST, NULL);
  g_autoptr (TestEngine) engine = NULL;
  g_autoptr (GError) error = NULL;

  write_file (folder, INCREMENT, KGE_LITERAL ("#TS:1700000000\r\n" SET_A));
  g_assert_cmpint (g_remove (path), ==, 0);
  error = try_start (folder, NULL, NULL);
  g_assert_error (error, KGE_ERROR, KGE_ERROR_DAMAGED_DATA);

  assert_refused (folder, MANIFEST, KGE_LITERAL (""), KGE_ERROR_DAMAGED_DATA, "*lists no file");
  assert_refused (folder, MANIFEST, KGE_LITERAL ("file ../x seq 1 type i\n"),
                  KGE_ERROR_DAMAGED_DATA, "*a path");
  assert_refused (folder, MANIFEST, KGE_LITERAL ("file gone seq 1 type i\n"), KGE_ERROR_IO,
                  "Cannot open *gone: *");

  write_file (folder, "appendonlydir/second part", KGE_LITERAL (SET_B));
  write_file (folder, MANIFEST,
              KGE_LITERAL ("# edited\r\nfile old seq 1 type h\r\n\r\n"
                           "file appendonly.aof.1.incr.aof seq 1 type i startoffset 5\r\n"
                           "type i seq 2 file \"second part\""));
  engine = start (folder, "yes");
  assert_reply (engine, "DBSIZE", ":2\r\n");
}

static void
test_single_file (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autoptr (GBytes) preamble = make_snapshot ("SET first 0");
  g_autoptr (GString) old =
      g_string_new_len (g_bytes_get_data (preamble, NULL), g_bytes_get_size (preamble));
  g_autoptr (TestEngine) engine = NULL;

  g_string_append (old, SET_A "*3\r\n$3\r\nSE");
  write_file (folder, "appendonly.aof", KGE_SLICE (old->str, old->len));
  engine = start (folder, "yes");
  assert_reply (engine, "DEL a", ":1\r\n");
  test_engine_free (engine);
  engine = start (folder, "yes");
  assert_reply (engine, "KEYS *", "*1\r\n$5\r\nfirst\r\n");
}

static void
test_lone_snapshot_is_loaded (void)
{
  g_autoptr (GBytes) snapshot = make_snapshot ("SET copied in");

  for (int has_run_before = 0; has_run_before < 2; has_run_before++)
    {
      g_autoptr (TestFolder) folder = has_run_before ? new_folder_with_aof () : test_folder_new ();
      g_autoptr (TestEngine) engine = NULL;

      write_file (folder, "dump.rdb", slice_of_bytes (snapshot));
      engine = start (folder, "yes");
      assert_reply (engine, "RENAME copied moved", "+OK\r\n");
      test_engine_free (engine);
      engine = start (folder, "yes");
      assert_reply (engine, "KEYS *", "*1\r\n$5\r\nmoved\r\n");
    }
}

static guint
count_files (const char *folder, const char *pattern)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  guint count = 0;

  for (const char *name; (name = g_dir_read_name (entries)) != NULL;)
    count += g_pattern_match_simple (pattern, name);
  return count;
}

static void
test_unloaded_snapshot_is_kept (void)
{
  g_autoptr (TestFolder) folder = new_folder_with_aof ();
  g_autoptr (GBytes) snapshot = make_snapshot ("SET only here");

  write_file (folder, INCREMENT, KGE_LITERAL (SET_A));
  write_file (folder, "dump.rdb", slice_of_bytes (snapshot));
  for (int round = 0; round < 2; round++)
    {
      g_autoptr (TestEngine) engine = start (folder, "yes");

      test_engine_advance_ms (engine, round);
      assert_reply (engine, "KEYS *", "*1\r\n$1\r\na\r\n");
      g_assert_true (kge_server_shut_down (engine->server, KGE_SHUTDOWN_SAVE, NULL));
      g_assert_cmpuint (count_files (folder, "dump.rdb.unloaded-*"), ==, 1);
    }
}

static void
test_damaged_snapshot (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autoptr (GBytes) snapshot =
      make_snapshot ("RPUSH list a b c\r\nXADD log 1-1 f v\r\nSET k v EX 99");
  KgeSlice whole = slice_of_bytes (snapshot);

  for (gsize i = 0; i < whole.length; i++)
    {
      g_autofree char *spoilt = g_memdup2 (whole.data, whole.length);
      g_autoptr (GError) error = NULL;

      assert_refused (folder, "dump.rdb", KGE_SLICE (whole.data, i), KGE_ERROR_DAMAGED_DATA,
                      "*dump.rdb is damaged at offset *: *");

      /* Versions before 5 have no checksum. */
      spoilt[i] ^= 1 << g_test_rand_int_range (0, 8);
      write_file (folder, "dump.rdb", KGE_SLICE (spoilt, whole.length));
      g_assert_true (i < 9 || (error = try_start (folder, NULL, NULL)) != NULL);
    }
  g_assert_cmpuint (count_files (folder, "appendonlydir"), ==, 0);
  assert_refused (folder, "dump.rdb", KGE_LITERAL ("REDIS0015\xFF"), KGE_ERROR_IO,
                  "*RDB version 15*");
  assert_refused (folder, "dump.rdb", KGE_LITERAL ("REDIS0004\xFE\x20\xFF"), KGE_ERROR_CONFIG,
                  "*database 32*'databases' is 16");
}

static void
test_module_value (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autoptr (TestEngine) engine = NULL;

  assert_refused (
      folder, "dump.rdb",
      KGE_LITERAL ("REDIS0009\7\3doc\1\2\7\5\2hi\4abcdefgh\0\0\1k\1v\xFF\0\0\0\0\0\0\0\0"),
      KGE_ERROR_UNSUPPORTED_DATA, "*the key \"doc\" in database 0 is a module's value*");
  engine = test_engine_new_with ("dir", folder, "rdb-skip-unsupported", "yes", NULL);
  assert_reply (engine, "KEYS *", "*1\r\n$1\r\nk\r\n");
}

static void
test_lock (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  TestEngine *first = start (folder, "yes");
  g_autoptr (TestEngine) reader = start (folder, "no");
  g_autoptr (GError) error = try_start (folder, NULL, NULL);

  g_assert_error (error, KGE_ERROR, KGE_ERROR_FOLDER_LOCKED);
  assert_matches (reader, "CONFIG SET appendonly yes", "-ERR*Another server*");
  assert_matches (first, "CONFIG SET dir /", "-ERR*");
  test_engine_free (first);
  g_assert_null (try_start (folder, NULL, NULL));
}

/* A key that was made to last before it fell due must not expire during the replay. */
static void
test_deadlines (void)
{
  g_autoptr (TestFolder) folder = new_folder_with_aof ();
  g_autoptr (TestEngine) engine = NULL;

  write_file (folder, INCREMENT,
              KGE_LITERAL (SET_A SET_B "*3\r\n$9\r\nPEXPIREAT\r\n$1\r\na\r\n$1\r\n5\r\n"
                                       "*3\r\n$9\r\nPEXPIREAT\r\n$1\r\nb\r\n$1\r\n5\r\n"
                                       "*2\r\n$4\r\nINCR\r\n$1\r\nb\r\n"
                                       "*2\r\n$7\r\nPERSIST\r\n$1\r\na\r\n"));
  engine = start (folder, "yes");
  assert_reply (engine, "MGET a b", "*2\r\n$1\r\n1\r\n$-1\r\n");
}

#ifdef G_OS_UNIX
/* Returns how many files and folders there are below @folder. */
static guint
assert_private (const char *folder)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  guint count = 0;

  for (const char *name; (name = g_dir_read_name (listing)) != NULL; count++)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      GStatBuf status;

      g_assert_no_errno (g_stat (path, &status));
      g_assert_cmpint (status.st_mode & 0777, ==, S_ISDIR (status.st_mode) ? 0700 : 0600);
      count += S_ISDIR (status.st_mode) ? assert_private (path) : 0;
    }
  return count;
}

static void
test_files_are_private (void)
{
  static const char *const commands[] = { "SAVE", "KEYGLASS CHECKPOINT SAVE a",
                                          "KEYGLASS EXPORT REDIS" };
  g_autoptr (TestFolder) folder = test_folder_new ();
  mode_t mask = umask (0);
  g_autoptr (TestEngine) engine = NULL;

  test_engine_free (start (folder, "yes"));
  write_file (folder, INCREMENT, KGE_LITERAL (SET_A MULTI));
  engine = start (folder, "yes");
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      g_free (test_client_ask (engine->client, "%s", commands[i]));
      while (engine->client->flags & KGE_CLIENT_BLOCKED)
        test_engine_advance_ms (engine, 0);
    }
  umask (mask);

  /* The lock, two snapshots, a checkpoint in its folder, and the AOF's folder with four files. */
  g_assert_cmpuint (assert_private (folder), ==, 10);
}
#endif

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/folder/cut-off-tail", test_cut_off_tail);
  g_test_add_func ("/folder/damaged-commands", test_damaged_commands);
  g_test_add_func ("/folder/foreign-commands", test_foreign_commands);
  g_test_add_func ("/folder/manifest", test_manifest);
  g_test_add_func ("/folder/single-file", test_single_file);
  g_test_add_func ("/folder/lone-snapshot", test_lone_snapshot_is_loaded);
  g_test_add_func ("/folder/unloaded-snapshot", test_unloaded_snapshot_is_kept);
  g_test_add_func ("/folder/damaged-snapshot", test_damaged_snapshot);
  g_test_add_func ("/folder/module-value", test_module_value);
  g_test_add_func ("/folder/lock", test_lock);
  g_test_add_func ("/folder/deadlines", test_deadlines);
#ifdef G_OS_UNIX
  g_test_add_func ("/folder/files-are-private", test_files_are_private);
#endif
  return g_test_run ();
}
