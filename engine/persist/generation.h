/* The next base and increment of the AOF. They replace all of the old files in one step, when their
 * manifest takes the old one's name; until then the old files alone are complete. */

#pragma once

#include "persist/increment.h"
#include "server/server.h"

typedef struct KgeGeneration
{
  const KgeDisk *disk;
  char *folder;
  char *stem;
  guint64 sequence;
  KgeFile manifest;
  KgeFile base;
  KgeIncrement *increment;
  gboolean is_published;
  gboolean is_durable;
} KgeGeneration;

/* Free these three with g_free(). */
char *kge_aof_folder (const KgeConfig *config);
char *kge_aof_manifest_path (const KgeConfig *config);
char *kge_aof_single_file_path (const KgeConfig *config);

KgeGeneration *kge_generation_new (KgeServer *server);

/* The rest block, and are for the disk thread. */

gboolean kge_generation_create (KgeGeneration *generation, GError **error);

/* Makes the base durable, with as much as the increment has so far. */
gboolean kge_generation_sync (KgeGeneration *generation, GError **error);

/* If this fails although `is_published`, a power cut may bring back the old manifest. */
gboolean kge_generation_publish (KgeGeneration *generation, GError **error);

/* Removes the new files if they were not published, or else the old ones if they are safely
 * replaced. Whoever keeps `increment` takes it first. */
void kge_generation_free (KgeGeneration *generation);
