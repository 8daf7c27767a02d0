#include "kg-secrets.h"

#include "kg-request-private.h"

#include <string.h>

/* A shorter password would be found in every other command, which would give it away. */
#define MIN_KNOWN_SIZE 4

/* No log shows more of a request than this, and no history keeps more. */
#define SEARCHED_ARGUMENTS 1024
#define SEARCHED_BYTES (16 * 1024)

/* Whether argument @index is @word but for one letter too many, too few, wrong or swapped. */
static gboolean
resembles (const KgRequest *self, guint index, const char *word)
{
  gsize size, word_size = strlen (word);
  const char *data = kg_request_get_argument (self, index, &size);

  for (; size > 0 && word_size > 0 && g_ascii_tolower (*data) == *word; size--, word_size--)
    data++, word++;
  while (size > 0 && word_size > 0 && g_ascii_tolower (data[size - 1]) == word[word_size - 1])
    size--, word_size--;
  if (size == 2 && word_size == 2)
    return g_ascii_tolower (data[0]) == word[1] && g_ascii_tolower (data[1]) == word[0];
  return size <= 1 && word_size <= 1;
}

static gboolean
is_secret_setting (const KgRequest *self, guint index)
{
  static const char *const settings[] = {
    "requirepass", "masterauth",    "primaryauth", "tls-key-file-pass", "tls-client-key-file-pass",
    "auth-pass",   "sentinel-pass",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    if (resembles (self, index, settings[i]))
      return TRUE;
  return FALSE;
}

/* As when the space was missed, or was an input method's full-width one. */
static gboolean
is_joined_to_auth (const KgRequest *self)
{
  gsize size;
  const char *data = kg_request_get_argument (self, 0, &size);

  return size > strlen ("auth") + 1 && g_ascii_strncasecmp (data, "auth", strlen ("auth")) == 0;
}

/* Taking the whole rest also covers a command that was typed with a slip. */
static guint
find_by_command (const KgRequest *self)
{
  guint length = kg_request_get_length (self);
  gboolean may_hold_settings;
  gboolean may_hold_login;

  if (is_joined_to_auth (self))
    return 0;
  if (resembles (self, 0, "auth"))
    return MIN (1, length);
  if (kg_request_has_word (self, 1, "SETUSER")
      || (kg_request_has_word (self, 0, "ACL") && resembles (self, 1, "setuser")))
    return MIN (3, length);

  /* CONFIG is often renamed, so it is known by its subcommand too. */
  may_hold_settings =
      (kg_request_has_word (self, 0, "CONFIG") && !kg_request_has_word (self, 1, "GET"))
      || kg_request_has_word (self, 0, "SENTINEL") || kg_request_has_word (self, 1, "SET");
  may_hold_login = resembles (self, 0, "hello") || resembles (self, 0, "migrate");
  for (guint i = 1; (may_hold_login || may_hold_settings) && i < length; i++)
    if (may_hold_login ? resembles (self, i, "auth") : is_secret_setting (self, i))
      return i + 1;
  return length;
}

/* Looks for "://", and then for a colon and an "@" before the next space or quote. */
static gboolean
holds_url_password (const char *data, gsize size)
{
  const char *end = data + MIN (size, SEARCHED_BYTES);

  for (const char *next = data; (next = memchr (next, ':', end - next)) != NULL;)
    {
      gboolean has_colon = FALSE;

      if (end - ++next < 2 || memcmp (next, "//", 2) != 0)
        continue;
      for (; next < end && g_ascii_isgraph (*next) && *next != '"'; next++)
        {
          if (*next == '@' && has_colon)
            return TRUE;
          has_colon |= *next == ':';
        }
    }
  return FALSE;
}

static gboolean
is_known_secret (KgProfile *profile, const char *data, gsize size)
{
  for (KgSecret i = 0; profile != NULL && size >= MIN_KNOWN_SIZE && i < KG_N_SECRETS; i++)
    if (profile->secrets[i] != NULL && strlen (profile->secrets[i]) == size
        && memcmp (profile->secrets[i], data, size) == 0)
      return TRUE;
  return FALSE;
}

guint
kg_request_find_secrets (const KgRequest *self, KgProfile *profile)
{
  guint first = MIN (find_by_command (self), kg_request_get_marked_secrets (self));

  for (guint i = 0; i < MIN (first, SEARCHED_ARGUMENTS); i++)
    {
      gsize size;
      const char *data = kg_request_get_argument (self, i, &size);

      if (is_known_secret (profile, data, size) || (size > 0 && holds_url_password (data, size)))
        return i;
    }
  return first;
}

gboolean
kg_request_has_secret (const KgRequest *self)
{
  return kg_request_find_secrets (self, NULL) < kg_request_get_length (self);
}

char *
kg_request_redact (const KgRequest *self, KgProfile *profile, const char *message)
{
  guint first = kg_request_find_secrets (self, profile);
  const char *echo = strstr (message, first == 0 ? "unknown command" : ", with args");
  GString *text = g_string_new (message);

  /* An unknown command is echoed cut short, so its words would not be found whole. */
  if (echo != NULL)
    g_string_truncate (text, echo - message + (first == 0 ? strlen ("unknown command") : 0));

  for (guint i = first; i < MIN (kg_request_get_length (self), SEARCHED_ARGUMENTS); i++)
    {
      gsize size;
      const char *data = kg_request_get_argument (self, i, &size);
      g_autofree char *quoted = g_strdup_printf ("'%.*s'", (int) MIN (size, SEARCHED_BYTES), data);

      /* ACL rules other than passwords are worth seeing in a syntax error. */
      if (!kg_request_has_word (self, 1, "SETUSER") || (size > 0 && strchr ("><#!", data[0])))
        g_string_replace (text, quoted, KG_REDACTED, 0);
    }
  return g_string_free (text, FALSE);
}
