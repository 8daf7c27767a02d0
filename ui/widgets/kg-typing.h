/* Keeps a dialog from dropping what was typed into it. An entry has changes if it differs from its
 * kept text, which starts as empty. A widget with a "modified" property answers for all within it.
 */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Nothing would be lost with the present text of the entries in @widget. */
void kg_typing_mark_kept (GtkWidget *widget);

gboolean kg_typing_has_changes (GtkWidget *widget);

/* From now on, closing @window asks first if @part of it has changes. */
void kg_typing_guard_part (GtkWindow *window, GtkWidget *part);

/* The same for all of @window, whose present text is marked as kept. */
void kg_typing_guard (GtkWindow *window);

G_END_DECLS
