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
  KgeListCursor cursor = kge_list_seek (pair->list, 0);

  for (guint i = 0; i < pair->model->len; i++)
    assert_text (kge_list_next (&cursor), pair->model->pdata[i]);
  for (guint i = pair->model->len; i-- > 0;)
    assert_text (kge_list_previous (&cursor), pair->model->pdata[i]);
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
        kge_list_insert (pair->heap, pair->list, kge_list_seek (pair->list, index),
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
      kge_list_replace (pair->heap, pair->list, kge_list_seek (pair->list, index),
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
      if (i % 3000 == 0)
        pair.list = recopy (pair.heap, KGE_TYPE_LIST, pair.list);
      if (i % 200 == 0)
        check_all (&pair);
    }
  g_ptr_array_unref (pair.model);
  destroy_with_heap (pair.heap, KGE_TYPE_LIST, pair.list);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/list/short-elements", GINT_TO_POINTER (FALSE), test_follows_model);
  g_test_add_data_func ("/list/mixed-elements", GINT_TO_POINTER (TRUE), test_follows_model);
  return g_test_run ();
}
