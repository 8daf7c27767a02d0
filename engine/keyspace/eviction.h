/* Keeps the data within `maxmemory`. */

#pragma once

#include "server/server.h"

gboolean kge_eviction_start (KgeServer *server, GError **error);
void kge_eviction_stop (KgeServer *server);
gint64 kge_eviction_tick (KgeServer *server);

/* Evicts, between two units, and sets `over_memory` if nothing more can go. After the limit has
 * been lowered a long way it does a slice, and leaves the rest to the ticks. */
void kge_eviction_run (KgeServer *server);

/* Whether @client's write must wait, so that making room for all that it adds does not hold up
 * the others. If so, it is unpaused in its turn. */
gboolean kge_eviction_holds (KgeClient *client);

/* For CONFIG SET. */
gboolean kge_eviction_apply (KgeServer *server, GError **error);
