/* What the two files of hash commands share. */

#pragma once

#include "commands/members.h"
#include "keyspace/limits.h"
#include "server/server.h"
#include "types/hash.h"

static inline gboolean
kge_key_get_field (const KgeKey *key, KgeSlice name, KgeField *field)
{
  return key->entry != NULL && kge_hash_get (kge_key_value (key), name, field);
}

/* Creates the hash if need be. Returns whether the field is new. */
static inline gboolean
kge_key_set_field (KgeKey *key, KgeField field)
{
  KgeHeap *heap = key->server->heap;

  if (key->entry == NULL)
    kge_key_set_value (key, KGE_TYPE_HASH, kge_hash_new (heap), KGE_NEVER);
  return kge_hash_set (heap, kge_key_value_address (key), kge_hash_limits (key->server->config),
                       &field);
}

/* Replies with the field's value, or null. Returns whether it exists. */
static inline gboolean
kge_reply_field (KgeCall *call, const KgeKey *key, KgeSlice name, KgeField *field)
{
  gboolean found = kge_key_get_field (key, name, field);

  if (found)
    kge_reply_bulk (call, field->value);
  else
    kge_reply_null (call);
  return found;
}

/* For a field that has been propagated as an HSET, which clears its deadline. */
static inline void
kge_call_propagate_deadline (KgeCall *call, const KgeKey *key, KgeSlice name, gint64 deadline)
{
  if (deadline != KGE_NEVER)
    KGE_PROPAGATE (call, KGE_LITERAL ("HPEXPIREAT"), key->name, KGE_INTEGER_TEXT (deadline),
                   KGE_LITERAL ("FIELDS"), KGE_LITERAL ("1"), name);
}
