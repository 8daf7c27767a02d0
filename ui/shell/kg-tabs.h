/* The tabs of one connection: its tools and its open keys, of any database.
 *
 * A key that is only looked at takes the place of the last such key. Its tab stays once it is
 * edited or opened with @keep. No tab with unsaved changes is closed without a question.
 *
 * Signals:
 *   wrote ()   a tool that has a signal of this name may have changed any key */

#pragma once

#include "editors/kg-key-actions.h"
#include "kg-key-list.h"
#include "kg-type.h"
#include "shell/kg-tools.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_TABS (kg_tabs_get_type ())
G_DECLARE_FINAL_TYPE (KgTabs, kg_tabs, KG, TABS, GtkBox)

/* @home, if not NULL, gets the first tab, which is named "Server". */
GtkWidget *kg_tabs_new (KgDatabase *database, GtkWidget *home);

/* The database that new tools get, and whose keys need no label. */
void kg_tabs_set_database (KgTabs *self, KgDatabase *database);

/* @expected is as for kg_key_page_new(). */
void
kg_tabs_open_key (KgTabs *self, KgDatabase *database, GBytes *key, KgKind expected, gboolean keep);
void kg_tabs_open_tool (KgTabs *self, const KgTool *tool);
void kg_tabs_close_selected (KgTabs *self);

/* Puts the focus where work on the selected page begins. */
gboolean kg_tabs_focus_page (KgTabs *self);

/* Activates an action of the selected key's page, such as "key.save", if a key is selected. */
void kg_tabs_activate_key_action (KgTabs *self, const char *action);

/* Brings the pages up to date with what was done elsewhere: to one key, or to the sorted @keys. A
 * NULL @database stands for every key of every database. */
void kg_tabs_follow_event (KgTabs *self,
                           KgDatabase *database,
                           KgKeyEvent event,
                           GBytes *key,
                           GBytes *new_key);
void kg_tabs_follow_change (KgTabs *self, KgDatabase *database, KgKeyList *keys, gboolean present);

/* Which tabs are open, and nothing of what is in them. A restored tab asks the server for nothing
 * until it is looked at. */
void kg_tabs_save (KgTabs *self, GKeyFile *file, const char *group);
void kg_tabs_restore (KgTabs *self, GKeyFile *file, const char *group);

gboolean kg_tabs_has_unsaved (KgTabs *self);

/* Asks about each page with unsaved changes, and closes it. FALSE as soon as one must stay. */
void kg_tabs_settle_async (KgTabs *self, GAsyncReadyCallback callback, gpointer user_data);
gboolean kg_tabs_settle_finish (GAsyncResult *result);

G_END_DECLS
