/* A value's chain as one button for each layer, whose menu puts another codec in its place. */

#pragma once

#include "kg-decoded-value.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define KG_TYPE_CHAIN_BAR (kg_chain_bar_get_type ())
G_DECLARE_FINAL_TYPE (KgChainBar, kg_chain_bar, KG, CHAIN_BAR, GtkBox)

/* Call it once. */
void kg_chain_bar_set_value (KgChainBar *self, KgDecodedValue *value);

G_END_DECLS
