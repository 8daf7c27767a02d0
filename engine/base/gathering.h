/* A slice of compaction's work, which each data structure adds its share to. */

#pragma once

#include "base/heap.h"

#define KGE_BYTES_PER_WORK 256

typedef struct
{
  KgeHeap *heap;
  gsize work; /* One for each block that was looked at, and more for the bytes that moved. */
} KgeGathering;

/* Returns @item, or a copy in its stead. */
typedef void *(*KgeGatherFunc) (KgeGathering *gathering, void *item, void *user_data);

/* Returns @block, or a copy in its stead; see kge_heap_gather(). */
static inline void *
kge_gather (KgeGathering *gathering, void *block, gsize size)
{
  void *moved = kge_heap_gather (gathering->heap, block, size);

  gathering->work += 1 + (moved != block ? size / KGE_BYTES_PER_WORK : 0);
  return moved;
}
