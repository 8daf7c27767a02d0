/* Strings as runs of bits. Bit 0 is the top bit of the first byte. */

#pragma once

#include "base/slice.h"

typedef enum
{
  KGE_BITS_AND,
  KGE_BITS_OR,
  KGE_BITS_XOR,
  KGE_BITS_NOT,
  KGE_BITS_ONE,   /* In exactly one source. */
  KGE_BITS_DIFF,  /* In the first, and in none of the others. */
  KGE_BITS_DIFF1, /* In any of the others, and not in the first. */
  KGE_BITS_ANDOR, /* In the first, and in any of the others. */
} KgeBitOperation;

/* @width is from 1 to 64. Bits past the end read as zeroes; those to be written must exist. */
guint64 kge_bits_get (KgeSlice string, guint64 offset, guint width);
void kge_bits_set (char *string, guint64 offset, guint width, guint64 value);

/* Both take the bits from @first to @last, which exist. Finding returns -1 if @bit is not there. */
guint64 kge_bits_count (const char *string, guint64 first, guint64 last);
gint64 kge_bits_find (const char *string, guint64 first, guint64 last, gboolean bit);

/* Fills @length bytes at @result, which overlaps no source. Short sources go on with zeroes. */
void kge_bits_combine (char *result,
                       gsize length,
                       KgeBitOperation operation,
                       const KgeSlice *sources,
                       int count);
