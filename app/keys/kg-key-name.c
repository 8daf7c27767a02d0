#include "kg-key-name.h"

#include "kg-java-box.h"
#include "kg-label.h"

#include <string.h>

#define LONG_FOLDER 8

/* Ranks fit a byte: the end, the colon, 65 other signs, numbers, letters, and all beyond ASCII. */
#define NUMBER_RANK 67
#define FIRST_LETTER_RANK 68

static inline gboolean
is_digit_at (const KgKeyName *name, gsize offset)
{
  return offset < name->length && (guchar) (name->text[offset] - '0') < 10;
}

/* The usual separator comes first, so that the folder "user" precedes "user-log" and "user2". */
static inline int
rank_at (const KgKeyName *name, gsize offset)
{
  guchar byte;

  if (offset >= name->length)
    return 0;
  byte = name->text[offset];
  if (byte == ':')
    return 1;
  if (byte >= 0x80)
    return byte;
  if ((guchar) ((byte | 0x20) - 'a') < 26)
    return FIRST_LETTER_RANK + ((byte | 0x20) - 'a') * 2 + (byte < 'a');
  if (is_digit_at (name, offset))
    return NUMBER_RANK;
  return 2 + byte - (byte > ':') * 11 - (byte > 'Z') * 26 - (byte > 'z') * 26;
}

static inline gsize
common_length (const KgKeyName *a, const KgKeyName *b, gsize limit)
{
  gsize at = 0;

  limit = MIN (limit, MIN (a->length, b->length));
  while (at + 32 <= limit && memcmp (a->text + at, b->text + at, 32) == 0)
    at += 32;
  while (at + 8 <= limit && memcmp (a->text + at, b->text + at, 8) == 0)
    at += 8;
  while (at < limit && a->text[at] == b->text[at])
    at++;
  return at;
}

static inline gsize
skip_digits (const KgKeyName *name, gsize offset)
{
  while (is_digit_at (name, offset))
    offset++;
  return offset;
}

static inline gsize
skip_zeros (const KgKeyName *name, gsize offset, gsize end)
{
  while (offset < end && name->text[offset] == '0')
    offset++;
  return offset;
}

/* Both names have a number that starts at @start, and they first differ at @at, inside it. */
static int
compare_numbers (const KgKeyName *a, const KgKeyName *b, gsize start, gsize at)
{
  gsize a_end = skip_digits (a, at);
  gsize b_end = skip_digits (b, at);
  gsize a_start, b_start;
  int order;

  if (a_end == b_end)
    return a->text[at] - b->text[at];

  a_start = skip_zeros (a, start, a_end);
  b_start = skip_zeros (b, start, b_end);
  if (a_end - a_start != b_end - b_start)
    return a_end - a_start < b_end - b_start ? -1 : 1;
  order = memcmp (a->text + a_start, b->text + b_start, a_end - a_start);
  if (order != 0)
    return order;
  return a_end < b_end ? -1 : 1;
}

int
kg_key_name_compare (const KgKeyName *a, const KgKeyName *b)
{
  gsize at = common_length (a, b, G_MAXSIZE);
  int n_digits = is_digit_at (a, at) + is_digit_at (b, at);
  int order;

  if (n_digits > 0)
    {
      gsize start = at;

      while (start > 0 && is_digit_at (a, start - 1))
        start--;
      if (n_digits == 2 || start < at)
        return compare_numbers (a, b, start, at);
    }
  order = rank_at (a, at) - rank_at (b, at);
  return order != 0 ? order : (int) a->serialised - (int) b->serialised;
}

gsize
kg_key_name_count_shared (const KgKeyName *a, const KgKeyName *b, gsize limit)
{
  return common_length (a, b, limit);
}

typedef struct
{
  guint64 bits;
  int n_free;
} Abridgement;

/* What does not fit is lost. */
static inline void
put_bits (Abridgement *self, guint64 value, int count)
{
  self->n_free -= count;
  if (self->n_free > -count)
    self->bits |= self->n_free >= 0 ? value << self->n_free : value >> -self->n_free;
}

/* A number is its count of digits, those digits, and whether it had zeros before them. Where that
 * does not say all, nothing may follow. Returns where the number ends. */
static inline gsize
put_number (Abridgement *self, const KgKeyName *name, gsize start)
{
  gsize end = skip_digits (name, start);
  gsize first = skip_zeros (name, start, end - 1);

  put_bits (self, MIN (end - first, 31), 5);
  for (gsize at = first; at < end && end - first < 31; at++)
    put_bits (self, name->text[at] - '0', 4);
  if (end - first < 31)
    put_bits (self, first > start, 1);
  if (end - first >= 31 || first > start)
    self->n_free = 0;
  return end;
}

guint64
kg_key_name_abridge (const KgKeyName *self, gsize start)
{
  Abridgement abridgement = { 0, 64 };
  gsize at = start;

  while (at > 0 && is_digit_at (self, at - 1))
    at--;
  while (abridgement.n_free > 0 && at < self->length)
    {
      put_bits (&abridgement, rank_at (self, at), 8);
      at = is_digit_at (self, at) ? put_number (&abridgement, self, at) : at + 1;
    }
  return abridgement.bits;
}

/* A number is never cut in two, since its halves would not sort together. */
static inline gboolean
is_inside_number (const KgKeyName *name, gsize offset)
{
  return is_digit_at (name, offset - 1) && is_digit_at (name, offset);
}

gboolean
kg_key_name_shares_folder (const KgKeyName *self, const KgKeyName *member, gsize length)
{
  return common_length (self, member, length) == length && !is_inside_number (self, length);
}

gboolean
kg_key_name_has_separator (const KgKeyName *self, gsize offset, const GString *separator)
{
  return offset + separator->len <= self->length && self->text[offset] == separator->str[0]
         && (separator->len == 1
             || memcmp (self->text + offset, separator->str, separator->len) == 0)
         && !is_inside_number (self, offset + separator->len);
}

gsize
kg_key_name_find_separator (const KgKeyName *self, gsize start, const GString *separator)
{
  gsize at = start;

  if (separator->len == 0)
    return 0;
  while (kg_key_name_has_separator (self, at, separator))
    at += separator->len;

  for (gsize far = at + LONG_FOLDER; at < self->length; at++)
    {
      /* Most of a tree's keys have no further separator, and some are long. */
      if (at == far && memchr (self->text + at, separator->str[0], self->length - at) == NULL)
        return 0;
      if (self->text[at] == separator->str[0] && kg_key_name_has_separator (self, at, separator))
        return at;
      if (self->text[at] == '{')
        while (at < self->length && self->text[at] != '}')
          at++;
    }
  return 0;
}

gsize
kg_key_name_measure_reach (const KgKeyName *self, char byte)
{
  typedef char Bytes __attribute__ ((vector_size (16)));
  gsize reach = self->length;

  for (; reach >= sizeof (Bytes); reach -= sizeof (Bytes))
    {
      Bytes bytes;
      guint64 halves[2];

      memcpy (&bytes, self->text + reach - sizeof bytes, sizeof bytes);
      bytes = (Bytes) (bytes == byte);
      memcpy (halves, &bytes, sizeof halves);
      if ((halves[0] | halves[1]) != 0)
        break;
    }
  while (reach > 0 && self->text[reach - 1] != byte)
    reach--;
  return reach;
}

GBytes *
kg_key_name_dup_bytes (const KgKeyName *self)
{
  g_autofree char *text = NULL;

  if (self->serialised == KG_NAME_PLAIN)
    return g_bytes_new (self->text, self->length);
  if (self->serialised == KG_NAME_JAVA_STRING)
    return kg_java_name_encode (self->text, self->length);
  text = g_strndup (self->text, self->length);
  return kg_java_box_encode (text, self->serialised == KG_NAME_JAVA_INTEGER);
}
