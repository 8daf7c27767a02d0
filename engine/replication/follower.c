/* The primary's stream runs as the commands of one more client. */

#include "persist/persistence.h"
#include "protocol/reply.h"
#include "protocol/resp.h"
#include "replication/state.h"
#include "replication/upstream.h"

#define COMPLAINT_PERIOD_MS 10000
#define KEPT_BUFFER_SIZE (64 * 1024)

void
kge_replication_defer (KgeServer *server)
{
  KgeUpstream *upstream = server->replication->upstream;
  gboolean is_half_run;

  if (upstream == NULL || upstream->state != KGE_UPSTREAM_STREAMING)
    return;
  is_half_run = upstream->transaction.length > 0 && upstream->client->transaction == NULL;
  kge_upstream_fail (upstream, "there is no memory for its data; see memory-ceiling-percent");
  upstream->heartbeat_at = server->now + KGE_MOST_REST_MS;

  /* Sending a transaction again would repeat the part of it that has run. */
  if (is_half_run)
    kge_replication_restart_history (server);
}

void
kge_replication_report_error (KgeServer *server, KgeSlice error)
{
  KgeUpstream *upstream = server->replication->upstream;
  g_autofree char *text = NULL;

  if (kge_slice_equal (error, KGE_LITERAL (KGE_NO_MEMORY_ERROR)))
    {
      kge_replication_defer (server);
      return;
    }
  if (upstream == NULL || server->now - upstream->complained_at < COMPLAINT_PERIOD_MS)
    return;
  upstream->complained_at = server->now;
  text = g_utf8_make_valid (error.data, MIN (error.length, 200));
  kge_log (server, KGE_LOG_WARNING,
           "A command from the primary failed here, so the data may now differ: %s", text);
}

static void
applied (KgeClient *client, KgeSlice raw)
{
  KgeUpstream *upstream = client->peer;
  KgeBuffer *transaction = &upstream->transaction;

  if (G_LIKELY (client->transaction == NULL && transaction->length == 0))
    kge_history_extend (client->server, raw);
  else
    kge_buffer_append (transaction, raw);
  if (client->transaction != NULL)
    return;
  upstream->db = client->db->number;
  if (G_UNLIKELY (transaction->failed))
    kge_replication_restart_history (client->server);
  else if (transaction->length > 0)
    {
      kge_history_extend (client->server, kge_buffer_slice (transaction));
      kge_buffer_reset (transaction, KEPT_BUFFER_SIZE);
    }
}

static void
closed (KgeClient *client)
{
  kge_upstream_fail (client->peer, "the connection was closed");
}

void
kge_follower_begin (KgeUpstream *upstream)
{
  KgeServer *server = upstream->server;
  KgeClient *client =
      kge_client_new (server, KGE_CLIENT_PRIMARY | KGE_CLIENT_REPLAY | KGE_CLIENT_MUTE);

  upstream->client = client;
  upstream->state = KGE_UPSTREAM_STREAMING;
  upstream->heard_at = server->now;
  upstream->synced_offset = 0;
  upstream->marked_offset = server->replication->offset;
  upstream->marked_position = kge_persistence_logged (server);
  g_clear_pointer (&upstream->last_failure, g_free);
  server->is_stale = FALSE;
  kge_log (server, KGE_LOG_NOTICE, "Following the primary %s:%u", upstream->host, upstream->port);

  client->db = &server->dbs[upstream->db];
  client->peer = upstream;
  client->applied = applied;
  client->closed = closed;
  kge_client_attach (client, g_steal_pointer (&upstream->link));
  kge_buffer_append (&client->input, kge_buffer_slice (&upstream->input));
  kge_buffer_clear (&upstream->input);
  kge_client_resume (client);
  kge_follower_acknowledge (upstream);
}

void
kge_follower_end (KgeUpstream *upstream)
{
  KgeClient *client = g_steal_pointer (&upstream->client);

  if (client == NULL)
    return;
  client->applied = NULL;
  client->closed = NULL;
  client->peer = NULL;
  kge_client_close (client);
  kge_buffer_clear (&upstream->transaction);
  upstream->lost_at = upstream->server->now;
}

gboolean
kge_follower_check_sync (KgeUpstream *upstream)
{
  KgeServer *server = upstream->server;
  gint64 before = upstream->synced_offset;

  /* The second round finds a stream that has added nothing to the AOF since the mark. */
  for (int round = 0; round < 2 && kge_persistence_has_synced (server, upstream->marked_position);
       round++)
    {
      upstream->synced_offset = upstream->marked_offset;
      upstream->marked_offset = server->replication->offset;
      upstream->marked_position = kge_persistence_logged (server);
    }
  return upstream->synced_offset > before;
}

void
kge_follower_acknowledge (KgeUpstream *upstream)
{
  KgeBuffer *output = &upstream->client->output;

  kge_follower_check_sync (upstream);
  kge_resp_command (output, upstream->synced_offset > 0 ? 5 : 3,
                    (KgeSlice[]){ KGE_LITERAL ("REPLCONF"), KGE_LITERAL ("ACK"),
                                  KGE_INTEGER_TEXT (upstream->server->replication->offset),
                                  KGE_LITERAL ("FACK"),
                                  KGE_INTEGER_TEXT (upstream->synced_offset) });
  kge_client_schedule (upstream->client);
}
