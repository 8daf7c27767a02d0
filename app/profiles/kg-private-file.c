#include "kg-private-file.h"

#include <glib/gstdio.h>

gboolean
kg_private_file_write (const char *path, const char *text, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);

  /* A folder that cannot be made shows as the write's error. */
  g_mkdir_with_parents (folder, 0700);
  /* Newer GLib gives the new file the mode of the old one. */
  if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
    g_chmod (path, 0600);
  return g_file_set_contents_full (
      path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

gboolean
kg_private_file_fill (GFile *file, KgFillFunc fill, gpointer data, GError **error)
{
  g_autoptr (GCancellable) abandon = g_cancellable_new ();
  gboolean existed = g_file_query_exists (file, NULL);
  /* Replacing the destination drops its permissions. */
  g_autoptr (GFileOutputStream) output = g_file_replace (
      file, NULL, FALSE, G_FILE_CREATE_PRIVATE | G_FILE_CREATE_REPLACE_DESTINATION, NULL, error);

  if (output == NULL)
    return FALSE;
  if (fill (G_OUTPUT_STREAM (output), data, error)
      && g_output_stream_close (G_OUTPUT_STREAM (output), NULL, error))
    return TRUE;

  /* A cancelled close keeps the old file. */
  g_cancellable_cancel (abandon);
  g_output_stream_close (G_OUTPUT_STREAM (output), abandon, NULL);
  if (!existed)
    g_file_delete (file, NULL, NULL);
  return FALSE;
}

GKeyFile *
kg_private_file_load_keys (const char *path, const char *group, int version)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();

  if (g_file_test (path, G_FILE_TEST_EXISTS)
      && (!g_key_file_load_from_file (file, path, G_KEY_FILE_KEEP_COMMENTS, NULL)
          || g_key_file_get_integer (file, group, "version", NULL) != version))
    return NULL;
  return g_steal_pointer (&file);
}
