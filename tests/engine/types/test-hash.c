#include "model.h"
#include "types/hash.h"

typedef struct
{
  gint64 deadline;
  char value[];
} Expected;

typedef struct
{
  KgeHeap *heap;
  KgeHash *hash;
  GHashTable *model;
  gint64 now;
  gint64 earliest;
  gsize visited;
} Pair;

typedef struct
{
  gsize variety;
  gboolean long_ones;
  gboolean deadlines;
} Shape;

static void
check_field (const KgeField *field, void *user_data)
{
  g_autofree char *name = g_strndup (field->name.data, field->name.length);
  Pair *pair = user_data;
  const Expected *expected = g_hash_table_lookup (pair->model, name);

  g_assert_nonnull (expected);
  assert_text (field->value, expected->value);
  g_assert_cmpint (field->deadline, ==, expected->deadline);
  pair->earliest = MIN (pair->earliest, field->deadline);
  pair->visited++;
}

static void
check_all (Pair *pair)
{
  guint64 cursor = 0;

  pair->visited = 0;
  pair->earliest = KGE_NEVER;
  do
    cursor = kge_hash_scan (pair->hash, cursor, 10, check_field, pair);
  while (cursor != 0);
  g_assert_cmpuint (pair->visited, ==, g_hash_table_size (pair->model));
  g_assert_cmpint (kge_hash_earliest_deadline (pair->hash), ==, pair->earliest);
  g_assert_cmpint (pair->earliest, >=, pair->now);
}

static void
forget_overdue (KgeSlice field, void *user_data)
{
  g_autofree char *name = g_strndup (field.data, field.length);
  Pair *pair = user_data;

  g_assert_cmpint (((Expected *) g_hash_table_lookup (pair->model, name))->deadline, <, pair->now);
  g_hash_table_remove (pair->model, name);
}

static void
step (Pair *pair, const Shape *shape, int growth)
{
  g_autofree char *name = pick_text (shape->variety, shape->long_ones);
  g_autofree char *value = pick_text (2000, shape->long_ones);
  gint64 deadline = shape->deadlines && chance (70) ? pair->now + (gint64) pick (3000) : KGE_NEVER;
  Expected *old = g_hash_table_lookup (pair->model, name);
  KgeField field;

  g_assert_cmpint (kge_hash_get (pair->hash, kge_slice_of (name), &field), ==, old != NULL);
  if (old != NULL)
    check_field (&field, pair);

  if (old != NULL && chance (20))
    kge_hash_set_deadline (pair->heap, &pair->hash, kge_slice_of (name), old->deadline = deadline);
  else if (chance (growth))
    {
      Expected *expected = g_malloc (sizeof *expected + strlen (value) + 1);
      gboolean keep = chance (30);

      expected->deadline = !keep ? deadline : old != NULL ? old->deadline : KGE_NEVER;
      memcpy (expected->value, value, strlen (value) + 1);
      field = (KgeField){ kge_slice_of (name), kge_slice_of (value),
                          keep ? KGE_KEEP_DEADLINE : deadline };
      g_assert_cmpint (kge_hash_set (pair->heap, &pair->hash, DEFAULT_LIMITS, &field), ==,
                       g_hash_table_insert (pair->model, g_strdup (name), expected));
    }
  else
    g_assert_cmpint (kge_hash_remove (pair->heap, &pair->hash, kge_slice_of (name)), ==,
                     g_hash_table_remove (pair->model, name));
}

static void
test_follows_model (const void *data)
{
  Pair pair = { kge_heap_new (1),
                .model = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free) };

  pair.hash = kge_hash_new (pair.heap);
  for (int i = 0; i < 20000; i++)
    {
      step (&pair, data, i / 5000 % 2 == 0 ? 90 : 10);
      kge_hash_remove_overdue (pair.heap, &pair.hash, ++pair.now, G_MAXSIZE, forget_overdue, &pair);
      g_assert_cmpuint (kge_hash_length (pair.hash), ==, g_hash_table_size (pair.model));
      if (i % 3000 == 0)
        pair.hash = recopy (pair.heap, KGE_TYPE_HASH, pair.hash);
      if (i % 500 == 0)
        check_all (&pair);
    }
  g_hash_table_unref (pair.model);
  destroy_with_heap (pair.heap, KGE_TYPE_HASH, pair.hash);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/hash/packed", &(Shape){ 120 }, test_follows_model);
  g_test_add_data_func ("/hash/large", &(Shape){ 3000, TRUE }, test_follows_model);
  g_test_add_data_func ("/hash/few-deadlines", &(Shape){ 20, FALSE, TRUE }, test_follows_model);
  g_test_add_data_func ("/hash/many-deadlines", &(Shape){ 3000, TRUE, TRUE }, test_follows_model);
  return g_test_run ();
}
