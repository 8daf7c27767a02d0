#include "kg-bulky.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

#define BULKY_SIZE (16 * 1024 * 1024)

/* A multiple of every size of page. */
#define RETURNED_UNIT ((guintptr) 64 * 1024)

typedef struct
{
  GDestroyNotify func;
  gpointer data;
  gsize n_returned;
} Disposal;

static void
dispose (const Disposal *self)
{
#ifdef __linux__
  guintptr skipped = -(guintptr) self->data % RETURNED_UNIT;

  /* glibc keeps freed blocks of up to 32 MB for others that fit, but each array of a growing index
   * is longer than the last. */
  if (self->n_returned >= skipped + RETURNED_UNIT)
    madvise ((char *) self->data + skipped,
             (self->n_returned - skipped) / RETURNED_UNIT * RETURNED_UNIT, MADV_DONTNEED);
#endif
  self->func (self->data);
}

static gpointer
disposal_thread (gpointer disposal)
{
  dispose (disposal);
  g_free (disposal);
  return NULL;
}

static void
start_disposal (Disposal disposal, gsize size)
{
  if (size < BULKY_SIZE)
    dispose (&disposal);
  else
    g_thread_unref (
        g_thread_new ("kg-free", disposal_thread, g_memdup2 (&disposal, sizeof disposal)));
}

void
kg_free_bulky (GDestroyNotify func, gpointer data, gsize size)
{
  start_disposal ((Disposal){ func, data, 0 }, size);
}

void
kg_free_bulky_block (gpointer block, gsize size)
{
  start_disposal ((Disposal){ g_free, block, size }, size);
}
