/* Makes a pack from rows that come in order, without a search and a move for each. */

#pragma once

#include "base/buffer.h"
#include "types/pack.h"

/* All zeroes is one that has not begun. */
typedef struct
{
  KgeBuffer room; /* For the lengths, and then for the strings. */
  KgePackLimits limits;
  gsize rows;
  gsize count;
  char *strings;
  char *end;
} KgePackBuilder;

/* Starts a pack of up to `rows` rows, each of one or two strings. Returns FALSE if memory is short.
 */
gboolean kge_pack_builder_begin (KgePackBuilder *builder, KgePackLimits limits);
void kge_pack_builder_clear (KgePackBuilder *builder);

/* Whether there is a place for a row whose longest string has @length. Eight bytes always fit. */
static inline gboolean
kge_pack_builder_takes (const KgePackBuilder *builder, gsize length)
{
  return builder->rows < builder->limits.rows && length <= builder->limits.length;
}

static inline void
kge_pack_builder_add (KgePackBuilder *builder, const KgeSlice *row, guint width)
{
  for (guint i = 0; i < width; i++)
    {
      builder->room.data[builder->count++] = (char) row[i].length;
      kge_copy (builder->end, row[i].data, row[i].length);
      builder->end += row[i].length;
    }
  builder->rows++;
}

/* After the last string. As in a pack, the eight bytes before any string's end can be read. */
static inline KgePackCursor
kge_pack_builder_cursor (const KgePackBuilder *builder)
{
  return (KgePackCursor){ (const guint8 *) builder->room.data + builder->count, builder->end };
}

/* There must be a row. Returns NULL if two start with the same string. */
KgePack *kge_pack_builder_end (const KgePackBuilder *builder, KgeHeap *heap);
