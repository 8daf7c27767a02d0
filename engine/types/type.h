/* What the keyspace needs to know about each kind of collection. */

#pragma once

#include "base/table.h"

typedef enum
{
  KGE_TYPE_STRING,
  KGE_TYPE_LIST,
  KGE_TYPE_SET,
  KGE_TYPE_ZSET,
  KGE_TYPE_HASH,
  KGE_TYPE_STREAM,
  KGE_TYPE_ANY, /* For opening a key whatever it holds. */
} KgeType;

typedef struct
{
  gsize (*length) (const void *value);

  /* Frees about @budget elements, so that a huge value can go in slices. Returns TRUE once all of
   * @value is gone; until then it is good only for further calls. */
  gboolean (*destroy) (KgeHeap *heap, void *value, gsize budget);

  void *(*copy) (KgeHeap *heap, const void *value);

  /* Bytes of heap. A large value may be estimated from @samples elements; 0 asks for all. */
  gsize (*memory) (const void *value, gsize samples);

  /* For OBJECT ENCODING: Redis's name for the nearest of its own layouts. */
  const char *(*encoding) (const void *value);

  /* Optional: the table in which a large value finds its members, or NULL while it is packed. The
   * dispatcher prefetches through it for commands that name a `member`. */
  const KgeTable *(*members) (const void *value);

  /* Optional: the bytes from @value on that a command is likely to read, to be prefetched. */
  gsize (*hot_size) (const void *value);

  /* Gathers the part of @value at *@cursor, and returns @value or a copy in its stead. The cursor
   * starts at 0 and is 0 again after the last part. It stays good for any value of the type. */
  void *(*gather) (KgeGathering *gathering, void *value, guint64 *cursor);
} KgeTypeInfo;

/* NULL for strings, which entries hold themselves. */
const KgeTypeInfo *kge_type_info (KgeType type);

const char *kge_type_name (KgeType type);
