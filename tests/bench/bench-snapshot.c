/* What a snapshot costs the clients that keep writing: memory, and the wait for a reply.
 *
 *   bench-snapshot [--keys N] SERVER...
 *
 * The first row of each server has no snapshot, and shows the machine's own noise. */

#include "protocol/resp.h"
#include "server-process.h"

#include <stdio.h>

#define FILL_BATCH 1000
#define WRITE_BATCH 16
#define QUIET_MICROSECONDS (2 * G_USEC_PER_SEC)
#define VALUE "0123456789abcdef0123456789abcdef"

typedef struct
{
  Server connection;
  GArray *waits; /* Microseconds, for each batch. */
  int is_done;
} Writer;

static int key_count = 5000000;

/* With @first below 0, the keys are random. */
static void
set_keys (Server *server, int first, int count)
{
  g_auto (KgeBuffer) request = { 0 };
  char replies[FILL_BATCH * 5];
  gssize moved;

  for (int i = 0; i < count; i++)
    {
      char key[32];

      g_snprintf (key, sizeof key, "key:%d",
                  first < 0 ? g_random_int_range (0, key_count) : first + i);
      kge_resp_command (
          &request, 3,
          (KgeSlice[]){ KGE_LITERAL ("SET"), kge_slice_of (key), KGE_LITERAL (VALUE) });
    }
  for (gsize done = 0; done < request.length; done += moved)
    if ((moved =
             g_socket_send (server->socket, request.data + done, request.length - done, NULL, NULL))
        <= 0)
      g_error ("The server has gone");
  for (gssize left = (gssize) count * 5; left > 0; left -= moved)
    if ((moved = g_socket_receive (server->socket, replies, left, NULL, NULL)) <= 0
        || memchr (replies, '-', moved) != NULL)
      g_error ("The server has refused a write");
}

static void *
keep_writing (void *data)
{
  Writer *writer = data;

  while (!g_atomic_int_get (&writer->is_done))
    {
      gint64 start = g_get_monotonic_time ();
      gint64 wait;

      set_keys (&writer->connection, -1, WRITE_BATCH);
      wait = g_get_monotonic_time () - start;
      g_array_append_val (writer->waits, wait);
    }
  return NULL;
}

static double
read_kilobytes (const char *pid, const char *file, const char *label)
{
  g_autofree char *path = g_build_filename ("/proc", pid, file, NULL);
  g_autofree char *text = NULL;
  const char *line = g_file_get_contents (path, &text, NULL, NULL) ? strstr (text, label) : NULL;

  return line != NULL ? g_ascii_strtod (line + strlen (label), NULL) : 0;
}

/* With what a forked child no longer shares. */
static double
measure_memory (Server *server)
{
  const char *pid = g_subprocess_get_identifier (server->process->process);
  g_autofree char *path = g_build_filename ("/proc", pid, "task", pid, "children", NULL);
  g_autofree char *child = NULL;
  double own = read_kilobytes (pid, "status", "VmRSS:");

  if (!g_file_get_contents (path, &child, NULL, NULL) || *g_strchomp (child) == '\0')
    return own;
  return own + read_kilobytes (child, "smaps_rollup", "Private_Dirty:");
}

static gboolean
is_working (Server *server)
{
  g_autofree char *info = server_ask (server, "INFO persistence");

  return strstr (info, "_in_progress:1") != NULL;
}

static int
compare_waits (const void *a, const void *b)
{
  return (*(const gint64 *) a > *(const gint64 *) b) - (*(const gint64 *) a < *(const gint64 *) b);
}

static void
measure (Server *server, const char *name, const char *command)
{
  Writer writer = { { server->process, .input = g_string_new (NULL) },
                    g_array_new (FALSE, FALSE, sizeof (gint64)) };
  double before = measure_memory (server);
  double peak = before;
  gint64 start = g_get_monotonic_time ();
  GThread *thread;
  gint64 *waits;
  double seconds;

  server_reconnect (&writer.connection);
  thread = g_thread_new ("writer", keep_writing, &writer);
  if (command != NULL)
    assert_answers (server, command, "+*");
  do
    {
      g_usleep (20 * G_TIME_SPAN_MILLISECOND);
      peak = MAX (measure_memory (server), peak);
    }
  while (command != NULL ? is_working (server)
                         : g_get_monotonic_time () < start + QUIET_MICROSECONDS);
  g_atomic_int_set (&writer.is_done, TRUE);
  g_thread_join (thread);

  seconds = (double) (g_get_monotonic_time () - start) / G_USEC_PER_SEC;
  g_array_sort (writer.waits, compare_waits);
  waits = (gint64 *) writer.waits->data;
  printf ("%-16s %-13s %7.2f %9.0f %8.0f %7.1f %9.2f %10.2f\n", name,
          command != NULL ? command : "none", seconds, writer.waits->len * WRITE_BATCH / seconds,
          before / 1024, (peak / before - 1) * 100,
          waits[(gsize) (writer.waits->len * 0.999)] / 1000.0,
          waits[writer.waits->len - 1] / 1000.0);
  g_array_unref (writer.waits);
  g_object_unref (writer.connection.socket);
  g_string_free (writer.connection.input, TRUE);
}

static void
measure_server (const char *program)
{
  g_autoptr (Server) server = server_start (program, "--auto-aof-rewrite-percentage 0");
  g_autofree char *name = g_path_get_basename (program);

  for (int first = 0; first < key_count; first += FILL_BATCH)
    set_keys (server, first, MIN (FILL_BATCH, key_count - first));
  measure (server, name, NULL);
  measure (server, name, "BGSAVE");
  assert_answers (server, "CONFIG SET appendonly yes", "+OK\r\n");
  while (is_working (server))
    g_usleep (20 * G_TIME_SPAN_MILLISECOND);
  measure (server, name, "BGREWRITEAOF");
}

int
main (int argc, char **argv)
{
  const GOptionEntry entries[] = {
    { "keys", 0, 0, G_OPTION_ARG_INT, &key_count, "How many keys", "N" }, { 0 }
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("SERVER...");

  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse (context, &argc, &argv, NULL) || argc < 2 || key_count < 1)
    {
      g_printerr ("usage: bench-snapshot [--keys N] SERVER...\n");
      return 2;
    }
  printf ("%-16s %-13s %7s %9s %8s %7s %9s %10s\n", "server", "work", "seconds", "writes/s", "MiB",
          "extra %", "p99.9 ms", "longest ms");
  for (int i = 1; i < argc; i++)
    measure_server (argv[i]);
  return 0;
}
