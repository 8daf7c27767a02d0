#include "types/pack-builder.h"

#include "base/table.h"

#define MOST_FILTER_WORDS 1024

gboolean
kge_pack_builder_begin (KgePackBuilder *builder, KgePackLimits limits)
{
  gsize most_strings = 2 * (gsize) limits.rows;
  gsize lengths_size = most_strings + sizeof (KgePack);
  char *room =
      kge_buffer_reserve (&builder->room, lengths_size + most_strings * MAX (limits.length, 8));

  if (room == NULL)
    return FALSE;
  builder->limits = limits;
  builder->rows = builder->count = 0;
  builder->strings = builder->end = room + lengths_size;
  return TRUE;
}

void
kge_pack_builder_clear (KgePackBuilder *builder)
{
  kge_buffer_clear (&builder->room);
}

/* Only a row that shares its bit of the filter with an earlier one is searched for. */
static gboolean
has_twins (const KgePack *pack, guint width)
{
  guint64 filter[MOST_FILTER_WORDS];
  gsize words = MIN ((gsize) 1 << g_bit_storage (pack->count), MOST_FILTER_WORDS);

  memset (filter, 0, words * sizeof *filter);
  for (KgePackCursor at = kge_pack_start (pack); kge_pack_index (pack, at) < pack->count;)
    {
      const guint8 *row = at.length;
      KgeSlice name = kge_pack_next (&at);
      guint64 hash = kge_hash_bytes (name, 0);
      guint64 *word = &filter[hash & (words - 1)];
      guint64 bit = G_GUINT64_CONSTANT (1) << (hash >> 58);
      KgePackCursor first;

      if (*word & bit && kge_pack_find (pack, width, name, &first) && first.length != row)
        return TRUE;
      *word |= bit;
      if (width == 2)
        kge_pack_next (&at);
    }
  return FALSE;
}

KgePack *
kge_pack_builder_end (const KgePackBuilder *builder, KgeHeap *heap)
{
  gsize strings_size = builder->end - builder->strings;
  gsize size = sizeof (KgePack) + builder->count + strings_size;
  KgePack *pack = kge_heap_alloc (heap, size);

  *pack = (KgePack){ KGE_LAYOUT_PACK, builder->count, size };
  memcpy (pack->lengths, builder->room.data, builder->count);
  memcpy (pack->lengths + builder->count, builder->strings, strings_size);
  if (!has_twins (pack, builder->count / builder->rows))
    return pack;
  kge_pack_free (heap, pack);
  return NULL;
}
