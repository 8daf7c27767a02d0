/* Taking the lowest or highest members of sorted sets, with and without waiting. */

#include "commands/families.h"
#include "commands/pop.h"
#include "commands/zset.h"

static gsize
available (const KgeKey *key, gsize wanted)
{
  return key->entry != NULL ? MIN (wanted, kge_zset_length (kge_key_value (key))) : 0;
}

/* The caller has begun the array. */
static void
pop_members (KgeCall *call, KgeKey *key, gboolean highest, gsize count, KgeScoreStyle style)
{
  gsize first = highest ? kge_zset_length (kge_key_value (key)) - count : 0;

  kge_zset_range (kge_key_value (key), first, count, highest, kge_scored_replier (style), call);
  kge_zset_remove_range (call->heap, kge_key_value_address (key), first, count);
  kge_key_changed (key, KGE_EVENT_ZSET, highest ? "zpopmax" : "zpopmin");
}

static void
pop (KgeCall *call, gboolean highest)
{
  KgeScoreStyle style = call->argc == 3 ? kge_score_style (call, TRUE) : KGE_SCORES_FLAT;
  gint64 count = 1;
  KgeKey key;

  if (call->argc > 3)
    {
      kge_reply_syntax_error (call);
      return;
    }
  if ((call->argc == 3 && !kge_argument_count (call, 2, &count))
      || !kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_ZSET))
    return;
  count = available (&key, count);
  kge_reply_scored_array (call, count, style);
  if (count > 0)
    pop_members (call, &key, highest, count, style);
}

static KgeSlice
pop_command (const KgePop *request)
{
  return request->from_tail ? KGE_LITERAL ("ZPOPMAX") : KGE_LITERAL ("ZPOPMIN");
}

static void
pop_or_wait (KgeCall *call, gboolean highest)
{
  KgePop request = kge_pop_before_timeout (call, highest);
  KgeKey key;

  if (!kge_pop_open (&request, call, call->argc - 1, KGE_TYPE_ZSET, &key))
    return;
  kge_reply_array (call, 3);
  kge_reply_bulk (call, key.name);
  pop_members (call, &key, highest, 1, KGE_SCORES_FLAT);
  KGE_PROPAGATE (call, pop_command (&request), key.name);
}

static void
pop_from_any (KgeCall *call, int timeout_index)
{
  KgePop request;
  gsize count;
  KgeKey key;

  if (!kge_pop_parse (&request, call, timeout_index + 1, KGE_TYPE_ZSET)
      || !kge_pop_open (&request, call, timeout_index, KGE_TYPE_ZSET, &key))
    return;
  count = available (&key, request.count);
  kge_reply_array (call, 2);
  kge_reply_bulk (call, key.name);
  kge_reply_array (call, count);
  pop_members (call, &key, request.from_tail, count, KGE_SCORES_PAIRED);
  KGE_PROPAGATE (call, pop_command (&request), key.name, KGE_INTEGER_TEXT (count));
}

static void
cmd_zpopmin (KgeCall *call)
{
  pop (call, FALSE);
}

static void
cmd_zpopmax (KgeCall *call)
{
  pop (call, TRUE);
}

static void
cmd_bzpopmin (KgeCall *call)
{
  pop_or_wait (call, FALSE);
}

static void
cmd_bzpopmax (KgeCall *call)
{
  pop_or_wait (call, TRUE);
}

static void
cmd_zmpop (KgeCall *call)
{
  pop_from_any (call, 0);
}

static void
cmd_bzmpop (KgeCall *call)
{
  pop_from_any (call, 1);
}

const KgeCommand kge_zset_pop_commands[] = {
  { "bzmpop",
    cmd_bzmpop,
    -5,
    KGE_CMD_WRITE | KGE_CMD_BLOCKING,
    KGE_ACL_SORTEDSET,
    { KGE_COUNTED_KEYS (2, KGE_TAKES) },
    .syntax = "timeout numkeys key [key ...] <MIN|MAX> [COUNT count]",
    .summary = "As ZMPOP, but waits for a member." },
  { "bzpopmax",
    cmd_bzpopmax,
    -3,
    KGE_CMD_FAST_WRITE | KGE_CMD_BLOCKING,
    KGE_ACL_SORTEDSET,
    { KGE_KEYS (1, -2, 1, KGE_TAKES) },
    .syntax = "key [key ...] timeout",
    .summary = "Takes the highest member of the first set that has one, waiting if none has." },
  { "bzpopmin",
    cmd_bzpopmin,
    -3,
    KGE_CMD_FAST_WRITE | KGE_CMD_BLOCKING,
    KGE_ACL_SORTEDSET,
    { KGE_KEYS (1, -2, 1, KGE_TAKES) },
    .syntax = "key [key ...] timeout",
    .summary = "Takes the lowest member of the first set that has one, waiting if none has." },
  { "zmpop",
    cmd_zmpop,
    -4,
    KGE_CMD_WRITE,
    KGE_ACL_SORTEDSET,
    { KGE_COUNTED_KEYS (1, KGE_TAKES) },
    .syntax = "numkeys key [key ...] <MIN|MAX> [COUNT count]",
    .summary = "Takes the lowest or highest members of the first set that has any." },
  { "zpopmax",
    cmd_zpopmax,
    -2,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_TAKES) },
    .syntax = "key [count]",
    .summary = "Takes the members with the highest scores." },
  { "zpopmin",
    cmd_zpopmin,
    -2,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_TAKES) },
    .syntax = "key [count]",
    .summary = "Takes the members with the lowest scores." },
  { 0 },
};
