/* One instance's allocator for stored data; for the instance's own thread only.
 *
 * Blocks have no header, so the caller gives the size back when it frees one. Small blocks come
 * from 64 KiB pages of one size class each (slabs.h), middling ones from spans.h, and large ones
 * from malloc. Under AddressSanitizer all come from malloc, and the sizes are checked.
 *
 * kge_heap_alloc() does not fail: when the system refuses memory the heap spends a reserve and
 * reports itself exhausted, and the dispatcher refuses commands that add data. The dispatcher also
 * checks for room before a large command, so a copy of an argument needs no check. A size that
 * comes from a number in the input must go through the `try` functions.
 *
 * The heap also keeps the process from the system's limit, with two lines. At the ceiling, which
 * counts stored data, no more commands that add data are admitted. At the brink, which counts all
 * of the process, whatever asks for room is refused, be it data, a reply or a script. */

#pragma once

#include "base/random.h"
#include "base/slabs.h"
#include "base/spans.h"

typedef struct KgeHeap KgeHeap;

KgeHeap *kge_heap_new (guint64 seed);

/* Every block must have been freed. */
void kge_heap_destroy (KgeHeap *heap);

/* Blocks are aligned to 8 bytes, and @size is above 0. */
void *kge_heap_alloc (KgeHeap *heap, gsize size) G_GNUC_MALLOC;
void *kge_heap_alloc0 (KgeHeap *heap, gsize size) G_GNUC_MALLOC;
void *kge_heap_resize (KgeHeap *heap, void *block, gsize old_size, gsize size);
void kge_heap_free (KgeHeap *heap, void *block, gsize size);

/* A loose block is aligned to 2 bytes only, so that a short one wastes less. It is freed and
 * gathered as any other, but not resized. */
void *kge_heap_alloc_loose (KgeHeap *heap, gsize size) G_GNUC_MALLOC;

/* These return NULL, leaving @block as it was, if there is no memory. */
void *kge_heap_try_alloc (KgeHeap *heap, gsize size) G_GNUC_MALLOC;
void *kge_heap_try_resize (KgeHeap *heap, void *block, gsize old_size, gsize size);

/* Counts @change more bytes outside the slabs as stored data, such as a block from malloc. */
void kge_heap_recount (KgeHeap *heap, gssize change);

/* Frees a block from malloc that has been counted. */
void kge_heap_disown (KgeHeap *heap, void *block, gsize size);

/* Frees a large one that has not. */
void kge_heap_retire (KgeHeap *heap, void *block, gsize size);

/* Before malloc is asked for @size: gives it freed blocks whose pages are still there. */
void kge_heap_recycle (KgeHeap *heap, gsize size);

/* The size that a request for @size really takes. Any size between the two names the same block. */
static inline gsize
kge_heap_round (gsize size)
{
  if (size <= KGE_LARGEST_SLAB_BLOCK)
    return kge_slabs_round (size);
  return (size + KGE_SPAN_UNIT - 1) & ~(gsize) (KGE_SPAN_UNIT - 1);
}

static inline gsize
kge_heap_round_loose (gsize size)
{
  gsize step = size <= 64 ? 2 : 4;

  return size > 8 && size <= 128 ? (size + step - 1) & ~(step - 1) : kge_heap_round (size);
}

/* Puts the ceiling at @percent of the memory that the process had left when the heap was made, and
 * the brink halfway from there to the end. With 0, as at first, there is neither. */
void kge_heap_set_ceiling (KgeHeap *heap, guint percent);

/* Whether @size more bytes can be had now, in the heap or outside it. */
gboolean kge_heap_has_room (KgeHeap *heap, gsize size);

/* Whether memory counts against the process's limit before it has been touched. */
gboolean kge_heap_counts_address_space (const KgeHeap *heap);

/* Whether a command that adds data may start. */
gboolean kge_heap_takes_data (KgeHeap *heap);

/* The bytes in live blocks, and the bytes taken from the system. */
gsize kge_heap_used (const KgeHeap *heap);
gsize kge_heap_held (const KgeHeap *heap);

/* The free bytes in pages that are partly used. */
gsize kge_heap_slack (const KgeHeap *heap);

/* Returns @block, or a copy in its stead if that helps to empty a page. */
void *kge_heap_gather (KgeHeap *heap, void *block, gsize size);

/* Gives some empty pages back to the system, except a few if it @keeps_spare. Returns FALSE if
 * none were left to give. */
gboolean kge_heap_trim (KgeHeap *heap, gboolean keeps_spare);
gboolean kge_heap_can_trim (const KgeHeap *heap);

/* The instance's generator, which data structures seed themselves and sample with. */
KgeRandom *kge_heap_random (KgeHeap *heap);
