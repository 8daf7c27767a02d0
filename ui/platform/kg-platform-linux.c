/* Packages for Linux install where they were built to, and the libraries find their own files. */

#include "platform/kg-platform.h"
#include "platform/kg-signals.h"

void
kg_platform_start (void)
{
}

char *
kg_platform_dup_locale_folder (void)
{
  return NULL;
}

void
kg_platform_attach (GtkApplication *application)
{
  kg_signals_attach (G_APPLICATION (application));
}
