#include "test-engine.h"

static void
fill (TestEngine *engine, const char *prefix, int count, const char *options)
{
  g_autoptr (GString) commands = g_string_new (NULL);

  for (int i = 0; i < count; i++)
    g_string_append_printf (commands, "SET %s%d v %s\r\n", prefix, i, options);
  g_string_free (test_client_exchange (engine->client, KGE_SLICE (commands->str, commands->len)),
                 TRUE);
}

static void
test_rename_keeps_deadline (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "SET draft hello PX 100", "+OK\r\n");
  test_engine_advance_ms (engine, 60);
  assert_reply (engine, "RENAME draft final", "+OK\r\n");
  assert_reply (engine, "PTTL final", ":40\r\n");
  test_engine_advance_ms (engine, 41);
  assert_reply (engine, "DBSIZE", ":0\r\n");
  g_assert_cmpuint (test_engine_stat (engine, "expired_keys"), ==, 1);
}

static void
test_event_is_prompt_in_a_crowd (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("notify-keyspace-events", "Ex", NULL);
  KgeClient *listener = test_engine_connect (engine);

  fill (engine, "cache:", 50000, "EX 3600");
  g_free (test_client_ask (listener, "SUBSCRIBE __keyevent@0__:expired"));
  assert_reply (engine, "SET order:1 due PX 500", "+OK\r\n");
  test_engine_advance_ms (engine, 500);
  assert_client_reply (listener, "", "");
  test_engine_advance_ms (engine, 1);
  assert_client_matches (listener, "", "*expired\r\n$7\r\norder:1\r\n");
}

/* Deadlines are set, moved, cleared and carried between databases, and nobody reads the keys. */
static void
test_sweep_follows_a_model (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  gint64 deadlines[3000] = { 0 };
  gint64 now = 1;

  for (int round = 0; round < 40; round++)
    {
      g_autofree char *expected = NULL;
      int alive = 0;

      for (int step = 0; step < 300; step++)
        {
          int key = g_test_rand_int_range (0, G_N_ELEMENTS (deadlines));
          int life = g_test_rand_int_range (1, 20) * 100 - 50;
          int kind = deadlines[key] < now ? 0 : g_test_rand_int_range (0, 3);

          g_free (kind == 0   ? test_client_ask (engine->client, "SET k%d v PX %d", key, life)
                  : kind == 1 ? test_client_ask (engine->client, "PEXPIRE k%d %d", key, life)
                              : test_client_ask (engine->client, "PERSIST k%d", key));
          deadlines[key] = kind == 2 ? G_MAXINT64 : now + life;
        }
      assert_reply (engine, "SWAPDB 0 5", "+OK\r\n");
      test_engine_advance_ms (engine, 100);
      now += 100;
      assert_reply (engine, "SWAPDB 0 5", "+OK\r\n");
      for (gsize i = 0; i < G_N_ELEMENTS (deadlines); i++)
        alive += deadlines[i] >= now;
      assert_reply (engine, "DBSIZE", expected = g_strdup_printf (":%d\r\n", alive));
    }
}

static void
test_pause_hides_but_keeps (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "SET lease 1 PX 10", "+OK\r\n");
  assert_reply (engine, "CLIENT PAUSE 100 WRITE", "+OK\r\n");
  test_engine_advance_ms (engine, 50);
  assert_reply (engine, "GET lease", "$-1\r\n");
  assert_reply (engine, "DBSIZE", ":1\r\n");
  assert_reply (engine, "SET other 1", "");
  test_engine_advance_ms (engine, 50);
  assert_reply (engine, "DBSIZE", "+OK\r\n:1\r\n");
}

static void
test_memory_comes_back (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  guint64 empty = test_engine_stat (engine, "used_memory");

  fill (engine, "a", 20000, "PX 100");
  fill (engine, "b", 20000, "");
  for (int i = 0; i < 20000; i++)
    g_free (test_client_ask (engine->client, "SADD big m%d", i));
  test_engine_advance_ms (engine, 101);
  assert_reply (engine, "DBSIZE", ":20001\r\n");
  assert_reply (engine, "FLUSHALL", "+OK\r\n");
  test_engine_advance_ms (engine, 1);
  g_assert_cmpuint (test_engine_stat (engine, "used_memory"), ==, empty);
  g_assert_cmpuint (test_engine_stat (engine, "lazyfreed_objects"), ==, 2);
}

static void
test_idle_server_sleeps (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "SET a 1 PX 5", "+OK\r\n");
  for (int i = 0; i < 3; i++)
    test_engine_advance_ms (engine, 5000);
  g_assert_cmpint (engine->server->wake_at, ==, KGE_NEVER);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/expiry/rename-keeps-deadline", test_rename_keeps_deadline);
  g_test_add_func ("/expiry/event-is-prompt-in-a-crowd", test_event_is_prompt_in_a_crowd);
  g_test_add_func ("/expiry/sweep-follows-a-model", test_sweep_follows_a_model);
  g_test_add_func ("/expiry/pause-hides-but-keeps", test_pause_hides_but_keeps);
  g_test_add_func ("/expiry/memory-comes-back", test_memory_comes_back);
  g_test_add_func ("/expiry/idle-server-sleeps", test_idle_server_sleeps);
  return g_test_run ();
}
