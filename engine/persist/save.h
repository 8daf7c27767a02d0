/* Snapshots as files of their own. */

#pragma once

#include "persist/task.h"

/* Free both with g_free(). The second is the value of KGE_RDB_ORIGIN for this instance. */
char *kge_dump_path (const KgeConfig *config);
char *kge_dump_origin (const KgeConfig *config);

/* Writes `dbfilename`, with the data as it is once the task's turn has come. */
KgeTask *kge_save_queue (KgeServer *server);

/* Starts a save when a rule asks for one, or the last has failed. */
gint64 kge_save_tick (KgeServer *server);

/* Writes any other file, creating its folder. */
KgeTask *kge_export_queue (KgeServer *server, const char *path, KgeRdbFormat format);
