#include "server/census.h"

#include "server/client.h"
#include "server/server.h"

void
kge_census_note (KgeClient *client)
{
  if (G_LIKELY (client->census.link.data != NULL) || client->flags & KGE_CLIENT_INTERNAL)
    return;
  client->census.link.data = client;
  g_queue_push_tail_link (&client->server->census.changed, &client->census.link);
}

static void
settle (KgeClient *client, KgeCensusTotals share)
{
  KgeCensus *census = &client->server->census;
  KgeCensusEntry *entry = &client->census;

  census->totals.connected += share.connected - entry->counted.connected;
  census->totals.blocked += share.blocked - entry->counted.blocked;
  census->totals.replicas_memory += share.replicas_memory - entry->counted.replicas_memory;
  census->totals.others_memory += share.others_memory - entry->counted.others_memory;
  if (entry->link.data != NULL)
    g_queue_unlink (&census->changed, &entry->link);
  *entry = (KgeCensusEntry){ .counted = share };
}

void
kge_census_forget (KgeClient *client)
{
  settle (client, (KgeCensusTotals){ 0 });
}

static void
count (KgeCensus *census, KgeClient *client)
{
  gboolean is_replica = (client->flags & KGE_CLIENT_REPLICA) != 0;
  KgeCensusTotals share = { 0 };

  *(is_replica ? &share.replicas_memory : &share.others_memory) = kge_client_memory (client);
  if (!(client->flags & KGE_CLIENT_CLOSED))
    {
      share.connected = !is_replica;
      share.blocked = (client->flags & (KGE_CLIENT_BLOCKED | KGE_CLIENT_PAUSED)) != 0;
      census->largest_input = MAX (census->largest_input, client->input.capacity);
      census->largest_output = MAX (census->largest_output, client->output.capacity);
    }
  settle (client, share);
}

const KgeCensus *
kge_census_take (KgeServer *server)
{
  KgeCensus *census = &server->census;

  if (server->current != NULL)
    kge_census_note (server->current);
  while (census->changed.head != NULL)
    count (census, census->changed.head->data);
  return census;
}
