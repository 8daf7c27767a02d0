/* From a command's words to its handler: lookup, admission, statistics and propagation. */

#pragma once

#include "server/client.h"
#include "server/server.h"

/* Runs the complete commands at the start of @input, until the client must wait. Returns the bytes
 * used. */
gsize kge_dispatch_input (KgeClient *client, KgeSlice input);

/* Prepares a call that replies to @client. */
static inline void
kge_call_init (KgeCall *call, KgeClient *client, int argc, const KgeSlice *argv)
{
  *call =
      (KgeCall){ .argv = argv,
                 .argc = argc,
                 .protocol = client->protocol,
                 .output = G_UNLIKELY (client->flags & (KGE_CLIENT_MUTE | KGE_CLIENT_SKIP_REPLY))
                               ? &client->unheard
                               : &client->output,
                 .server = client->server,
                 .client = client,
                 .heap = client->server->heap };
}

/* The flags that admission judges @call by. */
static inline guint
kge_call_flags (KgeCall *call)
{
  return call->command->refine_flags != NULL ? call->command->refine_flags (call)
                                             : call->command->flags;
}

/* Runs a top-level command: admission, queueing under MULTI, the handler, and the end of the unit.
 * @slot is NULL for an unknown command. Returns FALSE, having done nothing, if CLIENT PAUSE holds
 * it. */
gboolean kge_dispatch (KgeCall *call, KgeCommandSlot *slot);

/* Runs an admitted command inside the current unit, as EXEC and scripts do. */
void kge_dispatch_nested (KgeCall *call, KgeCommandSlot *slot);

/* Ends a unit: closes the feeds' MULTI, sends invalidations and serves woken clients. Work that
 * changes keys outside any command calls it when done. */
void kge_dispatch_end_unit (KgeServer *server);

/* Why a write cannot be taken now (a read-only replica, a failing disk, too few replicas), as a
 * whole error text; otherwise NULL. */
const char *kge_write_refusal (KgeServer *server);

/* Likewise, for a call whose key is too long or whose arguments the system has no memory for. */
const char *kge_size_refusal (const KgeCall *call);

#define KGE_OOM_ERROR "OOM command not allowed when used memory > 'maxmemory'."
