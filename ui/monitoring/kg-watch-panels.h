/* The panels that watch a server. Each shows the whole session, whichever database it is given. */

#pragma once

#include "kg-database.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

GtkWidget *kg_pubsub_panel_new (KgDatabase *database);
GtkWidget *kg_key_events_panel_new (KgDatabase *database);
GtkWidget *kg_monitor_panel_new (KgDatabase *database);
GtkWidget *kg_sent_panel_new (KgDatabase *database);
GtkWidget *kg_slow_log_panel_new (KgDatabase *database);
GtkWidget *kg_clients_panel_new (KgDatabase *database);
GtkWidget *kg_config_panel_new (KgDatabase *database);
GtkWidget *kg_users_panel_new (KgDatabase *database);

G_END_DECLS
