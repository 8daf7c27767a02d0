#include "base/retired.h"

#include "base/pages.h"

/* malloc may release a block's pages as it takes it, which is quick up to about this size. */
#define QUICKLY_FREED ((gsize) 4 << 20)

/* Filling a new page takes at least as long as releasing this many. */
#define FILLING_COST 4

/* It takes the start of the block. */
struct KgeRetiredBlock
{
  KgeRetiredBlock *earlier;
  gsize size; /* What lies beyond this has been released. */
};

void
kge_retired_add (KgeRetired *retired, void *block, gsize size)
{
  *(KgeRetiredBlock *) block = (KgeRetiredBlock){ retired->latest, size };
  retired->latest = block;
  retired->size += size;
}

static gsize
free_latest (KgeRetired *retired)
{
  g_autofree KgeRetiredBlock *block = retired->latest;

  retired->latest = block->earlier;
  retired->size -= block->size;
  return block->size;
}

/* Releases the whole pages among the latest block's last @most bytes, and frees it if those were
 * all. Returns about how many bytes have gone. */
static gsize
release_latest (KgeRetired *retired, gsize most)
{
  KgeRetiredBlock *block = retired->latest;
  guintptr page = kge_pages_size ();
  gboolean is_all = most >= block->size - sizeof *block;
  guintptr end = (guintptr) block + block->size;
  guintptr first = ((is_all ? (guintptr) (block + 1) : end - most) + page - 1) & ~(page - 1);

  if (first < (end & ~(page - 1)))
    kge_pages_discard ((void *) first, (end & ~(page - 1)) - first);
  if (is_all)
    return free_latest (retired);
  if (first < end)
    {
      block->size -= end - first;
      retired->size -= end - first;
    }
  return most;
}

void
kge_retired_recycle (KgeRetired *retired, gsize size)
{
  for (gsize freed = 0; freed < size && retired->latest != NULL;)
    freed += retired->latest->size / FILLING_COST <= MAX (size, QUICKLY_FREED / FILLING_COST)
                 ? free_latest (retired)
                 : release_latest (retired, size);
}

void
kge_retired_release (KgeRetired *retired, gsize most)
{
  for (gsize freed = 0; freed < most && retired->latest != NULL;)
    freed += release_latest (retired, most);
}
