#include "keyspace/blob.h"

#define LARGE_BLOB (64 * 1024)

KgeBlob *
kge_blob_new (KgeHeap *heap, KgeSlice string)
{
  gsize size = kge_heap_round (sizeof (KgeBlob) + string.length);
  KgeBlob *blob = kge_heap_alloc (heap, size);

  *blob = (KgeBlob){ string.length, size - sizeof *blob };
  kge_copy (blob->data, string.data, string.length);
  return blob;
}

KgeBlob *
kge_blob_new_adopting (KgeHeap *heap, KgeSlice string, KgeBuffer buffer)
{
  const KgeAdopted adopted = { string.data, buffer.data, buffer.capacity };
  KgeBlob *blob = kge_blob_new (heap, KGE_SLICE (&adopted, sizeof adopted));

  blob->length = string.length;
  kge_heap_recount (heap, adopted.size);
  return blob;
}

/* @blob, unless it is NULL, has adopted nothing. */
static KgeBlob *
try_resize (KgeHeap *heap, KgeBlob *blob, gsize capacity)
{
  gsize size = kge_heap_round (sizeof *blob + capacity);
  gsize length = blob != NULL ? blob->length : 0;

  if (size >= LARGE_BLOB
      && !kge_heap_has_room (heap, size - (blob != NULL ? MIN (blob->capacity, size) : 0)))
    return NULL;
  blob = kge_heap_try_resize (heap, blob, blob != NULL ? sizeof *blob + blob->capacity : 0, size);
  if (blob != NULL)
    *blob = (KgeBlob){ length, size - sizeof *blob };
  return blob;
}

KgeBlob *
kge_blob_try_grow (KgeHeap *heap, KgeBlob *blob, gsize capacity)
{
  KgeBlob *grown;

  if (blob == NULL || kge_blob_adopted (blob) == NULL)
    return try_resize (heap, blob, capacity);
  if ((grown = try_resize (heap, NULL, capacity)) == NULL)
    return NULL;
  memcpy (grown->data, kge_blob_string (blob).data, blob->length);
  grown->length = blob->length;
  kge_blob_free (heap, blob);
  return grown;
}

void
kge_blob_free (KgeHeap *heap, KgeBlob *blob)
{
  const KgeAdopted *adopted = kge_blob_adopted (blob);

  if (adopted != NULL)
    kge_heap_disown (heap, adopted->block, adopted->size);
  kge_heap_free (heap, blob, sizeof *blob + blob->capacity);
}

gsize
kge_blob_memory (const KgeBlob *blob)
{
  const KgeAdopted *adopted = kge_blob_adopted (blob);

  return sizeof *blob + blob->capacity + (adopted != NULL ? adopted->size : 0);
}
