#include "monitoring/kg-table.h"

#include "kg-label.h"
#include "widgets/kg-accessible.h"
#include "widgets/kg-column-widths.h"
#include "widgets/kg-keyboard.h"

#include <glib/gi18n.h>

#define CHARACTER_WIDTH 8
#define CELL_PADDING 20

struct _KgTable
{
  AdwBin parent_instance;

  GtkColumnView *view;
  GListStore *rows;
  GtkFilter *filter;
  GtkSingleSelection *selection;
  GRegex *wanted;
  GtkWidget *sort_menu;
};

G_DEFINE_FINAL_TYPE (KgTableRow, kg_table_row, G_TYPE_OBJECT)
G_DEFINE_FINAL_TYPE (KgTable, kg_table, ADW_TYPE_BIN)

static void
kg_table_row_finalize (GObject *object)
{
  KgTableRow *self = KG_TABLE_ROW (object);

  for (int i = 0; i < KG_TABLE_MAX_COLUMNS; i++)
    g_free (self->cells[i]);
  g_clear_pointer (&self->data, g_bytes_unref);

  G_OBJECT_CLASS (kg_table_row_parent_class)->finalize (object);
}

static void
kg_table_row_class_init (KgTableRowClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_table_row_finalize;
  g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
}

static void
kg_table_row_init (KgTableRow *self)
{
}

void
kg_table_row_take_text (KgTableRow *self, int column, char *text)
{
  self->cells[column] = kg_label_new (text, strlen (text), KG_TABLE_CELL_LENGTH);
  self->data = g_bytes_new_take (text, strlen (text));
}

GPtrArray *
kg_table_rows_new (void)
{
  return g_ptr_array_new_with_free_func (g_object_unref);
}

KgTableRow *
kg_table_rows_add (GPtrArray *rows)
{
  KgTableRow *row = g_object_new (KG_TYPE_TABLE_ROW, NULL);

  g_ptr_array_add (rows, row);
  return row;
}

static void
show_cell (GtkInscription *cell, KgTableRow *row)
{
  int column = GPOINTER_TO_INT (g_object_get_data (G_OBJECT (cell), "column"));

  gtk_inscription_set_text (cell, row->cells[column]);
}

static void
setup_cb (GtkListItemFactory *factory, GtkListItem *item, const KgColumn *column)
{
  GtkWidget *cell = g_object_new (GTK_TYPE_INSCRIPTION, "xalign", 0.0, "text-overflow",
                                  GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, "min-chars",
                                  column->width > 0 ? 3 : 20, NULL);

  g_object_set_data (G_OBJECT (cell), "column", g_object_get_data (G_OBJECT (factory), "column"));
  gtk_list_item_set_child (item, cell);
}

static void
bind_cb (GtkListItemFactory *factory, GtkListItem *item)
{
  GtkWidget *cell = gtk_list_item_get_child (item);

  show_cell (GTK_INSCRIPTION (cell), gtk_list_item_get_item (item));
  g_signal_connect_swapped (gtk_list_item_get_item (item), "changed", G_CALLBACK (show_cell), cell);
}

static void
unbind_cb (GtkListItemFactory *factory, GtkListItem *item)
{
  g_signal_handlers_disconnect_by_data (gtk_list_item_get_item (item),
                                        gtk_list_item_get_child (item));
}

static int
compare_numbers (gconstpointer a, gconstpointer b, gpointer column)
{
  double first = ((const KgTableRow *) a)->numbers[GPOINTER_TO_INT (column)];
  double second = ((const KgTableRow *) b)->numbers[GPOINTER_TO_INT (column)];

  return (first > second) - (first < second);
}

static int
compare_texts (gconstpointer a, gconstpointer b, gpointer column)
{
  return g_strcmp0 (((const KgTableRow *) a)->cells[GPOINTER_TO_INT (column)],
                    ((const KgTableRow *) b)->cells[GPOINTER_TO_INT (column)]);
}

void
kg_table_set_columns (KgTable *self, const KgColumn *columns)
{
  for (int i = 0; columns[i].title != NULL; i++)
    {
      GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
      g_autoptr (GtkColumnViewColumn) column =
          gtk_column_view_column_new (_ (columns[i].title), factory);
      g_autoptr (GtkCustomSorter) sorter = gtk_custom_sorter_new (
          columns[i].numeric ? compare_numbers : compare_texts, GINT_TO_POINTER (i), NULL);

      g_object_set_data (G_OBJECT (factory), "column", GINT_TO_POINTER (i));
      g_signal_connect (factory, "setup", G_CALLBACK (setup_cb), (gpointer) &columns[i]);
      g_signal_connect (factory, "bind", G_CALLBACK (bind_cb), NULL);
      g_signal_connect (factory, "unbind", G_CALLBACK (unbind_cb), NULL);
      g_object_set (column, "resizable", TRUE, "sorter", sorter, "expand", columns[i].width == 0,
                    "fixed-width",
                    columns[i].width > 0 ? columns[i].width * CHARACTER_WIDTH + CELL_PADDING : -1,
                    NULL);
      gtk_column_view_append_column (self->view, column);
    }
}

/* Returns whether anything was different. */
static gboolean
update_row (KgTableRow *row, KgTableRow *from)
{
  gboolean differs = FALSE;

  for (int i = 0; i < KG_TABLE_MAX_COLUMNS; i++)
    {
      differs |= g_strcmp0 (row->cells[i], from->cells[i]) != 0;
      g_free (row->cells[i]);
      row->cells[i] = g_steal_pointer (&from->cells[i]);
      row->numbers[i] = from->numbers[i];
    }
  g_clear_pointer (&row->data, g_bytes_unref);
  row->data = g_steal_pointer (&from->data);
  if (differs)
    g_signal_emit_by_name (row, "changed");
  return differs;
}

static KgTableRow *
get_row (KgTable *self, guint position)
{
  g_autoptr (KgTableRow) row = g_list_model_get_item (G_LIST_MODEL (self->rows), position);

  return row;
}

/* The view would otherwise stay with the row that was on top. */
static void
splice (KgTable *self, guint position, guint n_removed, gpointer *added, guint n_added)
{
  GtkAdjustment *scroll = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->view));
  gboolean at_top = gtk_adjustment_get_value (scroll) < 1;

  if (n_removed + n_added == 0)
    return;
  g_list_store_splice (self->rows, position, n_removed, added, n_added);
  if (at_top && kg_table_get_n_shown (self) > 0)
    gtk_widget_activate_action (gtk_widget_get_last_child (GTK_WIDGET (self->view)),
                                "list.scroll-to-item", "u", 0);
}

/* Puts the table's own objects in @rows where they have the same first cell. */
static gboolean
reuse_rows (KgTable *self, GPtrArray *rows)
{
  g_autoptr (GHashTable) known = g_hash_table_new (g_str_hash, g_str_equal);
  gboolean differs = FALSE;

  for (guint i = 0; i < kg_table_get_n_rows (self); i++)
    g_hash_table_replace (known, get_row (self, i)->cells[0], get_row (self, i));
  for (guint i = 0; i < rows->len; i++)
    {
      KgTableRow *fresh = rows->pdata[i];
      gpointer old;

      if (g_hash_table_steal_extended (known, fresh->cells[0], NULL, &old))
        {
          differs |= update_row (old, fresh);
          rows->pdata[i] = g_object_ref (old);
          g_object_unref (fresh);
        }
    }
  return differs;
}

void
kg_table_set_rows (KgTable *self, GPtrArray *rows)
{
  gboolean differs = reuse_rows (self, rows);
  guint first = 0, old_end = kg_table_get_n_rows (self), end = rows->len;

  while (first < MIN (end, old_end) && get_row (self, first) == rows->pdata[first])
    first++;
  while (first < MIN (end, old_end) && get_row (self, old_end - 1) == rows->pdata[end - 1])
    end--, old_end--;
  splice (self, first, old_end - first, end > first ? rows->pdata + first : NULL, end - first);
  if (differs && self->wanted != NULL)
    gtk_filter_changed (self->filter, GTK_FILTER_CHANGE_DIFFERENT);
  if (differs)
    gtk_sorter_changed (gtk_column_view_get_sorter (self->view), GTK_SORTER_CHANGE_DIFFERENT);
}

gsize
kg_table_row_get_size (KgTableRow *self)
{
  return self->data != NULL ? g_bytes_get_size (self->data) : 0;
}

void
kg_table_add_rows (KgTable *self, GPtrArray *rows)
{
  g_autofree gpointer *newest_first = g_new (gpointer, rows->len);
  guint n_kept = 0;
  gsize size = 0;

  for (guint i = 0; i < rows->len; i++)
    newest_first[i] = rows->pdata[rows->len - 1 - i];
  splice (self, 0, 0, newest_first, rows->len);
  while (n_kept < MIN (kg_table_get_n_rows (self), KG_TABLE_LOG_ROWS) && size < KG_TABLE_LOG_SIZE)
    size += kg_table_row_get_size (get_row (self, n_kept++));
  splice (self, n_kept, kg_table_get_n_rows (self) - n_kept, NULL, 0);
}

gboolean
kg_table_has_row (KgTable *self, const char *first_cell)
{
  for (guint i = 0; i < kg_table_get_n_rows (self); i++)
    if (g_str_equal (get_row (self, i)->cells[0], first_cell))
      return TRUE;
  return FALSE;
}

void
kg_table_clear (KgTable *self)
{
  g_list_store_remove_all (self->rows);
}

static gboolean
is_wanted (gpointer item, gpointer user_data)
{
  KgTable *self = user_data;
  KgTableRow *row = item;

  for (int i = 0; self->wanted != NULL && i < KG_TABLE_MAX_COLUMNS; i++)
    if (row->cells[i] != NULL && g_regex_match (self->wanted, row->cells[i], 0, NULL))
      return TRUE;
  return self->wanted == NULL;
}

gboolean
kg_table_is_filtered (KgTable *self)
{
  return self->wanted != NULL;
}

gboolean
kg_table_would_show (KgTable *self, KgTableRow *row)
{
  return is_wanted (row, self);
}

void
kg_table_set_filter (KgTable *self, const char *text)
{
  g_autofree char *literal = g_regex_escape_string (text, -1);

  g_clear_pointer (&self->wanted, g_regex_unref);
  if (*text != '\0')
    self->wanted = g_regex_new (literal, G_REGEX_CASELESS, 0, NULL);
  gtk_filter_changed (self->filter, GTK_FILTER_CHANGE_DIFFERENT);
}

guint
kg_table_get_n_rows (KgTable *self)
{
  return g_list_model_get_n_items (G_LIST_MODEL (self->rows));
}

guint
kg_table_get_n_shown (KgTable *self)
{
  return g_list_model_get_n_items (G_LIST_MODEL (self->selection));
}

KgTableRow *
kg_table_get_selected (KgTable *self)
{
  return gtk_single_selection_get_selected_item (self->selection);
}

static void
activate_cb (KgTable *self, guint position)
{
  g_autoptr (KgTableRow) row = g_list_model_get_item (G_LIST_MODEL (self->selection), position);

  g_signal_emit_by_name (self, "activated", row);
}

static void
selected_cb (KgTable *self)
{
  g_signal_emit_by_name (self, "selection-changed");
}

static void
sort_cb (GtkWidget *widget, const char *action, GVariant *parameter)
{
  GtkColumnView *view = KG_TABLE (widget)->view;
  g_autoptr (GtkColumnViewColumn) column = NULL;
  gboolean is_descending;
  guint position;

  g_variant_get (parameter, "(ub)", &position, &is_descending);
  column = g_list_model_get_item (gtk_column_view_get_columns (view), position);
  gtk_column_view_sort_by_column (view, column,
                                  is_descending ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
  if (kg_table_get_n_shown (KG_TABLE (widget)) > 0)
    gtk_widget_activate_action (gtk_widget_get_last_child (GTK_WIDGET (view)),
                                "list.scroll-to-item", "u", 0);
}

static void
add_sort_items (GMenu *menu, const char *heading, GListModel *columns, gboolean is_descending)
{
  g_autoptr (GMenu) items = g_menu_new ();

  for (guint i = 0; i < g_list_model_get_n_items (columns); i++)
    {
      g_autoptr (GtkColumnViewColumn) column = g_list_model_get_item (columns, i);
      g_autoptr (GMenuItem) item =
          g_menu_item_new (gtk_column_view_column_get_title (column), NULL);

      g_menu_item_set_action_and_target (item, "table.sort", "(ub)", i, is_descending);
      g_menu_append_item (items, item);
    }
  g_menu_append_submenu (menu, heading, G_MENU_MODEL (items));
}

/* GTK's headings answer only to the pointer. */
static gboolean
menu_key_cb (GtkWidget *widget, GVariant *argument, gpointer unused)
{
  KgTable *self = KG_TABLE (widget);
  GListModel *columns = gtk_column_view_get_columns (self->view);
  g_autoptr (GMenu) menu = g_menu_new ();
  GdkRectangle place;

  if (!kg_keyboard_find_menu_place (widget, &place))
    return FALSE;
  add_sort_items (menu, _ ("Sort _Ascending"), columns, FALSE);
  add_sort_items (menu, _ ("Sort _Descending"), columns, TRUE);
  g_menu_append (menu, _ ("Column _Widths…"), "table.widths");
  g_clear_pointer (&self->sort_menu, gtk_widget_unparent);
  self->sort_menu = gtk_popover_menu_new_from_model (G_MENU_MODEL (menu));
  gtk_widget_set_parent (self->sort_menu, widget);
  gtk_popover_set_pointing_to (GTK_POPOVER (self->sort_menu), &place);
  gtk_popover_popup (GTK_POPOVER (self->sort_menu));
  return TRUE;
}

static void
kg_table_dispose (GObject *object)
{
  g_clear_pointer (&KG_TABLE (object)->sort_menu, gtk_widget_unparent);

  G_OBJECT_CLASS (kg_table_parent_class)->dispose (object);
}

static void
kg_table_finalize (GObject *object)
{
  g_clear_pointer (&KG_TABLE (object)->wanted, g_regex_unref);

  G_OBJECT_CLASS (kg_table_parent_class)->finalize (object);
}

static void
kg_table_class_init (KgTableClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = kg_table_dispose;
  G_OBJECT_CLASS (klass)->finalize = kg_table_finalize;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "table.sort", "(ub)", sort_cb);
  kg_keyboard_bind_menu (GTK_WIDGET_CLASS (klass), menu_key_cb);
  kg_column_widths_install (GTK_WIDGET_CLASS (klass));
  g_signal_new ("activated", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, KG_TYPE_TABLE_ROW);
  g_signal_new ("selection-changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                NULL, G_TYPE_NONE, 0);
}

static void
kg_table_init (KgTable *self)
{
  g_autoptr (GtkSingleSelection) selection = NULL;
  GtkFilterListModel *filtered;
  GtkSortListModel *sorted;

  self->view = GTK_COLUMN_VIEW (gtk_column_view_new (NULL));
  self->rows = g_list_store_new (KG_TYPE_TABLE_ROW);
  self->filter = GTK_FILTER (gtk_custom_filter_new (is_wanted, self, NULL));
  filtered = gtk_filter_list_model_new (G_LIST_MODEL (self->rows), self->filter);
  sorted = gtk_sort_list_model_new (G_LIST_MODEL (filtered),
                                    g_object_ref (gtk_column_view_get_sorter (self->view)));
  self->selection = selection = gtk_single_selection_new (G_LIST_MODEL (sorted));
  gtk_single_selection_set_autoselect (selection, FALSE);
  gtk_single_selection_set_can_unselect (selection, TRUE);
  gtk_column_view_set_model (self->view, GTK_SELECTION_MODEL (selection));
  gtk_widget_add_css_class (GTK_WIDGET (self->view), "watch-table");
  g_signal_connect_swapped (self->view, "activate", G_CALLBACK (activate_cb), self);
  g_signal_connect_object (selection, "notify::selected-item", G_CALLBACK (selected_cb), self,
                           G_CONNECT_SWAPPED);
  kg_accessible_set_name (self->view, _ ("Rows"));
  kg_accessible_set_keys (self->view, "Shift+F10");
  adw_bin_set_child (ADW_BIN (self), kg_keyboard_wrap_list (g_object_new (
                                         GTK_TYPE_SCROLLED_WINDOW, "child", self->view, NULL)));
}
