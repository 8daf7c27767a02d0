/* Every file operation of an instance, so that tests can put a failing disk in its place.
 *
 * The functions block, may be called from any thread, and fail with libuv's negative codes. */

#pragma once

#include "base/slice.h"

/* MinGW makes `stat` a macro there, which must hold for the member below and all its users alike.
 */
#include <sys/stat.h>

#define KGE_NO_FILE (-1)

typedef enum
{
  KGE_FILE_READ,
  KGE_FILE_UPDATE, /* Read and write a file that exists. */
  KGE_FILE_CREATE, /* Read and write an empty file, which only its owner can open. */
  KGE_FILE_LOCK,   /* Create if missing; UV_EBUSY while anyone else has it open in this way. */
} KgeFileMode;

typedef struct
{
  guint64 size;
  gint64 modified; /* Unix microseconds. */
} KgeFileInfo;

typedef struct KgeDisk KgeDisk;

struct KgeDisk
{
  /* Returns a file, which is never negative. */
  int (*open) (const KgeDisk *disk, const char *path, KgeFileMode mode);
  void (*close) (const KgeDisk *disk, int file);

  /* Both may move fewer bytes than asked. */
  gssize (*read) (const KgeDisk *disk, int file, guint64 offset, char *room, gsize size);
  gssize (*write) (const KgeDisk *disk, int file, guint64 offset, KgeSlice bytes);

  /* Sets space aside for later writes, where the system can, without changing the file's size. */
  int (*reserve) (const KgeDisk *disk, int file, guint64 offset, guint64 size);

  int (*truncate) (const KgeDisk *disk, int file, guint64 size);
  int (*sync) (const KgeDisk *disk, int file);

  int (*stat) (const KgeDisk *disk, const char *path, KgeFileInfo *info);
  int (*rename) (const KgeDisk *disk, const char *from, const char *to);

  /* An open file stays usable until it is closed. */
  int (*remove) (const KgeDisk *disk, const char *path);

  /* Succeeds if the folder exists. */
  int (*make_folder) (const KgeDisk *disk, const char *path);

  /* Makes the folder's new, renamed and removed names survive a power cut. */
  int (*sync_folder) (const KgeDisk *disk, const char *path);

  /* Adds the name of each file, for g_free(). */
  int (*list) (const KgeDisk *disk, const char *path, GPtrArray *names);

  /* Background jobs then run on the instance's own thread, one a tick, so that a seed replays. */
  gboolean is_simulated;
};

extern const KgeDisk kge_real_disk;
