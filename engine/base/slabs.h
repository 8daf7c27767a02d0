/* The heap's small blocks: 2 MiB chunks, cut into 64 KiB pages of one size class each. */

#pragma once

#include <glib.h>

#define KGE_LARGEST_SLAB_BLOCK 16384
#define KGE_SIZE_CLASSES (64 + 5 * 8)

typedef struct KgePage KgePage;

/* All zeroes is empty. */
typedef struct
{
  KgePage *open[KGE_SIZE_CLASSES]; /* The pages that have a free block. */
  KgePage *empty;                  /* Still backed by memory. */
  KgePage *unbacked;
  gsize empty_count;
  gsize backed_count;
  gsize chunk_count;
} KgeSlabs;

/* @size has been through kge_heap_round(). Returns NULL if the system has no memory. */
void *kge_slabs_alloc (KgeSlabs *slabs, gsize size);
void kge_slabs_free (KgeSlabs *slabs, void *block);

/* Gives up to @most empty pages back to the system. */
void kge_slabs_trim (KgeSlabs *slabs, gsize most);

gsize kge_slabs_held (const KgeSlabs *slabs);
