/* The test's own desktop, and what is done to it from outside the process. */

#include "test-ui.h"

#include "test-process.h"
#include "widgets/kg-toolkit.h"

#include <gdk/x11/gdkx.h>
#include <signal.h>
#include <sys/prctl.h>

static TestFolder *home;
static GSubprocess *display_server;
static GSubprocess *bus;

static const char bus_config[] =
    "<busconfig><type>session</type><listen>unix:dir=%s</listen><policy context='default'>"
    "<allow send_destination='*'/><allow receive_sender='*'/><allow own='*'/>"
    "</policy></busconfig>";

const char *__lsan_default_suppressions (void);
const char *__lsan_default_options (void);

/* Caches that these libraries keep until the process ends, behind pointers that a leak checker
 * cannot follow. */
const char *
__lsan_default_suppressions (void)
{
  return "leak:libfontconfig\nleak:librsvg\n";
}

const char *
__lsan_default_options (void)
{
  return "print_suppressions=0";
}

static void
end_with_parent (gpointer unused)
{
  prctl (PR_SET_PDEATHSIG, SIGTERM);
}

/* Starts a server that prints its address once it is ready. */
static char *
start_server (GSubprocess **process, const char *const *argv)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_autoptr (GDataInputStream) output = NULL;
  g_autoptr (GError) error = NULL;
  char *address;

  g_subprocess_launcher_set_child_setup (launcher, end_with_parent, NULL, NULL);
  *process = g_subprocess_launcher_spawnv (launcher, argv, &error);
  g_assert_no_error (error);
  output = g_data_input_stream_new (g_subprocess_get_stdout_pipe (*process));
  address = g_data_input_stream_read_line (output, NULL, NULL, &error);
  g_assert_no_error (error);
  g_assert_nonnull (address);
  return address;
}

static void
start_display (void)
{
  const char *argv[] = { "Xvfb",      "-displayfd", "1",         "-screen", "0",  "1440x900x24",
                         "-nolisten", "tcp",        "-nocursor", "-fbdir",  home, NULL };
  g_autofree char *number = start_server (&display_server, argv);
  g_autofree char *name = g_strconcat (":", number, NULL);

  g_setenv ("DISPLAY", name, TRUE);
}

/* The bus starts no services, so the tests never meet the user's keyring or portals. */
static void
start_bus (void)
{
  g_autofree char *path = g_build_filename (home, "bus.conf", NULL);
  g_autofree char *config = g_strdup_printf (bus_config, home);
  const char *argv[] = { "dbus-daemon", "--config-file", path, "--print-address", NULL };
  g_autofree char *address = NULL;

  g_assert_true (g_file_set_contents (path, config, -1, NULL));
  address = start_server (&bus, argv);
  g_setenv ("DBUS_SESSION_BUS_ADDRESS", address, TRUE);
}

static void
set_environment (void)
{
  static const char *const folders[] = { "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME",
                                         "XDG_CACHE_HOME" };

  for (gsize i = 0; i < G_N_ELEMENTS (folders); i++)
    {
      g_autofree char *path = g_build_filename (home, folders[i], NULL);

      g_mkdir_with_parents (path, 0700);
      g_setenv (folders[i], path, TRUE);
    }
  g_setenv ("GDK_BACKEND", "x11", TRUE);
  g_setenv ("GDK_DEBUG", gtk_get_minor_version () < 16 ? "gl-disable" : "", TRUE);
  g_setenv ("GDK_DISABLE", "gl,vulkan", TRUE);
  g_setenv ("GIO_USE_VFS", "local", TRUE);
  g_setenv ("GSETTINGS_BACKEND", "memory", TRUE);
  g_setenv ("GSK_RENDERER", "cairo", TRUE);
  g_setenv ("GTK_A11Y", "test", TRUE);
  g_setenv ("LC_ALL", "C.UTF-8", TRUE);
}

static void G_GNUC_PRINTF (1, 2) run_tool (const char *format, ...)
{
  g_autofree char *command = NULL;
  g_autoptr (GError) error = NULL;
  va_list arguments;
  int status;

  va_start (arguments, format);
  command = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  if (g_spawn_command_line_sync (command, NULL, NULL, &status, &error))
    g_spawn_check_wait_status (status, &error);
  g_assert_no_error (error);
}

/* A popover shares its window's frame clock. When both draw in one frame on X11 without a
 * compositor, GTK 4.24 reports that frame as submitted twice, and warns. It only keeps statistics
 * with it, and nothing that a program calls has a part in it. */
static gboolean
is_tolerated (const char *message)
{
  return g_str_has_prefix (message, "gdk_frame_timings_submitted() called on");
}

static GLogWriterOutput
write_log (GLogLevelFlags level, const GLogField *fields, gsize n_fields, gpointer unused)
{
  for (gsize i = 0; i < n_fields; i++)
    if (g_str_equal (fields[i].key, "MESSAGE") && fields[i].length < 0
        && is_tolerated (fields[i].value))
      return G_LOG_WRITER_HANDLED;
  return g_log_writer_default (level, fields, n_fields, NULL);
}

/* A popover's grab starts GTK's tooltip timer. GTK makes the timer forget a window that is
 * destroyed, but not a popover that is unrealized, so half a second later it may ask a NULL surface
 * for the pointer, log a critical and give up. Any pointer event in a window points the timer
 * elsewhere, so this needs a pointer outside them all, and a menu whose owner goes within that
 * time, as in tests. A user would lose nothing, and GTK has no call that stops the timer. */
static gboolean
hold_tooltip_timer (GSource *self, int *timeout)
{
  GSource *timer = g_main_context_find_source_by_user_data (NULL, gdk_display_get_default ());

  if (timer != NULL && g_strcmp0 (g_source_get_name (timer), "[gtk] tooltip_popup_timeout") == 0)
    g_source_set_ready_time (timer, -1);
  *timeout = -1;
  return FALSE;
}

static void
prevent_tooltips (void)
{
  static GSourceFuncs funcs = { .prepare = hold_tooltip_timer };
  g_autoptr (GSource) source = g_source_new (&funcs, sizeof (GSource));

  g_source_set_priority (source, G_PRIORITY_HIGH);
  g_source_attach (source, NULL);
}

void
test_ui_init (int *argc, char ***argv)
{
  home = test_folder_new ();
  set_environment ();
  g_test_init (argc, argv, NULL);
  g_log_set_writer_func (write_log, NULL, NULL);
  start_display ();
  start_bus ();
  gtk_init ();
  kg_toolkit_init ();
  prevent_tooltips ();
  /* A pointer that rests on a window would send it events at any time. */
  run_tool ("xdotool mousemove 1439 899");
  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", FALSE, "gtk-cursor-blink",
                FALSE, "gtk-font-name", "Cantarell 11", NULL);
}

/* Both servers end with the process: GTK and GDBus would exit it if they went first. */
void
test_ui_end (void)
{
  test_ui_close_all ();
  g_clear_pointer (&home, test_folder_free);
}

int
test_ui_run (void)
{
  int result = g_test_run ();

  test_ui_end ();
  return result;
}

static gulong
window_id (GtkWidget *window)
{
  return gdk_x11_surface_get_xid (gtk_native_get_surface (GTK_NATIVE (window)));
}

void
test_ui_activate (GtkWindow *window)
{
  run_tool ("xdotool windowfocus --sync %lu", window_id (GTK_WIDGET (window)));
  test_ui_wait_until (gtk_window_is_active (window));
}

void
test_ui_press (const char *keys)
{
  GtkWidget *window = test_ui_find_type (NULL, GTK_TYPE_WINDOW);
  g_autoptr (GString) line = g_string_new (keys);

  /* By name, Debian testing's xdotool does not press a plain function key. */
  g_string_replace (line, "F6", "72", 0);
  g_string_replace (line, "F8", "74", 0);
  g_string_replace (line, "F10", "76", 0);
  gdk_display_sync (gdk_display_get_default ());
  run_tool ("xdotool windowfocus --sync %lu key %s", window_id (window), line->str);
  gdk_display_sync (gdk_display_get_default ());
  while (g_main_context_iteration (NULL, FALSE))
    ;
}

void
test_ui_right_click (GtkWidget *widget)
{
  GtkNative *native = gtk_widget_get_native (widget);
  graphene_rect_t bounds;
  double left, top;

  test_ui_wait_until (gtk_widget_compute_bounds (widget, GTK_WIDGET (native), &bounds)
                      && bounds.size.width > 0);
  gtk_native_get_surface_transform (native, &left, &top);
  gdk_display_sync (gdk_display_get_default ());
  run_tool ("xdotool mousemove --window %lu %d %d mousedown 3", window_id (GTK_WIDGET (native)),
            (int) (left + bounds.origin.x + bounds.size.width / 2),
            (int) (top + bounds.origin.y + bounds.size.height / 2));
  test_ui_wait_until (test_ui_looks_pressed (widget));
  run_tool ("xdotool mouseup 3 mousemove 1439 899");
}

gboolean
test_ui_looks_pressed (GtkWidget *widget)
{
  for (; widget != NULL; widget = gtk_widget_get_parent (widget))
    if (gtk_widget_get_state_flags (widget) & GTK_STATE_FLAG_ACTIVE)
      return TRUE;
  return FALSE;
}

static void
let_frames_draw (void)
{
  gint64 end = g_get_monotonic_time () + 700 * G_TIME_SPAN_MILLISECOND;

  test_ui_wait_until (g_get_monotonic_time () > end && !g_main_context_pending (NULL));
  gdk_display_sync (gdk_display_get_default ());
}

/* There is no window manager to do it. */
static void
centre_dialogs (void)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();

  for (GList *link = windows; link != NULL; link = link->next)
    {
      GtkWidget *parent = (GtkWidget *) gtk_window_get_transient_for (link->data);

      if (parent != NULL && gtk_widget_get_mapped (link->data))
        run_tool ("xdotool windowmove %lu %d %d", window_id (link->data),
                  MAX (0, gtk_widget_get_width (parent) - gtk_widget_get_width (link->data)) / 2,
                  MAX (0, gtk_widget_get_height (parent) - gtk_widget_get_height (link->data)) / 2);
    }
}

static void
save_pictures (const char *folder, const char *name)
{
  g_mkdir_with_parents (folder, 0755);
  let_frames_draw ();
  centre_dialogs ();
  for (int dark = 1; dark >= 0; dark--)
    {
      adw_style_manager_set_color_scheme (adw_style_manager_get_default (),
                                          dark ? ADW_COLOR_SCHEME_FORCE_DARK
                                               : ADW_COLOR_SCHEME_DEFAULT);
      let_frames_draw ();
      /* From the frame buffer: asking the server leaves out the dialogs of current GTK. */
      run_tool (
          "convert 'xwd:%s/Xvfb_screen0' -bordercolor black -border 1 -trim +repage '%s/%s-%s.png'",
          home, folder, name, dark ? "dark" : "light");
    }
}

/* The check comes last, since its walk scrolls the pages. */
void
test_ui_screenshot (const char *name)
{
  const char *folder = g_getenv ("KEYGLASS_SCREENSHOTS");

  if (folder != NULL)
    save_pictures (folder, name);
  test_ui_check_access ();
}
