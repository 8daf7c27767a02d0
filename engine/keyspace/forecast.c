#include "keyspace/forecast.h"

#include "server/client.h"
#include "server/server.h"
#include "server/transaction.h"

#define REMEMBERED_SURPRISES 16

/* After so many long surprises at once, a stranger is feared, and then a habit too. */
#define SURPRISES_BY_STRANGERS 4
#define MOST_SURPRISES 6
#define USES_FOR_HABIT 16

/* Some programs make up a new script for each call. */
#define MOST_KINDS 4096

typedef struct
{
  gconstpointer kind;
  gsize added;
} Surprise;

struct KgeForecast
{
  KgeServer *server;
  guint64 writer; /* The id of the client whose write is watched, or 0. */
  KgeGuess guess;
  gsize used_before_write;

  Surprise surprises[REMEMBERED_SURPRISES]; /* A ring. */
  gsize surprise_count;
  gboolean is_turn_surprised;
  guint long_surprises; /* Since eviction was last not far behind. */
  GHashTable *uses;     /* By kind, since it last added much more than was sent. */
};

KgeForecast *
kge_forecast_new (KgeServer *server)
{
  KgeForecast *self = g_new (KgeForecast, 1);

  *self = (KgeForecast){ server, .uses = g_hash_table_new (NULL, NULL) };
  return self;
}

void
kge_forecast_free (KgeForecast *self)
{
  g_hash_table_unref (self->uses);
  g_free (self);
}

/* Each command or script sets a few bits of the kind, so their order and number do not matter. */
static void
add_to_kind (KgeGuess *guess, const KgeCommand *command, const KgeSlice *argv)
{
  guint64 hash = kge_hash_bytes (command->acl & KGE_ACL_SCRIPTING ? argv[1] : KGE_LITERAL (""),
                                 (guintptr) command);
  gsize bits = GPOINTER_TO_SIZE (guess->kind);

  for (int i = 0; i < 6; i++, hash >>= 8)
    bits |= (gsize) 1 << hash % (8 * sizeof bits);
  guess->kind = GSIZE_TO_POINTER (bits);
  guess->is_quick &= (command->flags & (KGE_CMD_FAST | KGE_CMD_BRIEF)) != 0;
}

static void
add_queued (KgeCommandSlot *slot, const KgeRequest *request, const char *raw, void *user_data)
{
  KgeGuess *guess = user_data;

  guess->sent += request->length;
  if (slot->command->flags & (KGE_CMD_WRITE | KGE_CMD_MAY_REPLICATE))
    add_to_kind (guess, slot->command, request->argv);
}

static guint
count_uses (const KgeForecast *self, const KgeGuess *guess)
{
  return guess->is_quick ? USES_FOR_HABIT
                         : GPOINTER_TO_UINT (g_hash_table_lookup (self->uses, guess->kind));
}

static void
set_uses (KgeForecast *self, const KgeGuess *guess, guint uses)
{
  if (g_hash_table_size (self->uses) >= MOST_KINDS)
    g_hash_table_remove_all (self->uses);
  g_hash_table_insert (self->uses, (gpointer) guess->kind, GUINT_TO_POINTER (uses));
}

/* A client that has just used the kind is judged by that use, unless the kind has surprised twice.
 */
static gsize
recall_kind (const KgeForecast *self, const KgeClient *client, gconstpointer kind)
{
  gsize most = 0;
  gsize second = 0;

  for (gsize i = 0; i < MIN (self->surprise_count, REMEMBERED_SURPRISES); i++)
    if (self->surprises[i].kind == kind)
      {
        second = MAX (second, MIN (most, self->surprises[i].added));
        most = MAX (most, self->surprises[i].added);
      }
  return kind == client->last_write ? MAX (second, client->last_added) : most;
}

/* What other kinds' surprises suggest of one that is not quick. */
static gsize
fear (KgeForecast *self, const KgeGuess *guess)
{
  if (self->long_surprises >= MOST_SURPRISES)
    return KGE_LONG_VALUE;
  if (count_uses (self, guess) >= USES_FOR_HABIT)
    return 0;
  if (self->long_surprises < SURPRISES_BY_STRANGERS)
    return self->is_turn_surprised ? KGE_MUCH_DATA : 0;

  /* Each use may now cost a long wait, so one harmless one must do. */
  set_uses (self, guess, USES_FOR_HABIT - 1);
  return KGE_LONG_VALUE;
}

KgeGuess
kge_forecast_guess (KgeForecast *self, const KgeCall *call)
{
  KgeGuess guess = { .is_quick = TRUE, .sent = call->raw.length };
  gsize recalled;
  gsize feared;

  if (call->client->transaction != NULL)
    kge_transaction_foreach (call->client->transaction, add_queued, &guess);
  else
    add_to_kind (&guess, call->command, call->argv);
  recalled = recall_kind (self, call->client, guess.kind);
  feared = guess.is_quick ? 0 : fear (self, &guess);
  guess.expected = MAX (guess.sent, MAX (recalled, feared));
  return guess;
}

void
kge_forecast_watch (KgeForecast *self, KgeClient *client, const KgeGuess *guess)
{
  guint uses = count_uses (self, guess);

  if (uses < USES_FOR_HABIT)
    set_uses (self, guess, uses + 1);
  client->last_write = guess->kind;
  client->last_added = 0;
  self->writer = client->id;
  self->guess = *guess;
  self->used_before_write = kge_heap_used (self->server->heap);
}

gsize
kge_forecast_learn (KgeForecast *self)
{
  gsize used = kge_heap_used (self->server->heap);
  gsize added = used - MIN (used, self->used_before_write);
  guint64 writer = self->writer;
  KgeClient *client;

  self->writer = 0;
  if (writer == 0 || added < self->guess.sent + KGE_MUCH_DATA)
    return 0;
  if ((client = kge_clients_find (self->server, writer)) != NULL)
    client->last_added = added;
  g_hash_table_remove (self->uses, self->guess.kind);
  if (self->guess.expected >= KGE_LONG_VALUE || added < 2 * self->guess.expected)
    return 0;

  self->surprises[self->surprise_count++ % REMEMBERED_SURPRISES] =
      (Surprise){ self->guess.kind, added };
  self->is_turn_surprised = TRUE;
  return added >= KGE_LONG_VALUE && self->long_surprises++ < MOST_SURPRISES ? added : 0;
}

void
kge_forecast_end_turn (KgeForecast *self, gboolean is_far_behind, gboolean has_caught_up)
{
  self->is_turn_surprised = FALSE;
  if (!is_far_behind)
    self->long_surprises = 0;
  if (has_caught_up)
    self->surprise_count = 0;
}
