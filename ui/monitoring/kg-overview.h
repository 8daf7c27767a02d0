/* A server at a glance, from INFO. It asks only while it is on screen. */

#pragma once

#include "kg-database.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_OVERVIEW (kg_overview_get_type ())
G_DECLARE_FINAL_TYPE (KgOverview, kg_overview, KG, OVERVIEW, AdwBin)

/* It shows the whole session, so it need not be made again for another database. */
GtkWidget *kg_overview_new (KgDatabase *database);

G_END_DECLS
