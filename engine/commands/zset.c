/* Sorted sets, member by member. Ranges, pops and algebra have files of their own. */

#include "commands/zset.h"

#include "commands/families.h"

#include <math.h>

static void
reply_member (KgeSlice member, double score, void *call)
{
  kge_reply_bulk (call, member);
}

static void
reply_flat (KgeSlice member, double score, void *call)
{
  kge_reply_bulk (call, member);
  kge_reply_double (call, score);
}

static void
reply_paired (KgeSlice member, double score, void *call)
{
  kge_reply_array (call, 2);
  reply_flat (member, score, call);
}

KgeScoredFunc
kge_scored_replier (KgeScoreStyle style)
{
  return style == KGE_SCORES_OMITTED ? reply_member
         : style == KGE_SCORES_FLAT  ? reply_flat
                                     : reply_paired;
}

void
kge_store_draft (KgeCall *call, KgeSlice name, KgeZsetDraft *draft, const char *event)
{
  kge_store_result (call, name, KGE_TYPE_ZSET,
                    kge_zset_draft_build (draft, kge_zset_limits (call->server->config)), event);
}

typedef enum
{
  REFUSED,
  UNCHANGED,
  UPDATED,
  ADDED,
  NOT_A_NUMBER,
} Outcome;

/* Leaves the resulting score in @scored. */
static inline Outcome
add_member (KgeCall *call, KgeKey *key, KgeZaddFlags flags, KgeScored *scored)
{
  KgeZsetPlace place;

  if (flags
      & (kge_zset_find (kge_key_value (key), scored->member, &place) ? KGE_ZADD_NX : KGE_ZADD_XX))
    return REFUSED;
  if (place.found)
    {
      if (flags & KGE_ZADD_INCR)
        scored->score += place.score;
      if (isnan (scored->score))
        return NOT_A_NUMBER;
      if (((flags & KGE_ZADD_GT) && scored->score <= place.score)
          || ((flags & KGE_ZADD_LT) && scored->score >= place.score))
        return REFUSED;
      if (scored->score == place.score)
        return UNCHANGED;
    }
  kge_zset_put (call->heap, kge_key_value_address (key), kge_zset_limits (call->server->config),
                &place, *scored);
  return place.found ? UPDATED : ADDED;
}

void
kge_run_zadd (KgeCall *call, KgeZaddFlags flags, const KgeScored *members, int count)
{
  int outcomes[NOT_A_NUMBER + 1] = { 0 };
  KgeScored scored = { 0 };
  KgeKey key;

  if (!kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_ZSET))
    return;
  if (key.entry == NULL && !(flags & KGE_ZADD_XX))
    kge_key_set_value (&key, KGE_TYPE_ZSET, kge_zset_new (call->heap), KGE_NEVER);
  for (int i = 0; i < count; i++)
    {
      scored = members[i];
      outcomes[key.entry != NULL ? add_member (call, &key, flags, &scored) : REFUSED]++;
    }
  if (outcomes[ADDED] + outcomes[UPDATED] > 0)
    kge_key_changed (&key, KGE_EVENT_ZSET, flags & KGE_ZADD_INCR ? "zincr" : "zadd");

  if (!(flags & KGE_ZADD_INCR))
    kge_reply_integer (call, outcomes[ADDED] + (flags & KGE_ZADD_CH ? outcomes[UPDATED] : 0));
  else if (outcomes[NOT_A_NUMBER] > 0)
    kge_reply_error (call, "ERR resulting score is not a number (NaN)");
  else if (outcomes[REFUSED] > 0)
    kge_reply_null (call);
  else
    kge_reply_double (call, scored.score);
}

static inline KgeZaddFlags
flag_named (KgeSlice word)
{
  return kge_slice_is (word, "nx")     ? KGE_ZADD_NX
         : kge_slice_is (word, "xx")   ? KGE_ZADD_XX
         : kge_slice_is (word, "ch")   ? KGE_ZADD_CH
         : kge_slice_is (word, "gt")   ? KGE_ZADD_GT
         : kge_slice_is (word, "lt")   ? KGE_ZADD_LT
         : kge_slice_is (word, "incr") ? KGE_ZADD_INCR
                                       : 0;
}

static gboolean
check_flags (KgeCall *call, KgeZaddFlags flags, int words)
{
  guint exclusive = flags & (KGE_ZADD_NX | KGE_ZADD_GT | KGE_ZADD_LT);

  if (words == 0 || words % 2 != 0)
    return kge_reply_syntax_error (call);
  if ((flags & KGE_ZADD_NX) && (flags & KGE_ZADD_XX))
    return kge_reply_error (call, "ERR XX and NX options at the same time are not compatible");
  if (exclusive & (exclusive - 1))
    return kge_reply_error (call,
                            "ERR GT, LT, and/or NX options at the same time are not compatible");
  if ((flags & KGE_ZADD_INCR) && words > 2)
    return kge_reply_error (call, "ERR INCR option supports a single increment-element pair");
  return TRUE;
}

static void
add (KgeCall *call, KgeZaddFlags flags)
{
  g_autofree KgeScored *many = NULL;
  KgeScored few[16];
  KgeScored *members = few;
  int first = 2;
  int count;

  for (; first < call->argc && flag_named (call->argv[first]) != 0; first++)
    flags |= flag_named (call->argv[first]);
  if (!check_flags (call, flags, call->argc - first))
    return;

  count = (call->argc - first) / 2;
  if (count > (int) G_N_ELEMENTS (few))
    members = many = g_new (KgeScored, count);
  for (int i = 0; i < count; i++)
    {
      members[i].member = call->argv[first + 2 * i + 1];
      if (!kge_argument_double (call, first + 2 * i, &members[i].score))
        return;
    }
  kge_run_zadd (call, flags, members, count);
}

static void
cmd_zadd (KgeCall *call)
{
  add (call, 0);
}

static void
cmd_zincrby (KgeCall *call)
{
  add (call, KGE_ZADD_INCR);
}

static void
cmd_zrem (KgeCall *call)
{
  gint64 removed = 0;
  KgeKey key;

  if (!kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_ZSET))
    return;
  for (int i = 2; i < call->argc && key.entry != NULL; i++)
    removed += kge_zset_remove (call->heap, kge_key_value_address (&key), call->argv[i]);
  if (removed > 0)
    kge_key_changed (&key, KGE_EVENT_ZSET, "zrem");
  kge_reply_integer (call, removed);
}

static void
reply_score (KgeCall *call, const KgeKey *key, KgeSlice member)
{
  KgeZsetPlace place;

  if (kge_key_find_scored (key, member, &place))
    kge_reply_double (call, place.score);
  else
    kge_reply_null (call);
}

static void
cmd_zscore (KgeCall *call)
{
  KgeKey key;

  if (kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_ZSET))
    reply_score (call, &key, call->argv[2]);
}

static void
cmd_zmscore (KgeCall *call)
{
  KgeKey key;

  if (!kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_ZSET))
    return;
  kge_reply_array (call, call->argc - 2);
  for (int i = 2; i < call->argc; i++)
    reply_score (call, &key, call->argv[i]);
}

static void
reply_rank (KgeCall *call, gboolean reverse)
{
  gboolean with_score = call->argc == 4;
  KgeZsetPlace place;
  KgeKey key;

  if (call->argc > 4)
    kge_reply_arity_error (call);
  else if (with_score && !kge_argument_is (call, 3, "withscore"))
    kge_reply_syntax_error (call);
  else if (!kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_ZSET))
    return;
  else if (kge_key_find_scored (&key, call->argv[2], &place))
    {
      gsize rank = kge_zset_rank (kge_key_value (&key), &place);

      if (with_score)
        kge_reply_array (call, 2);
      kge_reply_integer (call, reverse ? kge_zset_length (kge_key_value (&key)) - 1 - rank : rank);
      if (with_score)
        kge_reply_double (call, place.score);
    }
  else if (with_score)
    kge_reply_null_array (call);
  else
    kge_reply_null (call);
}

static void
cmd_zrank (KgeCall *call)
{
  reply_rank (call, FALSE);
}

static void
cmd_zrevrank (KgeCall *call)
{
  reply_rank (call, TRUE);
}

static void
cmd_zcard (KgeCall *call)
{
  kge_run_length (call, KGE_TYPE_ZSET);
}

static void
cmd_zrandmember (KgeCall *call)
{
  kge_run_random_members (call, KGE_TYPE_ZSET);
}

static void
cmd_zscan (KgeCall *call)
{
  kge_run_member_scan (call, KGE_TYPE_ZSET);
}

const KgeCommand kge_zset_commands[] = {
  { "zadd",
    cmd_zadd,
    -4,
    KGE_CMD_FAST_GROW,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_UPDATES) },
    .member = 3,
    .syntax = "key [NX|XX] [GT|LT] [CH] [INCR] score member [score member ...]",
    .summary = "Adds members to a sorted set, or changes their scores." },
  { "zcard",
    cmd_zcard,
    2,
    KGE_CMD_FAST_READ,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_PEEKS) },
    .syntax = "key",
    .summary = "Counts the members of a sorted set." },
  { "zincrby",
    cmd_zincrby,
    4,
    KGE_CMD_FAST_GROW,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_MODIFIES) },
    .member = 3,
    .syntax = "key increment member",
    .summary = "Adds to a member's score, which starts at 0." },
  { "zmscore",
    cmd_zmscore,
    -3,
    KGE_CMD_FAST_READ,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_READS) },
    .member = 2,
    .syntax = "key member [member ...]",
    .summary = "Gives the scores of several members." },
  { "zrandmember",
    cmd_zrandmember,
    -2,
    KGE_CMD_READONLY,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key [count [WITHSCORES]]",
    .summary = "Picks members at random; a negative count allows repeats." },
  { "zrank",
    cmd_zrank,
    -3,
    KGE_CMD_FAST_READ,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_READS) },
    .member = 2,
    .syntax = "key member [WITHSCORE]",
    .summary = "Gives a member's place, counting from 0 at the lowest score." },
  { "zrem",
    cmd_zrem,
    -3,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_TRIMS) },
    .member = 2,
    .syntax = "key member [member ...]",
    .summary = "Removes members from a sorted set." },
  { "zrevrank",
    cmd_zrevrank,
    -3,
    KGE_CMD_FAST_READ,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_READS) },
    .member = 2,
    .syntax = "key member [WITHSCORE]",
    .summary = "Gives a member's place, counting from 0 at the highest score." },
  { "zscan",
    cmd_zscan,
    -3,
    KGE_CMD_READONLY,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key cursor [MATCH pattern] [COUNT count]",
    .summary = "Walks the members of a sorted set in steps." },
  { "zscore",
    cmd_zscore,
    3,
    KGE_CMD_FAST_READ,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_READS) },
    .member = 2,
    .syntax = "key member",
    .summary = "Gives a member's score." },
  { 0 },
};
