/* The quick ways of reading and writing scores and sums, against the C library's. */

#include "base/number.h"
#include "model.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double
pick_double (void)
{
  double number = chance (5) ? 1 : g_test_rand_double_range (-1, 1);

  return chance (30) ? round (number * 1e6) / pow (10, pick (12))
                     : ldexp (number, (int) pick (130) - 60);
}

static int
count_digits (const char *text)
{
  const char *first = text + strcspn (text, "123456789");
  int count = 0;

  for (int seen = 0; *first != '\0' && *first != 'e'; first++)
    {
      seen += *first != '.';
      count = *first > '0' ? seen : count;
    }
  return count;
}

static void
test_score_is_shortest (void)
{
  for (int i = 0; i < 50000; i++)
    {
      double number = pick_double ();
      KgeSlice slice = KGE_DOUBLE_TEXT (number);
      g_autofree char *text = g_strndup (slice.data, slice.length);
      g_autofree char *shorter = g_strdup_printf ("%.*e", MAX (count_digits (text) - 2, 0), number);
      double parsed;

      g_assert_cmpfloat (strtod (text, NULL), ==, number);
      g_assert_true (kge_parse_double (slice, &parsed));
      g_assert_cmpfloat (parsed, ==, number);
      if (count_digits (text) > 1 && fabs (number) < 0x1p53)
        g_assert_cmpfloat (strtod (shorter, NULL), !=, number);
    }
}

static void
test_sum_has_seventeen_decimals (void)
{
  char room[KGE_LONG_DOUBLE_SIZE];

  for (int i = 0; i < 50000; i++)
    {
      g_autofree char *text = g_strdup_printf ("%.*f", (int) pick (18), pick_double ());
      char expected[KGE_LONG_DOUBLE_SIZE];
      long double number;
      int length;

      g_assert_true (kge_parse_long_double (kge_slice_of (text), &number));
      g_assert_true (number == strtold (text, NULL));
      number += pick_double ();
      for (length = snprintf (expected, sizeof expected, "%.17Lf", number);
           expected[length - 1] == '0';)
        length--;
      expected[length - (expected[length - 1] == '.')] = '\0';
      assert_text (kge_format_long_double (room, number),
                   g_str_equal (expected, "-0") ? "0" : expected);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/number/score-is-shortest", test_score_is_shortest);
  g_test_add_func ("/number/sum-has-seventeen-decimals", test_sum_has_seventeen_decimals);
  return g_test_run ();
}
