#include "types/hll.h"

#include "base/vectors.h"

#include <math.h>

#define INDEX_BITS 14
#define RANK_BITS (64 - INDEX_BITS)
#define DENSE_SIZE (KGE_HLL_HEADER_SIZE + KGE_HLL_REGISTERS * 6 / 8)
#define FORM_AT 4
#define COUNT_AT 8
#define STALE 0x80

#define MOST_SPARSE_VALUE 32
#define MOST_VALUE_RUN 4
#define MOST_SHORT_ZERO_RUN 64

typedef struct
{
  guint index;
  guint value;
} Observation;

typedef struct
{
  guint value;
  guint length;
  guint size; /* Its bytes. */
} Run;

/* MurmurHash64A, with the seed that the format fixes. */
static inline guint64
murmur (KgeSlice bytes)
{
  const guint64 factor = 0xC6A4A7935BD1E995u;
  guint64 hash = 0xADC83B19u ^ (bytes.length * factor);
  gsize whole = bytes.length & ~(gsize) 7;
  guint64 word;

  for (gsize i = 0; i < whole; i += 8)
    {
      word = GUINT64_FROM_LE (kge_load_64 (bytes.data + i)) * factor;
      hash = (hash ^ (word ^ word >> 47) * factor) * factor;
    }
  for (gsize i = whole; i < bytes.length; i++)
    hash ^= (guint64) (guint8) bytes.data[i] << (i - whole) * 8;
  if (whole < bytes.length)
    hash *= factor;
  hash = (hash ^ hash >> 47) * factor;
  return hash ^ hash >> 47;
}

static inline Observation
observe (KgeSlice element)
{
  guint64 hash = murmur (element);

  return (Observation){ hash % KGE_HLL_REGISTERS,
                        __builtin_ctzll (hash >> INDEX_BITS | (guint64) 1 << RANK_BITS) + 1 };
}

gboolean
kge_hll_is_dense (KgeSlice hll)
{
  return hll.data[FORM_AT] == 0;
}

gboolean
kge_hll_is_valid (KgeSlice string)
{
  return string.length >= KGE_HLL_HEADER_SIZE && memcmp (string.data, "HYLL", 4) == 0
         && (kge_hll_is_dense (string) ? string.length == DENSE_SIZE : string.data[FORM_AT] == 1);
}

static KgeHllOutcome
raise_dense (char *hll, Observation seen)
{
  /* The word that ends with the register's last byte never reaches past the string. */
  gsize end = KGE_HLL_HEADER_SIZE + (seen.index * 6 + 13) / 8;
  guint shift = KGE_HLL_HEADER_SIZE * 8 + seen.index * 6 - (end - 8) * 8;
  guint64 word = GUINT64_FROM_LE (kge_load_64 (hll + end - 8));
  guint64 old = word >> shift & 63;

  if (old >= seen.value)
    return KGE_HLL_UNCHANGED;
  word = GUINT64_TO_LE (word + ((seen.value - old) << shift));
  memcpy (hll + end - 8, &word, 8);
  return KGE_HLL_CHANGED;
}

KgeHllOutcome
kge_hll_dense_add (char *hll, KgeSlice element)
{
  return raise_dense (hll, observe (element));
}

/* Four registers share three bytes, and the vectors hold eight such groups. Each takes a word. */
typedef guint8 Bytes __attribute__ ((vector_size (32)));
typedef guint32 Words __attribute__ ((vector_size (32)));

G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

#define SPREAD(at) at, at + 1, at + 2, at + 2
#define GATHER(at) at, at + 1, at + 2

/* Each load ends with its groups, so that the first starts in the header and none passes the end.
 */
KGE_LOOP_BODY void
merge_loop (guint8 *restrict values, const char *restrict packed)
{
  for (gsize i = 0; i < KGE_HLL_REGISTERS / 32; i++)
    {
      guint8 unpacked[32];
      Bytes bytes;
      Words words;

      memcpy (&bytes, packed + 24 * i - 8, sizeof bytes);
      words = (Words) __builtin_shufflevector (bytes, bytes, SPREAD (8), SPREAD (11), SPREAD (14),
                                               SPREAD (17), SPREAD (20), SPREAD (23), SPREAD (26),
                                               SPREAD (29));
      bytes = (Bytes) ((words & 0x3F) | (words << 2 & 0x3F00) | (words << 4 & 0x3F0000)
                       | (words << 6 & 0x3F000000));
      memcpy (unpacked, &bytes, sizeof unpacked);
#pragma GCC unroll 1
      for (gsize lane = 0; lane < sizeof unpacked; lane++)
        values[32 * i + lane] = MAX (values[32 * i + lane], unpacked[lane]);
    }
}

KGE_DEFINE_VECTORIZED (void,
                       merge_dense,
                       (guint8 * values, const char *packed),
                       merge_loop,
                       (values, packed))

/* Writes eight bytes past the end, which a draft has room for. */
KGE_LOOP_BODY void
write_loop (char *restrict packed, const guint8 *restrict values)
{
  for (gsize i = 0; i < KGE_HLL_REGISTERS / 32; i++)
    {
      Words words;
      Bytes bytes;

      memcpy (&words, values + 32 * i, sizeof words);
      bytes = (Bytes) ((words & 0x3F) | (words >> 2 & 0xFC0) | (words >> 4 & 0x3F000)
                       | (words >> 6 & 0xFC0000));
      bytes = __builtin_shufflevector (bytes, bytes, GATHER (0), GATHER (4), GATHER (8),
                                       GATHER (12), GATHER (16), GATHER (20), GATHER (24),
                                       GATHER (28), SPREAD (28), SPREAD (28));
      memcpy (packed + 24 * i, &bytes, sizeof bytes);
    }
}

KGE_DEFINE_VECTORIZED (void,
                       write_dense,
                       (char *packed, const guint8 *values),
                       write_loop,
                       (packed, values))

/* A long run of zeroes that the string cuts off comes out longer than all the registers. */
static inline Run
read_run (const char *at, const char *end)
{
  guint code = (guint8) *at;

  if (G_UNLIKELY (code >> 6 == 1))
    return (Run){ 0, at + 1 < end ? ((code & 63) << 8 | (guint8) at[1]) + 1 : G_MAXUINT16, 2 };
  /* Zeroes and values alternate at random, so this has no branch. */
  return (Run){ (code >> 7) * ((code >> 2 & 31) + 1), (code & 63 >> (code >> 7) * 4) + 1, 1 };
}

/* Returns the end of what it wrote, which is nothing if @length is 0. */
static char *
write_run (char *to, guint value, guint length)
{
  if (length == 0)
    return to;
  if (value > 0)
    *to++ = 0x80 | (value - 1) << 2 | (length - 1);
  else
    {
      if (length > MOST_SHORT_ZERO_RUN)
        *to++ = 0x40 | (length - 1) >> 8;
      *to++ = (length - 1) & 0xFF;
    }
  return to;
}

gboolean
kge_hll_merge (KgeHllRegisters *registers, KgeSlice hll)
{
  const char *end = hll.data + hll.length;
  const char *at = hll.data + KGE_HLL_HEADER_SIZE;
  gsize index = 0;

  if (kge_hll_is_dense (hll))
    {
      merge_dense (registers->values, at);
      return TRUE;
    }
  while (at < end)
    {
      Run run = read_run (at, end);
      guint8 *values = registers->values + index;

      index += run.length;
      if (index > KGE_HLL_REGISTERS)
        return FALSE;
      values[0] = MAX (values[0], run.value);
      if (G_UNLIKELY (run.value * (run.length - 1) > 0))
        for (guint i = 1; i < run.length; i++)
          values[i] = MAX (values[i], run.value);
      at += run.size;
    }
  return index == KGE_HLL_REGISTERS;
}

gboolean
kge_hll_draft_init (KgeHllDraft *draft, KgeSlice hll)
{
  if (hll.length == 0)
    hll = KGE_LITERAL ("HYLL\1\0\0\0\0\0\0\0\0\0\0\0\x7F\xFF");
  if (hll.length > KGE_HLL_HEADER_SIZE + 2 * KGE_HLL_REGISTERS)
    return FALSE;
  memcpy (draft->bytes, hll.data, hll.length);
  draft->length = hll.length;
  return TRUE;
}

static inline guint
count_zeroes (const guint8 *values, guint left)
{
  guint count = 0;

  for (; count + 8 <= left; count += 8)
    if (kge_load_64 (values + count) != 0)
      return count + __builtin_ctzll (kge_load_64 (values + count)) / 8;
  while (count < left && values[count] == 0)
    count++;
  return count;
}

static gboolean
write_sparse (KgeHllDraft *draft, const guint8 *values, gsize limit)
{
  char *to = draft->bytes + KGE_HLL_HEADER_SIZE;
  guint length;

  for (guint i = 0; i < KGE_HLL_REGISTERS; i += length)
    {
      guint left = KGE_HLL_REGISTERS - i;

      length = values[i] == 0 ? count_zeroes (values + i, left) : 1;
      while (length < MIN (left, MOST_VALUE_RUN) && values[i + length] == values[i])
        length++;
      to = write_run (to, values[i], length);
      if (values[i] > MOST_SPARSE_VALUE || (gsize) (to - draft->bytes) > MAX (limit, draft->length))
        return FALSE;
    }
  draft->length = to - draft->bytes;
  return TRUE;
}

void
kge_hll_draft_set (KgeHllDraft *draft, const KgeHllRegisters *registers, gsize sparse_limit)
{
  if (sparse_limit > 0 && draft->bytes[FORM_AT] == 1
      && write_sparse (draft, registers->values, sparse_limit))
    return;
  draft->bytes[FORM_AT] = 0;
  draft->length = DENSE_SIZE;
  write_dense (draft->bytes + KGE_HLL_HEADER_SIZE, registers->values);
}

static KgeHllOutcome
raise_as_dense (KgeHllDraft *draft, Observation seen)
{
  KgeHllRegisters registers = { 0 };

  if (!kge_hll_merge (&registers, KGE_SLICE (draft->bytes, draft->length)))
    return KGE_HLL_CORRUPT;
  kge_hll_draft_set (draft, &registers, 0);
  return raise_dense (draft->bytes, seen);
}

static void
splice (KgeHllDraft *draft, char *at, gsize removed, KgeSlice added)
{
  memmove (at + added.length, at + removed, draft->bytes + draft->length - at - removed);
  memcpy (at, added.data, added.length);
  draft->length += added.length - removed;
}

/* Joins equal neighbours among the few runs from @at on that a change can have touched. */
static void
join_runs (KgeHllDraft *draft, char *at)
{
  for (int step = 0; step < 5 && at + 2 <= draft->bytes + draft->length; step++)
    {
      Run run = read_run (at, draft->bytes + draft->length);
      Run next = run.value > 0 ? read_run (at + 1, draft->bytes + draft->length) : run;

      if (run.value > 0 && next.value == run.value && run.length + next.length <= MOST_VALUE_RUN)
        {
          splice (draft, at, 1, KGE_LITERAL (""));
          write_run (at, run.value, run.length + next.length);
        }
      else
        at += run.size;
    }
}

/* The runs that lie wholly in the eight bytes at @at, as one. Like a cut run, they come out too
 * long if two long runs meet, whose bytes cannot be told apart at once. */
static inline Run
read_runs (const char *at)
{
  const guint64 ones = 0x0101010101010101u;
  const guint64 even = 0x00FF00FF00FF00FFu;
  guint64 word = kge_load_64 (at);
  guint64 values = word >> 7 & ones;
  guint64 look_long = word >> 6 & ones & ~values;
  guint64 longs = look_long & ~(look_long << 8);
  guint64 seconds = longs << 8;
  guint64 whole = G_MAXUINT64 >> (longs >> 56) * 8;
  guint64 low_bits = (ones & ~longs) * 3 | (ones & ~longs & ~values) * 63 | seconds * 255;
  guint64 lows = ((word & low_bits) + (ones & ~seconds)) & whole;
  guint low = ((lows & even) + (lows >> 8 & even)) * (even & ones) >> 48;
  guint high = (word & longs * 63 & whole) * ones >> 56;

  return (Run){ 0, look_long & ~longs & ~seconds ? G_MAXUINT : high * 256 + low,
                8 - (longs >> 56) };
}

/* Moves to a run that is a little ahead of the register @before, and counts that from there. */
static char *
skip_runs (char *at, const char *end, guint *before)
{
  for (Run last = { 0 }; end - at >= last.size + 8;)
    {
      Run next = read_runs (at + last.size);

      if (next.length > *before - last.length)
        break;
      at += last.size;
      *before -= last.length;
      last = next;
    }
  return at;
}

static KgeHllOutcome
raise_sparse (KgeHllDraft *draft, Observation seen, gsize limit)
{
  const char *end = draft->bytes + draft->length;
  guint before = seen.index;
  char *at = skip_runs (draft->bytes + KGE_HLL_HEADER_SIZE, end, &before);
  char *previous = at;
  char pieces[5];
  gsize size;
  Run run;

  for (;; previous = at, at += run.size, before -= run.length)
    {
      if (at >= end)
        return KGE_HLL_CORRUPT;
      run = read_run (at, end);
      if (before < run.length)
        break;
    }
  if (run.length > KGE_HLL_REGISTERS)
    return KGE_HLL_CORRUPT;
  if (run.value >= seen.value)
    return KGE_HLL_UNCHANGED;

  size = write_run (write_run (write_run (pieces, run.value, before), seen.value, 1), run.value,
                    run.length - before - 1)
         - pieces;
  if (size > run.size && draft->length + size - run.size > MIN (limit, 2 * KGE_HLL_REGISTERS))
    return raise_as_dense (draft, seen);
  splice (draft, at, run.size, KGE_SLICE (pieces, size));
  join_runs (draft, previous);
  return KGE_HLL_CHANGED;
}

KgeHllOutcome
kge_hll_draft_add (KgeHllDraft *draft, KgeSlice element, gsize sparse_limit)
{
  Observation seen = observe (element);

  if (draft->bytes[FORM_AT] == 0)
    return raise_dense (draft->bytes, seen);
  return seen.value > MOST_SPARSE_VALUE ? raise_as_dense (draft, seen)
                                        : raise_sparse (draft, seen, sparse_limit);
}

/* The series σ and τ of Otmar Ertl, "New cardinality estimation algorithms for HyperLogLog
 * sketches" (2017), which correct for the registers at the two ends of the range. */
static double
sigma (double x)
{
  double weight = 1;
  double sum = x;

  if (x == 1)
    return INFINITY;
  for (double last = -1; sum != last; weight *= 2)
    {
      last = sum;
      x *= x;
      sum += x * weight;
    }
  return sum;
}

static double
tau (double x)
{
  double weight = 0.5;
  double sum = 1 - x;

  if (x == 0 || x == 1)
    return 0;
  for (double last = -1; sum != last; weight /= 2)
    {
      last = sum;
      x = sqrt (x);
      sum -= (1 - x) * (1 - x) * weight;
    }
  return sum / 3;
}

/* Few values occur, and a vector pass for each beats one pass that counts them all. */
KGE_LOOP_BODY guint
count_loop (const guint8 *values, guint8 value)
{
  guint8 lanes[128] = { 0 };
  guint count = 0;

  for (gsize i = 0; i < KGE_HLL_REGISTERS; i += sizeof lanes)
    for (gsize lane = 0; lane < sizeof lanes; lane++)
      lanes[lane] += values[i + lane] == value;
  for (gsize lane = 0; lane < sizeof lanes; lane++)
    count += lanes[lane];
  return count;
}

KGE_DEFINE_VECTORIZED (guint,
                       count_equal,
                       (const guint8 *values, guint8 value),
                       count_loop,
                       (values, value))

guint64
kge_hll_estimate (const KgeHllRegisters *registers)
{
  const double size = KGE_HLL_REGISTERS;
  guint totals[64] = { 0 };
  double sum;

  for (guint value = 0, left = KGE_HLL_REGISTERS; left > 0; left -= totals[value++])
    totals[value] = count_equal (registers->values, value);
  sum = size * tau (1 - totals[RANK_BITS + 1] / size);
  for (int value = RANK_BITS; value > 0; value--)
    sum = (sum + totals[value]) / 2;
  sum += size * sigma (totals[0] / size);
  return llround (MIN (0.5 / G_LN2 * size * size / sum, 0x1p62));
}

gboolean
kge_hll_recall_count (KgeSlice hll, guint64 *count)
{
  *count = GUINT64_FROM_LE (kge_load_64 (hll.data + COUNT_AT));
  return !(hll.data[COUNT_AT + 7] & STALE);
}

void
kge_hll_remember_count (char *hll, guint64 count)
{
  count = GUINT64_TO_LE (count);
  memcpy (hll + COUNT_AT, &count, sizeof count);
}

void
kge_hll_forget_count (char *hll)
{
  hll[COUNT_AT + 7] |= STALE;
}
