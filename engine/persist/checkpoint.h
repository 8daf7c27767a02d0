/* Named states of an instance: portable RDB files in its folder `checkpoints`. */

#pragma once

#include "persist/file.h"
#include "server/server.h"

typedef struct
{
  char *name;
  KgeFileInfo info;
} KgeCheckpoint;

/* NULL if @name is empty, too long or not UTF-8 text. Free with g_free(). */
char *kge_checkpoint_path (KgeServer *server, KgeSlice name);

/* An array of KgeCheckpoint, newest first. */
GArray *kge_checkpoint_list (KgeServer *server, GError **error);
