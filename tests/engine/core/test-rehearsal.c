/* KEYGLASS FASTFORWARD, HISTORY and FAULT. */

#include "test-engine.h"

static void
test_fast_forward_fires_in_order (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("notify-keyspace-events", "Exh", NULL);
  KgeClient *listener = test_engine_connect (engine);

  assert_reply (engine, "SET second v EX 86400", "+OK\r\n");
  assert_reply (engine, "SET first v EX 60", "+OK\r\n");
  assert_reply (engine, "SET later v EX 90000", "+OK\r\n");
  assert_reply (engine, "SET lasting v", "+OK\r\n");
  assert_reply (engine, "HSETEX h EX 80000 FIELDS 1 soon v", ":1\r\n");
  assert_reply (engine, "HSETEX h EX 90000 FIELDS 1 late v", ":1\r\n");
  assert_reply (engine, "MOVE later 3", ":1\r\n");
  g_free (test_client_ask (listener, "PSUBSCRIBE *expired"));

  assert_reply (engine, "KEYGLASS FASTFORWARD 86400000", ":2\r\n");
  assert_client_matches (listener, "", "*first\r\n*hexpired\r\n$1\r\nh\r\n*second\r\n");
  assert_reply (engine, "HTTL h FIELDS 2 soon late", "*2\r\n:-2\r\n:3600\r\n");
  assert_reply (engine, "TTL lasting", ":-1\r\n");
  test_engine_advance_ms (engine, 3600001);
  assert_client_matches (listener, "", "*@3__:expired\r\n$5\r\nlater\r\n");
  assert_matches (engine, "KEYGLASS FASTFORWARD -1", "-ERR *");
}

static void
test_fast_forward_survives_restart (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  TestEngine *engine = test_engine_new_with ("dir", folder, "appendonly", "yes", NULL);

  assert_reply (engine, "SET gone v EX 10", "+OK\r\n");
  assert_reply (engine, "SET kept v EX 100", "+OK\r\n");
  assert_reply (engine, "HSETEX h EX 100 FIELDS 1 f v", ":1\r\n");
  assert_reply (engine, "KEYGLASS FASTFORWARD 30000", ":1\r\n");
  test_engine_free (engine);

  engine = test_engine_new_with ("dir", folder, "appendonly", "yes", NULL);
  assert_reply (engine, "EXISTS gone", ":0\r\n");
  assert_reply (engine, "TTL kept", ":70\r\n");
  assert_reply (engine, "HTTL h FIELDS 1 f", "*1\r\n:70\r\n");
  test_engine_free (engine);
}

static void
test_history_names_the_culprit (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *shop = test_engine_connect (engine);

  assert_matches (engine, "KEYGLASS HISTORY k", "-ERR *key-history*");
  assert_reply (engine, "CONFIG SET key-history 100", "+OK\r\n");
  assert_reply (engine, "SET k v", "+OK\r\n");
  assert_client_reply (shop, "CLIENT SETNAME shop", "+OK\r\n");
  assert_client_reply (shop, "EVAL \"return redis.call('unlink','k')\" 0", ":1\r\n");
  assert_reply (engine, "CLIENT KILL ID 2", ":1\r\n");
  assert_matches (
      engine, "KEYGLASS HISTORY k",
      "*2\r\n*del\r\n*unlink\r\n$6\r\nscript\r\n:1\r\n*50002\r\n*shop\r\n*set\r\n*50001*");

  assert_reply (engine, "SET k v PX 1", "+OK\r\n");
  engine->microseconds += 2000;
  assert_reply (engine, "GET k", "$-1\r\n");
  assert_reply (engine, "SET other v", "+OK\r\n");
  assert_reply (engine, "FLUSHALL", "+OK\r\n");
  assert_matches (engine, "KEYGLASS HISTORY k COUNT 1",
                  "*1\r\n*expired\r\n$7\r\ncommand\r\n$0\r\n*");
  assert_matches (engine, "KEYGLASS HISTORY other COUNT 1", "*1\r\n*flush\r\n*flushall\r\n*");

  for (int i = 0; i < 100; i++)
    g_free (test_client_ask (engine->client, "INCR noise"));
  assert_reply (engine, "KEYGLASS HISTORY k", "*0\r\n");
}

static KgeClient *
connect_window (TestEngine *engine)
{
  KgeClient *client = test_engine_connect (engine);

  assert_client_reply (client, "PING", "+PONG\r\n");
  assert_client_reply (client, "CLIENT SETNAME keyglass", "+OK\r\n");
  assert_client_reply (client, "SET seen 1", "+OK\r\n");
  return client;
}

static void
test_latency (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *shop = test_engine_connect (engine);

  assert_reply (engine, "KEYGLASS FAULT LATENCY 1000 200", "+OK\r\n");
  connect_window (engine);
  for (int round = 0; round < 2; round++)
    {
      assert_client_reply (shop, "GET none", "");
      assert_client_reply (shop, "EXISTS seen", "");
      test_engine_advance_ms (engine, 200);
      assert_client_reply (shop, "", "");
      test_engine_advance_ms (engine, 1);
      assert_client_reply (shop, "", "$-1\r\n:1\r\n");
    }
  assert_reply (engine, "KEYGLASS FAULT", "*3\r\n$7\r\nlatency\r\n:598\r\n:200\r\n");
  test_engine_advance_ms (engine, 598);
  assert_client_reply (shop, "EXISTS seen", ":1\r\n");
}

static void
test_freeze_and_drop (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *shop = test_engine_connect (engine);

  assert_reply (engine, "KEYGLASS FAULT FREEZE 500", "+OK\r\n");
  assert_client_reply (shop, "INCR n", "");
  connect_window (engine);
  test_engine_advance_ms (engine, 500);
  assert_client_reply (shop, "", ":1\r\n");

  assert_reply (engine, "KEYGLASS FAULT DROP 500", "+OK\r\n");
  assert_client_reply (test_engine_connect (engine), "INCR n", "");
  connect_window (engine);
  g_assert_cmpuint (test_engine_stat (engine, "connected_clients"), ==, 3);
  assert_client_reply (test_engine_connect (engine), "KEYGLASS FAULT OFF", "+OK\r\n");
  assert_client_reply (test_engine_connect (engine), "INCR n", ":2\r\n");
}

static void
test_refused_writes (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *shop = test_engine_connect (engine);

  assert_reply (engine, "KEYGLASS FAULT READONLY 500", "+OK\r\n");
  connect_window (engine);
  assert_client_reply (shop, "GET seen", "$1\r\n1\r\n");
  assert_client_matches (shop, "DEL seen", "-READONLY *");
  assert_client_matches (shop, "EVAL \"return redis.call('del','seen')\" 0", "-READONLY *");
  test_engine_advance_ms (engine, 500);
  assert_client_reply (shop, "DEL seen", ":1\r\n");
}

static void
test_reader_is_not_blamed_for_expiry (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("key-history", "9", NULL);

  assert_reply (engine, "HSETEX h PX 1 FIELDS 1 f v", ":1\r\n");
  engine->microseconds += 2000;
  assert_reply (engine, "HGET h f", "$-1\r\n");
  assert_matches (engine, "KEYGLASS HISTORY h COUNT 1", "*\r\ndel\r\n$7\r\ncommand\r\n$0\r\n*");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/fast-forward/fires-in-order", test_fast_forward_fires_in_order);
  g_test_add_func ("/fast-forward/survives-restart", test_fast_forward_survives_restart);
  g_test_add_func ("/history/names-the-culprit", test_history_names_the_culprit);
  g_test_add_func ("/fault/latency", test_latency);
  g_test_add_func ("/fault/freeze-and-drop", test_freeze_and_drop);
  g_test_add_func ("/fault/refused-writes", test_refused_writes);
  g_test_add_func ("/history/reader-is-not-blamed-for-expiry",
                   test_reader_is_not_blamed_for_expiry);
  return g_test_run ();
}
