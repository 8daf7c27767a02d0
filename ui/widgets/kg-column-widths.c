#include "widgets/kg-column-widths.h"

#include "widgets/kg-accessible.h"
#include "widgets/kg-dialogs.h"

#include <glib/gi18n.h>

#define NARROWEST 40
#define WIDEST 1600
#define STEP 20

/* A column that shares the spare room would be wider than it is told. */
static void
width_changed_cb (GtkRange *scale, GtkColumnViewColumn *column)
{
  gtk_column_view_column_set_expand (column, FALSE);
  gtk_column_view_column_set_fixed_width (column, (int) gtk_range_get_value (scale));
}

static void
add_scale (GtkGrid *grid, int row, GtkColumnViewColumn *column, int width)
{
  const char *title = gtk_column_view_column_get_title (column);
  GtkWidget *scale =
      gtk_scale_new_with_range (GTK_ORIENTATION_HORIZONTAL, NARROWEST, MAX (width, WIDEST), STEP);

  gtk_range_set_value (GTK_RANGE (scale), width);
  gtk_widget_set_hexpand (scale, TRUE);
  gtk_widget_set_size_request (scale, 200, -1);
  kg_accessible_set_name (scale, title);
  g_signal_connect_object (scale, "value-changed", G_CALLBACK (width_changed_cb), column, 0);
  gtk_grid_attach (grid, g_object_new (GTK_TYPE_LABEL, "label", title, "xalign", 0.0, NULL), 0, row,
                   1, 1);
  gtk_grid_attach (grid, scale, 1, row, 1, 1);
}

static void
present (GtkWidget *table, const char *action, GVariant *parameter)
{
  GtkWidget *grid = gtk_grid_new ();
  GtkWidget *view = table, *heading;
  GListModel *columns;

  while (!GTK_IS_COLUMN_VIEW (view))
    view = gtk_widget_get_first_child (view);
  columns = gtk_column_view_get_columns (GTK_COLUMN_VIEW (view));

  /* Only its heading tells how wide a column is. */
  heading = gtk_widget_get_first_child (gtk_widget_get_first_child (view));
  for (guint i = 0; heading != NULL; i++, heading = gtk_widget_get_next_sibling (heading))
    {
      g_autoptr (GtkColumnViewColumn) column = g_list_model_get_item (columns, i);

      add_scale (GTK_GRID (grid), (int) i, column, gtk_widget_get_allocated_width (heading));
    }
  kg_ask (table, &(KgQuestion){ .heading = _ ("Column Widths"), .child = grid }, NULL, NULL);
}

void
kg_column_widths_install (GtkWidgetClass *widget_class)
{
  gtk_widget_class_install_action (widget_class, "table.widths", NULL, present);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_F8, GDK_SHIFT_MASK, "table.widths",
                                       NULL);
}
