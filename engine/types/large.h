/* What the large layouts of hashes, sets and sorted sets share: they start with a table of items.
 */

#pragma once

#include "base/table.h"
#include "types/pack.h"

typedef struct
{
  guint8 layout;
  KgeTable table;
} KgeLarge;

typedef gsize (*KgeSizeOf) (const void *item);

static inline gboolean
kge_is_large (const void *collection)
{
  return kge_layout_of (collection) == KGE_LAYOUT_LARGE;
}

/* A zeroed block of @size bytes that starts with a KgeLarge, for @expected items. */
void *kge_large_new (KgeHeap *heap, gsize size, KgeKeyOf key_of, gsize expected);

/* Frees about @budget items and, returning TRUE, the table after the last. */
gboolean kge_large_free_items (KgeHeap *heap, KgeLarge *large, gsize budget, KgeSizeOf size_of);

/* The bytes of the table and its items, estimated from @samples of them; 0 asks for all. */
gsize kge_large_memory (const KgeLarge *large, gsize samples, KgeSizeOf size_of);

/* For KgeTypeInfo, of a collection in any layout. */
const KgeTable *kge_large_members (const void *collection);
gsize kge_large_hot_size (const void *collection);

/* The `gather` of a collection that is not large. */
void *kge_gather_packed (KgeGathering *gathering, void *collection, guint64 *cursor);
