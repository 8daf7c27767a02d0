#include "replication/failover.h"

#include "replication/replica.h"
#include "replication/state.h"
#include "server/admission.h"

typedef struct KgeFailover
{
  char *host;
  guint port;
  gint64 deadline;
  gboolean force;
  gboolean has_failed;
} KgeFailover;

void
kge_failover_begin (KgeServer *server,
                    const char *host,
                    guint port,
                    gint64 deadline,
                    gboolean force)
{
  KgeFailover failover = { g_strdup (host), port, deadline, force };

  server->replication->failover = g_memdup2 (&failover, sizeof failover);
  server->replication->wants_acknowledgements = TRUE;
  kge_admission_pause (server, KGE_NEVER, FALSE);
  kge_server_wake_at (server, server->now);
}

void
kge_failover_end (KgeServer *server)
{
  g_autofree KgeFailover *failover = g_steal_pointer (&server->replication->failover);

  if (failover == NULL)
    return;
  g_free (failover->host);
  kge_admission_pause (server, 0, FALSE);
}

void
kge_failover_abort (KgeServer *server, const char *reason)
{
  kge_log (server, KGE_LOG_WARNING, "The failover was given up: %s", reason);
  kge_failover_end (server);
  kge_replication_follow (server, NULL, 0, NULL);
}

void
kge_failover_note_success (KgeServer *server)
{
  kge_failover_end (server);
}

void
kge_failover_note_failure (KgeServer *server)
{
  if (server->replication->failover != NULL)
    server->replication->failover->has_failed = TRUE;
}

KgeReplica *
kge_failover_find_replica (KgeServer *server, const char *host, guint port)
{
  GPtrArray *replicas = server->replication->replicas;

  for (guint i = 0; i < replicas->len; i++)
    {
      KgeReplica *replica = replicas->pdata[i];

      if (replica->port == port && g_ascii_strcasecmp (replica->host, host) == 0)
        return replica;
    }
  return NULL;
}

static const KgeReplica *
find_successor (KgeServer *server, const KgeFailover *failover)
{
  KgeReplication *replication = server->replication;
  const KgeReplica *wanted =
      failover->host != NULL ? kge_failover_find_replica (server, failover->host, failover->port)
                             : NULL;

  for (guint i = 0; i < replication->replicas->len; i++)
    {
      const KgeReplica *replica = replication->replicas->pdata[i];

      if ((failover->host == NULL || replica == wanted) && replica->state == KGE_REPLICA_ONLINE
          && replica->acknowledged >= replication->offset)
        return replica;
    }
  return NULL;
}

gint64
kge_failover_tick (KgeServer *server)
{
  KgeFailover *failover = server->replication->failover;
  const KgeReplica *successor;

  if (failover == NULL || (server->is_replica && !failover->has_failed))
    return KGE_NEVER;
  if (failover->has_failed)
    kge_failover_abort (server, "the replica did not take over");
  else if ((successor = find_successor (server, failover)) != NULL)
    kge_replication_follow (server, successor->host, successor->port, NULL);
  else if (server->now < failover->deadline)
    return failover->deadline;
  else if (failover->force)
    kge_replication_follow (server, failover->host, failover->port, NULL);
  else
    kge_failover_abort (server, "no replica caught up in time");
  return server->now;
}

const char *
kge_failover_describe (KgeServer *server)
{
  if (server->replication->failover == NULL)
    return "no-failover";
  return server->is_replica ? "failover-in-progress" : "waiting-for-sync";
}
