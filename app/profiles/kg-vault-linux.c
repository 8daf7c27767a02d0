#include "kg-vault.h"

#include <libsecret/secret.h>

static const SecretSchema schema = {
  .name = KEYGLASS_APP_ID ".Secret",
  .attributes = {
    { "profile", SECRET_SCHEMA_ATTRIBUTE_STRING },
    { "secret", SECRET_SCHEMA_ATTRIBUTE_STRING },
  },
};

char *
kg_vault_dup_secret (const char *profile, const char *name, GError **error)
{
  char *value =
      secret_password_lookup_sync (&schema, NULL, error, "profile", profile, "secret", name, NULL);
  char *copy = g_strdup (value);

  secret_password_free (value);
  return copy;
}

gboolean
kg_vault_store (const char *profile,
                const char *name,
                const char *label,
                const char *value,
                GError **error)
{
  return secret_password_store_sync (&schema, SECRET_COLLECTION_DEFAULT, label, value, NULL, error,
                                     "profile", profile, "secret", name, NULL);
}

void
kg_vault_delete (const char *profile, const char *name)
{
  secret_password_clear_sync (&schema, NULL, NULL, "profile", profile, "secret", name, NULL);
}
