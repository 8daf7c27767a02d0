#include "model.h"
#include "types/list.h"

typedef struct
{
  KgeHeap *heap;
  KgeList *list;
  GPtrArray *model;
} Pair;

static void
check_all (const Pair *pair)
{
  KgeListCursor cursor = kge_list_edge (pair->list, KGE_LIST_HEAD);

  for (guint i = 0; i < pair->model->len; i++)
    assert_text (kge_list_next (&cursor), pair->model->pdata[i]);
  for (guint i = pair->model->len; i-- > 0;)
    assert_text (kge_list_previous (&cursor), pair->model->pdata[i]);
}

static void
check_seeks (const Pair *pair, int count)
{
  for (int i = 0; i < count && pair->model->len > 0; i++)
    {
      gsize index = pick (pair->model->len);
      KgeListCursor cursor = kge_list_seek (pair->heap, pair->list, index);

      assert_text (kge_list_next (&cursor), pair->model->pdata[index]);
    }
}

static void
remove_copies (Pair *pair, KgeListEnd from, const char *text)
{
  gsize most = chance (20) ? G_MAXSIZE : 1 + pick (4);
  gsize removed = kge_list_remove (pair->heap, pair->list, from, most, kge_slice_of (text));

  for (guint passed = 0; passed < pair->model->len && most > 0;)
    {
      guint index = from == KGE_LIST_HEAD ? passed : pair->model->len - 1 - passed;

      if (!g_str_equal (pair->model->pdata[index], text))
        passed++;
      else
        {
          g_ptr_array_remove_index (pair->model, index);
          most--;
          removed--;
        }
    }
  g_assert_cmpuint (removed, ==, 0);
}

static void
step (Pair *pair, char *text, int growth)
{
  KgeListEnd end = chance (50) ? KGE_LIST_HEAD : KGE_LIST_TAIL;
  gsize length = pair->model->len;
  gsize index = pick (length + 1);

  if (chance (growth) || index == length)
    {
      if (chance (30))
        kge_list_insert (pair->heap, pair->list, kge_list_seek (pair->heap, pair->list, index),
                         kge_slice_of (text));
      else
        {
          kge_list_push (pair->heap, pair->list, end, kge_slice_of (text));
          index = end == KGE_LIST_HEAD ? 0 : length;
        }
      g_ptr_array_insert (pair->model, index, g_strdup (text));
    }
  else if (chance (40))
    {
      kge_list_replace (pair->heap, pair->list, kge_list_seek (pair->heap, pair->list, index),
                        kge_slice_of (text));
      g_free (pair->model->pdata[index]);
      pair->model->pdata[index] = g_strdup (text);
    }
  else if (chance (30))
    remove_copies (pair, end, text);
  else
    {
      gsize count = growth < 50 && chance (2) ? index : 1;

      assert_text (kge_list_peek (pair->list, end),
                   pair->model->pdata[end == KGE_LIST_HEAD ? 0 : length - 1]);
      kge_list_drop (pair->heap, pair->list, end, count);
      g_ptr_array_remove_range (pair->model, end == KGE_LIST_HEAD ? 0 : length - count, count);
    }
}

static void
test_follows_model (const void *long_ones)
{
  Pair pair = { kge_heap_new (1), .model = g_ptr_array_new_with_free_func (g_free) };

  pair.list = kge_list_new (pair.heap);
  for (int i = 0; i < 30000; i++)
    {
      g_autofree char *text = pick_text (170, GPOINTER_TO_INT (long_ones));

      step (&pair, text, i / 5000 % 2 == 0 ? 80 : 30);
      g_assert_cmpuint (kge_list_length (pair.list), ==, pair.model->len);
      check_seeks (&pair, 1);
      if (i % 3000 == 0)
        pair.list = recopy (pair.heap, KGE_TYPE_LIST, pair.list);
      if (i % 200 == 0)
        check_all (&pair);
    }
  g_ptr_array_unref (pair.model);
  destroy_with_heap (pair.heap, KGE_TYPE_LIST, pair.list);
}

static void
gather (Pair *pair)
{
  KgeGathering gathering = { pair->heap };
  guint64 cursor = 0;

  do
    {
      pair->list = kge_list_info.gather (&gathering, pair->list, &cursor);
      check_seeks (pair, 1);
    }
  while (cursor != 0);
}

/* With a few elements to a chunk, most steps touch a chunk that has a bookmark. */
static void
test_seeks_follow_changes (void)
{
  Pair pair = { kge_heap_new (1), .model = g_ptr_array_new_with_free_func (g_free) };

  pair.list = kge_list_new (pair.heap);
  for (int i = 0; i < 20000; i++)
    {
      gsize number = pick (300);
      g_autofree char *text = g_strdup_printf ("%*zu", (int) number * 5, number);

      step (&pair, text, pair.model->len < 200 ? 80 : i / 4000 % 2 == 0 ? 50 : 30);
      check_seeks (&pair, 10);
      if (i % 1000 == 0)
        gather (&pair);
    }
  g_ptr_array_unref (pair.model);
  destroy_with_heap (pair.heap, KGE_TYPE_LIST, pair.list);
}

static void
test_bookmarks_go_with_length (void)
{
  KgeHeap *heap = kge_heap_new (1);
  KgeList *list = kge_list_new (heap);
  gsize empty = kge_heap_used (heap);
  gsize unmarked;

  for (int i = 0; i < 1000000; i++)
    kge_list_push (heap, list, KGE_LIST_TAIL, KGE_LITERAL ("element"));
  unmarked = kge_heap_used (heap);
  kge_list_seek (heap, list, 500000);
  g_assert_cmpuint (kge_heap_used (heap), >, unmarked);
  g_assert_cmpuint (kge_heap_used (heap), <, unmarked + unmarked / 100);
  kge_list_drop (heap, list, KGE_LIST_HEAD, 1000000);
  g_assert_cmpuint (kge_heap_used (heap), ==, empty);
  destroy_with_heap (heap, KGE_TYPE_LIST, list);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/list/short-elements", GINT_TO_POINTER (FALSE), test_follows_model);
  g_test_add_data_func ("/list/mixed-elements", GINT_TO_POINTER (TRUE), test_follows_model);
  g_test_add_func ("/list/seeks-follow-changes", test_seeks_follow_changes);
  g_test_add_func ("/list/bookmarks-go-with-length", test_bookmarks_go_with_length);
  return g_test_run ();
}
