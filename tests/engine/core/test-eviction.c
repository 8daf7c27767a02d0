#include "test-engine.h"

#define LIMIT 200000
#define VALUE "0123456789012345678901234567890123456789"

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

/* It displaces about 10,000 short values, and the limit holds again once they have gone. */
static void
test_long_value_displaces_in_slices (void)
{
  g_autoptr (TestEngine) engine =
      test_engine_new_with ("maxmemory", "10000000", "maxmemory-policy", "allkeys-lru", NULL);
  guint64 before;

  while (engine->server->stats.evicted_keys == 0)
    assert_reply (engine,
                  "EVAL \"for i = 1, 100 do redis.call('SET', 'k' .. redis.call('INCR', 'n'), "
                  "'" VALUE "') end\" 0",
                  "$-1\r\n");
  test_engine_advance_ms (engine, 1);
  before = engine->server->stats.evicted_keys;
  assert_reply (engine, "SETRANGE long 499999 x", ":500000\r\n");
  assert_reply (engine, "SET short 1", "+OK\r\n");
  g_assert_cmpuint (engine->server->stats.evicted_keys - before, <, 5000);
  test_engine_advance_ms (engine, 1);
  g_assert_cmpuint (test_engine_stat (engine, "used_memory"), <=, 10000000);
}

int
main (int argc, char **argv)
{
  static const char *const policies[] = { "allkeys-lru",  "allkeys-lfu",  "allkeys-random",
                                          "volatile-lru", "volatile-lfu", "volatile-random",
                                          "volatile-ttl" };

  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/eviction/refuses-without-a-policy", test_refuses_without_a_policy);
  g_test_add_func ("/eviction/lowered-limit-is-reached", test_lowered_limit_is_reached);
  g_test_add_func ("/eviction/long-value-displaces-in-slices", test_long_value_displaces_in_slices);
  for (gsize i = 0; i < G_N_ELEMENTS (policies); i++)
    {
      g_autofree char *path = g_strconcat ("/eviction/", policies[i], NULL);

      g_test_add_data_func (path, policies[i], test_policy);
    }
  return g_test_run ();
}
