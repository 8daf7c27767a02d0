/* Times the real window, beside redis-cli on the same server, and prints each figure's target. */

#include "window-scene.h"

static const char summary[] =
    "REDIS-CLI is 7.2 or later. The parts, and their kinds:\n"
    "  start   remote, local\n"
    "  tree    shop, plain, one-folder, folder-each, deep, long, java, chinese\n"
    "  jobs    strings, mixed, collections";

static void
wait_for_frame (Scene *self)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (GTK_WIDGET (self->browser));
  gint64 frame = gdk_frame_clock_get_frame_counter (clock);

  gdk_frame_clock_request_phase (clock, GDK_FRAME_CLOCK_PHASE_PAINT);
  scene_wait_until (gdk_frame_clock_get_frame_counter (clock) > frame);
}

void
scene_wait_for_list (Scene *self)
{
  scene_wait_until (kg_key_loader_get_state (self->browser->loader) == KG_KEY_LOADER_DONE
                    && kg_key_tree_is_settled (self->browser->tree));
  wait_for_frame (self);
}

void
scene_connect (Scene *self)
{
  g_autoptr (KgProfile) profile = test_profile_new (
      self->delay != NULL ? test_delay_get_port (self->delay) : self->redis->port);

  kg_window_show_profile (self->window->window, profile);
  self->browser = KG_BROWSER (test_window_wait_for_browser (self->window));
}

double
scene_time_cli (Scene *self, const char *arguments)
{
  gint64 start = g_get_monotonic_time ();

  test_shell_run (self->redis->folder, "'%s' -p %u %s > /dev/null", self->cli, self->redis->port,
                  arguments);
  return (double) (g_get_monotonic_time () - start) / 1000;
}

void
scene_start (Scene *self)
{
  while (g_main_context_iteration (NULL, FALSE))
    ;
  if (self->delay != NULL)
    test_delay_take_round_trips (self->delay);
  stopwatch_start ();
}

double
scene_report (Scene *self, const char *work)
{
  double elapsed = stopwatch_report (work);

  if (self->delay != NULL)
    stopwatch_judge ("round trips for 1,000 keys",
                     1000.0 * test_delay_take_round_trips (self->delay) / self->n_keys, "", 10);
  return elapsed;
}

double
scene_get_peak_memory (const char *process)
{
  g_autofree char *path = g_build_filename ("/proc", process, "status", NULL);
  g_autofree char *status = NULL;

  g_assert_true (g_file_get_contents (path, &status, NULL, NULL));
  return g_ascii_strtod (strstr (status, "VmHWM:") + strlen ("VmHWM:"), NULL) * 1024 / 1e6;
}

static gboolean
run (Scene *self, const char *part, const char *kind, int delay)
{
  g_autoptr (TestRedis) redis = self->redis =
      test_redis_start ("--enable-debug-command", "yes", NULL);
  G_GNUC_UNUSED g_autoptr (TestDelay) proxy = self->delay =
      delay > 0 ? test_delay_start (redis->port, delay) : NULL;
  G_GNUC_UNUSED g_autoptr (KgDatabase) database = self->database = test_database_open (redis->port);
  g_autoptr (TestWindow) window = NULL;

  if (g_str_equal (part, "start"))
    return scene_time_start (self, kind);
  self->window = window = test_window_new ();
  if (g_str_equal (part, "tree"))
    return scene_time_tree (self, kind);
  return g_str_equal (part, "jobs") && scene_time_jobs (self, kind);
}

int
main (int argc, char **argv)
{
  int n_keys = 1000000, delay = 0;
  const GOptionEntry entries[] = {
    { "keys", 0, 0, G_OPTION_ARG_INT, &n_keys, "The number of keys; a million by default", "N" },
    { "delay", 0, 0, G_OPTION_ARG_INT, &delay, "Go through a proxy that adds this delay", "MS" },
    { NULL },
  };
  g_autoptr (GOptionContext) options = g_option_context_new ("REDIS-CLI PART KIND");
  g_autofree char *folder = g_path_get_dirname (argv[0]);
  g_autofree char *program = g_build_filename (folder, "..", "..", "keyglass", NULL);
  g_autofree char *cli = NULL;
  g_autofree char *help = NULL;
  gboolean is_known = FALSE;

  g_option_context_set_summary (options, summary);
  g_option_context_add_main_entries (options, entries, NULL);
  if (g_option_context_parse (options, &argc, &argv, NULL) && argc == 4 && n_keys >= 1000
      && (cli = g_find_program_in_path (argv[1])) != NULL)
    {
      test_ui_init (&argc, &argv);
      is_known = run (&(Scene){ cli, program, n_keys }, argv[2], argv[3], delay);
      test_ui_end ();
    }
  if (is_known)
    return 0;
  help = g_option_context_get_help (options, TRUE, NULL);
  g_printerr ("%s", help);
  return 2;
}
