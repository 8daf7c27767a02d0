#include "base/number.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Whole numbers below this, and the powers of ten up to it, are exact as doubles. */
#define EXACT_DIGITS 15

/* Of a long double. */
#define DECIMALS 17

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

/* Reads a decimal as an exact @numerator over a power of ten. One division of the two rounds
 * correctly, which covers nearly every number that clients send. */
static inline gboolean
parse_short_decimal (KgeSlice text, double *numerator, double *denominator)
{
  gboolean negative;
  guint64 digits = 0;
  gsize point = 0;

  if (text.length == 0 || text.length > EXACT_DIGITS + 2
      || !g_ascii_isdigit (text.data[text.length - 1]))
    return FALSE;
  negative = text.data[0] == '-';
  for (gsize i = negative; i < text.length; i++)
    if (text.data[i] >= '0' && text.data[i] <= '9')
      digits = digits * 10 + (text.data[i] - '0');
    else if (text.data[i] == '.' && point == 0 && text.length - i - 1 <= EXACT_DIGITS)
      point = i + 1;
    else
      return FALSE;
  *numerator = negative ? -(double) (gint64) digits : (double) (gint64) digits;
  *denominator = powers_of_ten[point > 0 ? text.length - point : 0];
  return digits >> DBL_MANT_DIG == 0;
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
  double denominator;
  char *end;

  if (parse_short_decimal (text, value, &denominator))
    {
      *value /= denominator;
      return TRUE;
    }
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
  double numerator, denominator;
  char *point;
  char *end;

  if (parse_short_decimal (text, &numerator, &denominator))
    {
      *value = (long double) numerator / denominator;
      return TRUE;
    }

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
  gsize left;

  for (guint64 bound = 10; length < 20 && value >= bound; bound *= 10)
    length++;
  for (left = length; left > 1; left -= 2, value /= 100)
    {
      guint pair = value % 100;

      room[left - 2] = '0' + pair / 10;
      room[left - 1] = '0' + pair % 10;
    }
  if (left > 0)
    room[0] = '0' + value;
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

static unsigned __int128
power_of_five (int exponent)
{
  unsigned __int128 power = 1;

  for (guint64 factor = 5; exponent > 0; exponent /= 2, factor *= factor)
    if (exponent % 2 != 0)
      power *= factor;
  return power;
}

static guint64
shift_rounding_to_even (unsigned __int128 number, int shift)
{
  return (number + ((unsigned __int128) 1 << (shift - 1)) - 1 + (number >> shift & 1)) >> shift;
}

/* As shortest_digits(), from 2^-46 up to 2^52. There the numbers that read back as @value, scaled
 * to 17 digits or so, have bounds that 128 bits hold exactly. */
static guint64
shortest_ordinary_digits (double value, int *exponent)
{
  int binary;
  guint64 mantissa = frexp (value, &binary) * 0x1p53;
  int decimals = 16 - ((binary - 1) * 78913 >> 18); /* The factor is log10 (2). */
  int shift = 55 - binary - decimals;
  unsigned __int128 scale = power_of_five (decimals);
  unsigned __int128 exact = 4 * mantissa * scale;
  guint64 low = (exact - (mantissa == (guint64) 1 << 52 ? 1 : 2) * scale) >> shift;
  guint64 high = (exact + 2 * scale - 1) >> shift;
  guint64 unit = 1;
  guint64 nearest;

  for (*exponent = -decimals; low / 10 < high / 10; ++*exponent)
    {
      low /= 10;
      high /= 10;
      unit *= 10;
    }
  nearest = unit == 1 ? shift_rounding_to_even (exact, shift)
                      : ((guint64) (exact >> shift) + unit / 2) / unit;
  return CLAMP (nearest, low + 1, high);
}

/* The fewest digits that read back as @value, which is positive: @value is digits × 10^exponent. */
static guint64
shortest_digits (double value, int *exponent)
{
  static const char *const formats[] = { "%.14e", "%.15e", "%.16e" };
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  guint64 digits = 0;
  const char *at;

  for (int decimals = 1; decimals < 4 && value * powers_of_ten[decimals] < 1e15; decimals++)
    {
      digits = llrint (value * powers_of_ten[decimals]);
      *exponent = -decimals;
      if (digits / powers_of_ten[decimals] == value)
        return digits;
    }
  if (value >= 0x1p-46 && value < 0x1p52)
    return shortest_ordinary_digits (value, exponent);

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

  if (fabs (value) <= 0x1p62 && value == (gint64) value && value != 0)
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

/* These two write @value with all its decimals, and return where the point is. */
static gsize
put_any_long_double (char *room, long double value)
{
  gsize length = snprintf (room, KGE_LONG_DOUBLE_SIZE, "%.*Lf", DECIMALS, value);
  gsize point = strspn (room, "-0123456789");

  /* The locale may have put any bytes between the digits. */
  memmove (room + point + 1, room + length - DECIMALS, DECIMALS);
  return point;
}

/* For a size below 2^62, with a fraction that 64 bits hold exactly. */
static gsize
put_ordinary_long_double (char *room, gboolean negative, guint64 whole, guint64 fraction)
{
  const guint64 one = 1e17;
  guint64 decimals = shift_rounding_to_even ((unsigned __int128) fraction * one, 64);
  gsize point = negative + kge_format_unsigned (room + negative, whole + decimals / one).length;

  if (negative)
    room[0] = '-';
  kge_format_unsigned (room + point, one + decimals % one);
  return point;
}

KgeSlice
kge_format_long_double (char *room, long double value)
{
  long double size = fabsl (value);
  gint64 whole = size < 0x1p62 ? (gint64) size : 0;
  long double fraction = (size - whole) * 0x1p64;
  gsize point = size < 0x1p62 && (guint64) fraction == fraction
                    ? put_ordinary_long_double (room, value < 0, whole, fraction)
                    : put_any_long_double (room, value);
  gsize length;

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
  double scaled = value * powers_of_ten[decimals];
  gint64 unit = powers_of_ten[decimals];
  gsize point;

  if (!(scaled >= 0 && scaled < 0x1p52))
    {
      g_string_append (text, g_ascii_formatd (room, sizeof room, format, value));
      return;
    }
  point = kge_format_integer (room, llrint (scaled) / unit).length;
  kge_format_integer (room + point, unit + llrint (scaled) % unit);
  room[point] = '.';
  g_string_append_len (text, room, point + (decimals > 0) + decimals);
}
