#include "types/integers.h"

KgeIntegers *
kge_integers_new (KgeHeap *heap)
{
  KgeIntegers *integers = kge_heap_alloc (heap, sizeof *integers);

  *integers = (KgeIntegers){ KGE_LAYOUT_INTEGERS, 1, sizeof *integers };
  return integers;
}

gboolean
kge_integers_find (const KgeIntegers *integers, gint64 value, gsize *index)
{
  gsize left = kge_integers_count (integers);
  gsize low = 0;

  *index = 0;
  if (left == 0)
    return FALSE;
  for (; left > 1; left -= left / 2)
    low += kge_integers_get (integers, low + left / 2) <= value ? left / 2 : 0;
  *index = low + (kge_integers_get (integers, low) < value);
  return kge_integers_get (integers, low) == value;
}

static void
put (KgeIntegers *integers, guint shift, gsize index, gint64 value)
{
  void *bytes = integers->bytes;

  if (shift == 1)
    ((gint16 *) bytes)[index] = value;
  else if (shift == 2)
    ((gint32 *) bytes)[index] = value;
  else
    ((gint64 *) bytes)[index] = value;
}

static KgeIntegers *
resize (KgeHeap *heap, KgeIntegers *integers, gsize count, guint shift)
{
  gsize size = sizeof *integers + (count << shift);

  integers = kge_heap_resize (heap, integers, integers->size, size);
  integers->size = size;
  return integers;
}

KgeIntegers *
kge_integers_new_from (KgeHeap *heap, KgeSlice bytes, guint shift)
{
  gsize count = bytes.length >> shift;
  KgeIntegers *integers = resize (heap, kge_integers_new (heap), count, shift);
  gboolean is_rising = TRUE;

  integers->shift = shift;
  memcpy (integers->bytes, bytes.data, count << shift);
  for (gsize i = 1; i < count; i++)
    is_rising &= kge_integers_get (integers, i - 1) < kge_integers_get (integers, i);
  if (is_rising)
    return integers;
  kge_pack_free (heap, (KgePack *) integers);
  return NULL;
}

KgeIntegers *
kge_integers_insert (KgeHeap *heap, KgeIntegers *integers, gsize index, gint64 value)
{
  guint needed = value == (gint16) value ? 1 : value == (gint32) value ? 2 : 3;
  guint shift = MAX (needed, integers->shift);
  gsize count = kge_integers_count (integers);

  integers = resize (heap, integers, count + 1, shift);
  /* Widening from the end overwrites only what has been read. */
  if (shift > integers->shift)
    for (gsize i = count; i-- > 0;)
      put (integers, shift, i, kge_integers_get (integers, i));
  integers->shift = shift;
  memmove (integers->bytes + ((index + 1) << shift), integers->bytes + (index << shift),
           (count - index) << shift);
  put (integers, shift, index, value);
  return integers;
}

KgeIntegers *
kge_integers_remove (KgeHeap *heap, KgeIntegers *integers, gsize index)
{
  gsize count = kge_integers_count (integers) - 1;
  guint shift = integers->shift;

  memmove (integers->bytes + (index << shift), integers->bytes + ((index + 1) << shift),
           (count - index) << shift);
  return resize (heap, integers, count, shift);
}

KgeIntegers *
kge_integers_merge (KgeHeap *heap,
                    const KgeIntegers *first,
                    const KgeIntegers *second,
                    KgeKeep keep)
{
  gsize first_count = kge_integers_count (first);
  gsize second_count = kge_integers_count (second);
  guint shift = MAX (first->shift, second->shift);
  KgeIntegers *result = resize (heap, kge_integers_new (heap), first_count + second_count, shift);
  gsize i = 0, j = 0, count = 0;

  /* Which of the two is smaller cannot be predicted, so every step writes and none branches. */
  while (i < first_count && j < second_count)
    {
      gint64 a = kge_integers_get (first, i);
      gint64 b = kge_integers_get (second, j);

      put (result, shift, count, MIN (a, b));
      count += keep >> ((a >= b) + (a == b)) & 1;
      i += a <= b;
      j += a >= b;
    }
  while (i < first_count && keep & KGE_KEEP_FIRST_ONLY)
    put (result, shift, count++, kge_integers_get (first, i++));
  while (j < second_count && keep & KGE_KEEP_SECOND_ONLY)
    put (result, shift, count++, kge_integers_get (second, j++));
  result->shift = shift;
  return resize (heap, result, count, shift);
}
