/* One connection in the sidebar. Its menu calls the actions of KgConnectionList. */

#pragma once

#include "kg-session.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_CONNECTION_ROW (kg_connection_row_get_type ())
G_DECLARE_FINAL_TYPE (KgConnectionRow, kg_connection_row, KG, CONNECTION_ROW, GtkListBoxRow)

/* @session may be NULL. */
GtkWidget *kg_connection_row_new (KgProfile *profile, KgSession *session, GMenuModel *menu);

KgProfile *kg_connection_row_get_profile (KgConnectionRow *self);

/* Where a profile leads, in one line: "cache.example:6379/2 via bastion". */
char *kg_connection_describe (KgProfile *profile);

G_END_DECLS
