#include "platform/kg-signals.h"

#include <glib-unix.h>

/* Leaving the main loop stops the local servers cleanly. */
static gboolean
signalled_cb (gpointer application)
{
  g_application_quit (application);
  return G_SOURCE_CONTINUE;
}

void
kg_signals_attach (GApplication *application)
{
  signal (SIGPIPE, SIG_IGN);
  g_unix_signal_add (SIGINT, signalled_cb, application);
  g_unix_signal_add (SIGTERM, signalled_cb, application);
  g_unix_signal_add (SIGHUP, signalled_cb, application);
}
