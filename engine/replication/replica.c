#include "replication/replica.h"

#include "net/link.h"
#include "replication/full-sync.h"
#include "replication/state.h"

static void
forget (KgeClient *client)
{
  KgeReplica *replica = g_steal_pointer (&client->peer);
  KgeServer *server = client->server;

  client->closed = NULL;
  client->drained = NULL;
  if (replica->state != KGE_REPLICA_GREETING)
    {
      kge_log (server, KGE_LOG_NOTICE, "The replica %s has gone", client->address);
      g_ptr_array_remove (server->replication->replicas, replica);
      kge_full_sync_cancel (replica);
      kge_replicas_update_refusal (server);
    }
  kge_buffer_clear (&replica->held);
  g_free (replica->host);
  g_free (replica);
}

KgeReplica *
kge_replica_of (KgeClient *client)
{
  KgeReplica *replica = client->peer;

  if (replica != NULL)
    return replica;
  replica = client->peer = g_new0 (KgeReplica, 1);
  replica->client = client;
  replica->acknowledged = replica->synced = -1;
  replica->host = g_strdup (client->link != NULL && !(client->flags & KGE_CLIENT_UNIX)
                                ? kge_socket_peer_endpoint (client->link->socket).host
                                : "127.0.0.1");
  client->closed = forget;
  return replica;
}

static void
drop (KgeReplica *replica)
{
  KgeClient *client = replica->client;

  forget (client);
  kge_client_close (client);
}

static void
drained (KgeClient *client)
{
  if (((KgeReplica *) client->peer)->state == KGE_REPLICA_SENDING)
    kge_server_wake_at (client->server, client->server->now);
}

static void
enlist (KgeReplica *replica)
{
  KgeServer *server = replica->client->server;

  kge_replication_flush (server);
  if (server->replication->replicas->len == 0)
    server->replication->pinged_at = server->now;
  g_ptr_array_add (server->replication->replicas, replica);
  replica->client->flags |= KGE_CLIENT_REPLICA | KGE_CLIENT_MUTE;
  replica->client->output.limit = G_MAXSSIZE; /* An ordinary client's no longer applies. */
  replica->client->drained = drained;
  replica->heard_at = server->now;
  kge_server_wake_at (server, server->now);
}

void
kge_replica_resume (KgeReplica *replica, gint64 next)
{
  KgeClient *client = replica->client;
  KgeReplication *replication = client->server->replication;
  g_autofree char *reply = replica->knows_renaming
                               ? g_strdup_printf ("+CONTINUE %s\r\n", replication->id)
                               : g_strdup ("+CONTINUE\r\n");

  enlist (replica);
  replica->state = KGE_REPLICA_ONLINE;
  kge_buffer_append (&client->output, kge_slice_of (reply));
  kge_backlog_read (&replication->backlog, replication->offset + 1 - next, &client->output);
  kge_client_schedule (client);
  client->server->stats.partial_syncs++;
  kge_log (client->server, KGE_LOG_NOTICE, "The replica %s continues where it stopped",
           client->address);
}

void
kge_replica_restart (KgeReplica *replica)
{
  KgeClient *client = replica->client;

  enlist (replica);
  kge_full_sync_begin (replica);
  client->server->stats.full_syncs++;
  kge_log (client->server, KGE_LOG_NOTICE, "The replica %s needs all data", client->address);
}

void
kge_replica_feed (KgeReplica *replica, KgeSlice bytes)
{
  KgeClient *client = replica->client;

  if (replica->state == KGE_REPLICA_QUEUED || replica->wants_snapshot_only)
    return;
  if (replica->state == KGE_REPLICA_ONLINE)
    {
      kge_client_write (client, bytes);
      return;
    }

  replica->held.limit = client->server->config->output_limits[KGE_CLASS_REPLICA].hard;
  kge_buffer_append (&replica->held, bytes);
  if (replica->held.failed)
    {
      kge_log (client->server, KGE_LOG_WARNING,
               "More was written during the snapshot for the replica %s than "
               "client-output-buffer-limit allows",
               client->address);
      drop (replica);
    }
}

void
kge_replica_acknowledge (KgeReplica *replica, gint64 offset, gint64 synced)
{
  KgeServer *server = replica->client->server;

  replica->acknowledged = MAX (replica->acknowledged, offset);
  replica->synced = MAX (replica->synced, synced);
  replica->heard_at = server->now;
  kge_server_wake_at (server, server->now);
}

gint64
kge_replica_lag (const KgeReplica *replica)
{
  return MAX (replica->client->server->now - replica->heard_at, 0) / 1000;
}

void
kge_replicas_drop (KgeServer *server)
{
  GPtrArray *replicas = server->replication->replicas;

  while (replicas->len > 0)
    drop (replicas->pdata[replicas->len - 1]);
}

guint
kge_replicas_count_good (KgeServer *server)
{
  GPtrArray *replicas = server->replication->replicas;
  guint count = 0;

  for (guint i = 0; i < replicas->len; i++)
    {
      const KgeReplica *replica = replicas->pdata[i];

      count += replica->state == KGE_REPLICA_ONLINE
               && kge_replica_lag (replica) <= server->config->min_replicas_max_lag;
    }
  return count;
}

void
kge_replicas_update_refusal (KgeServer *server)
{
  const KgeConfig *config = server->config;
  gboolean has_too_few = !server->is_replica && config->min_replicas_max_lag > 0
                         && kge_replicas_count_good (server) < config->min_replicas_to_write;

  server->write_error = has_too_few ? "NOREPLICAS Not enough good replicas to write." : NULL;
}

static void
check_pulse (KgeReplica *replica)
{
  KgeClient *client = replica->client;
  KgeServer *server = client->server;

  /* A replica that is loading sends nothing but line breaks. */
  gint64 silence = server->now - MAX (replica->heard_at, client->active_at);

  if (replica->state == KGE_REPLICA_QUEUED || replica->state == KGE_REPLICA_SAVING)
    {
      kge_buffer_append (&client->output, KGE_LITERAL ("\n"));
      kge_client_schedule (client);
    }
  else if (silence / 1000 > server->config->repl_timeout
           && !(replica->is_old && replica->state == KGE_REPLICA_ONLINE))
    {
      kge_log (server, KGE_LOG_WARNING, "The replica %s does not answer", client->address);
      drop (replica);
    }
}

static void
ask_replicas (KgeServer *server, KgeReplication *replication)
{
  if (replication->wants_acknowledgements)
    kge_history_extend (server,
                        KGE_LITERAL ("*3\r\n$8\r\nREPLCONF\r\n$6\r\nGETACK\r\n$1\r\n*\r\n"));
  replication->wants_acknowledgements = FALSE;

  /* A pause lets replicas catch up, which pings would keep undoing. */
  if ((server->now - replication->pinged_at) / 1000 >= server->config->repl_ping_replica_period
      && server->paused_until == 0)
    {
      kge_history_extend (server, KGE_LITERAL ("*1\r\n$4\r\nPING\r\n"));
      replication->pinged_at = server->now;
    }
}

gint64
kge_replicas_tick (KgeServer *server)
{
  KgeReplication *replication = server->replication;
  GPtrArray *replicas = replication->replicas;
  gboolean is_heartbeat = server->now >= replication->heartbeat_at
                          || replication->heartbeat_at > server->now + KGE_HEARTBEAT_MS;

  if (replicas->len == 0)
    return KGE_NEVER;
  if (server->replica_feed.active)
    ask_replicas (server, replication);
  for (guint i = replicas->len; i-- > 0;)
    {
      KgeReplica *replica = replicas->pdata[i];

      if (replica->state == KGE_REPLICA_SENDING)
        kge_full_sync_send (replica);
    }
  for (guint i = replicas->len; is_heartbeat && i-- > 0;)
    check_pulse (replicas->pdata[i]);
  if (is_heartbeat)
    replication->heartbeat_at = server->now + KGE_HEARTBEAT_MS;
  kge_replicas_update_refusal (server);
  return replication->heartbeat_at;
}
