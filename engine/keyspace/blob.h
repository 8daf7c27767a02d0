/* A string that is not inline in its entry.
 *
 * A long one may stay in the buffer that it arrived in. The blob has then adopted that buffer: its
 * `data` is a KgeAdopted, and so its length is above its capacity. */

#pragma once

#include "base/buffer.h"
#include "base/heap.h"

typedef struct
{
  gsize length;
  gsize capacity;
  char data[];
} KgeBlob;

typedef struct
{
  const char *string;
  void *block;
  gsize size;
} KgeAdopted;

static inline const KgeAdopted *
kge_blob_adopted (const KgeBlob *blob)
{
  return G_UNLIKELY (blob->length > blob->capacity) ? (const void *) blob->data : NULL;
}

static inline KgeSlice
kge_blob_string (const KgeBlob *blob)
{
  const KgeAdopted *adopted = kge_blob_adopted (blob);

  return KGE_SLICE (adopted != NULL ? adopted->string : blob->data, blob->length);
}

KgeBlob *kge_blob_new (KgeHeap *heap, KgeSlice string);

/* Takes the memory of @buffer, in which the long @string lies. */
KgeBlob *kge_blob_new_adopting (KgeHeap *heap, KgeSlice string, KgeBuffer buffer);

/* Returns a blob with the string of @blob, which may be NULL, in `data`, and room for @capacity
 * bytes there. Returns NULL, leaving @blob as it was, if memory is short. */
KgeBlob *kge_blob_try_grow (KgeHeap *heap, KgeBlob *blob, gsize capacity);

void kge_blob_free (KgeHeap *heap, KgeBlob *blob);
gsize kge_blob_memory (const KgeBlob *blob);
