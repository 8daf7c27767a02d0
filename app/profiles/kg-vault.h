/* The system's store of secrets: the Secret Service, Credential Manager or the Keychain, each in a
 * file of its own. A secret is known by its profile's id and its name. These calls block. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* Returns NULL without an error if there is no such secret. */
char *kg_vault_dup_secret (const char *profile, const char *name, GError **error);

/* @label is what the system shows for it. */
gboolean kg_vault_store (const char *profile,
                         const char *name,
                         const char *label,
                         const char *value,
                         GError **error);

/* Where there is no store, there is nothing to delete and so nothing to report. */
void kg_vault_delete (const char *profile, const char *name);

G_END_DECLS
