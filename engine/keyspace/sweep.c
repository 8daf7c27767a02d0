/* There is no index of deadlines. A pass looks at each segment's earliest one, and reads the
 * entries of those segments alone that are due. The more a pass had to read, the longer the rest
 * after it, so that more keys fall due together in each segment of a large, busy database. */

#include "keyspace/sweep.h"

#include "keyspace/collector.h"
#include "keyspace/key.h"
#include "persist/snapshot.h"
#include "server/dispatch.h"

/* Work is counted in entries read. */
#define SLICE_WORK 16384
#define WORK_PER_SEGMENT 2
#define WORK_PER_REMOVAL 12
#define WORK_PER_REST_MS 2000
#define LONGEST_REST_MS 30

#define FIELDS_PER_VISIT 512

typedef struct
{
  gint64 now;
  gint64 earliest; /* Of the entries that are not due. */
  GPtrArray *due;
  KgeServer *server;
  const KgeStore *store;
} Survey;

static void
survey_entry (void *item, void *user_data)
{
  Survey *survey = user_data;
  const KgeEntry *entry = item;
  gint64 deadline = G_UNLIKELY (entry->has_field_deadlines) ? kge_entry_next_deadline (entry)
                                                            : kge_entry_deadline (entry);

  if (deadline < survey->now && !kge_snapshot_asks_wait (survey->server, survey->store, entry))
    g_ptr_array_add (survey->due, item);
  else
    survey->earliest = MIN (survey->earliest, deadline);
}

/* Returns FALSE if it is a hash that may have more overdue fields. */
static gboolean
expire_entry (KgeServer *server, KgeDb *db, KgeEntry *entry)
{
  guint64 fields_before = server->stats.expired_fields;
  gsize collected_before = kge_collector_work (server);
  gsize fields;
  KgeKey key;

  kge_key_open_entry (&key, server, db, entry);
  if (kge_entry_deadline (entry) < server->now)
    {
      server->stats.expired_keys++;
      kge_key_drop (&key, KGE_EVENT_EXPIRED, "expired");
    }
  else
    {
      kge_key_expire_fields (&key, FIELDS_PER_VISIT);
      if (key.entry != NULL)
        kge_key_note_next_deadline (&key);
    }
  kge_feeds_end_unit (server);
  fields = MIN (server->stats.expired_fields - fields_before, FIELDS_PER_VISIT);
  server->sweep_work +=
      (1 + fields) * WORK_PER_REMOVAL + kge_collector_work (server) - collected_before;
  return key.entry == NULL || fields < FIELDS_PER_VISIT;
}

/* Returns FALSE if a slice's work was not enough for them all. */
static gboolean
expire_entries (KgeServer *server, KgeDb *db, const GPtrArray *due)
{
  gsize until = server->sweep_work + SLICE_WORK;
  gboolean is_done = TRUE;
  guint next = 0;
  KgeKey key;

  while (next < due->len && server->sweep_work < until)
    is_done &= expire_entry (server, db, due->pdata[next++]);
  for (guint i = next; i < due->len; i++)
    {
      kge_key_open_entry (&key, server, db, due->pdata[i]);
      kge_key_note_next_deadline (&key);
    }
  return is_done && next == due->len;
}

/* Returns FALSE, leaving the cursor where it was, if the segment needs another visit. */
static gboolean
sweep_segment (KgeServer *server, KgeDb *db)
{
  KgeStore *store = db->store;
  guint64 cursor = store->sweep_cursor;
  KgeSegment *segment = kge_table_next_segment (&store->table, &store->sweep_cursor);
  g_autoptr (GPtrArray) due = NULL;
  gboolean is_done;

  server->sweep_work += WORK_PER_SEGMENT;
  if (segment->earliest < server->now)
    {
      Survey survey = { server->now, KGE_NEVER, due = g_ptr_array_new (), server, store };

      kge_segment_foreach (segment, survey_entry, &survey);
      segment->earliest = survey.earliest;
      server->sweep_work += segment->count;
    }
  store->sweep_earliest = MIN (store->sweep_earliest, segment->earliest);
  is_done = due == NULL || expire_entries (server, db, due);
  if (!is_done)
    store->sweep_cursor = cursor;
  else if (store->sweep_cursor == 0)
    store->earliest = store->sweep_earliest;
  return is_done;
}

/* Returns whether the pass has ended. */
static gboolean
sweep_slice (KgeServer *server)
{
  gsize until = server->sweep_work + SLICE_WORK;

  for (; server->sweep_db < server->config->databases; server->sweep_db++)
    {
      KgeDb *db = &server->dbs[server->sweep_db];
      KgeStore *store = db->store;

      if (store->earliest >= server->now)
        continue;
      if (server->sweep_work >= until)
        return FALSE;
      if (store->sweep_cursor == 0)
        store->sweep_earliest = KGE_NEVER;
      do
        if (!sweep_segment (server, db))
          return FALSE;
      while (store->sweep_cursor != 0 && server->sweep_work < until);
      if (store->sweep_cursor != 0)
        return FALSE;
    }
  return TRUE;
}

static gint64
next_pass (KgeServer *server)
{
  gint64 earliest = KGE_NEVER;

  for (int i = 0; i < server->config->databases; i++)
    earliest = MIN (earliest, server->dbs[i].store->earliest);
  return earliest == KGE_NEVER ? KGE_NEVER : MAX (earliest + 1, server->sweep_rests_until);
}

gint64
kge_sweep_tick (KgeServer *server)
{
  gboolean ended;

  /* Whoever ends one of these states has the ticks run. */
  if (server->is_replica || server->loading || server->paused_until > 0 || server->sweep_is_off)
    return KGE_NEVER;
  if (server->now < server->sweep_rests_until
      && server->now + LONGEST_REST_MS >= server->sweep_rests_until)
    return next_pass (server);

  ended = sweep_slice (server);
  kge_dispatch_end_unit (server);
  if (!ended)
    return server->now;
  server->sweep_rests_until =
      server->now + MIN (server->sweep_work / WORK_PER_REST_MS, LONGEST_REST_MS);
  server->sweep_db = 0;
  server->sweep_work = 0;
  return next_pass (server);
}
