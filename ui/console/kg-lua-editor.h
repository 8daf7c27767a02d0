/* Writes a Lua script and runs it with keys and arguments.
 *
 * Signals:
 *   wrote ()   a script has ended, and may have changed keys */

#pragma once

#include "kg-database.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_LUA_EDITOR (kg_lua_editor_get_type ())
G_DECLARE_FINAL_TYPE (KgLuaEditor, kg_lua_editor, KG, LUA_EDITOR, AdwBin)

/* The script lasts as long as the session, so closing the editor loses nothing. */
GtkWidget *kg_lua_editor_new (KgDatabase *database);

void kg_lua_editor_set_database (KgLuaEditor *self, KgDatabase *database);

G_END_DECLS
