#include "persist/folder-lock.h"

#include "keyglass-engine.h"
#include "persist/file.h"

#include <uv.h>

#define LOCK_NAME "keyglass.lock"

struct KgeFolderLock
{
  int file;
};

int
kge_disk_lock_folder (const KgeDisk *disk, const char *folder, GError **error)
{
  g_autofree char *path = g_build_filename (folder, LOCK_NAME, NULL);
  int file = disk->open (disk, path, KGE_FILE_LOCK);

  if (file == UV_EBUSY)
    g_set_error (error, KGE_ERROR, KGE_ERROR_FOLDER_LOCKED,
                 "Another server keeps its data in %s; give this one a different 'dir'", folder);
  else if (kge_disk_check (file, "create", path, error))
    return file;
  return KGE_NO_FILE;
}

KgeFolderLock *
kge_folder_lock_take (const char *folder, GError **error)
{
  KgeFolderLock lock = { kge_disk_lock_folder (&kge_real_disk, folder, error) };

  return lock.file != KGE_NO_FILE ? g_memdup2 (&lock, sizeof lock) : NULL;
}

void
kge_folder_lock_free (KgeFolderLock *lock)
{
  kge_real_disk.close (&kge_real_disk, lock->file);
  g_free (lock);
}
