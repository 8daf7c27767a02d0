/* Keeps a dialog of several entries from dropping what was typed into them. */

#pragma once

#include "widgets/kg-dialogs.h"

G_BEGIN_DECLS

/* From now on, closing @window asks first if an entry differs from its kept text, which starts as
 * what it holds now. An entry that is added later starts as empty. */
void kg_typing_guard (GtkWindow *window);

/* Nothing would be lost with the present text of the entries in @widget. */
void kg_typing_mark_kept (GtkWidget *widget);

/* The question that the guard asks; accepting it means to discard. */
void
kg_typing_ask (GtkWidget *parent, const char *heading, KgAnswerFunc callback, gpointer user_data);

G_END_DECLS
