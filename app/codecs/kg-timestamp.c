#include "kg-timestamp.h"

#include "kg-codecs-private.h"
#include "kg-scalar.h"

/* September 2001, when counts grew to their present lengths, to 2040. */
#define FIRST_LIKELY_SECOND 1000000000
#define LAST_LIKELY_SECOND G_GINT64_CONSTANT (2208988800)
#define MAX_SECOND_DIGITS 11
#define MAX_DIGITS 20

GDateTime *
kg_timestamp_parse (const void *text, gsize length, gboolean only_likely)
{
  const char *p = text;
  g_autoptr (GDateTime) time = NULL;
  gsize digits = 0;
  gsize whole;
  gint64 seconds = 0;
  gint64 microseconds = 0;

  while (digits < MIN (length, MAX_DIGITS + 1) && g_ascii_isdigit (p[digits]))
    digits++;
  for (whole = digits; whole > MAX_SECOND_DIGITS;)
    whole -= 3;
  /* Nineteen digits are more often an identifier than nanoseconds. */
  if (digits == 0 || length > MAX_DIGITS || (only_likely && digits > 16))
    return NULL;
  if (digits < length && (p[digits] != '.' || whole != digits || digits + 1 == length))
    return NULL;

  for (gsize i = 0; i < whole; i++)
    seconds = seconds * 10 + (p[i] - '0');
  for (gsize i = whole + (digits < length), weight = 100000; i < length; i++, weight /= 10)
    {
      if (!g_ascii_isdigit (p[i]))
        return NULL;
      microseconds += (p[i] - '0') * weight;
    }
  if (only_likely && (seconds < FIRST_LIKELY_SECOND || seconds > LAST_LIKELY_SECOND))
    return NULL;

  time = g_date_time_new_from_unix_local (seconds);
  return time != NULL ? g_date_time_add (time, microseconds) : NULL;
}

char *
kg_timestamp_format (GDateTime *time)
{
  GString *out = g_string_new (NULL);
  int offset = g_date_time_get_utc_offset (time) / G_TIME_SPAN_SECOND;

  kg_scalar_append_date (out, g_date_time_get_year (time), g_date_time_get_month (time),
                         g_date_time_get_day_of_month (time));
  g_string_append_c (out, ' ');
  kg_scalar_append_time (out, g_date_time_get_hour (time), g_date_time_get_minute (time),
                         g_date_time_get_second (time), g_date_time_get_microsecond (time) * 1000);
  g_string_append (out, offset == 0 ? " UTC" : " ");
  if (offset != 0)
    kg_scalar_append_offset (out, offset);
  return g_string_free (out, FALSE);
}

static KgSign
sniff (const guint8 *data, gsize length)
{
  g_autoptr (GDateTime) time = kg_timestamp_parse (data, length, TRUE);

  return time != NULL ? KG_SIGN_WEAK : KG_SIGN_NONE;
}

static gboolean
decode (KgLayer *layer, const KgDecodeOptions *options, GError **error)
{
  g_autoptr (GDateTime) time = kg_timestamp_parse (g_bytes_get_data (layer->input, NULL),
                                                   g_bytes_get_size (layer->input), FALSE);

  return time != NULL
         || kg_codec_fail (
             error, _ ("It is not a count of seconds, or of parts of a second, since 1970."));
}

const KgCodec kg_codec_timestamp = {
  .id = "timestamp",
  .name = N_ ("Timestamp"),
  .view = KG_VIEW_TIMESTAMP,
  .sniff = sniff,
  .decode = decode,
};
