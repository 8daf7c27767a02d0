#include "base/process-memory.h"

#include <uv.h>

#ifdef __linux__
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

KgeProcessMemory
kge_process_memory_find (void)
{
  guint64 constraint = uv_get_constrained_memory ();
  guint64 limit = MIN (uv_get_total_memory (), constraint > 0 ? constraint : G_MAXSIZE);

#ifdef __linux__
  struct rlimit space;

  if (getrlimit (RLIMIT_AS, &space) == 0 && space.rlim_cur <= limit)
    return (KgeProcessMemory){ space.rlim_cur, TRUE };
#endif
  return (KgeProcessMemory){ limit };
}

gsize
kge_process_memory_taken (const KgeProcessMemory *memory)
{
  size_t resident = 0;

#ifdef __linux__
  g_autofree char *pages = NULL;

  if (memory->is_address_space && g_file_get_contents ("/proc/self/statm", &pages, NULL, NULL))
    return g_ascii_strtoull (pages, NULL, 10) * sysconf (_SC_PAGESIZE);
#endif
  uv_resident_set_memory (&resident);
  return resident;
}

void
kge_process_memory_trim (gsize keep)
{
#ifdef __GLIBC__
  malloc_trim (keep);
#endif
}

gsize
kge_process_memory_needed (const KgeProcessMemory *memory)
{
  gsize reusable = 0;
  gsize taken;

  kge_process_memory_trim (0);
#ifdef __GLIBC__
  /* Trimmed pages are no longer resident, but stay mapped. */
  reusable = memory->is_address_space ? mallinfo2 ().fordblks : 0;
#endif
  taken = kge_process_memory_taken (memory);
  return taken - MIN (reusable, taken);
}
