#include "keyspace/entry.h"

#include "types/hash.h"

KgeEntry *
kge_entry_new (KgeHeap *heap, KgeSlice key, gsize inline_length, gint64 deadline)
{
  gboolean has_deadline = deadline != KGE_NEVER;
  gsize size = kge_entry_size_for (key.length, inline_length, has_deadline);
  KgeEntry *entry = inline_length == KGE_NOT_INLINE ? kge_heap_alloc (heap, size)
                                                    : kge_heap_alloc_loose (heap, size);

  *entry = (KgeEntry){ .inline_length = inline_length,
                       .has_deadline = has_deadline,
                       .key_length_low = key.length,
                       .key_length_high = key.length >> KGE_SHORT_KEY_BITS };
  if (has_deadline)
    kge_entry_move_deadline (entry, deadline);
  kge_copy ((char *) kge_entry_key (entry).data, key.data, key.length);
  return entry;
}

gsize
kge_entry_memory (const KgeEntry *entry, gsize samples)
{
  gsize size = kge_heap_round (kge_entry_size (entry));

  if (kge_entry_is_inline (entry))
    return kge_heap_round_loose (kge_entry_size (entry));
  if (entry->type == KGE_TYPE_STRING)
    return size + kge_blob_memory (kge_entry_value (entry));
  return size + kge_type_info (entry->type)->memory (kge_entry_value (entry), samples);
}

gint64
kge_entry_next_deadline (const KgeEntry *entry)
{
  gint64 fields =
      entry->has_field_deadlines ? kge_hash_earliest_deadline (kge_entry_value (entry)) : KGE_NEVER;

  return MIN (fields, kge_entry_deadline (entry));
}
