/* Durations, times and scores as users type and read them. Times are Unix milliseconds, and are
 * shown and typed in the local time zone. */

#pragma once

#include <glib.h>

/* In lower case and without outer spaces. Full-width digits and signs, as Chinese input methods
 * give them, become plain ones. */
char *kg_typed_text_tidy (const char *text);

/* "90" (seconds), "1.5h", "1h 30m", "2 days", "250ms", "1:30:00", or a time as kg_time_parse()
 * takes it. The result is positive. */
gboolean kg_duration_parse (const char *text, gint64 *milliseconds, GError **error);

/* "1d 2h 30s", which parses back to the same. */
char *kg_duration_format (gint64 milliseconds);

/* "2027-01-31", "2027-01-31 18:30" or "2027-01-31 18:30:05.250". */
gboolean kg_time_parse (const char *text, gint64 *time);
char *kg_time_format (gint64 time, gboolean with_milliseconds);

/* Whether it lies between 2001 and 2100, as the timestamps of applications do. */
gboolean kg_time_is_plausible (gint64 time);

/* The milliseconds in one unit of @score if it is a plausible timestamp in seconds, milliseconds,
 * microseconds or the units of BullMQ's delayed jobs, and 0 otherwise. */
double kg_score_get_time_unit (double score);

/* Whether @score should be shown as a time unasked. */
gboolean kg_score_is_likely_time (double score);

/* The first score in the millisecond @time; with @is_end, the last. */
char *kg_score_from_time (gint64 time, double unit, gboolean is_end);

double kg_score_from_bytes (GBytes *score);

/* The shortest text that stands for the same number as the server's. */
char *kg_score_format (GBytes *score);

/* A number or an infinity, as the server takes it. With a @time_unit, a time too. */
char *kg_score_parse (const char *text, double time_unit, GError **error);

/* What the scores of a sorted set stand for. */
typedef enum
{
  KG_SCORE_NUMBER,
  KG_SCORE_TIME,
  KG_SCORE_POSITION,
} KgScoreStyle;

/* A score that does not fit @style reads as a number. */
char *kg_score_describe (GBytes *score, KgScoreStyle style);
/* The inverse. A time gets the unit of the score @like, which may be NULL. */
GBytes *kg_score_read (const char *text, KgScoreStyle style, GBytes *like, GError **error);
