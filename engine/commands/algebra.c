#include "commands/algebra.h"

#include <math.h>

/* Up to this many operands, a union looks each member up in the others instead of collecting. */
#define FEW_OPERANDS 3

typedef struct
{
  const KgeAlgebra *algebra;
  KgeHeap *heap;
  KgeMembersFunc visit;
  void *user_data;
  int current; /* The operand that is being walked. */
  gsize found;
  KgeTable sums;
} Run;

typedef struct
{
  double score;
  gsize length;
  char name[];
} Sum;

gboolean
kge_algebra_open (KgeAlgebra *algebra, KgeCall *call, int first, int count, KgeType type)
{
  algebra->operands = g_new (KgeOperand, count);
  algebra->count = count;
  for (int i = 0; i < count; i++)
    {
      KgeKey key;

      kge_key_open_read (&key, call, call->argv[first + i], KGE_TYPE_ANY);
      if (key.entry != NULL && key.entry->type != type && key.entry->type != KGE_TYPE_SET)
        return kge_reply_wrong_type (call);
      algebra->operands[i] = (KgeOperand){ kge_members_of (&key), 1 };
    }
  return TRUE;
}

/* Infinity times zero, and the sum of opposite infinities, count as zero. */
static inline double
or_zero (double score)
{
  return isnan (score) ? 0 : score;
}

static inline double
aggregate (const KgeAlgebra *algebra, double total, double score)
{
  switch (algebra->aggregate)
    {
    case KGE_AGGREGATE_MIN:
      return score < total ? score : total;
    case KGE_AGGREGATE_MAX:
      return score > total ? score : total;
    default:
      return or_zero (total + score);
    }
}

static inline void
emit (Run *run, KgeSlice name, double score)
{
  run->found++;
  if (run->visit != NULL)
    run->visit (&(KgeMember){ name, .score = score }, run->user_data);
}

static void
intersect (const KgeMember *member, void *user_data)
{
  Run *run = user_data;
  const KgeOperand *operands = run->algebra->operands;
  double total = or_zero (member->score * operands[0].weight);
  double score;

  for (int i = 1; i < run->algebra->count; i++)
    {
      if (!kge_members_find (operands[i].members, member->name, &score))
        return;
      total = aggregate (run->algebra, total, score * operands[i].weight);
    }
  emit (run, member->name, total);
}

static void
subtract (const KgeMember *member, void *user_data)
{
  Run *run = user_data;
  double score;

  for (int i = 1; i < run->algebra->count; i++)
    if (kge_members_find (run->algebra->operands[i].members, member->name, &score))
      return;
  emit (run, member->name, member->score);
}

/* A member belongs to the first operand that has it. */
static void
unite (const KgeMember *member, void *user_data)
{
  Run *run = user_data;
  const KgeOperand *operands = run->algebra->operands;
  double total = or_zero (member->score * operands[run->current].weight);
  double score;

  for (int i = 0; i < run->algebra->count; i++)
    {
      if (i == run->current || !kge_members_find (operands[i].members, member->name, &score))
        continue;
      if (i < run->current)
        return;
      total = aggregate (run->algebra, total, or_zero (score * operands[i].weight));
    }
  emit (run, member->name, total);
}

static inline KgeSlice
sum_name (const void *item)
{
  const Sum *sum = item;

  return KGE_SLICE (sum->name, sum->length);
}

static void
add_to_sums (const KgeMember *member, void *user_data)
{
  Run *run = user_data;
  double score = or_zero (member->score * run->algebra->operands[run->current].weight);
  guint64 hash = kge_table_hash (&run->sums, member->name);
  Sum *sum = kge_table_find (&run->sums, hash, member->name, sum_name);

  if (sum != NULL)
    {
      sum->score = aggregate (run->algebra, sum->score, score);
      return;
    }
  sum = kge_heap_alloc (run->heap, sizeof *sum + member->name.length);
  *sum = (Sum){ score, member->name.length };
  kge_copy (sum->name, member->name.data, sum->length);
  kge_table_insert (&run->sums, run->heap, hash, sum);
}

static void
emit_and_free_sum (void *item, void *user_data)
{
  Run *run = user_data;
  Sum *sum = item;

  emit (run, sum_name (sum), sum->score);
  kge_heap_free (run->heap, sum, sizeof *sum + sum->length);
}

static void
run_union (Run *run)
{
  const KgeAlgebra *algebra = run->algebra;
  gboolean collect = algebra->count > FEW_OPERANDS;

  if (collect)
    kge_table_init (&run->sums, run->heap, sum_name);
  for (; run->current < algebra->count; run->current++)
    kge_members_scan (algebra->operands[run->current].members, 0, G_MAXSIZE,
                      collect ? add_to_sums : unite, run);
  if (collect)
    kge_table_destroy (&run->sums, run->heap, G_MAXSIZE, emit_and_free_sum, run);
}

static int
compare_lengths (const void *a, const void *b, void *user_data)
{
  gsize first = kge_members_length (((const KgeOperand *) a)->members);
  gsize second = kge_members_length (((const KgeOperand *) b)->members);

  return (first > second) - (first < second);
}

gsize
kge_algebra_run (KgeAlgebra *algebra, KgeHeap *heap, KgeMembersFunc visit, void *user_data)
{
  Run run = { algebra, heap, visit, user_data };
  gsize limit = algebra->limit > 0 ? (gsize) algebra->limit : G_MAXSIZE;
  guint64 cursor = 0;

  /* Smallest first makes an intersection short, and adds scores in Redis's order. */
  if (algebra->operation != KGE_DIFFERENCE)
    g_qsort_with_data (algebra->operands, algebra->count, sizeof (KgeOperand), compare_lengths,
                       NULL);
  if (algebra->operation == KGE_UNION)
    run_union (&run);
  else
    do
      cursor = kge_members_scan (algebra->operands[0].members, cursor, limit,
                                 algebra->operation == KGE_DIFFERENCE ? subtract : intersect, &run);
    while (cursor != 0 && run.found < limit);
  return MIN (run.found, limit);
}
