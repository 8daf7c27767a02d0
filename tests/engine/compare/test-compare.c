/* Sends the same random commands (commands.txt) to the engine and to real Redis servers, and
 * compares the replies and the keyspace events. A second engine replays what the first propagates,
 * and must end with the same data.
 *
 * Redis 7.2, which the engine claims to be, is compared to the byte and also gets malformed
 * commands. KEYGLASS_COMPARE_SEED and KEYGLASS_COMPARE_ROUNDS widen the search. */

#include "replies.h"
#include "test-engine.h"
#include "test-grammar.h"
#include "test-redis.h"

#include <glib/gstdio.h>
#include <stdlib.h>

#define BATCHES 12
#define BATCH_SIZE 25
#define CLAIMED_VERSION 702

typedef struct
{
  GSocketConnection *connection; /* NULL for the engine's side. */
  KgeClient *client;
  KgeClient *replayer; /* Optional: receives what the commands propagate. */
  GString *input;
  gsize taken;
} Side;

typedef struct
{
  char *line;
  Comparison comparison;
} Command;

typedef struct
{
  int version;
  gboolean loosely;
  GRand *random;
  TestEngine *engine;
  TestEngine *mirror;
  Side ours, theirs, our_events, their_events, mirrored;
  GPtrArray *history;
  GArray *batch;
} Round;

static TestGrammar *grammar;
static GPtrArray *peers;

static Side
side_of_peer (const TestRedis *redis)
{
  g_autoptr (GSocketClient) client = g_socket_client_new ();
  Side side = { .input = g_string_new (NULL) };

  g_socket_client_set_enable_proxy (client, FALSE);
  g_socket_client_set_timeout (client, 60);
  side.connection = g_socket_client_connect_to_host (client, "127.0.0.1", redis->port, NULL, NULL);
  g_assert_nonnull (side.connection);
  return side;
}

static Side
side_of_engine (TestEngine *engine)
{
  return (Side){ .client = test_engine_connect (engine), .input = g_string_new (NULL) };
}

static void
side_clear (Side *side)
{
  g_clear_object (&side->connection);
  g_string_free (side->input, TRUE);
}

static void
run_and_replay (Side *side, KgeSlice bytes)
{
  KgeFeed *feed = &side->client->server->aof_feed;

  *feed = (KgeFeed){ .active = TRUE, .selected_db = -1 };
  kge_server_read_clock (side->client->server);
  kge_client_receive (side->client, bytes);
  g_string_free (test_client_exchange (side->replayer, kge_buffer_slice (&feed->buffer)), TRUE);
  kge_buffer_clear (&feed->buffer);
  feed->active = FALSE;
}

static void
side_send (Side *side, KgeSlice bytes)
{
  g_autoptr (GString) replies = NULL;

  g_string_erase (side->input, 0, side->taken);
  side->taken = 0;
  if (side->connection != NULL)
    g_assert_true (
        g_output_stream_write_all (g_io_stream_get_output_stream (G_IO_STREAM (side->connection)),
                                   bytes.data, bytes.length, NULL, NULL, NULL));
  else
    {
      if (side->replayer != NULL)
        run_and_replay (side, bytes);
      replies =
          test_client_exchange (side->client, side->replayer != NULL ? KGE_LITERAL ("") : bytes);
      g_string_append_len (side->input, replies->str, replies->len);
    }
}

static char *
side_read (Side *side, Comparison comparison, gboolean loosely)
{
  char chunk[65536];

  for (;;)
    {
      KgeSlice rest = KGE_SLICE (side->input->str + side->taken, side->input->len - side->taken);
      gsize length = reply_length (rest);
      gssize count = 0;

      side->taken += length;
      if (length > 0)
        return reply_describe (KGE_SLICE (rest.data, length), comparison, loosely);
      if (side->connection != NULL)
        count = g_input_stream_read (g_io_stream_get_input_stream (G_IO_STREAM (side->connection)),
                                     chunk, sizeof chunk, NULL, NULL);
      if (count <= 0)
        return g_strdup ("no reply");
      g_string_append_len (side->input, chunk, count);
    }
}

static char *
side_ask (Side *side, const char *line)
{
  g_autofree char *request = g_strconcat (line, "\r\n", NULL);

  side_send (side, kge_slice_of (request));
  return side_read (side, COMPARE_EXACTLY, FALSE);
}

static void
report (const Round *round, const char *what, const char *ours, const char *theirs)
{
  g_autofree char *path = NULL;
  g_autoptr (GString) script = g_string_new (NULL);
  gsize same = 0;

  for (guint i = 0; i < round->history->len; i++)
    g_string_append_printf (script, "%s\n", (char *) round->history->pdata[i]);
  g_close (g_file_open_tmp ("keyglass-compare-XXXXXX.txt", &path, NULL), NULL);
  g_file_set_contents (path, script->str, script->len, NULL);
  while (ours[same] == theirs[same] && ours[same] != '\0')
    same++;
  same -= MIN (same, 100);
  g_test_fail_printf ("%.300s\n  ours:  %.300s\n  %d:   %.300s\n  The commands so far are in %s",
                      what, ours + same, round->version, theirs + same, path);
}

static void
add_command (Round *round, const char *line, Comparison comparison)
{
  g_array_append_val (round->batch, ((Command){ g_strdup (line), comparison }));
}

static Comparison
comparison_of (const TestPattern *pattern)
{
  static const char *const names[] = { "exact", "any-order", "pairs", "shape", "time" };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_strv_contains ((const char *const *) pattern->marks, names[i]))
      return i;
  return COMPARE_EXACTLY;
}

static gboolean
suits_version (const TestPattern *pattern, int version)
{
  for (char **mark = pattern->marks; *mark != NULL; mark++)
    if ((g_str_has_prefix (*mark, "since-") && version < strtol (strchr (*mark, '-') + 1, NULL, 10))
        || (g_str_has_prefix (*mark, "until-")
            && version > strtol (strchr (*mark, '-') + 1, NULL, 10)))
      return FALSE;
  return TRUE;
}

/* A sequence is never spoilt: its later commands could then block. */
static void
add_pattern (Round *round, const TestPattern *pattern, gboolean may_spoil)
{
  g_auto (GStrv) lines = NULL;

  if (!suits_version (pattern, round->version))
    return;
  lines = test_grammar_expand (grammar, round->random, pattern->text);
  if (may_spoil && !round->loosely && lines[1] == NULL
      && !g_strv_contains ((const char *const *) pattern->marks, "intact")
      && g_rand_double (round->random) < 0.15)
    {
      g_autofree char *sound = lines[0];

      lines[0] = test_grammar_spoil (grammar, round->random, sound);
    }
  for (guint i = 0; lines[i] != NULL; i++)
    add_command (round, lines[i], comparison_of (pattern));
}

static void
add_family (Round *round, const char *name)
{
  GPtrArray *patterns = g_hash_table_lookup (grammar->families, name);

  for (guint i = 0; i < patterns->len; i++)
    add_pattern (round, patterns->pdata[i], FALSE);
}

/* Sends the batch as one pipeline. Returns whether all the replies agree. */
static gboolean
run_batch (Round *round, Side *ours, Side *theirs)
{
  g_auto (KgeBuffer) requests = { 0 };
  gboolean agreed = TRUE;

  for (guint i = 0; i < round->batch->len; i++)
    append_request (&requests, g_array_index (round->batch, Command, i).line);
  round->engine->microseconds = round->mirror->microseconds = g_get_real_time ();
  side_send (theirs, kge_buffer_slice (&requests));
  side_send (ours, kge_buffer_slice (&requests));

  for (guint i = 0; i < round->batch->len; i++)
    {
      Command command = g_array_index (round->batch, Command, i);
      g_autofree char *a = side_read (ours, command.comparison, round->loosely);
      g_autofree char *b = side_read (theirs, command.comparison, round->loosely);

      g_ptr_array_add (round->history, command.line);
      if (agreed && !(agreed = replies_agree (a, b, command.comparison)))
        report (round, command.line, a, b);
    }
  g_array_set_size (round->batch, 0);
  return agreed;
}

/* When a key with a past deadline goes is up to each server. */
static char *
next_event (Side *side)
{
  char *event;

  while (g_str_has_suffix (event = side_read (side, COMPARE_EXACTLY, FALSE), "\"expired\"]"))
    g_free (event);
  return event;
}

static gboolean
events_agree (Round *round)
{
  side_send (&round->our_events, KGE_LITERAL ("PING\r\n"));
  side_send (&round->their_events, KGE_LITERAL ("PING\r\n"));
  for (;;)
    {
      g_autofree char *a = next_event (&round->our_events);
      g_autofree char *b = next_event (&round->their_events);

      if (!g_str_equal (a, b))
        {
          report (round, "An event of the last batch", a, b);
          return FALSE;
        }
      if (!g_str_has_prefix (a, "*[$\"pmessage\""))
        return TRUE;
    }
}

/* Reads every key, in all the ways that the family `audit` lists. */
static void
add_audit (Round *round)
{
  char **keys = g_hash_table_lookup (grammar->rules, "key");
  GPtrArray *patterns = g_hash_table_lookup (grammar->families, "audit");

  for (; *keys != NULL; keys++)
    for (guint i = 0; i < patterns->len; i++)
      {
        TestPattern pattern = *(TestPattern *) patterns->pdata[i];
        g_autoptr (GString) text = g_string_new (pattern.text);

        g_string_replace (text, "<key>", *keys, 0);
        pattern.text = text->str;
        add_pattern (round, &pattern, FALSE);
      }
}

static gboolean
play (Round *round, const char *family, int number)
{
  GPtrArray *own = g_hash_table_lookup (grammar->families, family);
  GPtrArray *common = g_hash_table_lookup (grammar->families, "common");

  for (int i = 0; i < 2; i++)
    {
      add_command (round, number % 2 == 0 ? "HELLO 2" : "HELLO 3", COMPARE_KINDS);
      add_family (round, "set-up");
      add_family (round, number / 2 % 2 == 0 ? "default-limits" : "tiny-limits");
      if (!run_batch (round, i == 0 ? &round->mirrored : &round->ours, &round->theirs))
        return FALSE;
    }

  for (int batch = 0; batch < BATCHES; batch++)
    {
      for (int i = 0; i < BATCH_SIZE; i++)
        {
          GPtrArray *from = g_rand_double (round->random) < 0.08 ? common : own;

          add_pattern (round, from->pdata[g_rand_int_range (round->random, 0, from->len)], TRUE);
        }
      if (!run_batch (round, &round->ours, &round->theirs)
          || (round->version == CLAIMED_VERSION && !events_agree (round)))
        return FALSE;
    }
  add_audit (round);
  if (!run_batch (round, &round->ours, &round->theirs))
    return FALSE;

  g_ptr_array_add (round->history, g_strdup ("# The rest goes to the engine that replayed"));
  add_audit (round);
  return run_batch (round, &round->mirrored, &round->theirs);
}

static int
version_of (Side *side)
{
  g_autofree char *info = side_ask (side, "INFO server");
  char *number = strstr (info, "redis_version:") + strlen ("redis_version:");
  int major = strtol (number, &number, 10);

  return major * 100 + strtol (number + 1, NULL, 10);
}

static gboolean
run_round (const TestRedis *peer, const char *family, guint32 seed, int number)
{
  g_autoptr (GRand) random = g_rand_new_with_seed_array ((guint32[]){ seed, number }, 2);
  g_autoptr (GPtrArray) history = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GArray) batch = g_array_new (FALSE, FALSE, sizeof (Command));
  g_autoptr (TestEngine) engine = test_engine_new ();
  g_autoptr (TestEngine) mirror = test_engine_new ();
  Round round = { .random = random,
                  .engine = engine,
                  .mirror = mirror,
                  .ours = side_of_engine (engine),
                  .theirs = side_of_peer (peer),
                  .our_events = side_of_engine (engine),
                  .their_events = side_of_peer (peer),
                  .mirrored = side_of_engine (mirror),
                  .history = history,
                  .batch = batch };
  Side *sides[] = { &round.our_events, &round.their_events, &round.ours, &round.theirs,
                    &round.mirrored };
  gboolean agreed;

  round.ours.replayer = test_engine_connect (mirror);
  round.ours.replayer->flags |= KGE_CLIENT_REPLAY;
  round.version = version_of (&round.theirs);
  round.loosely = round.version != CLAIMED_VERSION;
  for (int i = 0; i < 2 && !round.loosely; i++)
    g_free (side_ask (sides[i], "PSUBSCRIBE __keyspace@*"));
  agreed = play (&round, family, number);
  for (guint i = 0; i < G_N_ELEMENTS (sides); i++)
    side_clear (sides[i]);
  return agreed;
}

static int
setting (const char *name, int fallback)
{
  return g_getenv (name) != NULL ? strtol (g_getenv (name), NULL, 10) : fallback;
}

static void
test_family (const void *family)
{
  for (guint i = 0; i < peers->len; i++)
    for (int number = 0; number < setting ("KEYGLASS_COMPARE_ROUNDS", 4); number++)
      {
        grammar->serial = 0;
        if (!run_round (peers->pdata[i], family, setting ("KEYGLASS_COMPARE_SEED", 1), number))
          return;
      }
}

/* Valkey is left out: it reports Redis 7.2's version, and has since gone its own way. */
static void
start_peers (void)
{
  const char *others = g_getenv ("KEYGLASS_PEERS");
  g_auto (GStrv) programs = g_strsplit (others != NULL ? others : "redis-server", ":", -1);

  peers = g_ptr_array_new_with_free_func ((GDestroyNotify) test_redis_free);
  for (char **program = programs; *program != NULL; program++)
    if (!g_str_has_suffix (*program, "valkey-server"))
      {
        g_setenv ("KEYGLASS_TEST_REDIS", *program, TRUE);
        g_ptr_array_add (peers, test_redis_start (NULL));
      }
  g_assert_cmpuint (peers->len, >, 0);
}

int
main (int argc, char **argv)
{
  g_autofree char *patterns = NULL;
  gboolean is_tested = FALSE;
  int status;

  g_test_init (&argc, &argv, NULL);
  patterns = g_test_build_filename (G_TEST_DIST, "engine", "compare", "commands.txt", NULL);
  grammar = test_grammar_load (patterns);
  start_peers ();
  for (guint i = 0; i < grammar->names->len; i++)
    {
      g_autofree char *path = g_strconcat ("/compare/", grammar->names->pdata[i], NULL);

      if (is_tested)
        g_test_add_data_func (path, grammar->names->pdata[i], test_family);
      is_tested |= g_str_equal (grammar->names->pdata[i], "common");
    }
  status = g_test_run ();
  g_ptr_array_unref (peers);
  test_grammar_free (grammar);
  return status;
}
