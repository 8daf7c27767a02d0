/* Each eviction samples a few keys into a pool of the best candidates so far, and takes the best.
 */

#include "keyspace/eviction.h"

#include "keyspace/access.h"
#include "keyspace/collector.h"
#include "keyspace/key.h"
#include "keyspace/turns.h"
#include "persist/snapshot.h"
#include "server/dispatch.h"

#define POOL_SIZE 16
#define SLICE_STEPS 256

/* A pipeline of commands waits for all of their steps. */
#define COMMAND_STEPS 4

/* Freeing a slice of a large value takes as long as evicting so many small ones. */
#define STEPS_IN_FREEING 32

/* One long value can displace very many short ones. After so many steps the rest is left to later
 * runs, unless they are already behind by this share of the limit. */
#define MOST_OWED_STEPS 512
#define EXCESS_SHARE 16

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
  gsize level; /* The limit, or the lowest that the data has been since that was lowered. */
  KgeTurns *turns;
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

static void
evict (KgeServer *server, guint most_steps)
{
  Outcome outcome = OUTCOME_PROGRESS;
  guint steps = 0;

  server->evictor->used_after_run += kge_turns_charge_writer (server->evictor->turns);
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
      outcome = OUTCOME_PROGRESS;
      if (kge_collector_step (server))
        steps += STEPS_IN_FREEING;
      else
        outcome = evict_one (server);
      server->over_memory = outcome == OUTCOME_NO_CANDIDATE;
    }
  note_progress (server, is_over (server) && !server->over_memory);
  kge_turns_spend (server->evictor->turns, steps);
  if (steps > 0)
    kge_dispatch_end_unit (server);
}

void
kge_eviction_run (KgeServer *server)
{
  evict (server, COMMAND_STEPS);
}

gboolean
kge_eviction_holds (const KgeCall *call)
{
  return kge_turns_hold (call->server->evictor->turns, call, is_far_behind (call->server));
}

gint64
kge_eviction_tick (KgeServer *server)
{
  evict (server, SLICE_STEPS);
  return kge_turns_advance (server->evictor->turns, is_far_behind (server)) ? server->now
                                                                            : KGE_NEVER;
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
                                   .turns = kge_turns_new (server) };
  return TRUE;
}

void
kge_eviction_stop (KgeServer *server)
{
  kge_turns_free (server->evictor->turns);
  g_clear_pointer (&server->evictor, g_free);
}
