/* A growing run of bytes that survives a failed allocation: it keeps what it had, sets `failed`
 * and takes no more, so that writers need no check and the owner checks once. All zeroes is an
 * empty buffer. */

#pragma once

#include "base/slice.h"

typedef struct
{
  char *data;
  gsize length;
  gsize capacity;
  gsize limit;          /* Growing past this fails; 0 for no limit. */
  struct KgeHeap *heap; /* If set, it is asked for room before the buffer grows large. */
  gboolean failed;
} KgeBuffer;

/* A buffer gets this much without asking its heap, so that a refusal can still be told. */
#define KGE_MOST_UNASKED_BYTES (256 * 1024)

char *kge_buffer_grow (KgeBuffer *buffer, gsize room);

/* To exactly @capacity, which is more than it has. Returns the end of the bytes, or NULL. */
char *kge_buffer_grow_to (KgeBuffer *buffer, gsize capacity);

/* Returns the end of the bytes, with @room free after it, or NULL. The caller adds to `length`. */
static inline char *
kge_buffer_reserve (KgeBuffer *buffer, gsize room)
{
  if (G_LIKELY (buffer->capacity - buffer->length > room))
    return buffer->data + buffer->length;
  return kge_buffer_grow (buffer, room);
}

static inline void
kge_buffer_append (KgeBuffer *buffer, KgeSlice bytes)
{
  char *end = kge_buffer_reserve (buffer, bytes.length);

  if (G_LIKELY (end != NULL))
    {
      kge_copy (end, bytes.data, bytes.length);
      buffer->length += bytes.length;
    }
}

static inline KgeSlice
kge_buffer_slice (const KgeBuffer *buffer)
{
  return KGE_SLICE (buffer->data, buffer->length);
}

void kge_buffer_insert (KgeBuffer *buffer, gsize offset, KgeSlice bytes);

/* Drops the first @length bytes. */
void kge_buffer_consume (KgeBuffer *buffer, gsize length);

/* Empties the buffer and forgets a failure. Its memory is freed if larger than @keep. */
void kge_buffer_reset (KgeBuffer *buffer, gsize keep);

/* Clears the buffer. Its heap uses large memory again or gives it back to the system, where
 * malloc() would keep the pages. */
void kge_buffer_retire (KgeBuffer *buffer);

/* Frees the room beyond the bytes. */
void kge_buffer_shrink (KgeBuffer *buffer);

static inline void
kge_buffer_clear (KgeBuffer *buffer)
{
  kge_buffer_reset (buffer, 0);
}

#define KGE_POOLED_BUFFERS 64

/* Empty buffers to be used again, the one that is likeliest still in the cache first. */
typedef struct
{
  KgeBuffer buffers[KGE_POOLED_BUFFERS];
  guint count;
  gsize size;
} KgeBufferPool;

/* Gives @buffer memory from the pool, if it has none and the pool has some. */
static inline void
kge_buffer_borrow (KgeBuffer *buffer, KgeBufferPool *pool)
{
  if (buffer->data != NULL || buffer->failed || pool->count == 0)
    return;
  buffer->data = pool->buffers[--pool->count].data;
  buffer->capacity = pool->buffers[pool->count].capacity;
  pool->size -= buffer->capacity;
}

/* Clears @buffer, leaving its memory to the pool if that has room. */
void kge_buffer_return (KgeBuffer *buffer, KgeBufferPool *pool);
void kge_buffer_pool_clear (KgeBufferPool *pool);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KgeBuffer, kge_buffer_clear)
