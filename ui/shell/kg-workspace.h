/* An open session: its keys beside its tabs, under a banner while the connection is lost.
 * Disposing of it closes the session.
 *
 * Signals:
 *   retry ()   the user does not want to wait for the next attempt to reconnect
 * Actions, for its tools: workspace.open-key (ay), workspace.show-prefix (s). */

#pragma once

#include "browser/kg-browser.h"
#include "shell/kg-tabs.h"

G_BEGIN_DECLS

#define KG_TYPE_WORKSPACE (kg_workspace_get_type ())
G_DECLARE_FINAL_TYPE (KgWorkspace, kg_workspace, KG, WORKSPACE, GtkBox)

/* Favourites and searches are remembered if @is_saved. For @home, see kg_tabs_new(). */
KgWorkspace *
kg_workspace_new (KgSession *session, int database, gboolean is_saved, GtkWidget *home);

KgSession *kg_workspace_get_session (KgWorkspace *self);
KgBrowser *kg_workspace_get_browser (KgWorkspace *self);
KgTabs *kg_workspace_get_tabs (KgWorkspace *self);

KgDatabase *kg_workspace_get_database (KgWorkspace *self);
void kg_workspace_select_database (KgWorkspace *self, int number);

/* Opens the key of this name or, if only that exists, its JDK-serialised form. */
void kg_workspace_open_named_key (KgWorkspace *self, const char *name);

/* Reads the keys and every open page again. */
void kg_workspace_reload (KgWorkspace *self);

G_END_DECLS
