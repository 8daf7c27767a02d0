/* Transactions, and clients that wait. */

#include "test-engine.h"

static void
run_transaction (KgeClient *client, const char *command, const char *expected)
{
  assert_client_reply (client, "MULTI", "+OK\r\n");
  assert_client_reply (client, command, "+QUEUED\r\n");
  assert_client_reply (client, "EXEC", expected);
}

static void
test_watch_sees_every_change (void)
{
  static const char *const changes[] = { "SET k 1",  "DEL k",   "PERSIST k", "RENAME k j",
                                         "MOVE k 1", "FLUSHDB", "SWAPDB 0 2" };
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *other = test_engine_connect (engine);

  for (gsize i = 0; i <= G_N_ELEMENTS (changes); i++)
    {
      assert_reply (engine, "SET k 1 PX 100", "+OK\r\n");
      assert_reply (engine, "WATCH k", "+OK\r\n");
      if (i < G_N_ELEMENTS (changes))
        g_free (test_client_ask (other, "%s", changes[i]));
      else
        engine->microseconds += 101000;
      run_transaction (engine->client, "PING", "*-1\r\n");
    }
  assert_reply (engine, "WATCH k", "+OK\r\n");
  assert_client_reply (other, "DEL k", ":0\r\n");
  run_transaction (engine->client, "PING", "*1\r\n+PONG\r\n");
}

static void
test_refused_command_dooms (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "MULTI", "+OK\r\n");
  assert_reply (engine, "SET a 1", "+QUEUED\r\n");
  assert_matches (engine, "SET a", "-ERR wrong number*");
  assert_matches (engine, "EXEC", "-EXECABORT *");
  assert_reply (engine, "EXISTS a", ":0\r\n");
}

static void
test_waiters_are_served_in_turn (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *first = test_engine_connect (engine);
  KgeClient *second = test_engine_connect (engine);

  assert_client_reply (first, "BLPOP jobs jobs 0", "");
  assert_client_reply (first, "PING", "");
  assert_client_reply (second, "BLPOP other jobs 0.5", "");
  assert_reply (engine, "MULTI", "+OK\r\n");
  assert_reply (engine, "RPUSH jobs a", "+QUEUED\r\n");
  assert_reply (engine, "LLEN jobs", "+QUEUED\r\n");
  assert_reply (engine, "EXEC", "*2\r\n:1\r\n:1\r\n");
  assert_client_reply (first, "", "*2\r\n$4\r\njobs\r\n$1\r\na\r\n+PONG\r\n");

  test_engine_advance_ms (engine, 500);
  assert_client_reply (second, "", "");
  test_engine_advance_ms (engine, 1);
  assert_client_reply (second, "", "*-1\r\n");
  g_assert_cmpuint (test_engine_stat (engine, "total_blocking_keys"), ==, 0);
}

static void
test_killed_waiter_takes_nothing (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  g_autoptr (GString) replies = NULL;

  assert_client_reply (test_engine_connect (engine), "BLPOP jobs 0", "");
  replies = test_client_exchange (
      engine->client, KGE_LITERAL ("CLIENT KILL ID 2\r\nRPUSH jobs a\r\nLLEN jobs\r\n"));
  g_assert_cmpstr (replies->str, ==, ":1\r\n:1\r\n:1\r\n");
}

static void
test_conditional_writes (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "SET lock me IFEQ me", "$-1\r\n");
  assert_reply (engine, "SET lock me IFNE you PX 50", "+OK\r\n");
  assert_reply (engine, "SET lock you IFEQ you GET", "$2\r\nme\r\n");
  assert_reply (engine, "SET lock you IFEQ me KEEPTTL", "+OK\r\n");
  assert_reply (engine, "PTTL lock", ":50\r\n");
  assert_reply (engine, "SET lock x NX IFEQ you", "-ERR syntax error\r\n");
  assert_reply (engine, "DELIFEQ lock me", ":0\r\n");
  assert_reply (engine, "MSETEX 2 lock 1 fresh 2 NX EX 9", ":0\r\n");
  assert_reply (engine, "DELEX lock IFEQ you", ":1\r\n");
  assert_reply (engine, "MSETEX 2 lock 1 fresh 2 NX EX 9", ":1\r\n");
  assert_reply (engine, "TTL fresh", ":9\r\n");
}

static void
test_waiter_is_served_after_a_pause (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *waiter = test_engine_connect (engine);

  assert_client_reply (waiter, "BLPOP jobs 0", "");
  g_string_free (
      test_client_exchange (engine->client,
                            KGE_LITERAL ("MULTI\nRPUSH jobs a\nCLIENT PAUSE 10 WRITE\nEXEC\n")),
      TRUE);
  assert_client_reply (waiter, "", "");
  test_engine_advance_ms (engine, 10);
  assert_client_reply (waiter, "", "*2\r\n$4\r\njobs\r\n$1\r\na\r\n");
}

static void
test_skipped_reply_stays_skipped (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *waiter = test_engine_connect (engine);

  for (int is_served = 0; is_served < 2; is_served++)
    {
      assert_client_reply (waiter, "CLIENT REPLY SKIP", "");
      assert_client_reply (waiter, "BLPOP jobs 1", "");
      if (is_served)
        assert_reply (engine, "RPUSH jobs a", ":1\r\n");
      test_engine_advance_ms (engine, 1001);
      assert_client_reply (waiter, "PING", "+PONG\r\n");
    }
}

static void
test_nothing_runs_after_shutdown (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  KgeClient *writer = test_engine_connect (engine);

  assert_reply (engine, "CLIENT PAUSE 10", "+OK\r\n");
  assert_reply (engine, "SHUTDOWN", "");
  assert_client_reply (writer, "SET k 1", "");
  test_engine_advance_ms (engine, 10);
  g_assert_true (engine->server->stopping);
  assert_client_reply (writer, "", "");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/transactions/watch-sees-every-change", test_watch_sees_every_change);
  g_test_add_func ("/transactions/refused-command-dooms", test_refused_command_dooms);
  g_test_add_func ("/transactions/conditional-writes", test_conditional_writes);
  g_test_add_func ("/blocking/waiters-are-served-in-turn", test_waiters_are_served_in_turn);
  g_test_add_func ("/blocking/killed-waiter-takes-nothing", test_killed_waiter_takes_nothing);
  g_test_add_func ("/blocking/waiter-is-served-after-a-pause", test_waiter_is_served_after_a_pause);
  g_test_add_func ("/blocking/skipped-reply-stays-skipped", test_skipped_reply_stays_skipped);
  g_test_add_func ("/blocking/nothing-runs-after-shutdown", test_nothing_runs_after_shutdown);
  return g_test_run ();
}
