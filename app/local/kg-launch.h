/* From an instance's settings to a running engine. All of it blocks, so it runs on a worker. */

#pragma once

#include "keyglass-engine.h"
#include "kg-instance-settings.h"

typedef struct
{
  KgInstanceSettings *settings;
  char *data_folder;
  GFile *snapshot; /* Optional: an RDB file to load a copy of. */
  gboolean skip_unsupported;
  KgeObserver observer;

  /* Results. */
  KgeServer *server;
  char *host;
  char *password;
} KgLaunch;

gboolean kg_launch_run (KgLaunch *self, GError **error);
void kg_launch_free (KgLaunch *self);

/* Removes a folder and all that it holds. It follows no links. */
gboolean kg_folder_remove (const char *path, GError **error);
