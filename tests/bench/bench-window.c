/* Times the real window on a large database, beside redis-cli on the same server.
 *
 *   bench-window REDIS-CLI [KEYS]     redis-cli 7.2 or later; a million keys by default */

#include "test-window.h"

#include "browser/kg-browser.h"
#include "widgets/kg-format.h"

#include <stdio.h>
#include <time.h>

/* The longest that the main loop was away from poll(), by the clock and in this thread's CPU time.
 * They differ when other processes take the processor. */
static struct
{
  gint64 left_at, cpu_left_at, longest, longest_cpu;
} stall;

static gint64
thread_time (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * G_USEC_PER_SEC + now.tv_nsec / 1000;
}

static int
watching_poll (GPollFD *fds, guint n_fds, int timeout)
{
  int result;

  stall.longest = MAX (stall.longest, g_get_monotonic_time () - stall.left_at);
  stall.longest_cpu = MAX (stall.longest_cpu, thread_time () - stall.cpu_left_at);
  result = g_poll (fds, n_fds, timeout);
  stall.left_at = g_get_monotonic_time ();
  stall.cpu_left_at = thread_time ();
  return result;
}

static gint64
begin (void)
{
  stall.longest = stall.longest_cpu = 0;
  stall.cpu_left_at = thread_time ();
  return stall.left_at = g_get_monotonic_time ();
}

static double
report (const char *work, gint64 start)
{
  double elapsed = (double) (g_get_monotonic_time () - start) / 1000;

  printf ("%-34s %8.0f ms   longest stall %4.0f ms (%.0f ms of CPU)\n", work, elapsed,
          (double) stall.longest / 1000, (double) stall.longest_cpu / 1000);
  return elapsed;
}

static double
resident_mb (void)
{
  g_autofree char *status = NULL;

  g_assert_true (g_file_get_contents ("/proc/self/status", &status, NULL, NULL));
  return g_ascii_strtod (strstr (status, "VmHWM:") + strlen ("VmHWM:"), NULL) / 1000;
}

/* Runs a shell command in which $0 is redis-cli and $1 the port. */
static double
time_cli (const char *work, const char *script, const char *cli, guint16 port)
{
  g_autofree char *number = g_strdup_printf ("%u", port);
  const char *argv[] = { "/bin/sh", "-c", script, cli, number, NULL };
  gint64 start = begin ();
  int status;

  g_assert_true (g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                               NULL, NULL, &status, NULL));
  g_assert_cmpint (status, ==, 0);
  return report (work, start);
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
  gint64 start;

  test_ui_wait_for (browser, "order");
  start = begin ();
  test_ui_click (browser, "order");
  test_ui_wait_for (list, "3");
  report ("Open a folder of a third", start);

  start = begin ();
  test_ui_type (browser, "Filter keys", "user:12345");
  test_ui_wait_until (strstr (gtk_label_get_text (GTK_LABEL (count_label)), "match") != NULL);
  report ("Filter by text", start);

  start = begin ();
  test_ui_type (browser, "Filter keys", "");
  wait_for_text (count_label, all);
  report ("Clear the filter", start);
}

static void
time_copying (TestWindow *window)
{
  gint64 start;

  gtk_widget_activate_action (test_window_wait_for_browser (window), "browser.copy-to-all", NULL);
  test_ui_type (NULL, "To Database", "1");
  start = begin ();
  test_ui_click (NULL, "Copy");
  wait_for_jobs (window, TRUE);
  wait_for_jobs (window, FALSE);
  report ("Copy all to another database", start);
}

static double
time_deleting (TestWindow *window, GtkWidget *count_label)
{
  GtkWidget *list = test_ui_find_type (test_window_wait_for_browser (window), GTK_TYPE_LIST_VIEW);
  gint64 start = begin ();

  gtk_widget_activate_action (list, "list.select-all", NULL);
  gtk_widget_activate_action (list, "browser.delete", NULL);
  test_ui_click (NULL, "Delete");
  wait_for_text (count_label, "0 keys");
  return report ("Delete all", start);
}

static void
populate (KgDatabase *database, guint third)
{
  test_run (database, "DEBUG POPULATE %u order", third);
  test_run (database, "DEBUG POPULATE %u product:sku", third);
  test_run (database, "DEBUG POPULATE %u user", third);
}

static void
run (const char *cli, guint third)
{
  g_autoptr (TestRedis) redis = test_redis_start ("--enable-debug-command", "yes", NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (KgProfile) profile = test_profile_new (redis->port);
  g_autofree char *number = kg_format_count (3 * (guint64) third);
  g_autofree char *all = g_strconcat (number, " keys", NULL);
  g_autofree char *script = g_strdup_printf (
      "for p in order product:sku user; do seq -f \"UNLINK $p:%%.0f\" 0 %u; done | $0 -p $1 --pipe",
      third - 1);
  g_autoptr (TestWindow) window = test_window_new ();
  GtkWidget *count_label;
  double theirs, ours, memory;
  gint64 start;

  populate (database, third);
  theirs =
      time_cli ("redis-cli --scan --count 1000", "$0 -p $1 --scan --count 1000", cli, redis->port);
  while (g_main_context_iteration (NULL, FALSE))
    ;
  memory = resident_mb ();
  start = begin ();
  kg_window_show_profile (window->window, profile);
  count_label = test_ui_wait_for (window->window, "count_label");
  test_ui_wait_for (window->window, "order");
  report ("Connect and show the first keys", start);
  stall.longest = stall.longest_cpu = 0;
  wait_for_text (count_label, all);
  ours = report (all, start);
  printf ("  %.2f times redis-cli, and %.0f MB more\n", ours / theirs, resident_mb () - memory);

  time_browsing (window, count_label, all);
  time_copying (window);
  wait_for_text (count_label, all);
  test_ui_wait_for (window->window, "Reload Keys");
  ours = time_deleting (window, count_label);
  populate (database, third);
  theirs = time_cli ("UNLINK through redis-cli --pipe", script, cli, redis->port);
  printf ("  deleting took %.2f times that\n", ours / theirs);
}

int
main (int argc, char **argv)
{
  test_ui_init (&argc, &argv);
  if (argc < 2)
    {
      g_printerr ("Usage: %s REDIS-CLI [KEYS]\n", argv[0]);
      return 2;
    }
  g_main_context_set_poll_func (NULL, watching_poll);
  run (argv[1], (argc > 2 ? g_ascii_strtoull (argv[2], NULL, 10) + 2 : 1000002) / 3);
  test_ui_end ();
  return 0;
}
