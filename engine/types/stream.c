#include "types/stream.h"

#include "base/cache.h"

#include "types/stream-group.h"

#define MAX_CHUNK_ENTRIES 4096
#define MAX_CHUNK_BYTES (1 << 24)
#define MAX_NUMBER_SIZE 10

struct KgeStreamChunk
{
  KgeStreamId first_id; /* As added: these two entries may have been deleted since. */
  KgeStreamId last_id;
  guint32 length; /* Never 0. */
  guint32 added;
  guint32 start; /* Entries lie between these two offsets in `data`. */
  guint32 end;
  guint32 capacity;
  guint8 data[];
};

static inline gsize
number_size (guint64 number)
{
  return number < 0x80 ? 1 : (70 - __builtin_clzll (number)) / 7;
}

static inline guint8 *
write_number (guint8 *to, guint64 number)
{
  for (; number >= 0x80; number >>= 7)
    *to++ = number | 0x80;
  *to++ = number;
  return to;
}

static inline guint8 *
write_number_backwards (guint8 *to, guint64 number)
{
  guint8 *end = to + number_size (number);

  for (guint8 *byte = end - 1; byte > to; number >>= 7)
    *byte-- = number | 0x80;
  *to = number;
  return end;
}

/* The size of the strings from @first to @end, taking every @step. */
static inline gsize
strings_size (const KgeSlice *first, const KgeSlice *end, gsize step)
{
  gsize size = 0;

  for (gssize i = 0; i < end - first; i += step)
    size += number_size (first[i].length) + first[i].length;
  return size;
}

static inline guint8 *
write_strings (guint8 *to, const KgeSlice *first, const KgeSlice *end, gsize step)
{
  for (gssize i = 0; i < end - first; i += step)
    {
      to = write_number (to, first[i].length);
      kge_copy ((char *) to, first[i].data, first[i].length);
      to += first[i].length;
    }
  return to;
}

/* Reads the id of the entry at @offset, leaving @rest at its pair count. Returns its end. */
static inline gsize
read_id (const KgeStreamChunk *chunk, gsize offset, KgeStreamId *id, const guint8 **rest)
{
  const guint8 *from = chunk->data + offset;
  gsize size = kge_stream_read_number (&from);
  gsize end = offset + size + 2 * (from - (chunk->data + offset));

  id->time = chunk->first_id.time + kge_stream_read_number (&from);
  id->sequence = kge_stream_read_number (&from);
  *rest = from;
  return end;
}

static inline gsize
read_entry (const KgeStreamChunk *chunk, gsize offset, KgeStreamEntry *entry)
{
  gsize end = read_id (chunk, offset, &entry->id, &entry->strings);

  entry->pairs = kge_stream_read_number (&entry->strings);
  entry->names = NULL;
  if (entry->pairs == 0)
    {
      entry->names = chunk->data;
      entry->pairs = kge_stream_read_number (&entry->names);
    }
  return end;
}

/* The start of the entry that ends at @end. */
static inline gsize
entry_before (const KgeStreamChunk *chunk, gsize end)
{
  gsize size = 0;
  gsize bytes = 0;
  guint8 byte;

  do
    {
      byte = chunk->data[end - 1 - bytes];
      size |= (gsize) (byte & 0x7F) << (7 * bytes++);
    }
  while (byte >= 0x80);
  return end - size - 2 * bytes;
}

static gsize
chunk_size (gsize capacity)
{
  return G_STRUCT_OFFSET (KgeStreamChunk, data) + capacity;
}

/* The capacity of the block that holds at least @capacity. */
static gsize
round_capacity (gsize capacity)
{
  return kge_heap_round (chunk_size (capacity)) - chunk_size (0);
}

static void
resize_tail (KgeStream *stream, KgeHeap *heap, gsize capacity)
{
  capacity = round_capacity (capacity);
  if (capacity == stream->tail->capacity)
    return;
  stream->tail = kge_heap_resize (heap, stream->tail, chunk_size (stream->tail->capacity),
                                  chunk_size (capacity));
  stream->tail->capacity = capacity;
  kge_id_index_last (&stream->chunks)->item = stream->tail;
}

static KgeStreamChunk *
head_of (const KgeStream *stream)
{
  return stream->chunks.pages[0]->slots[0].item;
}

/* The new chunk is as large as the one before, since a stream's entries tend to be alike. */
static void
add_chunk (KgeStream *stream,
           KgeHeap *heap,
           KgeStreamLimits limits,
           KgeStreamId id,
           const KgeSlice *strings,
           gsize pairs)
{
  const KgeSlice *end = strings + pairs * 2;
  gsize capacity = strings_size (strings, end, 1) + 3 * MAX_NUMBER_SIZE;
  KgeStreamChunk *chunk;

  if (stream->tail != NULL)
    {
      if (stream->tail->capacity - stream->tail->end > stream->tail->end / 8)
        resize_tail (stream, heap, stream->tail->end);
      capacity = MAX (capacity, MIN (stream->tail->end, limits.bytes));
    }
  capacity = round_capacity (capacity);
  chunk = kge_heap_alloc (heap, chunk_size (capacity));
  chunk->first_id = id;
  chunk->length = chunk->added = 0;
  chunk->capacity = capacity;
  chunk->start = write_strings (write_number (chunk->data, pairs), strings, end, 2) - chunk->data;
  chunk->end = chunk->start;
  kge_id_index_insert (&stream->chunks, heap, id, chunk);
  stream->tail = chunk;
}

static void
remove_chunk (KgeStream *stream, KgeHeap *heap, KgeStreamChunk *chunk)
{
  kge_id_index_remove (&stream->chunks, heap, chunk->first_id);
  stream->length -= chunk->length;
  if (chunk == stream->tail)
    stream->tail = stream->chunks.count > 0 ? kge_id_index_last (&stream->chunks)->item : NULL;
  kge_heap_free (heap, chunk, chunk_size (chunk->capacity));
}

static void
note_head (KgeStream *stream)
{
  stream->head_length = stream->length > 0 ? head_of (stream)->length : 0;
}

static inline gboolean
has_names (const KgeStreamChunk *chunk, const KgeSlice *strings, gsize pairs)
{
  const guint8 *names = chunk->data;

  if (kge_stream_read_number (&names) != pairs)
    return FALSE;
  for (gsize i = 0; i < pairs; i++)
    if (!kge_slice_equal (kge_stream_read_string (&names), strings[i * 2]))
      return FALSE;
  return TRUE;
}

KgeStream *
kge_stream_new (KgeHeap *heap)
{
  return kge_heap_alloc0 (heap, sizeof (KgeStream));
}

void
kge_stream_append (KgeStream *stream,
                   KgeHeap *heap,
                   KgeStreamLimits limits,
                   KgeStreamId id,
                   const KgeSlice *strings,
                   gsize pairs)
{
  const KgeSlice *end = strings + pairs * 2;
  KgeStreamChunk *chunk = stream->tail;
  gsize shared = chunk != NULL && has_names (chunk, strings, pairs);
  gsize size = strings_size (strings + shared, end, 1 + shared);
  gsize needed;
  guint8 *to;

  limits.entries = MIN (limits.entries - 1, MAX_CHUNK_ENTRIES - 1) + 1;
  limits.bytes = MIN (limits.bytes - 1, MAX_CHUNK_BYTES - 1) + 1;
  if (chunk == NULL || chunk->added >= limits.entries || chunk->end + size >= limits.bytes)
    {
      add_chunk (stream, heap, limits, id, strings, pairs);
      chunk = stream->tail;
      shared = 1;
      size = strings_size (strings + 1, end, 2);
    }
  size += number_size (id.time - chunk->first_id.time) + number_size (id.sequence)
          + number_size (shared ? 0 : pairs);
  needed = chunk->end + size + 2 * number_size (size);
  if (needed > chunk->capacity)
    {
      resize_tail (stream, heap, MAX (needed, MIN (needed + needed / 2, limits.bytes)));
      chunk = stream->tail;
    }

  to = write_number (chunk->data + chunk->end, size);
  to = write_number (write_number (to, id.time - chunk->first_id.time), id.sequence);
  to = write_strings (write_number (to, shared ? 0 : pairs), strings + shared, end, 1 + shared);
  kge_prefetch (write_number_backwards (to, size) + 64);
  chunk->end = needed;
  chunk->last_id = stream->last_id = id;
  chunk->length++;
  chunk->added++;
  stream->length++;
  stream->entries_added++;
  stream->head_length += stream->chunks.count == 1;
}

/* The offset of the first entry whose id is at least @id. Readers mostly follow the tail closely,
 * so that chunk is searched from its end. */
static gsize
seek_in_chunk (const KgeStreamChunk *chunk, KgeStreamId id, gboolean from_end)
{
  const guint8 *rest;
  KgeStreamId found;
  gsize offset;

  if (kge_stream_id_before (chunk->last_id, id))
    return chunk->end;
  if (!kge_stream_id_before (chunk->first_id, id))
    return chunk->start;
  for (offset = from_end ? chunk->end : chunk->start;
       offset != (from_end ? chunk->start : chunk->end);)
    {
      gsize start = from_end ? entry_before (chunk, offset) : offset;
      gsize end = read_id (chunk, start, &found, &rest);

      if (kge_stream_id_before (found, id) == from_end)
        break;
      offset = from_end ? start : end;
    }
  return offset;
}

KgeStreamCursor
kge_stream_seek (const KgeStream *stream, KgeStreamId id)
{
  KgeStreamCursor cursor = { stream, kge_id_index_seek (&stream->chunks, id) };
  const KgeIdSlot *slot = kge_id_index_at (&stream->chunks, cursor.position);

  if (stream->length == 0)
    return cursor;
  if (slot == NULL || kge_stream_id_before (id, slot->id))
    kge_id_index_previous (&stream->chunks, &cursor.position);
  cursor.chunk = kge_id_index_at (&stream->chunks, cursor.position)->item;
  cursor.offset = seek_in_chunk (cursor.chunk, id, cursor.chunk == stream->tail);
  return cursor;
}

KgeStreamCursor
kge_stream_seek_after (const KgeStream *stream, KgeStreamId id)
{
  KgeStreamCursor cursor;

  if (kge_stream_id_increment (&id))
    return kge_stream_seek (stream, id);
  cursor = kge_stream_seek (stream, KGE_STREAM_ID_MAX);
  if (cursor.chunk != NULL)
    cursor.offset = cursor.chunk->end;
  return cursor;
}

gboolean
kge_stream_next (KgeStreamCursor *cursor, KgeStreamEntry *entry)
{
  if (cursor->chunk == NULL || cursor->offset == cursor->chunk->end)
    {
      if (cursor->chunk == cursor->stream->tail)
        return FALSE;
      kge_id_index_next (&cursor->stream->chunks, &cursor->position);
      cursor->chunk = kge_id_index_at (&cursor->stream->chunks, cursor->position)->item;
      cursor->offset = cursor->chunk->start;
    }
  cursor->offset = read_entry (cursor->chunk, cursor->offset, entry);
  return TRUE;
}

gsize
kge_stream_chunk_length (const KgeStreamChunk *chunk)
{
  return chunk->length;
}

gboolean
kge_stream_previous (KgeStreamCursor *cursor, KgeStreamEntry *entry)
{
  if (cursor->chunk == NULL || cursor->offset == cursor->chunk->start)
    {
      const KgeIdSlot *slot = kge_id_index_previous (&cursor->stream->chunks, &cursor->position);

      if (slot == NULL)
        return FALSE;
      cursor->chunk = slot->item;
      cursor->offset = cursor->chunk->end;
    }
  cursor->offset = entry_before (cursor->chunk, cursor->offset);
  read_entry (cursor->chunk, cursor->offset, entry);
  return TRUE;
}

gboolean
kge_stream_find (const KgeStream *stream, KgeStreamId id, KgeStreamEntry *entry)
{
  KgeStreamCursor cursor = kge_stream_seek (stream, id);

  return kge_stream_next (&cursor, entry) && kge_stream_id_equal (entry->id, id);
}

KgeStreamId
kge_stream_first_id (const KgeStream *stream)
{
  KgeStreamId id = KGE_STREAM_ID_MIN;
  const guint8 *rest;

  if (stream->length > 0)
    read_id (head_of (stream), head_of (stream)->start, &id, &rest);
  return id;
}

gboolean
kge_stream_delete (KgeStream *stream, KgeHeap *heap, KgeStreamId id)
{
  KgeStreamCursor cursor = kge_stream_seek (stream, id);
  KgeStreamChunk *chunk = (KgeStreamChunk *) cursor.chunk;
  gsize start = cursor.offset;
  KgeStreamEntry entry;

  if (!kge_stream_next (&cursor, &entry) || !kge_stream_id_equal (entry.id, id))
    return FALSE;
  if (chunk->length == 1)
    remove_chunk (stream, heap, chunk);
  else
    {
      if (start == chunk->start)
        chunk->start = cursor.offset;
      else
        {
          memmove (chunk->data + start, chunk->data + cursor.offset, chunk->end - cursor.offset);
          chunk->end -= cursor.offset - start;
        }
      chunk->length--;
      stream->length--;
    }
  if (kge_stream_id_before (stream->max_deleted_id, id))
    stream->max_deleted_id = id;
  note_head (stream);
  return TRUE;
}

/* Removes single entries from the first chunk. */
static void
trim_head (KgeStream *stream, KgeHeap *heap, const KgeStreamTrim *trim)
{
  KgeStreamChunk *chunk = head_of (stream);

  while (stream->length > trim->keep && chunk->length > 0)
    {
      const guint8 *rest;
      KgeStreamId id;
      gsize end = read_id (chunk, chunk->start, &id, &rest);

      if (trim->by_id && !kge_stream_id_before (id, trim->below))
        break;
      chunk->start = end;
      chunk->length--;
      stream->length--;
    }
  if (chunk->length == 0)
    remove_chunk (stream, heap, chunk);
  note_head (stream);
}

gsize
kge_stream_trim (KgeStream *stream, KgeHeap *heap, const KgeStreamTrim *trim)
{
  gsize before = stream->length;
  gsize keep = trim->keep;

  if (trim->whole_chunks && trim->limit > 0 && trim->limit < before)
    keep = MAX (keep, before - trim->limit);
  while (stream->length > keep && stream->length - stream->head_length >= keep
         && (!trim->by_id || kge_stream_id_before (head_of (stream)->last_id, trim->below)))
    {
      remove_chunk (stream, heap, head_of (stream));
      note_head (stream);
    }
  if (!trim->whole_chunks && stream->length > keep)
    trim_head (stream, heap, trim);
  return before - stream->length;
}

static gsize
stream_length (const void *value)
{
  return ((const KgeStream *) value)->length;
}

static gboolean
stream_destroy (KgeHeap *heap, void *value, gsize budget)
{
  KgeStream *stream = value;

  for (; stream->tail != NULL && budget > 0; budget -= MIN (budget, 4))
    remove_chunk (stream, heap, stream->tail);
  if (stream->tail != NULL || !kge_stream_destroy_groups (stream, heap, budget))
    return FALSE;
  kge_heap_free (heap, stream, sizeof (KgeStream));
  return TRUE;
}

static void *
stream_copy (KgeHeap *heap, const void *value)
{
  const KgeStream *stream = value;
  KgeStream *copy = kge_stream_new (heap);
  KgeIdPosition position = KGE_ID_START;
  const KgeIdSlot *slot;

  *copy = *stream;
  copy->chunks = (KgeIdIndex){ 0 };
  copy->groups = (KgeNameList){ 0 };
  while ((slot = kge_id_index_next (&stream->chunks, &position)) != NULL)
    {
      const KgeStreamChunk *chunk = slot->item;

      copy->tail = kge_heap_alloc (heap, chunk_size (chunk->capacity));
      memcpy (copy->tail, chunk, chunk_size (chunk->end));
      kge_id_index_insert (&copy->chunks, heap, slot->id, copy->tail);
    }
  kge_stream_copy_groups (copy, heap, stream);
  return copy;
}

static gsize
stream_memory (const void *value, gsize samples)
{
  const KgeStream *stream = value;
  KgeIdPosition position = KGE_ID_START;
  gsize counted = samples > 0 ? MIN (samples, stream->chunks.count) : stream->chunks.count;
  double bytes = 0;

  for (gsize i = 0; i < counted; i++)
    {
      const KgeStreamChunk *chunk = kge_id_index_next (&stream->chunks, &position)->item;

      bytes += chunk_size (chunk->capacity);
    }
  return sizeof (KgeStream) + (gsize) (bytes * stream->chunks.count / MAX (counted, 1))
         + kge_id_index_memory (&stream->chunks) + kge_stream_groups_memory (stream);
}

static void *
gather_chunk (KgeStream *stream, KgeGathering *gathering, void *old)
{
  void *chunk = kge_gather (gathering, old, chunk_size (((KgeStreamChunk *) old)->capacity));

  if (stream->tail == old)
    stream->tail = chunk;
  return chunk;
}

static void *
stream_gather (KgeGathering *gathering, void *value, guint64 *cursor)
{
  KgeStream *stream = value;

  if (*cursor >= KGE_GROUPS_CURSOR)
    kge_stream_gather_groups (stream, gathering, cursor);
  else
    {
      KgeIdPage *page = kge_id_index_gather_page (&stream->chunks, gathering, cursor);

      for (guint i = 0; page != NULL && i < page->count; i++)
        page->slots[i].item = gather_chunk (stream, gathering, page->slots[i].item);
      if (*cursor == 0 && stream->groups.count > 0)
        *cursor = KGE_GROUPS_CURSOR;
    }
  return kge_gather (gathering, stream, sizeof *stream);
}

static const char *
stream_encoding (const void *value)
{
  return "stream";
}

const KgeTypeInfo kge_stream_info = {
  .length = stream_length,
  .destroy = stream_destroy,
  .copy = stream_copy,
  .memory = stream_memory,
  .encoding = stream_encoding,
  .gather = stream_gather,
};
