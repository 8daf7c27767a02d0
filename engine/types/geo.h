/* Places on a spherical Earth, as the scores of a sorted set.
 *
 * The map is a grid of 2^26 by 2^26 cells, and a score is a cell's two indexes with their bits
 * interleaved. So every square of the grid's quadtree is one range of scores. */

#pragma once

#include "types/zset.h"

typedef struct
{
  double longitude;
  double latitude;
} KgePoint;

/* A circle, or a box if `is_box`. Lengths are in metres. */
typedef struct
{
  KgePoint centre;
  gboolean is_box;
  double radius;
  double width;
  double height;
} KgeArea;

/* Returns whether the search should go on. */
typedef gboolean (*KgeFoundFunc) (KgeScored scored, double distance, void *user_data);

/* Whether the point is on the map, which leaves out the poles as web maps do. */
gboolean kge_point_is_valid (KgePoint point);

double kge_point_to_score (KgePoint point);

/* The middle of the score's cell. */
KgePoint kge_point_from_score (double score);

/* The score as the whole number that it stands for. */
guint64 kge_score_bits (double score);

double kge_point_distance (KgePoint from, KgePoint to);

/* Writes the eleven characters of the standard geohash. */
KgeSlice kge_point_geohash (KgePoint point, char room[11]);

/* Reports the members in @area. As in Redis, they come by squares, the centre's first. */
void kge_geo_search (const KgeZset *zset, const KgeArea *area, KgeFoundFunc found, void *user_data);
