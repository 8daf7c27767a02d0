#include "persist/arrivals.h"

#include "server/server.h"

/* Copying a longer string would cost more than the wait for memory does. */
#define LONGEST_WAITING_STRING 512

KgeSlice
kge_arrivals_read_name (KgeArrivals *arrivals, KgeRdbInput *input)
{
  KgeBuffer *bytes = &arrivals->bytes;

  bytes->length = arrivals->length;
  kge_buffer_append (bytes, kge_rdb_read_string (input));
  if (G_LIKELY (kge_buffer_reserve (bytes, LONGEST_WAITING_STRING) != NULL))
    return KGE_SLICE (bytes->data + arrivals->length, bytes->length - arrivals->length);
  kge_rdb_fail (input, KGE_ERROR_IO, "there is not enough memory");
  return KGE_LITERAL ("");
}

static inline void
store (const KgeArrival *arrival, KgeSlice name, KgeSlice string, KgeRdbReader *reader, KgeDb *db)
{
  KgeKey key = { .server = reader->server, .db = db, .name = name, .hash = arrival->hash };

  key.entry = kge_table_find (&db->store->table, key.hash, name, kge_entry_key);
  if (G_UNLIKELY (key.entry != NULL))
    kge_rdb_damaged (&reader->input, "a database has the same key twice");
  if (arrival->type == KGE_TYPE_STRING)
    kge_key_set_string (&key, string, arrival->deadline);
  else
    kge_key_set_value (&key, arrival->type, arrival->collection, arrival->deadline);
}

void
kge_arrivals_store (KgeArrivals *arrivals, KgeRdbReader *reader, KgeDb *db)
{
  const char *at = arrivals->bytes.data;

  for (const KgeArrival *key = arrivals->keys; key < arrivals->keys + arrivals->count; key++)
    {
      store (key, KGE_SLICE (at, key->name_length),
             KGE_SLICE (at + key->name_length, key->string_length), reader, db);
      at += key->name_length + key->string_length;
    }
  arrivals->count = 0;
  arrivals->length = 0;
}

void
kge_arrivals_add (KgeArrivals *arrivals, KgeRdbReader *reader, KgeDb *db, gint64 deadline)
{
  KgeBuffer *bytes = &arrivals->bytes;
  KgeSlice name = KGE_SLICE (bytes->data + arrivals->length, bytes->length - arrivals->length);
  KgeSlice string = reader->type == KGE_TYPE_STRING ? reader->string : KGE_LITERAL ("");
  KgeArrival *arrival = &arrivals->keys[arrivals->count];

  *arrival = (KgeArrival){
    kge_table_hash (&db->store->table, name), deadline,     name.length, reader->type,
    g_steal_pointer (&reader->collection),    string.length
  };
  if (G_UNLIKELY (string.length > LONGEST_WAITING_STRING))
    {
      store (arrival, name, string, reader, db);
      return;
    }
  kge_table_prefetch (&db->store->table, arrival->hash);
  kge_prefetch (kge_place_segment (kge_table_place (&db->store->table, arrival->hash)));
  kge_buffer_append (bytes, string);
  arrivals->length = bytes->length;
  if (++arrivals->count == KGE_MOST_ARRIVALS)
    kge_arrivals_store (arrivals, reader, db);
}
