/* The heap's small blocks: 2 MiB chunks, cut into 64 KiB pages of one size class each. */

#pragma once

#include "base/spare-pages.h"

#define KGE_PAGE_BYTES ((gsize) 64 << 10)
#define KGE_LARGEST_SLAB_BLOCK 16384

/* Sizes go up by 2 bytes to 512 (kge_slabs_round() gives the multiples of 8), and then by eighths
 * to 2,048. Above that there is a class for each number of blocks that fill a page, from 31 down to
 * 4, so that no page has a useless end. */
#define KGE_SIZE_CLASSES (256 + 2 * 8 + 28)

static inline gsize
kge_slabs_round (gsize size)
{
  gsize step = size <= 512 || size > 2048 ? 8 : size <= 1024 ? 64 : 128;

  size = (size + step - 1) & ~(step - 1);
  return size <= 2048 ? size : KGE_PAGE_BYTES / (KGE_PAGE_BYTES / size) & ~(gsize) 7;
}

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
  KgeSparePages *next_chunk;
} KgeSlabs;

/* @size is that of a class, and at least 8. Returns NULL if the system has no memory. */
void *kge_slabs_alloc (KgeSlabs *slabs, gsize size);

/* Both return the size of the block's class. */
gsize kge_slabs_free (KgeSlabs *slabs, void *block);
gsize kge_slabs_measure (const void *block);

/* Whether @block lies in a partly used page other than the one that its class is filling. */
gboolean kge_slabs_is_stray (const KgeSlabs *slabs, const void *block);

/* Gives up to @most empty pages back to the system, and the next chunk once none is left. */
void kge_slabs_trim (KgeSlabs *slabs, gsize most);

/* In pages, counting the next chunk. */
gsize kge_slabs_trimmable (const KgeSlabs *slabs);

gsize kge_slabs_held (const KgeSlabs *slabs);
