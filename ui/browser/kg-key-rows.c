#include "browser/kg-key-rows.h"

/* Following a row costs a search, so a larger selection ends when the rows change. */
#define MAX_FOLLOWED 5000

struct _KgKeyRows
{
  GObject parent_instance;

  KgKeyLayout *layout;
  guint n_items;
  GtkBitset *selection;
};

static void list_model_init (GListModelInterface *iface);
static void selection_model_init (GtkSelectionModelInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (KgKeyRows,
                               kg_key_rows,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init)
                                   G_IMPLEMENT_INTERFACE (GTK_TYPE_SELECTION_MODEL,
                                                          selection_model_init))

static GType
get_item_type (GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *model)
{
  return KG_KEY_ROWS (model)->n_items;
}

static gpointer
get_item (GListModel *model, guint position)
{
  return position < get_n_items (model) ? g_object_new (G_TYPE_OBJECT, NULL) : NULL;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

static gboolean
is_selected (GtkSelectionModel *model, guint position)
{
  return gtk_bitset_contains (KG_KEY_ROWS (model)->selection, position);
}

static GtkBitset *
get_selection_in_range (GtkSelectionModel *model, guint position, guint n_items)
{
  return gtk_bitset_copy (KG_KEY_ROWS (model)->selection);
}

static void
announce_selection (KgKeyRows *self)
{
  if (self->n_items > 0)
    gtk_selection_model_selection_changed (GTK_SELECTION_MODEL (self), 0, self->n_items);
}

static gboolean
set_selection (GtkSelectionModel *model, GtkBitset *selected, GtkBitset *mask)
{
  KgKeyRows *self = KG_KEY_ROWS (model);
  g_autoptr (GtkBitset) added = gtk_bitset_copy (selected);

  gtk_bitset_intersect (added, mask);
  gtk_bitset_subtract (self->selection, mask);
  gtk_bitset_union (self->selection, added);
  announce_selection (self);
  return TRUE;
}

static void
selection_model_init (GtkSelectionModelInterface *iface)
{
  iface->is_selected = is_selected;
  iface->get_selection_in_range = get_selection_in_range;
  iface->set_selection = set_selection;
}

gboolean
kg_key_rows_get (KgKeyRows *self, guint position, KgKeyRow *row)
{
  if (self->layout == NULL || position >= kg_key_layout_get_n_rows (self->layout))
    return FALSE;
  *row = kg_key_layout_get_row (self->layout, position);
  return TRUE;
}

static gboolean
follow (KgKeyRows *self, guint position, KgKeyLayout *layout, guint *new_position)
{
  KgKeyRow row;

  return kg_key_rows_get (self, position, &row)
         && kg_key_layout_find_row (layout, &row, new_position) && *new_position < KG_KEY_ROWS_MAX;
}

static GtkBitset *
follow_selection (KgKeyRows *self, KgKeyLayout *layout)
{
  GtkBitset *selection = gtk_bitset_new_empty ();
  GtkBitsetIter iter;
  guint position, moved;

  if (gtk_bitset_get_size (self->selection) <= MAX_FOLLOWED
      && gtk_bitset_iter_init_first (&iter, self->selection, &position))
    do
      if (follow (self, position, layout, &moved))
        gtk_bitset_add (selection, moved);
    while (gtk_bitset_iter_next (&iter, &position));
  return selection;
}

static void
resize (KgKeyRows *self, guint position, int change)
{
  self->n_items += change;
  if (change != 0)
    g_list_model_items_changed (G_LIST_MODEL (self), position, MAX (-change, 0), MAX (change, 0));
}

int
kg_key_rows_set_layout (KgKeyRows *self, KgKeyLayout *layout, guint anchor)
{
  GtkBitset *selection = follow_selection (self, layout);
  guint n_rows = MIN (kg_key_layout_get_n_rows (layout), KG_KEY_ROWS_MAX);
  guint moved;
  int shift = anchor > 0 && follow (self, anchor, layout, &moved) ? (int) (moved - anchor) : 0;

  g_clear_pointer (&self->layout, kg_key_layout_unref);
  self->layout = kg_key_layout_ref (layout);
  gtk_bitset_unref (self->selection);
  self->selection = selection;

  resize (self, 0, shift);
  resize (self, MIN (self->n_items, n_rows), (int) (n_rows - self->n_items));
  announce_selection (self);
  return shift;
}

guint
kg_key_rows_get_n_selected (KgKeyRows *self)
{
  return gtk_bitset_get_size (self->selection);
}

guint
kg_key_rows_get_only_selected (KgKeyRows *self)
{
  return gtk_bitset_get_size (self->selection) == 1 ? gtk_bitset_get_minimum (self->selection)
                                                    : GTK_INVALID_LIST_POSITION;
}

/* Calls @func for each stretch of neighbours in @set, which a walk over its members would take too
 * long to find. */
static void
foreach_stretch (GtkBitset *set, KgKeyRangeFunc func, gpointer user_data)
{
  g_autoptr (GtkBitset) gaps = NULL;
  GtkBitsetIter iter;
  guint first, end = 0;

  if (gtk_bitset_is_empty (set))
    return;
  gaps = gtk_bitset_new_range (0, gtk_bitset_get_maximum (set) + 2);
  gtk_bitset_subtract (gaps, set);
  while (gtk_bitset_iter_init_at (&iter, set, end, &first)
         && gtk_bitset_iter_init_at (&iter, gaps, first, &end))
    func (user_data, first, end - first);
}

typedef struct
{
  KgKeyLayout *layout;
  GtkBitset *rows;
  GtkBitset *indexes; /* A folder and its rows may both be selected, and a key must come once. */
  KgKeyList *keys;
} Gathering;

static void
gathering_free (gpointer data)
{
  Gathering *gathering = data;

  kg_key_layout_unref (gathering->layout);
  gtk_bitset_unref (gathering->rows);
  gtk_bitset_unref (gathering->indexes);
  g_free (gathering);
}

static void
mark_rows (gpointer data, guint first, guint count)
{
  Gathering *gathering = data;

  kg_key_layout_foreach_range (gathering->layout, first, first + count,
                               (KgKeyRangeFunc) gtk_bitset_add_range, gathering->indexes);
}

static void
add_keys (gpointer data, guint first, guint count)
{
  Gathering *gathering = data;

  kg_key_list_add_shared (gathering->keys,
                          kg_key_layout_get_keys (gathering->layout)->names + first, count);
}

static void
gather_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Gathering *gathering = data;
  KgKeyList *all = kg_key_layout_get_keys (gathering->layout);

  foreach_stretch (gathering->rows, mark_rows, gathering);
  if (gtk_bitset_get_size (gathering->indexes) == all->length)
    gathering->keys = kg_key_list_ref (all);
  else
    {
      gathering->keys = kg_key_list_new_sharing (all);
      kg_key_list_reserve (gathering->keys, gtk_bitset_get_size (gathering->indexes));
      foreach_stretch (gathering->indexes, add_keys, gathering);
    }
  g_task_return_pointer (task, gathering->keys, (GDestroyNotify) kg_key_list_unref);
}

void
kg_key_rows_gather_async (KgKeyRows *self, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, callback, user_data);
  Gathering *gathering = g_new (Gathering, 1);

  *gathering = (Gathering){ kg_key_layout_ref (self->layout), gtk_bitset_copy (self->selection),
                            gtk_bitset_new_empty () };
  g_task_set_task_data (task, gathering, gathering_free);
  g_task_run_in_thread (task, gather_thread);
}

KgKeyList *
kg_key_rows_gather_finish (GAsyncResult *result)
{
  return g_task_propagate_pointer (G_TASK (result), NULL);
}

static void
kg_key_rows_finalize (GObject *object)
{
  KgKeyRows *self = KG_KEY_ROWS (object);

  g_clear_pointer (&self->layout, kg_key_layout_unref);
  gtk_bitset_unref (self->selection);
  G_OBJECT_CLASS (kg_key_rows_parent_class)->finalize (object);
}

static void
kg_key_rows_class_init (KgKeyRowsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_key_rows_finalize;
}

static void
kg_key_rows_init (KgKeyRows *self)
{
  self->selection = gtk_bitset_new_empty ();
}

KgKeyRows *
kg_key_rows_new (void)
{
  return g_object_new (KG_TYPE_KEY_ROWS, NULL);
}
