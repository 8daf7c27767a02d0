/* The cache doctor's results, as sections of its page. Their rows activate these actions:
 *   workspace.open-key (ay), workspace.show-prefix (s)
 *   doctor.zoom (uuu)   the first, end and length of a KgPrefix to show in the treemap
 *   doctor.zoom-out
 *   doctor.spread (u)   the index of a spike */

#pragma once

#include "kg-census.h"
#include "kg-traffic.h"

#include <adwaita.h>

G_BEGIN_DECLS

/* @parts are those of @prefix, from kg_census_split(). */
GtkWidget *kg_findings_new_memory (KgCensus *census, const KgPrefix *prefix, GArray *parts);
GtkWidget *kg_findings_new_expiries (KgCensus *census);
GtkWidget *kg_findings_new_biggest (KgCensus *census);
GtkWidget *kg_findings_new_lasting (KgCensus *census);

GtkWidget *kg_findings_new_missed (KgTraffic *traffic);
GtkWidget *kg_findings_new_hot (KgTraffic *traffic);

G_END_DECLS
