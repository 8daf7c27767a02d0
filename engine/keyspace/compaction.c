#include "keyspace/compaction.h"

#include "server/server.h"

#define SLICE_WORK 4096

/* A pass reads all the data, so it waits for this share of its size to be gained. */
#define IDLE_SHARE 64
#define BUSY_SHARE 4
#define LEAST_GAIN ((gsize) 512 << 10)

/* Clients may change or delete the key meanwhile, so it is looked up again for each slice. */
typedef struct
{
  int db;
  KgeType type;
  guint64 cursor;
  gsize length;
  char name[];
} Postponed;

/* Returns whether the last part was reached within the slice. */
static gboolean
gather_value (KgeGathering *gathering, const KgeEntry *entry, guint64 *cursor)
{
  void **value = kge_entry_pointer (entry);

  while (gathering->work < SLICE_WORK)
    {
      if (entry->type == KGE_TYPE_STRING)
        *value = kge_gather (gathering, *value, sizeof (KgeBlob) + ((KgeBlob *) *value)->capacity);
      else
        *value = kge_type_info (entry->type)->gather (gathering, *value, cursor);
      if (*cursor == 0)
        return TRUE;
    }
  return FALSE;
}

static void
postpone (KgeCompaction *compaction, const KgeEntry *entry, guint64 cursor)
{
  KgeSlice name = kge_entry_key (entry);
  Postponed *postponed = g_try_malloc (sizeof *postponed + name.length);

  if (postponed == NULL)
    return;
  *postponed = (Postponed){ compaction->db, entry->type, cursor, name.length };
  kge_copy (postponed->name, name.data, name.length);
  g_queue_push_tail (&compaction->postponed, postponed);
}

static void *
gather_entry (KgeGathering *gathering, void *entry, void *compaction)
{
  guint64 cursor = 0;

  if (!kge_entry_is_inline (entry) && !gather_value (gathering, entry, &cursor))
    postpone (compaction, entry, cursor);
  return kge_gather (gathering, entry, kge_entry_size (entry));
}

/* Returns whether nothing is left to do for it. */
static gboolean
resume (KgeGathering *gathering, KgeServer *server, Postponed *postponed)
{
  const KgeTable *table = &server->dbs[postponed->db].store->table;
  KgeSlice name = KGE_SLICE (postponed->name, postponed->length);
  const KgeEntry *entry = kge_table_find (table, kge_table_hash (table, name), name, kge_entry_key);

  return entry == NULL || entry->type != postponed->type || kge_entry_is_inline (entry)
         || gather_value (gathering, entry, &postponed->cursor);
}

static void
walk_segment (KgeCompaction *compaction, KgeGathering *gathering, KgeServer *server)
{
  kge_table_gather_segment (&server->dbs[compaction->db].store->table, gathering,
                            &compaction->cursor, gather_entry, compaction);
  compaction->has_walked = compaction->cursor == 0 && ++compaction->db == server->config->databases;
}

/* What was deleted behind the pass's back is left for another to gather. */
static void
end_pass (KgeCompaction *compaction, const KgeHeap *heap)
{
  gsize deleted = compaction->most_used - kge_heap_used (heap);
  gsize slack = kge_heap_slack (heap);

  *compaction = (KgeCompaction){ .lasting_slack = slack - MIN (slack, deleted) };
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
  KgeGathering gathering = { server->heap };
  GQueue *postponed = &compaction->postponed;

  compaction->most_used = MAX (compaction->most_used, kge_heap_used (server->heap));
  while (gathering.work < SLICE_WORK && compaction->is_running)
    if (postponed->length == 0 && compaction->has_walked)
      end_pass (compaction, server->heap);
    else if (postponed->length == 0)
      walk_segment (compaction, &gathering, server);
    else if (resume (&gathering, server, g_queue_peek_head (postponed)))
      g_free (g_queue_pop_head (postponed));
}

void
kge_compaction_clear (KgeCompaction *compaction)
{
  g_queue_clear_full (&compaction->postponed, g_free);
}
