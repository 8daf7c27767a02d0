/* Times the real window on a large database, beside redis-cli on the same server.
 *
 *   bench-window REDIS-CLI [KEYS]     redis-cli 7.2 or later; a million keys by default */

#include "stopwatch.h"
#include "test-node.h"
#include "test-window.h"

#include "browser/kg-browser.h"
#include "widgets/kg-format.h"

#include <stdio.h>

static const char *const prefixes[] = { "order", "product:sku", "user" };

typedef struct
{
  const char *cli;
  guint third; /* The number of keys under each prefix. */
  TestRedis *redis;
  KgDatabase *database;
} Bench;

/* The peak for @process, which is an ID or "self". */
static double
resident_mb (const char *process)
{
  g_autofree char *path = g_build_filename ("/proc", process, "status", NULL);
  g_autofree char *status = NULL;

  g_assert_true (g_file_get_contents (path, &status, NULL, NULL));
  return g_ascii_strtod (strstr (status, "VmHWM:") + strlen ("VmHWM:"), NULL) / 1000;
}

static double
time_cli (Bench *self, const char *work, const char *arguments)
{
  gint64 start = g_get_monotonic_time ();
  double elapsed;

  test_shell_run (self->redis->folder, "'%s' -p %u %s > /dev/null", self->cli, self->redis->port,
                  arguments);
  elapsed = (double) (g_get_monotonic_time () - start) / 1000;
  printf ("%-34s %8.0f ms\n", work, elapsed);
  return elapsed;
}

static void
append_request (GString *text, const KgRequest *request)
{
  g_string_append_printf (text, "*%u\r\n", kg_request_get_length (request));
  for (guint i = 0; i < kg_request_get_length (request); i++)
    {
      gsize size;
      const char *data = kg_request_get_argument (request, i, &size);

      g_string_append_printf (text, "$%zu\r\n", size);
      g_string_append (g_string_append_len (text, data, size), "\r\n");
    }
}

/* Adds @command for every key. With @payload, it is a RESTORE. */
static void
append_for_all (Bench *self, GString *text, const char *command, GBytes *payload)
{
  for (guint i = 0; i < 3 * self->third; i++)
    {
      g_autoptr (KgRequest) request = kg_request_new (command, NULL);
      g_autofree char *key = g_strdup_printf ("%s:%u", prefixes[i / self->third], i % self->third);

      kg_request_add_text (request, key);
      if (payload != NULL)
        {
          kg_request_add_integer (request, 0);
          kg_request_add_bytes (request, payload);
        }
      append_request (text, request);
    }
}

/* Times @commands, for every key and from a file made beforehand, and compares @ours with that. */
static void
compare_with_pipe (Bench *self, double ours, const char *const *commands)
{
  g_autofree char *path = g_build_filename (self->redis->folder, "commands", NULL);
  g_autoptr (KgReply) dump = test_query (self->database, "DUMP user:%u", self->third - 1);
  g_autoptr (GBytes) payload = kg_reply_dup_bytes (dump);
  g_autoptr (GString) text = g_string_new (NULL);

  for (; *commands != NULL; commands++)
    {
      gboolean restores = g_str_equal (*commands, "RESTORE");

      g_string_append (text, restores ? "SELECT 1\r\n" : "");
      append_for_all (self, text, *commands, restores ? payload : NULL);
    }
  g_assert_true (g_file_set_contents (path, text->str, text->len, NULL));
  printf ("  %.2f times that\n",
          ours / time_cli (self, "  the same by redis-cli --pipe", "--pipe < commands"));
}

static gboolean
shows_window (GSubprocess *process)
{
  g_autofree char *windows = test_shell ("/", "xdotool search --onlyvisible --pid %s || true",
                                         g_subprocess_get_identifier (process));

  return *windows != '\0';
}

/* The real program, until its window is on the screen and has asked for the value of a key. */
static void
time_starting (Bench *self, const char *program)
{
  g_autofree char *url = g_strdup_printf ("redis://127.0.0.1:%u", self->redis->port);
  GSubprocess *process;
  gint64 start;

  test_run (self->database, "HSET first a 1");
  start = g_get_monotonic_time ();
  process = test_process_start ((const char *[]){ program, url, "--key", "first", NULL });
  test_wait_until (test_node_says (self->redis->port, NULL, "INFO commandstats", "cmdstat_hscan")
                   && shows_window (process));
  printf ("%-34s %8.0f ms\n", "Start, connect and open a key",
          (double) (g_get_monotonic_time () - start) / 1000);
  g_usleep (G_USEC_PER_SEC);
  printf ("  %.0f MB a second later\n", resident_mb (g_subprocess_get_identifier (process)));
  test_process_end (process);
  test_run (self->database, "DEL first");
}

/* Waits on the one label, since searching the window would be part of the time. */
static void
wait_for_text (GtkWidget *label, const char *start)
{
  while (!g_str_has_prefix (gtk_label_get_text (GTK_LABEL (label)), start))
    g_main_context_iteration (NULL, TRUE);
}

static void
wait_for_jobs (TestWindow *window, gboolean running)
{
  KgBrowser *browser = KG_BROWSER (test_window_wait_for_browser (window));

  while (kg_browser_has_jobs (browser) != running)
    g_main_context_iteration (NULL, TRUE);
}

static void
time_browsing (TestWindow *window, GtkWidget *count_label, const char *all)
{
  GtkWidget *browser = test_window_wait_for_browser (window);
  GtkWidget *list = test_ui_find_type (browser, GTK_TYPE_LIST_VIEW);

  test_ui_wait_for (browser, "order");
  stopwatch_start ();
  test_ui_click (browser, "order");
  test_ui_wait_for (list, "3");
  stopwatch_report ("Open a folder of a third");

  stopwatch_start ();
  test_ui_type (browser, "Filter keys", "user:12345");
  test_ui_wait_until (strstr (gtk_label_get_text (GTK_LABEL (count_label)), "match") != NULL);
  stopwatch_report ("Filter by text");

  stopwatch_start ();
  test_ui_type (browser, "Filter keys", "");
  wait_for_text (count_label, all);
  stopwatch_report ("Clear the filter");
}

static void
time_copying (Bench *self, TestWindow *window)
{
  g_autoptr (KgDatabase) target = kg_database_new (kg_database_get_session (self->database), 1);
  double ours;

  gtk_widget_activate_action (test_window_wait_for_browser (window), "browser.copy-to-all", NULL);
  test_ui_type (NULL, "To Database", "1");
  stopwatch_start ();
  test_ui_click (NULL, "Copy");
  wait_for_jobs (window, TRUE);
  wait_for_jobs (window, FALSE);
  ours = stopwatch_report ("Copy all to another database");
  g_assert_cmpint (test_query_integer (target, "DBSIZE"), ==, 3 * self->third);
  test_run (target, "FLUSHDB");
  compare_with_pipe (self, ours,
                     (const char *[]){ "PTTL", "MEMORY USAGE", "DUMP", "RESTORE", NULL });
  test_run (target, "FLUSHDB");
}

static void
time_exporting (Bench *self, TestWindow *window)
{
  g_autofree char *path = g_build_filename (window->folder, "keys.jsonl", NULL);
  double ours;

  gtk_widget_activate_action (test_window_wait_for_browser (window), "browser.export-all", NULL);
  test_ui_click (NULL, "Export…");
  test_ui_choose_file (path);
  stopwatch_start ();
  wait_for_jobs (window, TRUE);
  wait_for_jobs (window, FALSE);
  ours = stopwatch_report ("Export all as JSON Lines");
  g_assert_true (g_file_test (path, G_FILE_TEST_EXISTS));
  compare_with_pipe (self, ours, (const char *[]){ "PTTL", "MEMORY USAGE", "TYPE", "GET", NULL });
}

static void
populate (Bench *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    test_run (self->database, "DEBUG POPULATE %u %s", self->third, prefixes[i]);
}

static void
time_deleting (Bench *self, TestWindow *window, GtkWidget *count_label)
{
  GtkWidget *list = test_ui_find_type (test_window_wait_for_browser (window), GTK_TYPE_LIST_VIEW);
  double ours;

  stopwatch_start ();
  gtk_widget_activate_action (list, "list.select-all", NULL);
  gtk_widget_activate_action (list, "browser.delete", NULL);
  test_ui_click (NULL, "Delete");
  wait_for_text (count_label, "0 keys");
  ours = stopwatch_report ("Delete all");
  populate (self);
  compare_with_pipe (self, ours, (const char *[]){ "UNLINK", NULL });
}

static void
time_window (Bench *self)
{
  g_autoptr (KgProfile) profile = test_profile_new (self->redis->port);
  g_autofree char *number = kg_format_count (3 * (guint64) self->third);
  g_autofree char *all = g_strconcat (number, " keys", NULL);
  g_autoptr (TestWindow) window = test_window_new ();
  GtkWidget *count_label;
  double theirs, ours, memory;

  populate (self);
  theirs = time_cli (self, "redis-cli --scan --count 1000", "--scan --count 1000");
  while (g_main_context_iteration (NULL, FALSE))
    ;
  memory = resident_mb ("self");
  stopwatch_start ();
  kg_window_show_profile (window->window, profile);
  count_label = test_ui_wait_for (window->window, "count_label");
  test_ui_wait_for (window->window, "order");
  ours = stopwatch_report ("Connect and show the first keys");
  stopwatch_start ();
  wait_for_text (count_label, all);
  ours += stopwatch_report ("Load the rest");
  printf ("  %s in %.2f times redis-cli, and %.0f MB more\n", all, ours / theirs,
          resident_mb ("self") - memory);

  time_browsing (window, count_label, all);
  time_exporting (self, window);
  time_copying (self, window);
  wait_for_text (count_label, all);
  test_ui_wait_for (window->window, "Reload Keys");
  time_deleting (self, window, count_label);
}

static void
run (const char *program, const char *cli, guint third)
{
  g_autoptr (TestRedis) redis = test_redis_start ("--enable-debug-command", "yes", NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  Bench bench = { cli, third, redis, database };

  time_starting (&bench, program);
  time_window (&bench);
}

int
main (int argc, char **argv)
{
  g_autofree char *folder = g_path_get_dirname (argv[0]);
  g_autofree char *program = g_build_filename (folder, "..", "..", "keyglass", NULL);
  g_autofree char *found = argc > 1 ? g_find_program_in_path (argv[1]) : NULL;

  if (found == NULL)
    {
      g_printerr ("Usage: %s REDIS-CLI [KEYS]\n", argv[0]);
      return 2;
    }
  test_ui_init (&argc, &argv);
  run (program, found, (argc > 2 ? g_ascii_strtoull (argv[2], NULL, 10) + 2 : 1000002) / 3);
  test_ui_end ();
  return 0;
}
