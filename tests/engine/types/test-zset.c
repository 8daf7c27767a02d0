#include "model.h"
#include "types/zset.h"

#include <math.h>

typedef struct
{
  KgeHeap *heap;
  KgeZset *zset;
  GSequence *order;  /* Of KgeScored. */
  GHashTable *items; /* A member, to its place in `order`. */
  GSequenceIter *expected;
  gboolean reverse;
} Pair;

typedef struct
{
  gsize variety;
  double (*pick_score) (int step);
} Shape;

static double
spread_score (int step)
{
  return chance (1) ? chance (50) ? INFINITY : -INFINITY
                    : ldexp (g_test_rand_double_range (-1, 1), (int) pick (40) - 20);
}

static double
tied_score (int step)
{
  return (double) pick (7) - 3;
}

static double
equal_score (int step)
{
  return 0;
}

static double
rising_score (int step)
{
  return 1.7e12 + step;
}

static double
falling_score (int step)
{
  return -step;
}

static int
compare_scored (const void *first, const void *second, void *user_data)
{
  const KgeScored *a = first;
  const KgeScored *b = second;

  return a->score != b->score ? a->score < b->score ? -1 : 1
                              : kge_slice_compare (a->member, b->member);
}

static gboolean
forget (Pair *pair, const char *member)
{
  GSequenceIter *item = g_hash_table_lookup (pair->items, member);

  if (item != NULL)
    g_sequence_remove (item);
  return g_hash_table_remove (pair->items, member);
}

static void
check_next (KgeSlice member, double score, void *user_data)
{
  Pair *pair = user_data;

  g_assert_cmpint (
      compare_scored (&(KgeScored){ member, score }, g_sequence_get (pair->expected), NULL), ==, 0);
  pair->expected = (pair->reverse ? g_sequence_iter_prev : g_sequence_iter_next) (pair->expected);
}

static void
check_range (Pair *pair, gsize first, gsize count)
{
  pair->reverse = count > 0 && chance (50);
  pair->expected = g_sequence_get_iter_at_pos (pair->order, first + (count - 1) * pair->reverse);
  kge_zset_range (pair->zset, first, count, pair->reverse, check_next, pair);
}

static gsize
count_up_to (Pair *pair, KgeScored scored)
{
  return g_sequence_iter_get_position (
      g_sequence_search (pair->order, &scored, compare_scored, NULL));
}

static void
check_member (Pair *pair, const Shape *shape, KgeScored scored)
{
  GSequenceIter *item = g_hash_table_lookup (pair->items, scored.member.data);
  KgeZsetPlace place;

  g_assert_cmpint (kge_zset_find (pair->zset, scored.member, &place), ==, item != NULL);
  if (item != NULL)
    {
      g_assert_cmpfloat (place.score, ==, ((KgeScored *) g_sequence_get (item))->score);
      g_assert_cmpuint (kge_zset_rank (pair->zset, &place), ==,
                        g_sequence_iter_get_position (item));
    }
  g_assert_cmpuint (kge_zset_count_below_score (pair->zset, scored.score, TRUE), ==,
                    count_up_to (pair, (KgeScored){ KGE_LITERAL ("~"), scored.score }));
  if (shape->pick_score == equal_score)
    g_assert_cmpuint (kge_zset_count_below_member (pair->zset, scored.member, FALSE), ==,
                      count_up_to (pair, scored) - (item != NULL));
}

static void
remove_range (Pair *pair, gsize first, gsize count)
{
  kge_zset_remove_range (pair->heap, &pair->zset, first, count);
  for (; count > 0; count--)
    forget (pair, ((KgeScored *) g_sequence_get (g_sequence_get_iter_at_pos (pair->order, first)))
                      ->member.data);
}

static void
step (Pair *pair, const Shape *shape, int number, gboolean growing)
{
  char *member = pick_text (shape->variety, shape->variety > 1000 && chance (10));
  KgeScored scored = { kge_slice_of (member), shape->pick_score (number) };
  gsize length = g_hash_table_size (pair->items);
  gsize first = chance (20) ? 0 : pick (length + 1);
  gsize most = chance (2) ? 300 : 5;
  gsize count = pick (MIN (length - first, most) + 1);

  g_assert_cmpuint (kge_zset_length (pair->zset), ==, length);
  check_member (pair, shape, scored);
  check_range (pair, first, count);
  if (chance (growing ? 95 : 20))
    {
      g_assert_cmpint (kge_zset_add (pair->heap, &pair->zset, DEFAULT_LIMITS, scored), ==,
                       !forget (pair, member));
      g_hash_table_insert (pair->items, member,
                           g_sequence_insert_sorted (pair->order,
                                                     g_memdup2 (&scored, sizeof scored),
                                                     compare_scored, NULL));
      return;
    }
  if (!growing && chance (60))
    remove_range (pair, first, count);
  else
    g_assert_cmpint (kge_zset_remove (pair->heap, &pair->zset, scored.member), ==,
                     forget (pair, member));
  g_free (member);
}

static void
rebuild_from_draft (Pair *pair)
{
  KgeZsetDraft draft = kge_zset_draft_new (pair->heap);

  kge_zset_scan (pair->zset, 0, G_MAXSIZE, kge_zset_draft_add, &draft);
  kge_type_info (KGE_TYPE_ZSET)->destroy (pair->heap, pair->zset, G_MAXSIZE);
  pair->zset = kge_zset_draft_build (&draft, DEFAULT_LIMITS);
}

/* The large shapes grow a tree of three levels, and take it down again. */
static void
test_follows_model (const void *data)
{
  Pair pair = { kge_heap_new (1), .order = g_sequence_new (g_free),
                .items = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };

  pair.zset = kge_zset_new (pair.heap);
  for (int i = 0; i < 16000; i++)
    {
      step (&pair, data, i, i < 8000 || i > 13000);
      if (i % 7000 == 0)
        pair.zset = recopy (pair.heap, KGE_TYPE_ZSET, pair.zset);
      if (i % 3000 == 0)
        rebuild_from_draft (&pair);
      if (i % 1000 == 0)
        check_range (&pair, 0, kge_zset_length (pair.zset));
    }
  g_sequence_free (pair.order);
  g_hash_table_unref (pair.items);
  destroy_with_heap (pair.heap, KGE_TYPE_ZSET, pair.zset);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/zset/packed/spread", &(Shape){ 100, spread_score }, test_follows_model);
  g_test_add_data_func ("/zset/packed/equal", &(Shape){ 100, equal_score }, test_follows_model);
  g_test_add_data_func ("/zset/large/spread", &(Shape){ 15000, spread_score }, test_follows_model);
  g_test_add_data_func ("/zset/large/tied", &(Shape){ 15000, tied_score }, test_follows_model);
  g_test_add_data_func ("/zset/large/equal", &(Shape){ 15000, equal_score }, test_follows_model);
  g_test_add_data_func ("/zset/large/rising", &(Shape){ 15000, rising_score }, test_follows_model);
  g_test_add_data_func ("/zset/large/falling", &(Shape){ 15000, falling_score },
                        test_follows_model);
  return g_test_run ();
}
