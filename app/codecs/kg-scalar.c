#include "kg-scalar.h"

#include "kg-codec-error.h"

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

/* Turning an integer into decimal takes time in the square of its length. */
#define MAX_DECIMAL_BYTES 512
#define MAX_PLAIN_SCALE 64
#define BILLION 1000000000

void
kg_scalar_append_real (GString *out, double value, gboolean single)
{
  static const char *const formats[2][4] = {
    { "%.15g", "%.16g", "%.17g", "%.17g" },
    { "%.6g", "%.7g", "%.8g", "%.9g" },
  };
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  for (int i = 0; i < 4; i++)
    {
      double back = g_ascii_strtod (
          g_ascii_formatd (text, sizeof text, formats[single != FALSE][i], value), NULL);

      if (single ? (float) back == (float) value : back == value)
        break;
    }
  g_string_append (out, text);
  if (isfinite (value) && strpbrk (text, ".e") == NULL)
    g_string_append (out, ".0");
}

double
kg_scalar_real_from_bits (guint64 bits, guint size)
{
  union
  {
    guint32 bits;
    float value;
  } single = { (guint32) bits };
  union
  {
    guint64 bits;
    double value;
  } wide = { bits };

  return size == 4 ? single.value : wide.value;
}

gboolean
kg_scalar_parse_real (const char *text, guint size, guint64 *bits, GError **error)
{
  char *end;
  union
  {
    double value;
    guint64 bits;
  } wide = { g_ascii_strtod (text, &end) };
  union
  {
    float value;
    guint32 bits;
  } single = { (float) wide.value };

  if (end == text || *end != '\0' || !isfinite (size == 4 ? single.value : wide.value))
    {
      g_set_error (error, KG_CODEC_ERROR, KG_CODEC_ERROR_INVALID,
                   _ ("Enter a number that fits a %u-bit float, such as 19.9."), size * 8);
      return FALSE;
    }
  *bits = size == 4 ? single.bits : wide.bits;
  return TRUE;
}

gboolean
kg_scalar_parse_integer (const char *text, gint64 min, gint64 max, gint64 *value, GError **error)
{
  if (g_ascii_string_to_signed (text, 10, min, max, value, NULL))
    return TRUE;
  g_set_error (error, KG_CODEC_ERROR, KG_CODEC_ERROR_INVALID,
               _ ("Enter a whole number from %lld to %lld."), (long long) min, (long long) max);
  return FALSE;
}

gboolean
kg_scalar_parse_boolean (const char *text, gboolean *value, GError **error)
{
  *value = g_ascii_strcasecmp (text, "true") == 0;
  if (*value || g_ascii_strcasecmp (text, "false") == 0)
    return TRUE;
  g_set_error (error, KG_CODEC_ERROR, KG_CODEC_ERROR_INVALID, _ ("Enter true or false."));
  return FALSE;
}

gboolean
kg_scalar_parse_uuid (const char *text, guint64 *high, guint64 *low, GError **error)
{
  *high = *low = 0;
  if (!g_uuid_string_is_valid (text))
    {
      g_set_error (error, KG_CODEC_ERROR, KG_CODEC_ERROR_INVALID,
                   _ ("Enter a UUID such as 123e4567-e89b-12d3-a456-426614174000."));
      return FALSE;
    }
  for (; *text != '\0'; text++)
    if (*text != '-')
      {
        *high = *high << 4 | *low >> 60;
        *low = *low << 4 | g_ascii_xdigit_value (*text);
      }
  return TRUE;
}

static void
negate (guint8 *number, gsize length)
{
  guint carry = 1;

  for (gsize i = length; i > 0; i--)
    {
      carry += (guint8) ~number[i - 1];
      number[i - 1] = carry;
      carry >>= 8;
    }
}

void
kg_scalar_append_big_integer (GString *out, const guint8 *data, gsize length, gboolean is_signed)
{
  g_autofree guint8 *number = g_memdup2 (data, length);
  gsize first = 0;
  gsize start;

  if (is_signed && length > 0 && data[0] >= 0x80)
    {
      g_string_append_c (out, '-');
      negate (number, length);
    }
  if (length > MAX_DECIMAL_BYTES)
    {
      g_string_append (out, "0x");
      for (gsize i = 0; i < 2 * length; i++)
        g_string_append_c (out, "0123456789abcdef"[number[i / 2] >> (i % 2 ? 0 : 4) & 15]);
      return;
    }

  /* Dividing by a billion yields nine digits at a time, the lowest first. */
  start = out->len;
  do
    {
      guint64 rest = 0;
      char digits[16];

      for (gsize i = first; i < length; i++)
        {
          rest = rest << 8 | number[i];
          number[i] = rest / BILLION;
          rest %= BILLION;
        }
      while (first < length && number[first] == 0)
        first++;
      g_snprintf (digits, sizeof digits, first < length ? "%09u" : "%u", (guint) rest);
      g_string_insert (out, start, digits);
    }
  while (first < length);
}

void
kg_scalar_apply_scale (GString *number, gint32 scale)
{
  gsize sign = number->str[0] == '-';

  if (scale < 0 || scale > MAX_PLAIN_SCALE || strchr (number->str, 'x') != NULL)
    g_string_append_printf (number, "E%+" G_GINT64_FORMAT, -(gint64) scale);
  else if (scale > 0)
    {
      while (number->len - sign <= (gsize) scale)
        g_string_insert_c (number, sign, '0');
      g_string_insert_c (number, number->len - scale, '.');
    }
}

void
kg_scalar_append_big_endian (GString *out, guint64 value, guint size)
{
  while (size-- > 0)
    g_string_append_c (out, (char) (value >> 8 * size));
}

void
kg_scalar_append_uuid (GString *out, guint64 high, guint64 low)
{
  g_string_append_printf (out, "%08x-%04x-%04x-%04x-%012" G_GINT64_MODIFIER "x",
                          (guint) (high >> 32), (guint16) (high >> 16), (guint16) high,
                          (guint16) (low >> 48), low << 16 >> 16);
}

void
kg_scalar_append_date (GString *out, int year, int month, int day)
{
  g_string_append_printf (out, "%04d-%02d-%02d", year, month, day);
}

static void
append_fraction (GString *out, guint32 nanoseconds)
{
  int digits = 9;

  if (nanoseconds == 0)
    return;
  for (; nanoseconds % 1000 == 0; nanoseconds /= 1000)
    digits -= 3;
  g_string_append_printf (out, ".%0*u", digits, nanoseconds);
}

void
kg_scalar_append_time (GString *out, int hour, int minute, int second, guint32 nanoseconds)
{
  g_string_append_printf (out, "%02d:%02d:%02d", hour, minute, second);
  append_fraction (out, nanoseconds);
}

void
kg_scalar_append_offset (GString *out, int seconds)
{
  gint64 size = ABS ((gint64) seconds);

  if (seconds == 0)
    g_string_append_c (out, 'Z');
  else
    g_string_append_printf (out, "%c%02d:%02d", seconds < 0 ? '-' : '+', (int) (size / 3600),
                            (int) (size / 60 % 60));
  if (size % 60 != 0)
    g_string_append_printf (out, ":%02d", (int) (size % 60));
}

void
kg_scalar_append_duration (GString *out, gint64 seconds, guint32 nanoseconds)
{
  guint64 size = seconds < 0 ? -(guint64) seconds : (guint64) seconds;

  /* The nanoseconds always count forwards. */
  if (seconds < 0 && nanoseconds > 0)
    {
      size--;
      nanoseconds = BILLION - nanoseconds;
    }
  g_string_append (out, seconds < 0 ? "-PT" : "PT");
  if (size >= 3600)
    g_string_append_printf (out, "%" G_GUINT64_FORMAT "H", size / 3600);
  if (size / 60 % 60 != 0)
    g_string_append_printf (out, "%uM", (guint) (size / 60 % 60));
  if (size % 60 != 0 || nanoseconds != 0 || size == 0)
    {
      g_string_append_printf (out, "%u", (guint) (size % 60));
      append_fraction (out, nanoseconds);
      g_string_append_c (out, 'S');
    }
}

void
kg_scalar_append_instant (GString *out, gint64 seconds, guint32 nanoseconds)
{
  gboolean in_reach =
      seconds > -(G_GINT64_CONSTANT (1) << 40) && seconds < G_GINT64_CONSTANT (1) << 40;
  g_autoptr (GDateTime) time = in_reach ? g_date_time_new_from_unix_utc (seconds) : NULL;

  /* Beyond the years 1 to 9999, a time is its distance from the epoch. */
  if (time == NULL)
    {
      g_string_append (out, "1970-01-01 + ");
      kg_scalar_append_duration (out, seconds, nanoseconds);
      return;
    }
  kg_scalar_append_date (out, g_date_time_get_year (time), g_date_time_get_month (time),
                         g_date_time_get_day_of_month (time));
  g_string_append_c (out, 'T');
  kg_scalar_append_time (out, g_date_time_get_hour (time), g_date_time_get_minute (time),
                         g_date_time_get_second (time), nanoseconds);
  g_string_append_c (out, 'Z');
}

void
kg_scalar_append_milliseconds (GString *out, gint64 milliseconds)
{
  gint64 rest = milliseconds % 1000;

  kg_scalar_append_instant (out, milliseconds / 1000 - (rest < 0), (rest + 1000) % 1000 * 1000000);
}
