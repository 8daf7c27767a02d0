#include "keyspace/collector.h"

#define SLICE_ELEMENTS 2048

/* A slice frees at least this much, whatever the elements are. */
#define SLICE_BYTES (SLICE_ELEMENTS * 8)

/* Pages that a busy instance is about to use again should not go back and forth. */
#define TRIM_DELAY_MS 200

typedef struct
{
  const KgeTypeInfo *type; /* NULL for a store. */
  void *value;
} Garbage;

typedef struct KgeCollector
{
  GQueue queue;
  gsize used_after_tick;
  gint64 trim_at; /* 0 until there are pages to give. */
  guint64 changes_before_delay;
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
collect (KgeServer *server, Garbage garbage)
{
  KgeCollector *collector = server->collector;

  if (G_LIKELY (free_slice (server, &garbage)))
    return;
  if (collector->queue.length == 0)
    collector->used_after_tick = kge_heap_used (server->heap);
  g_queue_push_tail (&collector->queue, g_memdup2 (&garbage, sizeof garbage));
  kge_server_wake_at (server, server->now);
}

void
kge_collect_entry (KgeServer *server, KgeEntry *entry)
{
  if (!kge_entry_is_inline (entry))
    {
      KgeBlob *blob = kge_entry_value (entry);

      if (entry->type == KGE_TYPE_STRING)
        kge_heap_free (server->heap, blob, sizeof *blob + blob->capacity);
      else
        collect (server, (Garbage){ kge_type_info (entry->type), kge_entry_value (entry) });
    }
  kge_heap_free (server->heap, entry, kge_entry_size (entry));
}

void
kge_collect_store (KgeServer *server, KgeStore *store)
{
  collect (server, (Garbage){ NULL, store });
}

gboolean
kge_collector_step (KgeServer *server)
{
  GQueue *queue = &server->collector->queue;

  if (queue->length == 0)
    return FALSE;
  if (free_slice (server, g_queue_peek_head (queue)))
    {
      g_free (g_queue_pop_head (queue));
      server->stats.freed_later++;
    }
  return TRUE;
}

gsize
kge_collector_backlog (const KgeServer *server)
{
  return server->collector->queue.length;
}

/* Spare pages are kept only while the data changes. */
static void
trim (KgeServer *server)
{
  KgeCollector *collector = server->collector;

  if (collector->trim_at > server->now
      || (collector->trim_at > 0
          && kge_heap_trim (server->heap, server->changes != collector->changes_before_delay)))
    return;
  collector->trim_at = kge_heap_can_trim (server->heap) ? server->now + TRIM_DELAY_MS : 0;
  collector->changes_before_delay = server->changes;
}

gint64
kge_collector_tick (KgeServer *server)
{
  KgeCollector *collector = server->collector;

  /* Freeing at least what clients have added meanwhile keeps the backlog from growing for ever. */
  while (kge_collector_step (server)
         && kge_heap_used (server->heap) > collector->used_after_tick + SLICE_BYTES)
    ;
  collector->used_after_tick = kge_heap_used (server->heap);

  trim (server);
  if (collector->queue.length > 0)
    return server->now;
  return collector->trim_at > 0 ? collector->trim_at : KGE_NEVER;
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
  g_clear_pointer (&server->collector, g_free);
}
