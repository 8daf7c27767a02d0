/* A clipboard's text cannot hold every byte, and a view adds layout to what it shows. So a copy
 * keeps its bytes beside its text, and a paste into the same kind of view takes those. */

#pragma once

#include "kg-codec.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

void kg_value_clipboard_set (GtkWidget *widget, const char *text, GBytes *bytes, KgViewKind view);

/* NULL unless the clipboard still holds a copy from such a @view. */
GBytes *kg_value_clipboard_dup_bytes (GtkWidget *widget, KgViewKind view);

G_END_DECLS
