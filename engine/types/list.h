/* A sequence of strings, in a chain of chunks of a few kilobytes.
 *
 * Within a chunk each element has its length before and after it, and the free space lies at both
 * ends, so pushing and popping move nothing. Slices and cursors are good until the list changes. */

#pragma once

#include "types/type.h"

typedef struct KgeList KgeList;

typedef enum
{
  KGE_LIST_HEAD,
  KGE_LIST_TAIL,
} KgeListEnd;

/* A position between two elements, or at an end. */
typedef struct
{
  struct KgeChunk *chunk;
  gsize offset;
} KgeListCursor;

extern const KgeTypeInfo kge_list_info;

KgeList *kge_list_new (KgeHeap *heap);
gsize kge_list_length (const KgeList *list);

/* No function takes an @element that lies in the list itself. */
void kge_list_push (KgeHeap *heap, KgeList *list, KgeListEnd end, KgeSlice element);

/* The list must not be empty. */
KgeSlice kge_list_peek (const KgeList *list, KgeListEnd end);

/* Removes @count elements, at most the length, from an end. */
void kge_list_drop (KgeHeap *heap, KgeList *list, KgeListEnd end, gsize count);

KgeListCursor kge_list_edge (const KgeList *list, KgeListEnd end);

/* The position before element @index, which may equal the length. A long list remembers where its
 * seeks end (bookmarks.h); slices and cursors stay good. */
KgeListCursor kge_list_seek (KgeHeap *heap, KgeList *list, gsize index);

/* These step over an element, which must be there. */
KgeSlice kge_list_next (KgeListCursor *cursor);
KgeSlice kge_list_previous (KgeListCursor *cursor);

/* Looks at up to @most elements after @cursor or, towards KGE_LIST_HEAD, before it. Returns how
 * many it stepped over, with @wanted as the last of them; or 0 if that was not among them. */
gsize kge_list_find (KgeListCursor *cursor, KgeListEnd towards, gsize most, KgeSlice wanted);

void kge_list_insert (KgeHeap *heap, KgeList *list, KgeListCursor cursor, KgeSlice element);

/* Replaces the element after @cursor. */
void kge_list_replace (KgeHeap *heap, KgeList *list, KgeListCursor cursor, KgeSlice element);

/* Removes up to @most elements that equal @element, starting at @from. Returns how many. */
gsize kge_list_remove (KgeHeap *heap, KgeList *list, KgeListEnd from, gsize most, KgeSlice element);
