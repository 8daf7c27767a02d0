#include "kg-geo.h"

#include "kg-bytes.h"
#include "kg-units.h"

#include <glib/gi18n.h>
#include <math.h>

#define BITS 26
#define CELLS ((double) (1 << BITS))

gboolean
kg_geo_decode (double score, KgPosition *position)
{
  guint32 column = 0, row = 0;

  if (!(score >= 0 && score < CELLS * CELLS) || score != floor (score))
    return FALSE;

  for (int bit = 0; bit < BITS; bit++)
    {
      row |= (((guint64) score >> (2 * bit)) & 1) << bit;
      column |= (((guint64) score >> (2 * bit + 1)) & 1) << bit;
    }
  position->longitude = ((column + 0.5) / CELLS * 2 - 1) * 180;
  position->latitude = ((row + 0.5) / CELLS * 2 - 1) * KG_GEO_MAX_LATITUDE;
  return TRUE;
}

static guint64
find_cell (double degrees, double limit)
{
  return CLAMP ((degrees + limit) / (2 * limit) * CELLS, 0, CELLS - 1);
}

GBytes *
kg_geo_encode (KgPosition position)
{
  guint64 column = find_cell (position.longitude, 180);
  guint64 row = find_cell (position.latitude, KG_GEO_MAX_LATITUDE);
  guint64 score = 0;

  for (int bit = 0; bit < BITS; bit++)
    score |= ((row >> bit) & 1) << (2 * bit) | ((column >> bit) & 1) << (2 * bit + 1);
  return kg_bytes_from_integer (score);
}

gboolean
kg_geo_parse (const char *text, KgPosition *position, GError **error)
{
  g_autofree char *plain = g_utf8_normalize (text, -1, G_NORMALIZE_NFKC);
  const char *problem = NULL;
  char *rest;

  if (plain == NULL
      || !g_regex_match_simple ("^\\s*([-+]?[0-9]+(\\.[0-9]*)?)[\\s,;]+(?1)\\s*$", plain, 0, 0))
    problem = _ ("Type the longitude and then the latitude, such as “116.397, 39.908”.");
  else
    {
      position->longitude = g_ascii_strtod (plain, &rest);
      position->latitude = g_ascii_strtod (rest + strspn (rest, " \t,;"), NULL);
      if (fabs (position->longitude) > 180 || fabs (position->latitude) > KG_GEO_MAX_LATITUDE)
        problem = _ ("The longitude comes first and lies within ±180; the latitude within ±85.05.");
    }

  if (problem != NULL)
    g_set_error_literal (error, KG_ERROR, KG_ERROR_INVALID, problem);
  return problem == NULL;
}

char *
kg_geo_format (KgPosition position)
{
  char longitude[G_ASCII_DTOSTR_BUF_SIZE], latitude[G_ASCII_DTOSTR_BUF_SIZE];

  return g_strconcat (g_ascii_formatd (longitude, sizeof longitude, "%.5f", position.longitude),
                      ", ", g_ascii_formatd (latitude, sizeof latitude, "%.5f", position.latitude),
                      NULL);
}

gboolean
kg_geo_is_likely (KgElements *rows)
{
  double now = g_get_real_time ();
  gboolean all_recent = TRUE;
  KgElement *row;
  KgPosition position;

  for (guint i = 0; i < 200 && (row = kg_elements_get (rows, i)) != NULL; i++)
    {
      double score = kg_score_from_bytes (row->value);

      /* Lower scores lie in the far South Pacific, and are more likely counts or milliseconds. */
      if (score < 1e14 || !kg_geo_decode (score, &position))
        return FALSE;
      all_recent &= fabs (score - now) < 365.0 * G_TIME_SPAN_DAY;
    }

  /* Timestamps in microseconds are of the same size, but lie close to the present. */
  return !all_recent;
}

static void
found_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  GError *error = NULL;
  g_autoptr (KgReply) reply = kg_database_send_finish (KG_DATABASE (source), result, &error);
  GPtrArray *rows;

  if (reply == NULL)
    {
      g_task_return_error (task, error);
      return;
    }

  rows = g_ptr_array_new_with_free_func (g_object_unref);
  for (gsize i = 0; i < kg_reply_get_length (reply); i++)
    {
      const KgReply *hit = kg_reply_get_element (reply, i);
      KgElement *row = kg_element_new (kg_reply_get_element (hit, 0), NULL, 0);
      double metres =
          g_ascii_strtod (kg_reply_get_data (kg_reply_get_element (hit, 1), NULL), NULL);

      row->index = llround (metres);
      row->value = kg_bytes_from_integer (kg_reply_get_integer (kg_reply_get_element (hit, 2)));
      g_ptr_array_add (rows, row);
    }
  g_task_return_pointer (task, rows, (GDestroyNotify) g_ptr_array_unref);
}

static void
add_number (KgRequest *request, double number)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  kg_request_add_text (request, g_ascii_dtostr (text, sizeof text, number));
}

void
kg_geo_search_async (KgKey *key,
                     KgPosition centre,
                     double metres,
                     guint limit,
                     GCancellable *cancellable,
                     GAsyncReadyCallback callback,
                     gpointer user_data)
{
  static const char *const options[] = { "m", "WITHDIST", "WITHHASH", "ASC", "COUNT" };

  /* Unlike GEOSEARCH, Redis 5 has this; unlike GEORADIUS, it is no write. */
  KgRequest *request = kg_request_new ("GEORADIUS_RO", kg_key_get_name (key), NULL);

  add_number (request, centre.longitude);
  add_number (request, centre.latitude);
  add_number (request, metres);
  for (gsize i = 0; i < G_N_ELEMENTS (options); i++)
    kg_request_add_text (request, options[i]);
  kg_request_add_integer (request, limit);
  kg_database_send_async (kg_key_get_database (key), request, cancellable, found_cb,
                          g_task_new (NULL, cancellable, callback, user_data));
}

GPtrArray *
kg_geo_search_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

gboolean
kg_distance_parse (const char *text, double *metres, GError **error)
{
  g_autofree char *tidied = kg_typed_text_tidy (text);
  char *unit;
  double amount = g_ascii_strtod (tidied, &unit);

  g_strchug (unit);
  amount *= g_strv_contains ((const char *[]){ "km", "公里", "千米", NULL }, unit) ? 1000
            : g_strv_contains ((const char *[]){ "m", "米", NULL }, unit)          ? 1
            : g_str_equal (unit, "mi")                                             ? 1609.34
            : g_str_equal (unit, "ft")                                             ? 0.3048
                                                                                   : 0;
  if (!(amount > 0 && isfinite (amount)))
    {
      g_set_error_literal (error, KG_ERROR, KG_ERROR_INVALID,
                           _ ("Type the radius with its unit, such as “500 m”, “5 km” or “3 mi”."));
      return FALSE;
    }
  *metres = amount;
  return TRUE;
}
