/* Moves a window over something too long to show at once.
 *
 * Signals:
 *   "moved" (gint64 offset)   the user wants the window to hold @offset
 */

#pragma once

#include <adwaita.h>

#define KG_TYPE_OFFSET_BAR (kg_offset_bar_get_type ())
G_DECLARE_FINAL_TYPE (KgOffsetBar, kg_offset_bar, KG, OFFSET_BAR, GtkBox)

/* @placeholder names the entry, such as "Go to byte". */
GtkWidget *kg_offset_bar_new (const char *placeholder);
void kg_offset_bar_set_window (KgOffsetBar *self, gint64 offset, gint64 size, gint64 total);
