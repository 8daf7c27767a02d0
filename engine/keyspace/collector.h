/* Frees large values and flushed databases in slices, and gives empty pages back to the system. */

#pragma once

#include "server/server.h"

gboolean kge_collector_start (KgeServer *server, GError **error);
void kge_collector_stop (KgeServer *server);
gint64 kge_collector_tick (KgeServer *server);

/* Each frees a small thing at once, and queues what is left of a large one. */
void kge_collect_entry (KgeServer *server, KgeEntry *entry);
void kge_collect_value (KgeServer *server, KgeType type, void *collection);
void kge_collect_store (KgeServer *server, KgeStore *store);

/* About how many elements have been collected since the last tick; a slice's worth for each large
 * value, and none for a very small one. */
gsize kge_collector_work (const KgeServer *server);

/* Frees one slice. Returns FALSE if nothing was waiting. */
gboolean kge_collector_step (KgeServer *server);

/* Frees and gives back all that it can at once, and starts a compaction. */
void kge_collector_purge (KgeServer *server);

gsize kge_collector_backlog (const KgeServer *server);
