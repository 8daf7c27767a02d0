/* Sorting by 64-bit keys, by their digits instead of by comparisons. */

#pragma once

#include "base/slice.h"

typedef struct
{
  guint64 key;
  void *item;
} KgeKeyed;

/* A key in the order of the numbers, which are not NaN. */
static inline guint64
kge_order_of_double (double number)
{
  guint64 bits;

  number += 0.0; /* The two zeroes are one number. */
  memcpy (&bits, &number, sizeof bits);
  return bits >> 63 ? ~bits : bits | G_GUINT64_CONSTANT (1) << 63;
}

/* A key in the order of the strings' first eight bytes. */
static inline guint64
kge_order_of_bytes (KgeSlice bytes)
{
  char start[8] = { 0 };

  kge_copy (start, bytes.data, MIN (bytes.length, sizeof start));
  return GUINT64_FROM_BE (kge_load_64 (start));
}

/* Puts the first @wanted of @rows in their places; the rest follow in any order. @break_tie, which
 * may be NULL, compares two KgeKeyed with the same key. Rows that are still equal keep their order.
 */
void kge_sort_keyed (KgeKeyed *rows,
                     gsize count,
                     gsize wanted,
                     GCompareDataFunc break_tie,
                     void *user_data);
