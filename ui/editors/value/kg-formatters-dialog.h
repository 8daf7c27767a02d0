#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Lists the user's external formatters, and adds, changes and removes them. */
void kg_formatters_dialog_show (GtkWidget *parent);

G_END_DECLS
