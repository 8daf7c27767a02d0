#pragma once

#include "kg-decoded-value.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Shows the whole of one leaf of @value's tree, to be edited or with the reason why it cannot be.
 */
void kg_node_dialog_show (GtkWidget *parent, KgDecodedValue *value, const KgNode *node);

G_END_DECLS
