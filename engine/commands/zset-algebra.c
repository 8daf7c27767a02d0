#include "commands/algebra.h"
#include "commands/dump.h"
#include "commands/families.h"
#include "commands/zset.h"

typedef enum
{
  LIST,
  STORE,
  COUNT,
} Purpose;

static gboolean
parse_weights (KgeCall *call, int index, KgeAlgebra *algebra)
{
  for (int i = 0; i < algebra->count; i++)
    if (!kge_parse_double (call->argv[index + i], &algebra->operands[i].weight))
      return kge_reply_error (call, "ERR weight value is not a float");
  return TRUE;
}

static gboolean
parse_aggregate (KgeCall *call, int index, KgeAggregate *aggregate)
{
  static const char *const names[] = { "sum", "min", "max", "count" };

  for (*aggregate = 0; *aggregate < G_N_ELEMENTS (names); ++*aggregate)
    if (kge_argument_is (call, index, names[*aggregate]))
      return TRUE;
  return kge_reply_syntax_error (call);
}

static gboolean
parse (KgeCall *call, Purpose purpose, KgeAlgebra *algebra, gboolean *with_scores)
{
  gboolean weighs = algebra->operation != KGE_DIFFERENCE && purpose != COUNT;
  int first = purpose == STORE ? 3 : 2;
  gboolean valid;
  gint64 count;

  if (!kge_argument_integer (call, first - 1, &count))
    return FALSE;
  if (count < 1)
    return kge_reply_error (call, "ERR at least 1 input key is needed for '%s' command",
                            call->command->name);
  if (count > call->argc - first)
    return kge_reply_syntax_error (call);

  valid = kge_algebra_open (algebra, call, first, count, KGE_TYPE_ZSET);
  for (int i = first + count; i < call->argc && valid; i++)
    if (weighs && i + count < call->argc && kge_argument_is (call, i, "weights"))
      {
        valid = parse_weights (call, i + 1, algebra);
        i += count;
      }
    else if (weighs && i + 1 < call->argc && kge_argument_is (call, i, "aggregate"))
      valid = parse_aggregate (call, ++i, &algebra->aggregate);
    else if (purpose == LIST && kge_argument_is (call, i, "withscores"))
      *with_scores = TRUE;
    else if (purpose == COUNT && i + 1 < call->argc && kge_argument_is (call, i, "limit"))
      valid = kge_argument_range (call, ++i, 0, G_MAXINT64, "ERR LIMIT can't be negative",
                                  &algebra->limit);
    else
      valid = kge_reply_syntax_error (call);
  return valid;
}

static void
collect_member (const KgeMember *member, void *draft)
{
  kge_zset_draft_add (member->name, member->score, draft);
}

static void
combine (KgeCall *call, KgeOperation operation, Purpose purpose)
{
  g_auto (KgeAlgebra) algebra = { operation, .only_counts = purpose == COUNT };
  gboolean with_scores = FALSE;
  KgeZsetDraft result;
  KgeScoreStyle style;
  gsize count;

  if (!parse (call, purpose, &algebra, &with_scores))
    return;
  if (purpose == COUNT)
    {
      kge_reply_integer (call, kge_algebra_run (&algebra, call->heap, NULL, NULL));
      return;
    }

  result = kge_zset_draft_new (call->heap);
  count = kge_algebra_run (&algebra, call->heap, collect_member, &result);
  if (purpose == STORE)
    {
      kge_store_draft (call, call->argv[1], &result, call->command->name);
      if (algebra.aggregate == KGE_AGGREGATE_COUNT)
        kge_call_propagate_key (call, call->argv[1]);
      return;
    }
  style = kge_score_style (call, with_scores);
  kge_reply_scored_array (call, count, style);
  kge_zset_draft_drain (&result, kge_scored_replier (style), call);
}

static void
cmd_zunion (KgeCall *call)
{
  combine (call, KGE_UNION, LIST);
}

static void
cmd_zinter (KgeCall *call)
{
  combine (call, KGE_INTERSECTION, LIST);
}

static void
cmd_zdiff (KgeCall *call)
{
  combine (call, KGE_DIFFERENCE, LIST);
}

static void
cmd_zunionstore (KgeCall *call)
{
  combine (call, KGE_UNION, STORE);
}

static void
cmd_zinterstore (KgeCall *call)
{
  combine (call, KGE_INTERSECTION, STORE);
}

static void
cmd_zdiffstore (KgeCall *call)
{
  combine (call, KGE_DIFFERENCE, STORE);
}

static void
cmd_zintercard (KgeCall *call)
{
  combine (call, KGE_INTERSECTION, COUNT);
}

#define WEIGHING " [WEIGHTS weight [weight ...]] [AGGREGATE <SUM|MIN|MAX|COUNT>]"

const KgeCommand kge_zset_algebra_commands[] = {
  { "zdiff",
    cmd_zdiff,
    -3,
    KGE_CMD_READONLY,
    KGE_ACL_SORTEDSET,
    { KGE_COUNTED_KEYS (1, KGE_READS) },
    .syntax = "numkeys key [key ...] [WITHSCORES]",
    .summary = "Lists the members of the first sorted set that none of the others has." },
  { "zdiffstore",
    cmd_zdiffstore,
    -4,
    KGE_CMD_GROW,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_OVERWRITES), KGE_COUNTED_KEYS (2, KGE_READS) },
    .syntax = "destination numkeys key [key ...]",
    .summary = "Stores what ZDIFF would list." },
  { "zinter",
    cmd_zinter,
    -3,
    KGE_CMD_READONLY,
    KGE_ACL_SORTEDSET,
    { KGE_COUNTED_KEYS (1, KGE_READS) },
    .syntax = "numkeys key [key ...]" WEIGHING " [WITHSCORES]",
    .summary = "Lists the members that all of the sets have, combining their scores." },
  { "zintercard",
    cmd_zintercard,
    -3,
    KGE_CMD_READONLY,
    KGE_ACL_SORTEDSET,
    { KGE_COUNTED_KEYS (1, KGE_READS) },
    .syntax = "numkeys key [key ...] [LIMIT limit]",
    .summary = "Counts the members that all of the sets have." },
  { "zinterstore",
    cmd_zinterstore,
    -4,
    KGE_CMD_GROW,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_OVERWRITES), KGE_COUNTED_KEYS (2, KGE_READS) },
    .syntax = "destination numkeys key [key ...]" WEIGHING,
    .summary = "Stores what ZINTER would list." },
  { "zunion",
    cmd_zunion,
    -3,
    KGE_CMD_READONLY,
    KGE_ACL_SORTEDSET,
    { KGE_COUNTED_KEYS (1, KGE_READS) },
    .syntax = "numkeys key [key ...]" WEIGHING " [WITHSCORES]",
    .summary = "Lists the members that any of the sets has, combining their scores." },
  { "zunionstore",
    cmd_zunionstore,
    -4,
    KGE_CMD_GROW,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_OVERWRITES), KGE_COUNTED_KEYS (2, KGE_READS) },
    .syntax = "destination numkeys key [key ...]" WEIGHING,
    .summary = "Stores what ZUNION would list." },
  { 0 },
};
