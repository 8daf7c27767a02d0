/* A layout as a list model with a selection. Its items are blanks, made on demand: a row is read
 * from the layout by its position. So a new layout only adds or removes items, and GTK, which looks
 * at every item that replaces another, never walks a million of them. */

#pragma once

#include "kg-key-layout.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* GTK keeps a list's height in an int, so rows beyond these are left out. They may be 70 pixels
 * tall. */
#define KG_KEY_ROWS_MAX 30000000

#define KG_TYPE_KEY_ROWS (kg_key_rows_get_type ())
G_DECLARE_FINAL_TYPE (KgKeyRows, kg_key_rows, KG, KEY_ROWS, GObject)

KgKeyRows *kg_key_rows_new (void);

/* The selection follows its keys. So does the row at @anchor, if that is not 0, which keeps a
 * scrolled list in place; the result is how far it has moved. */
int kg_key_rows_set_layout (KgKeyRows *self, KgKeyLayout *layout, guint anchor);

gboolean kg_key_rows_get (KgKeyRows *self, guint position, KgKeyRow *row);

guint kg_key_rows_get_n_selected (KgKeyRows *self);

/* The position of the selected row, or GTK_INVALID_LIST_POSITION unless there is exactly one. */
guint kg_key_rows_get_only_selected (KgKeyRows *self);

/* Lists, on a worker and in order, the keys that are selected now and those in the selected
 * folders. There must be a layout. */
void kg_key_rows_gather_async (KgKeyRows *self, GAsyncReadyCallback callback, gpointer user_data);
KgKeyList *kg_key_rows_gather_finish (GAsyncResult *result);

G_END_DECLS
