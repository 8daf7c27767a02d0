#include "persist/crc64.h"

#include <uv.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define REFLECTED_POLYNOMIAL G_GUINT64_CONSTANT (0x95AC9329AC4BC9B5)
#define STRIDE 16
#define LANES 4
#define FOLDED_BYTES ((gsize) LANES * 16)

/* Row n gives the effect of a byte that n zero bytes follow. */
typedef guint64 Row[256];

/* Filled once, and never changed. */
static Row rows[STRIDE];
static guint64 fold_factors[2];

static guint64
times_x (guint64 remainder)
{
  return (remainder >> 1) ^ (remainder & 1 ? REFLECTED_POLYNOMIAL : 0);
}

static guint64
power_of_x (guint exponent)
{
  guint64 remainder = (guint64) 1 << 63;

  while (exponent-- > 0)
    remainder = times_x (remainder);
  return remainder;
}

static void
fill_tables (void)
{
  /* Multiplying reflected numbers brings one more factor of x. */
  fold_factors[0] = power_of_x (8 * FOLDED_BYTES + 64 - 1);
  fold_factors[1] = power_of_x (8 * FOLDED_BYTES - 1);
  for (guint byte = 0; byte < 256; byte++)
    {
      guint64 crc = byte;

      for (guint bit = 0; bit < 8 * STRIDE; bit++)
        {
          crc = times_x (crc);
          rows[bit / 8][byte] = crc;
        }
    }
}

static guint64
add_by_table (guint64 crc, KgeSlice bytes)
{
  const guint8 *at = (const guint8 *) bytes.data;
  gsize left = bytes.length;

  for (; left >= STRIDE; left -= STRIDE, at += STRIDE)
    {
      guint64 first = crc ^ GUINT64_FROM_LE (kge_load_64 (at));

      crc = 0;
#pragma GCC unroll 8
      for (guint i = 0; i < 8; i++)
        crc ^= rows[7 - i][at[8 + i]];
#pragma GCC unroll 8
      for (guint i = 0; i < 8; i++)
        crc ^= rows[15 - i][(first >> (8 * i)) & 0xFF];
    }
  for (; left > 0; left--, at++)
    crc = (crc >> 8) ^ rows[0][(crc ^ *at) & 0xFF];
  return crc;
}

#ifdef __x86_64__
/* Each run of FOLDED_BYTES is multiplied onto the next, which leaves the remainder as it is, until
 * one run is left. @bytes is one or more runs long. */
__attribute__ ((target ("pclmul"))) static guint64
add_by_folding (guint64 crc, KgeSlice bytes)
{
  const __m128i factors = _mm_loadu_si128 ((const void *) fold_factors);
  __m128i lanes[LANES];

  memcpy (lanes, bytes.data, sizeof lanes);
  lanes[0] ^= _mm_cvtsi64_si128 (crc);
  for (gsize done = FOLDED_BYTES; done < bytes.length; done += FOLDED_BYTES)
#pragma GCC unroll 4
    for (gsize i = 0; i < LANES; i++)
      lanes[i] = _mm_clmulepi64_si128 (lanes[i], factors, 0x00)
                 ^ _mm_clmulepi64_si128 (lanes[i], factors, 0x11)
                 ^ _mm_loadu_si128 ((const void *) (bytes.data + done + 16 * i));
  return add_by_table (0, KGE_SLICE ((const char *) lanes, sizeof lanes));
}
#endif

guint64
kge_crc64 (guint64 crc, KgeSlice bytes)
{
  static uv_once_t once = UV_ONCE_INIT;

  uv_once (&once, fill_tables);
#ifdef __x86_64__
  if (bytes.length >= 2 * FOLDED_BYTES && __builtin_cpu_supports ("pclmul"))
    {
      gsize whole = bytes.length / FOLDED_BYTES * FOLDED_BYTES;

      crc = add_by_folding (crc, KGE_SLICE (bytes.data, whole));
      bytes = KGE_SLICE (bytes.data + whole, bytes.length - whole);
    }
#endif
  return add_by_table (crc, bytes);
}
