/* Numbers as bytes, for the struct and cmsgpack libraries. */

#pragma once

#include "script/vm.h"

/* Bytes beyond the eighth are zero, or ignored when read. */
static inline void
kge_bytes_append (KgeBuffer *buffer, guint64 value, gsize size, gboolean big_endian)
{
  char *to = kge_buffer_reserve (buffer, size);

  if (to == NULL)
    return;
  for (gsize i = 0; i < size; i++, value >>= 8)
    to[big_endian ? size - 1 - i : i] = value;
  buffer->length += size;
}

static inline guint64
kge_bytes_read (const char *from, gsize size, gboolean big_endian)
{
  guint64 value = 0;

  for (gsize i = 0; i < size; i++)
    value = value << 8 | (guint8) from[big_endian ? i : size - 1 - i];
  return value;
}

static inline gint64
kge_bits_to_signed (guint64 bits, gsize size)
{
  guint64 sign = G_GUINT64_CONSTANT (1) << (MIN (size, 8) * 8 - 1);

  return (bits ^ sign) - sign;
}

/* @size is 4 for a float and 8 for a double. */
static inline guint64
kge_bits_of_real (double number, gsize size)
{
  float narrow = number;

  return size == 4 ? kge_load_32 (&narrow) : kge_load_64 (&number);
}

/* A NaN with chosen bits could pose as another of LuaJIT's values, but lua_pushnumber() gives every
 * NaN the same ones. */
static inline double
kge_bits_to_real (guint64 bits, gsize size)
{
  guint32 low = bits;
  double wide;
  float narrow;

  memcpy (&wide, &bits, sizeof wide);
  memcpy (&narrow, &low, sizeof narrow);
  return size == 4 ? narrow : wide;
}
