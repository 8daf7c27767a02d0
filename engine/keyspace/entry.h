/* A key with its value, in one block:
 *
 *   header (8) | deadline (8, optional) | pointer (8, unless inline) | key | inline string
 *
 * A string of up to 254 bytes is inline. A longer one is a KgeBlob behind the pointer, as is every
 * collection. Entries are changed through the key API (keyspace/key.h) alone. */

#pragma once

#include "types/type.h"

#define KGE_MAX_KEY_LENGTH ((1 << 29) - 1)
#define KGE_NOT_INLINE 255
#define KGE_ACCESS_BITS 21

typedef struct
{
  guint64 inline_length : 8; /* Or KGE_NOT_INLINE. */
  guint64 type : 3;
  guint64 has_deadline : 1;
  guint64 has_field_deadlines : 1;
  guint64 epoch : 1; /* Differs from the server's while a running snapshot lacks this entry. */
  guint64 access : KGE_ACCESS_BITS; /* See keyspace/access.h. */
  guint64 key_length : 29;
  gint64 words[];
} KgeEntry;

typedef struct
{
  gsize length;
  gsize capacity;
  char data[];
} KgeBlob;

static inline gboolean
kge_entry_is_inline (const KgeEntry *entry)
{
  return entry->inline_length != KGE_NOT_INLINE;
}

/* Unix time in milliseconds, or KGE_NEVER. The key lives until that millisecond has passed. */
static inline gint64
kge_entry_deadline (const KgeEntry *entry)
{
  return entry->has_deadline ? entry->words[0] : KGE_NEVER;
}

static inline void **
kge_entry_pointer (const KgeEntry *entry)
{
  return (void **) &entry->words[entry->has_deadline];
}

static inline void *
kge_entry_value (const KgeEntry *entry)
{
  return *kge_entry_pointer (entry);
}

/* Takes a KgeEntry; it is the keyspace table's KgeKeyOf. */
static inline KgeSlice
kge_entry_key (const void *item)
{
  const KgeEntry *entry = item;

  return KGE_SLICE (&entry->words[entry->has_deadline + !kge_entry_is_inline (entry)],
                    entry->key_length);
}

static inline KgeSlice
kge_entry_string (const KgeEntry *entry)
{
  const KgeBlob *blob;

  if (G_LIKELY (kge_entry_is_inline (entry)))
    return KGE_SLICE (kge_entry_key (entry).data + entry->key_length, entry->inline_length);
  blob = kge_entry_value (entry);
  return KGE_SLICE (blob->data, blob->length);
}

static inline gsize
kge_entry_size_for (gsize key_length, gsize inline_length, gboolean has_deadline)
{
  return sizeof (KgeEntry) + (has_deadline ? sizeof (gint64) : 0) + key_length
         + (inline_length == KGE_NOT_INLINE ? sizeof (gint64) : inline_length);
}

static inline gsize
kge_entry_size (const KgeEntry *entry)
{
  return kge_entry_size_for (entry->key_length, entry->inline_length, entry->has_deadline);
}

/* An entry with its key and deadline. Its string, or its pointer, is for the caller to fill in. */
KgeEntry *kge_entry_new (KgeHeap *heap, KgeSlice key, gsize inline_length, gint64 deadline);

/* Makes room for @capacity bytes in @blob, which may be NULL. Returns NULL if memory is short. */
KgeBlob *kge_blob_try_resize (KgeHeap *heap, KgeBlob *blob, gsize capacity);
KgeBlob *kge_blob_new (KgeHeap *heap, KgeSlice string);

/* The bytes of the entry and its value; see KgeTypeInfo for @samples. */
gsize kge_entry_memory (const KgeEntry *entry, gsize samples);

/* The earliest of the key's deadline and its fields'. */
gint64 kge_entry_next_deadline (const KgeEntry *entry);
