#include "test-engine.h"

#define KEYS 60000
#define KEPT_ONE_IN 7

/* The commands that make key %d, of each kind. */
static const char *const makers[] = {
  "SET key:%d 0123456789012345678901234567890123456789",
  "SET key:%d short EX 1000",
  "SETRANGE key:%d 400 end",
  "HSET key:%d name Ada city London",
  "SADD key:%d 1 2 3",
  "SADD key:%d one two",
  "ZADD key:%d 1 one 2.5 two",
  "RPUSH key:%d first second",
  "XADD key:%d 1-1 field value",
  "HSETEX key:%d EX 1000 FIELDS 1 field value",
};

static void
fill_and_thin_out (TestEngine *engine)
{
  for (int i = 0; i < KEYS; i++)
    g_free (test_client_ask (engine->client, makers[i % G_N_ELEMENTS (makers)], i));
  g_assert_cmpuint (engine->server->dbs[0].store->table.count, ==, KEYS);
  for (int i = 0; i < KEYS; i++)
    if (i % KEPT_ONE_IN != 0)
      g_free (test_client_ask (engine->client, "DEL key:%d", i));
}

static void
let_time_pass (TestEngine *engine, int milliseconds)
{
  for (int i = 0; i < milliseconds; i++)
    test_engine_advance_ms (engine, 1);
}

/* Each size class in use keeps a partly filled page. The hash seed decides over how many classes
 * the table's segments are spread, so it is fixed. */
static void
test_scattered_deletes_give_memory_back (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeHeap *heap = engine->server->heap;

  engine->server->dbs[0].store->table.seed = 1;
  fill_and_thin_out (engine);
  let_time_pass (engine, 2000);
  g_assert_cmpuint (kge_heap_held (heap), <, kge_heap_used (heap) + (1 << 20));
  g_assert_cmpint (engine->server->wake_at, >, engine->server->now + 60000);
}

static void
test_deletes_during_a_pass_give_memory_back (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeHeap *heap = engine->server->heap;

  for (int i = 0; i < KEYS; i++)
    g_free (test_client_ask (engine->client, "SET key:%d %0200d", i, i));
  assert_reply (engine, "MEMORY PURGE", "+OK\r\n");
  let_time_pass (engine, 4);
  for (int i = 0; i < KEYS; i++)
    if (i % KEPT_ONE_IN != 0)
      g_free (test_client_ask (engine->client, "DEL key:%d", i));
  let_time_pass (engine, 2000);
  g_assert_cmpuint (kge_heap_held (heap), <, kge_heap_used (heap) + (1 << 20));
}

static GString *
dump_kept_keys (TestEngine *engine)
{
  g_autoptr (GString) lines = g_string_new (NULL);

  for (int i = 0; i < KEYS; i += KEPT_ONE_IN)
    g_string_append_printf (lines, "DUMP key:%d\r\nPEXPIRETIME key:%d\r\n", i, i);
  return test_client_exchange (engine->client, KGE_SLICE (lines->str, lines->len));
}

static void
test_compaction_changes_no_data (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  g_autoptr (GString) before = NULL;
  g_autoptr (GString) after = NULL;

  fill_and_thin_out (engine);
  before = dump_kept_keys (engine);
  assert_reply (engine, "MEMORY PURGE", "+OK\r\n");
  let_time_pass (engine, 100);
  after = dump_kept_keys (engine);
  g_assert_cmpmem (after->str, after->len, before->str, before->len);
  assert_reply (engine, "HGET key:63 city", "$6\r\nLondon\r\n");

  /* Keys and fields that have moved still expire. */
  test_engine_advance_ms (engine, 1001000);
  g_assert_cmpuint (test_engine_stat (engine, "expired_keys"), ==, KEYS / 70);
  assert_reply (engine, "EXISTS key:49", ":0\r\n");
}

/* Each adds or removes the element %d of a huge collection; the third reads what is left. */
static const char *const huge_kinds[][3] = {
  { "HSETEX huge EX 1000 FIELDS 1 %060d v", "HDEL huge %060d", "HVALS huge" },
  { "SADD huge %060d", "SREM huge %060d", "SORT huge ALPHA" },
  { "ZADD huge 1 %060d", "ZREM huge %060d", "ZRANGE huge 0 -1" },
};

static void
test_thinned_collection_gives_memory_back (void)
{
  for (gsize kind = 0; kind < G_N_ELEMENTS (huge_kinds); kind++)
    {
      g_autoptr (TestEngine) engine = test_engine_new ();
      KgeHeap *heap = engine->server->heap;
      g_autofree char *before = NULL;
      g_autofree char *after = NULL;

      for (int i = 0; i < KEYS; i++)
        g_free (test_client_ask (engine->client, huge_kinds[kind][0], i));
      for (int i = 0; i < KEYS; i++)
        if (i % KEPT_ONE_IN != 0)
          g_free (test_client_ask (engine->client, huge_kinds[kind][1], i));
      before = test_client_ask (engine->client, "%s", huge_kinds[kind][2]);
      assert_reply (engine, "MEMORY PURGE", "+OK\r\n");
      let_time_pass (engine, 2000);
      g_assert_cmpuint (kge_heap_held (heap), <, kge_heap_used (heap) + (1 << 20));
      after = test_client_ask (engine->client, "%s", huge_kinds[kind][2]);
      g_assert_cmpstr (after, ==, before);

      for (int i = 0; i < KEYS; i += KEPT_ONE_IN)
        g_free (test_client_ask (engine->client, huge_kinds[kind][1], i));
      assert_reply (engine, "EXISTS huge", ":0\r\n");
    }
}

#define FILL_SCRIPT                                                                                    \
  "EVAL \"for i = 1, %d do local v = string.rep('x', 300) .. i "                                       \
  "redis.call('RPUSH', 'l', v) redis.call('ZADD', 'z', i %% 97, v) redis.call('SADD', 's', i .. 'm') " \
  "redis.call('HSETEX', 'h', 'EX', 1000 + i, 'FIELDS', 1, i, v) "                                      \
  "redis.call('XADD', 'x', '1-*', 'v', v) end\" 0"

static const char swap_script[] =
    "EVAL \"redis.call('RENAME', 's', 't') redis.call('RENAME', 'z', 's') "
    "redis.call('RENAME', 't', 'z')\" 0";

static void
assert_same_reply (TestEngine *engine, TestEngine *twin, const char *line)
{
  g_autofree char *expected = test_client_ask (twin->client, "%s", line);

  assert_reply (engine, line, expected);
}

/* The twin's clock stands still, so it never compacts. */
static void
test_huge_values_change_during_compaction (void)
{
  static const char *const changes[] = {
    "LMOVE l l LEFT RIGHT", "LPOP l 300",      "RPUSH l a b c", "ZPOPMIN z 300",
    "ZINCRBY z 7 member",   "HSET h 17 other", "HDEL h 1 2 3",  "XTRIM x MINID 1-3000",
    "XADD x 1-* a b",       "SADD s new",      swap_script,
  };
  static const char *const readings[] = {
    "LRANGE l 0 -1", "ZUNION 1 z WITHSCORES",   "ZUNION 1 s WITHSCORES", "XRANGE x - +",
    "HLEN h",        "HMGET h 1 17 5000 11999",
  };
  g_autoptr (TestEngine) engine = test_engine_new ();
  g_autoptr (TestEngine) twin = test_engine_new ();
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autofree char *fill = g_strdup_printf (FILL_SCRIPT, 12000);

  assert_same_reply (engine, twin, fill);
  for (int i = 0; i < 120; i++)
    {
      assert_reply (engine, "MEMORY PURGE", "+OK\r\n");
      test_engine_advance_ms (engine, 1);
      assert_same_reply (engine, twin,
                         changes[g_rand_int_range (random, 0, G_N_ELEMENTS (changes))]);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (readings); i++)
    assert_same_reply (engine, twin, readings[i]);
}

#define GROUPS_SCRIPT                                                                              \
  "EVAL \"for g = 1, 3 do redis.call('XGROUP', 'CREATE', 'x', 'g' .. g, 0, 'MKSTREAM') end "       \
  "for i = 1, 30000 do redis.call('XADD', 'x', '1-' .. i, 'f', 'v') for g = 1, 3 do "              \
  "redis.call('XREADGROUP', 'GROUP', 'g' .. g, 'c' .. i % (g * g * g), 'STREAMS', 'x', '>') "      \
  "end end\" 0"

#define THINNING_SCRIPT                                                                            \
  "EVAL \"for i = 1, 30000 do for g = 1, 3 do if i % 101 > 0 then "                                \
  "redis.call('XACK', 'x', 'g' .. g, '1-' .. i) end end end\" 0"

static void
test_acknowledged_entries_give_memory_back (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeHeap *heap = engine->server->heap;
  g_autofree char *before = NULL;

  assert_reply (engine, GROUPS_SCRIPT, "$-1\r\n");
  assert_reply (engine, THINNING_SCRIPT, "$-1\r\n");
  before = test_client_ask (engine->client, "XINFO STREAM x FULL COUNT 0");
  assert_reply (engine, "MEMORY PURGE", "+OK\r\n");
  let_time_pass (engine, 2000);
  g_assert_cmpuint (kge_heap_held (heap), <, kge_heap_used (heap) + (1 << 20));
  assert_reply (engine, "XINFO STREAM x FULL COUNT 0", before);
  assert_reply (engine, "XCLAIM x g3 other 0 1-101 JUSTID", "*1\r\n$5\r\n1-101\r\n");
  assert_reply (engine, "XGROUP DELCONSUMER x g1 c0", ":297\r\n");
}

static void
test_destroyed_group_is_freed_in_slices (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, GROUPS_SCRIPT, "$-1\r\n");
  assert_reply (engine, "XGROUP DESTROY x g2", ":1\r\n");
  assert_reply (engine, "XGROUP CREATE x g2 $", "+OK\r\n");
  assert_matches (engine, "XPENDING x g2", "*4\r\n:0\r\n*");
  assert_matches (engine, "XPENDING x g3", "*4\r\n:30000\r\n*");
  let_time_pass (engine, 10);
  g_assert_cmpuint (test_engine_stat (engine, "lazyfreed_objects"), ==, 1);
}

typedef struct
{
  const char *filling; /* Lua, for each element j of each key i. */
  const char *removal;
} ManyValues;

/* Each value alone is small enough to be freed at once, but not all 200 together. */
static void
test_many_values_are_freed_in_slices (void)
{
  static const ManyValues cases[] = {
    { "redis.call('HSET', i, j, 1)", "FLUSHALL ASYNC" },
    { "redis.call('HSET', i, j, 1)",
      "EVAL \"redis.call('UNLINK', unpack(redis.call('KEYS', '*')))\" 0" },
    { "redis.call('RPUSH', i, string.rep('x', 100))", "FLUSHALL ASYNC" },
    { "redis.call('XADD', i, j, 'f', 1) if j == 1000 then redis.call('XGROUP', 'CREATE', i, 'g', 0) "
      "redis.call('XREADGROUP', 'GROUP', 'g', 'c', 'STREAMS', i, '>') end",
      "FLUSHALL ASYNC" },
    { "redis.call('HSET', i, j, 1) redis.call('EXPIRE', i, 1)", "PING" },
    { "redis.call('HSETEX', i, 'EX', 1, 'FIELDS', 1, j % 500, 1)", "PING" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (TestEngine) engine = test_engine_new ();
      gsize empty = kge_heap_used (engine->server->heap);
      gsize full;

      g_free (test_client_ask (engine->client,
                               "EVAL \"for i = 1, 200 do for j = 1, 1000 do %s end end\" 0",
                               cases[i].filling));
      full = kge_heap_used (engine->server->heap);
      engine->microseconds += 2 * G_USEC_PER_SEC;
      g_free (test_client_ask (engine->client, "%s", cases[i].removal));
      g_assert_cmpuint (kge_heap_used (engine->server->heap), >, full / 2);
      let_time_pass (engine, 100);
      assert_reply (engine, "DBSIZE", ":0\r\n");
      g_assert_cmpuint (kge_heap_used (engine->server->heap), <, empty + full / 100);
    }
}

static void
test_values_that_a_script_drops_do_not_pile_up (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine,
                "EVAL \"local most = 0 for i = 1, 10000 do redis.call('SADD', 'source', 'm' .. i) "
                "if i % 100 == 0 then redis.call('COPY', 'source', 'copy', 'REPLACE') "
                "most = math.max(most, redis.call('INFO', 'memory'):match('used_memory:(%d+)')) "
                "end end return most < 2e6\" 0",
                ":1\r\n");
}

/* A scan that began before the removal still finds each of the 200 members that stay. */
#define SCAN_ACROSS_REMOVAL                                                                        \
  "EVAL \"for i = 1, 20000 do redis.call('ZADD', 'z', i, i) end redis.call('EXPIRE', 'z', 100) "   \
  "local cursor, seen, count = 0, {}, 0 repeat "                                                   \
  "local page = redis.call('ZSCAN', 'z', cursor, 'COUNT', 10000) cursor = page[1] "                \
  "for _, m in ipairs(page[2]) do seen[tonumber(m)] = true end "                                   \
  "redis.call('ZREMRANGEBYSCORE', 'z', 101, 19900) until cursor == '0' "                           \
  "for i = 1, 100 do if seen[i] and seen[20001 - i] then count = count + 2 end end "               \
  "return count\" 0"

static void
test_removed_range_is_freed_in_slices (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, SCAN_ACROSS_REMOVAL, ":200\r\n");
  assert_reply (engine, "TTL z", ":100\r\n");
  assert_reply (engine, "ZCARD z", ":200\r\n");
  assert_reply (engine, "ZRANGE z 99 100", "*2\r\n$3\r\n100\r\n$5\r\n19901\r\n");
  assert_reply (engine, "ZRANK z 20000", ":199\r\n");
  assert_reply (engine, "EVAL \"for i = 1, 20000 do redis.call('ZADD', 'z', i, i) end\" 0",
                "$-1\r\n");
  assert_reply (engine, "ZREMRANGEBYRANK z 0 -1", ":20000\r\n");
  assert_reply (engine, "EXISTS z", ":0\r\n");
  let_time_pass (engine, 10);
  g_assert_cmpuint (test_engine_stat (engine, "lazyfreed_objects"), ==, 2);
}

/* Past a certain length of its key, a short string has to leave its entry. */
static void
test_short_string_under_keys_of_any_length (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  static const int lengths[] = { 0, 1, 2, 3, 8191, 8192, 5, 70000, 8193, 9 };

  assert_reply (engine, "SET start 1", "+OK\r\n");
  for (gsize i = 0; i < G_N_ELEMENTS (lengths); i++)
    {
      g_autofree char *line = g_strdup_printf (
          "EVAL \"local c, k = redis.call, string.rep('k', %d) c('RENAME', 'start', k) "
          "c('PEXPIRE', k, 500) c('INCR', k) c('APPEND', k, '0') c('MEMORY', 'USAGE', k) "
          "local found = { c('GET', k), c('PTTL', k), #c('KEYS', '*')[1] - #k } "
          "c('SET', k, 1) c('RENAME', k, 'start') return found\" 0",
          lengths[i]);

      assert_reply (engine, line, "*3\r\n$2\r\n20\r\n:500\r\n:0\r\n");
    }
}

/* The later commands of a batch are looked up before the earlier ones run. */
static void
test_pipeline_sees_its_own_changes (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  const char *const lines[] = {
    "GET a",      "APPEND a -and-now-too-long-for-its-block",
    "STRLEN a",   "DEL a",
    "GET a",      "GET b",
    "SELECT 1",   "GET b",
    "SWAPDB 0 1", "GET b",
    "FLUSHALL",   "GET b",
  };
  g_auto (KgeBuffer) batch = { 0 };
  g_autoptr (GString) replies = NULL;

  assert_reply (engine, "MSET a 1 b 2", "+OK\r\n");
  for (gsize i = 0; i < G_N_ELEMENTS (lines); i++)
    append_request (&batch, lines[i]);
  replies = test_client_exchange (engine->client, kge_buffer_slice (&batch));
  g_assert_cmpstr (replies->str, ==,
                   "$1\r\n1\r\n:32\r\n:32\r\n:1\r\n$-1\r\n$1\r\n2\r\n"
                   "+OK\r\n$-1\r\n+OK\r\n$1\r\n2\r\n+OK\r\n$-1\r\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/memory/scattered-deletes-give-it-back",
                   test_scattered_deletes_give_memory_back);
  g_test_add_func ("/memory/deletes-during-a-pass-give-it-back",
                   test_deletes_during_a_pass_give_memory_back);
  g_test_add_func ("/memory/compaction-changes-no-data", test_compaction_changes_no_data);
  g_test_add_func ("/memory/thinned-collection-gives-it-back",
                   test_thinned_collection_gives_memory_back);
  g_test_add_func ("/memory/huge-values-change-during-compaction",
                   test_huge_values_change_during_compaction);
  g_test_add_func ("/memory/acknowledged-entries-give-it-back",
                   test_acknowledged_entries_give_memory_back);
  g_test_add_func ("/memory/destroyed-group-is-freed-in-slices",
                   test_destroyed_group_is_freed_in_slices);
  g_test_add_func ("/memory/many-values-are-freed-in-slices", test_many_values_are_freed_in_slices);
  g_test_add_func ("/memory/dropped-values-do-not-pile-up",
                   test_values_that_a_script_drops_do_not_pile_up);
  g_test_add_func ("/memory/removed-range-is-freed-in-slices",
                   test_removed_range_is_freed_in_slices);
  g_test_add_func ("/memory/short-string-under-any-key",
                   test_short_string_under_keys_of_any_length);
  g_test_add_func ("/memory/pipeline-sees-its-own-changes", test_pipeline_sees_its_own_changes);
  return g_test_run ();
}
