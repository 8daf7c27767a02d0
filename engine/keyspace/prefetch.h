/* Brings what a batch of commands will read into the cache. Each step along the way to the data is
 * one tight loop over the batch: a prefetch holds up the processor until its address is translated,
 * so only prefetches that stand close together wait side by side. */

#pragma once

#include "keyspace/entry.h"

typedef struct KgeLookahead
{
  const char *name;       /* The key among the command's arguments. */
  const KgeSlice *member; /* Or NULL; see KgeCommand.member. */
  guint64 hash;
  guint64 seed;    /* Of the hash. */
  KgeEntry *entry; /* The one that most likely has the key, or NULL. */
  guint64 version; /* Of the table then. Earlier commands may move or free anything. */
} KgeLookahead;

#define KGE_MOST_LOOKAHEADS 64

static inline void
kge_lookahead_init (KgeLookahead *ahead,
                    const KgeTable *table,
                    KgeSlice name,
                    const KgeSlice *member)
{
  *ahead = (KgeLookahead){ name.data,   member, kge_table_hash (table, name),
                           table->seed, NULL,   table->version };
}

void kge_prefetch_batch (KgeLookahead *aheads, guint count, const KgeTable *table);

/* The entry of @name or NULL, and its hash, with as little work as @ahead, which may be NULL, has
 * left to do. */
__attribute__ ((always_inline)) static inline KgeEntry *
kge_lookahead_find (const KgeLookahead *ahead, const KgeTable *table, KgeSlice name, guint64 *hash)
{
  if (G_UNLIKELY (ahead == NULL || ahead->name != name.data || ahead->seed != table->seed))
    *hash = kge_table_hash (table, name);
  else
    {
      *hash = ahead->hash;
      if (G_LIKELY (ahead->entry != NULL && ahead->version == table->version
                    && kge_slice_equal (kge_entry_key (ahead->entry), name)))
        return ahead->entry;
    }
  return kge_table_find (table, *hash, name, kge_entry_key);
}
