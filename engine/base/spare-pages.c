#include "base/spare-pages.h"

#include "base/pages.h"

#include <uv.h>

/* The default of 8 MiB would count against a cap on address space. */
#define STACK_SIZE (256 << 10)

/* Where the two threads share a core, waiting a little is what lets the other one run. */
#define LONGEST_WAIT_MICROSECONDS 3000
#define POLL_MICROSECONDS 200

struct KgeSparePages
{
  char *start;
  gsize size;
  uv_thread_t thread;
  int is_backed;
};

static void
touch_pages (void *data)
{
  KgeSparePages *spare = data;
  gsize step = kge_pages_size ();

  for (gsize offset = 0; offset < spare->size; offset += step)
    ((volatile char *) spare->start)[offset] = 0;
  g_atomic_int_set (&spare->is_backed, TRUE);
}

static KgeSparePages *
prepare (gsize size)
{
  const uv_thread_options_t options = { UV_THREAD_HAS_STACK_SIZE, STACK_SIZE };
  g_autofree KgeSparePages *spare = g_new (KgeSparePages, 1);

  *spare = (KgeSparePages){ kge_pages_map (size, TRUE), size };
  if (spare->start == NULL)
    return NULL;
  if (uv_thread_create_ex (&spare->thread, &options, touch_pages, spare) == 0)
    return g_steal_pointer (&spare);
  kge_pages_unmap (spare->start, size);
  return NULL;
}

/* Frees @spare, and returns its pages. */
static void *
finish (KgeSparePages *spare)
{
  void *start = spare->start;

  uv_thread_join (&spare->thread);
  g_free (spare);
  return start;
}

static gboolean
becomes_backed (KgeSparePages *spare)
{
  gint64 deadline = g_get_monotonic_time () + LONGEST_WAIT_MICROSECONDS;

  while (!g_atomic_int_get (&spare->is_backed) && g_get_monotonic_time () < deadline)
    g_usleep (POLL_MICROSECONDS);
  return g_atomic_int_get (&spare->is_backed);
}

void *
kge_spare_pages_take (KgeSparePages **spare, gsize size)
{
  void *start;

  if (*spare != NULL && !becomes_backed (*spare))
    return NULL;
  start = *spare != NULL ? finish (*spare) : NULL;
  *spare = prepare (size);
  return start;
}

void
kge_spare_pages_drop (KgeSparePages **spare)
{
  if (*spare != NULL)
    {
      gsize size = (*spare)->size;

      kge_pages_unmap (finish (g_steal_pointer (spare)), size);
    }
}
