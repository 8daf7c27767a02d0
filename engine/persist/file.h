/* Whole-file operations on a KgeDisk, with errors that name the file. */

#pragma once

#include "keyglass-engine.h"
#include "persist/disk.h"

typedef struct
{
  const KgeDisk *disk;
  char *path; /* NULL while the file is not open. */
  int handle;
  guint64 size;
} KgeFile;

/* Turns the @result of a disk operation into an error such as "Cannot @verb @path: cause". */
gboolean kge_disk_check (gssize result, const char *verb, const char *path, GError **error);

/* Whether @path exists. A failure to tell counts as yes, so that reading it gives the error. */
gboolean kge_disk_has (const KgeDisk *disk, const char *path);

/* Makes the name of @path survive a power cut. */
gboolean kge_disk_sync_name (const KgeDisk *disk, const char *path, GError **error);

gboolean kge_disk_ensure_folder (const KgeDisk *disk, const char *path, GError **error);

/* Adds the name of each file, for g_free(). A missing folder has none. */
gboolean kge_disk_list (const KgeDisk *disk, const char *folder, GPtrArray *names, GError **error);

/* Where the next version of @path is written before it takes its place. Free with g_free(). */
char *kge_draft_path (const char *path);

gboolean kge_file_open (KgeFile *file,
                        const KgeDisk *disk,
                        const char *path,
                        KgeFileMode mode,
                        GError **error);

/* Creates a file in @folder that has no name, and so is gone once closed. */
gboolean
kge_file_open_scratch (KgeFile *file, const KgeDisk *disk, const char *folder, GError **error);

void kge_file_close (KgeFile *file);

/* Closes the file, if it is open, and removes it. */
void kge_file_discard (KgeFile *file);

/* Reports why the file's contents cannot be loaded, with its path and @offset. */
void kge_file_set_error (const KgeFile *file,
                         guint64 offset,
                         KgeError code,
                         const char *cause,
                         GError **error);

gboolean kge_file_read (KgeFile *file, guint64 offset, char *room, gsize size, GError **error);

/* After a failure, `size` tells how much was written. */
gboolean kge_file_append (KgeFile *file, KgeSlice bytes, GError **error);

/* Appends all of @from after its first @offset bytes. */
gboolean kge_file_append_file (KgeFile *file, KgeFile *from, guint64 offset, GError **error);

gboolean kge_file_truncate (KgeFile *file, guint64 size, GError **error);
gboolean kge_file_sync (KgeFile *file, GError **error);

/* Syncs and closes the file, and renames it to @path; kge_disk_sync_name() must follow. On failure
 * @path is as it was, and the file is discarded. */
gboolean kge_file_publish (KgeFile *file, const char *path, GError **error);

/* Makes @path, durably and in one step, a copy of @from after its first @offset bytes. */
gboolean kge_file_copy_to (KgeFile *from, guint64 offset, const char *path, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KgeFile, kge_file_close)
