#include "types/stream-group.h"

/* Groups and consumers both start with their name, whose bytes follow the struct. */
static KgeSlice
name_of (const void *item)
{
  return *(const KgeSlice *) item;
}

static gsize
list_size (gsize count)
{
  return count == 0 ? 0 : sizeof (void *) << (count == 1 ? 0 : g_bit_storage (count - 1));
}

/* Returns the item called @name or NULL, and its place either way. */
static void *
search (const KgeNameList *list, KgeSlice name, gsize *place)
{
  *place = 0;
  for (gsize end = list->count; *place < end;)
    {
      gsize middle = *place + (end - *place) / 2;
      int order = kge_slice_compare (name_of (list->items[middle]), name);

      if (order == 0)
        return list->items[*place = middle];
      if (order < 0)
        *place = middle + 1;
      else
        end = middle;
    }
  return NULL;
}

static void
set_count (KgeNameList *list, KgeHeap *heap, gsize count)
{
  gsize old_size = list_size (list->count);

  if (count == 0)
    kge_heap_free (heap, g_steal_pointer (&list->items), old_size);
  else if (old_size == 0)
    list->items = kge_heap_alloc (heap, list_size (count));
  else if (old_size != list_size (count))
    list->items = kge_heap_resize (heap, list->items, old_size, list_size (count));
  list->count = count;
}

/* Returns a zeroed item of @size bytes, or NULL if the name is taken. */
static void *
add_named (KgeNameList *list, KgeHeap *heap, KgeSlice name, gsize size)
{
  gsize place;
  char *item;

  if (search (list, name, &place) != NULL)
    return NULL;
  item = kge_heap_alloc0 (heap, size + name.length);
  kge_copy (item + size, name.data, name.length);
  *(KgeSlice *) item = KGE_SLICE (item + size, name.length);
  set_count (list, heap, list->count + 1);
  memmove (list->items + place + 1, list->items + place,
           (list->count - 1 - place) * sizeof (void *));
  return list->items[place] = item;
}

static void
unlist (KgeNameList *list, KgeHeap *heap, const void *item)
{
  gsize place;

  search (list, name_of (item), &place);
  memmove (list->items + place, list->items + place + 1,
           (list->count - 1 - place) * sizeof (void *));
  set_count (list, heap, list->count - 1);
}

static void
remove_named (KgeNameList *list, KgeHeap *heap, void *item, gsize size)
{
  unlist (list, heap, item);
  kge_heap_free (heap, item, size + name_of (item).length);
}

KgeStreamGroup *
kge_stream_find_group (const KgeStream *stream, KgeSlice name)
{
  gsize place;

  return search (&stream->groups, name, &place);
}

KgeStreamConsumer *
kge_stream_find_consumer (const KgeStreamGroup *group, KgeSlice name)
{
  gsize place;

  return search (&group->consumers, name, &place);
}

KgeStreamGroup *
kge_stream_add_group (KgeStream *stream,
                      KgeHeap *heap,
                      KgeSlice name,
                      KgeStreamId last_id,
                      gint64 entries_read)
{
  KgeStreamGroup *group = add_named (&stream->groups, heap, name, sizeof (KgeStreamGroup));

  if (group != NULL)
    {
      group->last_id = last_id;
      group->entries_read = entries_read;
    }
  return group;
}

KgeStreamConsumer *
kge_stream_add_consumer (KgeStreamGroup *group, KgeHeap *heap, KgeSlice name, gint64 seen_at)
{
  KgeStreamConsumer *consumer =
      add_named (&group->consumers, heap, name, sizeof (KgeStreamConsumer));

  if (consumer != NULL)
    {
      consumer->seen_at = seen_at;
      consumer->active_at = -1;
    }
  return consumer;
}

void
kge_stream_remove_consumer (KgeStreamGroup *group, KgeHeap *heap, KgeStreamConsumer *consumer)
{
  while (consumer->pending.count > 0)
    kge_stream_acknowledge (group, heap, kge_id_index_last (&consumer->pending)->id);
  remove_named (&group->consumers, heap, consumer, sizeof (KgeStreamConsumer));
}

/* Frees one pending entry, or else one consumer, or else the group. */
static void
dismantle_group (KgeStream *stream, KgeHeap *heap, KgeStreamGroup *group)
{
  if (group->pending.count > 0)
    kge_stream_acknowledge (group, heap, kge_id_index_last (&group->pending)->id);
  else if (group->consumers.count > 0)
    kge_stream_remove_consumer (group, heap, group->consumers.items[group->consumers.count - 1]);
  else
    remove_named (&stream->groups, heap, group, sizeof (KgeStreamGroup));
}

KgeStream *
kge_stream_detach_group (KgeStream *stream, KgeHeap *heap, KgeStreamGroup *group)
{
  KgeStream *holder = kge_stream_new (heap);

  unlist (&stream->groups, heap, group);
  set_count (&holder->groups, heap, 1);
  holder->groups.items[0] = group;
  return holder;
}

gboolean
kge_stream_destroy_groups (KgeStream *stream, KgeHeap *heap, gsize budget)
{
  for (; stream->groups.count > 0 && budget > 0; budget--)
    dismantle_group (stream, heap, stream->groups.items[stream->groups.count - 1]);
  return stream->groups.count == 0;
}

KgeStreamPending *
kge_stream_assign (KgeStreamGroup *group,
                   KgeHeap *heap,
                   KgeStreamId id,
                   KgeStreamConsumer *consumer)
{
  KgeStreamPending *pending = kge_id_index_find (&group->pending, id);

  if (pending == NULL)
    {
      pending = kge_heap_alloc (heap, sizeof (KgeStreamPending));
      *pending = (KgeStreamPending){ .deliveries = 1 };
      kge_id_index_insert (&group->pending, heap, id, pending);
    }
  else if (pending->consumer == consumer)
    return pending;
  else
    kge_id_index_remove (&pending->consumer->pending, heap, id);
  pending->consumer = consumer;
  kge_id_index_insert (&consumer->pending, heap, id, pending);
  return pending;
}

gboolean
kge_stream_acknowledge (KgeStreamGroup *group, KgeHeap *heap, KgeStreamId id)
{
  KgeStreamPending *pending = kge_id_index_remove (&group->pending, heap, id);

  if (pending == NULL)
    return FALSE;
  kge_id_index_remove (&pending->consumer->pending, heap, id);
  kge_heap_free (heap, pending, sizeof (KgeStreamPending));
  return TRUE;
}

/* Whether XDEL may have left a hole at or after @id, among the entries that remain. */
static gboolean
has_hole_from (const KgeStream *stream, KgeStreamId id)
{
  return stream->length > 0 && !kge_stream_id_equal (stream->max_deleted_id, KGE_STREAM_ID_MIN)
         && !kge_stream_id_before (stream->max_deleted_id, id)
         && !kge_stream_id_before (stream->max_deleted_id, kge_stream_first_id (stream));
}

gint64
kge_stream_entries_up_to (const KgeStream *stream, KgeStreamId id)
{
  KgeStreamId first = kge_stream_first_id (stream);

  if (stream->entries_added == 0)
    return 0;
  if (kge_stream_id_before (stream->last_id, id))
    return KGE_STREAM_UNKNOWN;
  if (stream->length == 0 || kge_stream_id_equal (id, stream->last_id))
    return stream->entries_added;
  if (has_hole_from (stream, first) || kge_stream_id_before (first, id))
    return KGE_STREAM_UNKNOWN;
  return stream->entries_added - stream->length + kge_stream_id_equal (id, first);
}

/* Whether the stream still has every entry after the group's place, so that its count can go on. */
static gboolean
count_holds (const KgeStream *stream, const KgeStreamGroup *group)
{
  return group->entries_read != KGE_STREAM_UNKNOWN && !has_hole_from (stream, group->last_id)
         && !kge_stream_id_before (group->last_id, kge_stream_first_id (stream));
}

void
kge_stream_advance_group (const KgeStream *stream, KgeStreamGroup *group, KgeStreamId id)
{
  if (count_holds (stream, group))
    group->entries_read += group->entries_read < G_MAXINT64;
  else
    group->entries_read = kge_stream_entries_up_to (stream, id);
  group->last_id = id;
}

gboolean
kge_stream_lag (const KgeStream *stream, const KgeStreamGroup *group, gint64 *lag)
{
  gint64 read = kge_stream_entries_up_to (stream, group->last_id);

  if (stream->length == 0)
    read = stream->entries_added;
  else if (count_holds (stream, group))
    read = group->entries_read;
  *lag = stream->entries_added - read;
  return read != KGE_STREAM_UNKNOWN;
}

static void
copy_consumer (KgeStreamGroup *group, KgeHeap *heap, const KgeStreamConsumer *consumer)
{
  kge_stream_add_consumer (group, heap, consumer->name, consumer->seen_at)->active_at =
      consumer->active_at;
}

void
kge_stream_copy_groups (KgeStream *copy, KgeHeap *heap, const KgeStream *stream)
{
  for (gsize i = 0; i < stream->groups.count; i++)
    {
      const KgeStreamGroup *from = stream->groups.items[i];
      KgeStreamGroup *to =
          kge_stream_add_group (copy, heap, from->name, from->last_id, from->entries_read);
      KgeIdPosition position = KGE_ID_START;
      const KgeIdSlot *slot;

      for (gsize j = 0; j < from->consumers.count; j++)
        copy_consumer (to, heap, from->consumers.items[j]);
      while ((slot = kge_id_index_next (&from->pending, &position)) != NULL)
        {
          KgeStreamPending pending = *(KgeStreamPending *) slot->item;

          pending.consumer = kge_stream_find_consumer (to, pending.consumer->name);
          *kge_stream_assign (to, heap, slot->id, pending.consumer) = pending;
        }
    }
}

gsize
kge_stream_groups_memory (const KgeStream *stream)
{
  gsize bytes = list_size (stream->groups.count);

  for (gsize i = 0; i < stream->groups.count; i++)
    {
      const KgeStreamGroup *group = stream->groups.items[i];

      bytes += kge_heap_round (sizeof *group + group->name.length)
               + list_size (group->consumers.count) + kge_id_index_memory (&group->pending)
               + group->pending.count * sizeof (KgeStreamPending);
      for (gsize j = 0; j < group->consumers.count; j++)
        {
          const KgeStreamConsumer *consumer = group->consumers.items[j];

          bytes += kge_heap_round (sizeof *consumer + consumer->name.length)
                   + kge_id_index_memory (&consumer->pending);
        }
    }
  return bytes;
}

/* The cursor's fields, from the lowest: a page, its index (the group's own, and then each
 * consumer's), and the group. One that overflows carries into the next, and so skips the rest. */
#define NEXT_INDEX ((guint64) 1 << 24)
#define NEXT_GROUP ((guint64) 1 << 44)

/* A consumer moves only while so few entries point at it. */
#define MOST_REPOINTED 128

static void *
gather_named (KgeNameList *list, KgeGathering *gathering, gsize place, gsize size)
{
  char *item =
      kge_gather (gathering, list->items[place], size + name_of (list->items[place]).length);

  ((KgeSlice *) item)->data = item + size;
  if (place == 0)
    list->items = kge_gather (gathering, list->items, list_size (list->count));
  return list->items[place] = item;
}

static void *
gather_pending (KgeGathering *gathering, void *old, KgeStreamId id)
{
  KgeStreamPending *pending = kge_gather (gathering, old, sizeof *pending);
  const KgeIdIndex *twin = &pending->consumer->pending;

  if (pending != old)
    kge_id_index_at (twin, kge_id_index_seek (twin, id))->item = pending;
  return pending;
}

static void
gather_group (KgeStream *stream, KgeGathering *gathering, gsize place, guint64 *page_cursor)
{
  KgeStreamGroup *group = gather_named (&stream->groups, gathering, place, sizeof *group);
  KgeIdPage *page = kge_id_index_gather_page (&group->pending, gathering, page_cursor);

  for (guint i = 0; page != NULL && i < page->count; i++)
    page->slots[i].item = gather_pending (gathering, page->slots[i].item, page->slots[i].id);
}

static void
gather_consumer (KgeStreamGroup *group, KgeGathering *gathering, gsize place, guint64 *page_cursor)
{
  KgeStreamConsumer *consumer = group->consumers.items[place];
  KgeIdPosition position = KGE_ID_START;

  kge_id_index_gather_page (&consumer->pending, gathering, page_cursor);
  if (*page_cursor != 0 || consumer->pending.count > MOST_REPOINTED)
    return;
  consumer = gather_named (&group->consumers, gathering, place, sizeof *consumer);
  gathering->work += consumer->pending.count;
  for (KgeIdSlot *slot; (slot = kge_id_index_next (&consumer->pending, &position)) != NULL;)
    ((KgeStreamPending *) slot->item)->consumer = consumer;
}

void
kge_stream_gather_groups (KgeStream *stream, KgeGathering *gathering, guint64 *cursor)
{
  gsize place = (*cursor - KGE_GROUPS_CURSOR) / NEXT_GROUP;
  gsize index = *cursor % NEXT_GROUP / NEXT_INDEX;
  guint64 page = *cursor % NEXT_INDEX;
  KgeStreamGroup *group = place < stream->groups.count ? stream->groups.items[place] : NULL;

  if (group == NULL)
    *cursor = 0;
  else if (index > group->consumers.count)
    *cursor += NEXT_GROUP - *cursor % NEXT_GROUP;
  else
    {
      *cursor -= page;
      if (index == 0)
        gather_group (stream, gathering, place, &page);
      else
        gather_consumer (group, gathering, index - 1, &page);
      *cursor += page > 0 ? page : NEXT_INDEX;
    }
}
