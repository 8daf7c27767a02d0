/* What a screen reader is told. A control is named by its text, else by its tooltip, and a row of
 * a list by the texts in it; only the rest need a name of their own. */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Starts naming widgets as they appear. */
void kg_accessible_init (void);

void kg_accessible_set_name (gpointer widget, const char *name);

/* Call it when the texts in a row of a list have changed. */
void kg_accessible_refresh_row (GtkWidget *row);

/* The keys that do what the pointer does on @widget, in ARIA's words: "Shift+F10 Enter". */
void kg_accessible_set_keys (gpointer widget, const char *keys);

G_END_DECLS
