/* The blocking commands of lists and sorted sets, which the comparison with Redis never lets wait.
 */

#include "test-engine.h"

static void
test_first_waiter_is_served_first (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *first = test_engine_connect (engine);
  KgeClient *second = test_engine_connect (engine);

  assert_client_reply (first, "BLPOP other jobs 0", "");
  assert_client_reply (second, "BLMPOP 0 1 jobs RIGHT COUNT 5", "");
  assert_reply (engine, "RPUSH jobs a b c", ":3\r\n");
  assert_client_reply (first, "", "*2\r\n$4\r\njobs\r\n$1\r\na\r\n");
  assert_client_reply (second, "", "*2\r\n$4\r\njobs\r\n*2\r\n$1\r\nc\r\n$1\r\nb\r\n");
  assert_reply (engine, "EXISTS jobs", ":0\r\n");
}

static void
test_move_wakes_the_next_in_a_chain (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *mover = test_engine_connect (engine);
  KgeClient *taker = test_engine_connect (engine);

  assert_client_reply (taker, "BRPOP working 0", "");
  assert_client_reply (mover, "BLMOVE jobs working LEFT RIGHT 0", "");
  assert_reply (engine, "LPUSH jobs a", ":1\r\n");
  assert_client_reply (mover, "", "$1\r\na\r\n");
  assert_client_reply (taker, "", "*2\r\n$7\r\nworking\r\n$1\r\na\r\n");
  assert_reply (engine, "DBSIZE", ":0\r\n");
}

static void
test_refused_move_keeps_the_element (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *mover = test_engine_connect (engine);

  assert_client_reply (mover, "BRPOPLPUSH jobs working 0", "");
  assert_reply (engine, "SET working text", "+OK\r\n");
  assert_reply (engine, "LPUSH jobs a", ":1\r\n");
  assert_client_matches (mover, "", "-WRONGTYPE*");
  assert_reply (engine, "LLEN jobs", ":1\r\n");
}

static void
test_waiter_sees_the_whole_transaction (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *waiter = test_engine_connect (engine);

  assert_client_reply (waiter, "BZPOPMIN due 0", "");
  assert_reply (engine, "RPUSH due not-a-sorted-set", ":1\r\n");
  assert_reply (engine, "MULTI", "+OK\r\n");
  assert_reply (engine, "DEL due", "+QUEUED\r\n");
  assert_reply (engine, "ZADD due 2 late", "+QUEUED\r\n");
  assert_reply (engine, "ZADD due 1 early", "+QUEUED\r\n");
  assert_client_reply (waiter, "", "");
  assert_reply (engine, "EXEC", "*3\r\n:1\r\n:1\r\n:1\r\n");
  assert_client_reply (waiter, "", "*3\r\n$3\r\ndue\r\n$5\r\nearly\r\n$1\r\n1\r\n");
}

static void
test_stored_result_wakes (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *waiter = test_engine_connect (engine);

  assert_client_reply (waiter, "BLPOP sorted 0", "");
  assert_reply (engine, "SADD numbers 10 9", ":2\r\n");
  assert_reply (engine, "SORT numbers STORE sorted", ":2\r\n");
  assert_client_reply (waiter, "", "*2\r\n$6\r\nsorted\r\n$1\r\n9\r\n");
}

static void
test_tiny_timeout_is_not_forever (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "BZPOPMAX due 0.0001", "");
  test_engine_advance_ms (engine, 2);
  assert_reply (engine, "", "*-1\r\n");
}

static void
assert_info_counts_clients (TestEngine *engine)
{
  guint connected = 0, blocked = 0;

  for (const GList *node = engine->server->clients.head; node != NULL; node = node->next)
    {
      guint flags = ((const KgeClient *) node->data)->flags;

      connected++;
      blocked += (flags & (KGE_CLIENT_BLOCKED | KGE_CLIENT_PAUSED)) != 0;
    }
  g_assert_cmpuint (test_engine_stat (engine, "connected_clients"), ==, connected);
  g_assert_cmpuint (test_engine_stat (engine, "blocked_clients"), ==, blocked);
}

static void
test_info_follows_the_clients (void)
{
  static const char *const their_commands[] = { "BLPOP q 0\n", "BLPOP q 0.02\n", "RPUSH q a b\n",
                                                "WAIT 1 15\n", "RESET\n",        "QUIT\n" };
  static const char *const own_commands[] = { "CLIENT KILL ID %d", "CLIENT UNBLOCK %d",
                                              "CLIENT PAUSE 12 WRITE", "CLIENT UNPAUSE",
                                              "CONFIG RESETSTAT" };
  g_autoptr (TestEngine) engine = test_engine_new ();

  for (int step = 0; step < 2000; step++)
    {
      GQueue *clients = &engine->server->clients;
      KgeClient *client = clients->length < 8
                              ? test_engine_connect (engine)
                              : g_queue_peek_nth (clients, g_test_rand_int_range (1, 8));
      const char *own = own_commands[g_test_rand_int_range (0, G_N_ELEMENTS (own_commands))];

      if (g_test_rand_bit ())
        kge_client_receive (
            client, kge_slice_of (
                        their_commands[g_test_rand_int_range (0, G_N_ELEMENTS (their_commands))]));
      else
        g_free (test_client_ask (engine->client, own, (int) client->id));
      test_engine_advance_ms (engine, g_test_rand_int_range (0, 4));
      assert_info_counts_clients (engine);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/waiting/first-waiter-is-served-first", test_first_waiter_is_served_first);
  g_test_add_func ("/waiting/move-wakes-the-next-in-a-chain", test_move_wakes_the_next_in_a_chain);
  g_test_add_func ("/waiting/refused-move-keeps-the-element", test_refused_move_keeps_the_element);
  g_test_add_func ("/waiting/waiter-sees-the-whole-transaction",
                   test_waiter_sees_the_whole_transaction);
  g_test_add_func ("/waiting/stored-result-wakes", test_stored_result_wakes);
  g_test_add_func ("/waiting/tiny-timeout-is-not-forever", test_tiny_timeout_is_not_forever);
  g_test_add_func ("/waiting/info-follows-the-clients", test_info_follows_the_clients);
  return g_test_run ();
}
