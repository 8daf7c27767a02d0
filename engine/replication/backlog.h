/* The latest bytes of the replication stream, in a ring, for replicas that come back. */

#pragma once

#include "base/buffer.h"

typedef struct
{
  char *data;
  gsize capacity;
  gsize length;
  gsize end;
} KgeBacklog;

/* Keeps the latest bytes that fit. Without memory for @capacity it stays as it is. */
void kge_backlog_resize (KgeBacklog *backlog, gsize capacity);

void kge_backlog_append (KgeBacklog *backlog, KgeSlice bytes);

/* Appends the last @length bytes, which it must hold, to @output. */
void kge_backlog_read (const KgeBacklog *backlog, gsize length, KgeBuffer *output);
