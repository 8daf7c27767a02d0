/* What the commands of sorted sets, and the geographic ones on top of them, share. */

#pragma once

#include "commands/members.h"
#include "keyspace/limits.h"
#include "server/server.h"
#include "types/zset.h"

typedef enum
{
  KGE_ZADD_NX = 1 << 0,
  KGE_ZADD_XX = 1 << 1,
  KGE_ZADD_CH = 1 << 2,
  KGE_ZADD_GT = 1 << 3,
  KGE_ZADD_LT = 1 << 4,
  KGE_ZADD_INCR = 1 << 5,
} KgeZaddFlags;

/* Adds to the call's first key and replies, as ZADD does. */
void kge_run_zadd (KgeCall *call, KgeZaddFlags flags, const KgeScored *members, int count);

static inline gboolean
kge_key_find_scored (const KgeKey *key, KgeSlice member, KgeZsetPlace *place)
{
  return key->entry != NULL && kge_zset_find (kge_key_value (key), member, place);
}

typedef enum
{
  KGE_SCORES_OMITTED,
  KGE_SCORES_FLAT,
  KGE_SCORES_PAIRED,
} KgeScoreStyle;

static inline KgeScoreStyle
kge_score_style (const KgeCall *call, gboolean with_scores)
{
  return !with_scores          ? KGE_SCORES_OMITTED
         : call->protocol == 3 ? KGE_SCORES_PAIRED
                               : KGE_SCORES_FLAT;
}

/* A KgeScoredFunc whose user data is the call. */
KgeScoredFunc kge_scored_replier (KgeScoreStyle style);

/* Starts an array for @count members in @style. */
static inline void
kge_reply_scored_array (KgeCall *call, gsize count, KgeScoreStyle style)
{
  kge_reply_array (call, style == KGE_SCORES_FLAT ? count * 2 : count);
}

/* Ends @draft by storing it as kge_store_result() does. */
void kge_store_draft (KgeCall *call, KgeSlice name, KgeZsetDraft *draft, const char *event);
