/* Exporting a running instance as an RDB file, from the choice of the file to the report. */

#pragma once

#include "kg-instance.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

void kg_instance_export_present (GtkWidget *parent, KgInstance *instance);

G_END_DECLS
