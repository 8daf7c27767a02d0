#include "persist/crc64.h"

#include <uv.h>

#define REFLECTED_POLYNOMIAL G_GUINT64_CONSTANT (0x95AC9329AC4BC9B5)
#define STRIDE 16

/* Row n gives the effect of a byte that n zero bytes follow. */
typedef guint64 Row[256];

/* Filled once, and never changed. */
static Row rows[STRIDE];

static void
fill_rows (void)
{
  for (guint byte = 0; byte < 256; byte++)
    {
      guint64 crc = byte;

      for (guint bit = 0; bit < 8 * STRIDE; bit++)
        {
          crc = (crc >> 1) ^ (crc & 1 ? REFLECTED_POLYNOMIAL : 0);
          rows[bit / 8][byte] = crc;
        }
    }
}

guint64
kge_crc64 (guint64 crc, KgeSlice bytes)
{
  static uv_once_t once = UV_ONCE_INIT;
  const guint8 *at = (const guint8 *) bytes.data;
  gsize left = bytes.length;

  uv_once (&once, fill_rows);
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
