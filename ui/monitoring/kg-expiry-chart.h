#pragma once

#include "kg-census.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* A card with bars of the expiries to come, red in a spike. @census must have some. */
GtkWidget *kg_expiry_chart_new (KgCensus *census);

G_END_DECLS
