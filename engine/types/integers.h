/* Distinct integers in order, in one block, all as wide as the widest that it has held. */

#pragma once

#include "types/pack.h"

/* It starts as a KgePack does, so the pack's functions copy, measure and free it. */
typedef struct
{
  guint8 layout;
  guint8 shift; /* Each takes 1 << shift bytes: 2, 4 or 8. */
  guint32 size; /* Of the whole block. */
  char bytes[];
} KgeIntegers;

G_STATIC_ASSERT (G_STRUCT_OFFSET (KgeIntegers, size) == G_STRUCT_OFFSET (KgePack, size));

KgeIntegers *kge_integers_new (KgeHeap *heap);

/* From native integers of 1 << @shift bytes. Returns NULL unless each is above the last. */
KgeIntegers *kge_integers_new_from (KgeHeap *heap, KgeSlice bytes, guint shift);

static inline gsize
kge_integers_count (const KgeIntegers *integers)
{
  return (integers->size - sizeof *integers) >> integers->shift;
}

static inline gint64
kge_integers_get (const KgeIntegers *integers, gsize index)
{
  const void *bytes = integers->bytes;

  return integers->shift == 1   ? ((const gint16 *) bytes)[index]
         : integers->shift == 2 ? ((const gint32 *) bytes)[index]
                                : ((const gint64 *) bytes)[index];
}

/* Sets @index to where @value is, or belongs. */
gboolean kge_integers_find (const KgeIntegers *integers, gint64 value, gsize *index);

/* Both return the block, which may have moved. */
KgeIntegers *kge_integers_insert (KgeHeap *heap, KgeIntegers *integers, gsize index, gint64 value);
KgeIntegers *kge_integers_remove (KgeHeap *heap, KgeIntegers *integers, gsize index);

typedef enum
{
  KGE_KEEP_FIRST_ONLY = 1 << 0,
  KGE_KEEP_SECOND_ONLY = 1 << 1,
  KGE_KEEP_SHARED = 1 << 2,
} KgeKeep;

/* A new block with those integers of the two that @keep names. */
KgeIntegers *kge_integers_merge (KgeHeap *heap,
                                 const KgeIntegers *first,
                                 const KgeIntegers *second,
                                 KgeKeep keep);
