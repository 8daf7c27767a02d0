/* Times the rows of commands.txt on several servers in turn, and prints each one's processor time
 * for a command with the ratio to the best peer's; above 1, the first server is the faster. */

#include "load.h"
#include "test-grammar.h"

#include <stdlib.h>

#define MOST_REQUEST_BYTES (16 << 20)
#define MOST_GROUPS (1 << 14)

/* Each client's pipeline is cut so that its commands and replies take about this many bytes, and
 * the slowest server about this long. */
#define PIPELINE_BYTES (256 << 10)
#define PIPELINE_NANOSECONDS 2e7

/* Clients are left out where one command from each would take the slowest server longer. */
#define LONGEST_ROUND_NANOSECONDS 1e8

/* A row that comes out below this ratio is timed again at greater length, and that counts. */
#define CLOSE_RATIO 1.05
#define CLOSE_ROUNDS 21

static int client_count = 8;
static int pipeline = 64;
static int milliseconds = 20;
static int rounds = 3;
static char *only = "";

static Requests
make_requests (TestGrammar *grammar, const char *pattern, guint most)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  Requests requests = requests_new ();

  while (requests.ends->len < most && requests.bytes.length < MOST_REQUEST_BYTES)
    {
      g_auto (GStrv) lines = test_grammar_expand (grammar, random, pattern);

      for (guint i = 0; lines[i] != NULL; i++)
        requests_add (&requests, lines[i]);
      requests_end_group (&requests, g_strv_length (lines));
    }
  return requests;
}

/* Sends one group to learn its weight, and returns the pipeline's depth. */
static guint
fit_load (Load *loads, int count, const Requests *requests)
{
  double slowest = 0;
  guint depth;

  loads[0].received = 0;
  for (int i = 0; i < count; i++)
    {
      double cost = load_send (&loads[i], requests, 1, 1) * requests->commands;

      slowest = MAX (slowest, cost);
    }
  for (int i = 0; i < count; i++)
    loads[i].active_count = CLAMP (LONGEST_ROUND_NANOSECONDS / slowest, 1, client_count);
  depth = PIPELINE_BYTES / (loads[0].received + requests->bytes.length / requests->ends->len);
  return CLAMP (MIN (depth, PIPELINE_NANOSECONDS / slowest), 1,
                MAX (pipeline / requests->commands, 1));
}

static double
time_row (Load *loads, int count, TestGrammar *grammar, const char *pattern)
{
  g_auto (Requests) requests = make_requests (grammar, pattern, MOST_GROUPS);
  guint depth = fit_load (loads, count, &requests);
  double costs[LOAD_MOST_SERVERS];

  loads_compare (loads, count, &requests, depth, rounds, milliseconds, costs);
  if (ratio_to_best_peer (costs, count) < CLOSE_RATIO)
    loads_compare (loads, count, &requests, depth, CLOSE_ROUNDS, milliseconds, costs);
  g_print ("%6.2f", ratio_to_best_peer (costs, count));
  for (int i = 0; i < count; i++)
    g_print (" %10.0f", costs[i]);
  g_print ("  %.100s\n", pattern);
  return ratio_to_best_peer (costs, count);
}

static const char *
find_rule (TestGrammar *grammar, const char *kind, const char *family)
{
  g_autofree char *name = g_strconcat (kind, "-", family, NULL);
  GStrv alternatives = g_hash_table_lookup (grammar->rules, name);

  return alternatives != NULL ? alternatives[0] : NULL;
}

static void
start_family (Load *load, const char *program, TestGrammar *grammar, const char *name)
{
  const char *fill = find_rule (grammar, "fill", name);
  const char *each = find_rule (grammar, "each", name);
  const char *crowd = find_rule (grammar, "crowd", name);
  g_autofree char *filling = g_strdup_printf ("EVAL \"%s\" 0", fill != NULL ? fill : "");
  g_auto (Requests) data = make_requests (grammar, filling, 1);

  load_start (load, program, client_count);
  load_send (load, &data, 1, 1);
  if (each != NULL)
    {
      g_auto (Requests) greeting = make_requests (grammar, each, 1);

      load_send (load, &greeting, 1, client_count);
    }
  if (crowd != NULL)
    {
      char *commands;
      guint size = strtoul (crowd, &commands, 10);
      g_auto (Requests) greetings = make_requests (grammar, commands + 1, size);

      load_add_bystanders (load, &greetings);
    }
  if (g_str_equal (name, "replicated"))
    load_add_replica (load);
}

static void
time_family (char **programs, int count, TestGrammar *grammar, const char *name, GArray *ratios)
{
  GPtrArray *patterns = g_hash_table_lookup (grammar->families, name);
  Load loads[LOAD_MOST_SERVERS];
  int started = 0;

  for (guint row = 0; row < patterns->len; row++)
    {
      const TestPattern *pattern = patterns->pdata[row];
      double ratio;

      if (!g_regex_match_simple (only, name, 0, 0)
          && !g_regex_match_simple (only, pattern->text, 0, 0))
        continue;
      if (started == 0)
        g_print ("[%s]\n", name);
      for (; started < count; started++)
        start_family (&loads[started], programs[started], grammar, name);
      ratio = time_row (loads, count, grammar, pattern->text);
      g_array_append_val (ratios, ratio);
    }
  while (started > 0)
    load_stop (&loads[--started]);
}

static void
summarise (GArray *ratios)
{
  double *values = (double *) ratios->data;
  double median = median_of (values, ratios->len);
  guint slower = 0;

  while (slower < ratios->len && values[slower] < 1)
    slower++;
  g_print ("%u rows: the median is %.2f and the worst %.2f; %u are below 1\n", ratios->len, median,
           values[0], slower);
}

int
main (int argc, char **argv)
{
  const GOptionEntry entries[] = {
    { "clients", 0, 0, G_OPTION_ARG_INT, &client_count, "Connections to each server", "8" },
    { "pipeline", 0, 0, G_OPTION_ARG_INT, &pipeline, "Most commands in flight on each", "64" },
    { "milliseconds", 0, 0, G_OPTION_ARG_INT, &milliseconds, "Length of a round", "20" },
    { "rounds", 0, 0, G_OPTION_ARG_INT, &rounds, "Rounds for each row and server", "3" },
    { "only", 0, 0, G_OPTION_ARG_STRING, &only, "Families or rows to time", "REGEX" },
    { 0 },
  };
  g_autoptr (GArray) ratios = g_array_new (FALSE, FALSE, sizeof (double));
  int count = loads_parse_options (entries, &argc, &argv);
  TestGrammar *grammar = test_grammar_load (ROWS_PATH);

  g_print (" ratio  nanoseconds a command, for each server in the order given\n");
  for (guint i = 0; i < grammar->names->len; i++)
    time_family (argv + 1, count, grammar, grammar->names->pdata[i], ratios);
  if (ratios->len > 0)
    summarise (ratios);
  test_grammar_free (grammar);
  return EXIT_SUCCESS;
}
