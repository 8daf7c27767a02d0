#include "server/loan.h"

#include "protocol/reply.h"
#include "server/client.h"
#include "server/server.h"

/* More is copied, so that a reader who stalls runs into the limits on its output. */
#define MOST_LENT_BYTES (64 << 20)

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

  return client->link != NULL && call->output == &client->output
         && client->loans.unsent < MOST_LENT_BYTES && client->share.broadcast == NULL
         && !(client->flags & KGE_CLIENT_NO_WAITING)
         && call->server->config->output_limits[kge_client_class (client)].hard == 0;
}

void
kge_loan_reply (KgeCall *call, KgeSlice string)
{
  KgeServer *server = call->server;
  KgeBuffer *output = call->output;
  KgeLoan *loan;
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
  loan = g_new (KgeLoan, 1);
  *loan = (KgeLoan){ string, output->length, string.data };
  g_queue_push_tail (&call->client->loans.queue, loan);
  call->client->loans.unsent += string.length;
  kge_buffer_append (output, KGE_LITERAL ("\r\n"));
}

static void
end_loan (KgeServer *server, const char *string)
{
  Lent *lent = g_hash_table_lookup (server->lent, string);

  if (--lent->loans > 0)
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

void
kge_loan_advance (KgeClient *client, gsize count)
{
  KgeLoan *loan = g_queue_peek_head (&client->loans.queue);

  client->loans.unsent -= count;
  loan->rest = KGE_SLICE (loan->rest.data + count, loan->rest.length - count);
  if (loan->rest.length > 0)
    return;
  end_loan (client->server, loan->string);
  g_free (g_queue_pop_head (&client->loans.queue));
}

void
kge_loans_cancel (KgeClient *client)
{
  for (const KgeLoan *loan; (loan = g_queue_peek_head (&client->loans.queue)) != NULL;)
    kge_loan_advance (client, loan->rest.length);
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
