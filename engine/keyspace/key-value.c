/* Changing what an open key holds. */

#include "keyspace/access.h"
#include "keyspace/collector.h"
#include "keyspace/key.h"
#include "protocol/reply.h"
#include "server/client.h"
#include "types/hash.h"

/* A string that grows doubles its room up to this size, and then gains an eighth at a time. */
#define DOUBLING_LIMIT (1 << 20)

/* A shorter string is copied within the cache, for less than a new buffer costs. */
#define LEAST_ADOPTED (96 * 1024)

static inline void
note_deadline (KgeKey *key, gint64 deadline)
{
  KgeStore *store = key->db->store;

  kge_table_note_deadline (&store->table, key->hash, deadline);
  store->sweep_earliest = MIN (store->sweep_earliest, deadline);
  if (G_UNLIKELY (deadline < store->earliest))
    {
      store->earliest = deadline;
      kge_server_wake_at (key->server, deadline);
    }
}

static inline void
account_deadline (KgeKey *key, gint64 old, gint64 deadline)
{
  KgeStore *store = key->db->store;

  if (old != KGE_NEVER)
    {
      store->deadline_count--;
      store->deadline_sum -= old;
    }
  if (deadline != KGE_NEVER)
    {
      store->deadline_count++;
      store->deadline_sum += deadline;
    }
  /* What the sweep knows is a lower bound, so a later deadline leaves it true. */
  if (deadline < old)
    note_deadline (key, deadline);
}

/* Puts @entry in the place of the key's entry, and returns that, or NULL. */
static KgeEntry *
exchange_entry (KgeKey *key, KgeEntry *entry)
{
  KgeServer *server = key->server;
  KgeTable *table = &key->db->store->table;
  KgeEntry *old = key->entry;

  entry->epoch = server->epoch;
  entry->access = old != NULL ? old->access : kge_access_of_new_key (server);
  if (old != NULL)
    kge_table_replace (table, key->hash, old, entry);
  else
    kge_table_insert (table, server->heap, key->hash, entry);
  account_deadline (key, kge_key_deadline (key), kge_entry_deadline (entry));
  key->db->store->field_deadline_count +=
      entry->has_field_deadlines - (old != NULL && old->has_field_deadlines);
  key->entry = entry;

  if (old == NULL && G_UNLIKELY (server->config->notify_keyspace_events & KGE_EVENT_NEW))
    kge_notify (server, key->db, key->name, KGE_EVENT_NEW, "new");
  return old;
}

static void
install_entry (KgeKey *key, KgeEntry *entry)
{
  KgeEntry *old = exchange_entry (key, entry);

  if (old != NULL)
    kge_collect_entry (key->server, old);
}

/* Whether the entry's block can take an inline string of @length as it is. */
static inline gboolean
fits_inline (const KgeEntry *entry, gsize length, gint64 deadline)
{
  return entry != NULL && kge_entry_is_inline (entry)
         && entry->has_deadline == (deadline != KGE_NEVER)
         && (length == entry->inline_length
             || kge_heap_round_loose (kge_entry_size (entry) - entry->inline_length + length)
                    == kge_heap_round_loose (kge_entry_size (entry)));
}

static gboolean
fits_blob (const KgeKey *key, gsize length)
{
  const KgeEntry *entry = key->entry;
  const KgeBlob *blob;

  if (entry == NULL || entry->type != KGE_TYPE_STRING || kge_entry_is_inline (entry))
    return FALSE;
  blob = kge_entry_value (entry);
  return kge_blob_adopted (blob) == NULL && length <= blob->capacity
         && length > blob->capacity - blob->capacity / 8 && !kge_loans_hold (key->server, blob);
}

static void
set_long_string (KgeKey *key, KgeSlice string, gint64 deadline)
{
  KgeBlob *blob;

  if (!fits_blob (key, string.length))
    {
      kge_key_set_value (key, KGE_TYPE_STRING, kge_blob_new (key->server->heap, string), deadline);
      return;
    }
  blob = kge_entry_value (key->entry);
  memmove (blob->data, string.data, string.length);
  blob->length = string.length;
  kge_key_set_deadline (key, deadline);
}

void
kge_key_set_string (KgeKey *key, KgeSlice string, gint64 deadline)
{
  KgeEntry *entry = key->entry;

  if (G_UNLIKELY (!kge_entry_can_be_inline (key->name.length, string.length)))
    set_long_string (key, string, deadline);
  else if (fits_inline (entry, string.length, deadline))
    {
      entry->inline_length = string.length;
      kge_copy ((char *) kge_entry_string (entry).data, string.data, string.length);
      if (entry->has_deadline)
        {
          account_deadline (key, kge_entry_deadline (entry), deadline);
          kge_entry_move_deadline (entry, deadline);
        }
    }
  else
    {
      entry = kge_entry_new (key->server->heap, key->name, string.length, deadline);
      kge_copy ((char *) kge_entry_string (entry).data, string.data, string.length);
      install_entry (key, entry);
    }
}

void
kge_key_set_argument (KgeKey *key, KgeCall *call, KgeSlice string, gint64 deadline)
{
  KgeBuffer input;

  if (G_UNLIKELY (string.length >= LEAST_ADOPTED) && kge_client_give_input (call, string, &input))
    kge_key_set_value (key, KGE_TYPE_STRING, kge_blob_new_adopting (call->heap, string, input),
                       deadline);
  else
    kge_key_set_string (key, string, deadline);
}

void
kge_key_set_value (KgeKey *key, KgeType type, void *value, gint64 deadline)
{
  KgeEntry *entry = kge_entry_new (key->server->heap, key->name, KGE_NOT_INLINE, deadline);

  entry->type = type;
  *kge_entry_pointer (entry) = value;
  install_entry (key, entry);
  if (type == KGE_TYPE_HASH)
    kge_key_note_field_deadline (key, kge_hash_earliest_deadline (value));
}

static gboolean
grow_blob (KgeKey *key, gsize length)
{
  KgeHeap *heap = key->server->heap;
  KgeSlice old = kge_key_string (key);
  gboolean has_blob = key->entry != NULL && !kge_entry_is_inline (key->entry);
  KgeBlob *blob = has_blob ? kge_key_value (key) : NULL;
  gsize spare = old.length == 0 ? 0 : MAX (MIN (length, DOUBLING_LIMIT), length / 8);

  if ((!has_blob || length > blob->capacity)
      && (blob = kge_blob_try_grow (heap, blob, length + spare)) == NULL)
    return FALSE;
  memset (blob->data + old.length, 0, length - old.length);
  blob->length = length;
  if (has_blob)
    *kge_entry_pointer (key->entry) = blob;
  else
    {
      kge_copy (blob->data, old.data, old.length);
      kge_key_set_value (key, KGE_TYPE_STRING, blob, kge_key_deadline (key));
    }
  return TRUE;
}

/* Gives the key a copy of a string that is being sent. Returns FALSE if memory is short. */
static gboolean
part_from_loans (KgeKey *key)
{
  KgeServer *server = key->server;
  KgeSlice string = kge_key_string (key);

  if (G_LIKELY (string.length < KGE_LEAST_LOAN) || !kge_loans_hold (server, kge_key_value (key)))
    return TRUE;
  if (!kge_heap_has_room (server->heap, string.length))
    return FALSE;
  kge_key_set_value (key, KGE_TYPE_STRING, kge_blob_new (server->heap, string),
                     kge_key_deadline (key));
  return TRUE;
}

char *
kge_key_grow_string (KgeKey *key, KgeCall *call, gsize length)
{
  KgeSlice old;

  if (!part_from_loans (key))
    {
      kge_reply_no_memory (call);
      return NULL;
    }
  old = kge_key_string (key);
  if (key->entry != NULL && length <= old.length)
    return (char *) old.data;
  if (length > (gsize) key->server->config->proto_max_bulk_len
      && !(call->client->flags & KGE_CLIENT_REPLAY))
    {
      kge_reply_error (call, "ERR string exceeds maximum allowed size (proto-max-bulk-len)");
      return NULL;
    }
  if (length < KGE_NOT_INLINE && (key->entry == NULL || kge_entry_is_inline (key->entry)))
    {
      char padded[KGE_NOT_INLINE] = { 0 };

      kge_copy (padded, old.data, old.length);
      kge_key_set_string (key, KGE_SLICE (padded, length), kge_key_deadline (key));
    }
  else if (!grow_blob (key, length))
    {
      kge_reply_no_memory (call);
      return NULL;
    }
  return (char *) kge_key_string (key).data;
}

/* A new entry that shares @source's value. */
static KgeEntry *
rehouse (KgeHeap *heap, const KgeEntry *source, KgeSlice name, gint64 deadline)
{
  gboolean is_inline = kge_entry_can_be_inline (name.length, source->inline_length);
  KgeEntry *entry =
      kge_entry_new (heap, name, is_inline ? source->inline_length : KGE_NOT_INLINE, deadline);

  entry->type = source->type;
  entry->has_field_deadlines = source->has_field_deadlines;
  if (is_inline)
    kge_copy ((char *) kge_entry_string (entry).data, kge_entry_string (source).data,
              source->inline_length);
  else if (kge_entry_is_inline (source))
    *kge_entry_pointer (entry) = kge_blob_new (heap, kge_entry_string (source));
  else
    *kge_entry_pointer (entry) = kge_entry_value (source);
  return entry;
}

void
kge_key_set_deadline (KgeKey *key, gint64 deadline)
{
  KgeHeap *heap = key->server->heap;
  KgeEntry *entry = key->entry;

  if (entry->has_deadline != (deadline != KGE_NEVER))
    {
      exchange_entry (key, rehouse (heap, entry, key->name, deadline));
      kge_heap_free (heap, entry, kge_entry_size (entry));
    }
  else if (entry->has_deadline)
    {
      account_deadline (key, kge_entry_deadline (entry), deadline);
      kge_entry_move_deadline (entry, deadline);
    }
}

void
kge_key_note_field_deadline (KgeKey *key, gint64 deadline)
{
  if (deadline == KGE_NEVER)
    return;
  key->db->store->field_deadline_count += !key->entry->has_field_deadlines;
  key->entry->has_field_deadlines = TRUE;
  note_deadline (key, deadline);
}

void
kge_key_note_next_deadline (KgeKey *key)
{
  gint64 deadline = kge_entry_next_deadline (key->entry);

  if (deadline != KGE_NEVER)
    note_deadline (key, deadline);
}

static KgeEntry *
take_entry (KgeKey *key)
{
  kge_table_remove (&key->db->store->table, key->server->heap, key->hash, key->entry);
  account_deadline (key, kge_key_deadline (key), KGE_NEVER);
  key->db->store->field_deadline_count -= key->entry->has_field_deadlines;
  return g_steal_pointer (&key->entry);
}

void
kge_key_move (KgeKey *to, KgeKey *from)
{
  KgeHeap *heap = to->server->heap;
  KgeEntry *source = take_entry (from);

  kge_key_remove (to);
  install_entry (to, rehouse (heap, source, to->name, kge_entry_deadline (source)));
  to->entry->access = source->access;
  if (source->has_field_deadlines)
    kge_key_note_field_deadline (to, kge_hash_earliest_deadline (kge_key_value (to)));
  kge_heap_free (heap, source, kge_entry_size (source));
}

void
kge_key_remove (KgeKey *key)
{
  if (key->entry != NULL)
    kge_collect_entry (key->server, take_entry (key));
}
