/* keyglass-server: one instance in a process of its own, with its log, signals and pid file. */

#include "keyglass-engine.h"
#include "process.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <uv.h>

#define USAGE                                                                                      \
  "Usage: keyglass-server [redis.conf] [--directive value ...]\n"                                  \
  "\n"                                                                                             \
  "A Redis-compatible server. A later flag wins over an earlier one, and over the file.\n"         \
  "\n"                                                                                             \
  "  keyglass-server --port 6380 --requirepass secret\n"                                           \
  "  keyglass-server redis.conf --dir ./data\n"                                                    \
  "  keyglass-server --appendonly no --save \"\"     keeps nothing on disk\n"

typedef struct
{
  uv_loop_t loop;
  uv_async_t stopped;
  uv_signal_t signals[KGE_STOP_SIGNAL_COUNT];
  KgeServer *server;
  FILE *log;
  gboolean stop_has_failed;
  int status;
} Daemon;

static void
write_log (KgeLogLevel level, const char *message, gpointer user_data)
{
  Daemon *daemon = user_data;
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *time = g_date_time_format (now, "%F %T");

  fprintf (daemon->log, "%s.%03d %c %s\n", time, g_date_time_get_microsecond (now) / 1000,
           ".-*#"[level], message);
  fflush (daemon->log);
}

static void
server_stopped (gpointer user_data)
{
  uv_async_send (&((Daemon *) user_data)->stopped);
}

static void
stopped_cb (uv_async_t *handle)
{
  uv_stop (handle->loop);
}

static void
signal_cb (uv_signal_t *handle, int number)
{
  Daemon *daemon = handle->loop->data;
  g_autoptr (GError) error = NULL;

  if (kge_server_stop (daemon->server, &error) || daemon->stop_has_failed)
    {
      daemon->status = error != NULL ? EXIT_FAILURE : EXIT_SUCCESS;
      uv_stop (handle->loop);
      return;
    }
  daemon->stop_has_failed = TRUE;
  write_log (KGE_LOG_WARNING, error->message, daemon);
  write_log (KGE_LOG_WARNING, "Still running. A second signal stops the server without saving.",
             daemon);
}

/* The file that a directive names, or NULL. */
static char *
find_path (const KgeConfig *config, const char *directive)
{
  g_autofree char *name = kge_config_get (config, directive);
  g_autofree char *folder = kge_config_get (config, "dir");

  return name[0] != '\0' ? g_canonicalize_filename (name, folder) : NULL;
}

static void
prepare_loop (Daemon *daemon)
{
  uv_loop_init (&daemon->loop);
  daemon->loop.data = daemon;
  uv_async_init (&daemon->loop, &daemon->stopped, stopped_cb);
  for (int i = 0; i < KGE_STOP_SIGNAL_COUNT && kge_stop_signals[i] != 0; i++)
    {
      uv_signal_init (&daemon->loop, &daemon->signals[i]);
      uv_signal_start (&daemon->signals[i], signal_cb, kge_stop_signals[i]);
    }
}

static void
close_handle (uv_handle_t *handle, void *user_data)
{
  uv_close (handle, NULL);
}

static void
serve (Daemon *daemon, const char *pid_path)
{
  g_autofree char *pid = g_strdup_printf ("%d\n", (int) uv_os_getpid ());
  g_autoptr (GError) error = NULL;

  if (pid_path != NULL && !g_file_set_contents (pid_path, pid, -1, &error))
    write_log (KGE_LOG_WARNING, error->message, daemon);
  uv_run (&daemon->loop, UV_RUN_DEFAULT);
  kge_server_free (daemon->server);
  if (pid_path != NULL && error == NULL)
    g_unlink (pid_path);
}

static int
run (KgeConfig *config)
{
  g_autofree char *log_path = find_path (config, "logfile");
  g_autofree char *pid_path = find_path (config, "pidfile");
  Daemon daemon = { .log = log_path != NULL ? g_fopen (log_path, "a") : stdout };
  g_autoptr (GError) error = NULL;

  if (daemon.log == NULL)
    {
      g_printerr ("keyglass-server: logfile %s: %s\n", log_path, g_strerror (errno));
      kge_config_free (config);
      return EXIT_FAILURE;
    }
  prepare_loop (&daemon);
  write_log (KGE_LOG_NOTICE, "Keyglass " KEYGLASS_VERSION " is starting", &daemon);
  daemon.server =
      kge_server_start (config, &(KgeObserver){ write_log, server_stopped, &daemon }, &error);
  if (daemon.server != NULL)
    serve (&daemon, pid_path);
  else
    fprintf (stderr, "keyglass-server: %s\n", error->message);
  if (error != NULL && log_path != NULL)
    write_log (KGE_LOG_WARNING, error->message, &daemon);

  uv_walk (&daemon.loop, close_handle, NULL);
  uv_run (&daemon.loop, UV_RUN_DEFAULT);
  uv_loop_close (&daemon.loop);
  if (log_path != NULL)
    fclose (daemon.log);
  return error != NULL ? EXIT_FAILURE : daemon.status;
}

int
main (int argc, char **argv)
{
  g_auto (GStrv) arguments = kge_process_prepare (argv);
  const char *first = arguments[1] != NULL ? arguments[1] : "";
  g_autoptr (KgeConfig) config = kge_config_new ();
  g_autoptr (GError) error = NULL;

  if (g_str_equal (first, "--help") || g_str_equal (first, "-h"))
    fputs (USAGE, stdout);
  else if (g_str_equal (first, "--version") || g_str_equal (first, "-v"))
    puts ("Keyglass server v=" KEYGLASS_VERSION);
  else if (kge_config_load_arguments (config, (const char *const *) arguments + 1, &error))
    return run (g_steal_pointer (&config));
  else
    fprintf (stderr, "keyglass-server: %s\n", error->message);
  return error != NULL ? EXIT_FAILURE : EXIT_SUCCESS;
}
