/* INFO and ROLE. Sentinel and client libraries parse both, so they keep Redis's words. */

#include "replication/report.h"

#include "protocol/reply.h"
#include "replication/failover.h"
#include "replication/replica.h"
#include "replication/state.h"
#include "replication/upstream.h"
#include "server/info.h"

static gboolean
is_syncing (const KgeUpstream *upstream)
{
  return upstream->state >= KGE_UPSTREAM_EXPECTING && upstream->state <= KGE_UPSTREAM_LOADING;
}

static void
describe_upstream (KgeServer *server, const KgeUpstream *upstream, GString *text)
{
  gboolean is_up = upstream->state == KGE_UPSTREAM_STREAMING;

  kge_info_text (text, "master_host", upstream->host);
  kge_info_integer (text, "master_port", upstream->port);
  kge_info_text (text, "master_link_status", is_up ? "up" : "down");
  kge_info_integer (text, "master_last_io_seconds_ago",
                    is_up ? (server->now - kge_upstream_heard_at (upstream)) / 1000 : -1);
  kge_info_integer (text, "master_sync_in_progress", is_syncing (upstream));
  kge_info_integer (text, "slave_read_repl_offset", server->replication->offset);
  kge_info_integer (text, "slave_repl_offset", server->replication->offset);
  if (upstream->state == KGE_UPSTREAM_RECEIVING)
    {
      kge_info_integer (text, "master_sync_total_bytes", upstream->snapshot_size);
      kge_info_integer (text, "master_sync_read_bytes", upstream->snapshot.size);
    }
  if (!is_up)
    kge_info_integer (text, "master_link_down_since_seconds",
                      upstream->lost_at > 0 ? (server->now - upstream->lost_at) / 1000 : -1);
  kge_info_integer (text, "slave_priority", server->config->replica_priority);
  kge_info_integer (text, "slave_read_only", server->config->replica_read_only);
  kge_info_integer (text, "replica_announced", server->config->replica_announced);
}

static void
describe_replica (const KgeReplica *replica, guint index, GString *text)
{
  const char *state = replica->state == KGE_REPLICA_ONLINE    ? "online"
                      : replica->state == KGE_REPLICA_SENDING ? "send_bulk"
                                                              : "wait_bgsave";

  g_string_append_printf (
      text,
      "slave%u:ip=%s,port=%u,state=%s,offset=%" G_GINT64_FORMAT ",lag=%" G_GINT64_FORMAT "\r\n",
      index, replica->host, replica->port, state, MAX (replica->acknowledged, 0),
      replica->state == KGE_REPLICA_ONLINE ? kge_replica_lag (replica) : 0);
}

void
kge_replication_info (KgeServer *server, GString *text)
{
  KgeReplication *replication = server->replication;

  kge_replication_flush (server);
  kge_info_text (text, "role", server->is_replica ? "slave" : "master");
  if (replication->upstream != NULL)
    describe_upstream (server, replication->upstream, text);
  kge_info_integer (text, "connected_slaves", replication->replicas->len);
  if (server->config->min_replicas_to_write > 0 && server->config->min_replicas_max_lag > 0)
    kge_info_integer (text, "min_slaves_good_slaves", kge_replicas_count_good (server));
  for (guint i = 0; i < replication->replicas->len; i++)
    describe_replica (replication->replicas->pdata[i], i, text);

  kge_info_text (text, "master_failover_state", kge_failover_describe (server));
  kge_info_text (text, "master_replid", replication->id);
  kge_info_text (text, "master_replid2", replication->former_id);
  kge_info_integer (text, "master_repl_offset", replication->offset);
  kge_info_integer (text, "second_repl_offset", replication->former_end);
  kge_info_integer (text, "repl_backlog_active", replication->has_history);
  kge_info_integer (text, "repl_backlog_size", server->config->repl_backlog_size);
  kge_info_integer (text, "repl_backlog_first_byte_offset",
                    replication->has_history ? replication->offset + 1 - replication->backlog.length
                                             : 0);
  kge_info_integer (text, "repl_backlog_histlen", replication->backlog.length);
}

static const char *
name_state (const KgeUpstream *upstream)
{
  if (upstream->state == KGE_UPSTREAM_STREAMING)
    return "connected";
  if (is_syncing (upstream))
    return "sync";
  if (upstream->state >= KGE_UPSTREAM_GREETING)
    return "handshake";
  return upstream->state == KGE_UPSTREAM_RESTING ? "connect" : "connecting";
}

static void
reply_replicas (KgeCall *call, const GPtrArray *replicas)
{
  gsize mark = kge_reply_mark (call);
  gsize count = 0;

  for (guint i = 0; i < replicas->len; i++)
    {
      const KgeReplica *replica = replicas->pdata[i];

      if (replica->state != KGE_REPLICA_ONLINE)
        continue;
      kge_reply_array (call, 3);
      kge_reply_text (call, replica->host);
      kge_reply_bulk_integer (call, replica->port);
      kge_reply_bulk_integer (call, MAX (replica->acknowledged, 0));
      count++;
    }
  kge_reply_array_at (call, mark, count);
}

void
kge_replication_reply_role (KgeCall *call)
{
  KgeReplication *replication = call->server->replication;
  const KgeUpstream *upstream = replication->upstream;

  kge_replication_flush (call->server);
  kge_reply_array (call, upstream != NULL ? 5 : 3);
  kge_reply_text (call, upstream != NULL ? "slave" : "master");
  if (upstream == NULL)
    {
      kge_reply_integer (call, replication->offset);
      reply_replicas (call, replication->replicas);
      return;
    }
  kge_reply_text (call, upstream->host);
  kge_reply_integer (call, upstream->port);
  kge_reply_text (call, name_state (upstream));
  kge_reply_integer (call, upstream->state == KGE_UPSTREAM_STREAMING ? replication->offset : -1);
}
