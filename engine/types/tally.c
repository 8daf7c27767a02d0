#include "types/tally.h"

#include "base/number.h"

#define ROW_MASK ((G_GUINT64_CONSTANT (1) << 40) - 1)

KgeTally *
kge_tally_new (gsize most, guint64 seed)
{
  gsize size = (gsize) 1 << g_bit_storage (most + most / 2);
  KgeTally *tally = g_new (KgeTally, 1);

  *tally = (KgeTally){ g_new (KgeScored, most), 0, g_new0 (guint64, size), size - 1, seed };
  return tally;
}

void
kge_tally_free (KgeTally *tally)
{
  g_clear_pointer (&tally->copies, g_string_chunk_free);
  g_free (tally->slots);
  g_free (tally->rows);
  g_free (tally);
}

static inline KgeScored *
row_of (const KgeTally *tally, guint64 slot)
{
  return &tally->rows[(slot & ROW_MASK) - 1];
}

/* The slot of @member, or the empty one where it belongs. */
static inline guint64 *
find_slot (const KgeTally *tally, KgeSlice member, guint64 hash)
{
  for (gsize index = hash;; index++)
    {
      guint64 *slot = &tally->slots[index & tally->mask];

      if (*slot == 0
          || ((*slot ^ hash) <= ROW_MASK
              && kge_slice_equal (row_of (tally, *slot)->member, member)))
        return slot;
    }
}

KgeScored *
kge_tally_add (KgeTally *tally, KgeSlice member, gboolean *is_new)
{
  guint64 hash = kge_hash_bytes (member, tally->seed);
  guint64 *slot = find_slot (tally, member, hash);

  *is_new = *slot == 0;
  if (!*is_new)
    return row_of (tally, *slot);

  /* A set of integers spells its members out only while it is walked. */
  if (kge_parse_integer (member, &(gint64){ 0 }))
    {
      if (tally->copies == NULL)
        tally->copies = g_string_chunk_new (1024);
      member.data = g_string_chunk_insert_len (tally->copies, member.data, member.length);
    }
  *slot = (hash & ~ROW_MASK) | ++tally->count;
  *row_of (tally, *slot) = (KgeScored){ member };
  return row_of (tally, *slot);
}

gboolean
kge_tally_has (const KgeTally *tally, KgeSlice member)
{
  return *find_slot (tally, member, kge_hash_bytes (member, tally->seed)) != 0;
}
