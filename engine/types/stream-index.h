/* Pointers in the order of their stream ids: a stream's chunks, or a list of pending entries.
 *
 * A directory points at sorted pages of up to 128 slots, none of them empty. Nearly every insertion
 * is at the end and nearly every removal at the start, and both touch one page. All zeroes is an
 * empty index. */

#pragma once

#include "base/gathering.h"

typedef struct
{
  guint64 time;
  guint64 sequence;
} KgeStreamId;

#define KGE_STREAM_ID_MIN ((KgeStreamId){ 0, 0 })
#define KGE_STREAM_ID_MAX ((KgeStreamId){ G_MAXUINT64, G_MAXUINT64 })

static inline gboolean
kge_stream_id_before (KgeStreamId a, KgeStreamId b)
{
  return a.time != b.time ? a.time < b.time : a.sequence < b.sequence;
}

static inline gboolean
kge_stream_id_equal (KgeStreamId a, KgeStreamId b)
{
  return a.time == b.time && a.sequence == b.sequence;
}

/* These two move @id to its neighbour, and return FALSE if it wrapped around. */
static inline gboolean
kge_stream_id_increment (KgeStreamId *id)
{
  return ++id->sequence != 0 || ++id->time != 0;
}

static inline gboolean
kge_stream_id_decrement (KgeStreamId *id)
{
  return id->sequence-- != 0 || id->time-- != 0;
}

typedef struct
{
  KgeStreamId id;
  void *item;
} KgeIdSlot;

typedef struct
{
  guint32 count;
  guint32 capacity;
  KgeIdSlot slots[];
} KgeIdPage;

typedef struct
{
  KgeIdPage **pages;
  guint32 page_count;
  guint32 page_capacity;
  gsize count;
} KgeIdIndex;

/* Before a slot, or at the end. Good until the index changes. */
typedef struct
{
  guint32 page;
  guint32 slot;
} KgeIdPosition;

#define KGE_ID_START ((KgeIdPosition){ 0, 0 })

/* The slot at @position, or NULL at the end. */
static inline KgeIdSlot *
kge_id_index_at (const KgeIdIndex *index, KgeIdPosition position)
{
  return position.page < index->page_count ? &index->pages[position.page]->slots[position.slot]
                                           : NULL;
}

/* Returns the slot at @position and steps over it; NULL at the end. */
static inline KgeIdSlot *
kge_id_index_next (const KgeIdIndex *index, KgeIdPosition *position)
{
  KgeIdSlot *slot = kge_id_index_at (index, *position);

  if (slot != NULL && ++position->slot == index->pages[position->page]->count)
    *position = (KgeIdPosition){ position->page + 1, 0 };
  return slot;
}

/* Steps back and returns that slot; NULL at the start. */
KgeIdSlot *kge_id_index_previous (const KgeIdIndex *index, KgeIdPosition *position);

/* NULL if the index is empty. */
KgeIdSlot *kge_id_index_last (const KgeIdIndex *index);

/* Before the first slot whose id is at least @id. */
KgeIdPosition kge_id_index_seek (const KgeIdIndex *index, KgeStreamId id);

/* The item with @id, or NULL. */
void *kge_id_index_find (const KgeIdIndex *index, KgeStreamId id);

/* @id must not be in the index. */
void kge_id_index_insert (KgeIdIndex *index, KgeHeap *heap, KgeStreamId id, void *item);

/* Returns the item that had @id, or NULL. An index that becomes empty holds no memory. */
void *kge_id_index_remove (KgeIdIndex *index, KgeHeap *heap, KgeStreamId id);

gsize kge_id_index_memory (const KgeIdIndex *index);

/* Gathers the page numbered *@cursor, without its items, and returns it or NULL. Moves the cursor
 * to the next page, or to 0 after the last. */
KgeIdPage *kge_id_index_gather_page (KgeIdIndex *index, KgeGathering *gathering, guint64 *cursor);
