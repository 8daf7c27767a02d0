/* The output is a row of items. One whose first byte is below 32 is that many bytes of text, plus
 * one. Any other is a repeat: three bits of its length less two, where 7 has the next byte added,
 * and thirteen of its distance less one, of which the low eight come last. */

#include "persist/lzf-output.h"

#include "base/cache.h"

#include <string.h>

#define LONGEST_RUN 32
#define LONGEST_REPEAT 264
#define FARTHEST_REPEAT 8192
#define MOST_HASH_BITS 12
#define HASH_FACTOR G_GUINT64_CONSTANT (0x9E3779B97F4A7C15)
#define PREFETCHED_BYTES 2048

/* Seeking shorter repeats, and at every place, would save a tenth more in twice the time. The
 * stride grows, so that what does not repeat is soon passed. */
#define HASHED_BYTES 5
#define FIRST_STRIDE 2
#define MISSES_PER_STRIDE 32

typedef struct
{
  KgeSlice text;
  guint16 *places; /* Where each hash was last seen. */
  guint hash_bits;
  gsize at;
  gsize distance; /* Of the last repeat. */
} Search;

typedef struct
{
  char *at;
  char *end;
} Output;

static inline gboolean
put_text (Output *output, const char *text, gsize length)
{
  while (length > 0)
    {
      gsize run = MIN (length, LONGEST_RUN);

      if ((gsize) (output->end - output->at) <= run)
        return FALSE;
      *output->at = (char) (run - 1);
      kge_copy (output->at + 1, text, run);
      output->at += run + 1;
      text += run;
      length -= run;
    }
  return TRUE;
}

static inline gboolean
put_repeat (Output *output, gsize length, gsize distance)
{
  if (output->end - output->at < 3)
    return FALSE;
  length -= 2;
  distance--;
  *output->at++ = (char) (MIN (length, 7) << 5 | distance >> 8);
  if (length >= 7)
    *output->at++ = (char) (length - 7);
  *output->at++ = (char) distance;
  return TRUE;
}

static inline guint64
read_word (const char *bytes)
{
  return GUINT64_FROM_LE (kge_load_64 (bytes));
}

/* Up to seven bytes short of @most, as it reads whole words. */
static inline gsize
count_equal (const char *one, const char *other, gsize most)
{
  gsize count = 0;

  for (; count + 8 <= most; count += 8)
    {
      guint64 difference = read_word (one + count) ^ read_word (other + count);

      if (difference != 0)
        return count + __builtin_ctzll (difference) / 8;
    }
  return count;
}

/* Whether the first @length bytes of the word @here were also @distance before it. */
static inline gboolean
repeats (const char *here, gsize distance, guint length)
{
  return (read_word (here - distance) ^ read_word (here)) << (64 - 8 * length) == 0;
}

/* Returns how far back the bytes at `at` may have been before, and notes them. A place is kept in
 * 16 bits; one that is out of date only gives a distance that finds nothing. */
static inline gsize
recall (const Search *search)
{
  guint64 bytes = read_word (search->text.data + search->at) << (64 - 8 * HASHED_BYTES);
  guint16 *place = &search->places[bytes * HASH_FACTOR >> (64 - search->hash_bits)];
  guint16 distance = search->at - *place;

  *place = search->at;
  return MIN (distance, search->at);
}

/* Moves to the start of a repeat that lies after @written, and sets its distance. */
static inline gboolean
find_repeat (Search *search, gsize written)
{
  const char *text = search->text.data;

  /* Records of one size repeat at the same distance again and again. */
  if (search->at + 9 <= search->text.length && repeats (text + search->at + 1, search->distance, 8))
    {
      search->at++;
      return TRUE;
    }
  for (gsize misses = 0; search->at + 8 <= search->text.length;
       search->at += FIRST_STRIDE + misses++ / MISSES_PER_STRIDE)
    {
      gsize distance = recall (search);

      if (!repeats (text + search->at, distance, 4) || distance - 1 >= FARTHEST_REPEAT)
        continue;
      while (search->at > MAX (written, distance)
             && text[search->at - 1] == text[search->at - 1 - distance])
        search->at--;
      search->distance = distance;
      return TRUE;
    }
  return FALSE;
}

gsize
kge_lzf_compress (KgeSlice text, char *to, gsize most)
{
  guint16 places[1 << MOST_HASH_BITS];
  Search search = { text, places, MIN (g_bit_storage (text.length - 1), MOST_HASH_BITS), 1, 1 };
  Output output = { to, to + most };
  gsize written = 0;

  /* A stored value is seldom in the cache, and the search stalls on each line in turn. */
  for (gsize i = 0; i < MIN (text.length, PREFETCHED_BYTES); i += 64)
    kge_prefetch (text.data + i);
  memset (places, 0, sizeof *places << search.hash_bits);
  while (find_repeat (&search, written))
    {
      const char *here = text.data + search.at;
      gsize length =
          count_equal (here - search.distance, here, MIN (text.length - search.at, LONGEST_REPEAT));

      if (!put_text (&output, text.data + written, search.at - written)
          || !put_repeat (&output, length, search.distance))
        return 0;
      written = search.at += length;
    }
  return put_text (&output, text.data + written, text.length - written) ? output.at - to : 0;
}
