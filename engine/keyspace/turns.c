#include "keyspace/turns.h"

#include "keyspace/forecast.h"
#include "server/client.h"
#include "server/server.h"

/* Each queue gets about so many steps of eviction in a turn, which free so many bytes of tiny keys.
 * Runs of a few steps do not count: taking turns would cost more than they do. */
#define TURN_STEPS 384
#define TURN_BYTES (12 * 1024)
#define FEW_STEPS 16

/* A pipeline of this length queues with the values of this length. */
#define MIDDLING_VALUE (8 * 1024)

typedef struct
{
  guint64 id; /* The client may have gone. */
  gsize size;
} Waiter;

typedef struct
{
  GArray *waiters;
  gsize steps; /* In this turn. */
} Queue;

enum
{
  QUEUE_SHORT,
  QUEUE_MIDDLING,
  QUEUE_LONG,
  QUEUE_COUNT,
};

struct KgeTurns
{
  KgeServer *server;
  KgeForecast *forecast;
  Queue queues[QUEUE_COUNT];
  Queue *payer; /* That of the last write, or NULL. */
  gboolean is_turn_busy;
};

KgeTurns *
kge_turns_new (KgeServer *server)
{
  KgeTurns *self = g_new (KgeTurns, 1);

  *self = (KgeTurns){ server, kge_forecast_new (server) };
  for (int i = 0; i < QUEUE_COUNT; i++)
    self->queues[i].waiters = g_array_new (FALSE, FALSE, sizeof (Waiter));
  return self;
}

void
kge_turns_free (KgeTurns *self)
{
  for (int i = 0; i < QUEUE_COUNT; i++)
    g_array_unref (self->queues[i].waiters);
  kge_forecast_free (self->forecast);
  g_free (self);
}

gsize
kge_turns_charge_writer (KgeTurns *self)
{
  return kge_forecast_learn (self->forecast);
}

void
kge_turns_spend (KgeTurns *self, guint steps)
{
  if (steps <= FEW_STEPS)
    return;
  self->is_turn_busy = TRUE;
  kge_server_wake_at (self->server, self->server->now);
  if (self->payer != NULL)
    self->payer->steps += steps;
}

/* NULL for a write that never waits. */
static Queue *
choose_queue (KgeTurns *self, const KgeClient *client, gsize expected)
{
  if (expected >= KGE_LONG_VALUE)
    return &self->queues[QUEUE_LONG];
  if (MAX (expected, client->running_input) >= MIDDLING_VALUE)
    return &self->queues[QUEUE_MIDDLING];
  return expected >= KGE_MUCH_DATA ? &self->queues[QUEUE_SHORT] : NULL;
}

static gboolean
is_open (const KgeTurns *self, const Queue *queue, gboolean is_far_behind)
{
  return queue->steps < TURN_STEPS && !(is_far_behind && queue == &self->queues[QUEUE_LONG]);
}

gboolean
kge_turns_hold (KgeTurns *self, const KgeCall *call, gboolean is_far_behind)
{
  KgeClient *client = call->client;
  KgeGuess guess = kge_forecast_guess (self->forecast, call);
  Queue *queue = choose_queue (self, client, guess.expected);
  Waiter waiter = { client->id, MAX (guess.expected, client->running_input) };

  if (queue == NULL || is_open (self, queue, is_far_behind))
    {
      self->payer = queue;
      kge_forecast_watch (self->forecast, client, &guess);
      return FALSE;
    }

  /* One whom a fault, a pause or a snapshot has released meanwhile keeps its place. */
  if (!(client->flags & KGE_CLIENT_AWAITS_TURN))
    g_array_append_val (queue->waiters, waiter);
  client->flags |= KGE_CLIENT_AWAITS_TURN;
  kge_server_wake_at (self->server, self->server->now);
  return TRUE;
}

/* Releases enough to fill a turn, or newcomers would take it and overtake the rest. */
static gboolean
release_next (KgeTurns *self, Queue *queue)
{
  guint count = 0;

  for (gsize size = 0; size < TURN_BYTES && count < queue->waiters->len; count++)
    {
      const Waiter *waiter = &g_array_index (queue->waiters, Waiter, count);
      KgeClient *client = kge_clients_find (self->server, waiter->id);

      size += waiter->size;
      if (client != NULL)
        {
          client->flags &= ~KGE_CLIENT_AWAITS_TURN;
          kge_client_unpause (client);
        }
    }
  g_array_remove_range (queue->waiters, 0, count);
  return count > 0;
}

/* A long value goes first, before the others can have put eviction far behind again. */
gboolean
kge_turns_advance (KgeTurns *self, gboolean is_far_behind)
{
  gboolean is_busy = self->is_turn_busy;

  for (int i = QUEUE_LONG; i >= 0; i--)
    {
      self->queues[i].steps = 0;
      if (is_open (self, &self->queues[i], is_far_behind))
        is_busy |= release_next (self, &self->queues[i]);
    }
  kge_forecast_end_turn (self->forecast, is_far_behind, !is_busy && !is_far_behind);
  self->is_turn_busy = FALSE;
  return is_busy;
}
