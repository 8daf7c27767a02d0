/* The keyboard's way to size the columns of a table, whose headings answer only to the pointer. */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Gives a widget that holds one GtkColumnView the action "table.widths", and its shortcut. */
void kg_column_widths_install (GtkWidgetClass *widget_class);

G_END_DECLS
