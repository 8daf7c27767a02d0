/* Which clients have read which names, for client-side caching. A million names are usual, so the
 * table grows and is freed in small steps, and is kept on the instance's heap. */

#pragma once

#include "base/table.h"

/* All zeroes, with a heap, is empty. */
typedef struct
{
  KgeHeap *heap;
  KgeTable table;
  gsize read_count; /* The pairs of a name and a client. */
  GQueue forgotten; /* Of tables that are yet to be freed. */
} KgeReaders;

typedef void (*KgeReaderFunc) (guint64 client_id, KgeSlice name, void *user_data);

/* Returns FALSE if there is no memory for it. */
gboolean kge_readers_add (KgeReaders *readers, KgeSlice name, guint64 client_id);

/* These two forget a name, having passed each of its readers to @tell. The second needs a name to
 * be there. */
void kge_readers_take (KgeReaders *readers, KgeSlice name, KgeReaderFunc tell, void *user_data);
void kge_readers_take_random (KgeReaders *readers, KgeReaderFunc tell, void *user_data);

/* Forgets all names at once, and leaves their memory to kge_readers_free_some(). */
void kge_readers_forget (KgeReaders *readers);

/* Returns FALSE if there was nothing to free. */
gboolean kge_readers_free_some (KgeReaders *readers);
