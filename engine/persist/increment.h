/* An open file of the AOF that commands are appended to. */

#pragma once

#include "base/buffer.h"
#include "persist/file.h"

typedef struct
{
  KgeFile file;
  KgeBuffer unwritten; /* What the disk would not take; it goes first when that is tried again. */
  guint64 reserved;    /* The size that the file can reach without finding the disk full. */
  GError *error;       /* Why no more should be appended for now. */
  gboolean is_lost;    /* Nothing can mend `error`: the file may have a hole. */
} KgeIncrement;

/* Takes @file. */
KgeIncrement *kge_increment_new (KgeFile *file);

/* This can block for long. */
void kge_increment_free (KgeIncrement *increment);

/* Returns whether the system now has all that was ever appended. It may even then set `error`, for
 * a disk that is about to be full. With no bytes it only tries again, and may clear `error`. */
gboolean kge_increment_append (KgeIncrement *increment, KgeSlice bytes);

void kge_increment_lose (KgeIncrement *increment, const GError *error);
