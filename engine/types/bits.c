#include "types/bits.h"

#include "base/vectors.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

/* Few enough vectors that a byte holds the sum of their counts. */
#define NIBBLE_RUN ((gsize) 16 * 32)

/* Combining goes block by block, so that the result stays in the cache for every source. */
#define BLOCK_SIZE 8192

guint64
kge_bits_get (KgeSlice string, guint64 offset, guint width)
{
  gsize end = (offset + width + 7) / 8;
  unsigned __int128 window = 0;

  for (gsize i = offset / 8; i < end; i++)
    window = window << 8 | (i < string.length ? (guint8) string.data[i] : 0);
  return (guint64) (window >> (end * 8 - offset - width)) & G_MAXUINT64 >> (64 - width);
}

void
kge_bits_set (char *string, guint64 offset, guint width, guint64 value)
{
  gsize end = (offset + width + 7) / 8;
  guint shift = end * 8 - offset - width;
  unsigned __int128 mask = (unsigned __int128) (G_MAXUINT64 >> (64 - width)) << shift;
  unsigned __int128 window = (unsigned __int128) value << shift & mask;

  for (gsize i = end; i-- > offset / 8; mask >>= 8, window >>= 8)
    string[i] = (string[i] & ~(guint8) mask) | (guint8) window;
}

KGE_LOOP_BODY guint64
count_loop (const char *bytes, gsize length)
{
  guint64 count = 0;

#pragma GCC unroll 4
  for (gsize i = 0; i < length / 8; i++)
    count += __builtin_popcountll (kge_load_64 (bytes + i * 8));
  for (gsize i = length & ~(gsize) 7; i < length; i++)
    count += __builtin_popcount ((guint8) bytes[i]);
  return count;
}

KGE_DEFINE_VECTORIZED (guint64,
                       count_ones,
                       (const char *bytes, gsize length),
                       count_loop,
                       (bytes, length))

#ifdef __x86_64__
/* AVX2 cannot count bits, but it looks up 32 half bytes in a table at once. */
__attribute__ ((target ("avx2"))) static guint64
count_runs_by_nibbles (const char *bytes, gsize runs)
{
  const __m256i ones =
      _mm256_broadcastsi128_si256 (_mm_setr_epi8 (0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
  const __m256i low = _mm256_set1_epi8 (0x0F);
  const __m256i zero = { 0 };
  __m256i totals = zero;

  for (; runs > 0; runs--, bytes += NIBBLE_RUN)
    {
      __m256i sums = zero;

#pragma GCC unroll 4
      for (gsize i = 0; i < NIBBLE_RUN; i += sizeof sums)
        {
          __m256i vector = _mm256_loadu_si256 ((const void *) (bytes + i));
          __m256i upper = _mm256_srli_epi16 (vector, 4);

          sums = _mm256_add_epi8 (sums, _mm256_add_epi8 (_mm256_shuffle_epi8 (ones, vector & low),
                                                         _mm256_shuffle_epi8 (ones, upper & low)));
        }
      totals += _mm256_sad_epu8 (sums, zero);
    }
  return totals[0] + totals[1] + totals[2] + totals[3];
}
#endif

static guint64
count_bytes (const char *bytes, gsize length)
{
#ifdef __x86_64__
  gsize whole = length - length % NIBBLE_RUN;

  if (whole > 0 && __builtin_cpu_supports ("avx2") && !__builtin_cpu_supports ("avx512vpopcntdq"))
    return count_runs_by_nibbles (bytes, whole / NIBBLE_RUN)
           + count_ones (bytes + whole, length - whole);
#endif
  return count_ones (bytes, length);
}

guint64
kge_bits_count (const char *string, guint64 first, guint64 last)
{
  const char outside[] = { string[first / 8] & 0xFF00 >> first % 8,
                           string[last / 8] & 0x7F >> last % 8 };

  return count_bytes (string + first / 8, last / 8 - first / 8 + 1) - count_ones (outside, 2);
}

/* The number of leading bytes that equal those of the word @filler. */
KGE_LOOP_BODY gsize
skip_loop (const char *bytes, gsize length, guint64 filler)
{
  gsize at = 0;

  for (; at + 512 <= length; at += 512)
    {
      guint64 differences = 0;

      for (gsize i = 0; i < 512; i += 8)
        differences |= kge_load_64 (bytes + at + i) ^ filler;
      if (differences != 0)
        break;
    }
  while (at + 8 <= length && kge_load_64 (bytes + at) == filler)
    at += 8;
  while (at < length && bytes[at] == (char) filler)
    at++;
  return at;
}

KGE_DEFINE_VECTORIZED (gsize,
                       skip,
                       (const char *bytes, gsize length, guint64 filler),
                       skip_loop,
                       (bytes, length, filler))

gint64
kge_bits_find (const char *string, guint64 first, guint64 last, gboolean bit)
{
  guint64 filler = bit ? 0 : G_MAXUINT64;
  gsize at = first / 8;
  guint8 found = (string[at] ^ filler) & 0xFF >> first % 8;
  guint64 position;

  if (found == 0)
    {
      at += 1 + skip (string + at + 1, last / 8 - at, filler);
      if (at > last / 8)
        return -1;
      found = string[at] ^ filler;
    }
  position = at * 8 + 8 - g_bit_storage (found);
  return position <= last ? (gint64) position : -1;
}

/* @a may be @to. */
KGE_LOOP_BODY void
apply_loop (char *to, const char *a, const char *b, gsize length, KgeBitOperation operation)
{
  if (operation == KGE_BITS_AND)
    for (gsize i = 0; i < length; i++)
      to[i] = a[i] & b[i];
  else if (operation == KGE_BITS_OR)
    for (gsize i = 0; i < length; i++)
      to[i] = a[i] | b[i];
  else if (operation == KGE_BITS_XOR)
    for (gsize i = 0; i < length; i++)
      to[i] = a[i] ^ b[i];
  else
    for (gsize i = 0; i < length; i++)
      to[i] = ~a[i];
}

KGE_DEFINE_VECTORIZED (
    void,
    apply,
    (char *to, const char *a, const char *b, gsize length, KgeBitOperation operation),
    apply_loop,
    (to, a, b, length, operation))

static void
combine_block (char *block,
               gsize start,
               gsize size,
               KgeBitOperation operation,
               const KgeSlice *sources,
               int count)
{
  const char *so_far = NULL; /* The first source, while it has not been copied. */

  for (int i = 0; i < count; i++)
    {
      gsize here = MIN (sources[i].length - MIN (sources[i].length, start), size);
      const char *source = here > 0 ? sources[i].data + start : "";

      if (operation == KGE_BITS_NOT)
        apply (block, source, source, here, operation);
      else if (i == 0 && here == size && count > 1 && sources[1].length >= start + size)
        so_far = source;
      else if (i == 0)
        memcpy (block, source, here);
      else
        apply (block, i == 1 && so_far != NULL ? so_far : block, source, here, operation);
      if (i == 0 || operation == KGE_BITS_AND)
        memset (block + here, 0, size - here);
    }
}

static void
single_out_block (char *block, gsize start, gsize size, const KgeSlice *sources, int count)
{
  char seen[BLOCK_SIZE] = { 0 };
  char next[BLOCK_SIZE];

  memset (block, 0, size);
  for (int i = 0; i < count; i++)
    {
      combine_block (next, start, size, KGE_BITS_OR, &sources[i], 1);
      for (gsize j = 0; j < size; j++)
        {
          block[j] = (block[j] & ~next[j]) | (next[j] & ~seen[j]);
          seen[j] |= next[j];
        }
    }
}

static void
contrast_block (char *block,
                gsize start,
                gsize size,
                KgeBitOperation operation,
                const KgeSlice *sources,
                int count)
{
  char first[BLOCK_SIZE];
  char *negated = operation == KGE_BITS_DIFF ? block : first;

  combine_block (first, start, size, KGE_BITS_OR, sources, 1);
  combine_block (block, start, size, KGE_BITS_OR, sources + 1, count - 1);
  if (operation != KGE_BITS_ANDOR)
    apply (negated, negated, negated, size, KGE_BITS_NOT);
  apply (block, block, first, size, KGE_BITS_AND);
}

void
kge_bits_combine (char *result,
                  gsize length,
                  KgeBitOperation operation,
                  const KgeSlice *sources,
                  int count)
{
  for (gsize start = 0; start < length; start += BLOCK_SIZE)
    {
      gsize size = MIN (length - start, BLOCK_SIZE);

      if (operation < KGE_BITS_ONE)
        combine_block (result + start, start, size, operation, sources, count);
      else if (operation == KGE_BITS_ONE)
        single_out_block (result + start, start, size, sources, count);
      else
        contrast_block (result + start, start, size, operation, sources, count);
    }
}
