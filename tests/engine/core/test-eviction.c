#include "test-engine.h"

#define LIMIT 200000
#define VALUE "0123456789012345678901234567890123456789"
#define PUT_SCRIPT "EVAL \"return redis.call('SET', KEYS[1], ARGV[1])\""

static void
test_refuses_without_a_policy (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "SET kept 1", "+OK\r\n");
  assert_reply (engine, "CONFIG SET maxmemory 1", "+OK\r\n");
  assert_matches (engine, "SET more 1", "-OOM *");
  assert_reply (engine, "GET kept", "$1\r\n1\r\n");
  assert_reply (engine, "CONFIG SET maxmemory-policy volatile-lru", "+OK\r\n");
  assert_matches (engine, "SET more 1", "-OOM *");
  assert_reply (engine, "DEL kept", ":1\r\n");
}

static int
count_existing (TestEngine *engine, const char *prefix, int total)
{
  int count = 0;

  for (int i = 0; i < total; i++)
    {
      g_autofree char *reply = test_client_ask (engine->client, "STRLEN %s%d", prefix, i);

      count += reply[1] != '0';
    }
  return count;
}

/* A stream of keys that are used once passes a hundred that are used all the time. */
static void
test_policy (gconstpointer policy)
{
  g_autoptr (TestEngine) engine =
      test_engine_new_with ("maxmemory", G_STRINGIFY (LIMIT), "maxmemory-policy", policy, NULL);
  int hot = 0;

  for (int i = 0; i < 100; i++)
    {
      g_free (test_client_ask (engine->client, "SET hot%d " VALUE " EX 9000", i));
      g_free (test_client_ask (engine->client, "SET lasting%d " VALUE, i));
    }
  for (int i = 0; i < 12000; i++)
    {
      g_autofree char *reply = test_client_ask (engine->client, "SET cold%d " VALUE " EX 3000", i);

      g_assert_cmpstr (reply, ==, "+OK\r\n");
      if (i % 250 != 0)
        continue;
      test_engine_advance_ms (engine, 1000);
      hot = count_existing (engine, "hot", 100);
    }

  test_engine_advance_ms (engine, 1);
  g_assert_cmpuint (test_engine_stat (engine, "used_memory"), <=, LIMIT + 1000);
  g_assert_cmpuint (test_engine_stat (engine, "evicted_keys"), >, 9000);
  if (g_str_has_suffix (policy, "random"))
    g_assert_cmpint (hot, <, 30);
  else
    g_assert_cmpint (hot, >=, 95);
  if (g_str_has_prefix (policy, "volatile"))
    g_assert_cmpint (count_existing (engine, "lasting", 100), ==, 100);
}

static void
test_lowered_limit_is_reached (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("maxmemory-policy", "allkeys-lru", NULL);

  for (int i = 0; i < 10000; i++)
    g_free (test_client_ask (engine->client, "SET k%d " VALUE, i));
  assert_reply (engine, "CONFIG SET maxmemory 50000", "+OK\r\n");
  assert_reply (engine, "SET still accepted", "+OK\r\n");
  test_engine_advance_ms (engine, 1);
  g_assert_cmpuint (test_engine_stat (engine, "used_memory"), <=, 50000);
}

/* Another client fills it: the last write may add enough that its writer has to take turns. */
static TestEngine *
new_full_cache (void)
{
  TestEngine *engine =
      test_engine_new_with ("maxmemory", "10000000", "maxmemory-policy", "allkeys-lru", NULL);
  KgeClient *filler = test_engine_connect (engine);

  while (engine->server->stats.evicted_keys == 0)
    assert_client_reply (
        filler,
        "EVAL \"for i = 1, 100 do redis.call('SET', 'k' .. redis.call('INCR', 'n'), "
        "'" VALUE "') end\" 0",
        "$-1\r\n");
  test_engine_advance_ms (engine, 1000);
  return engine;
}

/* It displaces about 40,000 short values, and the limit holds again once they have gone. */
static void
test_long_value_displaces_in_slices (void)
{
  g_autoptr (TestEngine) engine = new_full_cache ();
  guint64 before = engine->server->stats.evicted_keys;

  assert_client_reply (test_engine_connect (engine), "SETRANGE long 1999999 x", ":2000000\r\n");
  assert_reply (engine, "SET short 1", "+OK\r\n");
  g_assert_cmpuint (engine->server->stats.evicted_keys - before, <, 5000);
  test_engine_advance_ms (engine, 1);
  g_assert_cmpuint (test_engine_stat (engine, "used_memory"), <=, 10000000);
}

static void
send_long_writes (KgeClient *client, int count, gsize length)
{
  g_autofree char *value = g_strnfill (length, 'x');
  g_auto (KgeBuffer) request = { 0 };

  for (int i = 0; i < count; i++)
    {
      g_autofree char *line = g_strdup_printf ("SET long:%d:%d %s", (int) client->id, i, value);

      append_request (&request, line);
    }
  kge_client_receive (client, kge_buffer_slice (&request));
}

static void
test_long_writes_take_turns (void)
{
  g_autoptr (TestEngine) engine = new_full_cache ();
  KgeClient *writers[] = { test_engine_connect (engine), test_engine_connect (engine),
                           test_engine_connect (engine) };

  for (int i = 0; i < 3; i++)
    send_long_writes (writers[i], 3, 700000);
  kge_client_close (writers[1]);
  while (writers[2]->output.length == 0)
    {
      guint64 before = engine->server->stats.evicted_keys;

      assert_reply (engine, "SET short 1", "+OK\r\n");
      g_assert_cmpuint (engine->server->stats.evicted_keys - before, <, 5000);
      g_assert_cmpuint (kge_heap_used (engine->server->heap), <, 11500000);
    }
  assert_client_reply (writers[0], "", "+OK\r\n+OK\r\n");
  test_engine_advance_ms (engine, 1);
  assert_client_reply (writers[0], "", "+OK\r\n");
  assert_client_reply (writers[2], "", "+OK\r\n+OK\r\n+OK\r\n");
  g_assert_cmpuint (test_engine_stat (engine, "used_memory"), <=, 10000000);
}

/* Together they displace about 16,000 short values. */
static void
test_pipeline_displaces_in_turns (void)
{
  g_autoptr (TestEngine) engine = new_full_cache ();
  KgeClient *writer = test_engine_connect (engine);
  guint64 before = engine->server->stats.evicted_keys;

  send_long_writes (writer, 200, 4000);
  g_assert_cmpuint (engine->server->stats.evicted_keys - before, <, 5000);
  test_engine_advance_ms (engine, 1);
  g_assert_cmpuint (writer->output.length, ==, 200 * strlen ("+OK\r\n"));
  g_assert_cmpuint (test_engine_stat (engine, "used_memory"), <=, 10005000);
}

/* EXEC is a few bytes, but brings all that was queued. */
static void
test_transactions_take_turns (void)
{
  g_autoptr (TestEngine) engine = new_full_cache ();
  KgeClient *writers[] = { test_engine_connect (engine), test_engine_connect (engine),
                           test_engine_connect (engine) };
  guint64 before = engine->server->stats.evicted_keys;

  for (int i = 0; i < 3; i++)
    {
      assert_client_reply (writers[i], "MULTI", "+OK\r\n");
      send_long_writes (writers[i], 1, 700000);
      assert_client_reply (writers[i], "", "+QUEUED\r\n");
    }
  for (int i = 0; i < 3; i++)
    kge_client_receive (writers[i], KGE_LITERAL ("EXEC\r\n"));
  g_assert_cmpuint (engine->server->stats.evicted_keys - before, <, 5000);
  test_engine_advance_ms (engine, 1);
  for (int i = 0; i < 3; i++)
    assert_client_reply (writers[i], "", "*1\r\n+OK\r\n");
}

/* Nothing in these requests' size shows what they will add. */
static void
test_short_commands_take_turns (gconstpointer data)
{
  g_autoptr (TestEngine) engine = new_full_cache ();
  KgeClient *writer = test_engine_connect (engine);
  g_autoptr (GString) requests = g_string_new (NULL);
  guint64 before = engine->server->stats.evicted_keys;

  for (int i = 0; i < 4; i++)
    g_string_append_printf (requests, data, i);
  kge_client_receive (writer, KGE_SLICE (requests->str, requests->len));
  g_assert_cmpuint (engine->server->stats.evicted_keys - before, <, 5000);
  assert_client_matches (writer, "", ":*\r\n");
  assert_reply (engine, "EXISTS long:0 long:3", ":1\r\n");
  test_engine_advance_ms (engine, 1);
  assert_client_matches (writer, "", ":*\r\n:*\r\n:*\r\n");
  g_assert_cmpuint (test_engine_stat (engine, "used_memory"), <=, 10000000);
}

/* Its members each send `request`, with their number and a small offset, and then with a large. */
typedef struct
{
  const char *name;
  const char *request;
  int size;
  int offset;
} Crowd;

#define MANY_SCRIPTS "EVAL \"return redis.call('SETRANGE', 'long:%d', ARGV[1], 'x')\" 0 %d\r\n"

static const Crowd crowds[] = {
  { "setrange", "SETRANGE long:%d %d x\r\n", 8, 700000 },
  { "setbit", "SETBIT long:%d %d 1\r\n", 8, 5600000 },
  { "one-script", "EVAL \"return redis.call('SETRANGE', KEYS[1], ARGV[1], 'x')\" 1 long:%d %d\r\n",
    8, 700000 },
  { "many-scripts", MANY_SCRIPTS, 8, 700000 },
  { "middling", "SETRANGE long:%d %d x\r\n", 150, 20000 },
  { "short", "SETRANGE long:%d %d x\r\n", 500, 2000 },
};

static void
send_from_crowd (KgeClient **writers, const Crowd *crowd, int offset)
{
  for (int i = 0; i < crowd->size; i++)
    {
      g_autofree char *request = g_strdup_printf (crowd->request, i, offset);

      kge_client_receive (writers[i], kge_slice_of (request));
    }
}

static void
assert_crowd_takes_turns (const Crowd *crowd, gboolean has_sent_small)
{
  g_autoptr (TestEngine) engine = new_full_cache ();
  g_autofree KgeClient **writers = g_new0 (KgeClient *, crowd->size);
  guint64 before;

  for (int i = 0; i < crowd->size; i++)
    assert_client_reply (writers[i] = test_engine_connect (engine), "SET short 1", "+OK\r\n");
  for (int i = 0; i < 20; i++)
    assert_reply (engine, PUT_SCRIPT " 1 lock 1", "+OK\r\n");
  if (has_sent_small)
    send_from_crowd (writers, crowd, 1);
  before = engine->server->stats.evicted_keys;
  send_from_crowd (writers, crowd, crowd->offset);
  assert_reply (engine, "SET short 1", "+OK\r\n");
  assert_reply (engine, PUT_SCRIPT " 1 lock 1", "+OK\r\n");
  g_assert_cmpuint (engine->server->stats.evicted_keys - before, <, 5000);
  g_assert_cmpuint (kge_heap_used (engine->server->heap), <, 16000000);

  test_engine_advance_ms (engine, 1);
  for (int i = 0; i < crowd->size; i++)
    assert_client_matches (writers[i], "", has_sent_small ? ":*\r\n:*\r\n" : ":*\r\n");
  g_assert_cmpuint (test_engine_stat (engine, "used_memory"), <=, 10000000);
}

/* Each has only written little before, so one's write must speak for the others'. */
static void
test_crowd_takes_turns (gconstpointer crowd)
{
  assert_crowd_takes_turns (crowd, FALSE);
  assert_crowd_takes_turns (crowd, TRUE);
}

/* Nothing could have told these apart from a lock's script. Plain writes still pass. */
static void
test_changed_habits_take_turns (void)
{
  const Crowd crowd = { "habits", MANY_SCRIPTS, 16, 300000 };
  g_autoptr (TestEngine) engine = new_full_cache ();
  KgeClient *writers[16];
  guint64 before;

  for (int i = 0; i < crowd.size; i++)
    writers[i] = test_engine_connect (engine);
  for (int i = 0; i < 20; i++)
    send_from_crowd (writers, &crowd, 1);
  before = engine->server->stats.evicted_keys;
  send_from_crowd (writers, &crowd, crowd.offset);
  assert_reply (engine, "SET short 1", "+OK\r\n");
  g_assert_cmpuint (engine->server->stats.evicted_keys - before, <, 5000);
  test_engine_advance_ms (engine, 1);
  assert_client_matches (writers[15], "", "*:300001\r\n");
}

/* Four kinds of long write keep coming, and are known. They say nothing about other kinds. */
static void
test_strangers_pass_known_writers (void)
{
  static const char *const writes[] = {
    "SETBIT bit:%d 4000000 1\r\n",
    "SETRANGE range:%d 500000 x\r\n",
    "MULTI\r\nSETBIT queued:%d 4000000 1\r\nDEL none\r\nEXEC\r\n",
    "EVAL \"return redis.call('SETRANGE', KEYS[1], 500000, 'x')\" 1 script:%d\r\n",
  };
  g_autoptr (TestEngine) engine = new_full_cache ();
  KgeClient *writers[16];

  for (int i = 0; i < 16; i++)
    {
      g_autofree char *request = g_strdup_printf (writes[i % G_N_ELEMENTS (writes)], i);

      kge_client_receive (writers[i] = test_engine_connect (engine), kge_slice_of (request));
    }
  while (writers[8]->output.length == 0)
    kge_server_settle (engine->server);
  assert_reply (engine, PUT_SCRIPT " 1 lock 1", "+OK\r\n");
  assert_reply (engine, "MULTI", "+OK\r\n");
  assert_reply (engine, "MSET a 1 b 2", "+QUEUED\r\n");
  assert_reply (engine, "EXEC", "*1\r\n+OK\r\n");
  assert_client_reply (writers[15], "", "");
}

static void
test_short_values_pass_middling_ones (void)
{
  g_autoptr (TestEngine) engine = new_full_cache ();
  KgeClient *middling = NULL;
  KgeClient *writer = test_engine_connect (engine);

  for (int i = 0; i < 30; i++)
    send_long_writes (middling = test_engine_connect (engine), 1, 50000);
  send_long_writes (writer, 1, 3000);
  g_assert_cmpuint (writer->output.length, ==, strlen ("+OK\r\n"));
  g_assert_cmpuint (middling->output.length, ==, 0);
}

static void
test_huge_key_is_evicted_in_slices (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("maxmemory-policy", "allkeys-lru", NULL);
  gsize full;

  assert_reply (engine, "EVAL \"for i = 1, 200000 do redis.call('HSET', 'huge', i, i) end\" 0",
                "$-1\r\n");
  full = kge_heap_used (engine->server->heap);
  assert_reply (engine, "CONFIG SET maxmemory 100000", "+OK\r\n");
  assert_reply (engine, "EXISTS huge", ":0\r\n");
  g_assert_cmpuint (kge_heap_used (engine->server->heap), >, full / 2);
  test_engine_advance_ms (engine, 1);
  g_assert_cmpuint (test_engine_stat (engine, "used_memory"), <=, 100000);
}

/* The long value was in its request, and says nothing of what the script will do next. */
static void
test_script_passes_its_long_arguments (void)
{
  g_autoptr (TestEngine) engine = new_full_cache ();
  g_autofree char *value = g_strnfill (1500000, 'x');
  g_autofree char *line = g_strconcat (PUT_SCRIPT " 1 long ", value, NULL);

  assert_reply (engine, line, "+OK\r\n");
  assert_reply (engine, PUT_SCRIPT " 1 short 1", "+OK\r\n");
  g_assert_cmpuint (kge_heap_used (engine->server->heap), >, 11000000);
}

static void
test_pipeline_passes_long_writes (void)
{
  g_autoptr (TestEngine) engine = new_full_cache ();
  KgeClient *pipeliner = test_engine_connect (engine);
  KgeClient *writers[4];

  for (gsize i = 0; i < G_N_ELEMENTS (writers); i++)
    send_long_writes (writers[i] = test_engine_connect (engine), 1, 1500000);
  send_long_writes (pipeliner, 50, 4000);
  while (pipeliner->output.length < 50 * strlen ("+OK\r\n"))
    kge_server_settle (engine->server);
  g_assert_cmpuint (writers[1]->output.length, ==, 0);
  test_engine_advance_ms (engine, 1);
  for (gsize i = 0; i < G_N_ELEMENTS (writers); i++)
    assert_client_reply (writers[i], "", "+OK\r\n");
}

/* Its turn comes just as the idle clients are looked for. */
static void
test_held_writer_is_not_idle (void)
{
  g_autoptr (TestEngine) engine = new_full_cache ();
  KgeClient *writer = test_engine_connect (engine);
  guint64 id = writer->id;

  assert_reply (engine, "CONFIG SET timeout 1", "+OK\r\n");
  send_long_writes (writer, 20, 20000);
  g_assert_true (writer->flags & KGE_CLIENT_PAUSED);
  test_engine_advance_ms (engine, 2000);
  g_assert_nonnull (kge_clients_find (engine->server, id));
  g_assert_cmpuint (writer->output.length, ==, 20 * strlen ("+OK\r\n"));
}

/* Others release held clients too, who are then held again. Each spare place in the queue would
 * cost a round of the loop, and those behind it a wait. */
static void
test_writer_queues_once (void)
{
  g_autoptr (TestEngine) engine = new_full_cache ();
  KgeClient *writer = test_engine_connect (engine);
  int rounds = 0;

  send_long_writes (writer, 2, 2000000);
  for (int i = 0; i < 2000; i++)
    {
      kge_client_receive (engine->client, KGE_LITERAL ("CLIENT UNPAUSE\r\n"));
      kge_clients_attend (engine->server);
    }
  assert_client_reply (writer, "", "+OK\r\n");
  for (; engine->server->wake_at <= engine->server->now; rounds++)
    kge_server_settle (engine->server);
  g_assert_cmpint (rounds, <, 1000);
  assert_client_reply (writer, "", "+OK\r\n");
}

/* Whatever ends the need for room, or puts off making it, must not strand a writer. */
static void
test_held_write_goes_on (gconstpointer data)
{
  const char *command = data;
  g_autoptr (TestEngine) engine = new_full_cache ();
  KgeClient *writer = test_engine_connect (engine);

  send_long_writes (writer, 2, 700000);
  assert_client_reply (writer, "", "+OK\r\n");
  assert_reply (engine, command, "+OK\r\n");
  test_engine_advance_ms (engine, 1);
  test_engine_advance_ms (engine, 100);
  assert_client_matches (writer, "", strstr (command, "noeviction") != NULL ? "-OOM *" : "+OK\r\n");
}

int
main (int argc, char **argv)
{
  static const char *const policies[] = { "allkeys-lru",  "allkeys-lfu",  "allkeys-random",
                                          "volatile-lru", "volatile-lfu", "volatile-random",
                                          "volatile-ttl" };
  static const char *const interruptions[] = {
    "FLUSHALL",
    "CLIENT PAUSE 50 WRITE",
    "CONFIG SET maxmemory 0",
    "CONFIG SET maxmemory 5000000",
    "CONFIG SET maxmemory-policy noeviction",
  };

  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/eviction/refuses-without-a-policy", test_refuses_without_a_policy);
  g_test_add_func ("/eviction/lowered-limit-is-reached", test_lowered_limit_is_reached);
  g_test_add_func ("/eviction/long-value-displaces-in-slices", test_long_value_displaces_in_slices);
  g_test_add_func ("/eviction/long-writes-take-turns", test_long_writes_take_turns);
  g_test_add_data_func ("/eviction/short-commands-take-turns/setbit",
                        "SETBIT long:%d 5600000 1\r\n", test_short_commands_take_turns);
  g_test_add_data_func (
      "/eviction/short-commands-take-turns/script",
      "EVAL \"return redis.call('SETRANGE', KEYS[1], 700000, 'x')\" 1 long:%d\r\n",
      test_short_commands_take_turns);
  g_test_add_func ("/eviction/pipeline-displaces-in-turns", test_pipeline_displaces_in_turns);
  g_test_add_func ("/eviction/script-passes-its-long-arguments",
                   test_script_passes_its_long_arguments);
  g_test_add_func ("/eviction/strangers-pass-known-writers", test_strangers_pass_known_writers);
  g_test_add_func ("/eviction/short-values-pass-middling-ones",
                   test_short_values_pass_middling_ones);
  g_test_add_func ("/eviction/huge-key-goes-in-slices", test_huge_key_is_evicted_in_slices);
  g_test_add_func ("/eviction/changed-habits-take-turns", test_changed_habits_take_turns);
  g_test_add_func ("/eviction/pipeline-passes-long-writes", test_pipeline_passes_long_writes);
  g_test_add_func ("/eviction/transactions-take-turns", test_transactions_take_turns);
  g_test_add_func ("/eviction/held-writer-is-not-idle", test_held_writer_is_not_idle);
  g_test_add_func ("/eviction/writer-queues-once", test_writer_queues_once);
  for (gsize i = 0; i < G_N_ELEMENTS (crowds); i++)
    {
      g_autofree char *path = g_strconcat ("/eviction/crowd-takes-turns/", crowds[i].name, NULL);

      g_test_add_data_func (path, &crowds[i], test_crowd_takes_turns);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (interruptions); i++)
    {
      g_autofree char *path = g_strconcat ("/eviction/held-write-goes-on/", interruptions[i], NULL);

      g_test_add_data_func (g_strdelimit (path, " ", '-'), interruptions[i],
                            test_held_write_goes_on);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (policies); i++)
    {
      g_autofree char *path = g_strconcat ("/eviction/", policies[i], NULL);

      g_test_add_data_func (path, policies[i], test_policy);
    }
  return g_test_run ();
}
