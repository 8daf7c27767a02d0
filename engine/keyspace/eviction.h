/* Keeps the data within `maxmemory`. */

#pragma once

#include "commands/command.h"
#include "server/server.h"

gboolean kge_eviction_start (KgeServer *server, GError **error);
void kge_eviction_stop (KgeServer *server);
gint64 kge_eviction_tick (KgeServer *server);

/* Evicts, between two units, and sets `over_memory` if nothing more can go. After the limit has
 * been lowered a long way it does a slice, and leaves the rest to the ticks. */
void kge_eviction_run (KgeServer *server);

/* Whether the write in @call must wait for its turn (turns.h). */
gboolean kge_eviction_holds (const KgeCall *call);

/* For CONFIG SET. */
gboolean kge_eviction_apply (KgeServer *server, GError **error);
