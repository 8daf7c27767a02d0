#include "base/number.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Whole numbers below this, and the powers of ten up to it, are exact as doubles. */
#define EXACT_DIGITS 15

static const double powers_of_ten[EXACT_DIGITS + 1] = {
  1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15
};

gboolean
kge_parse_unsigned (KgeSlice text, guint64 *value)
{
  guint64 sum = 0;

  for (gsize i = 0; i < text.length; i++)
    {
      guint digit = (guchar) text.data[i] - '0';

      if (digit > 9 || __builtin_mul_overflow (sum, 10, &sum)
          || __builtin_add_overflow (sum, digit, &sum))
        return FALSE;
    }
  *value = sum;
  return text.length > 0;
}

gboolean
kge_parse_integer (KgeSlice text, gint64 *value)
{
  gboolean negative = text.length > 1 && text.data[0] == '-';
  guint64 size;

  if (text.length == 0 || (text.data[negative] == '0' && text.length > 1)
      || !kge_parse_unsigned (KGE_SLICE (text.data + negative, text.length - negative), &size)
      || size > (guint64) G_MAXINT64 + negative)
    return FALSE;
  *value = negative ? -size : size;
  return TRUE;
}

/* One exact division rounds correctly, which covers nearly every score that clients send. */
static gboolean
parse_short_decimal (KgeSlice text, double *value)
{
  gboolean negative = text.data[0] == '-';
  gsize point = 0;
  guint64 digits = 0;

  if (text.length > EXACT_DIGITS || !g_ascii_isdigit (text.data[text.length - 1]))
    return FALSE;
  for (gsize i = negative; i < text.length; i++)
    if (text.data[i] >= '0' && text.data[i] <= '9')
      digits = digits * 10 + (text.data[i] - '0');
    else if (text.data[i] == '.' && point == 0)
      point = i + 1;
    else
      return FALSE;
  *value = point > 0 ? digits / powers_of_ten[text.length - point] : digits;
  if (negative)
    *value = -*value;
  return TRUE;
}

static gboolean
terminate (KgeSlice text, char *room)
{
  if (text.length == 0 || text.length >= KGE_LONG_DOUBLE_SIZE || g_ascii_isspace (text.data[0]))
    return FALSE;
  memcpy (room, text.data, text.length);
  room[text.length] = '\0';
  return TRUE;
}

gboolean
kge_parse_double (KgeSlice text, double *value)
{
  char room[KGE_LONG_DOUBLE_SIZE];
  char *end;

  if (text.length > 0 && parse_short_decimal (text, value))
    return TRUE;
  if (!terminate (text, room))
    return FALSE;
  *value = g_ascii_strtod (room, &end);
  return end == room + text.length && !isnan (*value)
         && !(errno == ERANGE && (isinf (*value) || *value == 0));
}

gboolean
kge_parse_long_double (KgeSlice text, long double *value)
{
  char room[KGE_LONG_DOUBLE_SIZE + KGE_NUMBER_SIZE];
  char *point;
  char *end;

  /* The double parser judges the spelling; only its range is too small. */
  if (!terminate (text, room) || isnan (*value = g_ascii_strtod (room, &end))
      || end != room + text.length)
    return FALSE;
  if (strpbrk (room, "xX") != NULL)
    return errno != ERANGE;

  /* GLib has no strtold(), and the decimal point is all that the C library's takes from the locale,
   * so "1.25e3" is read as "125e1". */
  point = strchr (room, '.');
  if (point != NULL)
    {
      gsize decimals = strspn (point + 1, "0123456789");
      char *tail = point + 1 + decimals;
      gint64 exponent = *tail != '\0' ? g_ascii_strtoll (tail + 1, NULL, 10) : 0;

      memmove (point, point + 1, decimals);
      g_snprintf (tail - 1, KGE_NUMBER_SIZE, "e%" G_GINT64_FORMAT,
                  CLAMP (exponent, G_MININT, G_MAXINT) - (gint64) decimals);
    }
  errno = 0;
  *value = strtold (room, NULL);
  return !(errno == ERANGE && (isinf (*value) || *value == 0));
}

KgeSlice
kge_format_unsigned (char *room, guint64 value)
{
  gsize length = 1;

  for (guint64 bound = 10; length < 20 && value >= bound; bound *= 10)
    length++;
  for (gsize i = length; i-- > 0; value /= 10)
    room[i] = '0' + value % 10;
  return KGE_SLICE (room, length);
}

KgeSlice
kge_format_integer (char *room, gint64 value)
{
  if (value >= 0)
    return kge_format_unsigned (room, value);
  room[0] = '-';
  return KGE_SLICE (room, 1 + kge_format_unsigned (room + 1, -(guint64) value).length);
}

/* The fewest digits that read back as @value, which is positive: @value is digits × 10^exponent. */
static guint64
shortest_digits (double value, int *exponent)
{
  static const char *const formats[] = { "%.14e", "%.15e", "%.16e" };
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  guint64 digits = 0;
  const char *at;

  for (int decimals = 1; decimals < 10 && value * powers_of_ten[decimals] < 1e15; decimals++)
    {
      digits = llrint (value * powers_of_ten[decimals]);
      *exponent = -decimals;
      if (digits / powers_of_ten[decimals] == value)
        return digits;
    }

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_ascii_strtod (g_ascii_formatd (text, sizeof text, formats[i], value), NULL) == value)
      break;
  digits = text[0] - '0';
  *exponent = 0;
  for (at = text + 2; *at != 'e'; at++, (*exponent)--)
    digits = digits * 10 + (*at - '0');
  *exponent += g_ascii_strtoll (at + 1, NULL, 10);
  return digits;
}

static char *
put_zeroes (char *to, int count)
{
  return (char *) memset (to, '0', count) + count;
}

static char *
put_bytes (char *to, const char *from, int count)
{
  return (char *) memcpy (to, from, count) + count;
}

/* Chooses between plain and scientific notation where Redis 7.2 does. */
static char *
lay_out_digits (char *to, KgeSlice digits, int exponent)
{
  int count = digits.length;
  int magnitude = exponent + count - 1;

  if (exponent >= 0 && magnitude < count + 7)
    return put_zeroes (put_bytes (to, digits.data, count), exponent);
  if (exponent < 0 && (exponent > -7 || ABS (magnitude) < 4))
    {
      if (magnitude < 0)
        return put_bytes (put_zeroes (put_bytes (to, "0.", 2), -magnitude - 1), digits.data, count);
      to = put_bytes (to, digits.data, magnitude + 1);
      return put_bytes (put_bytes (to, ".", 1), digits.data + magnitude + 1, -exponent);
    }
  *to++ = digits.data[0];
  if (count > 1)
    to = put_bytes (put_bytes (to, ".", 1), digits.data + 1, count - 1);
  to = put_bytes (to, magnitude < 0 ? "e-" : "e+", 2);
  return to + kge_format_unsigned (to, ABS (magnitude)).length;
}

KgeSlice
kge_format_double (char *room, double value)
{
  char digits_room[KGE_NUMBER_SIZE];
  char *to = room;
  guint64 digits;
  int exponent;

  if (fabs (value) <= G_MAXINT64 / 2 && value == (gint64) value && value != 0)
    return kge_format_integer (room, value);
  if (signbit (value) && !isnan (value))
    *to++ = '-';
  if (value == 0)
    to = put_bytes (to, "0", 1);
  else if (!isfinite (value))
    to = put_bytes (to, isnan (value) ? "nan" : "inf", 3);
  else
    {
      for (digits = shortest_digits (fabs (value), &exponent); digits % 10 == 0; digits /= 10)
        exponent++;
      to = lay_out_digits (to, kge_format_unsigned (digits_room, digits), exponent);
    }
  return KGE_SLICE (room, to - room);
}

KgeSlice
kge_format_long_double (char *room, long double value)
{
  enum
  {
    DECIMALS = 17
  };
  gsize length = snprintf (room, KGE_LONG_DOUBLE_SIZE, "%.*Lf", DECIMALS, value);
  gsize point = strspn (room, "-0123456789");

  /* Whatever the locale put between the digits becomes a point. */
  memmove (room + point + 1, room + length - DECIMALS, DECIMALS);
  room[point] = '.';
  for (length = point + 1 + DECIMALS; room[length - 1] == '0';)
    length--;
  if (length == point + 1)
    length = point;
  if (kge_slice_equal (KGE_SLICE (room, length), KGE_LITERAL ("-0")))
    return kge_format_integer (room, 0);
  return KGE_SLICE (room, length);
}

void
kge_append_fixed (GString *text, double value, int decimals)
{
  char format[] = { '%', '.', '0' + decimals, 'f', '\0' };
  char room[KGE_LONG_DOUBLE_SIZE];

  g_string_append (text, g_ascii_formatd (room, sizeof room, format, value));
}
