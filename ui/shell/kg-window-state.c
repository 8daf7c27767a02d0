/* What the window remembers between runs. None of it matters enough to report a failure. */

#include "shell/kg-window-private.h"

#include "kg-private-file.h"

#define FORMAT_VERSION 1
#define GROUP "Window"
#define SERVER_GROUP "Server "

static char *
dup_path (void)
{
  return g_build_filename (g_get_user_state_dir (), "keyglass", "window.ini", NULL);
}

static gpointer
find_server (KgWindow *self, const char *id)
{
  KgProfile *profile = kg_profile_store_lookup (self->profiles, id);

  return profile != NULL ? (gpointer) profile : kg_window_find_instance (self, id);
}

void
kg_window_recall_place (KgWindow *self, KgPlace *place, const char *id)
{
  g_autofree char *escaped = g_uri_escape_string (id, NULL, FALSE);
  g_autofree char *group = g_strconcat (SERVER_GROUP, escaped, NULL);

  if (self->state != NULL)
    kg_place_set_memory (place, self->state, group);
}

static void
save_place (gpointer id, gpointer place, gpointer user_data)
{
  KgWindow *self = user_data;

  kg_place_save_tabs (place);
  if (place == self->place && kg_place_is_saved (place))
    g_key_file_set_string (self->state, GROUP, "shown", id);
}

/* The names of a deleted server's keys must not stay behind. */
static void
forget_deleted_servers (KgWindow *self)
{
  g_auto (GStrv) groups = g_key_file_get_groups (self->state, NULL);

  for (char **group = groups; *group != NULL; group++)
    if (g_str_has_prefix (*group, SERVER_GROUP))
      {
        g_autofree char *id = g_uri_unescape_string (*group + strlen (SERVER_GROUP), NULL);

        if (id == NULL || find_server (self, id) == NULL)
          g_key_file_remove_group (self->state, *group, NULL);
      }
}

static void
save (KgWindow *self)
{
  g_autofree char *path = dup_path ();
  g_autofree char *text = NULL;
  int width, height;

  if (self->places == NULL)
    return;
  gtk_window_get_default_size (GTK_WINDOW (self), &width, &height);
  g_key_file_set_integer (self->state, GROUP, "version", FORMAT_VERSION);
  g_key_file_set_integer (self->state, GROUP, "width", width);
  g_key_file_set_integer (self->state, GROUP, "height", height);
  g_key_file_set_boolean (self->state, GROUP, "maximized",
                          gtk_window_is_maximized (GTK_WINDOW (self)));
  g_key_file_set_string (self->state, GROUP, "shown", "");
  g_hash_table_foreach (self->places, save_place, self);
  forget_deleted_servers (self);
  text = g_key_file_to_data (self->state, NULL, NULL);
  kg_private_file_write (path, text, NULL);
}

void
kg_window_remember (KgWindow *self)
{
  g_autofree char *path = dup_path ();
  GKeyFile *file = self->state = kg_private_file_load_keys (path, GROUP, FORMAT_VERSION);

  if (file == NULL)
    return;
  g_signal_connect (self, "unmap", G_CALLBACK (save), NULL);
  if (!g_key_file_has_group (file, GROUP))
    return;
  gtk_window_set_default_size (
      GTK_WINDOW (self), CLAMP (g_key_file_get_integer (file, GROUP, "width", NULL), 640, 8192),
      CLAMP (g_key_file_get_integer (file, GROUP, "height", NULL), 400, 8192));
  if (g_key_file_get_boolean (file, GROUP, "maximized", NULL))
    gtk_window_maximize (GTK_WINDOW (self));
}

gboolean
kg_window_resume (KgWindow *self)
{
  g_autofree char *id =
      self->state != NULL ? g_key_file_get_string (self->state, GROUP, "shown", NULL) : NULL;
  gpointer server = id != NULL ? find_server (self, id) : NULL;

  if (server == NULL)
    return FALSE;
  kg_window_show_place (self, kg_window_ensure_place (self, server));
  kg_place_resume (self->place);
  return TRUE;
}
