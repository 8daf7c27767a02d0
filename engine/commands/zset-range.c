/* Reading, counting, storing and removing ranges of sorted sets. Each is first turned into ranks.
 */

#include "commands/families.h"
#include "commands/lenient.h"
#include "commands/members.h"
#include "commands/zset.h"
#include "types/large.h"

/* So many members take about half a millisecond. */
#define QUICKLY_REMOVED 4096

typedef enum
{
  BY_OPTION, /* By rank, unless BYSCORE or BYLEX follows. */
  BY_RANK,
  BY_SCORE,
  BY_MEMBER,
} Measure;

typedef struct
{
  gint64 rank;
  double score;
  KgeSlice member;
  char mark; /* '(' excludes the bound; '-' and '+' lie beyond all members. */
} Bound;

typedef struct
{
  Measure measure;
  gboolean reverse;
  gboolean with_scores;
  gint64 offset;
  gint64 limit; /* Negative for none. */
  Bound low;
  Bound high;
} Range;

static inline gboolean
parse_bound (KgeCall *call, int index, Measure measure, Bound *bound)
{
  KgeSlice text = call->argv[index];

  if (measure == BY_RANK)
    return kge_argument_integer (call, index, &bound->rank);

  bound->mark = text.length > 0 ? text.data[0] : '\0';
  bound->member = text.length > 0 ? KGE_SLICE (text.data + 1, text.length - 1) : text;
  if (measure == BY_SCORE)
    return kge_parse_double_leniently (bound->mark == '(' ? bound->member : text, &bound->score)
           || kge_reply_error (call, "ERR min or max is not a float");
  return bound->mark == '(' || bound->mark == '['
         || ((bound->mark == '-' || bound->mark == '+') && text.length == 1)
         || kge_reply_error (call, "ERR min or max not valid string range item");
}

/* Reads the two bounds at @index. A reversed range of scores or members names the high one first.
 */
static inline gboolean
parse_bounds (KgeCall *call, int index, Range *range)
{
  gboolean swap = range->reverse && range->measure != BY_RANK;

  return parse_bound (call, index + swap, range->measure, &range->low)
         && parse_bound (call, index + !swap, range->measure, &range->high);
}

static gsize
count_below (const KgeZset *zset, Measure measure, const Bound *bound, gboolean or_equal)
{
  if (measure == BY_SCORE)
    return kge_zset_count_below_score (zset, bound->score, or_equal);
  if (bound->mark == '-' || bound->mark == '+')
    return bound->mark == '-' ? 0 : kge_zset_length (zset);
  return kge_zset_count_below_member (zset, bound->member, or_equal);
}

/* Returns the number of members in @range, and the lowest of their ranks. @zset may be NULL. */
static inline gsize
resolve (const KgeZset *zset, const Range *range, gsize *first)
{
  gsize low, high, count;

  if (zset == NULL || (range->measure != BY_RANK && range->offset < 0))
    return 0;
  if (range->measure == BY_RANK)
    {
      count = kge_clamp_range (range->low.rank, range->high.rank, kge_zset_length (zset), first);
      if (range->reverse && count > 0)
        *first = kge_zset_length (zset) - *first - count;
      return count;
    }

  low = count_below (zset, range->measure, &range->low, range->low.mark == '(');
  high = count_below (zset, range->measure, &range->high, range->high.mark != '(');
  if (high <= low + range->offset)
    return 0;
  count = MIN (high - low - range->offset, (gsize) range->limit);
  *first = range->reverse ? high - range->offset - count : low + range->offset;
  return count;
}

static gboolean
parse_options (KgeCall *call, int index, gboolean storing, Range *range)
{
  gboolean open = range->measure == BY_OPTION;

  for (int i = index; i < call->argc; i++)
    if (!storing && kge_argument_is (call, i, "withscores"))
      range->with_scores = TRUE;
    else if (i + 2 < call->argc && kge_argument_is (call, i, "limit"))
      {
        if (!kge_argument_integer (call, i + 1, &range->offset)
            || !kge_argument_integer (call, i + 2, &range->limit))
          return FALSE;
        i += 2;
      }
    else if (open && !range->reverse && kge_argument_is (call, i, "rev"))
      range->reverse = TRUE;
    else if (range->measure == BY_OPTION && kge_argument_is (call, i, "byscore"))
      range->measure = BY_SCORE;
    else if (range->measure == BY_OPTION && kge_argument_is (call, i, "bylex"))
      range->measure = BY_MEMBER;
    else
      return kge_reply_syntax_error (call);

  if (range->measure == BY_OPTION)
    range->measure = BY_RANK;
  if (range->measure == BY_RANK && range->limit != -1)
    return kge_reply_error (call, "ERR syntax error, LIMIT is only supported in combination with "
                                  "either BYSCORE or BYLEX");
  if (range->measure == BY_MEMBER && range->with_scores)
    return kge_reply_error (call,
                            "ERR syntax error, WITHSCORES not supported in combination with BYLEX");
  return TRUE;
}

static void
reply_range (KgeCall *call, Measure measure, gboolean reverse)
{
  Range range = { measure, reverse, .limit = -1 };
  KgeScoreStyle style;
  gsize first, count;
  KgeKey key;

  if (!parse_options (call, 4, FALSE, &range) || !parse_bounds (call, 2, &range)
      || !kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_ZSET))
    return;
  style = kge_score_style (call, range.with_scores);
  count = resolve (kge_key_value (&key), &range, &first);
  kge_reply_scored_array (call, count, style);
  if (count > 0)
    kge_zset_range (kge_key_value (&key), first, count, range.reverse, kge_scored_replier (style),
                    call);
}

static void
cmd_zrangestore (KgeCall *call)
{
  Range range = { BY_OPTION, .limit = -1 };
  KgeZsetDraft draft;
  gsize first, count;
  KgeKey key;

  if (!parse_options (call, 5, TRUE, &range) || !parse_bounds (call, 3, &range)
      || !kge_key_open_read (&key, call, call->argv[2], KGE_TYPE_ZSET))
    return;
  count = resolve (kge_key_value (&key), &range, &first);
  if (!kge_call_claim_room (call, kge_members_estimate_room (kge_members_of (&key), count)))
    return;
  draft = kge_zset_draft_new (call->heap);
  if (count > 0)
    kge_zset_range (kge_key_value (&key), first, count, FALSE, kge_zset_draft_add, &draft);
  kge_store_draft (call, call->argv[1], &draft, "zrangestore");
}

static void
count_range (KgeCall *call, Measure measure)
{
  Range range = { measure, .limit = -1 };
  gsize first;
  KgeKey key;

  if (parse_bounds (call, 2, &range)
      && kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_ZSET))
    kge_reply_integer (call, resolve (kge_key_value (&key), &range, &first));
}

/* When most of a huge set goes, the rest is copied, and the old set is freed in slices. */
static void
remove_ranks (KgeCall *call, KgeKey *key, gsize first, gsize count)
{
  gsize kept = kge_zset_length (kge_key_value (key)) - count;

  if (count > QUICKLY_REMOVED && kge_is_large (kge_key_value (key)) && kept < count / 2
      && kge_heap_has_room (call->heap, kge_members_estimate_room (kge_members_of (key), kept)))
    kge_key_set_value (key, KGE_TYPE_ZSET,
                       kge_zset_copy_around (call->heap, kge_key_value (key), first, count),
                       kge_key_deadline (key));
  else
    kge_zset_remove_range (call->heap, kge_key_value_address (key), first, count);
}

static void
remove_range (KgeCall *call, Measure measure)
{
  Range range = { measure, .limit = -1 };
  gsize first, count;
  KgeKey key;

  if (!parse_bounds (call, 2, &range)
      || !kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_ZSET))
    return;
  count = resolve (kge_key_value (&key), &range, &first);
  if (count > 0)
    {
      remove_ranks (call, &key, first, count);
      kge_key_changed (&key, KGE_EVENT_ZSET, call->command->name);
    }
  kge_reply_integer (call, count);
}

static void
cmd_zrange (KgeCall *call)
{
  reply_range (call, BY_OPTION, FALSE);
}

static void
cmd_zrevrange (KgeCall *call)
{
  reply_range (call, BY_RANK, TRUE);
}

static void
cmd_zrangebyscore (KgeCall *call)
{
  reply_range (call, BY_SCORE, FALSE);
}

static void
cmd_zrevrangebyscore (KgeCall *call)
{
  reply_range (call, BY_SCORE, TRUE);
}

static void
cmd_zrangebylex (KgeCall *call)
{
  reply_range (call, BY_MEMBER, FALSE);
}

static void
cmd_zrevrangebylex (KgeCall *call)
{
  reply_range (call, BY_MEMBER, TRUE);
}

static void
cmd_zcount (KgeCall *call)
{
  count_range (call, BY_SCORE);
}

static void
cmd_zlexcount (KgeCall *call)
{
  count_range (call, BY_MEMBER);
}

static void
cmd_zremrangebyrank (KgeCall *call)
{
  remove_range (call, BY_RANK);
}

static void
cmd_zremrangebyscore (KgeCall *call)
{
  remove_range (call, BY_SCORE);
}

static void
cmd_zremrangebylex (KgeCall *call)
{
  remove_range (call, BY_MEMBER);
}

const KgeCommand kge_zset_range_commands[] = {
  { "zcount",
    cmd_zcount,
    4,
    KGE_CMD_FAST_READ,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key min max",
    .summary = "Counts the members between two scores; ( excludes a bound." },
  { "zlexcount",
    cmd_zlexcount,
    4,
    KGE_CMD_FAST_READ,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key min max",
    .summary = "Counts the members between two strings, where all scores are equal." },
  { "zrange",
    cmd_zrange,
    -4,
    KGE_CMD_READONLY,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key start stop [BYSCORE|BYLEX] [REV] [LIMIT offset count] [WITHSCORES]",
    .summary = "Lists the members between two ranks, scores or strings." },
  { "zrangebylex",
    cmd_zrangebylex,
    -4,
    KGE_CMD_READONLY,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key min max [LIMIT offset count]",
    .summary = "Lists the members between two strings, where all scores are equal." },
  { "zrangebyscore",
    cmd_zrangebyscore,
    -4,
    KGE_CMD_READONLY,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key min max [WITHSCORES] [LIMIT offset count]",
    .summary = "Lists the members between two scores, lowest first." },
  { "zrangestore",
    cmd_zrangestore,
    -5,
    KGE_CMD_GROW,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_OVERWRITES), KGE_KEY (2, KGE_READS) },
    .syntax = "destination source start stop [BYSCORE|BYLEX] [REV] [LIMIT offset count]",
    .summary = "Stores what ZRANGE would list." },
  { "zremrangebylex",
    cmd_zremrangebylex,
    4,
    KGE_CMD_WRITE,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_TRIMS) },
    .syntax = "key min max",
    .summary = "Removes the members between two strings, where all scores are equal." },
  { "zremrangebyrank",
    cmd_zremrangebyrank,
    4,
    KGE_CMD_WRITE,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_TRIMS) },
    .syntax = "key start stop",
    .summary = "Removes the members between two ranks." },
  { "zremrangebyscore",
    cmd_zremrangebyscore,
    4,
    KGE_CMD_WRITE,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_TRIMS) },
    .syntax = "key min max",
    .summary = "Removes the members between two scores." },
  { "zrevrange",
    cmd_zrevrange,
    -4,
    KGE_CMD_READONLY,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key start stop [WITHSCORES]",
    .summary = "Lists the members between two ranks, counted from the highest score." },
  { "zrevrangebylex",
    cmd_zrevrangebylex,
    -4,
    KGE_CMD_READONLY,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key max min [LIMIT offset count]",
    .summary = "As ZRANGEBYLEX, backwards." },
  { "zrevrangebyscore",
    cmd_zrevrangebyscore,
    -4,
    KGE_CMD_READONLY,
    KGE_ACL_SORTEDSET,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key max min [WITHSCORES] [LIMIT offset count]",
    .summary = "Lists the members between two scores, highest first." },
  { 0 },
};
