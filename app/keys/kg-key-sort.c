/* Each name is abridged to a number, past the start that it shares with the others, and the numbers
 * are sorted by radix. Names with equal numbers go round again, further along. */

#include "kg-key-sort.h"

#include "kg-bulky.h"

#include <string.h>

/* For fewer than this, plain comparing is quicker. */
#define FEW 24
#define MAX_ROUNDS 32
#define PREFETCH_DISTANCE 8

typedef struct
{
  guint64 number;
  const KgKeyName *const *item;
} Entry;

static int
compare_cb (gconstpointer a, gconstpointer b, gpointer unused)
{
  return kg_key_name_compare (*((const Entry *) a)->item, *((const Entry *) b)->item);
}

static void
insert_by_number (Entry *entries, gsize count)
{
  for (gsize i = 1; i < count; i++)
    {
      Entry moved = entries[i];
      gsize place = i;

      for (; place > 0 && entries[place - 1].number > moved.number; place--)
        entries[place] = entries[place - 1];
      entries[place] = moved;
    }
}

/* By the eight highest bits in which the numbers differ, and then each part in the same way. */
static void
sort_by_number (Entry *entries, Entry *spare, gsize count)
{
  guint ends[256] = { 0 };
  guint64 varying = 0;
  int shift;

  for (gsize i = 1; i < count; i++)
    varying |= entries[i].number ^ entries[0].number;
  if (varying == 0)
    return;
  shift = MAX (56 - __builtin_clzll (varying), 0);

  for (gsize i = 0; i < count; i++)
    ends[(guint8) (entries[i].number >> shift)]++;
  for (guint part = 0, total = 0; part < 256; part++)
    {
      total += ends[part];
      ends[part] = total - ends[part];
    }
  for (gsize i = 0; i < count; i++)
    spare[ends[(guint8) (entries[i].number >> shift)]++] = entries[i];
  memcpy (entries, spare, count * sizeof *entries);

  for (guint part = 0, first = 0; part < 256; first = ends[part++])
    if (ends[part] - first < FEW)
      insert_by_number (entries + first, ends[part] - first);
    else
      sort_by_number (entries + first, spare, ends[part] - first);
}

static inline const KgKeyName *
walk (const Entry *entries, gsize index, gsize count, gsize offset)
{
  if (index + PREFETCH_DISTANCE < count)
    __builtin_prefetch ((const char *) *entries[index + PREFETCH_DISTANCE].item + offset);
  return *entries[index].item;
}

/* @known is how much the names were found to share in the last round. */
static void
sort_by_name (Entry *entries, Entry *spare, gsize count, gssize known, guint round)
{
  gsize shared = G_MAXINT;

  for (gsize i = 1; i < count && count >= FEW && (gssize) shared > known; i++)
    shared = kg_key_name_count_shared (*entries[0].item, walk (entries, i, count, 0), shared);
  if (count < FEW || (gssize) shared <= known || round == MAX_ROUNDS)
    {
      g_qsort_with_data (entries, (int) count, sizeof *entries, compare_cb, NULL);
      return;
    }

  for (gsize i = 0; i < count; i++)
    entries[i].number = kg_key_name_abridge (walk (entries, i, count, shared), shared);
  sort_by_number (entries, spare, count);
  for (gsize first = 0, end = 1; first < count; first = end++)
    {
      while (end < count && entries[end].number == entries[first].number)
        end++;
      if (end - first > 1)
        sort_by_name (entries + first, spare, end - first, (gssize) shared, round + 1);
    }
}

void
kg_key_sort (gpointer items, guint count, gsize size)
{
  gsize room = count * (sizeof (Entry) + MAX (size, sizeof (Entry)));
  Entry *entries;
  char *spare;

  if (count == 0)
    return;
  entries = g_malloc (room);
  spare = (char *) (entries + count);
  for (gsize i = 0; i < count; i++)
    entries[i].item = (gpointer) ((char *) items + i * size);
  sort_by_name (entries, (Entry *) spare, count, -1, 0);
  for (gsize i = 0; i < count; i++)
    memcpy (spare + i * size, entries[i].item, size);
  memcpy (items, spare, count * size);
  kg_free_bulky_block (entries, room);
}
