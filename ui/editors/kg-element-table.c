#include "editors/kg-element-table.h"

#include "widgets/kg-accessible.h"
#include "widgets/kg-column-widths.h"
#include "widgets/kg-keyboard.h"

#include <glib/gi18n.h>

/* No row is lower than this. */
#define ROW_HEIGHT 26
#define SHARED_WIDTH 110

struct _KgElementTable
{
  AdwBin parent_instance;

  GtkColumnView *view;
  GtkAdjustment *adjustment;
  GtkLabel *placeholder;
  GtkMultiSelection *selection;
  GtkWidget *popover;
  guint fill_source;
  gboolean selecting;
};

typedef struct
{
  KgElementColumn column;
  gpointer user_data;
  GHashTable *bound; /* The list items that show a row. */
} Cells;

G_DEFINE_FINAL_TYPE (KgElementTable, kg_element_table, ADW_TYPE_BIN)

static guint selected_signal;

static void
cells_free (Cells *cells)
{
  g_hash_table_unref (cells->bound);
  g_free (cells);
}

/* On the release, which a menu would otherwise take from the row and leave it looking pressed. */
static void
right_clicked_cb (GtkGesture *gesture, int n_presses, double x, double y, GtkListItem *item)
{
  GtkWidget *cell = gtk_list_item_get_child (item);
  KgElementTable *self = KG_ELEMENT_TABLE (gtk_widget_get_ancestor (cell, KG_TYPE_ELEMENT_TABLE));

  if (self->popover == NULL)
    return;

  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  gtk_widget_translate_coordinates (cell, GTK_WIDGET (self), x, y, &x, &y);
  if (!gtk_list_item_get_selected (item))
    gtk_selection_model_select_item (GTK_SELECTION_MODEL (self->selection),
                                     gtk_list_item_get_position (item), TRUE);
  gtk_popover_set_pointing_to (GTK_POPOVER (self->popover), &(GdkRectangle){ x, y, 1, 1 });
  gtk_popover_popup (GTK_POPOVER (self->popover));
}

static gboolean
menu_key_cb (GtkWidget *widget, GVariant *argument, gpointer unused)
{
  KgElementTable *self = KG_ELEMENT_TABLE (widget);
  GdkRectangle place;

  if (self->popover == NULL || !kg_keyboard_find_menu_place (widget, &place))
    return FALSE;
  if (kg_element_table_count_selected (self) == 0)
    gtk_widget_activate_action (gtk_root_get_focus (gtk_widget_get_root (widget)),
                                "listitem.select", "(bb)", FALSE, FALSE);
  gtk_popover_set_pointing_to (GTK_POPOVER (self->popover), &place);
  gtk_popover_popup (GTK_POPOVER (self->popover));
  return TRUE;
}

/* Unlike a label, an inscription needs no text layout to be measured. */
static void
setup_cb (GtkListItemFactory *factory, GtkListItem *item, Cells *cells)
{
  GtkWidget *cell =
      g_object_new (GTK_TYPE_INSCRIPTION, "text-overflow", GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END,
                    "xalign", cells->column.numeric ? 1.0 : 0.0, "valign", GTK_ALIGN_CENTER, NULL);
  GtkGesture *click = gtk_gesture_click_new ();

  if (cells->column.numeric)
    gtk_widget_add_css_class (cell, "numeric");
  if (cells->column.dim)
    gtk_widget_add_css_class (cell, "dim-label");
  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (click), GDK_BUTTON_SECONDARY);
  g_signal_connect (click, "released", G_CALLBACK (right_clicked_cb), item);
  gtk_widget_add_controller (cell, GTK_EVENT_CONTROLLER (click));
  gtk_list_item_set_child (item, cell);
}

static void
write_cell (GtkListItem *item, gpointer unused, Cells *cells)
{
  g_autofree char *text = cells->column.func (gtk_list_item_get_item (item), cells->user_data);

  gtk_inscription_set_text (GTK_INSCRIPTION (gtk_list_item_get_child (item)),
                            text != NULL ? text : "");
}

static void
bind_cb (GtkListItemFactory *factory, GtkListItem *item, Cells *cells)
{
  g_hash_table_add (cells->bound, item);
  write_cell (item, NULL, cells);
}

static void
unbind_cb (GtkListItemFactory *factory, GtkListItem *item, Cells *cells)
{
  g_hash_table_remove (cells->bound, item);
}

/* GTK has no call that aligns a title with its numbers. */
static void
align_last_title (KgElementTable *self)
{
  GtkWidget *title =
      gtk_widget_get_last_child (gtk_widget_get_first_child (GTK_WIDGET (self->view)));

  gtk_widget_set_halign (gtk_widget_get_first_child (title), GTK_ALIGN_END);
}

GtkColumnViewColumn *
kg_element_table_add_column (KgElementTable *self,
                             const KgElementColumn *column,
                             gpointer user_data)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkColumnViewColumn) added = NULL;
  Cells *cells = g_new (Cells, 1);

  *cells = (Cells){ *column, user_data, g_hash_table_new (NULL, NULL) };
  g_object_set_data_full (G_OBJECT (factory), "cells", cells, (GDestroyNotify) cells_free);
  g_signal_connect (factory, "setup", G_CALLBACK (setup_cb), cells);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_cb), cells);
  g_signal_connect (factory, "unbind", G_CALLBACK (unbind_cb), cells);

  added = gtk_column_view_column_new (column->title, factory);
  gtk_column_view_column_set_fixed_width (added, column->width > 0 ? column->width : SHARED_WIDTH);
  gtk_column_view_column_set_expand (added, column->width == 0);
  gtk_column_view_column_set_resizable (added, TRUE);
  gtk_column_view_append_column (self->view, added);
  if (column->numeric)
    align_last_title (self);
  return added;
}

void
kg_element_table_remove_columns (KgElementTable *self)
{
  GListModel *columns = gtk_column_view_get_columns (self->view);

  while (g_list_model_get_n_items (columns) > 0)
    {
      g_autoptr (GtkColumnViewColumn) column = g_list_model_get_item (columns, 0);

      gtk_column_view_remove_column (self->view, column);
    }
}

void
kg_element_table_redraw (KgElementTable *self, GtkColumnViewColumn *column)
{
  Cells *cells =
      g_object_get_data (G_OBJECT (gtk_column_view_column_get_factory (column)), "cells");

  g_hash_table_foreach (cells->bound, (GHFunc) write_cell, cells);
}

static gboolean
fill_cb (gpointer data)
{
  KgElementTable *self = data;
  GListModel *rows = gtk_multi_selection_get_model (self->selection);
  double above = gtk_adjustment_get_value (self->adjustment)
                 / MAX (gtk_adjustment_get_upper (self->adjustment), 1);

  self->fill_source = 0;
  if (KG_IS_ELEMENTS (rows))
    kg_elements_want (KG_ELEMENTS (rows),
                      above * g_list_model_get_n_items (rows)
                          + 2 * gtk_adjustment_get_page_size (self->adjustment) / ROW_HEIGHT);
  return G_SOURCE_REMOVE;
}

/* The adjustment changes during layout, when the model must not. */
void
kg_element_table_fill (KgElementTable *self)
{
  if (self->fill_source == 0)
    self->fill_source = g_idle_add (fill_cb, self);
}

static void
items_changed_cb (KgElementTable *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self->placeholder),
                          g_list_model_get_n_items (G_LIST_MODEL (self->selection)) == 0);
}

void
kg_element_table_set_rows (KgElementTable *self, GListModel *rows)
{
  gtk_multi_selection_set_model (self->selection, rows);
  kg_element_table_fill (self);
}

void
kg_element_table_set_placeholder (KgElementTable *self, const char *text)
{
  gtk_label_set_text (self->placeholder, text != NULL ? text : "");
}

void
kg_element_table_set_menu (KgElementTable *self, GMenuModel *menu)
{
  self->popover = gtk_popover_menu_new_from_model (menu);
  gtk_popover_set_has_arrow (GTK_POPOVER (self->popover), FALSE);
  gtk_widget_set_halign (self->popover, GTK_ALIGN_START);
  gtk_widget_set_parent (self->popover, GTK_WIDGET (self));
}

static GtkBitset *
dup_positions (KgElementTable *self)
{
  return gtk_selection_model_get_selection (GTK_SELECTION_MODEL (self->selection));
}

guint
kg_element_table_count_selected (KgElementTable *self)
{
  g_autoptr (GtkBitset) positions = dup_positions (self);

  return gtk_bitset_get_size (positions);
}

GPtrArray *
kg_element_table_dup_selected (KgElementTable *self)
{
  g_autoptr (GtkBitset) positions = dup_positions (self);
  GPtrArray *rows = g_ptr_array_new_with_free_func (g_object_unref);
  GtkBitsetIter iter;
  guint position;

  for (gboolean more = gtk_bitset_iter_init_first (&iter, positions, &position); more;
       more = gtk_bitset_iter_next (&iter, &position))
    g_ptr_array_add (rows, g_list_model_get_item (G_LIST_MODEL (self->selection), position));
  return rows;
}

KgElement *
kg_element_table_get_selected (KgElementTable *self)
{
  g_autoptr (GPtrArray) rows =
      kg_element_table_count_selected (self) == 1 ? kg_element_table_dup_selected (self) : NULL;

  return rows != NULL ? rows->pdata[0] : NULL;
}

void
kg_element_table_select (KgElementTable *self, guint position)
{
  self->selecting = TRUE;
  if (position == GTK_INVALID_LIST_POSITION)
    gtk_selection_model_unselect_all (GTK_SELECTION_MODEL (self->selection));
  else
    gtk_selection_model_select_item (GTK_SELECTION_MODEL (self->selection), position, TRUE);
  self->selecting = FALSE;
}

static void
selection_changed_cb (KgElementTable *self)
{
  if (!self->selecting)
    g_signal_emit (self, selected_signal, 0);
}

static gboolean
kg_element_table_grab_focus (GtkWidget *widget)
{
  GtkWidget *view = GTK_WIDGET (KG_ELEMENT_TABLE (widget)->view);

  return kg_keyboard_is_within (view) || gtk_widget_child_focus (view, GTK_DIR_TAB_FORWARD);
}

static void
kg_element_table_dispose (GObject *object)
{
  KgElementTable *self = KG_ELEMENT_TABLE (object);

  g_clear_pointer (&self->popover, gtk_widget_unparent);
  G_OBJECT_CLASS (kg_element_table_parent_class)->dispose (object);
  g_clear_handle_id (&self->fill_source, g_source_remove);
}

static void
kg_element_table_class_init (KgElementTableClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = kg_element_table_dispose;
  kg_keyboard_set_grab_focus (klass, kg_element_table_grab_focus);
  kg_keyboard_bind_menu (GTK_WIDGET_CLASS (klass), menu_key_cb);
  kg_column_widths_install (GTK_WIDGET_CLASS (klass));
  selected_signal = g_signal_new ("selected", KG_TYPE_ELEMENT_TABLE, G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 0);
}

static void
kg_element_table_init (KgElementTable *self)
{
  GtkWidget *scrolled = gtk_scrolled_window_new ();
  GtkWidget *overlay = g_object_new (GTK_TYPE_OVERLAY, "child", scrolled, NULL);

  self->selection = gtk_multi_selection_new (NULL);
  self->view = GTK_COLUMN_VIEW (gtk_column_view_new (GTK_SELECTION_MODEL (self->selection)));
  gtk_column_view_set_reorderable (self->view, FALSE);
  gtk_widget_add_css_class (GTK_WIDGET (self->view), "element-table");
  gtk_scrolled_window_set_child (GTK_SCROLLED_WINDOW (scrolled), GTK_WIDGET (self->view));
  self->adjustment = gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (scrolled));

  self->placeholder = g_object_new (GTK_TYPE_LABEL, "wrap", TRUE, "justify", GTK_JUSTIFY_CENTER,
                                    "can-target", FALSE, "margin-top", 24, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->placeholder), "dim-label");
  gtk_overlay_add_overlay (GTK_OVERLAY (overlay), GTK_WIDGET (self->placeholder));
  adw_bin_set_child (ADW_BIN (self), kg_keyboard_wrap_list (overlay));
  kg_accessible_set_name (self->view, _ ("Rows"));
  kg_accessible_set_keys (self->view, "Shift+F10");
  gtk_widget_set_size_request (GTK_WIDGET (self), -1, 3 * ROW_HEIGHT);
  gtk_widget_set_vexpand (GTK_WIDGET (self), TRUE);

  g_signal_connect_object (self->adjustment, "changed", G_CALLBACK (kg_element_table_fill), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->adjustment, "value-changed", G_CALLBACK (kg_element_table_fill),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->selection, "items-changed", G_CALLBACK (items_changed_cb), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->selection, "selection-changed", G_CALLBACK (selection_changed_cb),
                           self, G_CONNECT_SWAPPED);
}
