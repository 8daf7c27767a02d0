/* The page of one key: its badge, name, TTL and size above the editor for its type.
 *
 * Signals:
 *   "deleted" ()              the user deleted the key here, with nothing unsaved; close the page
 *   "open-key" (GBytes *key)  the user asks for another key, such as a fresh duplicate
 * Properties (read-only): "title" (a label for the key), "modified" (there are unsaved changes).
 * Actions: key.refresh, key.save, key.undo, key.rename, key.ttl, key.duplicate, key.delete,
 * key.copy-name, key.copy-command, key.auto-refresh (seconds), key.timeline. */

#pragma once

#include "kg-database.h"
#include "kg-type.h"

#include <adwaita.h>

#define KG_TYPE_KEY_PAGE (kg_key_page_get_type ())
G_DECLARE_FINAL_TYPE (KgKeyPage, kg_key_page, KG, KEY_PAGE, AdwBin)

/* @expected is the kind that the key was last seen to have, or KG_KIND_NONE. */
GtkWidget *kg_key_page_new (KgDatabase *database, GBytes *key, KgKind expected);

/* The same, but it reads the key only when it first comes into sight. */
GtkWidget *kg_key_page_new_unread (KgDatabase *database, GBytes *key);

KgDatabase *kg_key_page_get_database (KgKeyPage *self);
GBytes *kg_key_page_get_key (KgKeyPage *self);
const char *kg_key_page_get_title (KgKeyPage *self);
gboolean kg_key_page_get_modified (KgKeyPage *self);

/* Follows a rename made elsewhere, keeping unsaved changes. */
void kg_key_page_set_key (KgKeyPage *self, GBytes *key);

/* Reads the key again. Unsaved changes stay as they are. */
void kg_key_page_refresh (KgKeyPage *self);

/* Call before closing the page. With unsaved changes it asks whether to save or discard them; the
 * result is FALSE when the user cancels or the save fails, and the page must then stay. */
void kg_key_page_confirm_close_async (KgKeyPage *self, GAsyncReadyCallback callback, gpointer data);
gboolean kg_key_page_confirm_close_finish (KgKeyPage *self, GAsyncResult *result);
