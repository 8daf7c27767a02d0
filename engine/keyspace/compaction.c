#include "keyspace/compaction.h"

#include "server/server.h"

#define SLICE_ENTRIES 4096

/* A pass reads every entry, so it waits for this share of the data's size to be gained. */
#define IDLE_SHARE 64
#define BUSY_SHARE 4
#define LEAST_GAIN ((gsize) 512 << 10)

static void
gather_value (KgeHeap *heap, const KgeEntry *entry)
{
  void **value = kge_entry_pointer (entry);

  if (entry->type == KGE_TYPE_STRING)
    *value = kge_heap_gather (heap, *value, sizeof (KgeBlob) + ((KgeBlob *) *value)->capacity);
  else if (kge_type_info (entry->type)->gather != NULL)
    *value = kge_type_info (entry->type)->gather (heap, *value);
}

static void *
gather_entry (KgeHeap *heap, void *entry)
{
  if (!kge_entry_is_inline (entry))
    gather_value (heap, entry);
  return kge_heap_gather (heap, entry, kge_entry_size (entry));
}

void
kge_compaction_consider (KgeCompaction *compaction, KgeServer *server, gboolean is_idle)
{
  gsize slack = kge_heap_slack (server->heap);
  gsize gain = kge_heap_used (server->heap) / (is_idle ? IDLE_SHARE : BUSY_SHARE);

  compaction->lasting_slack = MIN (compaction->lasting_slack, slack);
  compaction->is_running |= slack - compaction->lasting_slack > MAX (gain, LEAST_GAIN);
}

void
kge_compaction_step (KgeCompaction *compaction, KgeServer *server)
{
  for (gsize work = 0; work < SLICE_ENTRIES && compaction->is_running; work++)
    {
      work += kge_table_gather_segment (&server->dbs[compaction->db].store->table, server->heap,
                                        &compaction->cursor, gather_entry);
      if (compaction->cursor == 0 && ++compaction->db == server->config->databases)
        *compaction = (KgeCompaction){ .lasting_slack = kge_heap_slack (server->heap) };
    }
}
