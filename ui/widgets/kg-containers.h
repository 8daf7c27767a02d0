#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

void kg_box_clear (GtkBox *box);

/* Removes the rows, and leaves the placeholder. */
void kg_list_box_clear (GtkListBox *list);

G_END_DECLS
