/* Key names packed into shared blocks, and an array of pointers to them: 12 bytes a key beside its
 * text, and no object. Lists made from other lists share their blocks. Once a list is filled and
 * sorted nobody changes it, so any thread may read it. */

#pragma once

#include "kg-key-filter.h"

typedef struct
{
  const KgKeyName **names;
  guint length;

  /* Private. */
  guint capacity;
  GHashTable *blocks;
  char *free_space;
  gsize n_free;
  guint8 *reaches; /* Optional: that of `mark` in each name, or 255 for any more. */
  char mark;
} KgKeyList;

KgKeyList *kg_key_list_new (void);
KgKeyList *kg_key_list_ref (KgKeyList *self);
void kg_key_list_unref (KgKeyList *self);

/* @data is a key's own bytes. */
void kg_key_list_add (KgKeyList *self, const void *data, gsize size);
void kg_key_list_add_bytes (KgKeyList *self, GBytes *key);

/* An empty list that may be given the names of @source. */
KgKeyList *kg_key_list_new_sharing (KgKeyList *source);
void kg_key_list_reserve (KgKeyList *self, guint count);
void kg_key_list_add_shared (KgKeyList *self, const KgKeyName *const *names, guint count);

/* Puts the names in natural order and drops repeats. The functions below need sorted lists. */
void kg_key_list_sort (KgKeyList *self);

KgKeyList *kg_key_list_union (KgKeyList *self, KgKeyList *added);
KgKeyList *kg_key_list_difference (KgKeyList *self, KgKeyList *removed);

/* It notes where @mark last stands in each match, for the function below. */
KgKeyList *kg_key_list_filter (KgKeyList *self, const KgKeyFilter *filter, char mark);

/* How many names in a row, from @first up to @end, are known to have no @mark from @offset on. It
 * reads none of them, which would take as long as the filtering did. */
guint
kg_key_list_count_unmarked (const KgKeyList *self, guint first, guint end, char mark, gsize offset);

/* Sets @index (optional) to where @name is, or would be. */
gboolean kg_key_list_find (const KgKeyList *self, const KgKeyName *name, guint *index);
gboolean kg_key_list_find_bytes (const KgKeyList *self, GBytes *key, guint *index);

/* Neighbours in a sorted list lie far apart in memory, so a walk asks for them ahead of time: first
 * for a name's start, and once that has come, for as much more as the name needs. */
static inline void
kg_key_list_prefetch (const KgKeyList *self, guint index)
{
  if (index + 24 < self->length)
    {
      const KgKeyName *nearer = self->names[index + 12];

      __builtin_prefetch (self->names[index + 24]);
      for (int at = (int) MIN (nearer->length, 256) - 1; at >= 0; at -= 64)
        __builtin_prefetch (nearer->text + at);

      /* GCC drops a function that does nothing but prefetch. */
      __asm__ volatile("");
    }
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgKeyList, kg_key_list_unref)
