#include "test-engine.h"

#include "protocol/resp.h"

static char *
exchange (KgeClient *client, const char *bytes)
{
  return g_string_free (test_client_exchange (client, kge_slice_of (bytes)), FALSE);
}

static void
append_command (KgeBuffer *input, GString *expected, int number)
{
  g_autofree char *value = g_strnfill (g_test_rand_int_range (0, number % 7 == 0 ? 3000 : 30), 'v');
  g_autofree KgeSlice *words = g_new (KgeSlice, 700);
  int count = number % 50 == 0 ? 700 : 2;

  kge_resp_command (input, 3,
                    (KgeSlice[]){ KGE_LITERAL ("sEt"), KGE_LITERAL ("k"), kge_slice_of (value) });
  kge_buffer_append (input, number % 3 == 0 ? KGE_LITERAL ("\r\nSTRLEN 'k'\n*0\r\n")
                                            : KGE_LITERAL ("*2\r\n$6\r\nstrlen\r\n$1\r\nk\r\n"));
  for (int i = 0; i < count; i++)
    words[i] = i == 0 ? KGE_LITERAL ("EXISTS") : KGE_LITERAL ("k");
  kge_resp_command (input, count, words);
  g_string_append_printf (expected, "+OK\r\n:%d\r\n:%d\r\n", (int) strlen (value), count - 1);
}

static void
test_input_in_any_pieces (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  g_autoptr (GString) expected = g_string_new (NULL);
  g_auto (KgeBuffer) input = { 0 };

  for (int i = 0; i < 150; i++)
    append_command (&input, expected, i);
  for (int longest = 3; longest < 200000; longest *= 9)
    {
      g_autoptr (GString) replies = g_string_new (NULL);

      for (gsize at = 0, length; at < input.length; at += length)
        {
          g_autoptr (GString) reply = NULL;
          g_autofree char *piece = NULL;

          length = g_test_rand_int_range (1, longest);
          length = MIN (length, input.length - at);
          piece = g_memdup2 (input.data + at, length);
          reply = test_client_exchange (engine->client, KGE_SLICE (piece, length));
          g_string_append (replies, reply->str);
        }
      g_assert_cmpstr (replies->str, ==, expected->str);
    }
}

static void
test_bad_input_closes (void)
{
  static const char *const cases[][2] = {
    { "*1\r\n:1\r\n", "expected '$', got ':'" },
    { "*x\r\n", "invalid multibulk length" },
    { "*3000000000\r\n", "invalid multibulk length" },
    { "*1\r\n$-5\r\n", "invalid bulk length" },
    { "*1\r\n$600000000\r\n", "invalid bulk length" },
    { "SET \"a\r\n", "unbalanced quotes in request" },
  };
  g_autoptr (TestEngine) engine = test_engine_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *input = g_strconcat ("PING\r\n", cases[i][0], "SET after 1\r\n", NULL);
      g_autofree char *expected =
          g_strconcat ("+PONG\r\n-ERR Protocol error: ", cases[i][1], "\r\n", NULL);
      g_autofree char *reply = exchange (test_engine_connect (engine), input);

      g_assert_cmpstr (reply, ==, expected);
      assert_reply (engine, "DBSIZE", ":0\r\n");
      g_assert_cmpuint (test_engine_stat (engine, "connected_clients"), ==, 1);
    }
}

static void
test_http_is_dropped (void)
{
  static const char *const requests[] = {
    "POST / HTTP/1.1\r\nSET hit 1\r\n", "GET / HTTP/1.1\r\nHost: localhost\r\n\r\nSET hit 1\r\n"
  };
  g_autoptr (TestEngine) engine = test_engine_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (requests); i++)
    {
      g_autofree char *reply = exchange (test_engine_connect (engine), requests[i]);

      g_assert_cmpstr (reply, ==, "");
      assert_reply (engine, "EXISTS hit", ":0\r\n");
    }
}

static void
test_stranger_holds_little (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("requirepass", "secret", NULL);
  g_autofree char *endless = g_strnfill (20000, 'a');
  g_autofree char *long_word = exchange (test_engine_connect (engine), "*1\r\n$4097\r\n");
  g_autofree char *many_words = exchange (test_engine_connect (engine), "*11\r\n");
  g_autofree char *after_login =
      exchange (engine->client, "AUTH secret\r\n*2\r\n$4\r\nECHO\r\n$20000\r\n");

  g_assert_cmpstr (long_word, ==, "-ERR Protocol error: unauthenticated bulk length\r\n");
  g_assert_cmpstr (many_words, ==, "-ERR Protocol error: unauthenticated multibulk length\r\n");
  g_assert_cmpstr (after_login, ==, "+OK\r\n");
  g_free (exchange (test_engine_connect (engine), endless));
  g_assert_cmpuint (test_engine_stat (engine, "client_query_buffer_limit_disconnections"), ==, 1);
}

static void
test_resp3 (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_matches (engine, "HELLO 4", "-NOPROTO *");
  assert_matches (engine, "HELLO 3 AUTH default x SETNAME shop", "%7\r\n*$5\r\nproto\r\n:3\r\n*");
  assert_reply (engine, "GET nothing", "_\r\n");
  assert_reply (engine, "CONFIG GET maxmemory", "%1\r\n$9\r\nmaxmemory\r\n$1\r\n0\r\n");
  assert_reply (engine, "CLIENT GETNAME", "$4\r\nshop\r\n");
  assert_reply (engine, "RESET", "+RESET\r\n");
  assert_reply (engine, "CLIENT GETNAME", "$-1\r\n");
}

static void
test_unknown_commands (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "NOPE a",
                "-ERR unknown command 'NOPE', with args beginning with: 'a' \r\n");
  assert_reply (engine, "\"\"", "-ERR unknown command '', with args beginning with: \r\n");
  assert_reply (engine, "client MAINT_NOTIFICATIONS on",
                "-ERR unknown subcommand 'MAINT_NOTIFICATIONS'. Try CLIENT HELP.\r\n");
  assert_reply (engine, "CONFIG", "-ERR wrong number of arguments for 'config' command\r\n");
  assert_matches (engine, "MODULE LOAD x.so", "-ERR *cannot load modules*");
}

static void
test_every_command_has_help (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  g_autoptr (GArray) list = kge_list_command_help ();

  g_assert_cmpuint (list->len, >, 300);
  for (guint i = 0; i < list->len; i++)
    {
      const KgeCommandHelp *help = &g_array_index (list, KgeCommandHelp, i);

      g_assert_true (g_str_has_suffix (help->summary, "."));
      g_assert_nonnull (help->syntax);
    }
  assert_matches (engine, "COMMAND DOCS", "*$3\r\nget\r\n*");
  assert_matches (engine, "OBJECT HELP", "*+ENCODING key\r\n*");
}

static void
test_cluster_mode (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("cluster-enabled", "yes", NULL);

  assert_reply (engine, "CLUSTER KEYSLOT 123456789", ":12739\r\n");
  assert_matches (engine, "MSET a 1 b 2", "-CROSSSLOT *");
  assert_reply (engine, "MSET {u}a 1 {u}b 2", "+OK\r\n");
  assert_reply (engine, "CLUSTER COUNTKEYSINSLOT 11826", ":2\r\n");
  assert_reply (engine, "MULTI", "+OK\r\n");
  assert_reply (engine, "SET a 1", "+QUEUED\r\n");
  assert_reply (engine, "SET b 1", "+QUEUED\r\n");
  assert_matches (engine, "EXEC", "-CROSSSLOT *");
  assert_matches (engine, "SELECT 1", "-ERR SELECT is not allowed*");
  assert_matches (engine, "CLUSTER MEET 127.0.0.1 1", "-ERR *one node*");
}

/* Neither a large read nor a large buffer from the pool may stay with a stranger. */
static void
test_stranger_keeps_no_room (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("requirepass", "secret", NULL);
  KgeClient *stranger = test_engine_connect (engine);
  g_autofree char *blank_lines = g_strnfill (60000, '\n');
  g_autofree char *rest = g_strconcat ("NG\r\n", blank_lines, "*1\r\n$4096\r\n", NULL);

  g_free (exchange (engine->client, "AUTH secret\r\nSETRANGE k 900000 x\r\nGET k\r\n"));
  kge_client_receive (stranger, KGE_LITERAL ("PI"));
  kge_client_receive (stranger, kge_slice_of (rest));
  g_assert_true (kge_client_check_output (stranger));
  g_assert_cmpuint (stranger->output.length, >, 0);
  g_assert_cmpuint (kge_client_memory (stranger), <, 1024);
}

static void
test_hard_limit_stops_a_reply (void)
{
  g_autoptr (TestEngine) engine =
      test_engine_new_with ("client-output-buffer-limit", "normal 100000 0 0", NULL);
  KgeClient *reader = test_engine_connect (engine);

  assert_reply (engine, "SETRANGE k 59999 x", ":60000\r\n");
  kge_client_receive (reader, KGE_LITERAL ("MGET k k k k k k\r\n"));
  g_assert_cmpuint (reader->output.capacity, <=, 100000);
  g_assert_true (reader->flags & KGE_CLIENT_CLOSED);
  assert_matches (engine, "GET k", "$60000\r\n*");
}

static void
test_long_name_is_refused (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();
  g_autofree char *name = g_strnfill (4097, 'a');
  g_autofree char *reply = test_client_ask (engine->client, "CLIENT SETNAME %s", name);

  g_assert_cmpstr (reply, ==, "-ERR Client names cannot be longer than 4096 bytes.\r\n");
}

static void
test_costly_pattern_is_refused (void)
{
  static const char *const commands[] = { "KEYS", "SCAN 0 MATCH", "HSCAN h 0 MATCH", "PSUBSCRIBE",
                                          "PUBSUB CHANNELS" };
  g_autoptr (TestEngine) engine = test_engine_new ();
  g_autofree char *letters = g_strnfill (2047, 'a');
  g_autofree char *allowed =
      test_client_ask (engine->client, "KEYS %s\\*%s*%s", letters, letters, letters);

  g_assert_cmpstr (allowed, ==, "*0\r\n");
  assert_reply (engine, "HSET h a 1", ":1\r\n");
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      g_autofree char *reply = test_client_ask (engine->client, "%s *%sb", commands[i], letters);

      g_assert_true (g_str_has_prefix (reply, "-ERR pattern is too long"));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/protocol/input-in-any-pieces", test_input_in_any_pieces);
  g_test_add_func ("/protocol/bad-input-closes", test_bad_input_closes);
  g_test_add_func ("/protocol/http-is-dropped", test_http_is_dropped);
  g_test_add_func ("/protocol/stranger-holds-little", test_stranger_holds_little);
  g_test_add_func ("/protocol/resp3", test_resp3);
  g_test_add_func ("/protocol/unknown-commands", test_unknown_commands);
  g_test_add_func ("/protocol/every-command-has-help", test_every_command_has_help);
  g_test_add_func ("/protocol/cluster-mode", test_cluster_mode);
  g_test_add_func ("/protocol/stranger-keeps-no-room", test_stranger_keeps_no_room);
  g_test_add_func ("/protocol/hard-limit-stops-a-reply", test_hard_limit_stops_a_reply);
  g_test_add_func ("/protocol/costly-pattern-is-refused", test_costly_pattern_is_refused);
  g_test_add_func ("/protocol/long-name-is-refused", test_long_name_is_refused);
  return g_test_run ();
}
