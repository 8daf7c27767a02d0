#include "keyspace/turns.h"

#include "server/client.h"
#include "server/server.h"
#include "server/transaction.h"

/* Writes that are likely to add this much, and long pipelines, take turns of about so many steps.
 * Runs of a few steps do not count: taking turns would cost more than they do. */
#define MUCH_DATA 2048
#define LONG_PIPELINE (8 * 1024)
#define TURN_STEPS 2048
#define FEW_STEPS 16

/* Room for this much takes more than a turn, where keys are tiny. */
#define LONG_VALUE (64 * 1024)

/* After so many surprises, only quick commands and habits are taken at their word. */
#define MOST_SUSPECTS 4
#define USES_FOR_HABIT 16

/* Some programs make up a new script for each call. */
#define MOST_KINDS 4096

/* A command, or one script. */
typedef gconstpointer Kind;

typedef struct
{
  guint64 id; /* The client may have gone. */
  gsize size;
} Waiter;

typedef struct
{
  gsize least; /* The queue is for writes that add this much. */
  GArray *waiters;

  /* The kind of each write that has added so much by surprise since eviction last caught up. */
  Kind suspects[MOST_SUSPECTS];
  guint suspect_count;
} Queue;

typedef struct
{
  guint64 client; /* Its id; 0 once it has been charged. */
  gsize sent;
  gsize expected;
  gsize used_before;
} Write;

struct KgeTurns
{
  KgeServer *server;
  gsize steps; /* In this turn. */
  Write last;
  Queue middling;
  Queue longest;
  GHashTable *uses; /* By kind, since it last added much more than was sent. */
};

KgeTurns *
kge_turns_new (KgeServer *server)
{
  KgeTurns *self = g_new (KgeTurns, 1);

  *self =
      (KgeTurns){ server, .middling = { MUCH_DATA, g_array_new (FALSE, FALSE, sizeof (Waiter)) },
                  .longest = { LONG_VALUE, g_array_new (FALSE, FALSE, sizeof (Waiter)) },
                  .uses = g_hash_table_new (NULL, NULL) };
  return self;
}

void
kge_turns_free (KgeTurns *self)
{
  g_array_unref (self->middling.waiters);
  g_array_unref (self->longest.waiters);
  g_hash_table_unref (self->uses);
  g_free (self);
}

/* Returns whether @client's last write has become one of the queue's suspects. */
static gboolean
note_surprise (Queue *queue, const KgeClient *client, gsize expected)
{
  if (expected >= queue->least || client->last_added < expected + queue->least
      || queue->suspect_count == MOST_SUSPECTS)
    return FALSE;
  queue->suspects[queue->suspect_count++] = client->last_write;
  return TRUE;
}

gsize
kge_turns_charge_writer (KgeTurns *self)
{
  gsize used = kge_heap_used (self->server->heap);
  const Write write = self->last;
  KgeClient *client;

  self->last.client = 0;
  if (write.client == 0 || used < write.used_before + write.sent + MUCH_DATA
      || (client = kge_clients_find (self->server, write.client)) == NULL)
    return 0;
  client->last_added = used - write.used_before;
  g_hash_table_remove (self->uses, client->last_write);
  if (note_surprise (&self->longest, client, write.expected))
    return client->last_added;
  note_surprise (&self->middling, client, write.expected);
  return 0;
}

void
kge_turns_spend (KgeTurns *self, guint steps)
{
  self->steps += steps > FEW_STEPS ? steps : 0;
}

/* Each script is a kind of its own, so that a lock's does not wait for another's long values. */
static Kind
kind_of (const KgeCall *call)
{
  if (call->command->acl & KGE_ACL_SCRIPTING)
    return GSIZE_TO_POINTER (kge_hash_bytes (call->argv[1], 0));
  return call->command;
}

static gboolean
is_trusted (const KgeTurns *self, const KgeCall *call, Kind kind)
{
  return call->command->flags & (KGE_CMD_FAST | KGE_CMD_BRIEF)
         || GPOINTER_TO_UINT (g_hash_table_lookup (self->uses, kind)) >= USES_FOR_HABIT;
}

static void
count_use (KgeTurns *self, Kind kind)
{
  guint uses = GPOINTER_TO_UINT (g_hash_table_lookup (self->uses, kind));

  if (g_hash_table_size (self->uses) >= MOST_KINDS)
    g_hash_table_remove_all (self->uses);
  g_hash_table_insert (self->uses, (gpointer) kind, GUINT_TO_POINTER (uses + 1));
}

/* A client that has just used a kind is judged by that use, until the kind surprises again. */
static gboolean
suspects (const KgeTurns *self, const Queue *queue, const KgeCall *call, Kind kind)
{
  guint surprises = 0;

  for (guint i = 0; i < queue->suspect_count; i++)
    surprises += queue->suspects[i] == kind;
  return surprises > (kind == call->client->last_write ? 1 : 0)
         || (queue->suspect_count == MOST_SUSPECTS && !is_trusted (self, call, kind));
}

/* A short command can add much, as SETRANGE and COPY do. It is judged by what its kind last did for
 * its client, and for others. */
static gsize
expected_size (const KgeTurns *self, const KgeCall *call, Kind kind, gsize sent)
{
  gsize size = MAX (sent, kind == call->client->last_write ? call->client->last_added : 0);

  if (suspects (self, &self->longest, call, kind))
    return LONG_VALUE;
  return suspects (self, &self->middling, call, kind) ? MAX (size, MUCH_DATA) : size;
}

/* Where @client must wait to add @size bytes, or NULL. */
static Queue *
choose_queue (KgeTurns *self, const KgeClient *client, gsize size, gboolean is_far_behind)
{
  gboolean is_spent = self->steps >= TURN_STEPS;

  if (size >= LONG_VALUE)
    return is_spent || is_far_behind ? &self->longest : NULL;
  if (size >= MUCH_DATA || client->running_input >= LONG_PIPELINE)
    return is_spent ? &self->middling : NULL;
  return NULL;
}

gboolean
kge_turns_hold (KgeTurns *self, const KgeCall *call, gboolean is_far_behind)
{
  KgeClient *client = call->client;
  Kind kind = kind_of (call);
  gsize sent = call->raw.length + kge_transaction_memory (client);
  gsize size = expected_size (self, call, kind, sent);
  Queue *queue = choose_queue (self, client, size, is_far_behind);

  if (queue == NULL)
    {
      if (!is_trusted (self, call, kind))
        count_use (self, kind);
      client->last_write = kind;
      client->last_added = 0;
      self->last = (Write){ client->id, sent, size, kge_heap_used (call->heap) };
      return FALSE;
    }

  /* One whom a fault, a pause or a snapshot has released meanwhile keeps its place. */
  if (!(client->flags & KGE_CLIENT_AWAITS_TURN))
    {
      Waiter waiter = { client->id, MAX (size, client->running_input) };

      g_array_append_val (queue->waiters, waiter);
    }
  client->flags |= KGE_CLIENT_AWAITS_TURN;
  kge_server_wake_at (self->server, self->server->now);
  return TRUE;
}

/* Releases enough to fill a turn, or newcomers would take it and overtake the rest. */
static gboolean
release_next (KgeTurns *self, Queue *queue)
{
  guint count = 0;

  for (gsize size = 0; size < LONG_VALUE && count < queue->waiters->len; count++)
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

/* A long value goes first, or the other's steps would end the turn before it had come. */
gboolean
kge_turns_advance (KgeTurns *self, gboolean is_far_behind)
{
  gboolean released_long = !is_far_behind && release_next (self, &self->longest);

  if (self->steps == 0 && !is_far_behind && !released_long)
    self->middling.suspect_count = self->longest.suspect_count = 0;
  self->steps = 0;
  return release_next (self, &self->middling) || released_long;
}
