#include "persist/file.h"

#include <uv.h>

#define COPY_SIZE (1024 * 1024)

gboolean
kge_disk_check (gssize result, const char *verb, const char *path, GError **error)
{
  char cause[128];

  if (result >= 0)
    return TRUE;
  g_set_error (error, KGE_ERROR, KGE_ERROR_IO, "Cannot %s %s: %s", verb, path,
               uv_strerror_r (result, cause, sizeof cause));
  return FALSE;
}

gboolean
kge_disk_has (const KgeDisk *disk, const char *path)
{
  KgeFileInfo info;

  return disk->stat (disk, path, &info) != UV_ENOENT;
}

gboolean
kge_disk_sync_name (const KgeDisk *disk, const char *path, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);

  return kge_disk_check (disk->sync_folder (disk, folder), "sync", folder, error);
}

gboolean
kge_disk_ensure_folder (const KgeDisk *disk, const char *path, GError **error)
{
  return kge_disk_check (disk->make_folder (disk, path), "create", path, error)
         && kge_disk_sync_name (disk, path, error);
}

gboolean
kge_disk_list (const KgeDisk *disk, const char *folder, GPtrArray *names, GError **error)
{
  int result = disk->list (disk, folder, names);

  return result == UV_ENOENT || kge_disk_check (result, "list", folder, error);
}

char *
kge_draft_path (const char *path)
{
  return g_strconcat (path, ".draft", NULL);
}

gboolean
kge_file_open (KgeFile *file,
               const KgeDisk *disk,
               const char *path,
               KgeFileMode mode,
               GError **error)
{
  gboolean is_new = mode == KGE_FILE_CREATE;
  KgeFileInfo info = { 0 };
  int handle;

  if (!is_new && !kge_disk_check (disk->stat (disk, path, &info), "open", path, error))
    return FALSE;
  handle = disk->open (disk, path, mode);
  if (!kge_disk_check (handle, is_new ? "create" : "open", path, error))
    return FALSE;
  *file = (KgeFile){ disk, g_strdup (path), handle, info.size };
  return TRUE;
}

gboolean
kge_file_open_scratch (KgeFile *file, const KgeDisk *disk, const char *folder, GError **error)
{
  g_autofree char *name = g_uuid_string_random ();
  g_autofree char *path = g_strdup_printf ("%s/temp-%s.rdb", folder, name);

  if (!kge_file_open (file, disk, path, KGE_FILE_CREATE, error))
    return FALSE;
  disk->remove (disk, path);
  return TRUE;
}

void
kge_file_close (KgeFile *file)
{
  if (file->path != NULL)
    file->disk->close (file->disk, file->handle);
  g_clear_pointer (&file->path, g_free);
}

void
kge_file_discard (KgeFile *file)
{
  if (file->path != NULL)
    file->disk->remove (file->disk, file->path);
  kge_file_close (file);
}

void
kge_file_set_error (const KgeFile *file,
                    guint64 offset,
                    KgeError code,
                    const char *cause,
                    GError **error)
{
  g_set_error (error, KGE_ERROR, code, "%s %s at offset %" G_GUINT64_FORMAT ": %s", file->path,
               code == KGE_ERROR_DAMAGED_DATA ? "is damaged" : "cannot be loaded", offset, cause);
}

gboolean
kge_file_read (KgeFile *file, guint64 offset, char *room, gsize size, GError **error)
{
  for (gsize done = 0; done < size;)
    {
      gssize count =
          file->disk->read (file->disk, file->handle, offset + done, room + done, size - done);

      if (!kge_disk_check (count == 0 ? UV_EOF : count, "read", file->path, error))
        return FALSE;
      done += count;
    }
  return TRUE;
}

gboolean
kge_file_append (KgeFile *file, KgeSlice bytes, GError **error)
{
  while (bytes.length > 0)
    {
      gssize count = file->disk->write (file->disk, file->handle, file->size, bytes);

      if (!kge_disk_check (count == 0 ? UV_EIO : count, "write", file->path, error))
        return FALSE;
      file->size += count;
      bytes = KGE_SLICE (bytes.data + count, bytes.length - count);
    }
  return TRUE;
}

gboolean
kge_file_append_file (KgeFile *file, KgeFile *from, guint64 offset, GError **error)
{
  g_autofree char *room = g_malloc (COPY_SIZE);

  for (; offset < from->size; offset += COPY_SIZE)
    {
      gsize size = MIN (from->size - offset, COPY_SIZE);

      if (!kge_file_read (from, offset, room, size, error)
          || !kge_file_append (file, KGE_SLICE (room, size), error))
        return FALSE;
    }
  return TRUE;
}

gboolean
kge_file_truncate (KgeFile *file, guint64 size, GError **error)
{
  if (!kge_disk_check (file->disk->truncate (file->disk, file->handle, size), "shorten", file->path,
                       error))
    return FALSE;
  file->size = size;
  return TRUE;
}

gboolean
kge_file_sync (KgeFile *file, GError **error)
{
  return kge_disk_check (file->disk->sync (file->disk, file->handle), "sync", file->path, error);
}

gboolean
kge_file_publish (KgeFile *file, const char *path, GError **error)
{
  const KgeDisk *disk = file->disk;
  g_autofree char *draft = g_strdup (file->path);
  gboolean synced = kge_file_sync (file, error);

  kge_file_close (file);
  if (synced && kge_disk_check (disk->rename (disk, draft, path), "replace", path, error))
    return TRUE;
  disk->remove (disk, draft);
  return FALSE;
}

gboolean
kge_file_copy_to (KgeFile *from, guint64 offset, const char *path, GError **error)
{
  g_autofree char *draft = kge_draft_path (path);
  KgeFile copy = { 0 };

  if (!kge_file_open (&copy, from->disk, draft, KGE_FILE_CREATE, error)
      || !kge_file_append_file (&copy, from, offset, error))
    {
      kge_file_discard (&copy);
      return FALSE;
    }
  return kge_file_publish (&copy, path, error) && kge_disk_sync_name (from->disk, path, error);
}
