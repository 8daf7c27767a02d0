#include "replication/replication.h"

#include "replication/failover.h"
#include "replication/replica.h"
#include "replication/state.h"
#include "replication/upstream.h"
#include "replication/wait.h"
#include "server/blocking.h"

gboolean
kge_replication_start (KgeServer *server, GError **error)
{
  KgeReplication *replication = server->replication = g_new0 (KgeReplication, 1);

  replication->replicas = g_ptr_array_new ();
  replication->waiters = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  replication->resolver = kge_worker_new (server);
  kge_history_replace (server, NULL, 0);
  return kge_replication_apply (server, error);
}

void
kge_replication_stop (KgeServer *server)
{
  KgeReplication *replication = server->replication;

  /* Work that is being cancelled may still report here. */
  kge_tasks_cancel (server);
  kge_failover_end (server);
  if (replication->upstream != NULL)
    kge_upstream_free (replication->upstream);
  kge_worker_free (replication->resolver);
  g_ptr_array_unref (replication->replicas);
  g_hash_table_unref (replication->waiters);
  g_free (replication->backlog.data);
  server->replica_feed.active = FALSE;
  g_clear_pointer (&server->replication, g_free);
}

gint64
kge_replication_tick (KgeServer *server)
{
  KgeReplication *replication = server->replication;
  gint64 upstream_due = KGE_NEVER;
  gint64 replicas_due;
  gint64 failover_due;

  kge_replication_flush (server);
  kge_worker_collect (replication->resolver);
  if (replication->upstream != NULL)
    upstream_due = kge_upstream_tick (replication->upstream);
  replicas_due = kge_replicas_tick (server);
  failover_due = kge_failover_tick (server);
  kge_waiters_check (server);
  return MIN (upstream_due, MIN (replicas_due, failover_due));
}

void
kge_replication_flush (KgeServer *server)
{
  KgeFeed *feed = &server->replica_feed;
  KgeSlice bytes = kge_feed_peek (feed);

  if (G_UNLIKELY (feed->buffer.failed))
    kge_replication_restart_history (server);
  else if (bytes.length > 0)
    {
      kge_history_extend (server, bytes);
      server->replication->write_offset = server->replication->offset;
      kge_feed_drop (feed);
    }
}

void
kge_replication_restart_history (KgeServer *server)
{
  KgeReplication *replication = server->replication;

  kge_feed_drop (&server->replica_feed);
  kge_history_replace (server, NULL, replication->offset);
  if (replication->upstream != NULL && replication->upstream->state == KGE_UPSTREAM_STREAMING)
    kge_upstream_fail (replication->upstream, "the data here no longer matches its stream");
}

static void
leave_primary (KgeServer *server)
{
  if (server->replication->upstream != NULL)
    kge_upstream_free (server->replication->upstream);
  server->replication->upstream = NULL;
}

static void
become_primary (KgeServer *server)
{
  leave_primary (server);
  server->is_replica = FALSE;
  server->is_stale = FALSE;
  server->replication->write_offset = server->replication->offset;
  kge_history_rename (server, NULL);
  if (server->replication->has_history)
    kge_history_record (server);
  kge_log (server, KGE_LOG_NOTICE, "This server is now a primary");
}

static void
release_waiting_clients (KgeServer *server)
{
  for (GList *link = server->clients.head; link != NULL; link = link->next)
    if (((KgeClient *) link->data)->flags & KGE_CLIENT_BLOCKED)
      kge_client_release (link->data, "UNBLOCKED force unblock from blocking operation, instance "
                                      "state changed (master -> replica?)");
}

/* The history stays, since the new primary may share it. */
static void
become_replica (KgeServer *server, const char *host, guint port)
{
  KgeUpstream *former = server->replication->upstream;
  int db = former != NULL ? former->db : MAX (server->replica_feed.selected_db, 0);

  if (!server->is_replica)
    {
      kge_feed_end_unit (&server->replica_feed);
      kge_replication_flush (server);
      release_waiting_clients (server);
    }
  leave_primary (server);
  server->replica_feed.active = FALSE;
  server->is_replica = TRUE;
  server->is_stale = TRUE;
  server->replication->upstream = kge_upstream_new (server, host, port);
  server->replication->upstream->db = db;
  kge_replicas_drop (server);
  kge_log (server, KGE_LOG_NOTICE, "This server is now a replica of %s:%u", host, port);
}

gboolean
kge_replication_apply (KgeServer *server, GError **error)
{
  KgeReplication *replication = server->replication;
  const KgeUpstream *upstream = replication->upstream;
  const char *address = server->config->replicaof;
  const char *space = strrchr (address, ' ');
  g_autofree char *host = space != NULL ? g_strndup (address, space - address) : NULL;
  guint port = space != NULL ? g_ascii_strtoull (space + 1, NULL, 10) : 0;

  if (host == NULL && upstream != NULL)
    become_primary (server);
  else if (host != NULL && (upstream == NULL || !kge_upstream_is_at (upstream, host, port)))
    become_replica (server, host, port);
  if (replication->has_history)
    kge_backlog_resize (&replication->backlog, server->config->repl_backlog_size);
  kge_replicas_update_refusal (server);
  kge_server_wake_at (server, server->now);
  return TRUE;
}

gboolean
kge_replication_follow (KgeServer *server, const char *host, guint port, GError **error)
{
  g_autofree char *address = host != NULL ? g_strdup_printf ("%s %u", host, port) : g_strdup ("");

  return kge_config_set (server->config, "replicaof", address, error)
         && kge_replication_apply (server, error);
}
