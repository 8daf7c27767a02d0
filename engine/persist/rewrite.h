/* Replaces the AOF's files by a snapshot and the commands since. */

#pragma once

#include "persist/task.h"

/* Returns the rewrite that is queued or running, having queued one if there was none. */
KgeTask *kge_rewrite_queue (KgeServer *server);

/* Starts one when the AOF has grown, is being turned on, or has been damaged by the disk. */
gint64 kge_rewrite_tick (KgeServer *server);
