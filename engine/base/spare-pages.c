#include "base/spare-pages.h"

#include "base/pages.h"

/* The default of 8 MiB would count against a cap on address space. */
#define STACK_SIZE (256 << 10)

/* Where the two threads share a core, waiting a little is what lets the other one run. */
#define LONGEST_WAIT_MICROSECONDS 3000
#define POLL_MICROSECONDS 200

static void
touch_pages (void *data)
{
  KgeSparePages *spare = data;
  gsize step = kge_pages_size ();

  for (gsize offset = 0; offset < spare->size; offset += step)
    ((volatile char *) spare->start)[offset] = 0;
  g_atomic_int_set (&spare->is_backed, TRUE);
}

static void
prepare (KgeSparePages *spare, gsize size)
{
  const uv_thread_options_t options = { UV_THREAD_HAS_STACK_SIZE, STACK_SIZE };

  *spare = (KgeSparePages){ kge_pages_map (size, TRUE), size };
  if (spare->start != NULL
      && uv_thread_create_ex (&spare->thread, &options, touch_pages, spare) < 0)
    kge_pages_unmap (g_steal_pointer (&spare->start), size);
}

static void *
finish (KgeSparePages *spare)
{
  if (spare->start != NULL)
    uv_thread_join (&spare->thread);
  return g_steal_pointer (&spare->start);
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
kge_spare_pages_take (KgeSparePages *spare, gsize size)
{
  void *start;

  if (spare->start != NULL && !becomes_backed (spare))
    return NULL;
  start = finish (spare);
  prepare (spare, size);
  return start;
}

void
kge_spare_pages_drop (KgeSparePages *spare)
{
  if (spare->start != NULL)
    kge_pages_unmap (finish (spare), spare->size);
}
