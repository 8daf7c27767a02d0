/* Brings what a coming command will read into the cache, one step at a time. The commands that run
 * between the steps may move or free anything, so an entry is trusted only under the version of the
 * table that it was found in. */

#pragma once

#include "keyspace/entry.h"

typedef struct KgeLookahead
{
  const char *name; /* The key among the command's arguments. */
  guint64 seed;     /* Of the hash. */
  guint64 hash;
  KgeEntry *entry; /* The one that most likely has the key, or NULL. */
  guint64 version;
  const KgeSlice *member; /* Or NULL; see KgeCommand.member. */
  guint64 member_hash;
  gboolean goes_on; /* There is a further step to take. */
} KgeLookahead;

/* The steps, in order; each is taken only while `goes_on` holds. */
static inline void
kge_prefetch_slots (KgeLookahead *ahead, const KgeTable *table, KgeSlice name)
{
  ahead->name = name.data;
  ahead->seed = table->seed;
  ahead->hash = kge_table_hash (table, name);
  ahead->goes_on = TRUE;
  kge_table_prefetch (table, ahead->hash);
}

static inline void
kge_prefetch_entry (KgeLookahead *ahead, const KgeTable *table)
{
  ahead->entry = kge_table_prefetch_item (table, ahead->hash);
  ahead->version = table->version;
  ahead->goes_on = ahead->entry != NULL;
}

static inline const KgeEntry *
kge_lookahead_entry (KgeLookahead *ahead, const KgeTable *table)
{
  if (G_UNLIKELY (ahead->version != table->version))
    {
      ahead->entry = kge_table_guess (table, ahead->hash);
      ahead->version = table->version;
    }
  return ahead->entry;
}

static inline void
kge_prefetch_value (KgeLookahead *ahead, const KgeTable *table)
{
  const KgeEntry *entry = kge_lookahead_entry (ahead, table);

  ahead->goes_on = entry != NULL && !kge_entry_is_inline (entry);
  if (ahead->goes_on)
    kge_prefetch (kge_entry_value (entry));
}

void kge_prefetch_contents (KgeLookahead *ahead, const KgeTable *table);
void kge_prefetch_member (KgeLookahead *ahead, const KgeTable *table);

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
