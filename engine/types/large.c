#include "types/large.h"

typedef struct
{
  KgeSizeOf size_of;
  KgeHeap *heap;
  gsize bytes;
  gsize items;
} Sizing;

void *
kge_large_new (KgeHeap *heap, gsize size, KgeKeyOf key_of, gsize expected)
{
  KgeLarge *large = kge_heap_alloc0 (heap, size);

  large->layout = KGE_LAYOUT_LARGE;
  kge_table_init_for (&large->table, heap, key_of, expected);
  return large;
}

static void
free_item (void *item, void *user_data)
{
  const Sizing *sizing = user_data;

  kge_heap_free (sizing->heap, item, sizing->size_of (item));
}

gboolean
kge_large_free_items (KgeHeap *heap, KgeLarge *large, gsize budget, KgeSizeOf size_of)
{
  return kge_table_destroy (&large->table, heap, budget, free_item, &(Sizing){ size_of, heap });
}

static void
measure_item (void *item, void *user_data)
{
  Sizing *sizing = user_data;

  sizing->bytes += kge_heap_round (sizing->size_of (item));
  sizing->items++;
}

gsize
kge_large_memory (const KgeLarge *large, gsize samples, KgeSizeOf size_of)
{
  Sizing sizing = { size_of };

  kge_table_scan (&large->table, 0, samples > 0 ? samples : G_MAXSIZE, measure_item, &sizing);
  return kge_table_memory (&large->table)
         + (gsize) ((unsigned __int128) sizing.bytes * large->table.count / MAX (sizing.items, 1));
}

const KgeTable *
kge_large_members (const void *collection)
{
  return kge_is_large (collection) ? &((const KgeLarge *) collection)->table : NULL;
}

gsize
kge_large_hot_size (const void *collection)
{
  return kge_is_large (collection) ? sizeof (KgeLarge) : ((const KgePack *) collection)->size;
}

void *
kge_gather_packed (KgeGathering *gathering, void *collection, guint64 *cursor)
{
  *cursor = 0;
  return kge_gather (gathering, collection, ((KgePack *) collection)->size);
}
