/* A key with its value, in one block:
 *
 *   header (6) | deadline (8, optional) | key | string                      if it is inline
 *   header (8) | deadline (8, optional) | pointer (8) | key                 otherwise
 *
 * A string of up to 254 bytes is inline, unless its key is very long. Another is a KgeBlob behind
 * the pointer, as is every collection. An inline entry is a loose block (see base/heap.h).
 *
 * Entries are changed through the key API (keyspace/key.h) alone. */

#pragma once

#include "keyspace/blob.h"
#include "types/type.h"

#define KGE_MAX_KEY_LENGTH ((1 << 29) - 1)
#define KGE_NOT_INLINE 255
#define KGE_ACCESS_BITS 21
#define KGE_SHORT_KEY_BITS 13

#pragma pack(push, 2)
typedef struct
{
  guint32 inline_length : 8; /* Or KGE_NOT_INLINE. */
  guint32 type : 3;
  guint32 access : KGE_ACCESS_BITS; /* See keyspace/access.h. */
  guint16 has_deadline : 1;
  guint16 has_field_deadlines : 1;
  guint16 epoch : 1; /* Differs from the server's while a running snapshot lacks this entry. */
  guint16 key_length_low : KGE_SHORT_KEY_BITS;
  guint16 key_length_high; /* An inline entry has none. */
} KgeEntry;
#pragma pack(pop)

static inline gboolean
kge_entry_is_inline (const KgeEntry *entry)
{
  return entry->inline_length != KGE_NOT_INLINE;
}

static inline gboolean
kge_entry_can_be_inline (gsize key_length, gsize string_length)
{
  return string_length < KGE_NOT_INLINE && key_length >> KGE_SHORT_KEY_BITS == 0;
}

static inline gsize
kge_entry_header_size (gboolean is_inline)
{
  return is_inline ? offsetof (KgeEntry, key_length_high) : sizeof (KgeEntry);
}

static inline char *
kge_entry_body (const KgeEntry *entry)
{
  return (char *) entry + kge_entry_header_size (kge_entry_is_inline (entry));
}

/* Unix time in milliseconds, or KGE_NEVER. The key lives until that millisecond has passed. */
static inline gint64
kge_entry_deadline (const KgeEntry *entry)
{
  return entry->has_deadline ? (gint64) kge_load_64 (kge_entry_body (entry)) : KGE_NEVER;
}

/* It must have one already. */
static inline void
kge_entry_move_deadline (KgeEntry *entry, gint64 deadline)
{
  memcpy (kge_entry_body (entry), &deadline, sizeof deadline);
}

static inline void **
kge_entry_pointer (const KgeEntry *entry)
{
  return (void **) (entry + 1) + entry->has_deadline;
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

  if (kge_entry_is_inline (entry))
    return KGE_SLICE (kge_entry_body (entry) + entry->has_deadline * sizeof (gint64),
                      entry->key_length_low);
  return KGE_SLICE (kge_entry_pointer (entry) + 1,
                    (gsize) entry->key_length_high << KGE_SHORT_KEY_BITS | entry->key_length_low);
}

static inline KgeSlice
kge_entry_string (const KgeEntry *entry)
{
  if (G_LIKELY (kge_entry_is_inline (entry)))
    return KGE_SLICE (kge_entry_key (entry).data + entry->key_length_low, entry->inline_length);
  return kge_blob_string (kge_entry_value (entry));
}

static inline gsize
kge_entry_size_for (gsize key_length, gsize inline_length, gboolean has_deadline)
{
  return kge_entry_header_size (inline_length != KGE_NOT_INLINE)
         + (has_deadline ? sizeof (gint64) : 0) + key_length
         + (inline_length == KGE_NOT_INLINE ? sizeof (gint64) : inline_length);
}

static inline gsize
kge_entry_size (const KgeEntry *entry)
{
  return kge_entry_size_for (kge_entry_key (entry).length, entry->inline_length,
                             entry->has_deadline);
}

/* An entry with its key and deadline. Its string, or its pointer, is for the caller to fill in. */
KgeEntry *kge_entry_new (KgeHeap *heap, KgeSlice key, gsize inline_length, gint64 deadline);

/* The bytes of the entry and its value; see KgeTypeInfo for @samples. */
gsize kge_entry_memory (const KgeEntry *entry, gsize samples);

/* The earliest of the key's deadline and its fields'. */
gint64 kge_entry_next_deadline (const KgeEntry *entry);
