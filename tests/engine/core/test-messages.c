/* What clients are sent unasked: Pub/Sub, keyspace events, invalidations and MONITOR. */

#include "test-engine.h"

static void
test_channels_and_patterns (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *listener = test_engine_connect (engine);

  assert_client_matches (listener, "PSUBSCRIBE n*", "*:1\r\n");
  assert_client_matches (listener, "SUBSCRIBE news", "*:2\r\n");
  assert_client_matches (listener, "SSUBSCRIBE news", "*:1\r\n");
  assert_client_matches (listener, "GET k", "-ERR Can't execute 'get'*");
  assert_reply (engine, "PUBLISH news hi", ":2\r\n");
  assert_client_reply (listener, "",
                       "*3\r\n$7\r\nmessage\r\n$4\r\nnews\r\n$2\r\nhi\r\n"
                       "*4\r\n$8\r\npmessage\r\n$2\r\nn*\r\n$4\r\nnews\r\n$2\r\nhi\r\n");
  assert_reply (engine, "SPUBLISH news hi", ":1\r\n");
  assert_client_matches (listener, "RESET", "*smessage*+RESET\r\n");
  assert_reply (engine, "PUBSUB CHANNELS", "*0\r\n");
}

static void
test_own_message_follows_reply (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  g_free (test_client_ask (engine->client, "HELLO 3"));
  assert_matches (engine, "SUBSCRIBE c", ">3*");
  assert_reply (engine, "MULTI", "+OK\r\n");
  assert_reply (engine, "PUBLISH c m", "+QUEUED\r\n");
  assert_reply (engine, "PING", "+QUEUED\r\n");
  assert_matches (engine, "EXEC", "*2\r\n:1\r\n+PONG\r\n>3\r\n*");
}

static void
test_slow_subscriber_is_closed (void)
{
  g_autoptr (TestEngine) engine =
      test_engine_new_with ("client-output-buffer-limit", "pubsub 1mb 1kb 5", NULL);
  g_autofree char *message = g_strnfill (2000, 'm');

  g_free (test_client_ask (test_engine_connect (engine), "SUBSCRIBE c"));
  g_free (test_client_ask (engine->client, "PUBLISH c %s", message));
  test_engine_advance_ms (engine, 5000);
  assert_reply (engine, "PUBLISH c x", ":1\r\n");
  test_engine_advance_ms (engine, 1000);
  assert_reply (engine, "PUBLISH c x", ":0\r\n");
  g_assert_cmpuint (test_engine_stat (engine, "client_output_buffer_limit_disconnections"), ==, 1);
}

static void
test_keyspace_events (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *listener = test_engine_connect (engine);

  assert_reply (engine, "CONFIG SET notify-keyspace-events Egx", "+OK\r\n");
  assert_matches (engine, "CONFIG GET notify-keyspace-events", "*$3\r\ngxE\r\n");
  assert_reply (engine, "CONFIG SET notify-keyspace-events KAnm", "+OK\r\n");
  g_free (test_client_ask (listener, "SUBSCRIBE __keyspace@0__:k"));
  assert_reply (engine, "RPUSH k a", ":1\r\n");
  assert_reply (engine, "LPOP k", "$1\r\na\r\n");
  assert_reply (engine, "GET k", "$-1\r\n");
  assert_client_matches (listener, "", "*new\r\n*rpush\r\n*lpop\r\n*del\r\n*keymiss\r\n");
}

static void
test_invalidations (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *cache = test_engine_connect (engine);

  g_free (test_client_ask (cache, "HELLO 3"));
  assert_client_reply (cache, "CLIENT TRACKING ON NOLOOP", "+OK\r\n");
  assert_client_reply (cache, "SET k 1 PX 10", "+OK\r\n");
  assert_client_reply (cache, "GET k", "$1\r\n1\r\n");
  test_engine_advance_ms (engine, 11);
  assert_client_reply (cache, "", ">2\r\n$10\r\ninvalidate\r\n*1\r\n$1\r\nk\r\n");
  assert_reply (engine, "SET k 2", "+OK\r\n");
  assert_client_reply (cache, "CLIENT TRACKING OFF", "+OK\r\n");

  assert_client_reply (cache, "CLIENT TRACKING ON BCAST PREFIX u:", "+OK\r\n");
  assert_reply (engine, "MSET u:2 x other x u:1 x", "+OK\r\n");
  assert_client_reply (cache, "", ">2\r\n$10\r\ninvalidate\r\n*2\r\n$3\r\nu:1\r\n$3\r\nu:2\r\n");
}

#define INVALIDATE ">2\r\n$10\r\ninvalidate\r\n"

static KgeClient *
connect_cache (TestEngine *engine, const char *command)
{
  KgeClient *cache = test_engine_connect (engine);

  assert_client_matches (cache, "HELLO 3", "%*");
  assert_client_reply (cache, command, "+OK\r\n");
  return cache;
}

static void
test_clients_share_a_prefix (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *plain = connect_cache (engine, "CLIENT TRACKING ON BCAST PREFIX u:");
  KgeClient *writer = connect_cache (engine, "CLIENT TRACKING ON BCAST PREFIX u: NOLOOP");

  g_assert_cmpuint (test_engine_stat (engine, "tracking_total_prefixes"), ==, 1);
  assert_client_reply (writer, "SET u:1 x", "+OK\r\n");
  assert_client_reply (plain, "", INVALIDATE "*1\r\n$3\r\nu:1\r\n");

  /* Before the loop sleeps, one key is changed by the writer alone and one by another as well. */
  kge_client_receive (writer, KGE_LITERAL ("MSET u:1 y u:2 y\r\n"));
  assert_reply (engine, "SET u:2 z", "+OK\r\n");
  assert_client_reply (writer, "", "+OK\r\n" INVALIDATE "*1\r\n$3\r\nu:2\r\n");
  assert_client_reply (plain, "", INVALIDATE "*2\r\n$3\r\nu:1\r\n$3\r\nu:2\r\n");

  assert_client_reply (plain, "CLIENT TRACKING OFF", "+OK\r\n");
  assert_reply (engine, "DEL u:1", ":1\r\n");
  assert_client_reply (writer, "RESET", INVALIDATE "*1\r\n$3\r\nu:1\r\n+RESET\r\n");
  assert_client_reply (plain, "", "");
  g_assert_cmpuint (test_engine_stat (engine, "tracking_total_prefixes"), ==, 0);
}

static void
test_tracked_names_are_limited_and_freed (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("tracking-table-max-keys", "9000", NULL);
  gsize used = kge_heap_used (engine->server->heap);
  KgeClient *first = connect_cache (engine, "CLIENT TRACKING ON");
  KgeClient *second = connect_cache (engine, "CLIENT TRACKING ON");

  for (int i = 0; i < 9000; i++)
    g_free (test_client_ask (first, "GET key:%d", i));
  assert_client_reply (second, "MGET key:7 key:7", "*2\r\n_\r\n_\r\n");
  g_assert_cmpuint (test_engine_stat (engine, "tracking_total_items"), ==, 9001);
  assert_reply (engine, "SET key:7 x PX 1", "+OK\r\n");
  assert_client_reply (first, "", INVALIDATE "*1\r\n$5\r\nkey:7\r\n");
  assert_client_reply (second, "", INVALIDATE "*1\r\n$5\r\nkey:7\r\n");
  assert_client_matches (first, "MGET a b", "*" INVALIDATE "*");
  g_assert_cmpuint (test_engine_stat (engine, "tracking_total_keys"), ==, 9000);

  assert_client_reply (first, "CLIENT TRACKING OFF", "+OK\r\n");
  assert_client_reply (second, "CLIENT TRACKING OFF", "+OK\r\n");
  test_engine_advance_ms (engine, 10);
  g_assert_cmpuint (kge_heap_used (engine->server->heap), ==, used);
}

static void
test_logs_hide_passwords (void)
{
  static const char *const commands[] = { "AUTH hunter2", "HELLO 2 AUTH default hunter2",
                                          "ACL SETUSER ann >hunter2",
                                          "CONFIG SET hz 9 masterauth hunter2" };
  g_autoptr (TestEngine) engine = test_engine_new_with ("slowlog-log-slower-than", "0", NULL);
  KgeClient *monitor = test_engine_connect (engine);
  g_autofree char *shown = NULL;
  g_autofree char *logged = NULL;

  assert_client_reply (monitor, "MONITOR", "+OK\r\n");
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    g_free (test_client_ask (engine->client, "%s", commands[i]));
  assert_reply (engine, "SET k \"\\xff\\n\"", "+OK\r\n");
  shown = test_client_ask (monitor, "%s", "");
  logged = test_client_ask (engine->client, "SLOWLOG GET");
  g_assert_true (g_str_has_suffix (shown, " [0 127.0.0.1:50001] \"SET\" \"k\" \"\\xff\\n\"\r\n"));
  g_assert_nonnull (strstr (logged, "masterauth\r\n$10\r\n(redacted)"));
  g_assert_null (strstr (shown, "hunter2"));
  g_assert_null (strstr (logged, "hunter2"));
}

static void
test_expiry_is_told_after_the_reply (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("notify-keyspace-events", "Ex", NULL);

  g_free (test_client_ask (engine->client, "HELLO 3"));
  assert_matches (engine, "SUBSCRIBE __keyevent@0__:expired", "*:1\r\n");
  assert_reply (engine, "CLIENT TRACKING ON NOLOOP", "+OK\r\n");
  assert_reply (engine, "SET k 1 PX 10", "+OK\r\n");
  assert_reply (engine, "GET k", "$1\r\n1\r\n");
  engine->microseconds += 11000;
  assert_matches (engine, "MGET a k b",
                  "*3\r\n_\r\n_\r\n_\r\n>2\r\n$10\r\ninvalidate\r\n*expired\r\n$1\r\nk\r\n");
}

static void
test_monitor_only_watches (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "MONITOR", "+OK\r\n");
  assert_reply (engine, "SET k 1", "-ERR Replica can't interact with the keyspace\r\n");
}

static void
test_inspecting_is_no_miss (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "MEMORY USAGE k", "$-1\r\n");
  assert_reply (engine, "OBJECT ENCODING k", "$-1\r\n");
  g_assert_cmpuint (test_engine_stat (engine, "keyspace_misses"), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/messages/channels-and-patterns", test_channels_and_patterns);
  g_test_add_func ("/messages/own-message-follows-reply", test_own_message_follows_reply);
  g_test_add_func ("/messages/slow-subscriber-is-closed", test_slow_subscriber_is_closed);
  g_test_add_func ("/messages/keyspace-events", test_keyspace_events);
  g_test_add_func ("/messages/invalidations", test_invalidations);
  g_test_add_func ("/messages/clients-share-a-prefix", test_clients_share_a_prefix);
  g_test_add_func ("/messages/tracked-names-are-limited-and-freed",
                   test_tracked_names_are_limited_and_freed);
  g_test_add_func ("/messages/logs-hide-passwords", test_logs_hide_passwords);
  g_test_add_func ("/messages/expiry-is-told-after-the-reply", test_expiry_is_told_after_the_reply);
  g_test_add_func ("/messages/monitor-only-watches", test_monitor_only_watches);
  g_test_add_func ("/messages/inspecting-is-no-miss", test_inspecting_is_no_miss);
  return g_test_run ();
}
