/* Brings what a coming command will read into the cache, one step at a time. Only hashes are kept
 * between the steps, since the commands that run meanwhile may move or free anything. */

#pragma once

#include "keyspace/entry.h"

typedef struct
{
  gboolean goes_on; /* There is a further step to take. */
  guint64 hash;
  const KgeSlice *member; /* Or NULL; see KgeCommand.member. */
  guint64 member_hash;
} KgeLookahead;

/* The steps, in order. kge_table_prefetch() comes before them. */
static inline void
kge_prefetch_entry (KgeLookahead *ahead, const KgeTable *table)
{
  ahead->goes_on = ahead->goes_on && kge_table_prefetch_item (table, ahead->hash) != NULL;
}

static inline void
kge_prefetch_value (KgeLookahead *ahead, const KgeTable *table)
{
  const KgeEntry *entry = ahead->goes_on ? kge_table_guess (table, ahead->hash) : NULL;

  ahead->goes_on = entry != NULL && !kge_entry_is_inline (entry);
  if (ahead->goes_on)
    kge_prefetch (kge_entry_value (entry));
}

void kge_prefetch_contents (KgeLookahead *ahead, const KgeTable *table);
void kge_prefetch_member (KgeLookahead *ahead, const KgeTable *table);
