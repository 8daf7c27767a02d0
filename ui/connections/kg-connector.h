/* Opens a session with the user's help: it fetches secrets from the keyring, asks for those that
 * are missing or wrong, and asks about unknown fingerprints and unreachable nodes. */

#pragma once

#include "kg-profile-store.h"
#include "kg-session.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* The session holds a copy of @profile, with the same id. The answers are saved if @store, which
 * may be NULL, has the profile. Declining a question fails with the error that led to it. */
void kg_connector_open_async (GtkWidget *parent,
                              KgProfileStore *store,
                              KgProfile *profile,
                              GCancellable *cancellable,
                              GAsyncReadyCallback callback,
                              gpointer user_data);
KgSession *kg_connector_open_finish (GAsyncResult *result, GError **error);

G_END_DECLS
