/* Writes RDB's numbers and strings. */

#pragma once

#include "base/buffer.h"
#include "persist/rdb.h"

/* A little-endian number of @size bytes. */
static inline void
kge_rdb_put_fixed (KgeBuffer *output, guint64 number, gsize size)
{
  guint64 word = GUINT64_TO_LE (number);
  char *to = kge_buffer_reserve (output, sizeof word);

  if (G_UNLIKELY (to == NULL))
    return;
  memcpy (to, &word, sizeof word);
  output->length += size;
}

static inline void
kge_rdb_put_byte (KgeBuffer *output, guint byte)
{
  kge_rdb_put_fixed (output, byte, 1);
}

static inline void
kge_rdb_put_length (KgeBuffer *output, guint64 length)
{
  if (length < KGE_RDB_LENGTH_14)
    kge_rdb_put_byte (output, length);
  else if (length < 1 << 14)
    kge_rdb_put_fixed (output, KGE_RDB_LENGTH_14 | length >> 8 | length << 8, 2);
  else if (length <= G_MAXUINT32)
    kge_rdb_put_fixed (output, KGE_RDB_LENGTH_32 | GUINT64_SWAP_LE_BE (length) >> 24, 5);
  else
    {
      kge_rdb_put_byte (output, KGE_RDB_LENGTH_64);
      kge_rdb_put_fixed (output, GUINT64_SWAP_LE_BE (length), 8);
    }
}

static inline void
kge_rdb_put_string (KgeBuffer *output, KgeSlice string)
{
  char *to =
      string.length < KGE_RDB_LENGTH_14 ? kge_buffer_reserve (output, 1 + string.length) : NULL;

  if (G_UNLIKELY (to == NULL))
    {
      kge_rdb_put_length (output, string.length);
      kge_buffer_append (output, string);
      return;
    }
  output->length += 1 + string.length;
  *to = (char) string.length;
  kge_copy (to + 1, string.data, string.length);
}
