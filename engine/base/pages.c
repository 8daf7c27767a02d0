#include "base/pages.h"

#ifdef G_OS_WIN32

#include <windows.h>

#define MAP_ATTEMPTS 16

void *
kge_pages_map (gsize size, gboolean huge)
{
  /* Windows cannot release part of a reservation, so an aligned place is found and then asked for
   * again; another thread may take it in between. */
  for (int attempt = 0; attempt < MAP_ATTEMPTS; attempt++)
    {
      char *range = VirtualAlloc (NULL, 2 * size, MEM_RESERVE, PAGE_NOACCESS);
      char *start;

      if (range == NULL)
        return NULL;
      start = range + (-(guintptr) range & (size - 1));
      VirtualFree (range, 0, MEM_RELEASE);
      if (VirtualAlloc (start, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE) != NULL)
        return start;
    }
  return NULL;
}

void
kge_pages_unmap (void *start, gsize size)
{
  VirtualFree (start, 0, MEM_RELEASE);
}

void
kge_pages_discard (void *start, gsize size)
{
  VirtualAlloc (start, size, MEM_RESET, PAGE_READWRITE);
}

#else

#include <sys/mman.h>

void *
kge_pages_map (gsize size, gboolean huge)
{
  char *range = mmap (NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  gsize before;

  if (range == MAP_FAILED)
    return NULL;
  before = -(guintptr) range & (size - 1);
  if (before > 0)
    munmap (range, before);
  munmap (range + before + size, size - before);
#ifdef MADV_HUGEPAGE
  madvise (range + before, size, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
#endif
  return range + before;
}

void
kge_pages_unmap (void *start, gsize size)
{
  munmap (start, size);
}

void
kge_pages_discard (void *start, gsize size)
{
  madvise (start, size, MADV_DONTNEED);
}

#endif
