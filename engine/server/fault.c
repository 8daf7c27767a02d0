#include "server/fault.h"

/* What the window calls its connections. */
#define EXEMPT_NAME "keyglass"

static gboolean
is_exempt (const KgeClient *client)
{
  return client->id == client->server->fault->owner || g_strcmp0 (client->name, EXEMPT_NAME) == 0
         || client->flags & (KGE_CLIENT_REPLICA | KGE_CLIENT_REPLAY);
}

/* A new connection must get as far as naming itself, and anyone may end the fault. */
static gboolean
always_passes (const KgeCall *call)
{
  const KgeCommandSlot *slot = call->client->last_command;

  return kge_choice_index ("auth hello select client|setname keyglass|fault",
                           kge_slice_of (slot->full_name))
             >= 0
         || (g_str_equal (slot->full_name, "ping")
             && !(call->client->flags & KGE_CLIENT_HAS_SPOKEN));
}

/* Whatever has arrived by the end of the delay runs together, as over a slow network. */
static KgeVerdict
delay (KgeClient *client)
{
  KgeServer *server = client->server;

  if (client->delayed_until == 0)
    client->delayed_until = server->now + server->fault->delay;
  if (server->now > client->delayed_until)
    return KGE_ADMITTED;
  kge_server_wake_at (server, client->delayed_until + 1);
  return KGE_POSTPONED;
}

KgeVerdict
kge_fault_judge (KgeCall *call)
{
  KgeFaultKind kind = call->server->fault->kind;
  KgeClient *client = call->client;

  if (kind == KGE_FAULT_READONLY || is_exempt (client) || client->block != NULL
      || always_passes (call))
    return KGE_ADMITTED;
  if (kind == KGE_FAULT_DROP)
    kge_client_close (client);
  return kind == KGE_FAULT_LATENCY ? delay (client)
         : kind == KGE_FAULT_DROP  ? KGE_REFUSED
                                   : KGE_POSTPONED;
}

gboolean
kge_fault_refuses_writes (const KgeServer *server)
{
  return server->fault->kind == KGE_FAULT_READONLY && server->current != NULL
         && !is_exempt (server->current);
}

void
kge_fault_set (KgeServer *server, const KgeFault *fault)
{
  g_free (server->fault);
  server->fault = fault != NULL ? g_memdup2 (fault, sizeof *fault) : NULL;
  kge_server_wake_at (server, server->now);
  for (GList *node = server->clients.head; node != NULL; node = node->next)
    {
      KgeClient *client = node->data;

      client->delayed_until = 0;
      if (fault != NULL && fault->kind == KGE_FAULT_DROP && !is_exempt (client))
        kge_client_close (client);
      else
        kge_client_unpause (client);
    }
}

void
kge_fault_stop (KgeServer *server)
{
  g_clear_pointer (&server->fault, g_free);
}

gint64
kge_fault_tick (KgeServer *server)
{
  gint64 next;

  if (server->fault != NULL && server->now >= server->fault->ends_at)
    kge_fault_set (server, NULL);
  if (server->fault == NULL)
    return KGE_NEVER;
  next = server->fault->ends_at;
  for (GList *node = server->clients.head; node != NULL; node = node->next)
    {
      KgeClient *client = node->data;

      if (client->delayed_until >= server->now)
        next = MIN (next, client->delayed_until + 1);
      else if (client->delayed_until > 0)
        kge_client_unpause (client);
    }
  return next;
}
