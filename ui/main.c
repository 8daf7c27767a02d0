#include "platform/kg-platform.h"
#include "shell/kg-application.h"
#include "shell/kg-preferences.h"

int
main (int argc, char **argv)
{
  g_autoptr (KgApplication) application = NULL;
  g_autofree char *locales = kg_platform_dup_locale_folder ();

  kg_platform_start ();
  kg_preferences_start_language (argv[0], locales != NULL ? locales : KEYGLASS_LOCALE_DIR);
  g_set_application_name ("Keyglass");

  application = kg_application_new ();
  kg_platform_attach (GTK_APPLICATION (application));
  return g_application_run (G_APPLICATION (application), argc, argv);
}
