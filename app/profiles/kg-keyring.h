/* Profiles' secrets in the system keyring, one item each. Calls take effect in their order. */

#pragma once

#include "kg-profile.h"

G_BEGIN_DECLS

/* The result is a copy of @profile with those of its missing secrets that the keyring has. It does
 * not fail: without a keyring, or with a locked one, they stay missing. */
void kg_keyring_load_async (KgProfile *profile, GAsyncReadyCallback callback, gpointer user_data);
KgProfile *kg_keyring_load_finish (GAsyncResult *result);

/* Stores each secret that @profile holds, and deletes those that only @previous, which may be NULL,
 * uses. With a NULL @profile it thus deletes them all. */
void kg_keyring_save_async (KgProfile *profile,
                            KgProfile *previous,
                            GAsyncReadyCallback callback,
                            gpointer user_data);
gboolean kg_keyring_save_finish (GAsyncResult *result, GError **error);

G_END_DECLS
