/* For tests that put a collection and a plain model of it through the same random steps. */

#pragma once

#include "types/pack.h"
#include "types/type.h"

#define DEFAULT_LIMITS ((KgePackLimits){ 128, 64, 512 })

static inline gsize
pick (gsize limit)
{
  return g_test_rand_int_range (0, limit);
}

static inline gboolean
chance (int percent)
{
  return g_test_rand_int_range (0, 100) < percent;
}

static inline void
assert_text (KgeSlice actual, const char *expected)
{
  g_assert_cmpmem (actual.length > 0 ? actual.data : "", actual.length, expected,
                   strlen (expected));
}

/* One of about @variety strings. With @long_ones, a few lie around the sizes at which layouts
 * change. */
static inline char *
pick_text (gsize variety, gboolean long_ones)
{
  static const int widths[] = { 63, 64, 65, 254, 255, 256, 1000, 4060, 4090, 9000 };
  gsize number = pick (variety);

  if (number == 0)
    return g_strdup ("");
  if (long_ones && number % 16 == 1)
    return g_strdup_printf ("%*zu", widths[number / 16 % G_N_ELEMENTS (widths)], number);
  return g_strdup_printf ("m%zu", number);
}

/* Checks that @value accounts for all of the heap and that, freed in slices, it leaves nothing. */
static inline void
destroy_with_heap (KgeHeap *heap, KgeType type, void *value)
{
  g_assert_cmpuint (kge_type_info (type)->memory (value, 0), ==, kge_heap_used (heap));
  while (!kge_type_info (type)->destroy (heap, value, 50))
    ;
  g_assert_cmpuint (kge_heap_used (heap), ==, 0);
  kge_heap_destroy (heap);
}

/* Replaces @value by its copy. */
static inline void *
recopy (KgeHeap *heap, KgeType type, void *value)
{
  void *copy = kge_type_info (type)->copy (heap, value);

  g_assert_true (kge_type_info (type)->destroy (heap, value, G_MAXSIZE));
  return copy;
}
