/* Memory straight from the system. */

#pragma once

#include <glib.h>

/* @size is a power of two, and the result is aligned to it. Returns NULL if there is none. With
 * @huge the system is asked for large pages, which make random access markedly cheaper. */
void *kge_pages_map (gsize size, gboolean huge);
void kge_pages_unmap (void *start, gsize size);

/* Asks for large pages from now on, or for none. */
void kge_pages_prefer_huge (void *start, gsize size, gboolean huge);

gsize kge_pages_size (void);

/* The range is of whole pages. It stays usable, but its contents and the memory behind it are given
 * up. */
void kge_pages_discard (void *start, gsize size);
