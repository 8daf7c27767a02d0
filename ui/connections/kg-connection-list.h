/* The sidebar's saved connections, under the headings of their groups. Each row has a menu to edit,
 * duplicate, move and delete it. It does not scroll, and reports a damaged file by itself.
 *
 * Signals:
 *   activated (KgProfile *profile)   the user wants to see this connection
 *   close-requested (KgProfile *profile)   the user chose Disconnect, or deleted the profile */

#pragma once

#include "kg-profile-store.h"
#include "kg-session.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_CONNECTION_LIST (kg_connection_list_get_type ())
G_DECLARE_FINAL_TYPE (KgConnectionList, kg_connection_list, KG, CONNECTION_LIST, AdwBin)

GtkWidget *kg_connection_list_new (KgProfileStore *store);

/* Makes a row follow the state of its session. A session whose profile is not saved gets a row
 * too, whose menu offers to save it. */
void kg_connection_list_add_session (KgConnectionList *self, KgSession *session);
void kg_connection_list_remove_session (KgConnectionList *self, KgSession *session);

/* Highlights the row of the profile with this id, or none for NULL. */
void kg_connection_list_select (KgConnectionList *self, const char *id);

G_END_DECLS
