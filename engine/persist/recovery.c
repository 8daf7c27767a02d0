#include "persist/recovery.h"

#include "persist/aof.h"
#include "persist/loader.h"
#include "persist/manifest.h"
#include "persist/replay.h"
#include "persist/rewrite.h"
#include "persist/save.h"
#include "script/library.h"

static gboolean
load_snapshot (KgeServer *server, KgeFile *file, gboolean is_dump, guint64 *size, GError **error)
{
  g_autoptr (KgeLoader) loader = kge_loader_new (server, file, is_dump);
  KgeLoadReport report;

  if (!kge_loader_finish (loader, &report, error))
    return FALSE;
  kge_loader_install (loader);
  server->persistence->loaded_keys = report.keys;
  server->persistence->loaded_expired_keys = report.expired_keys;
  *size = report.size;
  return TRUE;
}

static gboolean
load_dump (KgeServer *server, GError **error)
{
  const KgeDisk *disk = server->persistence->disk;
  g_autofree char *path = kge_dump_path (server->config);
  g_auto (KgeFile) file = { 0 };
  guint64 size;

  if (!kge_disk_has (disk, path))
    return TRUE;
  if (!kge_file_open (&file, disk, path, KGE_FILE_READ, error)
      || !load_snapshot (server, &file, TRUE, &size, error))
    return FALSE;
  kge_log (server, KGE_LOG_NOTICE, "Loaded %" G_GUINT64_FORMAT " keys from %s",
           server->persistence->loaded_keys, path);
  return TRUE;
}

/* Sets *@size to that of the whole commands. Only the first file may start with a snapshot, and
 * only the last may be cut off. */
static gboolean
load_part (KgeServer *server,
           KgeFile *file,
           gboolean is_first,
           gboolean is_last,
           guint64 *size,
           GError **error)
{
  char start[KGE_RDB_SIGNATURE_SIZE];
  gsize length = is_first ? MIN (file->size, sizeof start) : 0;
  gboolean is_snapshot;

  *size = 0;
  if (!kge_file_read (file, 0, start, length, error))
    return FALSE;
  is_snapshot =
      kge_rdb_has_signature (KGE_SLICE (start, length)) || g_str_has_suffix (file->path, ".rdb");
  if ((is_snapshot && !load_snapshot (server, file, FALSE, size, error))
      || !kge_replay_file (server, file, size, error))
    return FALSE;
  if (*size == file->size)
    return TRUE;

  if (!is_last || !server->config->aof_load_truncated)
    {
      kge_file_set_error (file, *size, KGE_ERROR_DAMAGED_DATA,
                          "it ends in the middle of a command or transaction", error);
      return FALSE;
    }
  kge_log (server, KGE_LOG_WARNING,
           "%s ends in the middle of a command or transaction; its last %" G_GUINT64_FORMAT
           " bytes are left out",
           file->path, file->size - *size);
  return TRUE;
}

static gboolean
repair (KgeServer *server, KgeFile *file, guint64 size, GError **error)
{
  g_autofree char *folder = kge_aof_folder (server->config);
  g_autofree char *path = g_build_filename (folder, "cut-off-tail", NULL);

  /* A full disk is the likeliest cause of such a tail, and must not stop the start. */
  if (kge_file_copy_to (file, size, path, NULL))
    kge_log (server, KGE_LOG_NOTICE, "Those bytes are kept in %s", path);
  return kge_file_truncate (file, size, error) && kge_file_sync (file, error);
}

static gboolean
load_parts (KgeServer *server, const KgeManifest *manifest, GError **error)
{
  g_autofree char *folder = kge_aof_folder (server->config);
  guint64 earlier_size = 0;

  for (guint i = 0; i < manifest->names->len; i++)
    {
      g_autofree char *path = g_build_filename (folder, manifest->names->pdata[i], NULL);
      gboolean is_last = i + 1 == manifest->names->len;
      gboolean is_continued = is_last && manifest->has_increment;
      g_auto (KgeFile) file = { 0 };
      guint64 size;

      if (!kge_file_open (&file, server->persistence->disk, path,
                          is_continued ? KGE_FILE_UPDATE : KGE_FILE_READ, error)
          || !load_part (server, &file, i == 0, is_last, &size, error)
          || (is_continued && size < file.size && !repair (server, &file, size, error)))
        return FALSE;
      if (is_continued)
        kge_aof_switch (server, kge_increment_new (&file), earlier_size);
      earlier_size += size;
    }
  kge_log (server, KGE_LOG_NOTICE, "Loaded the append-only file in %s", folder);
  return TRUE;
}

static gboolean
load_single_file (KgeServer *server, const char *path, GError **error)
{
  g_auto (KgeFile) file = { 0 };
  guint64 size;

  if (!kge_file_open (&file, server->persistence->disk, path, KGE_FILE_READ, error)
      || !load_part (server, &file, TRUE, TRUE, &size, error))
    return FALSE;
  kge_log (server, KGE_LOG_NOTICE, "Loaded %s; from now on its data is kept in the folder %s", path,
           server->config->appenddirname);
  return TRUE;
}

static gboolean
check_for_orphans (KgeServer *server, const char *manifest_path, GError **error)
{
  const KgeDisk *disk = server->persistence->disk;
  g_autofree char *folder = kge_aof_folder (server->config);
  g_autofree char *draft = kge_draft_path (manifest_path);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  if (!kge_disk_list (disk, folder, names, error))
    return FALSE;
  for (guint i = 0; i < names->len; i++)
    if (kge_manifest_sequence_of (names->pdata[i], server->config->appendfilename) > 0
        && !kge_disk_has (disk, draft))
      {
        g_set_error (error, KGE_ERROR, KGE_ERROR_DAMAGED_DATA,
                     "%s is missing, although its folder holds %s", manifest_path,
                     (char *) names->pdata[i]);
        return FALSE;
      }
  return TRUE;
}

static gboolean
is_empty (KgeServer *server)
{
  g_autoptr (GPtrArray) libraries = kge_libraries_get_sources (kge_libraries_of (server));

  for (int i = 0; i < server->config->databases; i++)
    if (server->dbs[i].store->table.count > 0)
      return FALSE;
  return libraries->len == 0;
}

/* The AOF wins, as in Redis. But a snapshot that was copied in, or saved while the AOF was off, may
 * hold the only copy of its data. */
static void
protect_dump (KgeServer *server)
{
  const KgeDisk *disk = server->persistence->disk;
  g_autofree char *path = kge_dump_path (server->config);
  g_autofree char *own_origin = kge_dump_origin (server->config);
  g_autofree char *origin = NULL;
  g_auto (KgeFile) file = { 0 };

  if (!kge_disk_has (disk, path))
    return;
  if (kge_file_open (&file, disk, path, KGE_FILE_READ, NULL))
    origin = kge_rdb_find_aux (&file, KGE_RDB_ORIGIN);
  server->persistence->has_foreign_dump = g_strcmp0 (origin, own_origin) != 0;
  if (server->persistence->has_foreign_dump)
    kge_log (server, KGE_LOG_WARNING,
             "%s is not loaded, since there is an append-only file. The next save will keep it "
             "under another name",
             path);
}

static gboolean
load_with_manifest (KgeServer *server, const char *path, GError **error)
{
  KgeAof *aof = server->persistence->aof;
  g_auto (KgeManifest) manifest = { 0 };

  if (!kge_manifest_load (&manifest, server->persistence->disk, path, error)
      || !load_parts (server, &manifest, error))
    return FALSE;
  if (manifest.sequence > 1 || aof->current == NULL || aof->current->file.size > 0
      || !is_empty (server))
    {
      protect_dump (server);
      return TRUE;
    }

  /* An AOF that has never held anything is no reason to ignore a snapshot. */
  if (!load_dump (server, error))
    return FALSE;
  if (!is_empty (server))
    kge_aof_switch (server, NULL, 0);
  return TRUE;
}

static gboolean
load (KgeServer *server, GError **error)
{
  const KgeDisk *disk = server->persistence->disk;
  g_autofree char *manifest = kge_aof_manifest_path (server->config);
  g_autofree char *single = kge_aof_single_file_path (server->config);

  if (!server->config->appendonly)
    {
      if (kge_disk_has (disk, manifest) || kge_disk_has (disk, single))
        kge_log (server, KGE_LOG_WARNING,
                 "The append-only file in %s is not loaded, since 'appendonly' is off",
                 server->config->dir);
      return load_dump (server, error);
    }
  if (kge_disk_has (disk, manifest))
    return load_with_manifest (server, manifest, error);
  if (!check_for_orphans (server, manifest, error))
    return FALSE;
  if (!kge_disk_has (disk, single))
    return load_dump (server, error);
  protect_dump (server);
  return load_single_file (server, single, error);
}

gboolean
kge_recover (KgeServer *server, GError **error)
{
  gboolean is_loaded;

  server->loading = TRUE;
  is_loaded = load (server, error);
  server->loading = FALSE;
  if (!is_loaded)
    return FALSE;
  if (!server->config->appendonly || server->persistence->aof->current != NULL)
    return TRUE;
  return kge_task_wait (kge_rewrite_queue (server), error);
}
