#include "base/table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

guint64
kge_hash_bytes (KgeSlice bytes, guint64 seed)
{
  return XXH3_64bits_withSeed (bytes.data, bytes.length, seed);
}
