/* Connection URLs. GUri is not used: it refuses the host lists of Sentinel URLs and the unescaped
 * "@", "/", "#" and "?" that people leave in passwords. */
#include "kg-profile-private.h"

#include <glib/gi18n.h>

typedef struct
{
  const char *name;
  gboolean tls;
  gboolean sentinel;
  gboolean socket;
} Scheme;

static const Scheme schemes[] = {
  { "redis" },
  { "valkey" },
  { "rediss", .tls = TRUE },
  { "valkeys", .tls = TRUE },
  { "redis-sentinel", .sentinel = TRUE },
  { "redis+sentinel", .sentinel = TRUE },
  { "rediss-sentinel", .tls = TRUE, .sentinel = TRUE },
  { "rediss+sentinel", .tls = TRUE, .sentinel = TRUE },
  { "unix", .socket = TRUE },
  { "redis+unix", .socket = TRUE },
  { "redis-socket", .socket = TRUE },
};

static gboolean
fail (GError **error, const char *message)
{
  g_set_error_literal (error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_INVALID, message);
  return FALSE;
}

/* A "%" that starts no escape stands for itself. */
static char *
unescape (const char *text)
{
  g_autofree char *plain = g_uri_unescape_string (text, NULL);

  return g_strdup (plain != NULL && g_utf8_validate (plain, -1, NULL) ? plain : text);
}

/* Ends `text` at the first `mark` and returns what follows it, or NULL. */
static char *
cut (char *text, char mark)
{
  char *found = strchr (text, mark);

  if (found == NULL)
    return NULL;
  *found = '\0';
  return found + 1;
}

static void
read_credentials (KgProfile *profile, char *text)
{
  char *after_colon = cut (text, ':');
  g_autofree char *first = unescape (text);
  g_autofree char *second = after_colon != NULL ? unescape (after_colon) : NULL;

  /* One word alone is a password, to redis-cli and Lettuce alike. */
  kg_profile_set_text (&profile->username, second != NULL ? first : NULL);
  kg_profile_set_secret (profile, KG_SECRET_PASSWORD, second != NULL ? second : first);
}

static gboolean
read_database (KgProfile *profile, const char *text, GError **error)
{
  guint64 number = 0;

  if (text == NULL || *text == '\0')
    return TRUE;
  if (!g_ascii_string_to_unsigned (text, 10, 0, G_MAXINT, &number, NULL))
    return fail (error, _ ("The database in the URL must be a number"));
  profile->database = number;
  return TRUE;
}

static gboolean
read_query (KgProfile *profile, const char *query, GError **error)
{
  g_auto (GStrv) pairs = g_strsplit (query != NULL ? query : "", "&", -1);

  for (char **pair = pairs; *pair != NULL; pair++)
    {
      const char *escaped = cut (*pair, '=');
      g_autofree char *name = g_ascii_strdown (*pair, -1);
      g_autofree char *value = unescape (escaped != NULL ? escaped : "");

      if (g_str_equal (name, "db") || g_str_equal (name, "database"))
        {
          if (!read_database (profile, value, error))
            return FALSE;
        }
      else if (g_str_equal (name, "password"))
        kg_profile_set_secret (profile, KG_SECRET_PASSWORD, value);
      else if (g_str_equal (name, "username") || g_str_equal (name, "user"))
        kg_profile_set_text (&profile->username, value);
      else if (g_str_equal (name, "sentinelmasterid"))
        kg_profile_set_text (&profile->sentinel_master, value);
      else if (g_str_equal (name, "ssl") || g_str_equal (name, "tls"))
        {
          gboolean is_on;

          /* A word that is not understood must not send the password in the clear. */
          profile->tls |= !kg_parse_flag (value, &is_on, NULL) || is_on;
        }
    }
  return TRUE;
}

/* The last @, unless it belongs to a socket's path or to a password in the query. */
static char *
find_credentials_end (const Scheme *scheme, char *rest)
{
  const char *in_query = strstr (rest, "password=");

  if (scheme->socket && *rest == '/')
    return NULL;
  if (in_query != NULL && in_query > rest && strchr ("?&", in_query[-1]) != NULL)
    return g_strrstr_len (rest, in_query - rest, "@");
  return strrchr (rest, '@');
}

static gboolean
read_url (KgProfile *profile, const Scheme *scheme, char *rest, GError **error)
{
  char *at = find_credentials_end (scheme, rest);
  const char *fragment, *query;

  if (at != NULL)
    {
      *at = '\0';
      read_credentials (profile, rest);
      rest = at + 1;
    }
  fragment = cut (rest, '#');
  query = cut (rest, '?');
  profile->tls = scheme->tls;
  if (scheme->sentinel && fragment != NULL && *fragment != '\0')
    profile->sentinel_master = unescape (fragment);
  if (!read_query (profile, query, error))
    return FALSE;

  if (scheme->socket)
    {
      profile->socket_path = unescape (rest);
      return *rest != '\0' || fail (error, _ ("The URL names no socket"));
    }
  if (scheme->sentinel && profile->sentinel_master == NULL)
    return fail (error, _ ("A Sentinel URL ends with #name, the name of the master"));
  if (!read_database (profile, cut (rest, '/'), error))
    return FALSE;
  return kg_profile_set_addresses (
             profile, rest, scheme->sentinel ? KG_DEFAULT_SENTINEL_PORT : KG_DEFAULT_PORT, NULL)
         || fail (error, _ ("The URL’s address must have the form host:port"));
}

KgProfile *
kg_profile_new_from_url (const char *url, GError **error)
{
  g_autoptr (KgProfile) profile = kg_profile_new ();
  g_autofree char *text = g_strstrip (g_utf8_make_valid (url, -1));
  char *rest = cut (text, ':');

  for (gsize i = 0; rest != NULL && i < G_N_ELEMENTS (schemes); i++)
    if (g_ascii_strcasecmp (text, schemes[i].name) == 0 && g_str_has_prefix (rest, "//"))
      return read_url (profile, &schemes[i], rest + 2, error) ? g_steal_pointer (&profile) : NULL;

  fail (error, _ ("A URL starts with redis://, rediss://, redis-sentinel:// or unix://"));
  return NULL;
}
