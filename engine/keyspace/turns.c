#include "keyspace/turns.h"

#include "server/client.h"
#include "server/server.h"
#include "server/transaction.h"

/* Clients who send this much at once, or are likely to add it, take turns of about so many steps.
 * Runs of a few steps do not count: taking turns would cost more than they do. */
#define MUCH_DATA (8 * 1024)
#define TURN_STEPS 2048
#define FEW_STEPS 16

/* Room for this much takes more than a turn, where keys are tiny. */
#define LONG_VALUE (64 * 1024)

struct KgeTurns
{
  KgeServer *server;
  gsize steps;    /* In this turn. */
  guint64 writer; /* The id of the client that wrote last, until it has been charged; else 0. */
  gsize used_before_write;
  const KgeCommand *suspect; /* It has added a long value lately. */

  /* The ids of the clients that are held, in order. Some may have gone. */
  GArray *waiters;
  GArray *long_waiters;
};

KgeTurns *
kge_turns_new (KgeServer *server)
{
  KgeTurns *self = g_new (KgeTurns, 1);

  *self = (KgeTurns){ server, .waiters = g_array_new (FALSE, FALSE, sizeof (guint64)),
                      .long_waiters = g_array_new (FALSE, FALSE, sizeof (guint64)) };
  return self;
}

void
kge_turns_free (KgeTurns *self)
{
  g_array_unref (self->waiters);
  g_array_unref (self->long_waiters);
  g_free (self);
}

void
kge_turns_charge_writer (KgeTurns *self)
{
  gsize used = kge_heap_used (self->server->heap);
  KgeClient *client;

  if (self->writer != 0 && used >= self->used_before_write + MUCH_DATA
      && (client = kge_clients_find (self->server, self->writer)) != NULL)
    {
      client->last_added = used - self->used_before_write;

      /* What a quick command adds shows in its length. */
      if (client->last_added >= LONG_VALUE
          && !(client->last_write->flags & (KGE_CMD_FAST | KGE_CMD_BRIEF)))
        self->suspect = client->last_write;
    }
  self->writer = 0;
}

void
kge_turns_spend (KgeTurns *self, guint steps)
{
  self->steps += steps > FEW_STEPS ? steps : 0;
}

/* A short command can add much, as SETRANGE and COPY do. It is judged by its client's last write,
 * and if that was another command, by what it did for others too. */
static gsize
expected_size (const KgeTurns *self, const KgeCall *call)
{
  const KgeClient *client = call->client;

  if (call->command == self->suspect && call->command != client->last_write)
    return LONG_VALUE;
  return MAX (call->raw.length + kge_transaction_memory (client), client->last_added);
}

/* The queue that @call must wait in, or NULL. */
static GArray *
choose_queue (const KgeTurns *self, const KgeCall *call, gboolean is_far_behind)
{
  gsize size;

  if (self->steps < TURN_STEPS && !is_far_behind)
    return NULL;
  size = expected_size (self, call);
  if (size >= LONG_VALUE)
    return self->long_waiters;
  if (self->steps >= TURN_STEPS && MAX (size, call->client->running_input) >= MUCH_DATA)
    return self->waiters;
  return NULL;
}

gboolean
kge_turns_hold (KgeTurns *self, const KgeCall *call, gboolean is_far_behind)
{
  KgeClient *client = call->client;
  GArray *queue = choose_queue (self, call, is_far_behind);

  if (queue == NULL)
    {
      client->last_write = call->command;
      client->last_added = 0;
      self->writer = client->id;
      self->used_before_write = kge_heap_used (call->heap);
      return FALSE;
    }

  /* One whom a fault, a pause or a snapshot has released meanwhile keeps its place. */
  if (!(client->flags & KGE_CLIENT_AWAITS_TURN))
    g_array_append_val (queue, client->id);
  client->flags |= KGE_CLIENT_AWAITS_TURN;
  kge_server_wake_at (self->server, self->server->now);
  return TRUE;
}

static gboolean
release_first (KgeTurns *self, GArray *queue)
{
  KgeClient *client;

  if (queue->len == 0)
    return FALSE;
  client = kge_clients_find (self->server, g_array_index (queue, guint64, 0));
  g_array_remove_index (queue, 0);
  if (client != NULL)
    {
      client->flags &= ~KGE_CLIENT_AWAITS_TURN;
      kge_client_unpause (client);
    }
  return TRUE;
}

/* A long value goes first, or the other's steps would end the turn before it had come. */
gboolean
kge_turns_advance (KgeTurns *self, gboolean is_far_behind)
{
  gboolean released_long = !is_far_behind && release_first (self, self->long_waiters);

  if (self->steps == 0 && !is_far_behind && !released_long)
    self->suspect = NULL;
  self->steps = 0;
  return release_first (self, self->waiters) || released_long;
}
