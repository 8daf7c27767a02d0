/* A card with a figure and the line of its recent values. */

#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_CHART (kg_chart_get_type ())
G_DECLARE_FINAL_TYPE (KgChart, kg_chart, KG, CHART, AdwBin)

typedef char *(*KgChartFormat) (double value);

/* @color is a name from kg_color_get_name(). */
KgChart *kg_chart_new (const char *title, const char *color, KgChartFormat format);

/* NAN leaves a gap, and shows @reason in place of the peak. */
void kg_chart_add (KgChart *self, double value, const char *reason);

G_END_DECLS
