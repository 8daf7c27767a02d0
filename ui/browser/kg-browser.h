/* The pane of keys: filter, tree and count, and what can be done to keys from there.
 *
 * Signals:
 *   key-chosen (GBytes *key, gboolean keep)   show it; with @keep, in a tab that stays
 *   key-event (KgDatabase *database, KgKeyEvent event, GBytes *key, GBytes *new_key)
 *   keys-changed (KgDatabase *database, KgKeyList *sorted_keys, gboolean present)
 *       many were deleted, or else changed; with no database, any key may have changed
 *   copy-wanted (KgBulk *bulk), clone-wanted (KgBulk *bulk)   these need to know other servers */

#pragma once

#include "kg-database.h"
#include "kg-key-prefs.h"
#include "kg-type.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_BROWSER (kg_browser_get_type ())
G_DECLARE_FINAL_TYPE (KgBrowser, kg_browser, KG, BROWSER, AdwBin)

GtkWidget *kg_browser_new (KgDatabase *database, KgKeyPrefs *prefs);

/* Another database of the same session. */
void kg_browser_set_database (KgBrowser *self, KgDatabase *database);

void kg_browser_refresh (KgBrowser *self);
void kg_browser_focus_filter (KgBrowser *self);

/* The list, or the filter while there is no list. */
gboolean kg_browser_focus_keys (KgBrowser *self);

/* Keys may have changed. They are loaded again if that is cheap, and never from production. */
void kg_browser_catch_up (KgBrowser *self);

/* Whether work on many keys is under way, which destroying the browser would cancel. */
gboolean kg_browser_has_jobs (KgBrowser *self);

/* Filters by the start of the name. */
void kg_browser_show_prefix (KgBrowser *self, const char *prefix);

/* Looks @key up again: something else has written, made or removed it. */
void kg_browser_update_key (KgBrowser *self, KgDatabase *database, GBytes *key);

/* Whether @key is among those that are loaded. */
gboolean kg_browser_has_key (KgBrowser *self, GBytes *key);

/* The kind that the row of @key last showed, or KG_KIND_NONE. */
KgKind kg_browser_recall_kind (KgBrowser *self, GBytes *key);

/* Shows and selects the row of @key, if that exists. */
void kg_browser_reveal (KgBrowser *self, GBytes *key);

G_END_DECLS
