/* Writes a listpack, the only one of the packed layouts (see packed.c) that is ever written. Each
 * function takes the place to write at and returns the next, which so stays in a register. */

#pragma once

#include "persist/packed.h"

/* The room that an element needs besides its text, counting what is written past its end. */
#define KGE_LISTPACK_ELEMENT_ROOM 16

/* Returns @to, or where it has moved to, with @room after it. Returns NULL if memory is short. */
static inline char *
kge_listpack_reserve (KgeBuffer *pack, char *to, gsize room)
{
  pack->length = to - pack->data;
  return G_LIKELY (pack->capacity - pack->length > room) ? to : kge_buffer_grow (pack, room);
}

/* Empties @pack, and leaves @room after the header. */
static inline char *
kge_listpack_begin (KgeBuffer *pack, gsize room)
{
  kge_buffer_reset (pack, 64 * 1024);
  if (kge_buffer_reserve (pack, KGE_LISTPACK_HEADER_SIZE + room) == NULL)
    return NULL;
  return pack->data + KGE_LISTPACK_HEADER_SIZE;
}

/* Needs one byte of room. */
static inline KgeSlice
kge_listpack_end (KgeBuffer *pack, char *to, gsize count)
{
  guint64 header;

  *to = (char) KGE_PACKED_END;
  pack->length = to + 1 - pack->data;
  header = GUINT64_TO_LE (pack->length | (guint64) MIN (count, G_MAXUINT16) << 32);
  memcpy (pack->data, &header, KGE_LISTPACK_HEADER_SIZE);
  return kge_buffer_slice (pack);
}

static inline char *
kge_listpack_put_fixed (char *to, guint64 bytes, gsize size)
{
  bytes = GUINT64_TO_LE (bytes);
  memcpy (to, &bytes, sizeof bytes);
  return to + size;
}

/* The sizes that are all ones get a zero first, as in RDB 10. */
static inline char *
kge_listpack_put_trailer (char *to, gsize size)
{
  gsize steps = G_LIKELY (size < 128) ? 1 : kge_listpack_trailer_size (size + 1);

  *to++ = size >> (7 * (steps - 1));
  while (--steps > 0)
    *to++ = (size >> (7 * (steps - 1))) | 0x80;
  return to;
}

static inline char *
kge_listpack_put_number (char *to, gint64 number)
{
  guint64 bits = number;
  char *end;

  /* Most are flags and counts. */
  if (G_LIKELY (bits < 128))
    return kge_listpack_put_fixed (to, bits | 1 << 8, 2);
  if (number == kge_extend_sign (bits, 13))
    end = kge_listpack_put_fixed (to, 0xC0 | ((bits >> 8) & 0x1F) | bits << 8, 2);
  else if (number == kge_extend_sign (bits, 16))
    end = kge_listpack_put_fixed (to, 0xF1 | bits << 8, 3);
  else if (number == kge_extend_sign (bits, 24))
    end = kge_listpack_put_fixed (to, 0xF2 | bits << 8, 4);
  else if (number == kge_extend_sign (bits, 32))
    end = kge_listpack_put_fixed (to, 0xF3 | bits << 8, 5);
  else
    end = kge_listpack_put_fixed (kge_listpack_put_fixed (to, 0xF4, 1), bits, 8);
  return kge_listpack_put_trailer (end, end - to);
}

static inline char *
kge_listpack_put_text (char *to, KgeSlice text)
{
  char *bytes;

  if (text.length < 64)
    bytes = kge_listpack_put_fixed (to, 0x80 | text.length, 1);
  else if (text.length < 4096)
    bytes = kge_listpack_put_fixed (to, 0xE0 | text.length >> 8 | text.length << 8, 2);
  else
    bytes = kge_listpack_put_fixed (to, 0xF0 | (guint64) text.length << 8, 5);
  kge_copy (bytes, text.data, text.length);
  return kge_listpack_put_trailer (bytes + text.length, bytes + text.length - to);
}
