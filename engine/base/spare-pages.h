/* A range of large pages that another thread brings in before it is needed. The first touch of one
 * can take many milliseconds, while the system compacts memory or a hypervisor backs it. */

#pragma once

#include <glib.h>

/* NULL is none. Opaque, since uv.h would bring the names of windows.h into all of the engine. */
typedef struct KgeSparePages KgeSparePages;

/* Returns @size bytes as from kge_pages_map(), wholly backed, or NULL if none are ready within a
 * few milliseconds. Either way the next are got ready. @size is the same in every call. */
void *kge_spare_pages_take (KgeSparePages **spare, gsize size);

void kge_spare_pages_drop (KgeSparePages **spare);
