/* Each eviction samples a few keys into a pool of the best candidates so far, and takes the best.
 */

#include "keyspace/eviction.h"

#include "keyspace/access.h"
#include "keyspace/collector.h"
#include "keyspace/key.h"
#include "persist/snapshot.h"
#include "server/dispatch.h"
#include "server/transaction.h"

#define POOL_SIZE 16
#define SLICE_STEPS 256

/* A pipeline of commands waits for all of their steps. */
#define COMMAND_STEPS 4

/* One long value can displace very many short ones. After so many steps the rest is left to later
 * runs, unless they are already behind by this share of the limit. */
#define MOST_OWED_STEPS 512
#define EXCESS_SHARE 16

/* Clients who send this much at once, or whose last write added it, take turns of about so many
 * steps. Runs of a few steps do not count: taking turns would cost more than they do. */
#define MUCH_DATA (8 * 1024)
#define TURN_STEPS 2048
#define FEW_STEPS 16

typedef struct
{
  guint64 score; /* The highest goes first. */
  guint64 hash;
  KgeEntry *entry; /* It may have been freed, so it is looked up before it is read. */
  KgeDb *db;
} Candidate;

typedef struct KgeEvictor
{
  Candidate pool[POOL_SIZE]; /* By rising score. */
  guint count;
  guint64 cursors[2];
  gsize used_after_run;
  gsize used_before_write;
  guint64 writer;  /* The id of the client that wrote last, until it has been charged; else 0. */
  gsize steps;     /* Since the last tick. */
  gsize level;     /* The limit, or the lowest that the data has been since that was lowered. */
  GArray *waiters; /* The ids of the clients that are held, in order. Some may have gone. */
} KgeEvictor;

typedef struct
{
  KgeServer *server;
  KgeDb *db;
  gint64 wanted;
} Sampling;

static gboolean
spares_lasting_keys (const KgeConfig *config)
{
  return config->maxmemory_policy <= KGE_EVICT_VOLATILE_TTL;
}

static gboolean
is_random (const KgeConfig *config)
{
  return config->maxmemory_policy == KGE_EVICT_VOLATILE_RANDOM
         || config->maxmemory_policy == KGE_EVICT_ALLKEYS_RANDOM;
}

static guint64
score_of (const KgeServer *server, const KgeEntry *entry)
{
  if (is_random (server->config))
    return kge_random_next (kge_heap_random (server->heap));
  if (server->config->maxmemory_policy == KGE_EVICT_VOLATILE_TTL)
    return (guint64) KGE_NEVER - kge_entry_deadline (entry);
  if (kge_config_counts_accesses (server->config))
    return 255 - kge_access_frequency (server, entry);
  return kge_access_idle_seconds (server, entry);
}

static void
offer (void *item, void *user_data)
{
  Sampling *sampling = user_data;
  KgeEvictor *evictor = sampling->server->evictor;
  Candidate *pool = evictor->pool;
  KgeEntry *entry = item;
  guint64 score;
  guint at;

  if (sampling->wanted == 0
      || (spares_lasting_keys (sampling->server->config) && !entry->has_deadline))
    return;
  sampling->wanted--;
  score = score_of (sampling->server, entry);
  if (evictor->count == POOL_SIZE)
    {
      if (score <= pool[0].score)
        return;
      memmove (pool, pool + 1, --evictor->count * sizeof *pool);
    }
  for (at = evictor->count++; at > 0 && pool[at - 1].score > score; at--)
    pool[at] = pool[at - 1];
  pool[at] =
      (Candidate){ score, kge_table_hash (&sampling->db->store->table, kge_entry_key (entry)),
                   entry, sampling->db };
}

static gsize
count_candidates (const KgeServer *server, const KgeDb *db)
{
  return spares_lasting_keys (server->config) ? db->store->deadline_count : db->store->table.count;
}

/* Places are drawn two samples ahead, so that their slots and then their entries are on the way. */
static guint64
draw_cursor (KgeServer *server, const KgeTable *table)
{
  guint64 *cursors = server->evictor->cursors;
  guint64 cursor = cursors[0];

  cursors[0] = cursors[1];
  cursors[1] = kge_random_next (kge_heap_random (server->heap)) >> 16;
  kge_table_prefetch (table, cursors[1] << 16);
  kge_table_prefetch_scan (table, cursors[0]);
  return cursor;
}

/* Neighbours in the table are unrelated keys, so a run from a random place is a fair sample. */
static void
sample_db (KgeServer *server, KgeDb *db)
{
  const KgeTable *table = &db->store->table;
  gint64 size = server->config->maxmemory_samples;
  Sampling sampling = { server, db, MIN ((gsize) size, count_candidates (server, db)) };
  guint64 cursor = draw_cursor (server, table);

  while (sampling.wanted > 0)
    {
      guint64 after = cursor;

      if (kge_table_next_segment (table, &after)->earliest == KGE_NEVER
          && spares_lasting_keys (server->config))
        cursor = after;
      else
        cursor = kge_table_scan (table, cursor, size, offer, &sampling);
    }
}

/* Draws a database in proportion to its candidates; NULL if there are none. */
static KgeDb *
draw_db (KgeServer *server)
{
  gsize total = 0;
  KgeDb *db = server->dbs;

  for (int i = 0; i < server->config->databases; i++)
    total += count_candidates (server, &server->dbs[i]);
  if (total == 0)
    return NULL;
  for (gsize rank = kge_random_below (kge_heap_random (server->heap), total);
       rank >= count_candidates (server, db); db++)
    rank -= count_candidates (server, db);
  return db;
}

static gboolean
is_still_good (const KgeServer *server, const Candidate *candidate)
{
  return kge_table_holds (&candidate->db->store->table, candidate->hash, candidate->entry)
         && (candidate->entry->has_deadline || !spares_lasting_keys (server->config))
         && (is_random (server->config) || score_of (server, candidate->entry) >= candidate->score);
}

typedef enum
{
  OUTCOME_PROGRESS,
  OUTCOME_WAIT, /* For a snapshot to save the best candidate. */
  OUTCOME_NO_CANDIDATE,
} Outcome;

static Outcome
evict_one (KgeServer *server)
{
  KgeEvictor *evictor = server->evictor;
  KgeDb *db;
  KgeKey key;

  if (server->config->maxmemory_policy == KGE_EVICT_NOTHING || (db = draw_db (server)) == NULL)
    return OUTCOME_NO_CANDIDATE;
  sample_db (server, db);
  while (evictor->count > 0)
    {
      const Candidate *best = &evictor->pool[--evictor->count];

      if (!is_still_good (server, best))
        continue;
      if (kge_snapshot_asks_wait (server, best->db->store, best->entry))
        return OUTCOME_WAIT;
      kge_key_open_entry (&key, server, best->db, best->entry);
      kge_key_drop (&key, KGE_EVENT_EVICTED, "evicted");
      kge_feeds_end_unit (server);
      server->stats.evicted_keys++;
      break;
    }
  return OUTCOME_PROGRESS;
}

static gboolean
is_over (const KgeServer *server)
{
  const KgeConfig *config = server->config;

  return config->maxmemory > 0 && kge_heap_used (server->heap) > (gsize) config->maxmemory
         && !server->loading && !(server->is_replica && config->replica_ignore_maxmemory);
}

static gboolean
is_far_behind (const KgeServer *server)
{
  const KgeEvictor *evictor = server->evictor;

  return evictor->used_after_run > evictor->level + server->config->maxmemory / EXCESS_SHARE;
}

/* Whatever clients have added since the last run goes first, or they would outrun eviction. */
static gboolean
may_rest (const KgeServer *server, guint steps)
{
  return kge_heap_used (server->heap) <= server->evictor->used_after_run
         || (steps > MOST_OWED_STEPS && !is_far_behind (server));
}

/* What cannot be evicted is not owed. */
static void
note_progress (KgeServer *server, gboolean owes_more)
{
  KgeEvictor *evictor = server->evictor;
  gsize used = kge_heap_used (server->heap);

  evictor->used_after_run = used;
  evictor->level =
      MAX ((gsize) server->config->maxmemory, owes_more ? MIN (evictor->level, used) : used);
}

/* A short command can add much, as SETRANGE and COPY do. */
static void
charge_writer (KgeServer *server)
{
  KgeEvictor *evictor = server->evictor;
  KgeClient *client;

  if (evictor->writer != 0 && kge_heap_used (server->heap) >= evictor->used_before_write + MUCH_DATA
      && (client = kge_clients_find (server, evictor->writer)) != NULL)
    client->flags |= KGE_CLIENT_ADDED_MUCH;
  evictor->writer = 0;
}

static void
evict (KgeServer *server, guint most_steps)
{
  Outcome outcome = OUTCOME_PROGRESS;
  guint steps = 0;

  charge_writer (server);
  server->over_memory = FALSE;
  if (server->paused_until > 0)
    return;
  while (is_over (server) && !server->over_memory)
    {
      if (outcome == OUTCOME_WAIT || (steps++ >= most_steps && may_rest (server, steps)))
        {
          kge_server_wake_at (server, server->now);
          break;
        }
      outcome = kge_collector_step (server) ? OUTCOME_PROGRESS : evict_one (server);
      server->over_memory = outcome == OUTCOME_NO_CANDIDATE;
    }
  note_progress (server, is_over (server) && !server->over_memory);
  server->evictor->steps += steps > FEW_STEPS ? steps : 0;
  if (steps > 0)
    kge_dispatch_end_unit (server);
}

void
kge_eviction_run (KgeServer *server)
{
  evict (server, COMMAND_STEPS);
}

static gboolean
writes_much (const KgeClient *client)
{
  return client->flags & KGE_CLIENT_ADDED_MUCH
         || client->running_input + kge_transaction_memory (client) >= MUCH_DATA;
}

gboolean
kge_eviction_holds (KgeClient *client)
{
  KgeServer *server = client->server;
  KgeEvictor *evictor = server->evictor;

  if ((evictor->steps < TURN_STEPS && !is_far_behind (server)) || !writes_much (client))
    {
      client->flags &= ~KGE_CLIENT_ADDED_MUCH;
      evictor->writer = client->id;
      evictor->used_before_write = kge_heap_used (server->heap);
      return FALSE;
    }

  /* One whom a fault, a pause or a snapshot has released meanwhile keeps its place. */
  if (!(client->flags & KGE_CLIENT_AWAITS_TURN))
    g_array_append_val (evictor->waiters, client->id);
  client->flags |= KGE_CLIENT_AWAITS_TURN;
  kge_server_wake_at (server, server->now);
  return TRUE;
}

gint64
kge_eviction_tick (KgeServer *server)
{
  KgeEvictor *evictor = server->evictor;
  KgeClient *client;

  evict (server, SLICE_STEPS);
  evictor->steps = 0;
  if (evictor->waiters->len == 0 || is_far_behind (server))
    return KGE_NEVER;
  client = kge_clients_find (server, g_array_index (evictor->waiters, guint64, 0));
  g_array_remove_index (evictor->waiters, 0);
  if (client != NULL)
    {
      client->flags &= ~KGE_CLIENT_AWAITS_TURN;
      kge_client_unpause (client);
    }
  return server->now;
}

gboolean
kge_eviction_apply (KgeServer *server, GError **error)
{
  server->evictor->count = 0;
  note_progress (server, FALSE);
  server->over_memory = FALSE;
  return TRUE;
}

gboolean
kge_eviction_start (KgeServer *server, GError **error)
{
  server->evictor = g_new (KgeEvictor, 1);
  *server->evictor = (KgeEvictor){ .used_after_run = G_MAXSSIZE,
                                   .level = G_MAXSSIZE,
                                   .waiters = g_array_new (FALSE, FALSE, sizeof (guint64)) };
  return TRUE;
}

void
kge_eviction_stop (KgeServer *server)
{
  g_array_unref (server->evictor->waiters);
  g_clear_pointer (&server->evictor, g_free);
}
