#include "base/number.h"
#include "model.h"
#include "types/geo.h"

#include <math.h>

#define POINTS 1500

static KgePoint
pick_near (KgePoint centre, double degrees)
{
  double latitude = centre.latitude + g_test_rand_double_range (-degrees, degrees);
  double longitude = centre.longitude + g_test_rand_double_range (-degrees, degrees);

  return (KgePoint){ remainder (longitude, 360), CLAMP (latitude, -85.05112878, 85.05112878) };
}

static gboolean
contains (const KgeArea *area, KgePoint point)
{
  KgePoint abreast = { area->centre.longitude, point.latitude };

  if (!area->is_box)
    return kge_point_distance (area->centre, point) <= area->radius;
  return kge_point_distance (area->centre, abreast) <= area->height / 2
         && kge_point_distance (point, abreast) <= area->width / 2;
}

static gboolean
note_found (KgeScored scored, double distance, void *user_data)
{
  int *times_found = user_data;
  gint64 index;

  g_assert_true (kge_parse_integer (scored.member, &index));
  times_found[index]++;
  return TRUE;
}

static void
search_around (KgePoint middle, double degrees)
{
  KgeHeap *heap = kge_heap_new (1);
  KgeZset *zset = kge_zset_new (heap);
  KgePoint points[POINTS];

  for (int i = 0; i < POINTS; i++)
    {
      double score = kge_point_to_score (i == 0 ? middle : pick_near (middle, degrees));

      points[i] = kge_point_from_score (score);
      kge_zset_add (heap, &zset, DEFAULT_LIMITS, (KgeScored){ KGE_INTEGER_TEXT (i), score });
    }
  for (int round = 0; round < 12; round++)
    {
      double metres = degrees * 111000;
      KgeArea area = { round == 0 ? middle : pick_near (middle, degrees), chance (50),
                       g_test_rand_double () * metres, g_test_rand_double () * metres * 2,
                       g_test_rand_double () * metres * 2 };
      int times_found[POINTS] = { 0 };

      kge_geo_search (zset, &area, note_found, times_found);
      for (int i = 0; i < POINTS; i++)
        g_assert_cmpint (times_found[i], ==, contains (&area, points[i]));
    }
  destroy_with_heap (heap, KGE_TYPE_ZSET, zset);
}

/* Also at the edges of the map, across the date line and over the poles. */
static void
test_search_finds_each_once (void)
{
  static const KgePoint middles[] = { { 116.4, 39.9 },     { 0, 0 },   { 180, 10 },
                                      { -180, -60 },       { 30, 84 }, { -70, -85 },
                                      { 180, 85.05112878 } };
  static const double spans[] = { 0.0001, 0.05, 8, 60, 200 };

  for (guint i = 0; i < G_N_ELEMENTS (middles); i++)
    for (guint j = 0; j < G_N_ELEMENTS (spans); j++)
      search_around (middles[i], spans[j]);
}

static void
test_score_keeps_the_place (void)
{
  for (int i = 0; i < 1000; i++)
    {
      KgePoint point = pick_near ((KgePoint){ 0, 0 }, 180);

      g_assert_cmpfloat (
          kge_point_distance (point, kge_point_from_score (kge_point_to_score (point))), <, 0.34);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/geo/search-finds-each-once", test_search_finds_each_once);
  g_test_add_func ("/geo/score-keeps-the-place", test_score_keeps_the_place);
  return g_test_run ();
}
