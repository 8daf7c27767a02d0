#include "shell/kg-preferences.h"

#include <glib/gi18n.h>
#include <gtk/gtk.h>
#include <locale.h>

/* A program in its build folder has its catalogues beside it. */
static char *
dup_catalogue_folder (const char *program, const char *installed)
{
  g_autofree char *path = g_find_program_in_path (program);
  g_autofree char *folder = g_path_get_dirname (path != NULL ? path : G_DIR_SEPARATOR_S);
  g_autofree char *built = g_build_filename (folder, "resources", "po", NULL);

  return g_strdup (g_file_test (built, G_FILE_TEST_IS_DIR) ? built : installed);
}

/* gettext ignores LANGUAGE in the C locale, and from glibc 2.39 on in C.UTF-8 too. */
static void
leave_c_locale (const char *language)
{
  g_autofree char *own = g_strconcat (language, ".UTF-8", NULL);
  const char *const locales[] = { own, "en_US.UTF-8", "C.UTF-8" };
  const char *current = setlocale (LC_MESSAGES, NULL);

  if (current == NULL || (!g_str_equal (current, "C") && !g_str_has_prefix (current, "C.")))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (locales); i++)
    if (setlocale (LC_MESSAGES, locales[i]) != NULL)
      return;
}

void
kg_preferences_start_language (const char *program, const char *installed_catalogues)
{
  g_autoptr (KgPreferences) preferences = kg_preferences_new ();
  g_autofree char *folder = dup_catalogue_folder (program, installed_catalogues);
  g_autofree char *language = NULL;

  gtk_disable_setlocale ();
  setlocale (LC_ALL, "");
  g_object_get (preferences, "language", &language, NULL);
  if (language[0] != '\0')
    {
      g_setenv ("LANGUAGE", language, TRUE);
      leave_c_locale (language);
    }
  bindtextdomain (GETTEXT_PACKAGE, folder);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
}
