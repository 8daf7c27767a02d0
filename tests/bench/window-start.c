/* The real program, in a process of its own: how soon it is usable, and what it costs at rest. */

#include "window-scene.h"

#define SETTLING_SECONDS 2

/* One whole period of the check on a remote server. */
#define IDLE_SECONDS 5

typedef struct
{
  guint64 nanoseconds;
  guint64 n_wakes;
} Usage;

/* The kernel's account of each thread: its time on a processor, and how often it was put there. */
static Usage
measure_usage (const char *process)
{
  g_autofree char *threads = g_build_filename ("/proc", process, "task", NULL);
  g_autoptr (GDir) folder = g_dir_open (threads, 0, NULL);
  Usage usage = { 0 };

  for (const char *thread; (thread = g_dir_read_name (folder)) != NULL;)
    {
      g_autofree char *path = g_build_filename (threads, thread, "schedstat", NULL);
      g_autofree char *text = NULL;

      if (g_file_get_contents (path, &text, NULL, NULL))
        {
          usage.nanoseconds += g_ascii_strtoull (text, NULL, 10);
          usage.n_wakes += g_ascii_strtoull (strrchr (text, ' '), NULL, 10);
        }
    }
  return usage;
}

static void
judge_rest (const char *process)
{
  Usage before, after;

  g_usleep (SETTLING_SECONDS * G_USEC_PER_SEC);
  before = measure_usage (process);
  g_usleep (IDLE_SECONDS * G_USEC_PER_SEC);
  after = measure_usage (process);
  stopwatch_judge ("memory", scene_get_peak_memory (process), "MB", 80);
  stopwatch_judge ("idle, share of a core",
                   (double) (after.nanoseconds - before.nanoseconds) / IDLE_SECONDS / 1e7, "%",
                   0.1);
  stopwatch_judge ("idle, wake-ups a second",
                   (double) (after.n_wakes - before.n_wakes) / IDLE_SECONDS, "", 1);
}

static gboolean
shows_window (GSubprocess *process)
{
  g_autofree char *windows = test_shell ("/", "xdotool search --onlyvisible --pid %s || true",
                                         g_subprocess_get_identifier (process));

  return *windows != '\0';
}

/* Until the window is on the screen, and the server at @port has been sent @command. */
static void
time_program (const char *work, const char *const *argv, guint16 port, const char *command)
{
  gint64 start = g_get_monotonic_time ();
  GSubprocess *process = test_process_start (argv);

  g_assert_true (test_process_wait_for_port (process, port));
  test_wait_until (test_node_says (port, NULL, "INFO commandstats", command)
                   && shows_window (process));
  g_print ("%s\n", work);
  stopwatch_judge ("time", (double) (g_get_monotonic_time () - start) / 1000, "ms", 500);
  judge_rest (g_subprocess_get_identifier (process));
  test_process_end (process);
}

gboolean
scene_time_start (Scene *self, const char *kind)
{
  g_autofree char *url = g_strdup_printf ("redis://127.0.0.1:%u", self->redis->port);
  guint16 port = test_free_port ();
  g_autofree char *number = g_strdup_printf ("%u", port);

  /* A key's tab covers the Overview, which reads its figures each second while it is in sight. */
  test_run (self->database, "HSET first a 1");
  if (g_str_equal (kind, "remote"))
    time_program ("Start, connect and open a key",
                  (const char *[]){ self->program, url, "--key", "first", NULL }, self->redis->port,
                  "cmdstat_hscan");
  else if (g_str_equal (kind, "local"))
    time_program (
        "Start with a local server",
        (const char *[]){ self->program, "--local", "--port", number, "--key", "first", NULL },
        port, "cmdstat_scan");
  else
    return FALSE;
  return TRUE;
}
