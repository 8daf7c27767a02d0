#include "replication/wait.h"

#include "persist/persistence.h"
#include "protocol/reply.h"
#include "replication/replica.h"
#include "replication/state.h"
#include "server/blocking.h"

typedef struct
{
  gboolean is_for_sync;
  gboolean wants_local;
  gint64 wanted_replicas;
  gint64 offset;
  guint64 position;
} Wait;

static gint64
count_replicas (KgeServer *server, const Wait *wait)
{
  GPtrArray *replicas = server->replication->replicas;
  gint64 count = 0;

  for (guint i = 0; i < replicas->len; i++)
    {
      const KgeReplica *replica = replicas->pdata[i];

      count += replica->state == KGE_REPLICA_ONLINE
               && (wait->is_for_sync ? replica->synced : replica->acknowledged) >= wait->offset;
    }
  return count;
}

static gboolean
is_over (KgeServer *server, const Wait *wait)
{
  return count_replicas (server, wait) >= wait->wanted_replicas
         && (!wait->wants_local || kge_persistence_has_synced (server, wait->position));
}

static void
reply_counts (KgeCall *call, void *user_data)
{
  const Wait *wait = user_data;

  if (wait->is_for_sync)
    {
      kge_reply_array (call, 2);
      kge_reply_integer (call, kge_persistence_has_synced (call->server, wait->position));
    }
  kge_reply_integer (call, count_replicas (call->server, wait));
}

static void
begin (KgeCall *call, Wait *wait, gint64 deadline)
{
  KgeServer *server = call->server;
  KgeReplication *replication = server->replication;
  gsize unflushed = server->replica_feed.buffer.length;

  wait->offset =
      unflushed > 0 ? replication->offset + (gint64) unflushed : replication->write_offset;
  wait->position = kge_persistence_logged (server);
  if (is_over (server, wait)
      || !kge_call_hold (call, deadline, reply_counts, g_memdup2 (wait, sizeof *wait)))
    {
      reply_counts (call, wait);
      return;
    }
  g_hash_table_add (replication->waiters, g_memdup2 (&call->client->id, sizeof (guint64)));
  replication->wants_acknowledgements |= wait->wanted_replicas > 0;
  if (wait->wants_local)
    kge_persistence_hurry_sync (server);
  kge_server_wake_at (server, server->now);
}

void
kge_wait_for_replicas (KgeCall *call, gint64 replicas, gint64 deadline)
{
  begin (call, &(Wait){ .wanted_replicas = replicas }, deadline);
}

void
kge_wait_for_sync (KgeCall *call, gboolean local, gint64 replicas, gint64 deadline)
{
  begin (call, &(Wait){ TRUE, local, replicas }, deadline);
}

static gboolean
check (void *id, void *unused, void *user_data)
{
  KgeServer *server = user_data;
  KgeClient *client = kge_clients_find (server, *(guint64 *) id);
  const Wait *wait = client != NULL ? kge_client_held_for (client, reply_counts) : NULL;

  if (wait == NULL)
    return TRUE;
  if (wait->wants_local && !server->config->appendonly)
    kge_client_release (client, KGE_NO_AOF_ERROR);
  else if (is_over (server, wait))
    kge_client_release (client, NULL);
  return client->block == NULL;
}

void
kge_waiters_check (KgeServer *server)
{
  if (g_hash_table_size (server->replication->waiters) > 0)
    g_hash_table_foreach_remove (server->replication->waiters, check, server);
}
