#include "types/stream-index.h"

#include <string.h>

#define MAX_SLOTS 128

static gsize
page_size (guint capacity)
{
  return sizeof (KgeIdPage) + capacity * sizeof (KgeIdSlot);
}

static KgeIdPage *
resize_page (KgeIdIndex *index, KgeHeap *heap, guint number, guint capacity)
{
  KgeIdPage *page = index->pages[number];

  page = kge_heap_resize (heap, page, page_size (page->capacity), page_size (capacity));
  page->capacity = capacity;
  return index->pages[number] = page;
}

static void
resize_directory (KgeIdIndex *index, KgeHeap *heap, guint capacity)
{
  gsize old_size = index->page_capacity * sizeof (KgeIdPage *);
  gsize size = capacity * sizeof (KgeIdPage *);

  if (capacity == 0)
    kge_heap_free (heap, g_steal_pointer (&index->pages), old_size);
  else if (old_size == 0)
    index->pages = kge_heap_alloc (heap, size);
  else
    index->pages = kge_heap_resize (heap, index->pages, old_size, size);
  index->page_capacity = capacity;
}

static KgeIdPage *
insert_page (KgeIdIndex *index, KgeHeap *heap, guint number, guint capacity)
{
  KgeIdPage *page = kge_heap_alloc (heap, page_size (capacity));

  *page = (KgeIdPage){ .capacity = capacity };
  if (index->page_count == index->page_capacity)
    resize_directory (index, heap, MAX (1, index->page_capacity * 2));
  memmove (index->pages + number + 1, index->pages + number,
           (index->page_count++ - number) * sizeof (KgeIdPage *));
  return index->pages[number] = page;
}

static void
remove_page (KgeIdIndex *index, KgeHeap *heap, guint number)
{
  kge_heap_free (heap, index->pages[number], page_size (index->pages[number]->capacity));
  memmove (index->pages + number, index->pages + number + 1,
           (--index->page_count - number) * sizeof (KgeIdPage *));
  if (index->page_count <= index->page_capacity / 4)
    resize_directory (index, heap, index->page_count * 2);
}

static KgeIdSlot *
last_slot (KgeIdPage *page)
{
  return &page->slots[page->count - 1];
}

KgeIdSlot *
kge_id_index_previous (const KgeIdIndex *index, KgeIdPosition *position)
{
  if (position->slot == 0)
    {
      if (position->page == 0)
        return NULL;
      position->slot = index->pages[--position->page]->count;
    }
  return &index->pages[position->page]->slots[--position->slot];
}

KgeIdSlot *
kge_id_index_last (const KgeIdIndex *index)
{
  return index->count > 0 ? last_slot (index->pages[index->page_count - 1]) : NULL;
}

KgeIdPosition
kge_id_index_seek (const KgeIdIndex *index, KgeStreamId id)
{
  KgeIdPosition position = KGE_ID_START;
  const KgeIdPage *page;

  if (index->count == 0 || kge_stream_id_before (kge_id_index_last (index)->id, id))
    return (KgeIdPosition){ index->page_count, 0 };
  if (!kge_stream_id_before (index->pages[0]->slots[0].id, id))
    return position;

  for (guint end = index->page_count - 1; position.page < end;)
    {
      guint middle = position.page + (end - position.page) / 2;

      if (kge_stream_id_before (last_slot (index->pages[middle])->id, id))
        position.page = middle + 1;
      else
        end = middle;
    }
  page = index->pages[position.page];
  for (guint end = page->count - 1; position.slot < end;)
    {
      guint middle = (position.slot + end) / 2;

      if (kge_stream_id_before (page->slots[middle].id, id))
        position.slot = middle + 1;
      else
        end = middle;
    }
  return position;
}

void *
kge_id_index_find (const KgeIdIndex *index, KgeStreamId id)
{
  const KgeIdSlot *slot = kge_id_index_at (index, kge_id_index_seek (index, id));

  return slot != NULL && kge_stream_id_equal (slot->id, id) ? slot->item : NULL;
}

/* Returns where the slot for @position goes, in a page that has or can grow room for it. */
static KgeIdPosition
make_room (KgeIdIndex *index, KgeHeap *heap, KgeIdPosition position)
{
  const guint half = MAX_SLOTS / 2;
  KgeIdPage *upper;

  if (position.page == index->page_count)
    {
      if (position.page > 0 && index->pages[position.page - 1]->count < MAX_SLOTS)
        return (KgeIdPosition){ position.page - 1, index->pages[position.page - 1]->count };
      insert_page (index, heap, position.page, position.page > 0 ? MAX_SLOTS : 1);
      return position;
    }
  if (index->pages[position.page]->count < MAX_SLOTS)
    return position;

  upper = insert_page (index, heap, position.page + 1, MAX_SLOTS);
  memcpy (upper->slots, index->pages[position.page]->slots + half, half * sizeof (KgeIdSlot));
  upper->count = index->pages[position.page]->count = half;
  return position.slot < half ? position
                              : (KgeIdPosition){ position.page + 1, position.slot - half };
}

void
kge_id_index_insert (KgeIdIndex *index, KgeHeap *heap, KgeStreamId id, void *item)
{
  KgeIdPosition position = make_room (index, heap, kge_id_index_seek (index, id));
  KgeIdPage *page = index->pages[position.page];

  if (page->count == page->capacity)
    page = resize_page (index, heap, position.page, MIN (MAX_SLOTS, page->capacity * 4));
  memmove (page->slots + position.slot + 1, page->slots + position.slot,
           (page->count++ - position.slot) * sizeof (KgeIdSlot));
  page->slots[position.slot] = (KgeIdSlot){ id, item };
  index->count++;
}

void *
kge_id_index_remove (KgeIdIndex *index, KgeHeap *heap, KgeStreamId id)
{
  KgeIdPosition position = kge_id_index_seek (index, id);
  KgeIdSlot *slot = kge_id_index_at (index, position);
  KgeIdPage *page;
  void *item;

  if (slot == NULL || !kge_stream_id_equal (slot->id, id))
    return NULL;
  item = slot->item;
  page = index->pages[position.page];
  memmove (slot, slot + 1, (--page->count - position.slot) * sizeof (KgeIdSlot));
  index->count--;
  if (page->count == 0)
    remove_page (index, heap, position.page);
  else if (page->count <= page->capacity / 16)
    resize_page (index, heap, position.page, page->count * 2);
  return item;
}

gsize
kge_id_index_memory (const KgeIdIndex *index)
{
  gsize bytes = index->page_capacity * sizeof (KgeIdPage *);

  for (guint i = 0; i < index->page_count; i++)
    bytes += kge_heap_round (page_size (index->pages[i]->capacity));
  return bytes;
}

KgeIdPage *
kge_id_index_gather_page (KgeIdIndex *index, KgeGathering *gathering, guint64 *cursor)
{
  guint64 number = *cursor;
  KgeIdPage *page;

  *cursor = number + 1 < index->page_count ? number + 1 : 0;
  if (number >= index->page_count)
    return NULL;
  if (number == 0)
    index->pages =
        kge_gather (gathering, index->pages, index->page_capacity * sizeof (KgeIdPage *));
  page = index->pages[number];
  return index->pages[number] = kge_gather (gathering, page, page_size (page->capacity));
}
