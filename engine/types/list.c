#include "types/list.h"

#include "types/bookmarks.h"
#include "types/prefixed.h"

/* A chunk takes no further element that would bring its bytes past this. At a power of two, the
 * headers that a seek walks would all compete for the same few cache lines. */
#define CHUNK_LIMIT (4368 - sizeof (Chunk))

/* A seek that walks this many chunks gives its list bookmarks. */
#define LONG_WALK 8

typedef struct KgeChunk Chunk;

/* No chunk in a list is empty. */
struct KgeChunk
{
  Chunk *previous;
  Chunk *next;
  guint32 start; /* The elements are data[start] up to data[end]. */
  guint32 end;
  guint32 capacity;
  guint16 count;
  guint16 bookmark; /* Its slot, if it has one. */
  char data[];
};

struct KgeList
{
  Chunk *head;
  Chunk *tail;
  gsize length : 63;
  gsize is_gathering : 1;

  /* One word serves both, since every short list pays for it. Either may be NULL. */
  union
  {
    Chunk *ungathered; /* Where gathering goes on; a number would have to be walked to. */
    KgeBookmarks *bookmarks;
  };
};

static inline gboolean
has_bookmarks (const KgeList *list)
{
  return list->bookmarks != NULL && !list->is_gathering;
}

static inline gsize
element_size (gsize length)
{
  return length + 2 * kge_prefix_size (length);
}

static inline void
write_element (char *to, KgeSlice element)
{
  guint32 length = element.length;

  to = kge_prefixed_write (to, element);
  if (G_UNLIKELY (length >= KGE_PREFIX_LONG))
    to = (char *) memcpy (to, &length, sizeof length) + sizeof length;
  *to = (char) MIN (length, KGE_PREFIX_LONG);
}

static inline KgeSlice
element_before (const char *end)
{
  gsize length = (guint8) end[-1];

  if (G_UNLIKELY (length == KGE_PREFIX_LONG))
    length = kge_load_32 (end - 5);
  return KGE_SLICE (end - kge_prefix_size (length) - length, length);
}

static inline gsize
bytes_of (const Chunk *chunk)
{
  return chunk->end - chunk->start;
}

static inline gboolean
can_take (const Chunk *chunk, gsize size)
{
  return chunk != NULL && bytes_of (chunk) + size <= CHUNK_LIMIT;
}

/* Due before @chunk moves, and when its first element changes. */
static inline void
forget_bookmark (KgeList *list, const Chunk *chunk)
{
  if (G_UNLIKELY (has_bookmarks (list)))
    kge_bookmarks_forget (list->bookmarks, chunk, chunk->bookmark);
}

static void
drop_bookmarks (KgeHeap *heap, KgeList *list)
{
  if (has_bookmarks (list))
    kge_bookmarks_free (heap, g_steal_pointer (&list->bookmarks));
}

/* After the length changed by @change, with no bookmark left between that place and @end. */
static inline void
renumber (KgeHeap *heap, KgeList *list, KgeListEnd end, gssize change)
{
  if (G_LIKELY (!has_bookmarks (list)))
    return;
  if (!kge_bookmarks_fit (list->bookmarks, list->length))
    drop_bookmarks (heap, list);
  else if (end == KGE_LIST_HEAD)
    kge_bookmarks_shift (list->bookmarks, change);
}

/* Points the neighbours that @chunk names back at it. */
static void
link_chunk (KgeList *list, Chunk *chunk)
{
  *(chunk->previous != NULL ? &chunk->previous->next : &list->head) = chunk;
  *(chunk->next != NULL ? &chunk->next->previous : &list->tail) = chunk;
}

static Chunk *
add_chunk (KgeHeap *heap, KgeList *list, Chunk *previous, Chunk *next, gsize capacity)
{
  gsize size = kge_heap_round (sizeof (Chunk) + capacity);
  Chunk *chunk = kge_heap_alloc (heap, size);

  *chunk = (Chunk){ previous, next, .capacity = size - sizeof (Chunk) };
  link_chunk (list, chunk);
  return chunk;
}

static void
free_chunk (KgeHeap *heap, KgeList *list, Chunk *chunk)
{
  if (list->ungathered == chunk)
    list->ungathered = chunk->next;
  forget_bookmark (list, chunk);
  kge_heap_free (heap, chunk, sizeof (Chunk) + chunk->capacity);
}

static void
remove_chunk (KgeHeap *heap, KgeList *list, Chunk *chunk)
{
  *(chunk->previous != NULL ? &chunk->previous->next : &list->head) = chunk->next;
  *(chunk->next != NULL ? &chunk->next->previous : &list->tail) = chunk->previous;
  free_chunk (heap, list, chunk);
}

/* Moves the elements to offset @start of a chunk of at least @capacity, and returns that chunk. */
static Chunk *
reshape (KgeHeap *heap, KgeList *list, Chunk *chunk, gsize capacity, gsize start)
{
  Chunk *result = chunk;
  gsize bytes = bytes_of (chunk);

  if (capacity != chunk->capacity)
    result = add_chunk (heap, list, chunk->previous, chunk->next, capacity);
  memmove (result->data + start, chunk->data + chunk->start, bytes);
  result->count = chunk->count;
  result->start = start;
  result->end = start + bytes;
  if (result != chunk)
    free_chunk (heap, list, chunk);
  return result;
}

/* Frees @size bytes at one end of a chunk that can take them. Spare room of a quarter or more keeps
 * a queue from sliding at every push. */
static Chunk *
make_room (KgeHeap *heap, KgeList *list, Chunk *chunk, KgeListEnd end, gsize size)
{
  gsize needed = bytes_of (chunk) + size;
  gsize capacity = chunk->capacity;
  gsize spare;

  if (end == KGE_LIST_HEAD ? chunk->start >= size : capacity - chunk->end >= size)
    return chunk;
  if (needed + needed / 4 > capacity)
    capacity = MIN (needed + needed / 2, CHUNK_LIMIT);
  spare = capacity - needed;
  return reshape (heap, list, chunk, capacity, end == KGE_LIST_HEAD ? size + spare : 0);
}

/* Moves the elements of the chunk after @chunk into it, and returns it. */
static Chunk *
absorb_next (KgeHeap *heap, KgeList *list, Chunk *chunk)
{
  Chunk *next = chunk->next;

  chunk = make_room (heap, list, chunk, KGE_LIST_TAIL, bytes_of (next));
  memcpy (chunk->data + chunk->end, next->data + next->start, bytes_of (next));
  chunk->end += bytes_of (next);
  chunk->count += next->count;
  remove_chunk (heap, list, next);
  return chunk;
}

/* After a removal: frees an empty chunk, or shrinks a mostly empty one. Returns what is left. */
static inline Chunk *
tidy (KgeHeap *heap, KgeList *list, Chunk *chunk)
{
  if (chunk->count == 0)
    {
      remove_chunk (heap, list, chunk);
      return NULL;
    }
  if (G_UNLIKELY (chunk->capacity > 512 && bytes_of (chunk) < chunk->capacity / 8))
    return reshape (heap, list, chunk, bytes_of (chunk) * 2, 0);
  return chunk;
}

KgeList *
kge_list_new (KgeHeap *heap)
{
  return kge_heap_alloc0 (heap, sizeof (KgeList));
}

gsize
kge_list_length (const KgeList *list)
{
  return list->length;
}

static inline void
push_into (KgeHeap *heap, KgeList *list, Chunk *chunk, KgeListEnd end, KgeSlice element)
{
  gsize size = element_size (element.length);

  chunk = make_room (heap, list, chunk, end, size);
  if (end == KGE_LIST_HEAD)
    {
      forget_bookmark (list, chunk);
      chunk->start -= size;
    }
  else
    chunk->end += size;
  write_element (chunk->data + (end == KGE_LIST_HEAD ? chunk->start : chunk->end - size), element);
  chunk->count++;
  list->length++;
}

/* Adds @element between two neighbouring chunks, either of which may be NULL. */
static void
insert_between (KgeHeap *heap, KgeList *list, Chunk *previous, Chunk *next, KgeSlice element)
{
  gsize size = element_size (element.length);
  Chunk *chunk;

  if (can_take (previous, size))
    push_into (heap, list, previous, KGE_LIST_TAIL, element);
  else if (can_take (next, size))
    push_into (heap, list, next, KGE_LIST_HEAD, element);
  else
    {
      chunk = add_chunk (heap, list, previous, next, size);
      push_into (heap, list, chunk, KGE_LIST_TAIL, element);
    }
}

void
kge_list_push (KgeHeap *heap, KgeList *list, KgeListEnd end, KgeSlice element)
{
  Chunk *chunk = end == KGE_LIST_HEAD ? list->head : list->tail;
  gsize size = element_size (element.length);

  /* A list that has filled one chunk will likely fill the next, which starts at its full size. */
  if (G_UNLIKELY (!can_take (chunk, size)))
    {
      chunk = add_chunk (heap, list, end == KGE_LIST_TAIL ? chunk : NULL,
                         end == KGE_LIST_HEAD ? chunk : NULL,
                         chunk != NULL && size < CHUNK_LIMIT / 8 ? CHUNK_LIMIT : size);
      if (end == KGE_LIST_HEAD)
        chunk->start = chunk->end = chunk->capacity;
    }
  push_into (heap, list, chunk, end, element);
  renumber (heap, list, end, 1);
}

KgeSlice
kge_list_peek (const KgeList *list, KgeListEnd end)
{
  return end == KGE_LIST_HEAD ? kge_prefixed_read (list->head->data + list->head->start)
                              : element_before (list->tail->data + list->tail->end);
}

void
kge_list_drop (KgeHeap *heap, KgeList *list, KgeListEnd end, gsize count)
{
  list->length -= count;
  renumber (heap, list, end, -(gssize) count);
  while (count > 0)
    {
      Chunk *chunk = end == KGE_LIST_HEAD ? list->head : list->tail;

      if (count >= chunk->count)
        {
          count -= chunk->count;
          remove_chunk (heap, list, chunk);
          continue;
        }
      forget_bookmark (list, chunk);
      for (chunk->count -= count; count > 0; count--)
        if (end == KGE_LIST_HEAD)
          chunk->start += element_size (kge_list_peek (list, end).length);
        else
          chunk->end -= element_size (kge_list_peek (list, end).length);
      tidy (heap, list, chunk);
    }
}

KgeSlice
kge_list_next (KgeListCursor *cursor)
{
  KgeSlice element;

  if (G_UNLIKELY (cursor->offset == cursor->chunk->end))
    *cursor = (KgeListCursor){ cursor->chunk->next, cursor->chunk->next->start };
  element = kge_prefixed_read (cursor->chunk->data + cursor->offset);
  cursor->offset += element_size (element.length);
  return element;
}

KgeSlice
kge_list_previous (KgeListCursor *cursor)
{
  KgeSlice element;

  if (G_UNLIKELY (cursor->offset == cursor->chunk->start))
    *cursor = (KgeListCursor){ cursor->chunk->previous, cursor->chunk->previous->end };
  element = element_before (cursor->chunk->data + cursor->offset);
  cursor->offset -= element_size (element.length);
  return element;
}

KgeListCursor
kge_list_edge (const KgeList *list, KgeListEnd end)
{
  if (list->length == 0)
    return (KgeListCursor){ NULL, 0 };
  return end == KGE_LIST_HEAD ? (KgeListCursor){ list->head, list->head->start }
                              : (KgeListCursor){ list->tail, list->tail->end };
}

/* The chunk that holds position @index of a list that is not empty. */
static KgeBookmark
find_chunk (KgeHeap *heap, KgeList *list, gsize index)
{
  gsize from_end = MIN (index, list->length - index);
  KgeBookmark at = { NULL, 0 };
  gsize walked = 0;

  if (has_bookmarks (list))
    at = kge_bookmarks_find (list->bookmarks, index, from_end);
  if (at.chunk == NULL)
    at = index == from_end ? (KgeBookmark){ list->head, 0 }
                           : (KgeBookmark){ list->tail, list->length - list->tail->count };
  for (; index > at.first + at.chunk->count; walked++)
    at = (KgeBookmark){ at.chunk->next, at.first + at.chunk->count };
  for (; index < at.first; walked++)
    at = (KgeBookmark){ at.chunk->previous, at.first - at.chunk->previous->count };

  if (list->bookmarks == NULL && !list->is_gathering && walked >= LONG_WALK)
    list->bookmarks = kge_bookmarks_try_new (heap, list->length, from_end / walked);
  if (has_bookmarks (list))
    at.chunk->bookmark = kge_bookmarks_add (list->bookmarks, at);
  return at;
}

KgeListCursor
kge_list_seek (KgeHeap *heap, KgeList *list, gsize index)
{
  KgeListCursor cursor = { NULL, 0 };
  KgeBookmark found;

  if (list->length == 0)
    return cursor;
  found = find_chunk (heap, list, index);
  cursor.chunk = found.chunk;
  index -= found.first;
  if (index <= cursor.chunk->count / 2)
    for (cursor.offset = cursor.chunk->start; index > 0; index--)
      kge_list_next (&cursor);
  else
    for (cursor.offset = cursor.chunk->end; index < cursor.chunk->count; index++)
      kge_list_previous (&cursor);
  return cursor;
}

gsize
kge_list_find (KgeListCursor *cursor, KgeListEnd towards, gsize most, KgeSlice wanted)
{
  KgeListCursor at = *cursor;

  for (gsize steps = 1; steps <= most; steps++)
    if (kge_slice_equal (towards == KGE_LIST_TAIL ? kge_list_next (&at) : kge_list_previous (&at),
                         wanted))
      {
        *cursor = at;
        return steps;
      }
  return 0;
}

/* Moves the elements after @cursor, which is inside its chunk, to a new chunk. */
static void
split (KgeHeap *heap, KgeList *list, KgeListCursor cursor)
{
  Chunk *chunk = cursor.chunk;
  Chunk *rest = add_chunk (heap, list, chunk, chunk->next, chunk->end - cursor.offset);

  rest->end = chunk->end - cursor.offset;
  memcpy (rest->data, chunk->data + cursor.offset, rest->end);
  for (KgeListCursor at = cursor; at.offset < chunk->end; kge_list_next (&at))
    rest->count++;
  chunk->count -= rest->count;
  chunk->end = cursor.offset;
}

static void
insert_at (KgeHeap *heap, KgeList *list, KgeListCursor cursor, KgeSlice element)
{
  gsize size = element_size (element.length);
  Chunk *chunk = cursor.chunk;

  if (chunk == NULL)
    insert_between (heap, list, NULL, NULL, element);
  else if (cursor.offset == chunk->start)
    insert_between (heap, list, chunk->previous, chunk, element);
  else if (can_take (chunk, size))
    {
      gsize after = chunk->end - cursor.offset;
      char *to;

      chunk = make_room (heap, list, chunk, KGE_LIST_TAIL, size);
      to = chunk->data + chunk->end - after;
      memmove (to + size, to, after);
      write_element (to, element);
      chunk->end += size;
      chunk->count++;
      list->length++;
    }
  else
    {
      if (cursor.offset < chunk->end)
        split (heap, list, cursor);
      insert_between (heap, list, chunk, chunk->next, element);
    }
}

void
kge_list_insert (KgeHeap *heap, KgeList *list, KgeListCursor cursor, KgeSlice element)
{
  if (has_bookmarks (list))
    for (const Chunk *chunk = cursor.chunk; chunk != NULL; chunk = chunk->previous)
      forget_bookmark (list, chunk);
  insert_at (heap, list, cursor, element);
  renumber (heap, list, KGE_LIST_HEAD, 1);
}

void
kge_list_replace (KgeHeap *heap, KgeList *list, KgeListCursor cursor, KgeSlice element)
{
  gsize old_size = element_size (kge_list_next (&cursor).length);
  Chunk *chunk = cursor.chunk;
  char *old = chunk->data + cursor.offset - old_size;

  if (old_size == element_size (element.length))
    {
      write_element (old, element);
      return;
    }

  forget_bookmark (list, chunk);
  list->length--;
  if (--chunk->count == 0)
    {
      Chunk *previous = chunk->previous;
      Chunk *next = chunk->next;

      remove_chunk (heap, list, chunk);
      insert_between (heap, list, previous, next, element);
      return;
    }
  memmove (old, old + old_size, chunk->end - cursor.offset);
  chunk->end -= old_size;
  cursor.offset -= old_size;
  insert_at (heap, list, cursor, element);
}

/* Closes the gaps by moving the elements that stay towards @from. */
static gsize
remove_in_chunk (Chunk *chunk, KgeListEnd from, gsize most, KgeSlice element)
{
  gboolean forward = from == KGE_LIST_HEAD;
  KgeListEnd towards = forward ? KGE_LIST_TAIL : KGE_LIST_HEAD;
  KgeListCursor cursor = { chunk, forward ? chunk->start : chunk->end };
  gsize size = element_size (element.length);
  gsize left = chunk->count;
  gsize removed = 0;

  for (;; removed++)
    {
      gsize mark = cursor.offset;
      gsize steps = removed < most ? kge_list_find (&cursor, towards, left, element) : 0;
      gsize low = forward ? mark : steps > 0 ? cursor.offset + size : chunk->start;
      gsize high = !forward ? mark : steps > 0 ? cursor.offset - size : chunk->end;

      if (removed > 0)
        memmove (forward ? chunk->data + low - removed * size : chunk->data + low + removed * size,
                 chunk->data + low, high - low);
      if (steps == 0)
        break;
      left -= steps;
    }
  if (forward)
    chunk->end -= removed * size;
  else
    chunk->start += removed * size;
  chunk->count -= removed;
  return removed;
}

/* Joins @chunk with the neighbour that a removal from @from has already passed, if both are small.
 */
static void
join_behind (KgeHeap *heap, KgeList *list, Chunk *chunk, KgeListEnd from)
{
  Chunk *first = from == KGE_LIST_HEAD ? chunk->previous : chunk;

  if (first != NULL && first->next != NULL
      && bytes_of (first) + bytes_of (first->next) <= CHUNK_LIMIT * 3 / 4)
    absorb_next (heap, list, first);
}

gsize
kge_list_remove (KgeHeap *heap, KgeList *list, KgeListEnd from, gsize most, KgeSlice element)
{
  Chunk *chunk = from == KGE_LIST_HEAD ? list->head : list->tail;
  gsize total = 0;

  while (chunk != NULL && total < most)
    {
      Chunk *following = from == KGE_LIST_HEAD ? chunk->next : chunk->previous;
      gsize removed = remove_in_chunk (chunk, from, most - total, element);

      forget_bookmark (list, chunk);
      if (removed > 0 && (chunk = tidy (heap, list, chunk)) != NULL)
        join_behind (heap, list, chunk, from);
      total += removed;
      chunk = following;
    }
  list->length -= total;
  renumber (heap, list, from, -(gssize) total);
  return total;
}

static gsize
list_length (const void *value)
{
  return kge_list_length (value);
}

static gboolean
list_destroy (KgeHeap *heap, void *value, gsize budget)
{
  KgeList *list = value;

  drop_bookmarks (heap, list);
  /* Freeing a chunk costs about as much as freeing a few separate elements. */
  for (gsize chunks = budget / 4 + 1; list->head != NULL; chunks--)
    {
      if (chunks == 0)
        return FALSE;
      remove_chunk (heap, list, list->head);
    }
  kge_heap_free (heap, list, sizeof *list);
  return TRUE;
}

static void *
list_copy (KgeHeap *heap, const void *value)
{
  const KgeList *list = value;
  KgeList *copy = kge_list_new (heap);

  for (const Chunk *chunk = list->head; chunk != NULL; chunk = chunk->next)
    {
      Chunk *twin = add_chunk (heap, copy, copy->tail, NULL, bytes_of (chunk));

      memcpy (twin->data, chunk->data + chunk->start, bytes_of (chunk));
      twin->end = bytes_of (chunk);
      twin->count = chunk->count;
    }
  copy->length = list->length;
  return copy;
}

static gsize
list_memory (const void *value, gsize samples)
{
  const KgeList *list = value;
  gsize left = samples > 0 ? samples : G_MAXSIZE;
  gsize elements = 0;
  gsize bytes = 0;

  for (const Chunk *chunk = list->head; chunk != NULL && left > 0; chunk = chunk->next, left--)
    {
      bytes += sizeof *chunk + chunk->capacity;
      elements += chunk->count;
    }
  return sizeof *list + (has_bookmarks (list) ? kge_bookmarks_memory (list->bookmarks) : 0)
         + (gsize) ((unsigned __int128) bytes * list->length / MAX (elements, 1));
}

static void *
list_gather (KgeGathering *gathering, void *value, guint64 *cursor)
{
  KgeList *list = *cursor == 0 ? kge_gather (gathering, value, sizeof *list) : value;
  Chunk *chunk = *cursor == 0 ? list->head : list->is_gathering ? list->ungathered : NULL;

  drop_bookmarks (gathering->heap, list);
  list->ungathered = chunk != NULL ? chunk->next : NULL;
  if (chunk != NULL)
    link_chunk (list, kge_gather (gathering, chunk, sizeof *chunk + chunk->capacity));
  *cursor = list->is_gathering = list->ungathered != NULL;
  return list;
}

static const char *
list_encoding (const void *value)
{
  const KgeList *list = value;

  return list->head == list->tail ? "listpack" : "quicklist";
}

const KgeTypeInfo kge_list_info = {
  .length = list_length,
  .destroy = list_destroy,
  .copy = list_copy,
  .memory = list_memory,
  .encoding = list_encoding,
  .gather = list_gather,
};
