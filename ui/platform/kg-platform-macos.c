/* Homebrew's libraries look for their files in its prefix, so a bundle points them at its own. */

#include "platform/kg-platform.h"
#include "platform/kg-signals.h"

#include <glib/gi18n.h>
#include <limits.h>
#include <mach-o/dyld.h>

#define SYSTEM_CERTIFICATES "/etc/ssl/cert.pem"

/* The path of @name among the bundle's resources, or NULL outside a bundle. */
static char *
dup_resource (const char *name)
{
  char started[PATH_MAX];
  char program[PATH_MAX];
  g_autofree char *folder = NULL;
  g_autofree char *resources = NULL;

  /* It may have been started through a link on the PATH. */
  if (_NSGetExecutablePath (started, &(uint32_t){ sizeof started }) != 0
      || realpath (started, program) == NULL)
    return NULL;
  folder = g_path_get_dirname (program);
  if (!g_str_has_suffix (folder, ".app/Contents/MacOS"))
    return NULL;
  resources = g_canonicalize_filename ("../Resources", folder);
  return g_build_filename (resources, name, NULL);
}

static void
point_at_resource (const char *variable, const char *name)
{
  g_autofree char *path = dup_resource (name);

  if (path != NULL)
    g_setenv (variable, path, TRUE);
}

void
kg_platform_start (void)
{
  point_at_resource ("XDG_DATA_DIRS", "share");
  point_at_resource ("GIO_MODULE_DIR", "lib/gio/modules");
  point_at_resource ("GDK_PIXBUF_MODULE_FILE", "lib/loaders.cache");
}

char *
kg_platform_dup_locale_folder (void)
{
  return dup_resource ("share/locale");
}

/* By now each library has named its own folder of translations. */
static void
startup_cb (GApplication *application)
{
  static const char *const domains[] = { "glib20", "gtk40", "libadwaita", "gtksourceview-5" };
  g_autofree char *locales = kg_platform_dup_locale_folder ();
  g_autoptr (GTlsDatabase) authorities = NULL;

  if (locales == NULL)
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (domains); i++)
    bindtextdomain (domains[i], locales);

  /* GnuTLS's own list is a file of Homebrew's. */
  authorities = g_tls_file_database_new (SYSTEM_CERTIFICATES, NULL);
  g_tls_backend_set_default_database (g_tls_backend_get_default (), authorities);
}

static void
forward_cb (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  GList *windows = gtk_application_get_windows (application);

  for (; windows != NULL; windows = windows->next)
    if (G_IS_ACTION_GROUP (windows->data))
      g_action_group_activate_action (windows->data, g_action_get_name (G_ACTION (action)), NULL);
}

void
kg_platform_attach (GtkApplication *application)
{
  /* GTK's application menu and the Dock's Quit look for these on the application. */
  static const GActionEntry entries[] = {
    { "about", forward_cb },
    { "preferences", forward_cb },
    { "quit", forward_cb },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (application), entries, G_N_ELEMENTS (entries),
                                   application);
  g_object_set (application, "register-session", TRUE, NULL);
  g_signal_connect (application, "startup", G_CALLBACK (startup_cb), NULL);
  kg_signals_attach (G_APPLICATION (application));
}
