/* Times the rows of commands.txt on several servers in turn, and prints each one's processor time
 * for a command with the ratio to the best peer's; above 1, the first server is the faster. */

#include "base/words.h"
#include "protocol/resp.h"
#include "test-grammar.h"
#include "test-redis.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#define MOST_SERVERS 8
#define MOST_REQUEST_BYTES (16 << 20)

/* Each client's pipeline is cut so that its commands and replies take about this many bytes. */
#define PIPELINE_BYTES (256 << 10)

static int client_count = 8;
static int pipeline = 64;
static int milliseconds = 100;
static int rounds = 3;
static char *only = "";

typedef struct
{
  KgeBuffer bytes;
  GArray *ends;   /* Of each repetition of the row, as gsize. */
  guint commands; /* In one repetition. */
} Requests;

typedef struct
{
  GSocketConnection *connection;
  KgeSlice unsent;
  KgeBuffer input;
  gint64 elements_due;
} Client;

typedef struct
{
  TestRedis *redis;
  clockid_t clock;
  Client *clients;
  struct pollfd *polled;
  guint next; /* The repetition to send next. */
  gsize received;
} Server;

static void
server_start (Server *server, const char *program)
{
  g_autoptr (GSocketClient) connector = g_socket_client_new ();

  g_setenv ("KEYGLASS_TEST_REDIS", program, TRUE);
  server->redis = test_redis_start (NULL);
  clock_getcpuclockid (strtol (g_subprocess_get_identifier (server->redis->process), NULL, 10),
                       &server->clock);
  server->clients = g_new0 (Client, client_count);
  server->polled = g_new0 (struct pollfd, client_count);
  g_socket_client_set_enable_proxy (connector, FALSE);
  for (int i = 0; i < client_count; i++)
    {
      GSocketConnection *connection =
          g_socket_client_connect_to_host (connector, "127.0.0.1", server->redis->port, NULL, NULL);
      GSocket *socket = g_socket_connection_get_socket (connection);

      g_socket_set_option (socket, IPPROTO_TCP, TCP_NODELAY, 1, NULL);
      server->clients[i].connection = connection;
      server->polled[i].fd = g_socket_get_fd (socket);
    }
}

static void
server_stop (Server *server)
{
  for (int i = 0; i < client_count; i++)
    {
      g_object_unref (server->clients[i].connection);
      kge_buffer_clear (&server->clients[i].input);
    }
  g_free (server->clients);
  g_free (server->polled);
  test_redis_free (server->redis);
}

static void
count_replies (Client *client)
{
  const char *end = client->input.data + client->input.length;
  const char *at = client->input.data;
  const char *line_end;

  while ((line_end = memchr (at, '\n', end - at)) != NULL)
    {
      gint64 number = -1;

      if (*at == '-')
        g_error ("%.*s", (int) (line_end - at), at);
      if (*at == '$' || *at == '*')
        kge_parse_integer (KGE_SLICE (at + 1, line_end - at - 2), &number);
      if (*at == '$' && number >= 0 && (line_end += number + 2) >= end)
        break;
      client->elements_due += (*at == '*' ? MAX (number, 0) : 0) - 1;
      at = line_end + 1;
    }
  kge_buffer_consume (&client->input, at - client->input.data);
}

static void
transfer (Server *server, int index)
{
  struct pollfd *polled = &server->polled[index];
  Client *client = &server->clients[index];
  gssize count = client->unsent.length > 0
                     ? send (polled->fd, client->unsent.data, client->unsent.length, 0)
                     : 0;

  if (count > 0)
    client->unsent = KGE_SLICE (client->unsent.data + count, client->unsent.length - count);
  if (polled->revents & (POLLIN | POLLHUP))
    {
      count = recv (polled->fd, kge_buffer_reserve (&client->input, 65536), 65536, 0);
      if (count <= 0)
        g_error ("%s hung up", server->redis->argv[0]);
      client->input.length += count;
      server->received += count;
      count_replies (client);
    }
  polled->events = POLLIN | (client->unsent.length > 0 ? POLLOUT : 0);
  polled->revents = 0;
}

/* Returns the number of commands. */
static guint
load_client (Server *server, Client *client, const Requests *requests, guint depth)
{
  const gsize *ends = (const gsize *) requests->ends->data;
  guint first = server->next % requests->ends->len;
  guint count = MIN (depth, requests->ends->len - first);
  gsize start = first > 0 ? ends[first - 1] : 0;

  server->next = first + count;
  client->unsent = KGE_SLICE (requests->bytes.data + start, ends[first + count - 1] - start);
  client->elements_due = count * requests->commands;
  return client->elements_due;
}

static double
processor_time (const Server *server)
{
  struct timespec time;

  clock_gettime (server->clock, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

/* Keeps @clients busy for @duration, or sends one pipeline each. Returns nanoseconds a command. */
static double
drive (Server *server, const Requests *requests, int clients, guint depth, int duration)
{
  gint64 end = g_get_monotonic_time () + duration * 1000;
  double start = processor_time (server);
  gboolean more = TRUE;
  gsize commands = 0;

  for (int busy = 1; busy > 0; more = g_get_monotonic_time () < end)
    {
      busy = 0;
      for (int i = 0; i < clients; i++)
        {
          Client *client = &server->clients[i];

          if (server->polled[i].revents != 0)
            transfer (server, i);
          if (client->elements_due == 0 && more)
            {
              commands += load_client (server, client, requests, depth);
              transfer (server, i);
            }
          busy += client->elements_due > 0;
        }
      if (busy > 0)
        poll (server->polled, clients, -1);
    }
  return (processor_time (server) - start) / commands;
}

static void
requests_clear (Requests *requests)
{
  kge_buffer_clear (&requests->bytes);
  g_array_unref (requests->ends);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Requests, requests_clear)

static Requests
make_requests (TestGrammar *grammar, const char *pattern, guint most)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  Requests requests = { .ends = g_array_new (FALSE, FALSE, sizeof (gsize)) };

  while (requests.ends->len < most && requests.bytes.length < MOST_REQUEST_BYTES)
    {
      g_auto (GStrv) lines = test_grammar_expand (grammar, random, pattern);

      for (requests.commands = 0; lines[requests.commands] != NULL; requests.commands++)
        {
          gsize count;
          g_autofree KgeSlice *words =
              kge_split_words (kge_slice_of (lines[requests.commands]), &count);

          kge_resp_command (&requests.bytes, count, words);
        }
      g_array_append_val (requests.ends, requests.bytes.length);
    }
  return requests;
}

/* The best of the rounds counts, since other work on the machine only ever adds time. */
static void
time_row (Server *servers, int count, TestGrammar *grammar, const char *pattern)
{
  /* Rows over a million keys need enough variety to miss the caches. */
  g_auto (Requests) requests =
      make_requests (grammar, pattern, strstr (pattern, "<m>") != NULL ? 1 << 19 : 1 << 15);
  double costs[MOST_SERVERS];
  double best_peer = G_MAXDOUBLE;
  double slowest = 0;
  guint depth;

  for (int i = 0; i < count; i++)
    {
      double cost;

      servers[i].received = 0;
      cost = drive (&servers[i], &requests, 1, 1, 0);
      slowest = MAX (slowest, cost);
      costs[i] = G_MAXDOUBLE;
    }
  depth = PIPELINE_BYTES / (servers[0].received + requests.bytes.length / requests.ends->len);
  depth = CLAMP (MIN (depth, 2e7 / slowest / requests.commands), 1,
                 MAX (pipeline / requests.commands, 1));

  for (int round = 0; round < rounds * count; round++)
    {
      double cost = drive (&servers[round % count], &requests, client_count, depth, milliseconds);

      costs[round % count] = MIN (costs[round % count], cost);
    }
  for (int i = 1; i < count; i++)
    best_peer = MIN (best_peer, costs[i]);
  g_print ("%6.2f", best_peer / costs[0]);
  for (int i = 0; i < count; i++)
    g_print (" %10.0f", costs[i]);
  g_print ("  %.100s\n", pattern);
}

static void
time_family (Server *servers, int count, TestGrammar *grammar, const char *name)
{
  g_autofree char *filling = g_strdup_printf ("FLUSHALL ; EVAL \"<fill-%s>\" 0", name);
  g_auto (Requests) fill = make_requests (grammar, filling, 1);
  GPtrArray *patterns = g_hash_table_lookup (grammar->families, name);
  gboolean filled = FALSE;

  for (guint row = 0; row < patterns->len; row++)
    {
      const TestPattern *pattern = patterns->pdata[row];

      if (!g_regex_match_simple (only, name, 0, 0)
          && !g_regex_match_simple (only, pattern->text, 0, 0))
        continue;
      for (int i = 0; i < count && !filled; i++)
        drive (&servers[i], &fill, 1, 1, 0);
      filled = TRUE;
      time_row (servers, count, grammar, pattern->text);
    }
}

static gboolean
parse_options (int *argc, char ***argv)
{
  const GOptionEntry entries[] = {
    { "clients", 0, 0, G_OPTION_ARG_INT, &client_count, "Connections to each server", "8" },
    { "pipeline", 0, 0, G_OPTION_ARG_INT, &pipeline, "Most commands in flight on each", "64" },
    { "milliseconds", 0, 0, G_OPTION_ARG_INT, &milliseconds, "Length of a round", "100" },
    { "rounds", 0, 0, G_OPTION_ARG_INT, &rounds, "Rounds for each row and server", "3" },
    { "only", 0, 0, G_OPTION_ARG_STRING, &only, "Families or rows to time", "REGEX" },
    { 0 },
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("SERVER PEER [PEER…]");
  g_autofree char *help = NULL;

  g_option_context_add_main_entries (context, entries, NULL);
  if (g_option_context_parse (context, argc, argv, NULL) && *argc >= 3 && *argc <= MOST_SERVERS + 1
      && MIN (client_count, rounds) > 0)
    return TRUE;
  help = g_option_context_get_help (context, TRUE, NULL);
  g_printerr ("%s", help);
  return FALSE;
}

int
main (int argc, char **argv)
{
  Server servers[MOST_SERVERS] = { 0 };
  TestGrammar *grammar;
  struct rlimit files;

  if (!parse_options (&argc, &argv))
    return EXIT_FAILURE;
  getrlimit (RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit (RLIMIT_NOFILE, &files);

  grammar = test_grammar_load (ROWS_PATH);
  for (int i = 1; i < argc; i++)
    server_start (&servers[i - 1], argv[i]);
  g_print (" ratio  nanoseconds a command, for each server in the order given\n");
  for (guint i = 0; i < grammar->names->len; i++)
    time_family (servers, argc - 1, grammar, grammar->names->pdata[i]);
  for (int i = 1; i < argc; i++)
    server_stop (&servers[i - 1]);
  test_grammar_free (grammar);
  return EXIT_SUCCESS;
}
