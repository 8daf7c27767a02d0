/* A generic credential for each secret, which stays on this computer and holds UTF-8. */

#include "kg-vault.h"

#include <glib/gi18n.h>
#include <windows.h>

/* It needs windows.h first. */
#include <wincred.h>

#define MOST_SECRET_BYTES 2560

/* A comment holds 256 units of UTF-16, and a character may take two. */
#define MOST_LABEL_CHARS 127

static WCHAR *
widen (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  return g_utf8_to_utf16 (valid, -1, NULL, NULL, NULL);
}

static WCHAR *
dup_target (const char *profile, const char *name)
{
  g_autofree char *target = g_strjoin ("/", KEYGLASS_APP_ID, profile, name, NULL);

  return widen (target);
}

static gboolean
fail (DWORD cause, GError **error)
{
  g_autofree char *message = g_win32_error_message (cause);

  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_win32_error (cause), message);
  return FALSE;
}

char *
kg_vault_dup_secret (const char *profile, const char *name, GError **error)
{
  g_autofree WCHAR *target = dup_target (profile, name);
  CREDENTIALW *credential;
  char *value;

  if (!CredReadW (target, CRED_TYPE_GENERIC, 0, &credential))
    {
      if (GetLastError () != ERROR_NOT_FOUND)
        fail (GetLastError (), error);
      return NULL;
    }
  value = g_strndup (credential->CredentialBlobSize > 0 ? (char *) credential->CredentialBlob : "",
                     credential->CredentialBlobSize);
  SecureZeroMemory (credential->CredentialBlob, credential->CredentialBlobSize);
  CredFree (credential);
  return value;
}

gboolean
kg_vault_store (const char *profile,
                const char *name,
                const char *label,
                const char *value,
                GError **error)
{
  g_autofree char *short_label =
      g_utf8_substring (label, 0, MIN (g_utf8_strlen (label, -1), MOST_LABEL_CHARS));
  g_autofree WCHAR *target = dup_target (profile, name);
  g_autofree WCHAR *comment = widen (short_label);
  g_autofree WCHAR *user = widen (name);
  CREDENTIALW credential = {
    .Type = CRED_TYPE_GENERIC,
    .TargetName = target,
    .Comment = comment,
    .UserName = user,
    .CredentialBlob = (BYTE *) value,
    .CredentialBlobSize = strlen (value),
    .Persist = CRED_PERSIST_LOCAL_MACHINE,
  };

  if (strlen (value) > MOST_SECRET_BYTES)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE,
                   _ ("Windows stores no password longer than %d bytes."), MOST_SECRET_BYTES);
      return FALSE;
    }
  return CredWriteW (&credential, 0) || fail (GetLastError (), error);
}

void
kg_vault_delete (const char *profile, const char *name)
{
  g_autofree WCHAR *target = dup_target (profile, name);

  CredDeleteW (target, CRED_TYPE_GENERIC, 0);
}
