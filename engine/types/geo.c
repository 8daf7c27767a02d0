#include "types/geo.h"

#include <math.h>

#define GRID_BITS 26
#define GRID_SIZE (1 << GRID_BITS)
#define MOST_LONGITUDE 180.0
#define MOST_LATITUDE 85.05112878
#define EARTH_RADIUS 6372797.560856
#define HALF_EQUATOR 20037726.37
#define RADIANS (G_PI / 180.0)

/* A square with more members than this is cut up, so that less is read outside the area. */
#define MOST_TO_SIFT 64

/* Moves bit n to bit 2n. */
static inline guint64
spread (guint32 index)
{
  guint64 bits = index;

  bits = (bits | bits << 16) & 0x0000FFFF0000FFFFu;
  bits = (bits | bits << 8) & 0x00FF00FF00FF00FFu;
  bits = (bits | bits << 4) & 0x0F0F0F0F0F0F0F0Fu;
  bits = (bits | bits << 2) & 0x3333333333333333u;
  return (bits | bits << 1) & 0x5555555555555555u;
}

static inline guint32
gather (guint64 bits)
{
  bits &= 0x5555555555555555u;
  bits = (bits | bits >> 1) & 0x3333333333333333u;
  bits = (bits | bits >> 2) & 0x0F0F0F0F0F0F0F0Fu;
  bits = (bits | bits >> 4) & 0x00FF00FF00FF00FFu;
  bits = (bits | bits >> 8) & 0x0000FFFF0000FFFFu;
  return bits | bits >> 16;
}

static inline guint64
interleave (guint32 column, guint32 row)
{
  return spread (column) << 1 | spread (row);
}

/* The very edge, @most itself, gets an index one past the grid. */
static inline gint64
index_of (double degrees, double most)
{
  return floor ((degrees + most) / (2 * most) * GRID_SIZE);
}

static inline double
middle_of (guint32 index, double most)
{
  double low = -most + (double) index / GRID_SIZE * (2 * most);
  double high = -most + (index + 1.0) / GRID_SIZE * (2 * most);

  return MIN ((low + high) / 2, most);
}

gboolean
kge_point_is_valid (KgePoint point)
{
  return fabs (point.longitude) <= MOST_LONGITUDE && fabs (point.latitude) <= MOST_LATITUDE;
}

double
kge_point_to_score (KgePoint point)
{
  return interleave (index_of (point.longitude, MOST_LONGITUDE),
                     index_of (point.latitude, MOST_LATITUDE));
}

guint64
kge_score_bits (double score)
{
  return fabs (score) < 0x1p63 ? (guint64) (gint64) score : 0;
}

KgePoint
kge_point_from_score (double score)
{
  guint64 bits = kge_score_bits (score);

  return (KgePoint){ middle_of (gather (bits >> 1), MOST_LONGITUDE),
                     middle_of (gather (bits), MOST_LATITUDE) };
}

static inline double
north_south_distance (KgePoint from, KgePoint to)
{
  return EARTH_RADIUS * fabs (to.latitude * RADIANS - from.latitude * RADIANS);
}

/* The haversine formula. */
static inline double
distance_given (KgePoint from, double cosine_from, KgePoint to)
{
  double across = sin ((to.longitude * RADIANS - from.longitude * RADIANS) / 2);
  double up;

  if (across == 0)
    return north_south_distance (from, to);
  up = sin ((to.latitude * RADIANS - from.latitude * RADIANS) / 2);
  return 2 * EARTH_RADIUS
         * asin (sqrt (
             fmin (up * up + cosine_from * cos (to.latitude * RADIANS) * across * across, 1)));
}

double
kge_point_distance (KgePoint from, KgePoint to)
{
  return distance_given (from, cos (from.latitude * RADIANS), to);
}

KgeSlice
kge_point_geohash (KgePoint point, char room[11])
{
  guint64 bits =
      interleave (index_of (point.longitude, MOST_LONGITUDE), index_of (point.latitude, 90));

  for (int i = 0; i < 10; i++)
    room[i] = "0123456789bcdefghjkmnpqrstuvwxyz"[bits >> (2 * GRID_BITS - 5 * (i + 1)) & 31];
  room[10] = '0';
  return KGE_SLICE (room, 11);
}

typedef struct
{
  const KgeZset *zset;
  const KgeArea *area;
  KgeFoundFunc found;
  void *user_data;
  gboolean stopped;
  double cosine;

  /* The cells around the area, inclusive. Columns run past the grid where it wraps round. */
  gint64 west, east, south, north;
} Search;

static double
half_width_in_degrees (const KgeArea *area, double half_height)
{
  double farthest = MIN (fabs (area->centre.latitude) + half_height, 90);
  double angle = area->is_box ? area->width / 4 / EARTH_RADIUS : area->radius / EARTH_RADIUS;
  double sine = sin (angle) / cos ((area->is_box ? farthest : area->centre.latitude) * RADIANS);

  if (angle >= G_PI / 2 || sine >= 1 || farthest == 90)
    return 180;
  return asin (sine) / RADIANS * (area->is_box ? 2 : 1);
}

static void
find_bounds (Search *search)
{
  const KgeArea *area = search->area;
  double up = MIN ((area->is_box ? area->height / 2 : area->radius) / EARTH_RADIUS / RADIANS, 180);
  double across = half_width_in_degrees (area, up);

  search->south = MAX (index_of (area->centre.latitude - up, MOST_LATITUDE) - 1, 0);
  search->north = MIN (index_of (area->centre.latitude + up, MOST_LATITUDE) + 1, GRID_SIZE);
  search->west = index_of (area->centre.longitude - across, MOST_LONGITUDE) - 1;
  search->east = index_of (area->centre.longitude + across, MOST_LONGITUDE) + 1;
}

/* Whether the square of @size cells from this corner on reaches into the bounds. */
static inline gboolean
overlaps (const Search *search, gint64 column, gint64 row, gint64 size)
{
  gint64 past_west = (column + size - 1 - search->west) & (GRID_SIZE - 1);

  return row <= search->north && row + size > search->south
         && past_west < search->east - search->west + size;
}

static void
sift (KgeSlice member, double score, void *user_data)
{
  Search *search = user_data;
  const KgeArea *area = search->area;
  guint64 bits = kge_score_bits (score);
  KgePoint point;
  double distance;

  if (search->stopped || !overlaps (search, gather (bits >> 1), gather (bits), 1))
    return;
  point = kge_point_from_score (score);
  if (area->is_box
      && (north_south_distance (point, area->centre) > area->height / 2
          || kge_point_distance (point, (KgePoint){ area->centre.longitude, point.latitude })
                 > area->width / 2))
    return;
  distance = distance_given (area->centre, search->cosine, point);
  if (area->is_box || distance <= area->radius)
    search->stopped = !search->found ((KgeScored){ member, score }, distance, search->user_data);
}

/* The square is 2^@scale cells wide. */
static void
search_square (Search *search, guint32 column, guint32 row, int scale)
{
  guint64 corner = interleave (column, row);
  gsize first, count;

  if (search->stopped || !overlaps (search, column, row, (gint64) 1 << scale))
    return;
  first = kge_zset_count_below_score (search->zset, corner, FALSE);
  count =
      kge_zset_count_below_score (search->zset, corner + ((guint64) 1 << 2 * scale), FALSE) - first;
  if (count > MOST_TO_SIFT && scale > 0)
    for (guint i = 0; i < 4; i++)
      search_square (search, column + (i / 2 << (scale - 1)), row + (i % 2 << (scale - 1)),
                     scale - 1);
  else if (count > 0)
    kge_zset_range (search->zset, first, count, FALSE, sift, search);
}

/* The scale at which Redis starts, so that unsorted results come in the order that it gives. */
static int
customary_scale (const KgeArea *area)
{
  double reach = area->is_box ? hypot (area->width / 2, area->height / 2) : area->radius;
  double latitude = fabs (area->centre.latitude);
  int halvings = 0;

  while (halvings < 2 * GRID_BITS && ldexp (reach, halvings) < HALF_EQUATOR)
    halvings++;
  return CLAMP (GRID_BITS + 1 - halvings + (latitude > 66) + (latitude > 80), 0, GRID_BITS - 1);
}

void
kge_geo_search (const KgeZset *zset, const KgeArea *area, KgeFoundFunc found, void *user_data)
{
  static const int steps[][2] = { { 0, 0 }, { 0, 1 },  { 0, -1 }, { 1, 0 },  { -1, 0 },
                                  { 1, 1 }, { -1, 1 }, { 1, -1 }, { -1, -1 } };
  Search search = { zset, area, found, user_data, .cosine = cos (area->centre.latitude * RADIANS) };
  gint64 column = MIN (index_of (area->centre.longitude, MOST_LONGITUDE), GRID_SIZE - 1);
  gint64 row = MIN (index_of (area->centre.latitude, MOST_LATITUDE), GRID_SIZE - 1);
  int scale = customary_scale (area);

  find_bounds (&search);
  while (scale < GRID_BITS - 1
         && MAX (MAX ((column >> scale) - (search.west >> scale),
                      (search.east >> scale) - (column >> scale)),
                 MAX ((row >> scale) - (search.south >> scale),
                      (search.north >> scale) - (row >> scale)))
                > 1)
    scale++;

  for (guint i = 0; i < G_N_ELEMENTS (steps); i++)
    {
      gint64 x = ((column >> scale) + steps[i][0]) * ((gint64) 1 << scale);
      gint64 y = ((row >> scale) + steps[i][1]) * ((gint64) 1 << scale);

      /* With two squares round the Earth, west is east. */
      if (y >= 0 && y < GRID_SIZE && (steps[i][0] >= 0 || scale < GRID_BITS - 1))
        search_square (&search, x & (GRID_SIZE - 1), y, scale);
    }

  /* Points on the map's eastern or northern edge have scores beyond the grid's. */
  for (guint i = 1; i < 4; i++)
    if ((i / 2 == 0 || overlaps (&search, 0, search.south, 1))
        && (i % 2 == 0 || search.north == GRID_SIZE))
      {
        gsize first = kge_zset_count_below_score (zset, ldexp (i, 2 * GRID_BITS), FALSE);
        gsize end = kge_zset_count_below_score (zset, ldexp (i + 1, 2 * GRID_BITS), FALSE);

        kge_zset_range (zset, first, end - first, FALSE, sift, &search);
      }
}
