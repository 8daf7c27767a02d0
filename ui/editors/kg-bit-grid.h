/* A run of bits as a grid of squares with a cursor. It asks for changes and makes none.
 *
 * Signals:
 *   "cursor-moved" ()
 *   "toggled" ()   the user wants the bit at the cursor flipped
 */

#pragma once

#include <gtk/gtk.h>

#define KG_TYPE_BIT_GRID (kg_bit_grid_get_type ())
G_DECLARE_FINAL_TYPE (KgBitGrid, kg_bit_grid, KG, BIT_GRID, GtkWidget)

/* @first is the offset of the highest bit of the first byte. */
void kg_bit_grid_set_bits (KgBitGrid *self, GBytes *bits, gint64 first);
void kg_bit_grid_set_cursor (KgBitGrid *self, gint64 offset);
/* -1 while there are no bits. */
gint64 kg_bit_grid_get_cursor (KgBitGrid *self);
gboolean kg_bit_grid_get_bit (KgBitGrid *self, gint64 offset);
