#include "types/hash.h"

#include "types/large.h"
#include "types/prefixed.h"

#define NO_TIMER G_MAXUINT32

typedef struct
{
  guint32 timer;  /* Its index among the timers, or NO_TIMER. */
  char strings[]; /* The name and the value, prefixed. */
} Item;

typedef struct
{
  gint64 deadline;
  Item *item;
} Timer;

typedef struct
{
  KgeLarge large;
  Timer *timers; /* A binary heap, earliest first. */
  guint32 timer_count;
  guint32 timer_capacity;
  guint32 running_timer; /* Where one that was not overdue was last seen. */
} LargeHash;

static inline KgeSlice
item_name (const void *item)
{
  return kge_prefixed_read (((const Item *) item)->strings);
}

static inline KgeSlice
item_value (const Item *item)
{
  KgeSlice name = item_name (item);

  return kge_prefixed_read (name.data + name.length);
}

static gsize
item_size (const void *item)
{
  KgeSlice value = item_value (item);

  return value.data + value.length - (const char *) item;
}

static inline KgeField
item_field (const LargeHash *hash, const Item *item)
{
  return (KgeField){ item_name (item), item_value (item),
                     item->timer == NO_TIMER ? KGE_NEVER : hash->timers[item->timer].deadline };
}

static inline KgeField
next_packed_field (KgePackCursor *cursor)
{
  KgeField field = { .name = kge_pack_next (cursor), .deadline = KGE_NEVER };

  field.value = kge_pack_next (cursor);
  return field;
}

static void
put_timer (LargeHash *hash, gsize index, Timer timer)
{
  hash->timers[index] = timer;
  timer.item->timer = index;
}

/* Fills the hole at @index with @timer, moving it up or down to its place. */
static void
settle_timer (LargeHash *hash, gsize index, Timer timer)
{
  const Timer *timers = hash->timers;

  for (; index > 0 && timers[(index - 1) / 2].deadline > timer.deadline; index = (index - 1) / 2)
    put_timer (hash, index, timers[(index - 1) / 2]);

  for (gsize child = index * 2 + 1; child < hash->timer_count; child = index * 2 + 1)
    {
      child += child + 1 < hash->timer_count && timers[child + 1].deadline < timers[child].deadline;
      if (timers[child].deadline >= timer.deadline)
        break;
      put_timer (hash, index, timers[child]);
      index = child;
    }
  put_timer (hash, index, timer);
}

static void
resize_timers (KgeHeap *heap, LargeHash *hash, gsize capacity)
{
  gsize old_size = hash->timer_capacity * sizeof (Timer);

  hash->timers = old_size == 0
                     ? kge_heap_alloc (heap, capacity * sizeof (Timer))
                     : kge_heap_resize (heap, hash->timers, old_size, capacity * sizeof (Timer));
  hash->timer_capacity = capacity;
}

static void
clear_timer (KgeHeap *heap, LargeHash *hash, Item *item)
{
  if (item->timer == NO_TIMER)
    return;
  if (item->timer != --hash->timer_count)
    settle_timer (hash, item->timer, hash->timers[hash->timer_count]);
  item->timer = NO_TIMER;
  if (hash->timer_count < hash->timer_capacity / 4)
    resize_timers (heap, hash, hash->timer_capacity / 2);
}

static void
set_timer (KgeHeap *heap, LargeHash *hash, Item *item, gint64 deadline)
{
  if (deadline == KGE_NEVER)
    {
      clear_timer (heap, hash, item);
      return;
    }
  if (item->timer == NO_TIMER)
    {
      if (hash->timer_count == hash->timer_capacity)
        resize_timers (heap, hash, hash->timer_capacity + hash->timer_capacity / 2 + 2);
      item->timer = hash->timer_count++;
    }
  settle_timer (hash, item->timer, (Timer){ deadline, item });
}

static inline Item *
find_item (const LargeHash *hash, KgeSlice name, guint64 *code)
{
  *code = kge_table_hash (&hash->large.table, name);
  return kge_table_find (&hash->large.table, *code, name, item_name);
}

static gboolean
set_large (KgeHeap *heap, LargeHash *hash, const KgeField *field)
{
  gsize value_at = kge_prefixed_size (field->name.length);
  gsize size = sizeof (Item) + value_at + kge_prefixed_size (field->value.length);
  guint64 code;
  Item *old = find_item (hash, field->name, &code);
  Item *item = old;

  if (old == NULL || kge_heap_round (item_size (old)) != kge_heap_round (size))
    {
      item = kge_heap_alloc (heap, size);
      item->timer = old != NULL ? old->timer : NO_TIMER;
      kge_prefixed_write (item->strings, field->name);
    }
  kge_prefixed_write (item->strings + value_at, field->value);

  if (old == NULL)
    kge_table_insert (&hash->large.table, heap, code, item);
  else if (item != old)
    {
      kge_table_replace (&hash->large.table, code, old, item);
      if (item->timer != NO_TIMER)
        hash->timers[item->timer].item = item;
      kge_heap_free (heap, old, item_size (old));
    }
  if (field->deadline != KGE_KEEP_DEADLINE)
    set_timer (heap, hash, item, field->deadline);
  return old == NULL;
}

static void
remove_item (KgeHeap *heap, LargeHash *hash, guint64 code, Item *item)
{
  clear_timer (heap, hash, item);
  kge_table_remove (&hash->large.table, heap, code, item);
  kge_heap_free (heap, item, item_size (item));
}

typedef struct
{
  KgeHeap *heap;
  LargeHash *hash;
} Copying;

static void
copy_field (const KgeField *field, void *user_data)
{
  const Copying *copying = user_data;

  set_large (copying->heap, copying->hash, field);
}

static LargeHash *
copy_as_large (KgeHeap *heap, const KgeHash *hash)
{
  Copying copying = { heap,
                      kge_large_new (heap, sizeof (LargeHash), item_name, kge_hash_length (hash)) };

  kge_hash_scan (hash, 0, G_MAXSIZE, copy_field, &copying);
  return copying.hash;
}

static LargeHash *
make_large (KgeHeap *heap, KgeHash **hash)
{
  KgeHash *small = *hash;

  if (!kge_is_large (small))
    {
      *hash = (KgeHash *) copy_as_large (heap, small);
      kge_pack_free (heap, (KgePack *) small);
    }
  return (LargeHash *) *hash;
}

KgeHash *
kge_hash_new (KgeHeap *heap)
{
  return (KgeHash *) kge_pack_new (heap);
}

KgeHash *
kge_hash_new_for (KgeHeap *heap, KgePackLimits limits, gsize expected)
{
  return expected > limits.rows ? kge_large_new (heap, sizeof (LargeHash), item_name, expected)
                                : kge_hash_new (heap);
}

gsize
kge_hash_length (const KgeHash *hash)
{
  return kge_is_large (hash) ? ((const KgeLarge *) hash)->table.count
                             : ((const KgePack *) hash)->count / 2u;
}

gboolean
kge_hash_get (const KgeHash *hash, KgeSlice name, KgeField *field)
{
  KgePackCursor cursor;

  if (kge_is_large (hash))
    {
      const Item *item = find_item ((const LargeHash *) hash, name, &(guint64){ 0 });

      if (item != NULL)
        *field = item_field ((const LargeHash *) hash, item);
      return item != NULL;
    }
  if (!kge_pack_find ((const KgePack *) hash, 2, name, &cursor))
    return FALSE;
  *field = next_packed_field (&cursor);
  return TRUE;
}

gboolean
kge_hash_set (KgeHeap *heap, KgeHash **hash, KgePackLimits limits, const KgeField *field)
{
  KgePack *pack = (KgePack *) *hash;
  KgePackCursor cursor;

  if (kge_is_large (*hash) || MAX (field->name.length, field->value.length) > limits.length
      || (field->deadline != KGE_NEVER && field->deadline != KGE_KEEP_DEADLINE))
    return set_large (heap, make_large (heap, hash), field);

  if (kge_pack_find (pack, 2, field->name, &cursor))
    {
      kge_pack_next (&cursor);
      if (*cursor.length == field->value.length)
        kge_copy ((char *) cursor.data, field->value.data, field->value.length);
      else
        *hash = (KgeHash *) kge_pack_splice (heap, pack, cursor, 1, &field->value, 1);
      return FALSE;
    }
  if (pack->count / 2 >= limits.rows)
    return set_large (heap, make_large (heap, hash), field);
  *hash = (KgeHash *) kge_pack_splice (heap, pack, cursor, 0,
                                       (KgeSlice[]){ field->name, field->value }, 2);
  return TRUE;
}

gboolean
kge_hash_pack_next (KgePackBuilder *builder, const KgeField *field)
{
  if (field->deadline != KGE_NEVER
      || !kge_pack_builder_takes (builder, MAX (field->name.length, field->value.length)))
    return FALSE;
  kge_pack_builder_add (builder, (KgeSlice[]){ field->name, field->value }, 2);
  return TRUE;
}

void
kge_hash_set_deadline (KgeHeap *heap, KgeHash **hash, KgeSlice name, gint64 deadline)
{
  LargeHash *large;

  if (deadline == KGE_NEVER && !kge_is_large (*hash))
    return;
  large = make_large (heap, hash);
  set_timer (heap, large, find_item (large, name, &(guint64){ 0 }), deadline);
}

gboolean
kge_hash_remove (KgeHeap *heap, KgeHash **hash, KgeSlice name)
{
  KgePackCursor cursor;

  if (kge_is_large (*hash))
    {
      guint64 code;
      Item *item = find_item ((LargeHash *) *hash, name, &code);

      if (item != NULL)
        remove_item (heap, (LargeHash *) *hash, code, item);
      return item != NULL;
    }
  if (!kge_pack_find ((KgePack *) *hash, 2, name, &cursor))
    return FALSE;
  *hash = (KgeHash *) kge_pack_splice (heap, (KgePack *) *hash, cursor, 2, NULL, 0);
  return TRUE;
}

typedef struct
{
  const LargeHash *hash;
  KgeFieldFunc visit;
  void *user_data;
} Visit;

static void
visit_item (void *item, void *user_data)
{
  const Visit *visit = user_data;
  KgeField field = item_field (visit->hash, item);

  visit->visit (&field, visit->user_data);
}

guint64
kge_hash_scan (const KgeHash *hash,
               guint64 cursor,
               gsize count,
               KgeFieldFunc visit,
               void *user_data)
{
  KgePackCursor at;

  if (kge_is_large (hash))
    return kge_table_scan (kge_large_members (hash), cursor, count, visit_item,
                           &(Visit){ (const LargeHash *) hash, visit, user_data });

  at = kge_pack_start ((const KgePack *) hash);
  for (gsize left = kge_hash_length (hash); left > 0; left--)
    {
      KgeField field = next_packed_field (&at);

      visit (&field, user_data);
    }
  return 0;
}

void
kge_hash_random (const KgeHash *hash, KgeRandom *random, KgeField *field)
{
  KgePackCursor cursor;

  if (kge_is_large (hash))
    {
      *field = item_field ((const LargeHash *) hash,
                           kge_table_random (kge_large_members (hash), random));
      return;
    }
  cursor =
      kge_pack_seek ((const KgePack *) hash, 2 * kge_random_below (random, kge_hash_length (hash)));
  *field = next_packed_field (&cursor);
}

gint64
kge_hash_earliest_deadline (const KgeHash *hash)
{
  const LargeHash *large = (const LargeHash *) hash;

  return kge_is_large (hash) && large->timer_count > 0 ? large->timers[0].deadline : KGE_NEVER;
}

/* On each level of the heap, they lie among the children of those on the level above. */
gsize
kge_hash_count_overdue (const KgeHash *hash, gint64 now)
{
  const LargeHash *large = (const LargeHash *) hash;
  gsize count = 0;

  if (!kge_is_large (hash))
    return 0;
  for (gsize first = 0, end = 1;; first = first * 2 + 1, end = end * 2 + 1)
    {
      end = MIN (end, large->timer_count);
      while (first < end && large->timers[first].deadline >= now)
        first++;
      while (first < end && large->timers[end - 1].deadline >= now)
        end--;
      if (first >= end)
        return count;
      for (gsize i = first; i < end; i++)
        count += large->timers[i].deadline < now;
    }
}

gboolean
kge_hash_is_overdue (KgeHash *hash, gint64 now)
{
  LargeHash *large = (LargeHash *) hash;

  if (!kge_is_large (hash) || large->timer_count < large->large.table.count
      || (large->running_timer < large->timer_count
          && large->timers[large->running_timer].deadline >= now))
    return FALSE;
  for (gsize i = large->timer_count; i-- > 0;)
    if (large->timers[i].deadline >= now)
      {
        large->running_timer = i;
        return FALSE;
      }
  return TRUE;
}

gsize
kge_hash_remove_overdue (KgeHeap *heap,
                         KgeHash **hash,
                         gint64 now,
                         gsize most,
                         void (*removed) (KgeSlice field, void *user_data),
                         void *user_data)
{
  LargeHash *large = (LargeHash *) *hash;
  gsize count = 0;

  for (; count < most && kge_hash_earliest_deadline (*hash) < now; count++)
    {
      Item *item = large->timers[0].item;

      removed (item_name (item), user_data);
      remove_item (heap, large, kge_table_hash (&large->large.table, item_name (item)), item);
    }
  return count;
}

static gsize
hash_length (const void *value)
{
  return kge_hash_length (value);
}

static gboolean
hash_destroy (KgeHeap *heap, void *value, gsize budget)
{
  LargeHash *hash = value;

  if (!kge_is_large (value))
    {
      kge_pack_free (heap, value);
      return TRUE;
    }
  if (!kge_large_free_items (heap, &hash->large, budget, item_size))
    return FALSE;
  if (hash->timers != NULL)
    kge_heap_free (heap, hash->timers, hash->timer_capacity * sizeof (Timer));
  kge_heap_free (heap, hash, sizeof *hash);
  return TRUE;
}

static void *
hash_copy (KgeHeap *heap, const void *value)
{
  return kge_is_large (value) ? (void *) copy_as_large (heap, value) : kge_pack_copy (heap, value);
}

static gsize
hash_memory (const void *value, gsize samples)
{
  const LargeHash *hash = value;

  if (!kge_is_large (value))
    return kge_heap_round (((const KgePack *) value)->size);
  return sizeof *hash + kge_heap_round (hash->timer_capacity * sizeof (Timer))
         + kge_large_memory (&hash->large, samples, item_size);
}

static void *
gather_item (KgeGathering *gathering, void *old, void *hash)
{
  Item *item = kge_gather (gathering, old, item_size (old));

  if (item != old && item->timer != NO_TIMER)
    ((LargeHash *) hash)->timers[item->timer].item = item;
  return item;
}

static void *
hash_gather (KgeGathering *gathering, void *value, guint64 *cursor)
{
  LargeHash *hash = value;

  if (!kge_is_large (value))
    return kge_gather_packed (gathering, value, cursor);
  if (*cursor == 0 && hash->timers != NULL)
    hash->timers = kge_gather (gathering, hash->timers, hash->timer_capacity * sizeof (Timer));
  kge_table_gather_segment (&hash->large.table, gathering, cursor, gather_item, hash);
  return kge_gather (gathering, hash, sizeof *hash);
}

static const char *
hash_encoding (const void *value)
{
  return kge_is_large (value) ? "hashtable" : "listpack";
}

const KgeTypeInfo kge_hash_info = {
  .length = hash_length,
  .destroy = hash_destroy,
  .copy = hash_copy,
  .memory = hash_memory,
  .encoding = hash_encoding,
  .members = kge_large_members,
  .hot_size = kge_large_hot_size,
  .gather = hash_gather,
};
