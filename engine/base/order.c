#include "base/order.h"

#define DIGIT_BITS 8
#define FEW_ROWS 24

typedef struct
{
  const KgeKeyed *unwanted; /* The first row whose place does not matter. */
  KgeKeyed *scratch;
  GCompareDataFunc break_tie;
  void *user_data;
} Sorting;

static inline gboolean
follows (const Sorting *sorting, const KgeKeyed *a, const KgeKeyed *b)
{
  return a->key > b->key
         || (a->key == b->key && sorting->break_tie != NULL
             && sorting->break_tie (a, b, sorting->user_data) > 0);
}

static void
sort_few (const Sorting *sorting, KgeKeyed *rows, gsize count)
{
  for (gsize i = 1; i < count; i++)
    {
      KgeKeyed row = rows[i];
      gsize at = i;

      for (; at > 0 && follows (sorting, &rows[at - 1], &row); at--)
        rows[at] = rows[at - 1];
      rows[at] = row;
    }
}

/* Deals the rows out by the top digit of their distance from the least key, and sorts each pile. */
static void
sort_many (const Sorting *sorting, KgeKeyed *rows, gsize count)
{
  gsize ends[(1 << DIGIT_BITS) + 1] = { 0 };
  guint64 least = G_MAXUINT64;
  guint64 most = 0;
  guint piles, shift;

  for (gsize i = 0; i < count; i++)
    {
      least = MIN (least, rows[i].key);
      most = MAX (most, rows[i].key);
    }
  if (least == most)
    {
      if (sorting->break_tie != NULL)
        g_qsort_with_data (rows, count, sizeof *rows, sorting->break_tie, sorting->user_data);
      return;
    }

  shift =
      MAX (64 - __builtin_clzll (most - least) - (int) MIN (g_bit_storage (count), DIGIT_BITS), 0);
  piles = ((most - least) >> shift) + 1;
  for (gsize i = 0; i < count; i++)
    ends[((rows[i].key - least) >> shift) + 1]++;
  for (guint pile = 1; pile < piles; pile++)
    ends[pile] += ends[pile - 1];
  for (gsize i = 0; i < count; i++)
    sorting->scratch[ends[(rows[i].key - least) >> shift]++] = rows[i];
  memcpy (rows, sorting->scratch, count * sizeof *rows);

  for (gsize pile = 0, start = 0; pile < piles && rows + start < sorting->unwanted;
       start = ends[pile++])
    if (ends[pile] - start > FEW_ROWS)
      sort_many (sorting, rows + start, ends[pile] - start);
    else
      sort_few (sorting, rows + start, ends[pile] - start);
}

void
kge_sort_keyed (KgeKeyed *rows,
                gsize count,
                gsize wanted,
                GCompareDataFunc break_tie,
                void *user_data)
{
  g_autofree KgeKeyed *scratch = count > FEW_ROWS ? g_new (KgeKeyed, count) : NULL;
  Sorting sorting = { NULL, scratch, break_tie, user_data };

  if (count <= FEW_ROWS)
    sort_few (&sorting, rows, count);
  else
    {
      sorting.unwanted = rows + MIN (wanted, count);
      sort_many (&sorting, rows, count);
    }
}
