#include "persist/increment.h"

/* Commands run before they are logged. With room set aside, a disk that fills up is noticed while
 * the commands that have run still fit, and later ones can be refused cleanly. */
#define LEAST_ROOM (1024 * 1024)

/* Clients wait while more is set aside, and a file system in memory takes a page at a time. */
#define FURTHER_ROOM (1024 * 1024)

KgeIncrement *
kge_increment_new (KgeFile *file)
{
  KgeIncrement *increment = g_new0 (KgeIncrement, 1);

  increment->file = *file;
  file->path = NULL;
  return increment;
}

void
kge_increment_free (KgeIncrement *increment)
{
  KgeFile *file = &increment->file;

  /* This gives back the room that was not used. */
  if (increment->reserved > file->size)
    file->disk->truncate (file->disk, file->handle, file->size);
  kge_file_close (file);
  kge_buffer_clear (&increment->unwritten);
  g_clear_error (&increment->error);
  g_free (increment);
}

static int
reserve (KgeIncrement *increment, guint64 room)
{
  KgeFile *file = &increment->file;
  int result = file->disk->reserve (file->disk, file->handle, file->size, room);

  if (result == 0)
    increment->reserved = file->size + room;
  return result;
}

static void
keep_room (KgeIncrement *increment)
{
  KgeFile *file = &increment->file;

  if (increment->reserved < file->size + LEAST_ROOM
      && reserve (increment, LEAST_ROOM + FURTHER_ROOM) != 0)
    kge_disk_check (reserve (increment, LEAST_ROOM), "extend", file->path, &increment->error);
}

/* Returns how many of @bytes were written. */
static gsize
write_some (KgeIncrement *increment, KgeSlice bytes)
{
  guint64 size = increment->file.size;

  if (increment->error == NULL)
    kge_file_append (&increment->file, bytes, &increment->error);
  return increment->file.size - size;
}

gboolean
kge_increment_append (KgeIncrement *increment, KgeSlice bytes)
{
  KgeBuffer *unwritten = &increment->unwritten;
  gsize written;

  if (increment->is_lost)
    return FALSE;
  g_clear_error (&increment->error);
  kge_buffer_consume (unwritten, write_some (increment, kge_buffer_slice (unwritten)));
  written = write_some (increment, bytes);
  if (increment->error == NULL)
    {
      kge_buffer_clear (unwritten);
      keep_room (increment);
      return TRUE;
    }
  if (written < bytes.length)
    kge_buffer_append (unwritten, KGE_SLICE (bytes.data + written, bytes.length - written));
  increment->is_lost = unwritten->failed;
  return FALSE;
}

void
kge_increment_lose (KgeIncrement *increment, const GError *error)
{
  g_clear_error (&increment->error);
  increment->error = g_error_copy (error);
  increment->is_lost = TRUE;
  kge_buffer_clear (&increment->unwritten);
}
