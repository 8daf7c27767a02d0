#include "server/broadcast.h"

#include "server/client.h"
#include "server/server.h"

#define KEPT_CAPACITY (256 * 1024)

/* A share escapes the limits on a client's output, so it has its own. */
#define MOST_SHARED_BYTES (4 << 20)

static gboolean
can_share (const KgeBroadcast *broadcast, const KgeClient *client)
{
  const KgeShare *share = &client->share;

  return client->link != NULL && client->output.length == 0 && !(client->flags & KGE_CLIENT_RUNNING)
         && client != client->server->current && !broadcast->bytes.failed
         && broadcast->bytes.length <= MOST_SHARED_BYTES
         && (share->broadcast == NULL
             || (share->broadcast == broadcast && share->end == broadcast->shared_length));
}

void
kge_broadcast_deliver (KgeBroadcast *broadcast, KgeClient *client)
{
  const KgeBuffer *bytes = &broadcast->bytes;
  gsize start = broadcast->shared_length;
  KgeBuffer *output;

  if (can_share (broadcast, client))
    {
      if (client->share.broadcast == NULL)
        {
          client->share = (KgeShare){ broadcast, start };
          broadcast->share_count++;
          kge_client_schedule (client);
        }
      client->share.end = bytes->length;
      broadcast->is_taken = TRUE;
      return;
    }
  output = kge_client_push_buffer (client);
  if (bytes->failed)
    output->failed = TRUE;
  else
    kge_buffer_append (output, KGE_SLICE (bytes->data + start, bytes->length - start));
}

void
kge_broadcast_end_message (KgeBroadcast *broadcast)
{
  if (broadcast->share_count == 0)
    kge_buffer_reset (&broadcast->bytes, KEPT_CAPACITY);
  else if (!broadcast->is_taken)
    broadcast->bytes.length = broadcast->shared_length;
  broadcast->shared_length = broadcast->bytes.length;
  broadcast->is_taken = FALSE;
}

void
kge_share_clear (KgeShare *share)
{
  KgeBroadcast *broadcast = g_steal_pointer (&share->broadcast);

  if (broadcast != NULL && --broadcast->share_count == 0)
    kge_broadcast_end_message (broadcast);
}
