/* Keeps the window's own server under a steady load for a long time: a thousand clients, readers
 * that stall, snapshots, rewrites and eviction. Memory must stay level, and every acknowledged
 * write must be there, also after the window has been killed. */

#include "keyglass-engine.h"
#include "load.h"
#include "test-ui.h"

#define WRITERS 960
#define STALLERS 40
#define WRITERS_A_ROUND 48
#define ROUND_MS 50
#define LEDGER_FIELDS 100000
#define JOURNAL_LENGTH 20
#define CACHE_VALUE_SIZE 700
#define SAMPLE_SECONDS 5
#define SAVE_SECONDS 45
#define MOST_GROWTH 1.1

/* Only what has a TTL is evicted, so the counters must stay. */
#define SETTINGS                                                                                   \
  "CONFIG SET maxmemory 48mb maxmemory-policy volatile-lru auto-aof-rewrite-min-size 16mb "        \
  "client-output-buffer-limit 'normal 1mb 0 0 pubsub 256kb 0 0'"

typedef struct
{
  TestRedis window;
  Server *admin;
  Server *writers[WRITERS];
  guint64 counts[WRITERS];
  Server *stallers[STALLERS];
  guint64 rounds;
  GArray *memory; /* In mebibytes, as double. */
} Soak;

static Server *
connect_client (Soak *soak)
{
  Server *client = g_new (Server, 1);

  *client = (Server){ &soak->window, TRUE, .input = g_string_new (NULL) };
  server_reconnect (client);
  return client;
}

static void
free_client (Server *client)
{
  g_object_unref (client->socket);
  g_string_free (client->input, TRUE);
  g_free (client);
}

static void
send_text (Server *client, const char *text)
{
  g_assert_cmpint (g_socket_send (client->socket, text, strlen (text), NULL, NULL), ==,
                   strlen (text));
}

static void
send_writes (Soak *soak, guint writer)
{
  g_autofree char *filler = g_strnfill (CACHE_VALUE_SIZE, 'a' + writer % 26);
  g_autofree char *commands = g_strdup_printf (
      "INCR count:%u\r\nHINCRBY ledger writer:%u 1\r\n"
      "MULTI\r\nLPUSH journal:%u %" G_GUINT64_FORMAT "\r\nLTRIM journal:%u 0 %d\r\nEXEC\r\n"
      "SET cache:%u %s EX %d\r\n",
      writer, writer, writer, ++soak->counts[writer], writer, JOURNAL_LENGTH - 1, g_random_int (),
      filler, writer % 4 == 0 ? 20 : 3600);

  send_text (soak->writers[writer], commands);
}

static void
check_replies (Soak *soak, guint writer)
{
  guint64 count = soak->counts[writer];
  g_autoptr (GString) replies = g_string_new (NULL);
  g_autofree char *expected = g_strdup_printf (":%" G_GUINT64_FORMAT "\r\n:%" G_GUINT64_FORMAT
                                               "\r\n+OK\r\n+QUEUED\r\n+QUEUED\r\n"
                                               "*2\r\n:%d\r\n+OK\r\n+OK\r\n",
                                               count, count, (int) MIN (count, JOURNAL_LENGTH + 1));

  for (int i = 0; i < 7; i++)
    {
      g_autoptr (GString) reply = server_receive (soak->writers[writer]);

      g_assert_nonnull (reply);
      g_string_append (replies, reply->str);
    }
  g_assert_cmpstr (replies->str, ==, expected);
}

/* Half subscribe and half ask for a large value. None reads, and each returns once cut off. */
static void
stall (Soak *soak, guint index)
{
  const char *command = index % 2 == 0 ? "SUBSCRIBE news\r\n" : "GET page\r\n";
  Server **staller = &soak->stallers[index];

  if (*staller != NULL
      && g_socket_send ((*staller)->socket, command, strlen (command), NULL, NULL) < 0)
    g_clear_pointer (staller, free_client);
  if (*staller == NULL)
    *staller = connect_client (soak);
}

static void
run_round (Soak *soak)
{
  g_autofree char *news = g_strnfill (4000, 'n');
  guint first = soak->rounds * WRITERS_A_ROUND % WRITERS;

  for (guint i = 0; i < WRITERS_A_ROUND; i++)
    send_writes (soak, first + i);
  for (guint i = 0; i < WRITERS_A_ROUND; i++)
    check_replies (soak, first + i);
  stall (soak, soak->rounds++ % STALLERS);
  g_free (server_ask (soak->admin, "PUBLISH news %s", news));
}

static void
check_data (Soak *soak, Server *server)
{
  for (guint i = 0; i < WRITERS; i++)
    {
      g_autofree char *expected = g_strdup_printf (":%" G_GUINT64_FORMAT "\r\n", soak->counts[i]);
      g_autofree char *actual =
          server_ask (server,
                      "EVAL \"local count = redis.call('get', 'count:%u') "
                      "return count == redis.call('hget', 'ledger', 'writer:%u') "
                      "and count == redis.call('lindex', 'journal:%u', 0) and tonumber(count)\" 0",
                      i, i, i);

      g_assert_cmpstr (actual, ==, expected);
    }
}

static void
start (Soak *soak, const char *program, guint16 port)
{
  g_autofree char *number = g_strdup_printf ("%u", port);

  soak->window.port = port;
  soak->window.process =
      test_process_start ((const char *[]){ program, "--local", "--port", number, NULL });
  g_assert_true (test_process_wait_for_port (soak->window.process, port));
  soak->admin = connect_client (soak);
  server_await (soak->admin, "CLIENT LIST", "*name=keyglass*");
  assert_answers (soak->admin, SETTINGS, "+OK\r\n");
  assert_answers (soak->admin, "SETRANGE page 100000 x", ":*");
  assert_answers (
      soak->admin,
      "EVAL \"for i = 1, " G_STRINGIFY (LEDGER_FIELDS) " do "
                                                       "redis.call('hset', 'ledger', i, i) end\" 0",
      "$-1\r\n");
  for (guint i = 0; i < WRITERS; i++)
    soak->writers[i] = connect_client (soak);
}

static void
print_row (Soak *soak, int seconds)
{
  static const char *const fields[] = {
    "connected_clients", "evicted_keys", "expired_keys",
    "rdb_saves",         "aof_rewrites", "client_output_buffer_limit_disconnections"
  };

  g_print ("%7d %9.1f %9.1f", seconds, process_memory (soak->admin),
           process_time (soak->admin) / 1e9);
  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++)
    g_print (" %9" G_GINT64_FORMAT, server_stat (soak->admin, fields[i]));
  g_print ("\n");
}

static void
run (Soak *soak, int duration)
{
  gint64 started = g_get_monotonic_time ();

  g_print (
      "seconds       MiB     CPU s   clients   evicted   expired     saves  rewrites   cut off\n");
  for (int seconds = SAMPLE_SECONDS; seconds <= duration; seconds += SAMPLE_SECONDS)
    {
      double memory;

      while (milliseconds_since (started) < seconds * 1000.0)
        {
          gint64 next = g_get_monotonic_time () + ROUND_MS * G_TIME_SPAN_MILLISECOND;

          run_round (soak);
          g_usleep (MAX (next - g_get_monotonic_time (), 0));
        }
      memory = process_memory (soak->admin);
      g_array_append_val (soak->memory, memory);
      if (seconds % SAVE_SECONDS == 0)
        g_free (server_ask (soak->admin, "BGSAVE SCHEDULE"));
      if (seconds % 60 == 0)
        print_row (soak, seconds);
    }
}

/* The first quarter fills the cache. */
static gboolean
has_level_memory (GArray *memory)
{
  guint quarter = memory->len / 4;
  double early = median_of (&g_array_index (memory, double, quarter), quarter);
  double late = median_of (&g_array_index (memory, double, memory->len - quarter), quarter);

  g_print ("Median memory: %.1f MiB in the second quarter, %.1f MiB in the last.\n", early, late);
  return late <= early * MOST_GROWTH;
}

static void
check_after_kill (Soak *soak)
{
  g_autofree char *reply = server_ask (soak->admin, "CONFIG GET dir");
  g_auto (GStrv) lines = g_strsplit (reply, "\r\n", 0);
  g_autoptr (Server) successor = NULL;

  check_data (soak, soak->admin);
  test_process_end (soak->window.process);
  successor = server_start (NULL, "--appendonly yes --dir '%s'", lines[4]);
  check_data (soak, successor);
  g_print ("All %" G_GUINT64_FORMAT " sets of writes are there, before a kill and after it.\n",
           soak->rounds * WRITERS_A_ROUND);
}

int
main (int argc, char **argv)
{
  Soak soak = { .memory = g_array_new (FALSE, FALSE, sizeof (double)) };
  gint64 minutes = 20;
  gboolean is_level;

  test_ui_init (&argc, &argv);
  if (argc > 2 || (argc == 2 && !g_ascii_string_to_signed (argv[1], 10, 1, 10000, &minutes, NULL)))
    g_error ("Usage: bench-soak [MINUTES]");
  kge_raise_file_limit ();
  start (&soak, WINDOW_PATH, test_free_port ());
  run (&soak, minutes * 60);
  is_level = has_level_memory (soak.memory);
  check_after_kill (&soak);
  test_ui_end ();
  return !is_level;
}
