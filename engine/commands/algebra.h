/* Unions, intersections and differences, of sets and sorted sets alike. */

#pragma once

#include "commands/members.h"

typedef enum
{
  KGE_UNION,
  KGE_INTERSECTION,
  KGE_DIFFERENCE,
} KgeOperation;

typedef enum
{
  KGE_AGGREGATE_SUM,
  KGE_AGGREGATE_MIN,
  KGE_AGGREGATE_MAX,
  KGE_AGGREGATE_COUNT, /* The sum, with every score taken as 1. */
} KgeAggregate;

typedef struct
{
  KgeMembers members;
  double weight;
} KgeOperand;

typedef struct
{
  KgeOperation operation;
  gboolean only_counts; /* An intersection that keeps nothing, and so needs no room. */
  KgeAggregate aggregate;
  KgeOperand *operands;
  int count;
  gint64 limit;   /* An intersection may stop once it has this many members; 0 for never. */
  gsize expected; /* Set before the first member is visited, if their number is known by then. */
} KgeAlgebra;

/* Opens @count keys from argument @first on, each with a weight of 1. They must be of @type, or
 * sets. Returns FALSE, having replied, if one is not. */
gboolean kge_algebra_open (KgeAlgebra *algebra, KgeCall *call, int first, int count, KgeType type);

/* Uses the operands up. Visits each member of the result once, with its score. Returns their
 * number; @visit may be NULL.
 */
gsize kge_algebra_run (KgeAlgebra *algebra, KgeHeap *heap, KgeMembersFunc visit, void *user_data);

static inline void
kge_algebra_clear (KgeAlgebra *algebra)
{
  g_free (algebra->operands);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KgeAlgebra, kge_algebra_clear)
