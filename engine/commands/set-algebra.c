#include "commands/algebra.h"
#include "commands/families.h"
#include "keyspace/limits.h"
#include "server/server.h"
#include "types/integers.h"
#include "types/set.h"

/* Each merge copies the result so far, so many operands go through a table instead. */
#define MOST_TO_MERGE 16

typedef struct
{
  KgeCall *call;
  const KgeAlgebra *algebra;
  KgeSet *set; /* NULL before the first member. */
} Collecting;

static void
reply_member (const KgeMember *member, void *call)
{
  kge_reply_bulk (call, member->name);
}

static void
collect_member (const KgeMember *member, void *user_data)
{
  Collecting *collecting = user_data;
  KgePackLimits limits = kge_set_limits (collecting->call->server->config);
  KgeHeap *heap = collecting->call->heap;

  if (collecting->set == NULL)
    collecting->set = kge_set_new_for (heap, limits, collecting->algebra->expected);
  kge_set_add (heap, &collecting->set, limits, member->name);
}

/* The result, in order and of any length, if the operands are few and all arrays of integers.
 * Otherwise NULL. */
static KgeSet *
merge_integers (KgeHeap *heap, const KgeAlgebra *algebra)
{
  static const KgeKeep keeps[] = {
    [KGE_UNION] = KGE_KEEP_FIRST_ONLY | KGE_KEEP_SECOND_ONLY | KGE_KEEP_SHARED,
    [KGE_INTERSECTION] = KGE_KEEP_SHARED,
    [KGE_DIFFERENCE] = KGE_KEEP_FIRST_ONLY,
  };
  static const KgeIntegers none = { KGE_LAYOUT_INTEGERS, 1, sizeof none };
  KgeIntegers *result;

  for (int i = 0; i < algebra->count; i++)
    if (i == MOST_TO_MERGE
        || (algebra->operands[i].members.value != NULL
            && kge_layout_of (algebra->operands[i].members.value) != KGE_LAYOUT_INTEGERS))
      return NULL;

  result = kge_integers_new (heap);
  for (int i = 0; i < algebra->count; i++)
    {
      const KgeIntegers *operand = algebra->operands[i].members.value;
      KgeIntegers *so_far = result;

      result = kge_integers_merge (heap, so_far, operand != NULL ? operand : &none,
                                   keeps[i == 0 ? KGE_UNION : algebra->operation]);
      kge_set_info.destroy (heap, so_far, G_MAXSIZE);
    }
  return (KgeSet *) result;
}

static void
reply_result (KgeCall *call, KgeOperation operation)
{
  g_auto (KgeAlgebra) algebra = { operation };
  gsize mark = kge_reply_mark (call);
  KgeSet *merged;

  if (!kge_algebra_open (&algebra, call, 1, call->argc - 1, KGE_TYPE_SET))
    return;
  merged = merge_integers (call->heap, &algebra);
  if (merged == NULL)
    {
      kge_reply_set_at (call, mark, kge_algebra_run (&algebra, call->heap, reply_member, call));
      return;
    }
  kge_reply_set (call, kge_set_length (merged));
  kge_members_scan ((KgeMembers){ KGE_TYPE_SET, merged }, 0, G_MAXSIZE, reply_member, call);
  kge_set_info.destroy (call->heap, merged, G_MAXSIZE);
}

static void
store_result (KgeCall *call, KgeOperation operation)
{
  g_auto (KgeAlgebra) algebra = { operation };
  Collecting result = { call, &algebra };

  if (!kge_algebra_open (&algebra, call, 2, call->argc - 2, KGE_TYPE_SET))
    return;
  result.set = merge_integers (call->heap, &algebra);
  if (result.set != NULL
      && kge_set_length (result.set) > kge_set_limits (call->server->config).integers)
    kge_set_info.destroy (call->heap, g_steal_pointer (&result.set), G_MAXSIZE);
  if (result.set == NULL && kge_algebra_run (&algebra, call->heap, collect_member, &result) == 0)
    result.set = kge_set_new (call->heap);
  kge_store_result (call, call->argv[1], KGE_TYPE_SET, result.set, call->command->name);
}

static void
cmd_sunion (KgeCall *call)
{
  reply_result (call, KGE_UNION);
}

static void
cmd_sinter (KgeCall *call)
{
  reply_result (call, KGE_INTERSECTION);
}

static void
cmd_sdiff (KgeCall *call)
{
  reply_result (call, KGE_DIFFERENCE);
}

static void
cmd_sunionstore (KgeCall *call)
{
  store_result (call, KGE_UNION);
}

static void
cmd_sinterstore (KgeCall *call)
{
  store_result (call, KGE_INTERSECTION);
}

static void
cmd_sdiffstore (KgeCall *call)
{
  store_result (call, KGE_DIFFERENCE);
}

static gboolean
parse_cardinality (KgeCall *call, gint64 *count, gint64 *limit)
{
  if (!kge_argument_range (call, 1, 1, G_MAXINT64, "ERR numkeys should be greater than 0", count))
    return FALSE;
  if (*count > call->argc - 2)
    return kge_reply_error (call, "ERR Number of keys can't be greater than number of args");
  for (int i = 2 + *count; i < call->argc; i += 2)
    {
      if (i + 1 == call->argc || !kge_argument_is (call, i, "limit"))
        return kge_reply_syntax_error (call);
      if (!kge_argument_range (call, i + 1, 0, G_MAXINT64, "ERR LIMIT can't be negative", limit))
        return FALSE;
    }
  return TRUE;
}

static void
cmd_sintercard (KgeCall *call)
{
  g_auto (KgeAlgebra) algebra = { KGE_INTERSECTION, .only_counts = TRUE };
  gint64 count;

  if (parse_cardinality (call, &count, &algebra.limit)
      && kge_algebra_open (&algebra, call, 2, count, KGE_TYPE_SET))
    kge_reply_integer (call, kge_algebra_run (&algebra, call->heap, NULL, NULL));
}

const KgeCommand kge_set_algebra_commands[] = {
  { "sdiff",
    cmd_sdiff,
    -2,
    KGE_CMD_READONLY,
    KGE_ACL_SET,
    { KGE_KEYS (1, -1, 1, KGE_READS) },
    .syntax = "key [key ...]",
    .summary = "Lists the members of the first set that none of the others has." },
  { "sdiffstore",
    cmd_sdiffstore,
    -3,
    KGE_CMD_GROW,
    KGE_ACL_SET,
    { KGE_KEY (1, KGE_OVERWRITES), KGE_KEYS (2, -1, 1, KGE_READS) },
    .syntax = "destination key [key ...]",
    .summary = "Stores what SDIFF would list." },
  { "sinter",
    cmd_sinter,
    -2,
    KGE_CMD_READONLY,
    KGE_ACL_SET,
    { KGE_KEYS (1, -1, 1, KGE_READS) },
    .syntax = "key [key ...]",
    .summary = "Lists the members that all of the sets have." },
  { "sintercard",
    cmd_sintercard,
    -3,
    KGE_CMD_READONLY,
    KGE_ACL_SET,
    { KGE_COUNTED_KEYS (1, KGE_READS) },
    .syntax = "numkeys key [key ...] [LIMIT limit]",
    .summary = "Counts the members that all of the sets have." },
  { "sinterstore",
    cmd_sinterstore,
    -3,
    KGE_CMD_GROW,
    KGE_ACL_SET,
    { KGE_KEY (1, KGE_UPDATES), KGE_KEYS (2, -1, 1, KGE_READS) },
    .syntax = "destination key [key ...]",
    .summary = "Stores what SINTER would list." },
  { "sunion",
    cmd_sunion,
    -2,
    KGE_CMD_READONLY,
    KGE_ACL_SET,
    { KGE_KEYS (1, -1, 1, KGE_READS) },
    .syntax = "key [key ...]",
    .summary = "Lists the members that any of the sets has." },
  { "sunionstore",
    cmd_sunionstore,
    -3,
    KGE_CMD_GROW,
    KGE_ACL_SET,
    { KGE_KEY (1, KGE_OVERWRITES), KGE_KEYS (2, -1, 1, KGE_READS) },
    .syntax = "destination key [key ...]",
    .summary = "Stores what SUNION would list." },
  { 0 },
};
