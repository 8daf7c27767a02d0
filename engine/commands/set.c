#include "types/set.h"
#include "commands/families.h"
#include "commands/members.h"
#include "keyspace/limits.h"
#include "server/server.h"

static inline gint64
add_members (KgeCall *call, KgeKey *key, const KgeSlice *members, int count)
{
  KgePackLimits limits = kge_set_limits (call->server->config);
  gint64 added = 0;

  if (key->entry == NULL)
    kge_key_set_value (key, KGE_TYPE_SET, kge_set_new (call->heap), KGE_NEVER);
  for (int i = 0; i < count; i++)
    added += kge_set_add (call->heap, kge_key_value_address (key), limits, members[i]);
  if (added > 0)
    kge_key_changed (key, KGE_EVENT_SET, "sadd");
  return added;
}

static gint64
remove_members (KgeCall *call, KgeKey *key, const KgeSlice *members, int count)
{
  gint64 removed = 0;

  for (int i = 0; i < count && key->entry != NULL; i++)
    removed += kge_set_remove (call->heap, kge_key_value_address (key), members[i]);
  if (removed > 0)
    kge_key_changed (key, KGE_EVENT_SET, "srem");
  return removed;
}

static inline gboolean
has_member (const KgeKey *key, KgeSlice member)
{
  return key->entry != NULL && kge_set_contains (kge_key_value (key), member);
}

static void
cmd_sadd (KgeCall *call)
{
  KgeKey key;

  if (kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_SET))
    kge_reply_integer (call, add_members (call, &key, call->argv + 2, call->argc - 2));
}

static void
cmd_srem (KgeCall *call)
{
  KgeKey key;

  if (kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_SET))
    kge_reply_integer (call, remove_members (call, &key, call->argv + 2, call->argc - 2));
}

static void
cmd_smove (KgeCall *call)
{
  KgeKey source, target;
  gboolean found;

  if (!kge_key_open_write (&source, call, call->argv[1], KGE_TYPE_SET)
      || !kge_key_open_write (&target, call, call->argv[2],
                              source.entry != NULL ? KGE_TYPE_SET : KGE_TYPE_ANY))
    return;
  found = has_member (&source, call->argv[3]);
  if (found && source.entry != target.entry)
    {
      remove_members (call, &source, call->argv + 3, 1);
      add_members (call, &target, call->argv + 3, 1);
    }
  kge_reply_integer (call, found);
}

static void
cmd_sismember (KgeCall *call)
{
  KgeKey key;

  if (kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_SET))
    kge_reply_integer (call, has_member (&key, call->argv[2]));
}

static void
cmd_smismember (KgeCall *call)
{
  KgeKey key;

  if (!kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_SET))
    return;
  kge_reply_array (call, call->argc - 2);
  for (int i = 2; i < call->argc; i++)
    kge_reply_integer (call, has_member (&key, call->argv[i]));
}

static void
reply_member (KgeSlice member, void *call)
{
  kge_reply_bulk (call, member);
}

static void
reply_members (KgeCall *call, const KgeSet *set)
{
  kge_reply_set (call, set != NULL ? kge_set_length (set) : 0);
  if (set != NULL)
    kge_set_scan (set, 0, G_MAXSIZE, reply_member, call);
}

static void
cmd_smembers (KgeCall *call)
{
  KgeKey key;

  if (kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_SET))
    reply_members (call, kge_key_value (&key));
}

static void
pop_members (KgeCall *call, KgeKey *key, gsize count)
{
  char room[KGE_NUMBER_SIZE];

  for (gsize i = 0; i < count; i++)
    {
      KgeSlice member = kge_set_random (kge_key_value (key), kge_heap_random (call->heap), room);

      kge_reply_bulk (call, member);
      KGE_PROPAGATE (call, KGE_LITERAL ("SREM"), key->name, member);
      kge_set_remove (call->heap, kge_key_value_address (key), member);
    }
  kge_key_changed (key, KGE_EVENT_SET, "spop");
}

static void
pop_counted (KgeCall *call, KgeKey *key, gsize count)
{
  if (key->entry == NULL || count == 0)
    kge_reply_set (call, 0);
  else if (count < kge_set_length (kge_key_value (key)))
    {
      kge_reply_set (call, count);
      pop_members (call, key, count);
    }
  else
    {
      reply_members (call, kge_key_value (key));
      kge_key_changed (key, KGE_EVENT_SET, "spop");
      kge_key_delete (key);
      KGE_PROPAGATE (call, KGE_LITERAL ("DEL"), key->name);
    }
}

static void
cmd_spop (KgeCall *call)
{
  gint64 count = 1;
  KgeKey key;

  if (call->argc > 3)
    kge_reply_syntax_error (call);
  else if ((call->argc == 3 && !kge_argument_count (call, 2, &count))
           || !kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_SET))
    return;
  else if (call->argc == 3)
    pop_counted (call, &key, count);
  else if (key.entry != NULL)
    pop_members (call, &key, 1);
  else
    kge_reply_null (call);
}

static void
cmd_scard (KgeCall *call)
{
  kge_run_length (call, KGE_TYPE_SET);
}

static void
cmd_srandmember (KgeCall *call)
{
  kge_run_random_members (call, KGE_TYPE_SET);
}

static void
cmd_sscan (KgeCall *call)
{
  kge_run_member_scan (call, KGE_TYPE_SET);
}

const KgeCommand kge_set_commands[] = {
  { "sadd",
    cmd_sadd,
    -3,
    KGE_CMD_FAST_GROW,
    KGE_ACL_SET,
    { KGE_KEY (1, KGE_INSERTS) },
    .member = 2,
    .syntax = "key member [member ...]",
    .summary = "Adds members to a set, and counts those that are new." },
  { "scard",
    cmd_scard,
    2,
    KGE_CMD_FAST_READ,
    KGE_ACL_SET,
    { KGE_KEY (1, KGE_PEEKS) },
    .syntax = "key",
    .summary = "Counts the members of a set." },
  { "sismember",
    cmd_sismember,
    3,
    KGE_CMD_FAST_READ,
    KGE_ACL_SET,
    { KGE_KEY (1, KGE_PEEKS) },
    .member = 2,
    .syntax = "key member",
    .summary = "Tells whether a set has a member." },
  { "smembers",
    cmd_smembers,
    2,
    KGE_CMD_READONLY,
    KGE_ACL_SET,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key",
    .summary = "Lists the members of a set." },
  { "smismember",
    cmd_smismember,
    -3,
    KGE_CMD_FAST_READ,
    KGE_ACL_SET,
    { KGE_KEY (1, KGE_READS) },
    .member = 2,
    .syntax = "key member [member ...]",
    .summary = "Tells which of several members a set has." },
  { "smove",
    cmd_smove,
    4,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_SET,
    { KGE_KEY (1, KGE_TAKES), KGE_KEY (2, KGE_INSERTS) },
    .member = 3,
    .syntax = "source destination member",
    .summary = "Moves a member from one set to another." },
  { "spop",
    cmd_spop,
    -2,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_SET,
    { KGE_KEY (1, KGE_TAKES) },
    .syntax = "key [count]",
    .summary = "Takes members out of a set at random." },
  { "srandmember",
    cmd_srandmember,
    -2,
    KGE_CMD_READONLY,
    KGE_ACL_SET,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key [count]",
    .summary = "Picks members at random; a negative count allows repeats." },
  { "srem",
    cmd_srem,
    -3,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_SET,
    { KGE_KEY (1, KGE_TRIMS) },
    .member = 2,
    .syntax = "key member [member ...]",
    .summary = "Removes members from a set." },
  { "sscan",
    cmd_sscan,
    -3,
    KGE_CMD_READONLY,
    KGE_ACL_SET,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key cursor [MATCH pattern] [COUNT count]",
    .summary = "Walks the members of a set in steps." },
  { 0 },
};
