#include "keyspace/prefetch.h"

#define CACHE_LINE 64
#define MOST_HOT_BYTES 512

static void
prefetch_bytes (const void *start, gsize size)
{
  for (gsize offset = CACHE_LINE; offset < MIN (size, MOST_HOT_BYTES) + CACHE_LINE;
       offset += CACHE_LINE)
    kge_prefetch ((const char *) start + offset);
}

static const KgeTable *
find_members (const KgeLookahead *ahead, const KgeEntry *entry)
{
  const KgeTypeInfo *type = entry != NULL ? kge_type_info (entry->type) : NULL;

  if (ahead->member == NULL || type == NULL || type->members == NULL)
    return NULL;
  return type->members (kge_entry_value (entry));
}

void
kge_prefetch_contents (KgeLookahead *ahead, const KgeTable *table)
{
  const KgeEntry *entry = kge_lookahead_entry (ahead, table);
  const KgeTable *members = find_members (ahead, entry);
  const KgeTypeInfo *type;

  ahead->goes_on = members != NULL;
  if (members != NULL)
    kge_table_prefetch (members, ahead->member_hash = kge_table_hash (members, *ahead->member));
  else if (entry == NULL || kge_entry_is_inline (entry))
    return;
  else if ((type = kge_type_info (entry->type)) == NULL)
    prefetch_bytes (kge_entry_value (entry), kge_entry_string (entry).length);
  else if (type->hot_size != NULL)
    prefetch_bytes (kge_entry_value (entry), type->hot_size (kge_entry_value (entry)));
}

void
kge_prefetch_member (KgeLookahead *ahead, const KgeTable *table)
{
  const KgeTable *members = find_members (ahead, kge_lookahead_entry (ahead, table));

  if (members != NULL)
    kge_table_prefetch_item (members, ahead->member_hash);
}
