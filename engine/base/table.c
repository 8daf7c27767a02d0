#include "base/table.h"

/* A segment splits at this count, and two merge when they hold less than half of it together. */
#define MOST_ITEMS 896
#define MOST_DEPTH 31
#define SMALLEST_CAPACITY 8
#define MOST_SPILL 16
#define FETCH_AHEAD 24
#define MEASURED_ITEMS 8192

/* The slots of up to two segments, in order and without the gaps. */
typedef struct
{
  guint64 slots[MOST_ITEMS + 1];
  guint count;
  gint64 earliest;
} Run;

static gsize
segment_size (gsize length)
{
  return sizeof (KgeSegment) + length * sizeof (guint64);
}

static gsize
directory_size (guint depth)
{
  return sizeof (guint64) << depth;
}

static gsize
home_index (guint64 slot, guint capacity)
{
  return ((slot >> 48) * capacity) >> 16;
}

static void
gather (Run *run, const KgeSegment *segment)
{
  guint count = run->count;

  for (guint i = 0; i < segment->length; i++)
    {
      run->slots[count] = segment->slots[i];
      count += segment->slots[i] != KGE_SLOT_EMPTY;
    }
  run->count = count;
  run->earliest = MIN (run->earliest, segment->earliest);
}

static void
take_segment (Run *run, KgeHeap *heap, guint64 place)
{
  KgeSegment *segment = kge_place_segment (place);

  gather (run, segment);
  kge_heap_free (heap, segment, segment_size (segment->length));
}

static void
start_run (Run *run)
{
  run->count = 0;
  run->earliest = KGE_NEVER;
}

static guint
rounded_length (gsize length)
{
  return (kge_heap_round (segment_size (length)) - sizeof (KgeSegment)) / sizeof (guint64);
}

/* Lays sorted slots out in a new segment that @expected would fill to four fifths, and returns its
 * place.
 */
static guint64
build_for (KgeHeap *heap,
           guint expected,
           const guint64 *slots,
           guint count,
           guint depth,
           gint64 earliest)
{
  guint wanted = MAX (expected + expected / 4 + 2, SMALLEST_CAPACITY);
  guint tail = KGE_PROBE_WIDTH + MIN (wanted / 4, MOST_SPILL);
  guint length = rounded_length (wanted + tail);
  guint capacity = length - tail;
  KgeSegment *segment;
  gsize end = 0;

  for (guint i = 0; i < count; i++)
    end = MAX (end, home_index (slots[i], capacity)) + 1;
  length = MAX (length, rounded_length (end + 2 + KGE_PROBE_WIDTH));

  segment = kge_heap_alloc (heap, segment_size (length));
  *segment = (KgeSegment){ .earliest = earliest, .count = count, .length = length };
  memset (segment->slots, 0xFF, length * sizeof (guint64));
  end = 0;
  for (guint i = 0; i < count; i++)
    {
      end = MAX (end, home_index (slots[i], capacity));
      segment->slots[end++] = slots[i];
    }
  return (guint64) (guintptr) segment << 16 | capacity << 5 | depth;
}

static guint64
build (KgeHeap *heap, const guint64 *slots, guint count, guint depth, gint64 earliest)
{
  return build_for (heap, count, slots, count, depth, earliest);
}

/* The hashes that a segment of @depth covers, less one. */
static guint64
span_of (guint depth)
{
  return G_MAXUINT64 >> depth;
}

static void
install (KgeTable *table, guint64 hash, guint64 place)
{
  guint depth = kge_place_depth (place);
  gsize first = ((hash & ~span_of (depth)) >> 32) >> (32 - table->depth);

  for (gsize i = 0; i < (gsize) 1 << (table->depth - depth); i++)
    table->directory[first + i] = place;
}

void
kge_table_init_for (KgeTable *table, KgeHeap *heap, KgeKeyOf key_of, gsize expected)
{
  guint depth = 0;

  while (expected >> depth > MOST_ITEMS * 7 / 8)
    depth++;
  *table = (KgeTable){ .directory = kge_heap_alloc (heap, directory_size (depth)),
                       .seed = kge_random_next (kge_heap_random (heap)),
                       .key_of = key_of,
                       .depth = depth,
                       .deepest_count = 1u << depth };
  table->version = table->seed;
  for (gsize i = 0; i < table->deepest_count; i++)
    table->directory[i] = build_for (heap, expected >> depth, NULL, 0, depth, KGE_NEVER);
}

static void
set_directory_depth (KgeTable *table, KgeHeap *heap, guint depth)
{
  guint64 *directory = kge_heap_alloc (heap, directory_size (depth));

  table->deepest_count = 0;
  for (gsize i = 0; i < (gsize) 1 << depth; i++)
    {
      directory[i] = table->directory[depth > table->depth ? i / 2 : i * 2];
      table->deepest_count += kge_place_depth (directory[i]) == depth;
    }
  kge_heap_free (heap, table->directory, directory_size (table->depth));
  table->directory = directory;
  table->depth = depth;
}

static void
rebuild (KgeTable *table, KgeHeap *heap, guint64 hash)
{
  guint64 place = kge_table_place (table, hash);
  Run run;

  start_run (&run);
  take_segment (&run, heap, place);
  install (table, hash, build (heap, run.slots, run.count, kge_place_depth (place), run.earliest));
}

/* The halves' tags need one more bit of each hash, so this alone reads the items. */
static void
split (KgeTable *table, KgeHeap *heap, guint64 hash)
{
  guint64 place = kge_table_place (table, hash);
  guint depth = kge_place_depth (place) + 1;
  guint64 upper_bit = span_of (depth) + 1;
  guint lower_count = 0;
  Run run;

  g_assert (depth <= MOST_DEPTH);
  start_run (&run);
  take_segment (&run, heap, place);
  for (guint i = 0; i < run.count; i++)
    kge_prefetch (kge_slot_item (run.slots[i]));
  for (guint i = 0; i < run.count; i++)
    {
      guint64 old = run.slots[i];
      guint64 item_hash = kge_table_hash (table, table->key_of (kge_slot_item (old)));
      guint64 slot = (item_hash << depth) >> 48 << 48 | (old & KGE_SLOT_POINTER);
      guint first = old >> 63 ? lower_count : 0;
      guint at = i;

      /* Only items that shared a tag can be out of order. */
      for (; at > first && run.slots[at - 1] >> 48 > slot >> 48; at--)
        run.slots[at] = run.slots[at - 1];
      run.slots[at] = slot;
      lower_count += !(old >> 63);
    }

  if (depth > table->depth)
    set_directory_depth (table, heap, depth);
  table->deepest_count += depth == table->depth ? 2 : 0;
  install (table, hash & ~upper_bit, build (heap, run.slots, lower_count, depth, run.earliest));
  install (table, hash | upper_bit,
           build (heap, run.slots + lower_count, run.count - lower_count, depth, run.earliest));
}

/* Merges the segment of @hash with its other half, if the two are small enough. */
static gboolean
merge (KgeTable *table, KgeHeap *heap, guint64 hash)
{
  guint depth = kge_place_depth (kge_table_place (table, hash));
  guint64 upper_bit = span_of (depth) + 1;
  guint64 lower = kge_table_place (table, hash & ~upper_bit);
  guint64 upper = kge_table_place (table, hash | upper_bit);
  guint lower_count = kge_place_segment (lower)->count;
  Run run;

  if (depth == 0 || kge_place_depth (lower) != kge_place_depth (upper)
      || lower_count + kge_place_segment (upper)->count >= MOST_ITEMS / 2)
    return FALSE;

  start_run (&run);
  take_segment (&run, heap, lower);
  take_segment (&run, heap, upper);
  for (guint i = 0; i < run.count; i++)
    run.slots[i] = (guint64) (i >= lower_count) << 63 | run.slots[i] >> 49 << 48
                   | (run.slots[i] & KGE_SLOT_POINTER);
  install (table, hash, build (heap, run.slots, run.count, depth - 1, run.earliest));

  table->deepest_count -= depth == table->depth ? 2 : 0;
  if (table->deepest_count == 0)
    set_directory_depth (table, heap, table->depth - 1);
  return TRUE;
}

static gboolean
try_insert (guint64 place, guint64 hash, void *item)
{
  KgeSegment *segment = kge_place_segment (place);
  guint64 tag = kge_place_tag (place, hash);
  guint64 *slot = kge_place_seek (place, tag);
  guint64 *gap = slot;

  if (segment->count >= MIN (kge_place_capacity (place) * 9 / 10, MOST_ITEMS))
    return FALSE;
  while (*gap != KGE_SLOT_EMPTY)
    gap++;
  if (gap >= segment->slots + segment->length - KGE_PROBE_WIDTH)
    return FALSE;
  memmove (slot + 1, slot, (gap - slot) * sizeof *slot);
  *slot = tag << 48 | (guintptr) item;
  segment->count++;
  return TRUE;
}

void
kge_table_insert (KgeTable *table, KgeHeap *heap, guint64 hash, void *item)
{
  g_assert ((guintptr) item < KGE_SLOT_POINTER);
  while (!try_insert (kge_table_place (table, hash), hash, item))
    if (kge_place_segment (kge_table_place (table, hash))->count >= MOST_ITEMS)
      split (table, heap, hash);
    else
      rebuild (table, heap, hash);
  table->count++;
}

static guint64 *
slot_of (guint64 place, guint64 hash, const void *item)
{
  guint64 *slot = kge_place_seek (place, kge_place_tag (place, hash));

  for (; kge_slot_item (*slot) != item; slot++)
    g_assert (*slot != KGE_SLOT_EMPTY);
  return slot;
}

gboolean
kge_table_holds (const KgeTable *table, guint64 hash, const void *item)
{
  guint64 place = kge_table_place (table, hash);
  guint64 tag = kge_place_tag (place, hash);

  for (guint64 *slot = kge_place_seek (place, tag); *slot >> 48 == tag && *slot != KGE_SLOT_EMPTY;
       slot++)
    if (kge_slot_item (*slot) == item)
      return TRUE;
  return FALSE;
}

void
kge_table_replace (KgeTable *table, guint64 hash, const void *old_item, void *new_item)
{
  guint64 *slot = slot_of (kge_table_place (table, hash), hash, old_item);

  *slot = (*slot & ~KGE_SLOT_POINTER) | (guintptr) new_item;
  table->version++;
}

void
kge_table_remove (KgeTable *table, KgeHeap *heap, guint64 hash, const void *item)
{
  guint64 place = kge_table_place (table, hash);
  KgeSegment *segment = kge_place_segment (place);
  guint capacity = kge_place_capacity (place);
  guint64 *slots = segment->slots;
  gsize at = slot_of (place, hash, item) - slots;
  gboolean sparse;

  for (; slots[at + 1] != KGE_SLOT_EMPTY && home_index (slots[at + 1], capacity) <= at; at++)
    slots[at] = slots[at + 1];
  slots[at] = KGE_SLOT_EMPTY;
  segment->count--;
  table->count--;
  table->version++;

  sparse = segment->count < capacity / 4 && capacity > 4 * SMALLEST_CAPACITY;
  if (!sparse && segment->count > 0)
    return;
  while (merge (table, heap, hash))
    sparse = FALSE;
  if (sparse)
    rebuild (table, heap, hash);
}

KgeSegment *
kge_table_next_segment (const KgeTable *table, guint64 *cursor)
{
  guint64 place = kge_table_place (table, *cursor << 16);

  *cursor = ((*cursor << 16 | span_of (kge_place_depth (place))) + 1) >> 16;
  return kge_place_segment (place);
}

static void
prefetch_ahead (const KgeSegment *segment, const guint64 *slot)
{
  if (slot + 2 * KGE_PROBE_WIDTH < segment->slots + segment->length
      && slot[2 * KGE_PROBE_WIDTH] != KGE_SLOT_EMPTY)
    kge_prefetch (kge_slot_item (slot[2 * KGE_PROBE_WIDTH]));
}

void
kge_table_gather_segment (KgeTable *table,
                          KgeGathering *gathering,
                          guint64 *cursor,
                          KgeGatherFunc gather_item,
                          void *user_data)
{
  guint64 hash = *cursor << 16;
  KgeSegment *segment = kge_table_next_segment (table, cursor);

  if (hash == 0)
    table->directory = kge_gather (gathering, table->directory, directory_size (table->depth));
  segment = kge_gather (gathering, segment, segment_size (segment->length));
  install (table, hash,
           (guint64) (guintptr) segment << 16 | (guint16) kge_table_place (table, hash));
  if (gather_item == NULL)
    return;
  for (guint64 *slot = segment->slots; slot < segment->slots + segment->length; slot++)
    {
      prefetch_ahead (segment, slot);
      if (*slot != KGE_SLOT_EMPTY)
        *slot = (*slot & ~KGE_SLOT_POINTER)
                | (guintptr) gather_item (gathering, kge_slot_item (*slot), user_data);
    }
  table->version++;
}

/* Closing the gaps first leaves a loop with no branch to miss, which keeps many fetches going. */
void
kge_segment_foreach (const KgeSegment *segment, KgeItemFunc visit, void *user_data)
{
  Run run;

  start_run (&run);
  gather (&run, segment);
  for (guint i = 0; i < run.count + FETCH_AHEAD; i++)
    {
      if (i < run.count)
        {
          kge_prefetch (kge_slot_item (run.slots[i]));
          kge_prefetch ((char *) kge_slot_item (run.slots[i]) + 31);
        }
      if (i >= FETCH_AHEAD)
        visit (kge_slot_item (run.slots[i - FETCH_AHEAD]), user_data);
    }
}

void
kge_table_prefetch_scan (const KgeTable *table, guint64 cursor)
{
  guint64 place = kge_table_place (table, cursor << 16);
  const guint64 *slots = kge_place_seek (place, kge_place_tag (place, cursor << 16));
  const KgeSegment *segment = kge_place_segment (place);

  for (gssize i = 0; i < MIN (segment->slots + segment->length - slots, KGE_PROBE_WIDTH); i++)
    kge_prefetch (slots[i] != KGE_SLOT_EMPTY ? kge_slot_item (slots[i]) : slots);
}

guint64
kge_table_scan (const KgeTable *table,
                guint64 cursor,
                gsize count,
                KgeItemFunc visit,
                void *user_data)
{
  gsize visited = 0;

  do
    {
      guint64 hash = cursor << 16;
      guint64 place = kge_table_place (table, hash);
      guint depth = kge_place_depth (place);
      guint64 last_tag = G_MAXUINT64;
      const KgeSegment *segment = kge_table_next_segment (table, &cursor);

      if ((hash & span_of (depth)) == 0 && visited + segment->count <= count)
        {
          kge_segment_foreach (segment, visit, user_data);
          visited += segment->count;
          continue;
        }
      for (const guint64 *slot = kge_place_seek (place, kge_place_tag (place, hash));
           slot < segment->slots + segment->length; slot++)
        {
          prefetch_ahead (segment, slot);
          if (*slot == KGE_SLOT_EMPTY)
            continue;
          /* A cursor cannot tell apart the items that share a tag. */
          if (visited >= MAX (count, 1) && *slot >> 48 != last_tag)
            return ((hash & ~span_of (depth)) | (*slot >> 48) << (48 - depth)) >> 16;
          last_tag = *slot >> 48;
          visit (kge_slot_item (*slot), user_data);
          visited++;
        }
    }
  while (cursor != 0);
  return 0;
}

void *
kge_table_random (const KgeTable *table, KgeRandom *random)
{
  const KgeSegment *segment;
  guint64 slot;

  if (table->count == 0)
    return NULL;
  do
    segment = kge_place_segment (kge_table_place (table, kge_random_next (random)));
  while (segment->count == 0);
  do
    slot = segment->slots[kge_random_below (random, segment->length)];
  while (slot == KGE_SLOT_EMPTY);
  return kge_slot_item (slot);
}

gsize
kge_table_memory (const KgeTable *table)
{
  guint64 cursor = 0;
  gsize items = 0;
  gsize size = 0;

  do
    {
      const KgeSegment *segment = kge_table_next_segment (table, &cursor);

      size += segment_size (segment->length);
      items += segment->count;
    }
  while (cursor != 0 && items < MEASURED_ITEMS);
  return directory_size (table->depth) + (cursor == 0 ? size : size * table->count / items);
}

gboolean
kge_table_destroy (KgeTable *table,
                   KgeHeap *heap,
                   gsize budget,
                   KgeItemFunc free_item,
                   void *user_data)
{
  gsize freed = 0;

  /* Nothing is hashed from here on, so the seed keeps the place between calls. */
  if (table->key_of != NULL)
    table->seed = 0;
  table->key_of = NULL;
  do
    {
      KgeSegment *segment = kge_table_next_segment (table, &table->seed);

      if (free_item != NULL)
        kge_segment_foreach (segment, free_item, user_data);
      freed += segment->count + 1;
      table->count -= segment->count;
      kge_heap_free (heap, segment, segment_size (segment->length));
    }
  while (table->seed != 0 && freed < budget);

  if (table->seed != 0)
    return FALSE;
  kge_heap_free (heap, table->directory, directory_size (table->depth));
  return TRUE;
}
