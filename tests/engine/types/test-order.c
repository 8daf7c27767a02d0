#include "base/order.h"
#include "model.h"

static int
compare_parities (const void *a, const void *b, void *user_data)
{
  return GPOINTER_TO_INT (((const KgeKeyed *) a)->item) % 2
         - GPOINTER_TO_INT (((const KgeKeyed *) b)->item) % 2;
}

static int
compare_rows (const void *first, const void *second, void *breaks_ties)
{
  const KgeKeyed *a = first;
  const KgeKeyed *b = second;

  return a->key != b->key      ? a->key < b->key ? -1 : 1
         : breaks_ties != NULL ? compare_parities (a, b, NULL)
                               : 0;
}

static void
test_agrees_with_a_stable_sort (void)
{
  KgeRandom random = { g_test_rand_int () };

  for (int round = 0; round < 300; round++)
    {
      gsize count = 1 + pick (chance (50) ? 60 : 3000);
      gsize wanted = chance (50) ? count : pick (count);
      g_autofree KgeKeyed *rows = g_new (KgeKeyed, count);
      g_autofree KgeKeyed *expected = NULL;
      gboolean breaks_ties = chance (50);
      guint shift = pick (64);

      for (gsize i = 0; i < count; i++)
        rows[i] = (KgeKeyed){ kge_random_next (&random) >> (chance (95) ? shift : pick (64)),
                              GSIZE_TO_POINTER (i) };
      expected = g_memdup2 (rows, count * sizeof *rows);
      g_qsort_with_data (expected, count, sizeof *rows, compare_rows,
                         GINT_TO_POINTER (breaks_ties));
      kge_sort_keyed (rows, count, wanted, breaks_ties ? compare_parities : NULL, NULL);
      g_assert_cmpmem (rows, wanted * sizeof *rows, expected, wanted * sizeof *rows);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/order/agrees-with-a-stable-sort", test_agrees_with_a_stable_sort);
  return g_test_run ();
}
