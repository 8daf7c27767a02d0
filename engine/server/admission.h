/* Whether a command may run now. */

#pragma once

#include "server/client.h"
#include "server/server.h"
#include "server/user.h"

typedef enum
{
  KGE_ADMITTED,
  KGE_REFUSED, /* With the error replied. */
  KGE_POSTPONED,
} KgeVerdict;

/* Commands shorter than this have no key that is too long, and need no check for room. */
#define KGE_SHORT_COMMAND (1 << 20)

/* Whether nothing about the client or the server could stand in a command's way. */
static inline gboolean
kge_admission_is_open (const KgeClient *client)
{
  const KgeServer *server = client->server;

  return !((client->flags
            & (KGE_CLIENT_NEEDS_AUTH | KGE_CLIENT_SUBSCRIBED | KGE_CLIENT_REPLICA
               | KGE_CLIENT_MONITOR))
           | (guintptr) client->transaction | (guintptr) server->fault | server->loading
           | server->is_replica | (guintptr) server->disk_error | (guintptr) server->write_error
           | (guintptr) server->busy_error | server->paused_until | server->config->maxmemory
           | server->config->cluster_enabled | (guintptr) server->save_entry)
         && (client->user == NULL || client->user->is_unrestricted);
}

/* @slot is NULL for an unknown command. */
KgeVerdict kge_admit (KgeCall *call, KgeCommandSlot *slot);

/* CLIENT PAUSE; a @deadline of 0 ends it. */
void kge_admission_pause (KgeServer *server, gint64 deadline, gboolean all);

/* Sets the memory ceiling. That comes after loading, so that stored data always opens. */
gboolean kge_admission_apply (KgeServer *server, GError **error);
gint64 kge_admission_tick (KgeServer *server);
