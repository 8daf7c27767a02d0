/* Tiles whose areas are in proportion to their weights. */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define KG_TYPE_TREEMAP (kg_treemap_get_type ())
G_DECLARE_FINAL_TYPE (KgTreemap, kg_treemap, KG, TREEMAP, GtkWidget)

/* Add the heaviest first; @weight is above 0. Returns the tile, which is a button. */
GtkWidget *kg_treemap_add (KgTreemap *self, const char *title, const char *figure, double weight);

G_END_DECLS
