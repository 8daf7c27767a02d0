#include "persist/checkpoint.h"

#include "persist/state.h"

#define FOLDER_NAME "checkpoints"

/* The prefix keeps a name such as "con" from meaning a device on Windows. */
#define PREFIX "checkpoint-"
#define SUFFIX ".rdb"
#define MAX_ESCAPED_LENGTH 228

char *
kge_checkpoint_path (KgeServer *server, KgeSlice name)
{
  g_autofree char *text = NULL;
  g_autofree char *escaped = NULL;
  g_autofree char *file_name = NULL;

  if (name.length == 0 || name.length > MAX_ESCAPED_LENGTH
      || !g_utf8_validate_len (name.data, name.length, NULL))
    return NULL;
  text = g_strndup (name.data, name.length);
  escaped = g_uri_escape_string (text, " ", TRUE);
  if (strlen (escaped) > MAX_ESCAPED_LENGTH)
    return NULL;
  file_name = g_strconcat (PREFIX, escaped, SUFFIX, NULL);
  return g_build_filename (server->config->dir, FOLDER_NAME, file_name, NULL);
}

static char *
name_of_file (const char *file_name)
{
  if (!g_str_has_prefix (file_name, PREFIX) || !g_str_has_suffix (file_name, SUFFIX))
    return NULL;
  return g_uri_unescape_segment (file_name + strlen (PREFIX),
                                 file_name + strlen (file_name) - strlen (SUFFIX), NULL);
}

static int
compare_ages (const void *a, const void *b)
{
  gint64 first = ((const KgeCheckpoint *) a)->info.modified;
  gint64 second = ((const KgeCheckpoint *) b)->info.modified;

  return (first < second) - (first > second);
}

static void
clear_checkpoint (void *checkpoint)
{
  g_free (((KgeCheckpoint *) checkpoint)->name);
}

GArray *
kge_checkpoint_list (KgeServer *server, GError **error)
{
  const KgeDisk *disk = server->persistence->disk;
  g_autofree char *folder = g_build_filename (server->config->dir, FOLDER_NAME, NULL);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  GArray *checkpoints;

  if (!kge_disk_list (disk, folder, names, error))
    return NULL;
  checkpoints = g_array_new (FALSE, FALSE, sizeof (KgeCheckpoint));
  g_array_set_clear_func (checkpoints, clear_checkpoint);
  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *path = g_build_filename (folder, names->pdata[i], NULL);
      KgeCheckpoint checkpoint = { name_of_file (names->pdata[i]) };

      if (checkpoint.name != NULL && disk->stat (disk, path, &checkpoint.info) == 0)
        g_array_append_val (checkpoints, checkpoint);
      else
        clear_checkpoint (&checkpoint);
    }
  g_array_sort (checkpoints, compare_ages);
  return checkpoints;
}
