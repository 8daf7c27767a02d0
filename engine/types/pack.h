/* A short sequence of short strings in one block, which small hashes, sets and sorted sets are:
 *
 *   header (8) | one length byte for each string | the strings
 *
 * With the lengths apart, a search adds them up without waiting on the strings, reads only strings
 * of the right length, and can run backwards. */

#pragma once

#include "base/heap.h"
#include "base/slice.h"

#define KGE_PACK_MAX_LENGTH 255
#define KGE_PACK_MAX_ROWS 8192

/* The first byte of every hash, set and sorted set. */
typedef enum
{
  KGE_LAYOUT_PACK,
  KGE_LAYOUT_INTEGERS,
  KGE_LAYOUT_LARGE,
} KgeLayout;

/* Past these a collection takes its large layout, for good. See keyspace/limits.h. */
typedef struct
{
  guint16 rows;
  guint16 length;
  guint32 integers; /* For a set of nothing but integers. */
} KgePackLimits;

typedef struct
{
  guint8 layout;
  guint16 count;
  guint32 size; /* Of the whole block. */
  guint8 lengths[];
} KgePack;

/* A position before a string, or at the end. */
typedef struct
{
  const guint8 *length;
  const char *data;
} KgePackCursor;

static inline KgeLayout
kge_layout_of (const void *collection)
{
  return *(const guint8 *) collection;
}

KgePack *kge_pack_new (KgeHeap *heap);
KgePack *kge_pack_copy (KgeHeap *heap, const KgePack *pack);
void kge_pack_free (KgeHeap *heap, KgePack *pack);

static inline KgePackCursor
kge_pack_start (const KgePack *pack)
{
  return (KgePackCursor){ pack->lengths, (const char *) pack->lengths + pack->count };
}

static inline gsize
kge_pack_index (const KgePack *pack, KgePackCursor cursor)
{
  return cursor.length - pack->lengths;
}

static inline KgeSlice
kge_pack_next (KgePackCursor *cursor)
{
  KgeSlice string = KGE_SLICE (cursor->data, *cursor->length++);

  cursor->data += string.length;
  return string;
}

static inline KgeSlice
kge_pack_previous (KgePackCursor *cursor)
{
  gsize length = *--cursor->length;

  cursor->data -= length;
  return KGE_SLICE (cursor->data, length);
}

KgePackCursor kge_pack_seek (const KgePack *pack, gsize index);

/* Looks for @wanted at the start of each row of @width strings, which is 1 or 2. Leaves @cursor
 * before that row, or at the end. */
static inline gboolean
kge_pack_find (const KgePack *pack, guint width, KgeSlice wanted, KgePackCursor *cursor)
{
  const guint8 *length = pack->lengths;
  const guint8 *end = length + pack->count;
  const char *data = (const char *) end;
  /* Names mostly differ at their end. An empty one reads the byte before it instead. */
  char last = wanted.length > 0 ? wanted.data[wanted.length - 1] : 0;

  for (; length < end; data += length[0] + (width == 2 ? length[1] : 0), length += width)
    if (((data[(gssize) *length - 1] == last) | (wanted.length == 0)) & (*length == wanted.length)
        && kge_slice_equal (KGE_SLICE (data, *length), wanted))
      break;
  *cursor = (KgePackCursor){ length, data };
  return length < end;
}

/* Replaces the @removed strings after @cursor by @added others, which must lie outside the pack.
 * Returns the pack, which may have moved. */
KgePack *kge_pack_splice (KgeHeap *heap,
                          KgePack *pack,
                          KgePackCursor cursor,
                          gsize removed,
                          const KgeSlice *strings,
                          gsize added);
