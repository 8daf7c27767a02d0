/* How much memory the process may have, and has. Most systems grant more than there is, and later
 * kill the process that uses it, so a failed allocation is no warning to rely on. */

#pragma once

#include <glib.h>

typedef struct
{
  gsize limit;
  gboolean is_address_space; /* The limit counts what is mapped, and not what is resident. */
} KgeProcessMemory;

/* The least of the machine's memory, a container's limit and `ulimit -v`. */
KgeProcessMemory kge_process_memory_find (void);

/* What now counts against the limit. It takes several microseconds. */
gsize kge_process_memory_taken (const KgeProcessMemory *memory);

/* Has malloc() give back the pages of its free blocks, except @keep bytes at the end of its heap.
 */
void kge_process_memory_trim (gsize keep);

/* What is taken, without what malloc() keeps of freed blocks. It can take milliseconds. */
gsize kge_process_memory_needed (const KgeProcessMemory *memory);
