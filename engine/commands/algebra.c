#include "commands/algebra.h"

#include "types/large.h"
#include "types/tally.h"

#include <math.h>

/* Members are looked up this many at a time, so that the waits for memory overlap. */
#define GROUP_SIZE 32

/* Past this many members, searching a pack over and over costs more than indexing it once. */
#define FEW_MEMBERS 24
#define FEW_OPERANDS 4

typedef struct
{
  const KgeAlgebra *algebra;
  KgeMembersFunc visit;
  void *user_data;
  gsize found;

  KgeTally *tally; /* Of the union, or of the small operands of a difference. */
  double weight;   /* Of the operand that is being tallied. */

  KgeScored group[GROUP_SIZE];
  char room[GROUP_SIZE][KGE_NUMBER_SIZE];
  guint group_size;
} Run;

/* Returns 0 for operands that are all packed, and so small. */
static gsize
estimate_room (const KgeAlgebra *algebra, const KgeHeap *heap)
{
  gboolean intersects = algebra->operation == KGE_INTERSECTION;
  int count = algebra->operation == KGE_DIFFERENCE ? 1 : algebra->count;
  gsize total = intersects ? G_MAXSIZE : 0;

  for (int i = 0; i < count; i++)
    {
      KgeMembers members = algebra->operands[i].members;
      gsize room = members.value != NULL && kge_large_members (members.value) != NULL
                       ? kge_members_estimate_room (members, kge_members_length (members))
                       : 0;

      total = intersects ? MIN (total, room) : total + room;
    }

  /* A key may be named many times. */
  return MIN (total, 4 * kge_heap_used (heap));
}

gboolean
kge_algebra_open (KgeAlgebra *algebra, KgeCall *call, int first, int count, KgeType type)
{
  gsize room;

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
  room = algebra->only_counts ? 0 : estimate_room (algebra, call->heap);
  return room == 0 || kge_call_claim_room (call, room);
}

/* Infinity times zero, and the sum of opposite infinities, count as zero. */
static inline double
or_zero (double score)
{
  return isnan (score) ? 0 : score;
}

static inline double
weigh (const KgeAlgebra *algebra, double score, double weight)
{
  return algebra->aggregate == KGE_AGGREGATE_COUNT ? weight : score * weight;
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
add_to_tally (const KgeMember *member, void *user_data)
{
  Run *run = user_data;
  double score = or_zero (weigh (run->algebra, member->score, run->weight));
  gboolean is_new;
  KgeScored *total = kge_tally_add (run->tally, member->name, &is_new);

  total->score = is_new ? score : aggregate (run->algebra, total->score, score);
}

/* Tallies the operands from @first on, and takes them out of the algebra. */
static void
tally_operands (Run *run, KgeAlgebra *algebra, int first, KgeHeap *heap)
{
  gsize most = 0;
  g_autoptr (GHashTable) seen =
      algebra->count > FEW_OPERANDS ? g_hash_table_new (NULL, NULL) : NULL;

  /* A key that is named many times must not multiply the memory. */
  for (int i = first; i < algebra->count; i++)
    if (seen == NULL || g_hash_table_add (seen, (void *) algebra->operands[i].members.value))
      most += kge_members_length (algebra->operands[i].members);
  run->tally = kge_tally_new (most, kge_random_next (kge_heap_random (heap)));
  for (int i = first; i < algebra->count; i++)
    {
      run->weight = algebra->operands[i].weight;
      kge_members_scan (algebra->operands[i].members, 0, G_MAXSIZE, add_to_tally, run);
    }
  algebra->count = first;
}

static void
prefetch_group (const Run *run, KgeMembers members)
{
  const KgeTable *table = members.value != NULL ? kge_large_members (members.value) : NULL;
  guint64 hashes[GROUP_SIZE];

  if (table == NULL)
    return;
  for (guint i = 0; i < run->group_size; i++)
    hashes[i] = kge_table_hash (table, run->group[i].member);
  kge_table_prefetch_group (table, hashes, run->group_size);
}

/* Passes the first operand's members through each of the others, and emits what is left. */
static void
filter_group (Run *run)
{
  const KgeAlgebra *algebra = run->algebra;
  gboolean intersects = algebra->operation == KGE_INTERSECTION;

  for (int i = 1; i < algebra->count && run->group_size > 0; i++)
    {
      const KgeOperand *operand = &algebra->operands[i];
      guint kept = 0;

      prefetch_group (run, operand->members);
      for (guint j = 0; j < run->group_size; j++)
        {
          KgeScored scored = run->group[j];
          double score;

          if (kge_members_find (operand->members, scored.member, &score) != intersects)
            continue;
          if (intersects && !algebra->only_counts)
            scored.score =
                aggregate (algebra, scored.score, weigh (algebra, score, operand->weight));
          run->group[kept++] = scored;
        }
      run->group_size = kept;
    }
  for (guint j = 0; j < run->group_size; j++)
    emit (run, run->group[j].member, run->group[j].score);
  run->group_size = 0;
}

static void
add_to_group (const KgeMember *member, void *user_data)
{
  Run *run = user_data;
  const KgeOperand *first = &run->algebra->operands[0];
  KgeSlice name = member->name;

  if (run->tally != NULL && kge_tally_has (run->tally, name))
    return;
  if (kge_layout_of (first->members.value) == KGE_LAYOUT_INTEGERS)
    name.data = memcpy (run->room[run->group_size], name.data, name.length);
  run->group[run->group_size++] =
      (KgeScored){ name, or_zero (weigh (run->algebra, member->score, first->weight)) };
  if (run->group_size == GROUP_SIZE)
    filter_group (run);
}

static int
compare_lengths (const void *a, const void *b, void *user_data)
{
  gsize first = kge_members_length (((const KgeOperand *) a)->members);
  gsize second = kge_members_length (((const KgeOperand *) b)->members);

  return (first > second) - (first < second);
}

/* Whether reading all that is subtracted costs less than looking each member up in each of them. */
static gboolean
subtracts_little (const KgeAlgebra *algebra)
{
  gsize length = kge_members_length (algebra->operands[0].members);
  gsize others = 0;

  for (int i = 1; i < algebra->count; i++)
    others += kge_members_length (algebra->operands[i].members);
  if (algebra->count == 2 && others > 0 && kge_is_large (algebra->operands[1].members.value))
    return FALSE;
  return length > FEW_MEMBERS && others / algebra->count <= length / 2;
}

gsize
kge_algebra_run (KgeAlgebra *algebra, KgeHeap *heap, KgeMembersFunc visit, void *user_data)
{
  Run run = { algebra, visit, user_data };
  gsize limit = algebra->limit > 0 ? (gsize) algebra->limit : G_MAXSIZE;
  guint64 cursor = 0;

  /* Smallest first makes an intersection short, and adds scores in Redis's order. */
  if (algebra->operation != KGE_DIFFERENCE)
    g_qsort_with_data (algebra->operands, algebra->count, sizeof (KgeOperand), compare_lengths,
                       NULL);
  if (algebra->operation == KGE_UNION)
    {
      tally_operands (&run, algebra, 0, heap);
      algebra->expected = run.tally->count;
      for (gsize i = 0; i < run.tally->count; i++)
        emit (&run, run.tally->rows[i].member, run.tally->rows[i].score);
    }
  else
    {
      if (algebra->operation == KGE_DIFFERENCE && subtracts_little (algebra))
        tally_operands (&run, algebra, 1, heap);
      do
        {
          cursor = kge_members_scan (algebra->operands[0].members, cursor,
                                     MAX (limit - run.found, MIN (limit, GROUP_SIZE)), add_to_group,
                                     &run);
          filter_group (&run);
        }
      while (cursor != 0 && run.found < limit);
    }
  g_clear_pointer (&run.tally, kge_tally_free);
  return MIN (run.found, limit);
}
