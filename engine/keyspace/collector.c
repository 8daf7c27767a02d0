#include "keyspace/collector.h"

#include "keyspace/compaction.h"
#include "server/loan.h"

#define SLICE_ELEMENTS 2048

/* A slice frees at least this much, whatever the elements are. */
#define SLICE_BYTES (SLICE_ELEMENTS * 8)

/* Many values that each take less than a slice add up, so between two ticks only so many of their
 * elements are freed at once. A value with very few is not worth queueing. */
#define ELEMENTS_AT_ONCE (16 * SLICE_ELEMENTS)
#define FEW_ELEMENTS 32

/* Pages that a busy instance is about to use again should not go back and forth. */
#define TRIM_DELAY_MS 200

typedef struct
{
  const KgeTypeInfo *type; /* NULL for a store. */
  void *value;
} Garbage;

typedef struct KgeCollector
{
  GQueue queue; /* The latest first, so that a store's values do not pile up behind it. */
  gsize work;
  gsize used_after_tick;
  gint64 trim_at; /* 0 while there is nothing to give back. */
  guint64 changes_before_delay;
  KgeCompaction compaction;
} KgeCollector;

static void
collect_item (void *entry, void *server)
{
  kge_collect_entry (server, entry);
}

static gboolean
free_slice (KgeServer *server, const Garbage *garbage)
{
  KgeStore *store = garbage->value;

  if (garbage->type != NULL)
    return garbage->type->destroy (server->heap, garbage->value, SLICE_ELEMENTS);
  if (!kge_table_destroy (&store->table, server->heap, SLICE_ELEMENTS, collect_item, server))
    return FALSE;
  g_free (store);
  return TRUE;
}

static void
enqueue (KgeServer *server, Garbage garbage)
{
  KgeCollector *collector = server->collector;

  if (collector->queue.length == 0)
    collector->used_after_tick = kge_heap_used (server->heap);
  g_queue_push_head (&collector->queue, g_memdup2 (&garbage, sizeof garbage));
  kge_server_wake_at (server, server->now);
}

/* Freeing at least what clients have added meanwhile keeps the backlog from growing for ever, even
 * within one script. */
static gboolean
is_behind (const KgeServer *server)
{
  const KgeCollector *collector = server->collector;

  return collector->queue.length > 0
         && kge_heap_used (server->heap) > collector->used_after_tick + SLICE_BYTES;
}

/* A table is freed a whole segment at a time, so it is measured first. Other values are tried. */
void
kge_collect_value (KgeServer *server, KgeType type, void *collection)
{
  KgeCollector *collector = server->collector;
  const Garbage garbage = { kge_type_info (type), collection };
  const KgeTable *members =
      garbage.type->members != NULL ? garbage.type->members (collection) : NULL;
  gsize work = members != NULL ? MIN (members->count, SLICE_ELEMENTS) : SLICE_ELEMENTS;

  if (G_LIKELY ((members == NULL || work <= FEW_ELEMENTS)
                && garbage.type->destroy (server->heap, collection, FEW_ELEMENTS)))
    return;
  collector->work += work;
  if (collector->work <= ELEMENTS_AT_ONCE && free_slice (server, &garbage))
    return;
  while (is_behind (server))
    if (free_slice (server, &garbage))
      return;
  enqueue (server, garbage);
}

gsize
kge_collector_work (const KgeServer *server)
{
  return server->collector->work;
}

void
kge_collect_entry (KgeServer *server, KgeEntry *entry)
{
  if (!kge_entry_is_inline (entry))
    {
      if (entry->type == KGE_TYPE_STRING)
        kge_loans_free_blob (server, kge_entry_value (entry));
      else
        kge_collect_value (server, entry->type, kge_entry_value (entry));
    }
  kge_heap_free (server->heap, entry, kge_entry_size (entry));
}

void
kge_collect_store (KgeServer *server, KgeStore *store)
{
  const Garbage garbage = { NULL, store };

  if (!free_slice (server, &garbage))
    enqueue (server, garbage);
}

gboolean
kge_collector_step (KgeServer *server)
{
  GQueue *queue = &server->collector->queue;
  GList *link = queue->head;

  if (link == NULL)
    return FALSE;
  if (free_slice (server, link->data))
    {
      g_free (link->data);
      g_queue_delete_link (queue, link);
      server->stats.freed_later++;
    }
  return TRUE;
}

gsize
kge_collector_backlog (const KgeServer *server)
{
  return server->collector->queue.length;
}

/* One step of giving memory back. Returns whether there is another. */
static gboolean
give_back (KgeServer *server, gboolean is_idle)
{
  KgeCompaction *compaction = &server->collector->compaction;

  if (kge_heap_trim (server->heap, !is_idle))
    return TRUE;

  /* A running snapshot holds on to entries. */
  if (server->save_entry != NULL || server->loading)
    return FALSE;
  kge_compaction_consider (compaction, server, is_idle);
  if (!compaction->is_running)
    return FALSE;
  kge_compaction_step (compaction, server);
  return TRUE;
}

void
kge_collector_purge (KgeServer *server)
{
  while (kge_collector_step (server) || kge_heap_trim (server->heap, FALSE))
    ;
  server->collector->compaction.is_running = TRUE;
  server->collector->trim_at = server->now;
  kge_server_wake_at (server, server->now);
}

/* Memory goes back a while after the data has changed, and then until it has stopped changing. */
static gint64
trim_when_due (KgeServer *server)
{
  KgeCollector *collector = server->collector;
  guint64 changes = server->changes + server->stats.expired_keys;
  gboolean is_idle = changes == collector->changes_before_delay;

  if (collector->trim_at > server->now)
    return collector->trim_at;
  if (collector->trim_at > 0 && give_back (server, is_idle))
    return server->now + 1;
  collector->changes_before_delay = changes;
  collector->trim_at =
      !is_idle || kge_heap_can_trim (server->heap) ? server->now + TRIM_DELAY_MS : 0;
  return collector->trim_at > 0 ? collector->trim_at : KGE_NEVER;
}

gint64
kge_collector_tick (KgeServer *server)
{
  KgeCollector *collector = server->collector;

  while (kge_collector_step (server) && is_behind (server))
    ;
  collector->used_after_tick = kge_heap_used (server->heap);
  collector->work = 0;

  return collector->queue.length > 0 ? server->now : trim_when_due (server);
}

gboolean
kge_collector_start (KgeServer *server, GError **error)
{
  server->collector = g_new0 (KgeCollector, 1);
  return TRUE;
}

void
kge_collector_stop (KgeServer *server)
{
  while (kge_collector_step (server))
    ;
  kge_compaction_clear (&server->collector->compaction);
  g_clear_pointer (&server->collector, g_free);
}
