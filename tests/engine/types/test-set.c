#include "base/number.h"
#include "model.h"
#include "types/set.h"

typedef struct
{
  gsize variety;
  int integer_percent;
  const char *encoding;
} Shape;

static void
cross_off (KgeSlice member, void *model)
{
  g_autofree char *name = g_strndup (member.data, member.length);

  g_assert_true (g_hash_table_remove (model, name));
}

/* Integers grow wider as the test goes on. */
static char *
pick_member (const Shape *shape, int step)
{
  gint64 number = (gint64) pick (shape->variety / 4) - 10;

  if (!chance (shape->integer_percent))
    return pick_text (shape->variety / 4, shape->variety > 1000);
  return g_strdup_printf ("%" G_GINT64_FORMAT,
                          number * ((gint64) 1 << 20 * pick (1 + step / 7000)));
}

static void
test_follows_model (const void *data)
{
  g_autoptr (GHashTable) model = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  KgeHeap *heap = kge_heap_new (1);
  KgeSet *set = kge_set_new (heap);
  const Shape *shape = data;
  char room[KGE_NUMBER_SIZE];

  for (int i = 0; i < 20000; i++)
    {
      g_autofree char *name = pick_member (shape, i);
      KgeSlice member = kge_slice_of (name);

      g_assert_cmpint (kge_set_contains (set, member), ==, g_hash_table_contains (model, name));
      if (chance (i / 4000 % 2 == 0 ? 90 : 10))
        g_assert_cmpint (kge_set_add (heap, &set, DEFAULT_LIMITS, member), ==,
                         g_hash_table_add (model, g_strdup (name)));
      else
        g_assert_cmpint (kge_set_remove (heap, &set, member), ==,
                         g_hash_table_remove (model, name));
      g_assert_cmpuint (kge_set_length (set), ==, g_hash_table_size (model));
      if (kge_set_length (set) > 0)
        g_assert_true (kge_set_contains (set, kge_set_random (set, kge_heap_random (heap), room)));
      if (i % 3000 == 0)
        set = recopy (heap, KGE_TYPE_SET, set);
    }
  g_assert_cmpstr (kge_set_info.encoding (set), ==, shape->encoding);
  kge_set_scan (set, 0, G_MAXSIZE, cross_off, model);
  g_assert_cmpuint (g_hash_table_size (model), ==, 0);
  destroy_with_heap (heap, KGE_TYPE_SET, set);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/set/integers", &(Shape){ 600, 100, "intset" }, test_follows_model);
  g_test_add_data_func ("/set/many-integers", &(Shape){ 9000, 100, "hashtable" },
                        test_follows_model);
  g_test_add_data_func ("/set/packed", &(Shape){ 120, 90, "listpack" }, test_follows_model);
  g_test_add_data_func ("/set/large", &(Shape){ 12000, 20, "hashtable" }, test_follows_model);
  return g_test_run ();
}
