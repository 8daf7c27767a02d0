/* The window that adds or edits a connection, and saves it to the store and the keyring.
 *
 * Signals:
 *   saved (KgProfile *profile)   just before the window closes */

#pragma once

#include "kg-profile-store.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_CONNECTION_DIALOG (kg_connection_dialog_get_type ())
G_DECLARE_FINAL_TYPE (KgConnectionDialog, kg_connection_dialog, KG, CONNECTION_DIALOG, AdwWindow)

/* Shows the dialog over the window of @parent. @profile is NULL for a new connection. */
KgConnectionDialog *
kg_connection_dialog_present (GtkWidget *parent, KgProfileStore *store, KgProfile *profile);

G_END_DECLS
