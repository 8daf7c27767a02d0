#include "commands/hash.h"

#include "commands/families.h"

#include <math.h>

/* Returns the number of new fields, or -1 having replied with an error. */
static gint64
set_fields (KgeCall *call)
{
  gint64 added = 0;
  KgeKey key;

  if (call->argc % 2 != 0)
    {
      kge_reply_arity_error (call);
      return -1;
    }
  if (!kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_HASH))
    return -1;
  for (int i = 2; i < call->argc; i += 2)
    added += kge_key_set_field (&key, (KgeField){ call->argv[i], call->argv[i + 1], KGE_NEVER });
  kge_key_changed (&key, KGE_EVENT_HASH, "hset");
  return added;
}

static void
cmd_hset (KgeCall *call)
{
  gint64 added = set_fields (call);

  if (added >= 0)
    kge_reply_integer (call, added);
}

static void
cmd_hmset (KgeCall *call)
{
  if (set_fields (call) >= 0)
    kge_reply_ok (call);
}

static void
cmd_hsetnx (KgeCall *call)
{
  KgeField field;
  gboolean exists;
  KgeKey key;

  if (!kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_HASH))
    return;
  exists = kge_key_get_field (&key, call->argv[2], &field);
  if (!exists)
    {
      kge_key_set_field (&key, (KgeField){ call->argv[2], call->argv[3], KGE_NEVER });
      kge_key_changed (&key, KGE_EVENT_HASH, "hset");
    }
  kge_reply_integer (call, !exists);
}

static void
cmd_hget (KgeCall *call)
{
  KgeField field;
  KgeKey key;

  if (kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_HASH))
    kge_reply_field (call, &key, call->argv[2], &field);
}

static void
cmd_hmget (KgeCall *call)
{
  KgeField field;
  KgeKey key;

  if (!kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_HASH))
    return;
  kge_reply_array (call, call->argc - 2);
  for (int i = 2; i < call->argc; i++)
    kge_reply_field (call, &key, call->argv[i], &field);
}

static void
cmd_hexists (KgeCall *call)
{
  KgeField field;
  KgeKey key;

  if (kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_HASH))
    kge_reply_integer (call, kge_key_get_field (&key, call->argv[2], &field));
}

static void
cmd_hstrlen (KgeCall *call)
{
  KgeField field;
  KgeKey key;

  if (kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_HASH))
    kge_reply_integer (call,
                       kge_key_get_field (&key, call->argv[2], &field) ? field.value.length : 0);
}

static void
cmd_hdel (KgeCall *call)
{
  gint64 removed = 0;
  KgeKey key;

  if (!kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_HASH))
    return;
  for (int i = 2; i < call->argc && key.entry != NULL; i++)
    removed += kge_hash_remove (call->heap, kge_key_value_address (&key), call->argv[i]);
  if (removed > 0)
    kge_key_changed (&key, KGE_EVENT_HASH, "hdel");
  kge_reply_integer (call, removed);
}

static void
cmd_hincrby (KgeCall *call)
{
  gint64 value = 0;
  gint64 increment;
  KgeField field;
  KgeKey key;

  if (!kge_argument_integer (call, 3, &increment)
      || !kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_HASH))
    return;
  if (kge_key_get_field (&key, call->argv[2], &field) && !kge_parse_integer (field.value, &value))
    kge_reply_error (call, "ERR hash value is not an integer");
  else if (kge_add_integers (call, value, increment, &value))
    {
      kge_key_set_field (&key,
                         (KgeField){ call->argv[2], KGE_INTEGER_TEXT (value), KGE_KEEP_DEADLINE });
      kge_key_changed (&key, KGE_EVENT_HASH, "hincrby");
      kge_reply_integer (call, value);
    }
}

/* Machines round differently, so the result is propagated and not the sum. */
static void
store_float (KgeCall *call, KgeKey *key, long double value, gint64 deadline)
{
  char room[KGE_LONG_DOUBLE_SIZE];
  KgeField field = { call->argv[2], kge_format_long_double (room, value), KGE_KEEP_DEADLINE };

  kge_key_set_field (key, field);
  kge_key_changed (key, KGE_EVENT_HASH, "hincrbyfloat");
  kge_reply_bulk (call, field.value);
  KGE_PROPAGATE (call, KGE_LITERAL ("HSET"), key->name, field.name, field.value);
  kge_call_propagate_deadline (call, key, field.name, deadline);
}

static void
cmd_hincrbyfloat (KgeCall *call)
{
  KgeField field = { .deadline = KGE_NEVER };
  long double value = 0;
  long double increment;
  KgeKey key;

  if (!kge_parse_long_double (call->argv[3], &increment))
    kge_reply_error (call, "ERR value is not a valid float");
  else if (!isfinite (increment))
    kge_reply_error (call, "ERR value is NaN or Infinity");
  else if (!kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_HASH))
    return;
  else if (kge_key_get_field (&key, call->argv[2], &field)
           && !kge_parse_long_double (field.value, &value))
    kge_reply_error (call, "ERR hash value is not a float");
  else if (kge_add_floats (call, value, increment, &value))
    store_float (call, &key, value, field.deadline);
}

static void
reply_name (const KgeField *field, void *call)
{
  kge_reply_bulk (call, field->name);
}

static void
reply_value (const KgeField *field, void *call)
{
  kge_reply_bulk (call, field->value);
}

static void
reply_pair (const KgeField *field, void *call)
{
  kge_reply_bulk (call, field->name);
  kge_reply_bulk (call, field->value);
}

static void
reply_fields (KgeCall *call, void (*begin) (KgeCall *, gsize), KgeFieldFunc reply)
{
  KgeKey key;

  if (!kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_HASH))
    return;
  begin (call, key.entry != NULL ? kge_hash_length (kge_key_value (&key)) : 0);
  if (key.entry != NULL)
    kge_hash_scan (kge_key_value (&key), 0, G_MAXSIZE, reply, call);
}

static void
cmd_hkeys (KgeCall *call)
{
  reply_fields (call, kge_reply_array, reply_name);
}

static void
cmd_hvals (KgeCall *call)
{
  reply_fields (call, kge_reply_array, reply_value);
}

static void
cmd_hgetall (KgeCall *call)
{
  reply_fields (call, kge_reply_map, reply_pair);
}

static void
cmd_hlen (KgeCall *call)
{
  const KgeHash *hash;
  KgeKey key;

  if (!kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_HASH))
    return;
  if ((hash = kge_key_value (&key)) == NULL)
    kge_reply_integer (call, 0);
  else
    kge_reply_integer (
        call, kge_hash_length (hash)
                  - kge_hash_count_overdue (hash, kge_fields_hidden_before (call->server)));
}

static void
cmd_hrandfield (KgeCall *call)
{
  kge_run_random_members (call, KGE_TYPE_HASH);
}

static void
cmd_hscan (KgeCall *call)
{
  kge_run_member_scan (call, KGE_TYPE_HASH);
}

const KgeCommand kge_hash_commands[] = {
  { "hdel",
    cmd_hdel,
    -3,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_TRIMS) },
    .member = 2,
    .syntax = "key field [field ...]",
    .summary = "Removes fields from a hash." },
  { "hexists",
    cmd_hexists,
    3,
    KGE_CMD_FAST_READ,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_PEEKS) },
    .member = 2,
    .syntax = "key field",
    .summary = "Tells whether a hash has a field." },
  { "hget",
    cmd_hget,
    3,
    KGE_CMD_FAST_READ,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_READS) },
    .member = 2,
    .syntax = "key field",
    .summary = "Gives the value of a field." },
  { "hgetall",
    cmd_hgetall,
    2,
    KGE_CMD_READONLY,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key",
    .summary = "Gives every field of a hash with its value." },
  { "hincrby",
    cmd_hincrby,
    4,
    KGE_CMD_FAST_GROW,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_MODIFIES) },
    .member = 2,
    .syntax = "key field increment",
    .summary = "Adds a whole number to a field, which starts at 0." },
  { "hincrbyfloat",
    cmd_hincrbyfloat,
    4,
    KGE_CMD_FAST_GROW,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_MODIFIES) },
    .member = 2,
    .syntax = "key field increment",
    .summary = "Adds a decimal number to a field, which starts at 0." },
  { "hkeys",
    cmd_hkeys,
    2,
    KGE_CMD_READONLY,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key",
    .summary = "Lists the field names of a hash." },
  { "hlen",
    cmd_hlen,
    2,
    KGE_CMD_FAST_READ,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_PEEKS) },
    .syntax = "key",
    .summary = "Counts the fields of a hash." },
  { "hmget",
    cmd_hmget,
    -3,
    KGE_CMD_FAST_READ,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_READS) },
    .member = 2,
    .syntax = "key field [field ...]",
    .summary = "Gives the values of several fields." },
  { "hmset",
    cmd_hmset,
    -4,
    KGE_CMD_FAST_GROW,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_UPDATES) },
    .member = 2,
    .syntax = "key field value [field value ...]",
    .summary = "Sets fields as HSET does, and replies OK." },
  { "hrandfield",
    cmd_hrandfield,
    -2,
    KGE_CMD_READONLY,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key [count [WITHVALUES]]",
    .summary = "Picks fields at random; a negative count allows repeats." },
  { "hscan",
    cmd_hscan,
    -3,
    KGE_CMD_READONLY | KGE_CMD_SKIPS_OVERDUE,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key cursor [MATCH pattern] [COUNT count] [NOVALUES]",
    .summary = "Walks the fields of a hash in steps." },
  { "hset",
    cmd_hset,
    -4,
    KGE_CMD_FAST_GROW,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_UPDATES) },
    .member = 2,
    .syntax = "key field value [field value ...]",
    .summary = "Sets fields of a hash, and counts those that are new." },
  { "hsetnx",
    cmd_hsetnx,
    4,
    KGE_CMD_FAST_GROW,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_INSERTS) },
    .member = 2,
    .syntax = "key field value",
    .summary = "Sets a field unless it exists." },
  { "hstrlen",
    cmd_hstrlen,
    3,
    KGE_CMD_FAST_READ,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_PEEKS) },
    .member = 2,
    .syntax = "key field",
    .summary = "Counts the bytes in a field's value." },
  { "hvals",
    cmd_hvals,
    2,
    KGE_CMD_READONLY,
    KGE_ACL_HASH,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key",
    .summary = "Lists the values of a hash." },
  { 0 },
};
