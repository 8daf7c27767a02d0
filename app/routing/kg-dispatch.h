/* Gets a pipeline to the servers that own its keys, through redirections and failovers, and never
 * sends again what may have run. */

#pragma once

#include "kg-database.h"

/* Takes @requests, which a guard has admitted. @addresses, if not NULL, names the server for each.
 * The result has one reply for each request. Where some servers ran their share of a pipeline with
 * writes and others failed, the failures are error replies. */
void kg_dispatch_async (KgDatabase *database,
                        GPtrArray *requests,
                        const char *const *addresses,
                        gboolean writes,
                        GCancellable *cancellable,
                        GAsyncReadyCallback callback,
                        gpointer user_data);
KgReply *kg_dispatch_finish (GAsyncResult *result, GError **error);

/* After a dispatch of one request succeeded: who answered, and whether it took ASKING. */
const char *kg_dispatch_get_route (GAsyncResult *result, gboolean *was_asking);
