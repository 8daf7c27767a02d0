#include "persist/generation.h"

#include "persist/manifest.h"
#include "persist/state.h"

char *
kge_aof_folder (const KgeConfig *config)
{
  return g_build_filename (config->dir, config->appenddirname, NULL);
}

static char *
manifest_path (const char *folder, const char *stem)
{
  return g_strconcat (folder, G_DIR_SEPARATOR_S, stem, ".manifest", NULL);
}

char *
kge_aof_manifest_path (const KgeConfig *config)
{
  g_autofree char *folder = kge_aof_folder (config);

  return manifest_path (folder, config->appendfilename);
}

char *
kge_aof_single_file_path (const KgeConfig *config)
{
  return g_build_filename (config->dir, config->appendfilename, NULL);
}

KgeGeneration *
kge_generation_new (KgeServer *server)
{
  KgeGeneration *generation = g_new0 (KgeGeneration, 1);

  generation->disk = server->persistence->disk;
  generation->folder = kge_aof_folder (server->config);
  generation->stem = g_strdup (server->config->appendfilename);
  return generation;
}

static gboolean
choose_sequence (KgeGeneration *generation, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  if (!kge_disk_list (generation->disk, generation->folder, names, error))
    return FALSE;
  for (guint i = 0; i < names->len; i++)
    generation->sequence =
        MAX (generation->sequence, kge_manifest_sequence_of (names->pdata[i], generation->stem));
  generation->sequence++;
  return TRUE;
}

/* The draft comes first: it tells the files of an unfinished first generation from
 * those whose manifest has been lost. */
static gboolean
draft_manifest (KgeGeneration *generation, GError **error)
{
  g_autofree char *path = manifest_path (generation->folder, generation->stem);
  g_autofree char *draft = kge_draft_path (path);
  g_autofree char *text = kge_manifest_format (generation->stem, generation->sequence);
  const KgeDisk *disk = generation->disk;
  KgeFile *file = &generation->manifest;
  gboolean is_left_over = kge_disk_has (disk, draft);

  if (!kge_file_open (file, disk, draft, is_left_over ? KGE_FILE_UPDATE : KGE_FILE_CREATE, error))
    return FALSE;
  return kge_file_truncate (file, 0, error) && kge_file_append (file, kge_slice_of (text), error)
         && kge_disk_sync_name (disk, draft, error);
}

static gboolean
create (KgeGeneration *generation, KgeFile *file, const char *name, GError **error)
{
  g_autofree char *path = g_build_filename (generation->folder, name, NULL);

  return kge_file_open (file, generation->disk, path, KGE_FILE_CREATE, error);
}

gboolean
kge_generation_create (KgeGeneration *generation, GError **error)
{
  g_autofree char *base_name = NULL;
  g_autofree char *increment_name = NULL;
  KgeFile increment;

  if (!kge_disk_ensure_folder (generation->disk, generation->folder, error)
      || !choose_sequence (generation, error) || !draft_manifest (generation, error))
    return FALSE;

  base_name = kge_manifest_base_name (generation->stem, generation->sequence);
  increment_name = kge_manifest_increment_name (generation->stem, generation->sequence);
  if (!create (generation, &generation->base, base_name, error)
      || !create (generation, &increment, increment_name, error))
    return FALSE;
  generation->increment = kge_increment_new (&increment);
  return TRUE;
}

gboolean
kge_generation_sync (KgeGeneration *generation, GError **error)
{
  return kge_file_sync (&generation->base, error)
         && kge_file_sync (&generation->increment->file, error)
         && kge_file_sync (&generation->manifest, error)
         && kge_disk_sync_name (generation->disk, generation->base.path, error);
}

gboolean
kge_generation_publish (KgeGeneration *generation, GError **error)
{
  g_autofree char *path = manifest_path (generation->folder, generation->stem);
  const KgeDisk *disk = generation->disk;

  generation->is_published =
      kge_file_sync (&generation->increment->file, error)
      && kge_disk_check (disk->rename (disk, generation->manifest.path, path), "replace", path,
                         error);
  generation->is_durable = generation->is_published && kge_disk_sync_name (disk, path, error);
  return generation->is_durable;
}

static void
remove_older_files (KgeGeneration *generation)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  const KgeDisk *disk = generation->disk;

  kge_disk_list (disk, generation->folder, names, NULL);
  for (guint i = 0; i < names->len; i++)
    {
      guint64 sequence = kge_manifest_sequence_of (names->pdata[i], generation->stem);
      g_autofree char *path = g_build_filename (generation->folder, names->pdata[i], NULL);

      /* Redis moves an old single file into the folder, under its own name. */
      if ((sequence > 0 && sequence < generation->sequence)
          || g_str_equal (names->pdata[i], generation->stem))
        disk->remove (disk, path);
    }
}

void
kge_generation_free (KgeGeneration *generation)
{
  const KgeDisk *disk = generation->disk;

  if (generation->is_durable)
    remove_older_files (generation);
  if (!generation->is_published)
    {
      /* The draft stays, since an earlier attempt may have left files too. */
      kge_file_discard (&generation->base);
      if (generation->increment != NULL)
        disk->remove (disk, generation->increment->file.path);
    }
  g_clear_pointer (&generation->increment, kge_increment_free);
  kge_file_close (&generation->base);
  kge_file_close (&generation->manifest);
  g_free (generation->folder);
  g_free (generation->stem);
  g_free (generation);
}
