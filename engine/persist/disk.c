/* The real disk. */

#include "persist/disk.h"

#include "platform/platform.h"

#define MAX_TRANSFER (1 << 30)

static int
open_with (const char *path, int flags)
{
  uv_fs_t request;

  return kge_fs_finish (&request, uv_fs_open (NULL, &request, path, flags, 0600, NULL));
}

static void
disk_close (const KgeDisk *disk, int file)
{
  uv_fs_t request;

  kge_fs_finish (&request, uv_fs_close (NULL, &request, file, NULL));
}

static int
disk_remove (const KgeDisk *disk, const char *path)
{
  uv_fs_t request;

  return kge_fs_finish (&request, uv_fs_unlink (NULL, &request, path, NULL));
}

static int
disk_open (const KgeDisk *disk, const char *path, KgeFileMode mode)
{
  if (mode == KGE_FILE_LOCK)
    return kge_platform_open_locked (path);
  if (mode != KGE_FILE_CREATE)
    return open_with (path, mode == KGE_FILE_READ ? UV_FS_O_RDONLY : UV_FS_O_RDWR);

  /* Truncating a leftover would keep its permissions, and follow it if it is a link. */
  disk_remove (disk, path);
  return open_with (path, UV_FS_O_RDWR | UV_FS_O_CREAT | UV_FS_O_EXCL);
}

static gssize
disk_read (const KgeDisk *disk, int file, guint64 offset, char *room, gsize size)
{
  uv_buf_t buffer = uv_buf_init (room, MIN (size, MAX_TRANSFER));
  uv_fs_t request;

  return kge_fs_finish (&request, uv_fs_read (NULL, &request, file, &buffer, 1, offset, NULL));
}

static gssize
disk_write (const KgeDisk *disk, int file, guint64 offset, KgeSlice bytes)
{
  uv_buf_t buffer = uv_buf_init ((char *) bytes.data, MIN (bytes.length, MAX_TRANSFER));
  uv_fs_t request;

  return kge_fs_finish (&request, uv_fs_write (NULL, &request, file, &buffer, 1, offset, NULL));
}

static int
disk_reserve (const KgeDisk *disk, int file, guint64 offset, guint64 size)
{
  return kge_platform_reserve (file, offset, size);
}

static int
disk_truncate (const KgeDisk *disk, int file, guint64 size)
{
  uv_fs_t request;

  return kge_fs_finish (&request, uv_fs_ftruncate (NULL, &request, file, size, NULL));
}

static int
disk_sync (const KgeDisk *disk, int file)
{
  uv_fs_t request;

  return kge_fs_finish (&request, uv_fs_fdatasync (NULL, &request, file, NULL));
}

static int
disk_stat (const KgeDisk *disk, const char *path, KgeFileInfo *info)
{
  uv_fs_t request;
  int result = uv_fs_stat (NULL, &request, path, NULL);

  if (result == 0)
    {
      info->size = request.statbuf.st_size;
      info->modified = (gint64) request.statbuf.st_mtim.tv_sec * G_USEC_PER_SEC
                       + request.statbuf.st_mtim.tv_nsec / 1000;
    }
  return kge_fs_finish (&request, result);
}

static int
disk_rename (const KgeDisk *disk, const char *from, const char *to)
{
  return kge_platform_rename (from, to);
}

static int
disk_make_folder (const KgeDisk *disk, const char *path)
{
  uv_fs_t request;
  int result = kge_fs_finish (&request, uv_fs_mkdir (NULL, &request, path, 0700, NULL));

  return result == UV_EEXIST ? 0 : result;
}

static int
disk_sync_folder (const KgeDisk *disk, const char *path)
{
  return kge_platform_sync_folder (path);
}

static int
disk_list (const KgeDisk *disk, const char *path, GPtrArray *names)
{
  uv_fs_t request;
  uv_dirent_t entry;
  int result = uv_fs_scandir (NULL, &request, path, 0, NULL);

  while (result > 0 && uv_fs_scandir_next (&request, &entry) == 0)
    g_ptr_array_add (names, g_strdup (entry.name));
  return kge_fs_finish (&request, MIN (result, 0));
}

const KgeDisk kge_real_disk = {
  .open = disk_open,
  .close = disk_close,
  .read = disk_read,
  .write = disk_write,
  .reserve = disk_reserve,
  .truncate = disk_truncate,
  .sync = disk_sync,
  .stat = disk_stat,
  .rename = disk_rename,
  .remove = disk_remove,
  .make_folder = disk_make_folder,
  .sync_folder = disk_sync_folder,
  .list = disk_list,
};
