#include "types/set.h"

#include "base/number.h"
#include "types/integers.h"
#include "types/large.h"
#include "types/prefixed.h"

/* The items of a large set are prefixed strings. */
static gsize
item_size (const void *item)
{
  return kge_prefixed_size (kge_prefixed_read (item).length);
}

static inline void *
find_item (const KgeSet *set, KgeSlice member, guint64 *code)
{
  const KgeTable *table = &((const KgeLarge *) set)->table;

  *code = kge_table_hash (table, member);
  return kge_table_find (table, *code, member, kge_prefixed_read);
}

static gboolean
add_large (KgeHeap *heap, KgeSet *set, KgeSlice member)
{
  guint64 code;
  char *item;

  if (find_item (set, member, &code) != NULL)
    return FALSE;
  item = kge_heap_alloc (heap, kge_prefixed_size (member.length));
  kge_prefixed_write (item, member);
  kge_table_insert (&((KgeLarge *) set)->table, heap, code, item);
  return TRUE;
}

static KgeSet *
append_packed (KgeHeap *heap, KgeSet *set, KgeSlice member)
{
  KgePack *pack = (KgePack *) set;

  return (KgeSet *) kge_pack_splice (heap, pack, kge_pack_seek (pack, pack->count), 0, &member, 1);
}

typedef struct
{
  KgeHeap *heap;
  KgeSet *set;
} Copying;

static void
copy_member (KgeSlice member, void *user_data)
{
  Copying *copying = user_data;

  if (kge_is_large (copying->set))
    add_large (copying->heap, copying->set, member);
  else
    copying->set = append_packed (copying->heap, copying->set, member);
}

static KgeSet *
copy_as (KgeHeap *heap, const KgeSet *set, KgeLayout layout)
{
  Copying copying = { heap, layout == KGE_LAYOUT_PACK
                                ? (void *) kge_pack_new (heap)
                                : kge_large_new (heap, sizeof (KgeLarge), kge_prefixed_read,
                                                 kge_set_length (set)) };

  kge_set_scan (set, 0, G_MAXSIZE, copy_member, &copying);
  return copying.set;
}

static void
convert_small (KgeHeap *heap, KgeSet **set, KgeLayout layout)
{
  KgeSet *small = *set;

  *set = copy_as (heap, small, layout);
  kge_pack_free (heap, (KgePack *) small);
}

KgeSet *
kge_set_new (KgeHeap *heap)
{
  return (KgeSet *) kge_integers_new (heap);
}

KgeSet *
kge_set_new_for (KgeHeap *heap, KgePackLimits limits, gsize expected)
{
  return expected > MAX (limits.rows, limits.integers)
             ? kge_large_new (heap, sizeof (KgeLarge), kge_prefixed_read, expected)
             : kge_set_new (heap);
}

gsize
kge_set_length (const KgeSet *set)
{
  switch (kge_layout_of (set))
    {
    case KGE_LAYOUT_PACK:
      return ((const KgePack *) set)->count;
    case KGE_LAYOUT_INTEGERS:
      return kge_integers_count ((const KgeIntegers *) set);
    default:
      return ((const KgeLarge *) set)->table.count;
    }
}

static gboolean
find_integer (const KgeSet *set, KgeSlice member, gsize *index)
{
  gint64 value;

  return kge_parse_integer (member, &value)
         && kge_integers_find ((const KgeIntegers *) set, value, index);
}

gboolean
kge_set_contains (const KgeSet *set, KgeSlice member)
{
  switch (kge_layout_of (set))
    {
    case KGE_LAYOUT_PACK:
      return kge_pack_find ((const KgePack *) set, 1, member, &(KgePackCursor){ 0 });
    case KGE_LAYOUT_INTEGERS:
      return find_integer (set, member, &(gsize){ 0 });
    default:
      return find_item (set, member, &(guint64){ 0 }) != NULL;
    }
}

/* Whether a small set can hold its members and @member in a pack. */
static gboolean
has_room (const KgeSet *set, KgePackLimits limits, KgeSlice member)
{
  return kge_set_length (set) < limits.rows && member.length <= limits.length;
}

static gboolean
add_to_integers (KgeHeap *heap, KgeSet **set, KgePackLimits limits, KgeSlice member)
{
  KgeIntegers *integers = (KgeIntegers *) *set;
  KgeLayout layout = KGE_LAYOUT_LARGE;
  gint64 value;
  gsize index;

  if (kge_parse_integer (member, &value))
    {
      if (kge_integers_find (integers, value, &index))
        return FALSE;
      if (kge_integers_count (integers) < limits.integers)
        {
          *set = (KgeSet *) kge_integers_insert (heap, integers, index, value);
          return TRUE;
        }
    }
  else if (has_room (*set, limits, member))
    layout = KGE_LAYOUT_PACK;

  convert_small (heap, set, layout);
  return kge_set_add (heap, set, limits, member);
}

gboolean
kge_set_add (KgeHeap *heap, KgeSet **set, KgePackLimits limits, KgeSlice member)
{
  if (kge_layout_of (*set) == KGE_LAYOUT_INTEGERS)
    return add_to_integers (heap, set, limits, member);
  if (kge_layout_of (*set) == KGE_LAYOUT_PACK)
    {
      if (kge_set_contains (*set, member))
        return FALSE;
      if (has_room (*set, limits, member))
        {
          *set = append_packed (heap, *set, member);
          return TRUE;
        }
      convert_small (heap, set, KGE_LAYOUT_LARGE);
    }
  return add_large (heap, *set, member);
}

gboolean
kge_set_pack_next (KgePackBuilder *builder, KgeSlice member)
{
  if (!kge_pack_builder_takes (builder, member.length))
    return FALSE;
  kge_pack_builder_add (builder, &member, 1);
  return TRUE;
}

KgeSet *
kge_set_from_pack (KgeHeap *heap, KgePackLimits limits, KgePack *pack)
{
  KgePackCursor cursor = kge_pack_start (pack);
  KgeSet *set;

  for (gsize i = 0; i < pack->count; i++)
    if (!kge_parse_integer (kge_pack_next (&cursor), &(gint64){ 0 }))
      return (KgeSet *) pack;
  set = kge_set_new (heap);
  cursor = kge_pack_start (pack);
  for (gsize i = 0; i < pack->count; i++)
    kge_set_add (heap, &set, limits, kge_pack_next (&cursor));
  kge_pack_free (heap, pack);
  return set;
}

gboolean
kge_set_remove (KgeHeap *heap, KgeSet **set, KgeSlice member)
{
  KgePackCursor cursor;
  guint64 code;
  gsize index;
  void *item;

  switch (kge_layout_of (*set))
    {
    case KGE_LAYOUT_PACK:
      if (!kge_pack_find ((KgePack *) *set, 1, member, &cursor))
        return FALSE;
      *set = (KgeSet *) kge_pack_splice (heap, (KgePack *) *set, cursor, 1, NULL, 0);
      return TRUE;
    case KGE_LAYOUT_INTEGERS:
      if (!find_integer (*set, member, &index))
        return FALSE;
      *set = (KgeSet *) kge_integers_remove (heap, (KgeIntegers *) *set, index);
      return TRUE;
    default:
      item = find_item (*set, member, &code);
      if (item == NULL)
        return FALSE;
      kge_table_remove (&((KgeLarge *) *set)->table, heap, code, item);
      kge_heap_free (heap, item, item_size (item));
      return TRUE;
    }
}

typedef struct
{
  KgeMemberFunc visit;
  void *user_data;
} Visit;

static void
visit_item (void *item, void *user_data)
{
  const Visit *visit = user_data;

  visit->visit (kge_prefixed_read (item), visit->user_data);
}

guint64
kge_set_scan (const KgeSet *set, guint64 cursor, gsize count, KgeMemberFunc visit, void *user_data)
{
  gsize length = kge_set_length (set);
  char room[KGE_NUMBER_SIZE];
  KgePackCursor at;

  switch (kge_layout_of (set))
    {
    case KGE_LAYOUT_PACK:
      at = kge_pack_start ((const KgePack *) set);
      for (gsize i = 0; i < length; i++)
        visit (kge_pack_next (&at), user_data);
      return 0;
    case KGE_LAYOUT_INTEGERS:
      for (gsize i = 0; i < length; i++)
        visit (kge_format_integer (room, kge_integers_get ((const KgeIntegers *) set, i)),
               user_data);
      return 0;
    default:
      return kge_table_scan (kge_large_members (set), cursor, count, visit_item,
                             &(Visit){ visit, user_data });
    }
}

KgeSlice
kge_set_random (const KgeSet *set, KgeRandom *random, char *room)
{
  KgePackCursor cursor;
  gsize index;

  if (kge_is_large (set))
    return kge_prefixed_read (kge_table_random (kge_large_members (set), random));
  index = kge_random_below (random, kge_set_length (set));
  if (kge_layout_of (set) == KGE_LAYOUT_INTEGERS)
    return kge_format_integer (room, kge_integers_get ((const KgeIntegers *) set, index));
  cursor = kge_pack_seek ((const KgePack *) set, index);
  return kge_pack_next (&cursor);
}

static gsize
set_length (const void *value)
{
  return kge_set_length (value);
}

static gboolean
set_destroy (KgeHeap *heap, void *value, gsize budget)
{
  if (!kge_is_large (value))
    kge_pack_free (heap, value);
  else if (kge_large_free_items (heap, value, budget, item_size))
    kge_heap_free (heap, value, sizeof (KgeLarge));
  else
    return FALSE;
  return TRUE;
}

static void *
set_copy (KgeHeap *heap, const void *value)
{
  return kge_is_large (value) ? (void *) copy_as (heap, value, KGE_LAYOUT_LARGE)
                              : kge_pack_copy (heap, value);
}

static gsize
set_memory (const void *value, gsize samples)
{
  return kge_is_large (value) ? sizeof (KgeLarge) + kge_large_memory (value, samples, item_size)
                              : kge_heap_round (((const KgePack *) value)->size);
}

static void *
gather_item (KgeGathering *gathering, void *item, void *user_data)
{
  return kge_gather (gathering, item, item_size (item));
}

static void *
set_gather (KgeGathering *gathering, void *value, guint64 *cursor)
{
  if (!kge_is_large (value))
    return kge_gather_packed (gathering, value, cursor);
  kge_table_gather_segment (&((KgeLarge *) value)->table, gathering, cursor, gather_item, NULL);
  return kge_gather (gathering, value, sizeof (KgeLarge));
}

static const char *
set_encoding (const void *value)
{
  static const char *const names[] = {
    [KGE_LAYOUT_PACK] = "listpack",
    [KGE_LAYOUT_INTEGERS] = "intset",
    [KGE_LAYOUT_LARGE] = "hashtable",
  };

  return names[kge_layout_of (value)];
}

const KgeTypeInfo kge_set_info = {
  .length = set_length,
  .destroy = set_destroy,
  .copy = set_copy,
  .memory = set_memory,
  .encoding = set_encoding,
  .members = kge_large_members,
  .hot_size = kge_large_hot_size,
  .gather = set_gather,
};
