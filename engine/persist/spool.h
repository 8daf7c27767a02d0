/* Carries a snapshot's bytes to its file through the disk thread, which adds the checksum. */

#pragma once

#include "base/buffer.h"
#include "persist/file.h"
#include "persist/worker.h"

typedef struct KgeSpool KgeSpool;

/* @file belongs to the spool until it is finished; see KgeSnapshotPlan. With @sync the data goes to
 * the device as it comes, so that no sync at the end holds up the AOF's. */
KgeSpool *kge_spool_new (KgeWorker *worker, KgeFile *file, GError **open_error, gboolean sync);

/* Takes the bytes of @buffer, which is left empty. */
void kge_spool_send (KgeSpool *spool, KgeBuffer *buffer, gboolean is_last);

gboolean kge_spool_is_full (const KgeSpool *spool);
gboolean kge_spool_is_idle (const KgeSpool *spool);
gboolean kge_spool_has_failed (const KgeSpool *spool);

/* Frees a spool that is idle. */
gboolean kge_spool_finish (KgeSpool *spool, GError **error);
