#include "shell/kg-application.h"
#include "shell/kg-preferences.h"

#ifdef G_OS_UNIX
#include <glib-unix.h>

/* Leaving the main loop stops the local servers cleanly. */
static gboolean
signalled_cb (gpointer application)
{
  g_application_quit (application);
  return G_SOURCE_CONTINUE;
}
#endif

int
main (int argc, char **argv)
{
  g_autoptr (KgApplication) application = NULL;

  kg_preferences_start_language (argv[0], KEYGLASS_LOCALE_DIR);
  g_set_application_name ("Keyglass");

  application = kg_application_new ();
#ifdef G_OS_UNIX
  signal (SIGPIPE, SIG_IGN);
  g_unix_signal_add (SIGINT, signalled_cb, application);
  g_unix_signal_add (SIGTERM, signalled_cb, application);
  g_unix_signal_add (SIGHUP, signalled_cb, application);
#endif
  return g_application_run (G_APPLICATION (application), argc, argv);
}
