/* The layouts, with sizes in bytes, and numbers in little-endian order unless noted.
 *
 * Listpack: size (4), count (2), elements, 0xFF. An element ends with its own size, in 7-bit steps.
 *
 * Ziplist: size (4), offset of the last (4), count (2), elements, 0xFF. An element starts with the
 * size of the one before it, and its text's length is big-endian.
 *
 * Intset: width (4), count (4), members.
 *
 * Zipmap: count (1), fields and values, 0xFF. A value has a byte that counts padding after it. */

#include "persist/packed.h"

#define LONG_SIZE_MARK 0xFE
#define ZIPLIST_HEADER_SIZE 10

gboolean
kge_packed_damage (KgePackedReader *reader)
{
  reader->damaged = TRUE;
  reader->at = reader->end;
  return FALSE;
}

static inline const guint8 *
take (KgePackedReader *reader, guint64 size)
{
  const guint8 *start = reader->at;

  if (G_UNLIKELY (size > (gsize) (reader->end - start)))
    {
      kge_packed_damage (reader);
      return NULL;
    }
  reader->at += size;
  return start;
}

static inline guint64
take_unsigned (KgePackedReader *reader, gsize size)
{
  const guint8 *bytes = take (reader, size);

  return bytes != NULL ? kge_little_endian (bytes, size) : 0;
}

static inline gint64
take_signed (KgePackedReader *reader, gsize size)
{
  return kge_extend_sign (take_unsigned (reader, size), 8 * size);
}

static inline KgeSlice
take_text (KgePackedReader *reader, guint64 length)
{
  return KGE_SLICE (take (reader, length), length);
}

static void
open_list (KgePackedReader *reader, gsize header_size, gsize size)
{
  if (take_unsigned (reader, 4) != size)
    kge_packed_damage (reader);
  take (reader, header_size - 6);
  reader->expected = take_unsigned (reader, 2);
  if (reader->expected == G_MAXUINT16)
    reader->expected = -1;
}

void
kge_packed_open (KgePackedReader *reader, KgePackedKind kind, KgeSlice bytes)
{
  const guint8 *start = (const guint8 *) (bytes.length > 0 ? bytes.data : "");

  *reader = (KgePackedReader){ kind, start, start + bytes.length, .expected = -1 };
  if (kind == KGE_PACKED_INTSET)
    {
      reader->width = take_unsigned (reader, 4);
      reader->expected = take_unsigned (reader, 4);
      if (reader->width != 2 && reader->width != 4 && reader->width != 8)
        kge_packed_damage (reader);
      return;
    }

  if (bytes.length == 0 || reader->end[-1] != KGE_PACKED_END)
    kge_packed_damage (reader);
  else
    reader->end--;
  if (kind == KGE_PACKED_ZIPMAP)
    take (reader, 1);
  else
    open_list (reader, kind == KGE_PACKED_ZIPLIST ? ZIPLIST_HEADER_SIZE : KGE_LISTPACK_HEADER_SIZE,
               bytes.length);
}

/* RDB 10 puts a zero before the sizes 16,383, 2,097,151 and 268,435,455. Redis 8.8 and Valkey 9.1
 * leave it out, whatever the version of the file, so only the byte itself tells. */
static inline void
skip_trailer (KgePackedReader *reader, guint64 size)
{
  take (reader, kge_listpack_trailer_size (size) + (reader->at < reader->end && *reader->at == 0));
}

static void
read_listpack_element (KgePackedReader *reader, KgePackedElement *element)
{
  static const guint8 widths[] = { 2, 3, 4, 8 };
  const guint8 *start = reader->at;
  guint first = *reader->at++;

  if (first < 0x80)
    element->number = first;
  else if (first < 0xC0)
    element->text = take_text (reader, first & 0x3F);
  else if (first < 0xE0)
    element->number = kge_extend_sign ((first & 0x1F) << 8 | take_unsigned (reader, 1), 13);
  else if (first < 0xF0)
    element->text = take_text (reader, (first & 0x0F) << 8 | take_unsigned (reader, 1));
  else if (first == 0xF0)
    element->text = take_text (reader, take_unsigned (reader, 4));
  else if (first <= 0xF4)
    element->number = take_signed (reader, widths[first - 0xF1]);
  else
    kge_packed_damage (reader);
  skip_trailer (reader, reader->at - start);
}

static guint64
take_short_or_long_size (KgePackedReader *reader)
{
  guint64 size = take_unsigned (reader, 1);

  if (size == KGE_PACKED_END)
    kge_packed_damage (reader);
  return size == LONG_SIZE_MARK ? take_unsigned (reader, 4) : size;
}

static void
read_ziplist_element (KgePackedReader *reader, KgePackedElement *element)
{
  static const guint8 widths[] = { 2, 4, 8, 3 };
  guint first;

  take_short_or_long_size (reader);
  first = take_unsigned (reader, 1);
  if (first < 0x40)
    element->text = take_text (reader, first);
  else if (first < 0x80)
    element->text = take_text (reader, (first & 0x3F) << 8 | take_unsigned (reader, 1));
  else if (first < 0xC0)
    {
      guint32 length = take_unsigned (reader, 4);

      element->text = take_text (reader, GUINT32_SWAP_LE_BE (length));
    }
  else if ((first & 0x0F) == 0)
    element->number = take_signed (reader, widths[(first >> 4) - 0x0C]);
  else if (first == 0xFE)
    element->number = take_signed (reader, 1);
  else if (first > 0xF0 && first < 0xFE)
    element->number = first - 0xF1;
  else
    kge_packed_damage (reader);
}

static void
read_zipmap_element (KgePackedReader *reader, KgePackedElement *element)
{
  guint64 length = take_short_or_long_size (reader);
  guint64 padding = reader->count % 2 == 1 ? take_unsigned (reader, 1) : 0;

  element->text = take_text (reader, length);
  take (reader, padding);
}

gboolean
kge_packed_read_any (KgePackedReader *reader, KgePackedElement *element)
{
  if (reader->at == reader->end)
    return reader->expected >= 0 && reader->expected != reader->count ? kge_packed_damage (reader)
                                                                      : FALSE;

  element->text.data = NULL;
  if (reader->kind == KGE_PACKED_LISTPACK)
    read_listpack_element (reader, element);
  else if (reader->kind == KGE_PACKED_ZIPLIST)
    read_ziplist_element (reader, element);
  else if (reader->kind == KGE_PACKED_ZIPMAP)
    read_zipmap_element (reader, element);
  else
    element->number = take_signed (reader, reader->width);
  reader->count++;
  return !reader->damaged;
}
