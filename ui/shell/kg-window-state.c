/* What the window remembers between runs. None of it matters enough to report a failure. */

#include "shell/kg-window-private.h"

#include "kg-private-file.h"

#define FORMAT_VERSION 1
#define GROUP "Window"

static char *
dup_path (void)
{
  return g_build_filename (g_get_user_state_dir (), "keyglass", "window.ini", NULL);
}

/* Empty if there is no file; NULL if there is one that this version does not understand. */
static GKeyFile *
load (void)
{
  g_autofree char *path = dup_path ();
  g_autoptr (GKeyFile) file = g_key_file_new ();

  if (g_file_test (path, G_FILE_TEST_EXISTS)
      && (!g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, NULL)
          || g_key_file_get_integer (file, GROUP, "version", NULL) != FORMAT_VERSION))
    return NULL;
  return g_steal_pointer (&file);
}

void
kg_window_restore_state (KgWindow *self)
{
  g_autoptr (GKeyFile) file = load ();

  if (file == NULL || !g_key_file_has_group (file, GROUP))
    return;
  gtk_window_set_default_size (
      GTK_WINDOW (self), CLAMP (g_key_file_get_integer (file, GROUP, "width", NULL), 640, 8192),
      CLAMP (g_key_file_get_integer (file, GROUP, "height", NULL), 400, 8192));
  if (g_key_file_get_boolean (file, GROUP, "maximized", NULL))
    gtk_window_maximize (GTK_WINDOW (self));
}

void
kg_window_save_state (KgWindow *self)
{
  g_autoptr (GKeyFile) file = load ();
  g_autofree char *path = dup_path ();
  g_autofree char *text = NULL;
  int width, height;

  if (file == NULL)
    return;
  gtk_window_get_default_size (GTK_WINDOW (self), &width, &height);
  g_key_file_set_integer (file, GROUP, "version", FORMAT_VERSION);
  g_key_file_set_integer (file, GROUP, "width", width);
  g_key_file_set_integer (file, GROUP, "height", height);
  g_key_file_set_boolean (file, GROUP, "maximized", gtk_window_is_maximized (GTK_WINDOW (self)));
  text = g_key_file_to_data (file, NULL, NULL);
  kg_private_file_write (path, text, NULL);
}
