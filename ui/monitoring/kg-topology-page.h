/* The servers of a Cluster or Sentinel group. It asks only while it is on screen. */

#pragma once

#include "kg-database.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_TOPOLOGY_PAGE (kg_topology_page_get_type ())
G_DECLARE_FINAL_TYPE (KgTopologyPage, kg_topology_page, KG, TOPOLOGY_PAGE, AdwBin)

GtkWidget *kg_topology_page_new (KgDatabase *database);
gboolean kg_topology_page_suits (KgSession *session);

G_END_DECLS
