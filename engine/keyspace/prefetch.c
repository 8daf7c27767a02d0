#include "keyspace/prefetch.h"

#define CACHE_LINE 64
#define MOST_HOT_BYTES 512

typedef struct
{
  const KgeTable *table;
  guint64 hash;
} Member;

static void
prefetch_bytes (const void *start, gsize size)
{
  for (gsize offset = CACHE_LINE; offset < MIN (size, MOST_HOT_BYTES) + CACHE_LINE;
       offset += CACHE_LINE)
    kge_prefetch ((const char *) start + offset);
}

/* Returns whether the command's member lies in a table, which is a further way to go. */
static gboolean
prefetch_contents (const KgeLookahead *ahead, Member *member)
{
  const KgeTypeInfo *type = kge_type_info (ahead->entry->type);
  const void *value = kge_entry_value (ahead->entry);

  if (type == NULL)
    prefetch_bytes (value, kge_entry_string (ahead->entry).length);
  else if (ahead->member != NULL && type->members != NULL
           && (member->table = type->members (value)) != NULL)
    {
      member->hash = kge_table_hash (member->table, *ahead->member);
      return TRUE;
    }
  else if (type->hot_size != NULL)
    prefetch_bytes (value, type->hot_size (value));
  return FALSE;
}

static void
prefetch_entries (KgeLookahead *aheads, guint count, const KgeTable *table)
{
  for (guint i = 0; i < count; i++)
    kge_table_prefetch (table, aheads[i].hash);
  for (guint i = 0; i < count; i++)
    aheads[i].entry = kge_table_guess (table, aheads[i].hash);
  for (guint i = 0; i < count; i++)
    kge_table_prefetch_guess (aheads[i].entry);
}

void
kge_prefetch_batch (KgeLookahead *aheads, guint count, const KgeTable *table)
{
  const KgeLookahead *holders[KGE_MOST_LOOKAHEADS];
  Member members[KGE_MOST_LOOKAHEADS];
  guint holder_count = 0, member_count = 0;

  prefetch_entries (aheads, count, table);
  for (guint i = 0; i < count; i++)
    if (aheads[i].entry != NULL && !kge_entry_is_inline (aheads[i].entry))
      {
        kge_prefetch (kge_entry_value (aheads[i].entry));
        holders[holder_count++] = &aheads[i];
      }
  for (guint i = 0; i < holder_count; i++)
    member_count += prefetch_contents (holders[i], &members[member_count]);
  for (guint i = 0; i < member_count; i++)
    kge_table_prefetch (members[i].table, members[i].hash);
  for (guint i = 0; i < member_count; i++)
    kge_table_prefetch_guess (kge_table_guess (members[i].table, members[i].hash));
}
