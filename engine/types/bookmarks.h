/* The chunks of a long list where seeks have ended, so that the next seek starts nearby.
 *
 * This is a cache: any bookmark may be dropped, and one that is kept must be right. Elements are
 * numbered from an origin that moves with the list's head, so work at the ends renumbers nothing.
 * Each run of numbers has one slot, and the slots form a ring that a queue travels round. */

#pragma once

#include "base/heap.h"

typedef struct KgeBookmarks KgeBookmarks;

typedef struct
{
  struct KgeChunk *chunk;
  gsize first; /* The index of the chunk's first element. */
} KgeBookmark;

/* For a list of @length with about @per_chunk elements in a chunk. NULL if there is no memory. */
KgeBookmarks *kge_bookmarks_try_new (KgeHeap *heap, gsize length, gsize per_chunk);
void kge_bookmarks_free (KgeHeap *heap, KgeBookmarks *self);
gsize kge_bookmarks_memory (const KgeBookmarks *self);

/* Whether a list of @length is still near the size that these were made for. */
gboolean kge_bookmarks_fit (const KgeBookmarks *self, gsize length);

/* Adds @change to the index of every bookmark. */
void kge_bookmarks_shift (KgeBookmarks *self, gssize change);

/* Returns the slot that kge_bookmarks_forget() needs. */
guint16 kge_bookmarks_add (KgeBookmarks *self, KgeBookmark bookmark);

/* A @chunk without a bookmark may give any @slot. */
void kge_bookmarks_forget (KgeBookmarks *self, const struct KgeChunk *chunk, guint16 slot);

/* A bookmark near @index and less than @within from it, or else one without a chunk. */
KgeBookmark kge_bookmarks_find (const KgeBookmarks *self, gsize index, gsize within);
