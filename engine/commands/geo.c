/* Places, one by one. commands/geo-search.c searches among them. */

#include "commands/geo.h"

#include "commands/families.h"

#include <math.h>

gboolean
kge_argument_point (KgeCall *call, int index, KgePoint *point)
{
  g_autoptr (GString) pair = NULL;

  if (!kge_argument_double (call, index, &point->longitude)
      || !kge_argument_double (call, index + 1, &point->latitude))
    return FALSE;
  if (kge_point_is_valid (*point))
    return TRUE;
  pair = g_string_new (NULL);
  kge_append_fixed (pair, point->longitude, 6);
  g_string_append_c (pair, ',');
  kge_append_fixed (pair, point->latitude, 6);
  return kge_reply_error (call, "ERR invalid longitude,latitude pair %s", pair->str);
}

gboolean
kge_argument_unit (KgeCall *call, int index, double *metres)
{
  *metres = kge_argument_is (call, index, "m")    ? 1
            : kge_argument_is (call, index, "km") ? 1000
            : kge_argument_is (call, index, "ft") ? 0.3048
            : kge_argument_is (call, index, "mi") ? 1609.34
                                                  : 0;
  return *metres > 0
         || kge_reply_error (call, "ERR unsupported unit provided. please use M, KM, FT, MI");
}

static void
reply_degrees (KgeCall *call, double degrees)
{
  char room[KGE_LONG_DOUBLE_SIZE];
  KgeSlice text = kge_format_long_double (room, degrees);

  if (call->protocol == 2)
    {
      kge_reply_bulk (call, text);
      return;
    }
  kge_reply_raw (call, KGE_LITERAL (","));
  kge_reply_raw (call, text);
  kge_reply_raw (call, KGE_LITERAL ("\r\n"));
}

void
kge_reply_point (KgeCall *call, KgePoint point)
{
  kge_reply_array (call, 2);
  reply_degrees (call, point.longitude);
  reply_degrees (call, point.latitude);
}

void
kge_reply_distance (KgeCall *call, double distance)
{
  gint64 scaled = llrint (distance * 10000);
  char room[2 * KGE_NUMBER_SIZE];
  gsize point = kge_format_integer (room, scaled / 10000).length;

  /* The leading 1 keeps the zeroes, and becomes the point. */
  kge_format_integer (room + point, 10000 + scaled % 10000);
  room[point] = '.';
  kge_reply_bulk (call, KGE_SLICE (room, point + 5));
}

static void
cmd_geoadd (KgeCall *call)
{
  g_autofree KgeScored *members = g_new (KgeScored, call->argc / 3);
  KgeZaddFlags flags = 0;
  int count = 0;
  int i = 2;

  for (; i < call->argc; i++)
    if (kge_argument_is (call, i, "nx"))
      flags |= KGE_ZADD_NX;
    else if (kge_argument_is (call, i, "xx"))
      flags |= KGE_ZADD_XX;
    else if (kge_argument_is (call, i, "ch"))
      flags |= KGE_ZADD_CH;
    else
      break;
  if (i == call->argc || (call->argc - i) % 3 != 0 || (flags & KGE_ZADD_NX && flags & KGE_ZADD_XX))
    {
      kge_reply_syntax_error (call);
      return;
    }

  for (; i < call->argc; i += 3)
    {
      KgePoint point;

      if (!kge_argument_point (call, i, &point))
        return;
      members[count++] = (KgeScored){ call->argv[i + 2], kge_point_to_score (point) };
    }
  kge_run_zadd (call, flags, members, count);
}

static void
reply_geohash (KgeCall *call, KgePoint point)
{
  kge_reply_bulk (call, kge_point_geohash (point, (char[11]){ 0 }));
}

static void
reply_places (KgeCall *call, void (*found) (KgeCall *, KgePoint), void (*missing) (KgeCall *))
{
  KgeZsetPlace place;
  KgeKey key;

  if (!kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_ZSET))
    return;
  kge_reply_array (call, call->argc - 2);
  for (int i = 2; i < call->argc; i++)
    if (kge_key_find_scored (&key, call->argv[i], &place))
      found (call, kge_point_from_score (place.score));
    else
      missing (call);
}

static void
cmd_geopos (KgeCall *call)
{
  reply_places (call, kge_reply_point, kge_reply_null_array);
}

static void
cmd_geohash (KgeCall *call)
{
  reply_places (call, reply_geohash, kge_reply_null);
}

static void
cmd_geodist (KgeCall *call)
{
  KgeZsetPlace from, to;
  double unit = 1;
  KgeKey key;

  if (call->argc > 5)
    kge_reply_syntax_error (call);
  else if ((call->argc == 5 && !kge_argument_unit (call, 4, &unit))
           || !kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_ZSET))
    return;
  else if (kge_key_find_scored (&key, call->argv[2], &from)
           && kge_key_find_scored (&key, call->argv[3], &to))
    kge_reply_distance (call, kge_point_distance (kge_point_from_score (from.score),
                                                  kge_point_from_score (to.score))
                                  / unit);
  else
    kge_reply_null (call);
}

const KgeCommand kge_geo_commands[] = {
  { "geoadd",
    cmd_geoadd,
    -5,
    KGE_CMD_GROW,
    KGE_ACL_GEO,
    { KGE_KEY (1, KGE_UPDATES) },
    .member = 4,
    .syntax = "key [NX|XX] [CH] longitude latitude member [longitude latitude member ...]",
    .summary = "Adds places to a sorted set, or moves them." },
  { "geodist",
    cmd_geodist,
    -4,
    KGE_CMD_READONLY | KGE_CMD_BRIEF,
    KGE_ACL_GEO,
    { KGE_KEY (1, KGE_READS) },
    .member = 2,
    .syntax = "key member member [M|KM|FT|MI]",
    .summary = "Gives the distance between two places." },
  { "geohash",
    cmd_geohash,
    -2,
    KGE_CMD_READONLY,
    KGE_ACL_GEO,
    { KGE_KEY (1, KGE_READS) },
    .member = 2,
    .syntax = "key [member [member ...]]",
    .summary = "Gives the geohashes of places." },
  { "geopos",
    cmd_geopos,
    -2,
    KGE_CMD_READONLY,
    KGE_ACL_GEO,
    { KGE_KEY (1, KGE_READS) },
    .member = 2,
    .syntax = "key [member [member ...]]",
    .summary = "Gives the longitudes and latitudes of places." },
  { 0 },
};
