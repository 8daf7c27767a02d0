#pragma once

#include "kg-census.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Shows the keys of @spike and asks how far to spread their TTLs; does so, with its progress in
 * @job_box; and reports, with Undo. After either it calls @done, if @parent is still in a window.
 */
void kg_spread_dialog_present (GtkWidget *parent,
                               GtkBox *job_box,
                               KgDatabase *database,
                               KgCensus *census,
                               const KgSpike *spike,
                               void (*done) (GtkWidget *parent));

G_END_DECLS
