/* A string stored after its length: one byte below 255, or else that byte and four more. */

#pragma once

#include "base/slice.h"

#define KGE_PREFIX_LONG 255

static inline gsize
kge_prefix_size (gsize length)
{
  return length < KGE_PREFIX_LONG ? 1 : 5;
}

static inline gsize
kge_prefixed_size (gsize length)
{
  return kge_prefix_size (length) + length;
}

/* Returns the end of what it wrote. */
static inline char *
kge_prefixed_write (char *to, KgeSlice string)
{
  guint32 length = string.length;

  *to = (char) MIN (length, KGE_PREFIX_LONG);
  if (G_UNLIKELY (length >= KGE_PREFIX_LONG))
    memcpy (to + 1, &length, sizeof length);
  to += kge_prefix_size (length);
  kge_copy (to, string.data, length);
  return to + length;
}

static inline KgeSlice
kge_prefixed_read (const void *from)
{
  const guint8 *bytes = from;

  if (G_LIKELY (*bytes < KGE_PREFIX_LONG))
    return KGE_SLICE (bytes + 1, *bytes);
  return KGE_SLICE (bytes + 5, kge_load_32 (bytes + 1));
}
