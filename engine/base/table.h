/* A hash table of pointers to items that hold their own keys. It serves the keyspace and large
 * hashes, sets and sorted sets.
 *
 * The top `depth` bits of a seeded hash choose a segment from the directory (extendible hashing).
 * A segment is an array of 8-byte slots, each a 16-bit tag (the hash's next bits) above a 48-bit
 * pointer. Slots are sorted by tag, and each stands at or after the place that its tag scales to,
 * with no gap between. So a segment grows and merges without reading any item, no operation
 * touches more than one segment of at most about 1,024 slots, and the whole table is in hash
 * order: a scan's cursor is a position in that order, which no resizing disturbs. */

#pragma once

#include "base/cache.h"
#include "base/gathering.h"
#include "base/slice.h"

#define KGE_NEVER G_MAXINT64

typedef KgeSlice (*KgeKeyOf) (const void *item);
typedef void (*KgeItemFunc) (void *item, void *user_data);

typedef struct
{
  guint64 *directory; /* A segment's address, its capacity and its depth, packed; see below. */
  guint64 seed;
  /* Changes whenever an item leaves, and starts at random, so an item found under the same version
   * is still in this very table. */
  guint64 version;
  gsize count;
  KgeKeyOf key_of;
  guint depth;
  guint deepest_count; /* The segments of that depth; the directory halves when there are none. */
} KgeTable;

typedef struct
{
  gint64 earliest; /* No item here has a deadline before this; see kge_table_note_deadline(). */
  guint32 count;
  guint32 length; /* Slots, including those that the last items spill into. */
  guint64 slots[];
} KgeSegment;

#define KGE_SLOT_EMPTY G_MAXUINT64
#define KGE_SLOT_POINTER ((G_GUINT64_CONSTANT (1) << 48) - 1)

/* Slots are compared this many at a time, so every segment ends with as many empty ones. */
#define KGE_PROBE_WIDTH 8

guint64 kge_hash_bytes (KgeSlice bytes, guint64 seed);

/* Starts with room for @expected items, all of which should then be inserted. */
void kge_table_init_for (KgeTable *table, KgeHeap *heap, KgeKeyOf key_of, gsize expected);

static inline void
kge_table_init (KgeTable *table, KgeHeap *heap, KgeKeyOf key_of)
{
  kge_table_init_for (table, heap, key_of, 0);
}

/* Passes items to @free_item (which may be NULL) and frees their segments, until about @budget
 * items are gone. Returns TRUE once nothing is left. After the first call the table is good only
 * for further calls. */
gboolean kge_table_destroy (KgeTable *table,
                            KgeHeap *heap,
                            gsize budget,
                            KgeItemFunc free_item,
                            void *user_data);

static inline guint64
kge_table_hash (const KgeTable *table, KgeSlice key)
{
  return kge_hash_bytes (key, table->seed);
}

static inline guint64
kge_table_place (const KgeTable *table, guint64 hash)
{
  return table->directory[(hash >> 32) >> (32 - table->depth)];
}

static inline KgeSegment *
kge_place_segment (guint64 place)
{
  return (KgeSegment *) (guintptr) (place >> 16);
}

static inline guint
kge_place_capacity (guint64 place)
{
  return (place >> 5) & 0x7FF;
}

static inline guint
kge_place_depth (guint64 place)
{
  return place & 0x1F;
}

static inline guint64
kge_place_tag (guint64 place, guint64 hash)
{
  return (hash << kge_place_depth (place)) >> 48;
}

static inline guint64 *
kge_place_home (guint64 place, guint64 tag)
{
  return kge_place_segment (place)->slots + ((tag * kge_place_capacity (place)) >> 16);
}

static inline void *
kge_slot_item (guint64 slot)
{
  return (void *) (guintptr) (slot & KGE_SLOT_POINTER);
}

/* The first slot that is empty or has at least @tag. Counting instead of looping spares a
 * mispredicted branch on nearly every lookup. */
static inline guint64 *
kge_place_seek (guint64 place, guint64 tag)
{
  guint64 *slot = kge_place_home (place, tag);
  guint64 least = tag << 48;
  guint below;

  do
    {
      below = 0;
#pragma GCC unroll 8
      for (guint i = 0; i < KGE_PROBE_WIDTH; i++)
        below += slot[i] < least;
      slot += below;
    }
  while (below == KGE_PROBE_WIDTH);
  return slot;
}

/* @key_of is the table's own; naming it here lets the compiler inline it. */
static inline void *
kge_table_find (const KgeTable *table, guint64 hash, KgeSlice key, KgeKeyOf key_of)
{
  guint64 place = kge_table_place (table, hash);
  guint64 tag = kge_place_tag (place, hash);

  for (guint64 *slot = kge_place_seek (place, tag); *slot >> 48 == tag && *slot != KGE_SLOT_EMPTY;
       slot++)
    if (G_LIKELY (kge_slice_equal (key_of (kge_slot_item (*slot)), key)))
      return kge_slot_item (*slot);
  return NULL;
}

/* The first of two steps that bring a lookup's memory into the cache ahead of time. */
static inline void
kge_table_prefetch (const KgeTable *table, guint64 hash)
{
  guint64 place = kge_table_place (table, hash);
  const guint64 *home = kge_place_home (place, kge_place_tag (place, hash));

  kge_prefetch (home);
  kge_prefetch (home + KGE_PROBE_WIDTH);
}

/* The item that most likely has the key, unread, or NULL. */
static inline void *
kge_table_guess (const KgeTable *table, guint64 hash)
{
  guint64 place = kge_table_place (table, hash);
  guint64 tag = kge_place_tag (place, hash);
  guint64 slot = *kge_place_seek (place, tag);

  return slot >> 48 == tag && slot != KGE_SLOT_EMPTY ? kge_slot_item (slot) : NULL;
}

/* The second step. */
static inline void
kge_table_prefetch_guess (const void *item)
{
  if (item == NULL)
    return;
  kge_prefetch (item);
  kge_prefetch ((const char *) item + 55);
}

/* Both steps, for a group of lookups. */
static inline void
kge_table_prefetch_group (const KgeTable *table, const guint64 *hashes, guint count)
{
  for (guint i = 0; i < count; i++)
    kge_table_prefetch (table, hashes[i]);
  for (guint i = 0; i < count; i++)
    kge_table_prefetch_guess (kge_table_guess (table, hashes[i]));
}

/* No item with the same key may be in the table. */
void kge_table_insert (KgeTable *table, KgeHeap *heap, guint64 hash, void *item);

/* These three compare addresses only, so @old_item and @item may already be freed. */
gboolean kge_table_holds (const KgeTable *table, guint64 hash, const void *item);
void kge_table_replace (KgeTable *table, guint64 hash, const void *old_item, void *new_item);
void kge_table_remove (KgeTable *table, KgeHeap *heap, guint64 hash, const void *item);

/* Visits at least @count items from @cursor on, if there are that many, and returns the next
 * cursor, which is below 2^48, or 0 at the end; start with 0. @visit must not add or remove items.
 * An item that stays in the table for a whole scan is visited, and more than once only if the table
 * shrank meanwhile. */
guint64 kge_table_scan (const KgeTable *table,
                        guint64 cursor,
                        gsize count,
                        KgeItemFunc visit,
                        void *user_data);

/* Brings the first few items that a scan from @cursor would visit into the cache. */
void kge_table_prefetch_scan (const KgeTable *table, guint64 cursor);

static inline void
kge_table_foreach (const KgeTable *table, KgeItemFunc visit, void *user_data)
{
  kge_table_scan (table, 0, G_MAXSIZE, visit, user_data);
}

/* A random item, or NULL if there is none. */
void *kge_table_random (const KgeTable *table, KgeRandom *random);

/* The bytes of the directory and the segments; of a large table, an estimate from the first. */
gsize kge_table_memory (const KgeTable *table);

/* Records that the item with @hash falls due at @deadline. */
static inline void
kge_table_note_deadline (KgeTable *table, guint64 hash, gint64 deadline)
{
  KgeSegment *segment = kge_place_segment (kge_table_place (table, hash));

  if (deadline < segment->earliest)
    segment->earliest = deadline;
}

/* The segment at *@cursor. Moves the cursor to the next one, or to 0 after the last. */
KgeSegment *kge_table_next_segment (const KgeTable *table, guint64 *cursor);

/* Gathers the segment at *@cursor, and its items through @gather_item if that is given. Moves the
 * cursor on likewise. */
void kge_table_gather_segment (KgeTable *table,
                               KgeGathering *gathering,
                               guint64 *cursor,
                               KgeGatherFunc gather_item,
                               void *user_data);

void kge_segment_foreach (const KgeSegment *segment, KgeItemFunc visit, void *user_data);
