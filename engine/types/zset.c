#include "types/zset.h"

#include "base/order.h"
#include "types/large.h"
#include "types/rank-tree.h"

/* Gathering goes through the table's segments, and then through the items by rank with this bit in
 * its cursor. */
#define BY_RANK (G_GUINT64_CONSTANT (1) << 63)

typedef struct
{
  KgeLarge large;
  KgeRankTree tree;
} LargeZset;

/* A packed score is a little-endian double without its leading zero bytes, which leaves two or
 * three for a small whole number. */
static inline KgeSlice
pack_score (guint64 *room, double score)
{
  guint64 bits;
  gsize zeroes;

  /* As in Redis, a small set keeps no negative zero. */
  score += 0.0;
  memcpy (&bits, &score, sizeof bits);
  zeroes = bits != 0 ? __builtin_ctzll (bits) / 8 : 8;
  *room = GUINT64_TO_LE (bits);
  return KGE_SLICE ((char *) room + zeroes, sizeof bits - zeroes);
}

/* The eight bytes that end with the score are all in the pack, thanks to its header. */
static inline double
unpack_score (KgeSlice bytes)
{
  guint64 bits = GUINT64_FROM_LE (kge_load_64 (bytes.data + bytes.length - sizeof bits));
  double score;

  bits &= ~(G_MAXUINT64 >> (bytes.length * 4) >> (bytes.length * 4));
  memcpy (&score, &bits, sizeof score);
  return score;
}

static inline KgeScored
next_row (KgePackCursor *cursor)
{
  KgeSlice member = kge_pack_next (cursor);

  return (KgeScored){ member, unpack_score (kge_pack_next (cursor)) };
}

static inline KgeScored
previous_row (KgePackCursor *cursor)
{
  double score = unpack_score (kge_pack_previous (cursor));

  return (KgeScored){ kge_pack_previous (cursor), score };
}

static inline gboolean
comes_before (KgeScored a, KgeScored b)
{
  return a.score < b.score || (a.score == b.score && kge_slice_compare (a.member, b.member) < 0);
}

/* Moves from @cursor to where @scored belongs. Scores mostly change a little or come in order, so
 * the way is short from the member's old place, or from the end. */
static KgePackCursor
find_packed_place (const KgePack *pack, KgePackCursor cursor, KgeScored scored)
{
  KgePackCursor ahead = cursor;

  while (kge_pack_index (pack, ahead) > 0 && !comes_before (previous_row (&ahead), scored))
    cursor = ahead;
  ahead = cursor;
  while (kge_pack_index (pack, ahead) < pack->count && comes_before (next_row (&ahead), scored))
    cursor = ahead;
  return cursor;
}

static KgePack *
put_packed (KgeHeap *heap, KgePack *pack, const KgeZsetPlace *place, KgeScored scored)
{
  guint64 room;
  KgeSlice row[] = { scored.member, pack_score (&room, scored.score) };
  KgePackCursor cursor = find_packed_place (pack, place->cursor, scored);
  gsize index = kge_pack_index (pack, cursor);
  gsize old_index = kge_pack_index (pack, place->cursor);

  if (!place->found)
    return kge_pack_splice (heap, pack, cursor, 0, row, 2);
  if (index == old_index || index == old_index + 2)
    return kge_pack_splice (heap, pack, place->cursor, 2, row, 2);
  pack = kge_pack_splice (heap, pack, place->cursor, 2, NULL, 0);
  return kge_pack_splice (heap, pack, kge_pack_seek (pack, index > old_index ? index - 2 : index),
                          0, row, 2);
}

static gsize
item_size (const void *item)
{
  return sizeof (KgeRanked) + kge_prefixed_size (kge_ranked_member (item).length);
}

static inline KgeScored
item_scored (const KgeRanked *item)
{
  return (KgeScored){ kge_ranked_member (item), item->score };
}

static KgeRanked *
new_item (KgeHeap *heap, KgeScored scored)
{
  KgeRanked *item = kge_heap_alloc (heap, sizeof *item + kge_prefixed_size (scored.member.length));

  item->score = scored.score;
  kge_prefixed_write (item->member, scored.member);
  return item;
}

static void
insert_large (KgeHeap *heap, LargeZset *zset, guint64 hash, KgeRanked *item)
{
  kge_table_insert (&zset->large.table, heap, hash, item);
  kge_rank_tree_insert (&zset->tree, heap, item);
}

typedef struct
{
  KgeHeap *heap;
  LargeZset *zset;
} Changing;

static void
append_large (KgeHeap *heap, LargeZset *zset, KgeRanked *item)
{
  KgeTable *table = &zset->large.table;

  kge_table_insert (table, heap, kge_table_hash (table, kge_ranked_member (item)), item);
  kge_rank_tree_append (&zset->tree, heap, item);
}

static void
append_new (KgeSlice member, double score, void *user_data)
{
  const Changing *changing = user_data;

  append_large (changing->heap, changing->zset,
                new_item (changing->heap, (KgeScored){ member, score }));
}

static LargeZset *
copy_as_large (KgeHeap *heap, const KgeZset *zset)
{
  Changing changing = { heap, kge_large_new (heap, sizeof (LargeZset), kge_ranked_member,
                                             kge_zset_length (zset)) };

  kge_zset_range (zset, 0, kge_zset_length (zset), FALSE, append_new, &changing);
  return changing.zset;
}

KgeZset *
kge_zset_new (KgeHeap *heap)
{
  return (KgeZset *) kge_pack_new (heap);
}

KgeZset *
kge_zset_new_for (KgeHeap *heap, KgePackLimits limits, gsize expected)
{
  return expected > limits.rows
             ? kge_large_new (heap, sizeof (LargeZset), kge_ranked_member, expected)
             : kge_zset_new (heap);
}

gsize
kge_zset_length (const KgeZset *zset)
{
  return kge_is_large (zset) ? ((const KgeLarge *) zset)->table.count
                             : ((const KgePack *) zset)->count / 2u;
}

gboolean
kge_zset_find (const KgeZset *zset, KgeSlice member, KgeZsetPlace *place)
{
  if (kge_is_large (zset))
    {
      const KgeTable *table = &((const KgeLarge *) zset)->table;

      place->hash = kge_table_hash (table, member);
      place->item = kge_table_find (table, place->hash, member, kge_ranked_member);
      place->found = place->item != NULL;
      place->score = place->found ? ((const KgeRanked *) place->item)->score : 0;
    }
  else
    {
      KgePackCursor cursor;

      place->found = kge_pack_find ((const KgePack *) zset, 2, member, &cursor);
      place->cursor = cursor;
      place->score = place->found ? next_row (&cursor).score : 0;
    }
  return place->found;
}

gsize
kge_zset_rank (const KgeZset *zset, const KgeZsetPlace *place)
{
  return kge_is_large (zset) ? kge_rank_tree_rank (&((const LargeZset *) zset)->tree, place->item)
                             : kge_pack_index ((const KgePack *) zset, place->cursor) / 2;
}

void
kge_zset_put (KgeHeap *heap,
              KgeZset **zset,
              KgePackLimits limits,
              const KgeZsetPlace *place,
              KgeScored scored)
{
  LargeZset *large = (LargeZset *) *zset;

  if (kge_is_large (*zset) && place->found)
    {
      KgeRanked *item = place->item;

      kge_rank_tree_remove (&large->tree, heap, item);
      item->score = scored.score;
      kge_rank_tree_insert (&large->tree, heap, item);
    }
  else if (kge_is_large (*zset))
    insert_large (heap, large, place->hash, new_item (heap, scored));
  else if (place->found
           || (kge_zset_length (*zset) < limits.rows && scored.member.length <= limits.length))
    *zset = (KgeZset *) put_packed (heap, (KgePack *) *zset, place, scored);
  else
    {
      large = copy_as_large (heap, *zset);
      insert_large (heap, large, kge_table_hash (&large->large.table, scored.member),
                    new_item (heap, scored));
      kge_pack_free (heap, (KgePack *) *zset);
      *zset = (KgeZset *) large;
    }
}

gboolean
kge_zset_add (KgeHeap *heap, KgeZset **zset, KgePackLimits limits, KgeScored scored)
{
  KgeZsetPlace place;

  kge_zset_find (*zset, scored.member, &place);
  kge_zset_put (heap, zset, limits, &place, scored);
  return !place.found;
}

gboolean
kge_zset_pack_next (KgePackBuilder *builder, KgeScored scored)
{
  KgePackCursor cursor = kge_pack_builder_cursor (builder);
  guint64 room;

  if (!kge_pack_builder_takes (builder, scored.member.length)
      || (builder->rows > 0 && !comes_before (previous_row (&cursor), scored)))
    return FALSE;
  kge_pack_builder_add (builder, (KgeSlice[]){ scored.member, pack_score (&room, scored.score) },
                        2);
  return TRUE;
}

static void
forget_item (KgeHeap *heap, LargeZset *zset, guint64 hash, KgeRanked *item)
{
  kge_table_remove (&zset->large.table, heap, hash, item);
  kge_heap_free (heap, item, item_size (item));
}

gboolean
kge_zset_remove (KgeHeap *heap, KgeZset **zset, KgeSlice member)
{
  LargeZset *large = (LargeZset *) *zset;
  KgeZsetPlace place = { 0 };

  if (!kge_zset_find (*zset, member, &place))
    return FALSE;
  if (place.item != NULL)
    {
      kge_rank_tree_remove (&large->tree, heap, place.item);
      forget_item (heap, large, place.hash, place.item);
    }
  else
    *zset = (KgeZset *) kge_pack_splice (heap, (KgePack *) *zset, place.cursor, 2, NULL, 0);
  return TRUE;
}

static void
forget_removed (void *item, void *user_data)
{
  const Changing *changing = user_data;

  forget_item (changing->heap, changing->zset,
               kge_table_hash (&changing->zset->large.table, kge_ranked_member (item)), item);
}

void
kge_zset_remove_range (KgeHeap *heap, KgeZset **zset, gsize first, gsize count)
{
  LargeZset *large = (LargeZset *) *zset;
  KgePack *pack = (KgePack *) *zset;

  if (kge_is_large (*zset))
    kge_rank_tree_remove_range (&large->tree, heap, first, count, forget_removed,
                                &(Changing){ heap, large });
  else
    *zset = (KgeZset *) kge_pack_splice (heap, pack, kge_pack_seek (pack, first * 2), count * 2,
                                         NULL, 0);
}

KgeZset *
kge_zset_copy_around (KgeHeap *heap, const KgeZset *zset, gsize first, gsize count)
{
  gsize kept = kge_zset_length (zset) - count;
  Changing changing = { heap, kge_large_new (heap, sizeof (LargeZset), kge_ranked_member, kept) };

  changing.zset->large.table.seed = kge_large_members (zset)->seed;
  kge_zset_range (zset, 0, first, FALSE, append_new, &changing);
  kge_zset_range (zset, first + count, kept - first, FALSE, append_new, &changing);
  return (KgeZset *) changing.zset;
}

gsize
kge_zset_count_below_score (const KgeZset *zset, double score, gboolean or_equal)
{
  KgePackCursor cursor;
  gsize count = 0;

  if (kge_is_large (zset))
    return kge_rank_tree_count_below_score (&((const LargeZset *) zset)->tree, score, or_equal);

  cursor = kge_pack_start ((const KgePack *) zset);
  for (gsize length = kge_zset_length (zset); count < length; count++)
    {
      double found = next_row (&cursor).score;

      if (found >= score && (found > score || !or_equal))
        break;
    }
  return count;
}

gsize
kge_zset_count_below_member (const KgeZset *zset, KgeSlice member, gboolean or_equal)
{
  gsize high = kge_zset_length (zset);
  gsize low = 0;

  if (kge_is_large (zset))
    return kge_rank_tree_count_below_member (&((const LargeZset *) zset)->tree, member, or_equal);

  while (low < high)
    {
      gsize middle = (low + high) / 2;
      KgePackCursor cursor = kge_pack_seek ((const KgePack *) zset, middle * 2);

      if (kge_slice_compare (kge_pack_next (&cursor), member) < (or_equal != 0))
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

typedef struct
{
  KgeScoredFunc visit;
  void *user_data;
} Visit;

static inline void
visit_row (KgeScored row, KgeScoredFunc visit, void *user_data)
{
  visit (row.member, row.score, user_data);
}

static void
visit_item (void *item, void *user_data)
{
  const Visit *visit = user_data;

  visit_row (item_scored (item), visit->visit, visit->user_data);
}

void
kge_zset_range (const KgeZset *zset,
                gsize first,
                gsize count,
                gboolean reverse,
                KgeScoredFunc visit,
                void *user_data)
{
  KgePackCursor cursor;

  if (kge_is_large (zset))
    {
      kge_rank_tree_range (&((const LargeZset *) zset)->tree, first, count, reverse, visit_item,
                           &(Visit){ visit, user_data });
      return;
    }
  cursor = kge_pack_seek ((const KgePack *) zset, 2 * (reverse ? first + count : first));
  for (; count > 0; count--)
    visit_row (reverse ? previous_row (&cursor) : next_row (&cursor), visit, user_data);
}

guint64
kge_zset_scan (const KgeZset *zset,
               guint64 cursor,
               gsize count,
               KgeScoredFunc visit,
               void *user_data)
{
  if (kge_is_large (zset))
    return kge_table_scan (kge_large_members (zset), cursor, count, visit_item,
                           &(Visit){ visit, user_data });
  kge_zset_range (zset, 0, kge_zset_length (zset), FALSE, visit, user_data);
  return 0;
}

static void
keep_scored (KgeSlice member, double score, void *user_data)
{
  *(KgeScored *) user_data = (KgeScored){ member, score };
}

KgeScored
kge_zset_random (const KgeZset *zset, KgeRandom *random)
{
  KgeScored scored = { 0 };

  kge_zset_range (zset, kge_random_below (random, kge_zset_length (zset)), 1, FALSE, keep_scored,
                  &scored);
  return scored;
}

KgeZsetDraft
kge_zset_draft_new (KgeHeap *heap)
{
  return (KgeZsetDraft){ heap, g_array_sized_new (FALSE, FALSE, sizeof (KgeKeyed), 32) };
}

void
kge_zset_draft_add (KgeSlice member, double score, void *draft)
{
  const KgeZsetDraft *self = draft;
  KgeKeyed row = { kge_order_of_double (score),
                   new_item (self->heap, (KgeScored){ member, score }) };

  g_array_append_val (self->rows, row);
}

static int
compare_members (const void *a, const void *b, void *user_data)
{
  return kge_slice_compare (kge_ranked_member (((const KgeKeyed *) a)->item),
                            kge_ranked_member (((const KgeKeyed *) b)->item));
}

/* Rows of one score go by the eight bytes after the start that all their members share. */
static void
sort_by_member (KgeKeyed *rows, gsize count)
{
  KgeSlice shared = kge_ranked_member (rows[0].item);

  for (gsize i = 1; i < count && shared.length > 0; i++)
    {
      KgeSlice member = kge_ranked_member (rows[i].item);
      gsize same = 0;

      while (same < MIN (shared.length, member.length) && shared.data[same] == member.data[same])
        same++;
      shared.length = same;
    }
  for (gsize i = 0; i < count; i++)
    {
      KgeSlice member = kge_ranked_member (rows[i].item);

      rows[i].key = kge_order_of_bytes (
          KGE_SLICE (member.data + shared.length, member.length - shared.length));
    }
  kge_sort_keyed (rows, count, count, compare_members, NULL);
}

/* Returns the rows in order, for g_free(). */
static KgeKeyed *
end_draft (KgeZsetDraft *draft, gsize *count)
{
  KgeKeyed *rows;

  *count = draft->rows->len;
  rows = (KgeKeyed *) g_array_free (g_steal_pointer (&draft->rows), FALSE);
  kge_sort_keyed (rows, *count, *count, NULL, NULL);
  for (gsize start = 0, end = 1; start < *count; start = end++)
    {
      while (end < *count && rows[end].key == rows[start].key)
        end++;
      if (end - start > 1)
        sort_by_member (rows + start, end - start);
    }
  return rows;
}

void
kge_zset_draft_drain (KgeZsetDraft *draft, KgeScoredFunc visit, void *user_data)
{
  gsize count;
  g_autofree KgeKeyed *rows = end_draft (draft, &count);

  for (gsize i = 0; i < count; i++)
    {
      visit_row (item_scored (rows[i].item), visit, user_data);
      kge_heap_free (draft->heap, rows[i].item, item_size (rows[i].item));
    }
}

/* The keys of @rows become the room for the packed scores. */
static KgePack *
pack_rows (KgeHeap *heap, KgeKeyed *rows, gsize count)
{
  g_autofree KgeSlice *strings = g_new (KgeSlice, 2 * count);
  KgePack *pack = kge_pack_new (heap);

  for (gsize i = 0; i < count; i++)
    {
      strings[2 * i] = kge_ranked_member (rows[i].item);
      strings[2 * i + 1] = pack_score (&rows[i].key, item_scored (rows[i].item).score);
    }
  pack = kge_pack_splice (heap, pack, kge_pack_start (pack), 0, strings, 2 * count);
  for (gsize i = 0; i < count; i++)
    kge_heap_free (heap, rows[i].item, item_size (rows[i].item));
  return pack;
}

KgeZset *
kge_zset_draft_build (KgeZsetDraft *draft, KgePackLimits limits)
{
  gsize count;
  g_autofree KgeKeyed *rows = end_draft (draft, &count);
  gboolean fits = count <= limits.rows;
  LargeZset *large;

  for (gsize i = 0; i < count && fits; i++)
    fits = kge_ranked_member (rows[i].item).length <= limits.length;
  if (fits)
    return (KgeZset *) pack_rows (draft->heap, rows, count);
  large = kge_large_new (draft->heap, sizeof *large, kge_ranked_member, count);
  for (gsize i = 0; i < count; i++)
    append_large (draft->heap, large, rows[i].item);
  return (KgeZset *) large;
}

static gsize
zset_length (const void *value)
{
  return kge_zset_length (value);
}

static gboolean
zset_destroy (KgeHeap *heap, void *value, gsize budget)
{
  LargeZset *zset = value;

  if (!kge_is_large (value))
    kge_pack_free (heap, value);
  else if (kge_rank_tree_destroy (&zset->tree, heap, budget)
           && kge_large_free_items (heap, &zset->large, budget, item_size))
    kge_heap_free (heap, zset, sizeof *zset);
  else
    return FALSE;
  return TRUE;
}

static KgeRanked *
copy_item (const KgeRanked *source, void *user_data)
{
  const Changing *changing = user_data;
  KgeTable *table = &changing->zset->large.table;
  KgeRanked *item = new_item (changing->heap, item_scored (source));

  kge_table_insert (table, changing->heap, kge_table_hash (table, kge_ranked_member (source)),
                    item);
  return item;
}

static void *
zset_copy (KgeHeap *heap, const void *value)
{
  const LargeZset *source = value;
  Changing changing = { heap };

  if (!kge_is_large (value))
    return kge_pack_copy (heap, value);
  changing.zset =
      kge_large_new (heap, sizeof (LargeZset), kge_ranked_member, kge_zset_length (value));
  kge_rank_tree_copy (&changing.zset->tree, heap, &source->tree, copy_item, &changing);
  return changing.zset;
}

static gsize
zset_memory (const void *value, gsize samples)
{
  const LargeZset *zset = value;

  if (!kge_is_large (value))
    return kge_heap_round (((const KgePack *) value)->size);
  return sizeof *zset + zset->tree.memory + kge_large_memory (&zset->large, samples, item_size);
}

static void *
gather_item (KgeGathering *gathering, void *old, void *table)
{
  KgeRanked *item = kge_gather (gathering, old, item_size (old));

  if (item != old)
    kge_table_replace (table, kge_table_hash (table, kge_ranked_member (item)), old, item);
  return item;
}

static void *
zset_gather (KgeGathering *gathering, void *value, guint64 *cursor)
{
  LargeZset *zset = value;
  gsize rank = *cursor & ~BY_RANK;

  if (!kge_is_large (value))
    return kge_gather_packed (gathering, value, cursor);
  if (*cursor & BY_RANK)
    {
      if (rank < kge_zset_length (value))
        rank = kge_rank_tree_gather_leaf (&zset->tree, gathering, rank, gather_item,
                                          &zset->large.table);
      *cursor = rank < kge_zset_length (value) ? BY_RANK | rank : 0;
    }
  else
    {
      kge_table_gather_segment (&zset->large.table, gathering, cursor, NULL, NULL);
      *cursor = *cursor != 0 ? *cursor : BY_RANK;
    }
  return kge_gather (gathering, zset, sizeof *zset);
}

static const char *
zset_encoding (const void *value)
{
  return kge_is_large (value) ? "skiplist" : "listpack";
}

const KgeTypeInfo kge_zset_info = {
  .length = zset_length,
  .destroy = zset_destroy,
  .copy = zset_copy,
  .memory = zset_memory,
  .encoding = zset_encoding,
  .members = kge_large_members,
  .hot_size = kge_large_hot_size,
  .gather = zset_gather,
};
