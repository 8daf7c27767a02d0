/* Importing and exporting connections, from the choice of the file to the report. */

#pragma once

#include "kg-profile-store.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

void kg_profile_transfer_import (GtkWidget *parent, KgProfileStore *store);
void kg_profile_transfer_export (GtkWidget *parent, KgProfileStore *store);

G_END_DECLS
