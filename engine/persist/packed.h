/* The four packed layouts in which RDB files carry small collections. The input is untrusted. */

#pragma once

#include "base/buffer.h"
#include "base/number.h"

#define KGE_PACKED_END 0xFF
#define KGE_LISTPACK_HEADER_SIZE 6

typedef enum
{
  KGE_PACKED_LISTPACK,
  KGE_PACKED_ZIPLIST,
  KGE_PACKED_INTSET,
  KGE_PACKED_ZIPMAP,
} KgePackedKind;

typedef struct
{
  KgePackedKind kind;
  const guint8 *at;
  const guint8 *end;
  gssize expected; /* The number of elements that the header gives, or -1. */
  gssize count;
  guint width; /* Of an intset's members. */
  gboolean damaged;
} KgePackedReader;

typedef struct
{
  KgeSlice text; /* Its data is NULL for a number. */
  gint64 number;
  char digits[KGE_NUMBER_SIZE];
} KgePackedElement;

void kge_packed_open (KgePackedReader *reader, KgePackedKind kind, KgeSlice bytes);

/* Marks the reader as `damaged`, and returns FALSE. */
gboolean kge_packed_damage (KgePackedReader *reader);

/* For kge_packed_next(). */
gboolean kge_packed_read_any (KgePackedReader *reader, KgePackedElement *element);

/* Returns FALSE at the end, and also once the reader is `damaged`. Nearly all elements are a
 * listpack's with one byte of head, and one of trailer that gives their size. */
static inline gboolean
kge_packed_next (KgePackedReader *reader, KgePackedElement *element)
{
  const guint8 *at = reader->at;
  gsize left = reader->end - at;
  gsize size;

  if (reader->kind != KGE_PACKED_LISTPACK || left == 0 || *at >= 0xC0)
    return kge_packed_read_any (reader, element);
  size = *at < 0x80 ? 1 : 1 + (*at & 0x3F);
  if (size >= left || at[size] != size)
    return kge_packed_read_any (reader, element);
  element->text = KGE_SLICE (*at < 0x80 ? NULL : at + 1, size - 1);
  element->number = *at;
  reader->at += size + 1;
  reader->count++;
  return TRUE;
}

static inline KgeSlice
kge_packed_text (KgePackedElement *element)
{
  return element->text.data != NULL ? element->text
                                    : kge_format_integer (element->digits, element->number);
}

/* For an element that must be there; its absence damages the reader, which then gives "" and 0. */
static inline KgeSlice
kge_packed_next_text (KgePackedReader *reader, KgePackedElement *element)
{
  if (kge_packed_next (reader, element))
    return kge_packed_text (element);
  kge_packed_damage (reader);
  return KGE_LITERAL ("");
}

static inline gint64
kge_packed_next_number (KgePackedReader *reader)
{
  KgePackedElement element;

  if (kge_packed_next (reader, &element)
      && (element.text.data == NULL || kge_parse_integer (element.text, &element.number)))
    return element.number;
  kge_packed_damage (reader);
  return 0;
}

/* Reads @size bytes, least significant first. */
static inline guint64
kge_little_endian (const void *from, gsize size)
{
  guint64 word = 0;

  memcpy (&word, from, size);
  return GUINT64_FROM_LE (word);
}

/* The low @bits of @value, as a signed number. */
static inline gint64
kge_extend_sign (guint64 value, guint bits)
{
  return (gint64) (value << (64 - bits)) >> (64 - bits);
}

/* The fewest bytes in which a listpack's element can give its @size. */
static inline gsize
kge_listpack_trailer_size (guint64 size)
{
  return (g_bit_storage (size) + 6) / 7;
}
