/* A command line like redis-cli's, on a connection of its own.
 *
 * Signals:
 *   wrote ()   what was entered has ended, and may have changed keys */

#pragma once

#include "kg-database.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_CONSOLE (kg_console_get_type ())
G_DECLARE_FINAL_TYPE (KgConsole, kg_console, KG, CONSOLE, AdwBin)

GtkWidget *kg_console_new (KgDatabase *database);

/* Follows the window's database picker, and keeps the output. */
void kg_console_set_database (KgConsole *self, KgDatabase *database);

G_END_DECLS
