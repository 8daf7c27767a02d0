/* Saving, checkpoints and RESTORE as clients see them. */

#include "persist/crc64.h"
#include "persist/state.h"
#include "persist/task.h"
#include "pipeline.h"
#include "protocol/resp.h"
#include "server-process.h"

#include <glib/gstdio.h>

/* Virtual time stands still while the disk thread works. */
static void
finish_work (TestEngine *engine)
{
  kge_server_settle (engine->server);
  while (!g_queue_is_empty (&engine->server->persistence->tasks))
    if (!kge_tasks_advance (engine->server))
      kge_worker_wait (engine->server->persistence->worker);
  kge_server_settle (engine->server);
}

static void
assert_outcome (TestEngine *engine, const char *command, const char *pattern)
{
  g_autofree char *early = test_client_ask (engine->client, "%s", command);

  finish_work (engine);
  if (*early == '\0')
    assert_matches (engine, "", pattern);
  else
    assert_like (early, pattern);
}

static void
pass_seconds (TestEngine *engine, gint64 seconds)
{
  test_engine_advance_ms (engine, seconds * 1000);
  finish_work (engine);
}

static void
test_save_rules (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("save", "100 1 10 3", NULL);

  pass_seconds (engine, 20);
  assert_reply (engine, "MSET a 1 b 2", "+OK\r\n");
  pass_seconds (engine, 2);
  g_assert_cmpuint (test_engine_stat (engine, "rdb_saves"), ==, 0);
  assert_reply (engine, "SET c 3", "+OK\r\n");
  pass_seconds (engine, 2);
  g_assert_cmpuint (test_engine_stat (engine, "rdb_saves"), ==, 1);
  g_assert_cmpuint (test_engine_stat (engine, "rdb_changes_since_last_save"), ==, 0);

  assert_reply (engine, "DEL c", ":1\r\n");
  pass_seconds (engine, 90);
  g_assert_cmpuint (test_engine_stat (engine, "rdb_saves"), ==, 1);
  pass_seconds (engine, 11);
  pass_seconds (engine, 1000);
  g_assert_cmpuint (test_engine_stat (engine, "rdb_saves"), ==, 2);
}

static void
test_failed_save_stops_writes (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("save", "3600 1", NULL);
  g_autofree char *obstacle = g_build_filename (engine->folder, "dump.rdb", NULL);

  g_assert_cmpint (g_mkdir (obstacle, 0700), ==, 0);
  assert_outcome (engine, "SAVE", "-ERR Cannot replace *dump.rdb: *");
  assert_matches (engine, "SET a 1", "-MISCONF*");
  assert_reply (engine, "GET a", "$-1\r\n");
  assert_outcome (engine, "SHUTDOWN", "-ERR*");
  assert_pipeline (engine->client, "CONFIG SET stop-writes-on-bgsave-error no\r\nSET a 1",
                   "+OK\r\n+OK\r\n");
  assert_pipeline (engine->client, "CONFIG SET stop-writes-on-bgsave-error yes\r\nSET a 1",
                   "+OK\r\n-MISCONF*");

  g_assert_cmpint (g_rmdir (obstacle), ==, 0);
  pass_seconds (engine, 20);
  assert_reply (engine, "SET a 2", "+OK\r\n");
}

static void
assert_restarts_with (TestEngine *engine, const char *command, const char *expected)
{
  g_autoptr (TestFolder) copy = copy_folder (engine->folder);
  g_autoptr (TestEngine) second = test_engine_new_with ("dir", copy, "appendonly", "yes", NULL);

  assert_pipeline (second->client, command, expected);
}

static void
test_automatic_rewrite (void)
{
  g_autoptr (TestEngine) engine =
      test_engine_new_with ("appendonly", "yes", "auto-aof-rewrite-min-size", "10000", NULL);

  for (guint i = 0; i < 20; i++)
    {
      assert_reply (engine, "EVAL \"for i = 1, 100 do redis.call('INCR', 'n') end\" 0", "$-1\r\n");
      pass_seconds (engine, 1);
    }
  g_assert_cmpuint (test_engine_stat (engine, "aof_rewrites"), >, 3);
  g_assert_cmpuint (test_engine_stat (engine, "aof_current_size"), <=, 10000);
  while (kge_worker_wait (engine->server->persistence->worker))
    continue;
  assert_restarts_with (engine, "GET n", "$4\r\n2000\r\n");
}

static void
test_turning_on_and_off (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  for (guint settles = 0; settles < 12; settles++)
    {
      g_free (ask_pipeline (engine->client, "INCR n\r\nCONFIG SET appendonly yes\r\nINCR n"));
      for (guint i = 0; i < settles; i++)
        if (!kge_tasks_advance (engine->server))
          kge_worker_wait (engine->server->persistence->worker);
      g_free (ask_pipeline (engine->client, "CONFIG SET appendonly no\r\nINCR n"));
      g_free (ask_pipeline (engine->client, "CONFIG SET appendonly yes\r\nINCR n"));
      finish_work (engine);
      pass_seconds (engine, 1);
      while (kge_worker_wait (engine->server->persistence->worker))
        continue;
      assert_restarts_with (engine, "GET n", "$1\r\n4\r\n");
      assert_pipeline (engine->client, "CONFIG SET appendonly no\r\nDEL n", "+OK\r\n:1\r\n");
    }
}

static void
test_checkpoints (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("appendonly", "yes", NULL);
  KgeClient *watcher = test_engine_connect (engine);
  KgeClient *worker = test_engine_connect (engine);

  assert_reply (engine, "KEYGLASS CHECKPOINT LIST", "*0\r\n");
  assert_pipeline (engine->client, "SET stock 5\r\nRPUSH jobs a b", "+OK\r\n:2\r\n");
  assert_outcome (engine, "KEYGLASS CHECKPOINT SAVE \"../促销 前\"", "+OK\r\n");
  assert_outcome (engine, "KEYGLASS CHECKPOINT SAVE \"../促销 前\"", "-ERR*exists already\r\n");
  assert_outcome (engine, "KEYGLASS CHECKPOINT SAVE \"../促销 前\" REPLACE", "+OK\r\n");
  assert_matches (engine, "KEYGLASS CHECKPOINT LIST", "*1\r\n*3\r\n$13\r\n../促销 前\r\n:*");
  assert_matches (engine, "KEYGLASS CHECKPOINT SAVE \"\\xff\"", "-ERR The name*");
  assert_matches (engine, "KEYGLASS CHECKPOINT RESTORE other", "-ERR There is no*");

  assert_pipeline (engine->client, "DECR stock\r\nDEL jobs\r\nSET extra 1", ":4\r\n:1\r\n+OK\r\n");
  assert_client_reply (watcher, "WATCH stock", "+OK\r\n");
  assert_client_reply (worker, "BLPOP jobs 0", "");
  assert_outcome (engine, "KEYGLASS CHECKPOINT RESTORE \"../促销 前\"", "+OK\r\n");
  assert_pipeline (watcher, "MULTI\r\nEXEC", "+OK\r\n*-1\r\n");
  assert_client_reply (worker, "", "*2\r\n$4\r\njobs\r\n$1\r\na\r\n");
  assert_pipeline (engine->client, "INCR stock\r\nEXISTS extra", ":6\r\n:0\r\n");
  while (kge_worker_wait (engine->server->persistence->worker))
    continue;
  assert_restarts_with (engine, "GET stock\r\nLLEN jobs\r\nDBSIZE", "$1\r\n6\r\n:1\r\n:2\r\n");

  assert_reply (engine, "KEYGLASS CHECKPOINT DELETE \"../促销 前\"", "+OK\r\n");
  assert_reply (engine, "KEYGLASS CHECKPOINT LIST", "*0\r\n");
}

static void
test_damaged_checkpoint_changes_nothing (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("appendonly", "yes", NULL);
  g_autofree char *path =
      g_build_filename (engine->folder, "checkpoints", "checkpoint-a.rdb", NULL);

  assert_outcome (engine, "KEYGLASS CHECKPOINT SAVE a", "+OK\r\n");
  g_assert_true (g_file_set_contents (path, "REDIS0010\0\1k\1v", 14, NULL));
  assert_reply (engine, "SET mine 1", "+OK\r\n");
  assert_outcome (engine, "KEYGLASS CHECKPOINT RESTORE a", "-ERR *checkpoint-a.rdb is damaged*");
  assert_reply (engine, "KEYS *", "*1\r\n$4\r\nmine\r\n");
}

/* Returns whether the payload was taken. */
static gboolean
restore_spoilt (TestEngine *engine, const char *key, guint spoilt_bytes)
{
  g_autofree char *command = g_strdup_printf ("DUMP %s\r\n", key);
  g_autoptr (GString) payload = test_client_exchange (engine->client, kge_slice_of (command));
  g_autoptr (GString) reply = NULL;
  g_auto (KgeBuffer) request = { 0 };
  guint64 checksum;

  g_string_erase (payload, 0, strchr (payload->str, '\n') + 1 - payload->str);
  g_string_truncate (payload, payload->len - 10);
  while (spoilt_bytes-- > 0)
    payload->str[g_test_rand_int_range (0, payload->len - 2)] =
        g_test_rand_int_range (0, g_test_rand_bit () ? 30 : 256);
  checksum = GUINT64_TO_LE (kge_crc64 (0, KGE_SLICE (payload->str, payload->len)));
  g_string_append_len (payload, (char *) &checksum, sizeof checksum);

  kge_resp_command (&request, 5,
                    (KgeSlice[]){ KGE_LITERAL ("RESTORE"), KGE_LITERAL ("copy"), KGE_LITERAL ("0"),
                                  KGE_SLICE (payload->str, payload->len),
                                  KGE_LITERAL ("REPLACE") });
  reply = test_client_exchange (engine->client, kge_buffer_slice (&request));
  g_assert_true (g_str_equal (reply->str, "+OK\r\n")
                 || g_str_has_prefix (reply->str, "-ERR Bad data"));
  return reply->str[0] == '+';
}

/* Whatever is taken must be fit for use. */
static void
test_spoilt_payloads (void)
{
  static const char *const keys[] = { "string", "list", "set", "hash", "zset", "stream" };
  g_autoptr (TestEngine) engine = test_engine_new ();

  g_free (ask_pipeline (
      engine->client,
      "SETRANGE string 300 abc\r\nRPUSH list a 1 bb\r\nSADD set 1 2 x\r\nZADD zset 1.5 a 2 b\r\n"
      "HSET hash a 1 b 2\r\nHEXPIRE hash 1000 FIELDS 1 a\r\nXADD stream 1-1 f v\r\n"
      "XADD stream 2-1 f 7 g w\r\nXGROUP CREATE stream g 0\r\nXREADGROUP GROUP g c STREAMS stream >"));
  for (guint i = 0; i < (g_test_thorough () ? 300000 : 3000); i++)
    {
      gboolean is_intact = i < G_N_ELEMENTS (keys);

      if (!restore_spoilt (engine, keys[i % G_N_ELEMENTS (keys)], is_intact ? 0 : 1 + i % 5 / 2))
        g_assert_false (is_intact);
      else
        {
          g_free (ask_pipeline (
              engine->client,
              "XINFO STREAM copy FULL\r\nXAUTOCLAIM copy g d 0 0\r\nXADD copy * a b\r\n"
              "XREADGROUP GROUP g c STREAMS copy >\r\nXINFO GROUPS copy\r\n"
              "HTTL copy FIELDS 2 a b\r\nZPOPMIN copy\r\nSET copy 1 NX"));
          g_assert_true (restore_spoilt (engine, "copy", 0));
        }
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/persist/save-rules", test_save_rules);
  g_test_add_func ("/persist/failed-save", test_failed_save_stops_writes);
  g_test_add_func ("/persist/automatic-rewrite", test_automatic_rewrite);
  g_test_add_func ("/persist/on-and-off", test_turning_on_and_off);
  g_test_add_func ("/persist/checkpoints", test_checkpoints);
  g_test_add_func ("/persist/damaged-checkpoint", test_damaged_checkpoint_changes_nothing);
  g_test_add_func ("/persist/spoilt-payloads", test_spoilt_payloads);
  return g_test_run ();
}
