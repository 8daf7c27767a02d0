#include "base/buffer.h"

#include "base/heap.h"

#define SMALLEST_CAPACITY 256
#define LEAST_RECYCLED_BYTES (64 * 1024)
#define MOST_POOLED_BYTES (16 << 20)

static char *
grow_to (KgeBuffer *buffer, gsize room, gsize capacity)
{
  gsize limit = buffer->limit > 0 ? buffer->limit : G_MAXSSIZE;
  char *data = NULL;

  if (!buffer->failed && room < limit && buffer->length < limit - room)
    {
      capacity = MIN (capacity, limit);
      if (buffer->heap != NULL && capacity > MAX (LEAST_RECYCLED_BYTES, buffer->capacity))
        kge_heap_recycle (buffer->heap, capacity - buffer->capacity);
      if (buffer->heap == NULL || capacity <= MAX (KGE_MOST_UNASKED_BYTES, buffer->capacity)
          || kge_heap_has_room (buffer->heap, capacity - buffer->capacity))
        data = g_try_realloc (buffer->data, capacity);
    }
  if (data == NULL)
    {
      /* With no room left, every later write comes here and fails too. */
      buffer->capacity = buffer->length;
      buffer->failed = TRUE;
      return NULL;
    }
  buffer->data = data;
  buffer->capacity = capacity;
  return data + buffer->length;
}

char *
kge_buffer_grow (KgeBuffer *buffer, gsize room)
{
  return grow_to (buffer, room,
                  MAX (buffer->length + room + 1, MAX (buffer->capacity * 2, SMALLEST_CAPACITY)));
}

char *
kge_buffer_grow_to (KgeBuffer *buffer, gsize capacity)
{
  return grow_to (buffer, 1, capacity);
}

void
kge_buffer_insert (KgeBuffer *buffer, gsize offset, KgeSlice bytes)
{
  if (kge_buffer_reserve (buffer, bytes.length) == NULL)
    return;
  memmove (buffer->data + offset + bytes.length, buffer->data + offset, buffer->length - offset);
  kge_copy (buffer->data + offset, bytes.data, bytes.length);
  buffer->length += bytes.length;
}

void
kge_buffer_consume (KgeBuffer *buffer, gsize length)
{
  buffer->length -= length;
  if (length > 0 && buffer->length > 0)
    memmove (buffer->data, buffer->data + length, buffer->length);
}

void
kge_buffer_reset (KgeBuffer *buffer, gsize keep)
{
  if (buffer->capacity > keep || buffer->failed)
    {
      g_free (buffer->data);
      *buffer = (KgeBuffer){ .limit = buffer->limit, .heap = buffer->heap };
    }
  buffer->length = 0;
}

void
kge_buffer_shrink (KgeBuffer *buffer)
{
  buffer->data = g_realloc (buffer->data, buffer->length);
  buffer->capacity = buffer->length;
}

void
kge_buffer_retire (KgeBuffer *buffer)
{
  if (buffer->data != NULL && buffer->heap != NULL && buffer->capacity > LEAST_RECYCLED_BYTES)
    kge_heap_retire (buffer->heap, buffer->data, buffer->capacity);
  else
    g_free (buffer->data);
  *buffer = (KgeBuffer){ .limit = buffer->limit, .heap = buffer->heap };
}

void
kge_buffer_return (KgeBuffer *buffer, KgeBufferPool *pool)
{
  if (buffer->data != NULL && !buffer->failed && pool->count < KGE_POOLED_BUFFERS
      && pool->size + buffer->capacity <= MOST_POOLED_BYTES)
    {
      pool->buffers[pool->count++] = *buffer;
      pool->size += buffer->capacity;
      buffer->data = NULL;
    }
  kge_buffer_retire (buffer);
}

void
kge_buffer_pool_clear (KgeBufferPool *pool)
{
  while (pool->count > 0)
    kge_buffer_retire (&pool->buffers[--pool->count]);
  pool->size = 0;
}
