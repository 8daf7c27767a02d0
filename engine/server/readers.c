#include "server/readers.h"

#define FREED_AT_ONCE 4096

typedef struct
{
  guint32 count;
  guint32 name_length;
  guint64 ids[]; /* The name follows them. */
} Item;

static inline KgeSlice
item_name (const void *data)
{
  const Item *item = data;

  return KGE_SLICE ((const char *) (item->ids + item->count), item->name_length);
}

static gsize
item_size (gsize count, gsize name_length)
{
  return sizeof (Item) + count * sizeof (guint64) + name_length;
}

static void
free_item (void *data, void *heap)
{
  Item *item = data;

  kge_heap_free (heap, item, item_size (item->count, item->name_length));
}

gboolean
kge_readers_add (KgeReaders *readers, KgeSlice name, guint64 client_id)
{
  KgeTable *table = &readers->table;
  Item *old, *item;
  guint64 hash;
  guint count;

  if (table->directory == NULL)
    kge_table_init (table, readers->heap, item_name);
  hash = kge_table_hash (table, name);
  old = kge_table_find (table, hash, name, item_name);
  count = old != NULL ? old->count : 0;
  for (guint i = 0; i < count; i++)
    if (old->ids[i] == client_id)
      return TRUE;

  if (!kge_heap_takes_data (readers->heap)
      || !kge_heap_has_room (readers->heap, item_size (count + 1, name.length)))
    return FALSE;
  item = kge_heap_resize (readers->heap, old, item_size (count, name.length),
                          item_size (count + 1, name.length));
  *item = (Item){ count + 1, name.length };
  item->ids[count] = client_id;
  kge_copy ((char *) (item->ids + item->count), name.data, name.length);
  if (count > 0)
    kge_table_replace (table, hash, old, item);
  else
    kge_table_insert (table, readers->heap, hash, item);
  readers->read_count++;
  return TRUE;
}

void
kge_readers_take (KgeReaders *readers, KgeSlice name, KgeReaderFunc tell, void *user_data)
{
  KgeTable *table = &readers->table;
  guint64 hash;
  Item *item;

  if (table->count == 0)
    return;
  hash = kge_table_hash (table, name);
  if ((item = kge_table_find (table, hash, name, item_name)) == NULL)
    return;
  for (guint i = 0; i < item->count; i++)
    tell (item->ids[i], name, user_data);
  readers->read_count -= item->count;
  kge_table_remove (table, readers->heap, hash, item);
  free_item (item, readers->heap);
}

void
kge_readers_take_random (KgeReaders *readers, KgeReaderFunc tell, void *user_data)
{
  const Item *item = kge_table_random (&readers->table, kge_heap_random (readers->heap));

  kge_readers_take (readers, item_name (item), tell, user_data);
}

void
kge_readers_forget (KgeReaders *readers)
{
  if (readers->table.directory != NULL)
    g_queue_push_tail (&readers->forgotten, g_memdup2 (&readers->table, sizeof readers->table));
  readers->table = (KgeTable){ 0 };
  readers->read_count = 0;
}

gboolean
kge_readers_free_some (KgeReaders *readers)
{
  KgeTable *table = g_queue_peek_head (&readers->forgotten);

  if (table == NULL)
    return FALSE;
  if (kge_table_destroy (table, readers->heap, FREED_AT_ONCE, free_item, readers->heap))
    g_free (g_queue_pop_head (&readers->forgotten));
  return TRUE;
}
