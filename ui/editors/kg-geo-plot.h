/* Places as dots on a grid of meridians and parallels, in Mercator's projection. It pans by
 * dragging and with the arrow keys, and zooms with the wheel, + and −. It fetches no map.
 *
 * Signals:
 *   "picked" (double longitude, double latitude)   a click, moved onto a place if one is near
 */

#pragma once

#include "kg-geo.h"

#include <gtk/gtk.h>

#define KG_TYPE_GEO_PLOT (kg_geo_plot_get_type ())
G_DECLARE_FINAL_TYPE (KgGeoPlot, kg_geo_plot, KG, GEO_PLOT, GtkDrawingArea)

/* Both hold KgElement. Until the user moves it, the view fits the places. */
void kg_geo_plot_set_places (KgGeoPlot *self, GListModel *places);
/* Draws the circle of a search with its @hits, and fits it; NULL takes it away. */
void kg_geo_plot_set_search (KgGeoPlot *self, GListModel *hits, KgPosition centre, double metres);
/* Rings the place, which may be NULL. */
void kg_geo_plot_mark (KgGeoPlot *self, KgElement *place);
void kg_geo_plot_zoom (KgGeoPlot *self, double factor);
void kg_geo_plot_fit (KgGeoPlot *self);
