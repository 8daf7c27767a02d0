/* Writes the data set as it was at one instant, while clients go on changing it. */

#pragma once

#include "persist/file.h"
#include "persist/rdb.h"
#include "server/server.h"

typedef struct KgeSnapshot KgeSnapshot;

typedef struct
{
  KgeFile *file;       /* Empty, and not to be touched until the snapshot is finished. */
  GError **open_error; /* If an earlier job of the disk thread opens `file`: where it fails. */
  KgeRdbFormat format;
  gboolean is_aof_base;
  const char *origin; /* Optional; see KGE_RDB_ORIGIN. */
  gboolean is_for_replica;
  int stream_db; /* For a replica: the database in which the following commands start. */
} KgeSnapshotPlan;

typedef enum
{
  KGE_SNAPSHOT_WALKING,
  KGE_SNAPSHOT_WAITING, /* For the disk thread. */
  KGE_SNAPSHOT_ENDED,
} KgeSnapshotState;

/* The instant is now, which must be between two units. */
KgeSnapshot *kge_snapshot_begin (KgeServer *server, const KgeSnapshotPlan *plan);

/* Works for well under a millisecond. */
KgeSnapshotState kge_snapshot_continue (KgeSnapshot *snapshot);

/* Whether a change to @entry should be put off, because the running snapshot has yet to save it and
 * would stall the server by doing so in one go. If so it is saved next, and paused clients are then
 * resumed. */
gboolean kge_snapshot_asks_wait (KgeServer *server, const KgeStore *store, const KgeEntry *entry);

/* Writes no more. The walk goes on, since every entry must still be brought to the new epoch. */
void kge_snapshot_abandon (KgeSnapshot *snapshot);

/* Frees a snapshot that has ended. */
gboolean kge_snapshot_finish (KgeSnapshot *snapshot, GError **error);

void kge_snapshot_get_progress (const KgeSnapshot *snapshot, guint64 *saved, guint64 *total);
