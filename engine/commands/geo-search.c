/* GEOSEARCH, and the older GEORADIUS commands that it replaces. */

#include "base/order.h"
#include "commands/families.h"
#include "commands/geo.h"

typedef enum
{
  AROUND_POINT,
  AROUND_MEMBER,
  SEARCH,
  SEARCH_AND_STORE,
} Form;

typedef struct
{
  KgeScored scored;
  double distance; /* In the query's unit. */
} Hit;

typedef struct
{
  KgeCall *call;
  Form form;
  KgeKey key;
  KgeArea area;
  double unit; /* 0 until the shape is known. */
  gboolean from_member, from_point;
  gboolean with_distance, with_hash, with_point;
  gboolean any;
  int direction; /* 1, -1, or 0 for unsorted. */
  gint64 limit;  /* 0 for none. */
  const KgeSlice *store;
  gboolean store_distance;
  KgeBuffer hits;
} Query;

static gboolean
parse_member (Query *query, int index)
{
  KgeZsetPlace place;

  query->from_member = TRUE;
  if (query->key.entry == NULL)
    return TRUE;
  if (!kge_key_find_scored (&query->key, query->call->argv[index], &place))
    return kge_reply_error (query->call, "ERR could not decode requested zset member");
  query->area.centre = kge_point_from_score (place.score);
  return TRUE;
}

static gboolean
parse_length (KgeCall *call, int index, const char *name, double *length)
{
  return kge_parse_double (call->argv[index], length)
         || kge_reply_error (call, "ERR need numeric %s", name);
}

static gboolean
parse_circle (Query *query, int index)
{
  KgeCall *call = query->call;

  if (!parse_length (call, index, "radius", &query->area.radius))
    return FALSE;
  if (query->area.radius < 0)
    return kge_reply_error (call, "ERR radius cannot be negative");
  if (!kge_argument_unit (call, index + 1, &query->unit))
    return FALSE;
  query->area.radius *= query->unit;
  return TRUE;
}

static gboolean
parse_box (Query *query, int index)
{
  KgeCall *call = query->call;
  KgeArea *area = &query->area;

  if (!parse_length (call, index, "width", &area->width)
      || !parse_length (call, index + 1, "height", &area->height))
    return FALSE;
  if (area->width < 0 || area->height < 0)
    return kge_reply_error (call, "ERR height or width cannot be negative");
  if (!kge_argument_unit (call, index + 2, &query->unit))
    return FALSE;
  area->is_box = TRUE;
  area->width *= query->unit;
  area->height *= query->unit;
  return TRUE;
}

/* These two return the number of arguments that the option at @i takes up, or 0 after an error. */
static int
parse_search_option (Query *query, int i)
{
  KgeCall *call = query->call;
  int left = call->argc - i - 1;

  if (query->form == SEARCH_AND_STORE && kge_argument_is (call, i, "storedist"))
    return query->store_distance = TRUE;
  if (left >= 1 && !query->from_point && kge_argument_is (call, i, "frommember"))
    return 2 * parse_member (query, i + 1);
  if (left >= 2 && !query->from_member && kge_argument_is (call, i, "fromlonlat"))
    return 3 * (query->from_point = kge_argument_point (call, i + 1, &query->area.centre));
  if (left >= 2 && !query->area.is_box && kge_argument_is (call, i, "byradius"))
    return 3 * parse_circle (query, i + 1);
  if (left >= 3 && (query->area.is_box || query->unit == 0) && kge_argument_is (call, i, "bybox"))
    return 4 * parse_box (query, i + 1);
  return kge_reply_syntax_error (call);
}

static int
parse_option (Query *query, int i)
{
  KgeCall *call = query->call;
  gboolean has_value = i + 1 < call->argc;

  if (kge_argument_is (call, i, "withdist"))
    query->with_distance = TRUE;
  else if (kge_argument_is (call, i, "withhash"))
    query->with_hash = TRUE;
  else if (kge_argument_is (call, i, "withcoord"))
    query->with_point = TRUE;
  else if (kge_argument_is (call, i, "any"))
    query->any = TRUE;
  else if (kge_argument_is (call, i, "asc") || kge_argument_is (call, i, "desc"))
    query->direction = kge_argument_is (call, i, "asc") ? 1 : -1;
  else if (has_value && kge_argument_is (call, i, "count"))
    return 2
           * (kge_argument_integer (call, i + 1, &query->limit)
              && (query->limit > 0 || kge_reply_error (call, "ERR COUNT must be > 0")));
  else if (query->form >= SEARCH)
    return parse_search_option (query, i);
  else if (has_value && call->command->flags & KGE_CMD_WRITE
           && (kge_argument_is (call, i, "store") || kge_argument_is (call, i, "storedist")))
    {
      query->store = &call->argv[i + 1];
      query->store_distance = kge_argument_is (call, i, "storedist");
      return 2;
    }
  else
    return kge_reply_syntax_error (call);
  return 1;
}

static gboolean
check (const Query *query)
{
  KgeCall *call = query->call;

  if (query->store != NULL && (query->with_distance || query->with_hash || query->with_point))
    return kge_reply_error (
        call, "ERR %s is not compatible with WITHDIST, WITHHASH and WITHCOORD options",
        query->form == SEARCH_AND_STORE ? "GEOSEARCHSTORE" : "STORE option in GEORADIUS");
  if (query->form >= SEARCH && !query->from_member && !query->from_point)
    return kge_reply_error (call,
                            "ERR exactly one of FROMMEMBER or FROMLONLAT can be specified for %.*s",
                            KGE_PRINT (call->argv[0]));
  if (query->form >= SEARCH && query->unit == 0)
    return kge_reply_error (call, "ERR exactly one of BYRADIUS and BYBOX can be specified for %.*s",
                            KGE_PRINT (call->argv[0]));
  return !query->any || query->limit > 0
         || kge_reply_error (call, "ERR the ANY argument requires COUNT argument");
}

static gboolean
parse (Query *query)
{
  static const int first_option[] = { 6, 5, 2, 3 };
  KgeCall *call = query->call;

  if (query->form == SEARCH_AND_STORE)
    query->store = &call->argv[1];
  if (!kge_key_open_read (&query->key, call, call->argv[query->store != NULL ? 2 : 1],
                          KGE_TYPE_ZSET))
    return FALSE;
  if (query->form == AROUND_POINT
      && !(kge_argument_point (call, 2, &query->area.centre) && parse_circle (query, 4)))
    return FALSE;
  if (query->form == AROUND_MEMBER && query->key.entry != NULL
      && !(parse_member (query, 2) && parse_circle (query, 3)))
    return FALSE;
  for (int i = first_option[query->form], taken; i < call->argc; i += taken)
    if ((taken = parse_option (query, i)) == 0)
      return FALSE;
  if (query->limit > 0 && !query->any && query->direction == 0)
    query->direction = 1;
  return check (query);
}

static gsize
hit_count (const Query *query)
{
  return query->hits.length / sizeof (Hit);
}

static gboolean
add_hit (KgeScored scored, double distance, void *user_data)
{
  Query *query = user_data;
  Hit hit = { scored, distance / query->unit };

  kge_buffer_append (&query->hits, KGE_SLICE (&hit, sizeof hit));
  return !query->any || hit_count (query) < (gsize) query->limit;
}

static void
store_hits (const Query *query, const KgeKeyed *rows, gsize count)
{
  KgeZsetDraft draft = kge_zset_draft_new (query->call->heap);

  for (gsize i = 0; i < count; i++)
    {
      const Hit *hit = rows[i].item;

      kge_zset_draft_add (hit->scored.member,
                          query->store_distance ? hit->distance : hit->scored.score, &draft);
    }
  kge_store_draft (query->call, *query->store, &draft,
                   query->form == SEARCH_AND_STORE ? "geosearchstore" : "georadiusstore");
}

static void
reply_hits (const Query *query, const KgeKeyed *rows, gsize count)
{
  int extras = query->with_distance + query->with_hash + query->with_point;
  KgeCall *call = query->call;

  kge_reply_array (call, count);
  for (gsize i = 0; i < count; i++)
    {
      const Hit *hit = rows[i].item;

      if (extras > 0)
        kge_reply_array (call, 1 + extras);
      kge_reply_bulk (call, hit->scored.member);
      if (query->with_distance)
        kge_reply_distance (call, hit->distance);
      if (query->with_hash)
        kge_reply_integer (call, kge_score_bits (hit->scored.score));
      if (query->with_point)
        kge_reply_point (call, kge_point_from_score (hit->scored.score));
    }
}

static void
deliver (const Query *query)
{
  gsize found = hit_count (query);
  gsize count = query->limit > 0 ? MIN (found, (gsize) query->limit) : found;
  g_autofree KgeKeyed *rows = g_new (KgeKeyed, found);
  Hit *hits = (Hit *) query->hits.data;

  for (gsize i = 0; i < found; i++)
    rows[i] = (KgeKeyed){ kge_order_of_double (hits[i].distance * query->direction), &hits[i] };
  kge_sort_keyed (rows, found, count, NULL, NULL);
  if (query->store != NULL)
    store_hits (query, rows, count);
  else
    reply_hits (query, rows, count);
}

static void
search (KgeCall *call, Form form)
{
  Query query = { call, form };

  if (!parse (&query))
    return;
  if (query.key.entry != NULL)
    kge_geo_search (kge_key_value (&query.key), &query.area, add_hit, &query);
  if (query.hits.failed)
    kge_reply_no_memory (call);
  else
    deliver (&query);
  kge_buffer_clear (&query.hits);
}

static void
cmd_georadius (KgeCall *call)
{
  search (call, AROUND_POINT);
}

static void
cmd_georadiusbymember (KgeCall *call)
{
  search (call, AROUND_MEMBER);
}

static void
cmd_geosearch (KgeCall *call)
{
  search (call, SEARCH);
}

static void
cmd_geosearchstore (KgeCall *call)
{
  search (call, SEARCH_AND_STORE);
}

static gboolean
find_radius_keys (int argc, const KgeSlice *argv, KgeKeyFunc found, void *user_data)
{
  int store = 0;

  for (int i = 5; i + 1 < argc; i++)
    if (kge_slice_is (argv[i], "store") || kge_slice_is (argv[i], "storedist"))
      store = ++i;
  found (1, KGE_READS, user_data);
  if (store > 0)
    found (store, KGE_OVERWRITES, user_data);
  return TRUE;
}

#define UNIT " <M|KM|FT|MI>"
#define ORDER " [ASC|DESC] [COUNT count [ANY]]"
#define EXTRAS " [WITHCOORD] [WITHDIST] [WITHHASH]"
#define STORE " [STORE key|STOREDIST key]"
#define AREA                                                                                       \
  " <FROMMEMBER member|FROMLONLAT longitude latitude> <BYRADIUS radius" UNIT                       \
  "|BYBOX width height" UNIT ">"

const KgeCommand kge_geo_search_commands[] = {
  { "georadius",
    cmd_georadius,
    -6,
    KGE_CMD_GROW,
    KGE_ACL_GEO,
    { KGE_KEY (1, KGE_READS) },
    .find_keys = find_radius_keys,
    .syntax = "key longitude latitude radius" UNIT EXTRAS ORDER STORE,
    .summary = "Finds the places within a distance of a point." },
  { "georadius_ro",
    cmd_georadius,
    -6,
    KGE_CMD_READONLY,
    KGE_ACL_GEO,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key longitude latitude radius" UNIT EXTRAS ORDER,
    .summary = "As GEORADIUS, without storing, so that replicas allow it." },
  { "georadiusbymember",
    cmd_georadiusbymember,
    -5,
    KGE_CMD_GROW,
    KGE_ACL_GEO,
    { KGE_KEY (1, KGE_READS) },
    .find_keys = find_radius_keys,
    .syntax = "key member radius" UNIT EXTRAS ORDER STORE,
    .summary = "Finds the places within a distance of another." },
  { "georadiusbymember_ro",
    cmd_georadiusbymember,
    -5,
    KGE_CMD_READONLY,
    KGE_ACL_GEO,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key member radius" UNIT EXTRAS ORDER,
    .summary = "As GEORADIUSBYMEMBER, without storing, so that replicas allow it." },
  { "geosearch",
    cmd_geosearch,
    -7,
    KGE_CMD_READONLY,
    KGE_ACL_GEO,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key" AREA ORDER EXTRAS,
    .summary = "Finds the places in a circle or a box." },
  { "geosearchstore",
    cmd_geosearchstore,
    -8,
    KGE_CMD_GROW,
    KGE_ACL_GEO,
    { KGE_KEY (1, KGE_OVERWRITES), KGE_KEY (2, KGE_READS) },
    .syntax = "destination source" AREA ORDER " [STOREDIST]",
    .summary = "Stores what GEOSEARCH would find." },
  { 0 },
};
