/* Geo sets: sorted sets whose scores interleave 26 bits each of longitude and latitude. */

#pragma once

#include "kg-elements.h"

#define KG_GEO_MAX_LATITUDE 85.05112878

typedef struct
{
  double longitude;
  double latitude;
} KgPosition;

/* The middle of the cell that @score names; FALSE if it names none. */
gboolean kg_geo_decode (double score, KgPosition *position);

/* The score that GEOADD would give. */
GBytes *kg_geo_encode (KgPosition position);

/* "longitude, latitude" in degrees, the order that GEOADD uses. A score holds five decimals. */
gboolean kg_geo_parse (const char *text, KgPosition *position, GError **error);
char *kg_geo_format (KgPosition position);
/* A positive number with one of the units m, km, mi and ft. */
gboolean kg_distance_parse (const char *text, double *metres, GError **error);

/* Nothing marks a geo set, so this judges by the scores of its first rows. */
gboolean kg_geo_is_likely (KgElements *rows);

/* Up to @limit members within @metres of @centre, the nearest first, as an array of KgElement whose
 * index is the distance in metres. */
void kg_geo_search_async (KgKey *key,
                          KgPosition centre,
                          double metres,
                          guint limit,
                          GCancellable *cancellable,
                          GAsyncReadyCallback callback,
                          gpointer user_data);
GPtrArray *kg_geo_search_finish (GAsyncResult *result, GError **error);
