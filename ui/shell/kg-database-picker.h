/* The header bar's button that names the current database and lists the others with their key
 * counts. Choosing one activates win.database with its number. */

#pragma once

#include "kg-database.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_DATABASE_PICKER (kg_database_picker_get_type ())
G_DECLARE_FINAL_TYPE (KgDatabasePicker, kg_database_picker, KG, DATABASE_PICKER, AdwBin)

/* @profile has the aliases. With a NULL @database the button is hidden. */
void kg_database_picker_show (KgDatabasePicker *self, KgProfile *profile, KgDatabase *database);

void kg_database_picker_popup (KgDatabasePicker *self);

G_END_DECLS
