/* Durations, scores and ranges as people type them. */

#include "kg-geo.h"
#include "kg-range.h"
#include "test-values.h"

static void
test_durations (void)
{
  static const struct
  {
    const char *text;
    gint64 milliseconds; /* 0 if it is refused. */
  } cases[] = {
    { "90", 90000 },
    { " 1H 30m ", 5400000 },
    { "1.5h", 5400000 },
    { "2 days", 172800000 },
    { "250ms", 250 },
    { "1:30:00", 5400000 },
    { "３０分钟", 1800000 },
    { "3,600", 3600000 },
    { "0" },
    { "-5" },
    { "1h 30" },
    { "1,5h" },
    { "soon" },
    { "2001-01-01" },
    { "99999999999999999999" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      gint64 milliseconds = 0;

      kg_duration_parse (cases[i].text, &milliseconds, &error);
      g_assert_cmpint (milliseconds, ==, cases[i].milliseconds);
      g_assert_true ((error != NULL) == (milliseconds == 0));
    }
}

static void
test_scores_read_back (void)
{
  static const char *const scores[] = { "0.1",
                                        "-inf",
                                        "1e+20",
                                        "1896112800",
                                        "1896112800123",
                                        "1896112800.5",
                                        "1896112800123000",
                                        "7368343767605248" };

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (scores); i++)
    {
      KgScoreStyle style = i % 2 == 0 ? KG_SCORE_NUMBER : KG_SCORE_TIME;
      GBytes *score = test_bytes (scores[i / 2]);
      g_autofree char *text = kg_score_describe (score, style);
      g_autoptr (GBytes) read = kg_score_read (text, style, score, NULL);

      g_assert_true (kg_bytes_equal (read, score));
    }
  g_assert_null (kg_score_parse ("1,5", 0, NULL));
  g_assert_null (kg_score_parse ("nan", 0, NULL));
  g_assert_null (kg_score_parse ("1e999", 0, NULL));
}

static void
test_finer_times (void)
{
  g_autofree char *expected = kg_time_format (1799144087981, TRUE);
  g_autofree char *micro = kg_score_describe (test_bytes ("1799144087981999"), KG_SCORE_TIME);
  g_autofree char *bull = kg_score_describe (test_bytes ("7369294184374271"), KG_SCORE_TIME);
  double now = g_get_real_time ();
  g_auto (KgQuery) query = { 0 };

  g_assert_cmpstr (micro, ==, expected);
  g_assert_cmpstr (bull, ==, expected);
  g_assert_true (kg_score_is_likely_time (now));
  g_assert_true (kg_score_is_likely_time (now / 1000 * 4096));
  g_assert_false (kg_score_is_likely_time (now * 1.5));

  g_assert_true (kg_range_read_scores (&query, bull, bull, test_bytes ("7369294184374271"), NULL));
  g_assert_cmpstr (query.min, ==, "7369294184370176");
  g_assert_cmpstr (query.max, ==, "7369294184374271");
}

static void
test_open_ends (void)
{
  g_auto (KgQuery) scores = { 0 };
  g_auto (KgQuery) days = { 0 };
  g_auto (KgQuery) bare = { 0 };

  g_assert_true (kg_range_read_scores (&scores, "（9", "( 1", NULL, NULL));
  g_assert_cmpstr (scores.min, ==, "(1");
  g_assert_cmpstr (scores.max, ==, "(9");
  g_assert_true (kg_range_read_scores (&days, "(2030-01-15", "(2030-01-17", NULL, NULL));
  g_assert_cmpint (g_ascii_strtoll (days.max + 1, NULL, 10)
                       - g_ascii_strtoll (days.min + 1, NULL, 10),
                   ==, 86400001);
  g_assert_false (kg_range_read_scores (&bare, "(", "", NULL, NULL));
}

static void
test_ranges (void)
{
  g_auto (KgQuery) day = { 0 };
  g_auto (KgQuery) scores = { 0 };
  KgQuery items = { .reverse = TRUE };

  g_assert_true (kg_range_read_ids (&day, "2030-01-15", "2030-01-15", NULL));
  g_assert_cmpint (g_ascii_strtoll (day.max, NULL, 10) - g_ascii_strtoll (day.min, NULL, 10), ==,
                   86399999);
  g_assert_true (kg_range_read_scores (&scores, "9", "1", NULL, NULL));
  g_assert_cmpstr (scores.min, ==, "1");
  g_assert_true (kg_range_read_indexes (&items, "1,000", "-2", 5000, NULL));
  g_assert_cmpint (items.first, ==, 1);
  g_assert_cmpint (items.count, ==, 3999);
  g_assert_false (kg_range_read_ranks (&items, "5", "2", NULL));
}

static void
test_positions (void)
{
  KgPosition position;
  double metres;

  g_assert_true (kg_geo_parse ("116.4，39.9", &position, NULL));
  g_assert_false (kg_geo_parse ("39.9, 116.4", &position, NULL));
  g_assert_true (kg_distance_parse ("1.5 KM", &metres, NULL));
  g_assert_cmpfloat (metres, ==, 1500);
  g_assert_false (kg_distance_parse ("5", &metres, NULL));
}

void
test_add_typing_tests (void)
{
  test_values_add ("/typing/durations", test_durations);
  test_values_add ("/typing/scores", test_scores_read_back);
  test_values_add ("/typing/finer-times", test_finer_times);
  test_values_add ("/typing/open-ends", test_open_ends);
  test_values_add ("/typing/ranges", test_ranges);
  test_values_add ("/typing/positions", test_positions);
}
