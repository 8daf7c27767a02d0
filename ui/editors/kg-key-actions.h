/* What a user does to a key as a whole, from a key's page or from the list of keys. Each action
 * asks what it needs, obeys read-only and production profiles, reports its failures and offers
 * Undo in a toast. */

#pragma once

#include "kg-database.h"

#include <gtk/gtk.h>

typedef enum
{
  KG_KEY_CREATED,
  KG_KEY_CHANGED,
  KG_KEY_RENAMED,
  KG_KEY_DELETED,
} KgKeyEvent;

/* Called when the action has written, and again if it is undone; never after @parent is destroyed.
 * @new_key is the present name for KG_KEY_RENAMED, and NULL otherwise. */
typedef void (*KgKeyEventFunc) (GtkWidget *parent,
                                KgDatabase *database,
                                KgKeyEvent event,
                                GBytes *key,
                                GBytes *new_key);

void
kg_key_action_rename (GtkWidget *parent, KgDatabase *database, GBytes *key, KgKeyEventFunc func);
void
kg_key_action_set_ttl (GtkWidget *parent, KgDatabase *database, GBytes *key, KgKeyEventFunc func);
void
kg_key_action_duplicate (GtkWidget *parent, KgDatabase *database, GBytes *key, KgKeyEventFunc func);
void
kg_key_action_delete (GtkWidget *parent, KgDatabase *database, GBytes *key, KgKeyEventFunc func);
void kg_key_action_copy_command (GtkWidget *parent, KgDatabase *database, GBytes *key);

/* Takes back the newest edit of @key, or of any key in the database for NULL. */
void kg_key_action_undo (GtkWidget *parent, KgDatabase *database, GBytes *key);
