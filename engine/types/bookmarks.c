#include "types/bookmarks.h"

#define MOST_SLOTS_LOG 15

struct KgeBookmarks
{
  gsize origin; /* A slot's `first` is an index plus this, and both may wrap round. */
  gsize made_for;
  guint run_log;
  guint mask;
  KgeBookmark slots[];
};

static gsize
size_for (gsize slots)
{
  return kge_heap_round (sizeof (KgeBookmarks) + slots * sizeof (KgeBookmark));
}

KgeBookmarks *
kge_bookmarks_try_new (KgeHeap *heap, gsize length, gsize per_chunk)
{
  /* A run is two to four chunks, and the ring has room for the list to double. */
  guint ring_log = g_bit_storage (length) + 1;
  guint run_log = MIN (g_bit_storage (per_chunk) + 1, ring_log);
  guint slots_log = MIN (ring_log - run_log, MOST_SLOTS_LOG);
  gsize size = size_for ((gsize) 1 << slots_log);
  KgeBookmarks *self = kge_heap_try_alloc (heap, size);

  if (self == NULL)
    return NULL;
  memset (self, 0, size);
  self->made_for = length;
  self->run_log = ring_log - slots_log;
  self->mask = (1U << slots_log) - 1;
  return self;
}

gsize
kge_bookmarks_memory (const KgeBookmarks *self)
{
  return size_for ((gsize) self->mask + 1);
}

void
kge_bookmarks_free (KgeHeap *heap, KgeBookmarks *self)
{
  kge_heap_free (heap, self, kge_bookmarks_memory (self));
}

gboolean
kge_bookmarks_fit (const KgeBookmarks *self, gsize length)
{
  return length > self->made_for / 4 && length / 2 < self->made_for;
}

void
kge_bookmarks_shift (KgeBookmarks *self, gssize change)
{
  self->origin -= change;
}

guint16
kge_bookmarks_add (KgeBookmarks *self, KgeBookmark bookmark)
{
  guint16 slot;

  bookmark.first += self->origin;
  slot = (bookmark.first >> self->run_log) & self->mask;
  self->slots[slot] = bookmark;
  return slot;
}

void
kge_bookmarks_forget (KgeBookmarks *self, const struct KgeChunk *chunk, guint16 slot)
{
  KgeBookmark *bookmark = &self->slots[slot & self->mask];

  if (bookmark->chunk == chunk)
    bookmark->chunk = NULL;
}

KgeBookmark
kge_bookmarks_find (const KgeBookmarks *self, gsize index, gsize within)
{
  gsize run = (index + self->origin) >> self->run_log;

  /* Slots are tried outwards: the run itself, the one before, the one after, and so on. */
  for (gsize tried = 0; tried <= 2 * (within >> self->run_log); tried++)
    {
      gsize slot = tried % 2 == 0 ? run + tried / 2 : run - tried / 2 - 1;
      KgeBookmark bookmark = self->slots[slot & self->mask];

      bookmark.first -= self->origin;
      if (bookmark.chunk != NULL
          && MAX (bookmark.first, index) - MIN (bookmark.first, index) < within)
        return bookmark;
    }
  return (KgeBookmark){ NULL, 0 };
}
