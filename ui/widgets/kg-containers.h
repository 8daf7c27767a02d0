#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

void kg_box_clear (GtkBox *box);

/* Removes the rows, and leaves the placeholder. */
void kg_list_box_clear (GtkListBox *list);

/* For a row with a title or subtitle of one line, which may be as short as a letter. */
void kg_row_stop_wrapping (gpointer row);

G_END_DECLS
