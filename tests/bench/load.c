#include "load.h"

#include "base/words.h"
#include "protocol/resp.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define SERVER_CORE 0
#define LOAD_CORE 1
#define READ_SIZE (256 << 10)
#define MOST_BYSTANDERS 1000

struct LoadClient
{
  GSocketConnection *connection;
  int socket;
  gboolean is_bystander;
  gboolean waits_to_send;
  KgeSlice unsent;
  KgeBuffer unfinished; /* The start of a line. */
  gsize bulk_left;
  gint64 elements_due;
};

Requests
requests_new (void)
{
  return (Requests){ .ends = g_array_new (FALSE, FALSE, sizeof (gsize)) };
}

void
requests_add (Requests *requests, const char *line)
{
  gsize count;
  g_autofree KgeSlice *words = kge_split_words (kge_slice_of (line), &count);

  kge_resp_command (&requests->bytes, count, words);
}

void
requests_end_group (Requests *requests, guint commands)
{
  requests->commands = commands;
  g_array_append_val (requests->ends, requests->bytes.length);
}

void
requests_clear (Requests *requests)
{
  kge_buffer_clear (&requests->bytes);
  g_array_unref (requests->ends);
}

/* A process that is started meanwhile stays there. */
static void
move_to_core (int core)
{
  cpu_set_t cores;

  CPU_ZERO (&cores);
  CPU_SET (core, &cores);
  if (sched_setaffinity (0, sizeof cores, &cores) != 0)
    g_error ("The benchmarks need two cores");
}

static void
watch (Load *load, LoadClient *client, int operation)
{
  struct epoll_event event = { EPOLLIN | (client->waits_to_send ? EPOLLOUT : 0), { client } };

  epoll_ctl (load->poller, operation, client->socket, &event);
}

static void
connect_client (Load *load, LoadClient *client)
{
  g_autoptr (GSocketClient) connector = g_socket_client_new ();
  GSocket *socket;

  g_socket_client_set_enable_proxy (connector, FALSE);
  client->connection = g_socket_client_connect_to_host (connector, "127.0.0.1",
                                                        load->server->process->port, NULL, NULL);
  socket = g_socket_connection_get_socket (client->connection);
  g_socket_set_option (socket, IPPROTO_TCP, TCP_NODELAY, 1, NULL);
  client->socket = g_socket_get_fd (socket);
  watch (load, client, EPOLL_CTL_ADD);
}

static void
free_bystander (void *client)
{
  g_object_unref (((LoadClient *) client)->connection);
  g_free (client);
}

void
load_start (Load *load, const char *program, int client_count)
{
  struct rlimit files;

  getrlimit (RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit (RLIMIT_NOFILE, &files);

  move_to_core (SERVER_CORE);
  *load = (Load){ server_start (program, "--maxclients %d", client_count + MOST_BYSTANDERS),
                  g_new0 (LoadClient, client_count),
                  client_count,
                  client_count,
                  epoll_create1 (EPOLL_CLOEXEC),
                  g_ptr_array_new_with_free_func (free_bystander) };
  move_to_core (LOAD_CORE);
  for (int i = 0; i < client_count; i++)
    connect_client (load, &load->clients[i]);
}

void
load_add_bystanders (Load *load, const Requests *requests)
{
  for (gsize i = 0, start = 0; i < requests->ends->len; i++)
    {
      LoadClient *client = g_new0 (LoadClient, 1);
      gsize end = g_array_index (requests->ends, gsize, i);

      client->is_bystander = TRUE;
      connect_client (load, client);
      send (client->socket, requests->bytes.data + start, end - start, 0);
      g_ptr_array_add (load->bystanders, client);
      start = end;
    }
  assert_answers (load->server, "PING", "+PONG*");
}

void
load_add_replica (Load *load)
{
  assert_answers (load->server, "CONFIG SET repl-diskless-sync-delay 0", "+OK*");
  load->replica = server_start (load->server->process->argv[0], "--replicaof 127.0.0.1 %d",
                                load->server->process->port);
  server_await (load->replica, "INFO replication", "*master_link_status:up*");

  /* Valkey sends its replica nothing for up to a second after the sync. */
  assert_answers (load->server, "SET replicated yes", "+OK*");
  server_await (load->replica, "GET replicated", "$3*");
}

void
load_stop (Load *load)
{
  for (int i = 0; i < load->client_count; i++)
    {
      g_object_unref (load->clients[i].connection);
      kge_buffer_clear (&load->clients[i].unfinished);
    }
  g_free (load->clients);
  g_ptr_array_unref (load->bystanders);
  g_clear_pointer (&load->replica, server_free);
  close (load->poller);
  server_free (load->server);
}

void
load_restart (Load *load)
{
  move_to_core (SERVER_CORE);
  test_redis_restart (load->server->process);
  move_to_core (LOAD_CORE);
  server_reconnect (load->server);
  server_await (load->server, "DBSIZE", ":*");
}

/* Returns where the last, unfinished line starts. */
static const char *
count_replies (LoadClient *client, const char *at, const char *end)
{
  for (;;)
    {
      gsize skipped = MIN (client->bulk_left, (gsize) (end - at));
      const char *line_end = at += skipped;
      gint64 number = -1;

      client->bulk_left -= skipped;
      client->elements_due -= skipped > 0 && client->bulk_left == 0;
      while (line_end < end && *line_end != '\n')
        line_end++;
      if (line_end == end)
        return at;
      if (*at == '-')
        g_error ("%.*s", (int) (line_end - at), at);
      if (*at == '$' || *at == '*')
        kge_parse_integer (KGE_SLICE (at + 1, line_end - at - 2), &number);
      if (*at == '$' && number >= 0)
        client->bulk_left = number + 2;
      else
        client->elements_due += MAX (number, 0) - 1;
      at = line_end + 1;
    }
}

static void
receive (Load *load, LoadClient *client)
{
  char input[READ_SIZE];
  gsize kept = client->unfinished.length;
  gssize count = recv (client->socket, input + kept, sizeof input - kept, 0);
  const char *rest;

  if (count <= 0)
    g_error ("%s hung up", load->server->process->argv[0]);
  if (client->is_bystander)
    return;
  load->received += count;
  kge_copy (input, client->unfinished.data, kept);
  rest = count_replies (client, input, input + kept + count);
  client->unfinished.length = 0;
  kge_buffer_append (&client->unfinished, KGE_SLICE (rest, input + kept + count - rest));
}

static void
send_more (Load *load, LoadClient *client)
{
  gssize count = send (client->socket, client->unsent.data, client->unsent.length, 0);

  if (count > 0)
    client->unsent = KGE_SLICE (client->unsent.data + count, client->unsent.length - count);
  if (client->waits_to_send == (client->unsent.length > 0))
    return;
  client->waits_to_send = client->unsent.length > 0;
  watch (load, client, EPOLL_CTL_MOD);
}

/* Returns the number of groups. */
static gsize
send_groups (Load *load, LoadClient *client, const Requests *requests, gsize most)
{
  const gsize *ends = (const gsize *) requests->ends->data;
  gsize first = load->next % requests->ends->len;
  gsize count = MIN (most, requests->ends->len - first);
  gsize start = first > 0 ? ends[first - 1] : 0;

  if (count == 0)
    return 0;
  load->next = first + count;
  client->unsent = KGE_SLICE (requests->bytes.data + start, ends[first + count - 1] - start);
  client->elements_due = count * requests->commands;
  send_more (load, client);
  return count;
}

/* A server may still owe them messages when the last reply has come, and that is work too. */
static void
drain_bystanders (Load *load)
{
  struct epoll_event events[256];

  for (int count; (count = epoll_wait (load->poller, events, G_N_ELEMENTS (events), 2)) > 0;)
    for (int i = 0; i < count; i++)
      receive (load, events[i].data.ptr);
}

static double
drive (Load *load, const Requests *requests, guint depth, gsize most, gint64 deadline)
{
  double start = process_time (load->server);
  gboolean has_bystanders = FALSE;
  gsize sent = 0;
  int busy = 0;

  for (; busy < load->active_count && sent < most; busy++)
    sent += send_groups (load, &load->clients[busy], requests, MIN (depth, most - sent));
  while (busy > 0)
    {
      struct epoll_event events[256];
      int count = epoll_wait (load->poller, events, G_N_ELEMENTS (events), -1);

      if (g_get_monotonic_time () > deadline)
        most = sent;
      for (int i = 0; i < count; i++)
        {
          LoadClient *client = events[i].data.ptr;

          if (events[i].events & EPOLLOUT)
            send_more (load, client);
          if (events[i].events != EPOLLOUT)
            receive (load, client);
          has_bystanders |= client->is_bystander;
          if (client->is_bystander)
            continue;
          if (client->elements_due == 0)
            sent += send_groups (load, client, requests, MIN (depth, most - sent));
          busy -= client->elements_due == 0;
        }
    }
  if (has_bystanders)
    drain_bystanders (load);
  return (process_time (load->server) - start) / (double) (sent * requests->commands);
}

double
load_send (Load *load, const Requests *requests, guint depth, gsize count)
{
  load->next = 0;
  return drive (load, requests, depth, count, G_MAXINT64);
}

void
loads_compare (Load *loads,
               int count,
               const Requests *requests,
               guint depth,
               int rounds,
               int milliseconds,
               double *costs)
{
  g_autofree double *samples = g_new (double, (gsize) count *rounds);

  for (int round = 0; round < rounds; round++)
    for (int i = 0; i < count; i++)
      samples[i * rounds + round] =
          drive (&loads[i], requests, depth, G_MAXSIZE,
                 g_get_monotonic_time () + milliseconds * G_TIME_SPAN_MILLISECOND);
  for (int i = 0; i < count; i++)
    costs[i] = median_of (samples + (gsize) i * rounds, rounds);
}

int
loads_parse_options (const GOptionEntry *entries, int *argc, char ***argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new ("SERVER PEER [PEER...]");

  g_option_context_add_main_entries (context, entries, NULL);
  if (g_option_context_parse (context, argc, argv, NULL) && *argc >= 3
      && *argc <= LOAD_MOST_SERVERS + 1)
    return *argc - 1;
  g_printerr ("%s", g_option_context_get_help (context, TRUE, NULL));
  exit (EXIT_FAILURE);
}

static const char *
process_id (const Server *server)
{
  return g_subprocess_get_identifier (server->process->process);
}

double
process_time (const Server *server)
{
  struct timespec time;
  clockid_t clock;

  clock_getcpuclockid (strtol (process_id (server), NULL, 10), &clock);
  clock_gettime (clock, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

static double
read_mebibytes (const char *id, const char *file, const char *label)
{
  g_autofree char *path = g_build_filename ("/proc", id, file, NULL);
  g_autofree char *text = NULL;
  const char *line = g_file_get_contents (path, &text, NULL, NULL) ? strstr (text, label) : NULL;

  return line != NULL ? g_ascii_strtod (line + strlen (label), NULL) / 1024 : 0;
}

double
process_memory (const Server *server)
{
  const char *id = process_id (server);
  g_autofree char *path = g_build_filename ("/proc", id, "task", id, "children", NULL);
  g_autofree char *child = NULL;
  double own = read_mebibytes (id, "status", "VmRSS:");

  if (!g_file_get_contents (path, &child, NULL, NULL) || *g_strchomp (child) == '\0')
    return own;
  return own + read_mebibytes (child, "smaps_rollup", "Private_Dirty:");
}

double
milliseconds_since (gint64 start)
{
  return (double) (g_get_monotonic_time () - start) / 1000;
}

static int
compare_doubles (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

double
median_of (double *values, gsize count)
{
  qsort (values, count, sizeof *values, compare_doubles);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

double
ratio_to_best_peer (const double *costs, int count)
{
  double best = G_MAXDOUBLE;

  for (int i = 1; i < count; i++)
    best = MIN (best, costs[i]);
  return best / costs[0];
}
