/* What the pops of lists and sorted sets share: choosing among keys, and waiting for one. */

#pragma once

#include "commands/members.h"

typedef struct
{
  int first_key; /* An index into the arguments. */
  int key_count;
  gboolean from_tail; /* RIGHT or MAX. */
  gint64 count;
} KgePop;

/* The keys of BLPOP or BZPOPMIN, which precede the timeout. */
static inline KgePop
kge_pop_before_timeout (const KgeCall *call, gboolean from_tail)
{
  return (KgePop){ 1, call->argc - 2, from_tail, 1 };
}

/* Reads LEFT or RIGHT for a list, and MIN or MAX for a sorted set. */
gboolean kge_argument_end (KgeCall *call, int index, KgeType type, gboolean *tail);

/* Reads `numkeys key [key ...] end [COUNT count]` from @index on. */
gboolean kge_pop_parse (KgePop *pop, KgeCall *call, int index, KgeType type);

/* Opens the first of the keys that exists. Otherwise replies or, if the argument at @timeout_index
 * (0 for none) allows, has the client wait; and returns FALSE. */
gboolean
kge_pop_open (const KgePop *pop, KgeCall *call, int timeout_index, KgeType type, KgeKey *key);
