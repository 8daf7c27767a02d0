#include "kg-range.h"

#include <glib/gi18n.h>

#define LARGEST_INTEGER (G_GINT64_CONSTANT (1) << 53)

static gboolean
refuse (GError **error, const char *message)
{
  g_set_error_literal (error, KG_ERROR, KG_ERROR_INVALID, message);
  return FALSE;
}

static gboolean
is_blank (const char *text)
{
  g_autofree char *tidied = kg_typed_text_tidy (text);

  return tidied[0] == '\0';
}

gboolean
kg_integer_parse (const char *text, gint64 *number, GError **error)
{
  g_autofree char *tidied = kg_typed_text_tidy (text);
  g_autoptr (GString) digits = g_string_new (tidied);
  gboolean is_hex = g_str_has_prefix (tidied, "0x");

  if (g_regex_match_simple ("^-?[0-9]{1,3}(,[0-9]{3})+$", tidied, 0, 0))
    g_string_replace (digits, ",", "", 0);
  return g_ascii_string_to_signed (digits->str + 2 * is_hex, is_hex ? 16 : 10, -LARGEST_INTEGER,
                                   LARGEST_INTEGER, number, NULL)
         || refuse (error, _ ("Type a whole number."));
}

static gboolean
read_ends (const char *from, const char *to, gint64 *first, gint64 *last, GError **error)
{
  return (is_blank (from) || kg_integer_parse (from, first, error))
         && (is_blank (to) || kg_integer_parse (to, last, error));
}

static gboolean
set_positions (KgQuery *query, gint64 first, gint64 last, GError **error)
{
  query->first = first;
  query->count = last < LARGEST_INTEGER ? last - first + 1 : 0;
  return first <= last || refuse (error, _ ("The range ends before it starts."));
}

gboolean
kg_range_read_indexes (KgQuery *query,
                       const char *from,
                       const char *to,
                       gint64 length,
                       GError **error)
{
  gint64 first = 0, last = LARGEST_INTEGER;

  if (!read_ends (from, to, &first, &last, error))
    return FALSE;

  first = first < 0 ? MAX (first + length, 0) : first;
  last = last < 0 ? last + length : last;
  if (!query->reverse)
    return set_positions (query, first, last, error);
  return set_positions (query, MAX (length - 1 - last, 0),
                        first > 0 ? length - 1 - first : LARGEST_INTEGER, error);
}

gboolean
kg_range_read_ranks (KgQuery *query, const char *from, const char *to, GError **error)
{
  gint64 first = 0, last = LARGEST_INTEGER;

  if (!read_ends (from, to, &first, &last, error))
    return FALSE;
  if (first < 0 || last < -1)
    return refuse (error, _ ("Ranks count from 0."));
  return set_positions (query, first, last < 0 ? LARGEST_INTEGER : last, error);
}

/* A time stands for all that it leaves unsaid: a date for its day, a minute for its seconds. */
static gboolean
parse_time (const char *text, gboolean is_end, gint64 *time)
{
  g_autofree char *tidied = kg_typed_text_tidy (text);
  gsize length = strlen (tidied);
  const char *rest = length == 10   ? " 23:59:59.999"
                     : length == 16 ? ":59.999"
                     : length == 19 ? ".999"
                                    : "";
  g_autofree char *whole = g_strconcat (tidied, is_end ? rest : "", NULL);

  return kg_time_parse (whole, time);
}

/* As in ZRANGEBYSCORE, a "(" before an end leaves that end out. */
static gboolean
read_score (const char *text, gboolean is_end, GBytes *like, char **score, GError **error)
{
  double unit = like != NULL ? kg_score_get_time_unit (kg_score_from_bytes (like)) : 0;
  g_autofree char *tidied = kg_typed_text_tidy (text);
  gboolean is_open = tidied[0] == '(';
  g_autofree char *number = NULL;
  gint64 time;

  if (tidied[0] == '\0')
    return TRUE;
  if (parse_time (tidied + is_open, is_end != is_open, &time))
    number = kg_score_from_time (time, unit > 0 ? unit : 1, is_end != is_open);
  else if ((number = kg_score_parse (tidied + is_open, 0, error)) == NULL)
    return FALSE;
  *score = g_strconcat (is_open ? "(" : "", number, NULL);
  return TRUE;
}

static double
get_bound (const char *score)
{
  return g_ascii_strtod (score + (score[0] == '('), NULL);
}

gboolean
kg_range_read_scores (KgQuery *query,
                      const char *from,
                      const char *to,
                      GBytes *like,
                      GError **error)
{
  if (!read_score (from, FALSE, like, &query->min, error)
      || !read_score (to, TRUE, like, &query->max, error))
    return FALSE;

  /* With the highest first, it is natural to type the higher score first. */
  if (query->min != NULL && query->max != NULL && get_bound (query->min) > get_bound (query->max))
    {
      g_clear_pointer (&query->min, g_free);
      g_clear_pointer (&query->max, g_free);
      return read_score (to, FALSE, like, &query->min, error)
             && read_score (from, TRUE, like, &query->max, error);
    }
  return TRUE;
}

char *
kg_entry_id_parse (const char *text, gboolean is_end, GError **error)
{
  g_autofree char *tidied = kg_typed_text_tidy (text);
  gint64 time;

  if (parse_time (text, is_end, &time) && time >= 0)
    return g_strdup_printf ("%" G_GINT64_FORMAT, time);
  if (g_regex_match_simple ("^[0-9]{1,20}(-[0-9]{1,20})?$", tidied, 0, 0))
    return g_steal_pointer (&tidied);

  refuse (error, _ ("Type an ID such as 1798916961432-0, or a time such as “2030-01-31 18:00”."));
  return NULL;
}

gboolean
kg_range_read_ids (KgQuery *query, const char *from, const char *to, GError **error)
{
  return (is_blank (from) || (query->min = kg_entry_id_parse (from, FALSE, error)) != NULL)
         && (is_blank (to) || (query->max = kg_entry_id_parse (to, TRUE, error)) != NULL);
}
