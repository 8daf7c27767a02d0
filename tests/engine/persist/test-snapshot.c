/* Snapshots while clients keep writing. The engine runs on the test's thread, a slice between every
 * two commands, so that the writes meet the walker at every stage. */

#include "pipeline.h"
#include "traffic.h"

#define SMALL_KEYS "3000"
#define LARGE_SIZE "4000"

static TestEngine *
start_filled (const char *appendonly)
{
  TestEngine *engine = test_engine_new_with ("appendonly", appendonly, NULL);

  /* Real servers will judge the deadlines. */
  engine->microseconds = g_get_real_time ();
  assert_reply (engine, "EVAL " FILL_SCRIPT " 0 " SMALL_KEYS " " LARGE_SIZE, "$-1\r\n");
  return engine;
}

/* In RESP, since a drawn command may be longer than an inline one can be. */
static void
append_command (GString *unit, const char *command)
{
  g_auto (KgeBuffer) request = { 0 };

  append_request (&request, command);
  g_string_append_len (unit, request.data, request.length);
}

static void
write_at_random (TestEngine *engine)
{
  g_auto (GStrv) commands = draw_commands (TRUE);
  g_autoptr (GString) unit = g_string_new ("MULTI\r\n");
  guint key = g_test_rand_int_range (0, 3000);

  for (char **command = commands; *command != NULL; command++)
    append_command (unit, *command);
  g_string_append_printf (unit, "EXEC\r\nAPPEND k%u x\r\nRENAME k%u k%u\r\nMOVE k%u 1\r\n", key,
                          key + 1, key + 2, key + 3);
  g_string_free (test_client_exchange (engine->client, KGE_SLICE (unit->str, unit->len)), TRUE);
}

static char *
describe (TestEngine *engine, Detail detail)
{
  return test_client_ask (engine->client, "%s", describe_command (detail));
}

static void
write_until_done (TestEngine *engine, const char *field)
{
  guint rounds = 0;

  for (; test_engine_stat (engine, field) != 0; rounds++)
    for (guint i = 0; i < 2; i++)
      write_at_random (engine);
  g_assert_cmpuint (rounds, >, 1);
}

static void
assert_loads_as (const char *program,
                 const char *arguments,
                 const char *folder,
                 Detail detail,
                 const char *expected)
{
  g_autoptr (Server) server = server_start (program, "--dir '%s' %s", folder, arguments);
  g_autofree char *actual = server_ask (server, "%s", describe_command (detail));

  assert_same_text (actual, expected);
}

static void
test_snapshot_is_of_one_instant (void)
{
  g_autoptr (TestEngine) engine = start_filled ("no");

  for (guint round = 0; round < (g_test_thorough () ? 30 : 2); round++)
    {
      g_autofree char *plain = NULL;
      g_autofree char *timed = NULL;

      for (guint i = 0; i < 100 * round; i++)
        write_at_random (engine);
      plain = describe (engine, DETAIL_DELIVERIES);
      timed = describe (engine, DETAIL_ALL);
      assert_pipeline (engine->client, "BGSAVE\r\nDEL k7\r\nSET late 1",
                       "+Background saving started\r\n*");
      write_until_done (engine, "rdb_bgsave_in_progress");

      assert_loads_as (NULL, "", engine->folder, DETAIL_ALL, timed);
      for (char **program = list_peers (); *program != NULL; program++)
        assert_loads_as (*program, "", engine->folder, DETAIL_DELIVERIES, plain);
      g_free (test_client_ask (engine->client, "%s", "EVAL " FILL_SCRIPT " 0 " SMALL_KEYS " 0"));
    }
}

static void
finish_saving (TestEngine *engine)
{
  while (test_engine_stat (engine, "rdb_bgsave_in_progress") != 0)
    test_engine_advance_ms (engine, 0);
}

/* The commands come after more and more of the walker's slices. */
static void
test_disruption (gconstpointer commands)
{
  gboolean was_running = TRUE;

  for (guint slices = 0; was_running;
       slices += g_test_thorough () ? 1 : g_test_rand_int_range (12, 24))
    {
      g_autoptr (TestEngine) engine = start_filled ("no");
      g_autofree char *expected = describe (engine, DETAIL_ALL);

      assert_reply (engine, "BGSAVE", "+Background saving started\r\n");
      for (guint i = 0; i < slices; i++)
        kge_server_settle (engine->server);
      was_running = engine->server->save_entry != NULL;
      g_free (ask_pipeline (engine->client, (const char *) commands));
      finish_saving (engine);
      assert_loads_as (NULL, "", engine->folder, DETAIL_ALL, expected);
    }
}

static void
test_rewrite_keeps_later_writes (void)
{
  g_autoptr (TestEngine) engine = start_filled ("yes");
  g_autofree char *expected = NULL;
  g_autoptr (TestFolder) folder = NULL;

  assert_reply (engine, "BGREWRITEAOF", "+Background append only file rewriting started\r\n");
  write_until_done (engine, "aof_rewrite_in_progress");
  for (guint i = 0; i < 1000; i++)
    write_at_random (engine);
  expected = describe (engine, DETAIL_ALL);
  folder = copy_folder (engine->folder);
  assert_loads_as (NULL, "--appendonly yes", folder, DETAIL_ALL, expected);
}

/* Pending entries and the records of field deadlines are written in parts too. */
static void
test_long_bookkeeping (void)
{
  g_autoptr (TestEngine) engine = start_filled ("no");
  g_autofree char *expected = NULL;

  assert_pipeline (
      engine->client,
      "XGROUP CREATE x1 a 0\r\nXGROUP CREATE x1 b $\r\nXGROUP CREATE x1 c 0\r\n"
      "XREADGROUP GROUP a one COUNT 256 STREAMS x1 >\r\n"
      "XREADGROUP GROUP a two STREAMS x1 >\r\nXREADGROUP GROUP c one STREAMS x1 >\r\n"
      "EVAL \"for i = 1, 3000 do redis.call('HSETEX', 'timed', 'EX', 9999, 'FIELDS', 1, "
      "string.rep('f', 300) .. i, i) end\" 0",
      "+OK\r\n+OK\r\n+OK\r\n*$-1\r\n");
  expected = describe (engine, DETAIL_ALL);
  assert_reply (engine, "BGSAVE", "+Background saving started\r\n");
  for (guint64 key = 1; test_engine_stat (engine, "rdb_bgsave_in_progress") != 0; key++)
    g_free (test_client_ask (engine->client, "DEL k%" G_GUINT64_FORMAT, key));
  assert_loads_as (NULL, "", engine->folder, DETAIL_ALL, expected);
}

#define HUGE_SCRIPT                                                                                \
  "\"for i = 1, 30000 do redis.call('HSET', 'hash', i, i) "                                        \
  "redis.call('RPUSH', 'list', 'a longer element') end\""

static void
test_only_writers_wait_for_a_huge_key (void)
{
  static const char *const writes[][2] = {
    { "HSET hash 1 new\r\nHGET hash 1", ":0\r\n$3\r\nnew\r\n" },
    { "MULTI\r\nSET a b\r\nLPUSH list x\r\nEXEC", "*+OK\r\n:300*" },
    { "EVAL \"return redis.call('HDEL', KEYS[1], 2)\" 1 hash", ":1\r\n" },
  };
  g_autoptr (TestEngine) engine = start_filled ("no");
  KgeClient *writers[G_N_ELEMENTS (writes)];
  g_autofree char *expected = NULL;

  assert_reply (engine, "EVAL " HUGE_SCRIPT " 0", "$-1\r\n");
  expected = describe (engine, DETAIL_ALL);
  assert_reply (engine, "BGSAVE", "+Background saving started\r\n");
  while (engine->server->save_entry == NULL)
    kge_server_settle (engine->server);
  for (gsize i = 0; i < G_N_ELEMENTS (writes); i++)
    {
      g_autofree char *request = g_strconcat (writes[i][0], "\r\n", NULL);

      kge_client_receive (writers[i] = test_engine_connect (engine), kge_slice_of (request));
      g_assert_true (writers[i]->flags & KGE_CLIENT_PAUSED);
    }
  assert_pipeline (engine->client, "HGET hash 1\r\nDEL k1\r\nEXISTS a", "$1\r\n1\r\n:1\r\n:0\r\n");

  finish_saving (engine);
  for (gsize i = 0; i < G_N_ELEMENTS (writes); i++)
    assert_client_matches (writers[i], "", writes[i][1]);
  assert_loads_as (NULL, "", engine->folder, DETAIL_ALL, expected);
}

static void
test_eviction_waits_for_a_huge_key (void)
{
  g_autoptr (TestEngine) engine = start_filled ("no");
  g_autofree char *expected = NULL;

  assert_reply (engine, "FLUSHALL", "+OK\r\n");
  assert_reply (engine, "EVAL " HUGE_SCRIPT " 0", "$-1\r\n");
  expected = describe (engine, DETAIL_ALL);
  assert_reply (engine, "BGSAVE", "+Background saving started\r\n");
  while (engine->server->save_entry == NULL)
    kge_server_settle (engine->server);
  assert_pipeline (engine->client,
                   "CONFIG SET maxmemory-policy allkeys-random maxmemory 1\r\nDBSIZE",
                   "+OK\r\n:2\r\n");

  finish_saving (engine);
  test_engine_advance_ms (engine, 100);
  assert_reply (engine, "DBSIZE", ":0\r\n");
  assert_loads_as (NULL, "", engine->folder, DETAIL_ALL, expected);
}

/* A script's undeclared key falls to the barrier. The other takes the key from under a waiter. */
static void
test_waiter_outlives (gconstpointer commands)
{
  g_autoptr (TestEngine) engine = start_filled ("no");
  KgeClient *writer = test_engine_connect (engine);
  g_autofree char *expected = NULL;

  assert_reply (engine, "EVAL " HUGE_SCRIPT " 0", "$-1\r\n");
  expected = describe (engine, DETAIL_ALL);
  assert_reply (engine, "BGSAVE", "+Background saving started\r\n");
  while (engine->server->save_entry == NULL)
    kge_server_settle (engine->server);
  kge_client_receive (writer, KGE_LITERAL ("HSET hash 1 new\r\n"));
  g_free (ask_pipeline (engine->client, commands));
  finish_saving (engine);
  assert_client_reply (writer, "", ":1\r\n");
  assert_loads_as (NULL, "", engine->folder, DETAIL_ALL, expected);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/snapshot/one-instant", test_snapshot_is_of_one_instant);
  g_test_add_func ("/snapshot/rewrite", test_rewrite_keeps_later_writes);
  g_test_add_data_func ("/snapshot/flush", "FLUSHALL\r\nSET k1 new", test_disruption);
  g_test_add_data_func ("/snapshot/swap", "SWAPDB 0 1\r\nSELECT 1\r\nDEL l1 h1 k5\r\nSELECT 0",
                        test_disruption);
  g_test_add_data_func ("/snapshot/large-values",
                        "LPOP l1\r\nSADD t1 new\r\nHDEL h1 m7\r\nZINCRBY z1 9 m1\r\n"
                        "XGROUP CREATE x1 g 0\r\nAPPEND s1 more",
                        test_disruption);
  g_test_add_data_func ("/snapshot/eviction",
                        "CONFIG SET maxmemory-policy allkeys-random maxmemory 1\r\nPING",
                        test_disruption);
  g_test_add_func ("/snapshot/only-writers-wait", test_only_writers_wait_for_a_huge_key);
  g_test_add_func ("/snapshot/eviction-waits", test_eviction_waits_for_a_huge_key);
  g_test_add_data_func ("/snapshot/waiter/script", "EVAL \"redis.call('DEL', 'hash', 'list')\" 0",
                        test_waiter_outlives);
  g_test_add_data_func ("/snapshot/waiter/swap", "SWAPDB 0 1", test_waiter_outlives);
  g_test_add_func ("/snapshot/long-bookkeeping", test_long_bookkeeping);
  return g_test_run ();
}
