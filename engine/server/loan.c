#include "server/loan.h"

#include "protocol/reply.h"
#include "server/client.h"
#include "server/server.h"

typedef struct
{
  guint loans;
  KgeBlob *orphan; /* Once no key has it. It then counts as a reply, and not as stored data. */
} Lent;

/* Inside EXEC the reply is part of another, and a share would go in before the loan's place. */
static gboolean
can_borrow (const KgeCall *call)
{
  const KgeClient *client = call->client;

  return client->link != NULL && call->output == &client->output && client->loan.string == NULL
         && client->share.broadcast == NULL && !(client->flags & KGE_CLIENT_NO_WAITING)
         && call->server->config->output_limits[kge_client_class (client)].hard == 0;
}

void
kge_loan_reply (KgeCall *call, KgeSlice string)
{
  KgeServer *server = call->server;
  KgeBuffer *output = call->output;
  Lent *lent;

  if (!can_borrow (call))
    {
      kge_reply_bulk (call, string);
      return;
    }
  if (server->lent == NULL)
    server->lent = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  if ((lent = g_hash_table_lookup (server->lent, string.data)) == NULL)
    g_hash_table_insert (server->lent, (void *) string.data, lent = g_new0 (Lent, 1));
  lent->loans++;

  kge_resp_header (output, '$', string.length);
  call->client->loan = (KgeLoan){ string, output->length, string.data };
  kge_buffer_append (output, KGE_LITERAL ("\r\n"));
}

void
kge_loan_end (KgeClient *client)
{
  KgeServer *server = client->server;
  const char *string = client->loan.string;
  Lent *lent = string != NULL ? g_hash_table_lookup (server->lent, string) : NULL;

  client->loan = (KgeLoan){ 0 };
  if (lent == NULL || --lent->loans > 0)
    return;
  if (lent->orphan != NULL)
    {
      kge_heap_recount (server->heap, kge_blob_memory (lent->orphan));
      kge_blob_free (server->heap, lent->orphan);
    }
  g_hash_table_remove (server->lent, string);
  if (g_hash_table_size (server->lent) == 0)
    g_clear_pointer (&server->lent, g_hash_table_unref);
}

static Lent *
find_lent (const KgeServer *server, const KgeBlob *blob)
{
  return G_LIKELY (server->lent == NULL)
             ? NULL
             : g_hash_table_lookup (server->lent, kge_blob_string (blob).data);
}

gboolean
kge_loans_hold (const KgeServer *server, const KgeBlob *blob)
{
  return find_lent (server, blob) != NULL;
}

void
kge_loans_free_blob (KgeServer *server, KgeBlob *blob)
{
  Lent *lent = find_lent (server, blob);

  if (lent == NULL)
    {
      kge_blob_free (server->heap, blob);
      return;
    }
  lent->orphan = blob;
  kge_heap_recount (server->heap, -(gssize) kge_blob_memory (blob));
}
