#include "types/pack.h"

KgePack *
kge_pack_new (KgeHeap *heap)
{
  KgePack *pack = kge_heap_alloc (heap, sizeof *pack);

  *pack = (KgePack){ KGE_LAYOUT_PACK, 0, sizeof *pack };
  return pack;
}

KgePack *
kge_pack_copy (KgeHeap *heap, const KgePack *pack)
{
  return memcpy (kge_heap_alloc (heap, pack->size), pack, pack->size);
}

void
kge_pack_free (KgeHeap *heap, KgePack *pack)
{
  kge_heap_free (heap, pack, pack->size);
}

static gsize
sum_lengths (const guint8 *lengths, gsize count)
{
  guint sum = 0;

  for (gsize i = 0; i < count; i++)
    sum += lengths[i];
  return sum;
}

KgePackCursor
kge_pack_seek (const KgePack *pack, gsize index)
{
  const guint8 *length = pack->lengths + index;

  if (index <= pack->count / 2u)
    return (KgePackCursor){ length,
                            kge_pack_start (pack).data + sum_lengths (pack->lengths, index) };
  return (KgePackCursor){ length, (const char *) pack + pack->size
                                      - sum_lengths (length, pack->count - index) };
}

/* A run of bytes that keeps its contents and changes its offset. */
typedef struct
{
  gsize from;
  gsize to;
  gsize size;
} Move;

static inline void
apply_move (char *target, const char *source, Move move)
{
  if (move.size > 0 && target + move.to != source + move.from)
    memmove (target + move.to, source + move.from, move.size);
}

KgePack *
kge_pack_splice (KgeHeap *heap,
                 KgePack *pack,
                 KgePackCursor cursor,
                 gsize removed,
                 const KgeSlice *strings,
                 gsize added)
{
  const char *source = (const char *) pack;
  gsize lengths_at = (const char *) cursor.length - source;
  gsize data_at = cursor.data - source;
  /* The later lengths and the earlier strings are neighbours, and move as one. */
  Move middle = { lengths_at + removed, lengths_at + added, data_at - lengths_at - removed };
  Move rest = { data_at + sum_lengths (cursor.length, removed), middle.to + middle.size, 0 };
  KgePack *result = pack;
  char *to;

  rest.size = pack->size - rest.from;
  for (gsize i = 0; i < added; i++)
    rest.to += strings[i].length;

  if (kge_heap_round (rest.to + rest.size) != kge_heap_round (pack->size))
    result = memcpy (kge_heap_alloc (heap, rest.to + rest.size), pack, lengths_at);
  apply_move ((char *) result, source, rest.to > rest.from ? rest : middle);
  apply_move ((char *) result, source, rest.to > rest.from ? middle : rest);
  if (result != pack)
    kge_pack_free (heap, pack);

  to = (char *) result + middle.to + middle.size;
  for (gsize i = 0; i < added; i++)
    {
      ((guint8 *) result)[lengths_at + i] = strings[i].length;
      kge_copy (to, strings[i].data, strings[i].length);
      to += strings[i].length;
    }
  result->count += added - removed;
  result->size = rest.to + rest.size;
  return result;
}
