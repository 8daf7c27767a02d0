#include "base/heap.h"

#include "base/pages.h"
#include "base/process-memory.h"
#include "base/retired.h"

#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#define CHECKED_BLOCKS TRUE
#else
#define CHECKED_BLOCKS g_macro__has_feature (address_sanitizer)
#endif

/* Address space that is never touched; it lets the running command finish when memory runs out. */
#define RESERVE_SIZE ((gsize) 16 << 20)

/* The process is measured again once this part of the way to the brink has been asked for, which
 * leaves room for what is taken without asking. */
#define STEPS_TO_BRINK 16

/* More than a new chunk and the next bring. */
#define SPARE_PAGES 80
#define PAGES_PER_TRIM 16
#define BYTES_PER_TRIM ((gsize) 2 << 20)

/* See kge_heap_recycle(). glibc takes no hint of 32 MiB or more. */
#define BLOCKS_IN_HINT 4
#define LEAST_HINT ((gsize) 4 << 20)
#define MOST_HINT ((gsize) 31 << 20)

struct KgeHeap
{
  gsize used;
  gsize used_outside_slabs;
  void *reserve;
  gsize ceiling;
  gssize measure_at; /* The value of `used` at which to measure; asking for room lowers it. */
  gsize brink;
  KgeProcessMemory process;
  gsize process_room;
  KgeRandom random;
  KgeSlabs slabs;
  KgeSpans spans;
  KgeRetired retired;
  gsize largest_hint;
  gsize kept_by_malloc; /* At most, at the end of its heap. */
  gsize turnover; /* Asked of malloc since the last trim; as much is likely to be wanted again. */
};

KgeHeap *
kge_heap_new (guint64 seed)
{
  KgeHeap *heap = g_new0 (KgeHeap, 1);

  heap->random.state = seed;
  heap->reserve = kge_pages_map (RESERVE_SIZE, FALSE);
  heap->process = kge_process_memory_find ();
  heap->process_room =
      heap->process.limit - MIN (kge_process_memory_taken (&heap->process), heap->process.limit);
  kge_heap_set_ceiling (heap, 0);
  return heap;
}

void
kge_heap_set_ceiling (KgeHeap *heap, guint percent)
{
  heap->ceiling = percent > 0 ? heap->process_room / 100 * percent : G_MAXSSIZE;
  heap->brink =
      percent > 0 ? heap->process.limit - (heap->process_room - heap->ceiling) / 2 : G_MAXSSIZE;
  heap->measure_at = 0;
}

static gboolean
spend_reserve (KgeHeap *heap)
{
  if (heap->reserve == NULL)
    return FALSE;
  heap->measure_at = 0;
  kge_pages_unmap (g_steal_pointer (&heap->reserve), RESERVE_SIZE);
  return TRUE;
}

static void
give_back_all (KgeHeap *heap)
{
  kge_slabs_trim (&heap->slabs, G_MAXSIZE);
  kge_spans_release (&heap->spans, G_MAXSIZE);
  kge_retired_release (&heap->retired, G_MAXSIZE);
}

void
kge_heap_destroy (KgeHeap *heap)
{
  g_warn_if_fail (heap->used == 0);
  give_back_all (heap);
  spend_reserve (heap);
  g_free (heap);
}

static gboolean
is_small (gsize size)
{
  return !CHECKED_BLOCKS && size <= KGE_LARGEST_SLAB_BLOCK;
}

static gboolean
is_large (gsize size)
{
  return CHECKED_BLOCKS || size > KGE_LARGEST_SPAN;
}

/* A large block starts with its size, so that a wrong size given back is caught. */
static gsize *
large_header (void *block, gsize size)
{
  gsize *header = (gsize *) block - 1;

  g_assert (kge_heap_round (*header) == size);
  return header;
}

/* The bytes that @block, which may be loose, really takes. */
static gsize
measure (void *block, gsize size)
{
  if (is_small (size))
    return kge_slabs_measure (block);
  return is_large (size) ? *large_header (block, kge_heap_round (size)) : kge_heap_round (size);
}

static void
recycle (KgeHeap *heap, gsize size)
{
  heap->turnover += size;
  kge_retired_recycle (&heap->retired, size);
}

static void *
resize_large (KgeHeap *heap, void *block, gsize old_size, gsize size)
{
  gsize *header = block != NULL ? large_header (block, old_size) : NULL;

  recycle (heap, size - MIN (size, old_size));
  header = g_try_realloc (header, size + sizeof size);
  if (header == NULL)
    return NULL;
  *header = size;
  kge_heap_recount (heap, (gssize) (size - old_size));
  return header + 1;
}

static void *
alloc_middling (KgeHeap *heap, gsize size)
{
  void *block = kge_spans_alloc (&heap->spans, size);

  if (block == NULL)
    return NULL;
  kge_heap_recount (heap, size);
  return block;
}

static inline void *
alloc_rounded (KgeHeap *heap, gsize size)
{
  void *block;

  if (G_UNLIKELY (!is_small (size)))
    return is_large (size) ? resize_large (heap, NULL, 0, size) : alloc_middling (heap, size);
  block = kge_slabs_alloc (&heap->slabs, size);
  if (G_LIKELY (block != NULL))
    heap->used += size;
  return block;
}

void *
kge_heap_try_alloc (KgeHeap *heap, gsize size)
{
  return G_LIKELY (size <= G_MAXSSIZE) ? alloc_rounded (heap, kge_heap_round (size)) : NULL;
}

void *
kge_heap_alloc_loose (KgeHeap *heap, gsize size)
{
  void *block = alloc_rounded (heap, kge_heap_round_loose (size));

  return G_LIKELY (block != NULL) ? block : kge_heap_alloc (heap, size);
}

void *
kge_heap_alloc (KgeHeap *heap, gsize size)
{
  void *block = kge_heap_try_alloc (heap, size);

  return G_LIKELY (block != NULL) ? block : kge_heap_resize (heap, NULL, 0, size);
}

void *
kge_heap_alloc0 (KgeHeap *heap, gsize size)
{
  return memset (kge_heap_alloc (heap, size), 0, size);
}

void
kge_heap_recount (KgeHeap *heap, gssize change)
{
  heap->used += change;
  heap->used_outside_slabs += change;
}

static void
uncount (KgeHeap *heap, gsize size)
{
  kge_heap_recount (heap, -(gssize) size);
  heap->measure_at -= size; /* The process holds it a while longer. */
}

void
kge_heap_disown (KgeHeap *heap, void *block, gsize size)
{
  uncount (heap, size);
  kge_heap_retire (heap, block, size);
}

void
kge_heap_retire (KgeHeap *heap, void *block, gsize size)
{
  if (CHECKED_BLOCKS)
    g_free (block);
  else
    kge_retired_add (&heap->retired, block, size);
}

void
kge_heap_recycle (KgeHeap *heap, gsize size)
{
  gsize hint = CLAMP (size * BLOCKS_IN_HINT, LEAST_HINT, MOST_HINT);

  /* glibc keeps free pages up to twice the largest block that it has been given back. With less,
   * blocks of mixed lengths would have their pages dropped and faulted in again all the time. */
  if (hint > heap->largest_hint)
    g_free (g_try_malloc (heap->largest_hint = hint));
  heap->kept_by_malloc = 2 * heap->largest_hint;
  recycle (heap, size);
}

void
kge_heap_free (KgeHeap *heap, void *block, gsize size)
{
  if (block == NULL)
    return;
  if (G_LIKELY (is_small (size)))
    {
      heap->used -= kge_slabs_free (&heap->slabs, block);
      return;
    }
  size = measure (block, size);
  if (is_large (size))
    {
      kge_heap_disown (heap, (gsize *) block - 1, size);
      return;
    }
  uncount (heap, size);
  kge_spans_free (&heap->spans, block, size);
}

void *
kge_heap_try_resize (KgeHeap *heap, void *block, gsize old_size, gsize size)
{
  void *moved;

  if (block == NULL || size > G_MAXSSIZE)
    return kge_heap_try_alloc (heap, size);
  old_size = kge_heap_round (old_size);
  size = kge_heap_round (size);
  if (size == old_size)
    return block;
  if (is_large (size) && is_large (old_size))
    return resize_large (heap, block, old_size, size);
  moved = kge_heap_try_alloc (heap, size);
  if (moved != NULL)
    {
      memcpy (moved, block, MIN (size, old_size));
      kge_heap_free (heap, block, old_size);
    }
  return moved;
}

void *
kge_heap_resize (KgeHeap *heap, void *block, gsize old_size, gsize size)
{
  void *moved;

  while ((moved = kge_heap_try_resize (heap, block, old_size, size)) == NULL)
    if (!spend_reserve (heap))
      g_error ("The system has no memory for %" G_GSIZE_FORMAT " more bytes", size);
  return moved;
}

static gboolean
can_map (gsize size)
{
  /* Aligning a mapping asks for twice its size. */
  gsize probe_size = (gsize) 1 << (63 - __builtin_clzll (size));
  void *probe = kge_pages_map (probe_size, FALSE);

  if (probe != NULL)
    kge_pages_unmap (probe, probe_size);
  return probe != NULL;
}

G_GNUC_NO_INLINE static gboolean
measure_room (KgeHeap *heap, gsize size)
{
  gsize left = heap->brink - MIN (kge_process_memory_taken (&heap->process), heap->brink);

  if (size >= left && size < heap->brink)
    {
      give_back_all (heap);
      left = heap->brink - MIN (kge_process_memory_needed (&heap->process), heap->brink);
    }
  heap->measure_at = 0;
  if (size >= left
      || (heap->reserve == NULL && (heap->reserve = kge_pages_map (RESERVE_SIZE, FALSE)) == NULL)
      || (size >= RESERVE_SIZE / 4 && !can_map (size)))
    return FALSE;
  heap->measure_at = heap->used + MIN (left - size, heap->process.limit) / STEPS_TO_BRINK;
  return TRUE;
}

gboolean
kge_heap_has_room (KgeHeap *heap, gsize size)
{
  if (G_LIKELY (size <= G_MAXINT && (heap->measure_at -= size) > (gssize) heap->used
                && (size < RESERVE_SIZE / 4 || can_map (size))))
    return TRUE;
  return measure_room (heap, size);
}

gboolean
kge_heap_counts_address_space (const KgeHeap *heap)
{
  return heap->process.is_address_space;
}

gboolean
kge_heap_takes_data (KgeHeap *heap)
{
  return heap->used < heap->ceiling && kge_heap_has_room (heap, 0);
}

gsize
kge_heap_used (const KgeHeap *heap)
{
  return heap->used;
}

gsize
kge_heap_held (const KgeHeap *heap)
{
  return heap->used_outside_slabs + heap->spans.backed + heap->retired.size
         + kge_slabs_held (&heap->slabs);
}

gsize
kge_heap_slack (const KgeHeap *heap)
{
  return kge_slabs_held (&heap->slabs) - kge_slabs_trimmable (&heap->slabs) * KGE_PAGE_BYTES
         - (heap->used - heap->used_outside_slabs);
}

void *
kge_heap_gather (KgeHeap *heap, void *block, gsize size)
{
  /* Under AddressSanitizer every small block moves, so that a stale pointer is caught. */
  gboolean is_stray = size <= KGE_LARGEST_SLAB_BLOCK
                      && (CHECKED_BLOCKS || kge_slabs_is_stray (&heap->slabs, block));
  void *moved = is_stray ? alloc_rounded (heap, measure (block, size)) : NULL;

  if (moved == NULL)
    return block;
  memcpy (moved, block, size);
  kge_heap_free (heap, block, size);
  return moved;
}

gboolean
kge_heap_can_trim (const KgeHeap *heap)
{
  return kge_slabs_trimmable (&heap->slabs) > 0 || heap->spans.backed > 0 || heap->retired.size > 0
         || heap->kept_by_malloc > 0;
}

gboolean
kge_heap_trim (KgeHeap *heap, gboolean keeps_spare)
{
  gsize spare = keeps_spare ? SPARE_PAGES : 0;
  gsize pages = kge_slabs_trimmable (&heap->slabs);

  if (heap->retired.size > spare * KGE_PAGE_BYTES + (keeps_spare ? heap->turnover : 0))
    kge_retired_release (&heap->retired, BYTES_PER_TRIM);
  else if (heap->spans.backed > spare * KGE_PAGE_BYTES)
    kge_spans_release (&heap->spans, BYTES_PER_TRIM);
  else if (pages > spare)
    kge_slabs_trim (&heap->slabs, MIN (PAGES_PER_TRIM, pages - spare));
  else if (!keeps_spare && heap->kept_by_malloc > 0)
    {
      heap->kept_by_malloc -= MIN (heap->kept_by_malloc, 2 * BYTES_PER_TRIM);
      kge_process_memory_trim (heap->kept_by_malloc);
    }
  else
    {
      heap->turnover = 0;
      return FALSE;
    }
  return TRUE;
}

KgeRandom *
kge_heap_random (KgeHeap *heap)
{
  return &heap->random;
}
