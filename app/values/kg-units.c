#include "kg-units.h"

#include "kg-bytes.h"
#include "kg-geo.h"
#include "kg-range.h"

#include <glib/gi18n.h>
#include <math.h>

#define SECOND G_GINT64_CONSTANT (1000)
#define DAY (86400 * SECOND)
/* BullMQ keeps a counter in the lowest twelve bits of a delayed job's time. */
#define BULLMQ_UNIT (1.0 / 4096)
#define LONGEST_DURATION (1000 * 365 * DAY)

static const struct
{
  gint64 size;
  const char *names[7];
} units[] = {
  { 7 * DAY, { "w", "week", "weeks", "周" } },
  { DAY, { "d", "day", "days", "天" } },
  { 3600 * SECOND, { "h", "hr", "hour", "hours", "小时", "时" } },
  { 60 * SECOND, { "m", "min", "minute", "minutes", "分钟", "分" } },
  { SECOND, { "s", "sec", "second", "seconds", "秒" } },
  { 1, { "ms", "毫秒" } },
};

char *
kg_typed_text_tidy (const char *text)
{
  g_autofree char *plain = g_utf8_normalize (text, -1, G_NORMALIZE_NFKC);

  return g_strstrip (g_ascii_strdown (plain != NULL ? plain : "", -1));
}

static gint64
find_unit (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (units); i++)
    if (g_strv_contains (units[i].names, name))
      return units[i].size;
  return 0;
}

/* Negative if it is none. */
static double
parse_amounts (const char *text)
{
  g_autoptr (GMatchInfo) match = NULL;
  g_autoptr (GRegex) regex =
      g_regex_new ("\\G\\s*([0-9]+(?:\\.[0-9]+)?)\\s*([^\\s0-9.]*)", 0, 0, NULL);
  double total = 0;
  int start = 0, end = 0;

  for (g_regex_match (regex, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *amount = g_match_info_fetch (match, 1);
      g_autofree char *name = g_match_info_fetch (match, 2);
      gint64 unit = find_unit (name);

      g_match_info_fetch_pos (match, 0, &start, &end);
      if (unit == 0 && (name[0] != '\0' || start > 0 || text[end] != '\0'))
        return -1;
      total += g_ascii_strtod (amount, NULL) * (unit > 0 ? unit : SECOND);
    }
  return text[end] == '\0' ? total : -1;
}

static double
parse_clock (const char *text)
{
  g_auto (GStrv) parts = g_strsplit (text, ":", -1);
  double seconds = 0;

  for (char **part = parts; *part != NULL; part++)
    seconds = seconds * 60 + g_ascii_strtod (*part, NULL);
  return seconds * SECOND;
}

gboolean
kg_duration_parse (const char *text, gint64 *milliseconds, GError **error)
{
  g_autofree char *tidied = kg_typed_text_tidy (text);
  const char *problem = NULL;
  double duration = 0;
  gint64 time;

  if (kg_time_parse (tidied, &time))
    {
      duration = (double) time - (double) g_get_real_time () / 1000;
      problem = duration < 1 ? _ ("That time has passed.") : NULL;
    }
  else if (g_regex_match_simple ("^[0-9]+(:[0-5][0-9]){1,2}$", tidied, 0, 0))
    duration = parse_clock (tidied);
  else if (strchr (tidied, ',') != NULL && kg_integer_parse (tidied, &time, NULL))
    duration = (double) time * SECOND;
  else if (tidied[0] == '\0' || (duration = parse_amounts (tidied)) < 0)
    problem =
        _ ("Type seconds, a duration such as “1h 30m”, or a time such as “2030-01-31 18:00”.");

  if (problem == NULL && duration < 1)
    problem = _ ("A TTL must be longer than zero.");
  if (problem == NULL && duration > LONGEST_DURATION)
    problem = _ ("A TTL can be at most 1,000 years.");

  if (problem != NULL)
    g_set_error_literal (error, KG_ERROR, KG_ERROR_INVALID, problem);
  else
    *milliseconds = llround (duration);
  return problem == NULL;
}

char *
kg_duration_format (gint64 milliseconds)
{
  GString *text = g_string_new (NULL);

  for (gsize i = 1; i < G_N_ELEMENTS (units); i++)
    if (milliseconds >= units[i].size)
      {
        g_string_append_printf (text, "%s%" G_GINT64_FORMAT "%s", text->len > 0 ? " " : "",
                                milliseconds / units[i].size, units[i].names[0]);
        milliseconds %= units[i].size;
      }
  return g_string_free (text->len > 0 ? text : g_string_append (text, "0s"), FALSE);
}

gboolean
kg_time_parse (const char *text, gint64 *time)
{
  g_autofree char *tidied = kg_typed_text_tidy (text);
  g_autoptr (GTimeZone) zone = g_time_zone_new_local ();
  g_autoptr (GDateTime) moment = NULL;
  g_autofree char *upper = g_ascii_strup (tidied, -1);
  g_autofree char *whole = NULL;
  gsize length = strlen (upper);

  if (!g_regex_match_simple ("^[0-9]{4}-[0-9]{2}-[0-9]{2}", upper, 0, 0))
    return FALSE;

  whole = g_strconcat (upper, length == 10 ? " 00:00:00" : length == 16 ? ":00" : "", NULL);
  moment = g_date_time_new_from_iso8601 (whole, zone);
  if (moment != NULL)
    *time =
        g_date_time_to_unix (moment) * SECOND + (g_date_time_get_microsecond (moment) + 500) / 1000;
  return moment != NULL;
}

char *
kg_time_format (gint64 time, gboolean with_milliseconds)
{
  g_autoptr (GDateTime) moment = time >= 0 ? g_date_time_new_from_unix_local (time / SECOND) : NULL;
  g_autofree char *text = moment != NULL ? g_date_time_format (moment, "%F %T") : NULL;

  if (text == NULL)
    return g_strdup_printf ("%" G_GINT64_FORMAT, time);
  if (with_milliseconds)
    return g_strdup_printf ("%s.%03d", text, (int) (time % SECOND));
  return g_steal_pointer (&text);
}

gboolean
kg_time_is_plausible (gint64 time)
{
  return time >= G_GINT64_CONSTANT (1000000000000) && time < G_GINT64_CONSTANT (4102444800000);
}

double
kg_score_get_time_unit (double score)
{
  static const double time_units[] = { SECOND, 1, 0.001, BULLMQ_UNIT };

  for (gsize i = 0; i < G_N_ELEMENTS (time_units) && score > 0 && score < 1e17; i++)
    if (score * time_units[i] < 1e14 && kg_time_is_plausible (score * time_units[i]))
      return time_units[i];
  return 0;
}

gboolean
kg_score_is_likely_time (double score)
{
  double unit = kg_score_get_time_unit (score);

  /* Many identifiers have sixteen digits too, so those must lie close to the present. */
  return unit >= 1
         || (unit > 0 && fabs (score * unit - (double) g_get_real_time () / 1000) < 5 * 365 * DAY);
}

char *
kg_score_from_time (gint64 time, double unit, gboolean is_end)
{
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  if (unit >= 1)
    return g_strdup (g_ascii_formatd (number, sizeof number, "%.15g", (double) time / unit));
  return g_strdup_printf ("%" G_GINT64_FORMAT,
                          (time + is_end) * (gint64) llround (1 / unit) - is_end);
}

double
kg_score_from_bytes (GBytes *score)
{
  g_autofree char *text = g_strndup (g_bytes_get_data (score, NULL), g_bytes_get_size (score));

  return text != NULL ? g_ascii_strtod (text, NULL) : 0;
}

char *
kg_score_format (GBytes *score)
{
  static const char *const formats[] = { "%.15g", "%.16g", "%.17g" };
  double number = kg_score_from_bytes (score);
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (fabs (number) < 1e17 && number == floor (number))
    return g_strdup (g_ascii_formatd (text, sizeof text, "%.0f", number));

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_ascii_strtod (g_ascii_formatd (text, sizeof text, formats[i], number), NULL) == number)
      break;
  return g_strdup (text);
}

char *
kg_score_parse (const char *text, double time_unit, GError **error)
{
  g_autofree char *tidied = kg_typed_text_tidy (text);
  gint64 time;

  if (time_unit > 0 && kg_time_parse (tidied, &time))
    return kg_score_from_time (time, time_unit, FALSE);

  if (g_regex_match_simple ("^[-+]?inf$", tidied, 0, 0))
    return g_steal_pointer (&tidied);
  if (g_regex_match_simple ("^[-+]?([0-9]+\\.?[0-9]*|\\.[0-9]+)(e[-+]?[0-9]+)?$", tidied, 0, 0)
      && (g_ascii_strtod (tidied, NULL), errno != ERANGE))
    return g_steal_pointer (&tidied);

  g_set_error_literal (error, KG_ERROR, KG_ERROR_INVALID,
                       _ ("A score is a number such as 12.5, with a point and no separators."));
  return NULL;
}

char *
kg_score_describe (GBytes *score, KgScoreStyle style)
{
  double number = kg_score_from_bytes (score);
  double unit = kg_score_get_time_unit (number);
  KgPosition position;

  if (style == KG_SCORE_TIME && unit > 0)
    return kg_time_format (unit < 1 ? (gint64) number / llround (1 / unit)
                                    : llround (number * unit),
                           unit <= 1 || number != floor (number));
  if (style == KG_SCORE_POSITION && kg_geo_decode (number, &position))
    return kg_geo_format (position);
  return kg_score_format (score);
}

GBytes *
kg_score_read (const char *text, KgScoreStyle style, GBytes *like, GError **error)
{
  double unit = like != NULL ? kg_score_get_time_unit (kg_score_from_bytes (like)) : 0;
  g_autofree char *number = NULL;
  KgPosition position;

  if (style == KG_SCORE_POSITION)
    return kg_geo_parse (text, &position, error) ? kg_geo_encode (position) : NULL;
  number = kg_score_parse (text, style != KG_SCORE_TIME ? 0 : unit > 0 ? unit : 1, error);
  return number != NULL ? kg_bytes_from_text (number) : NULL;
}
