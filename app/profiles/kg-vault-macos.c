/* A generic password in the login keychain for each secret. */

#include "kg-vault.h"

#include <Security/Security.h>

#define MESSAGE_SIZE 512

/* Takes @value. */
static void
put (CFMutableDictionaryRef dictionary, CFStringRef key, CFTypeRef value)
{
  CFDictionarySetValue (dictionary, key, value);
  CFRelease (value);
}

static void
put_text (CFMutableDictionaryRef dictionary, CFStringRef key, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  put (dictionary, key, CFStringCreateWithCString (NULL, valid, kCFStringEncodingUTF8));
}

static CFMutableDictionaryRef
create_dictionary (void)
{
  return CFDictionaryCreateMutable (NULL, 0, &kCFTypeDictionaryKeyCallBacks,
                                    &kCFTypeDictionaryValueCallBacks);
}

static CFMutableDictionaryRef
create_query (const char *profile, const char *name)
{
  g_autofree char *account = g_strjoin ("/", profile, name, NULL);
  CFMutableDictionaryRef query = create_dictionary ();

  CFDictionarySetValue (query, kSecClass, kSecClassGenericPassword);
  put_text (query, kSecAttrService, KEYGLASS_APP_ID);
  put_text (query, kSecAttrAccount, account);
  return query;
}

static void
put_contents (CFMutableDictionaryRef item, const char *label, const char *value)
{
  put_text (item, kSecAttrLabel, label);
  put (item, kSecValueData, CFDataCreate (NULL, (const UInt8 *) value, strlen (value)));
}

static gboolean
check (OSStatus status, GError **error)
{
  char text[MESSAGE_SIZE];
  CFStringRef message;

  if (status == errSecSuccess)
    return TRUE;
  message = SecCopyErrorMessageString (status, NULL);
  if (message == NULL || !CFStringGetCString (message, text, sizeof text, kCFStringEncodingUTF8))
    g_snprintf (text, sizeof text, "OSStatus %d", (int) status);
  g_clear_pointer (&message, CFRelease);
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, text);
  return FALSE;
}

char *
kg_vault_dup_secret (const char *profile, const char *name, GError **error)
{
  CFMutableDictionaryRef query = create_query (profile, name);
  CFTypeRef data = NULL;
  OSStatus status;
  char *value;

  CFDictionarySetValue (query, kSecReturnData, kCFBooleanTrue);
  status = SecItemCopyMatching (query, &data);
  CFRelease (query);
  if (status == errSecItemNotFound || !check (status, error) || data == NULL)
    return NULL;
  value = g_strndup (CFDataGetLength (data) > 0 ? (const char *) CFDataGetBytePtr (data) : "",
                     CFDataGetLength (data));
  CFRelease (data);
  return value;
}

gboolean
kg_vault_store (const char *profile,
                const char *name,
                const char *label,
                const char *value,
                GError **error)
{
  CFMutableDictionaryRef query = create_query (profile, name);
  CFMutableDictionaryRef changes = create_dictionary ();
  OSStatus status;

  /* An update leaves the old data in place if the new is empty. */
  if (value[0] == '\0')
    SecItemDelete (query);
  put_contents (changes, label, value);
  status = SecItemUpdate (query, changes);
  if (status == errSecItemNotFound)
    {
      put_contents (query, label, value);
      status = SecItemAdd (query, NULL);
    }
  CFRelease (changes);
  CFRelease (query);
  return check (status, error);
}

void
kg_vault_delete (const char *profile, const char *name)
{
  CFMutableDictionaryRef query = create_query (profile, name);

  SecItemDelete (query);
  CFRelease (query);
}
