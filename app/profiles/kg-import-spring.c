/* One connection for the default configuration, and one for each Spring profile that differs. */

#include "kg-import-private.h"

#include "kg-properties.h"

#include <glib/gi18n.h>

#define PROFILE_KEY "spring.config.activate.onprofile"
#define PREFIX_PATTERN "^spring\\.(data\\.)?redis"
#define MAX_SPRING_PROFILES 100
#define CIPHER "{cipher}"

/* application.yml, or application-dev.properties and the like. */
#define FILE_NAME_PATTERN "^(application|bootstrap)(?:-(.+))?\\.(?:ya?ml|properties)$"

typedef struct
{
  GHashTable *properties;
  KgProfile *profile;
  GError *error; /* the first */
  guint unknown_secrets;
} Settings;

/* The name under spring.data.redis, or else under the older spring.redis. */
static char *
dup_key (Settings *settings, const char *name)
{
  g_autofree char *key = g_strconcat ("spring.data.redis.", name, NULL);

  return g_hash_table_contains (settings->properties, key)
             ? g_steal_pointer (&key)
             : g_strconcat ("spring.redis.", name, NULL);
}

/* NULL if it is blank. */
static char *
dup_value (Settings *settings, const char *name, GError **error)
{
  g_autofree char *key = dup_key (settings, name);
  g_autofree char *value = kg_properties_resolve (settings->properties, key, error);

  return value != NULL && *value != '\0' ? g_steal_pointer (&value) : NULL;
}

static char *
dup_needed (Settings *settings, const char *name)
{
  return settings->error == NULL ? dup_value (settings, name, &settings->error) : NULL;
}

static void
read_setting (Settings *settings, const char *name, const char *setting)
{
  g_autofree char *value = dup_needed (settings, name);

  if (value != NULL
      && !kg_profile_parse_setting (settings->profile, setting, value, &settings->error))
    g_prefix_error (&settings->error, "%s: ", name);
}

static gboolean
is_encrypted (const char *value)
{
  return value != NULL && (g_str_has_prefix (value, "ENC(") || g_str_has_prefix (value, CIPHER));
}

static void
ask_for_secret (Settings *settings, KgSecret secret)
{
  kg_profile_set_secret (settings->profile, secret, NULL);
  settings->profile->secrets_used |= 1u << secret;
  settings->unknown_secrets++;
}

/* One that comes from the environment, or is encrypted, is asked for on connecting. */
static void
read_secret (Settings *settings, const char *name, KgSecret secret)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *value = dup_value (settings, name, &error);

  if (error != NULL || is_encrypted (value))
    ask_for_secret (settings, secret);
  else
    kg_profile_set_secret (settings->profile, secret, value);
}

/* A password that the files do not define is made to read as an encrypted one. */
static char *
dup_url (Settings *settings)
{
  g_autoptr (GRegex) password = g_regex_new ("(?<=[:/]\\$\\{)[^:{}]+(?=\\}@)", 0, 0, NULL);
  g_autofree char *key = dup_key (settings, "url");
  const char *raw = g_hash_table_lookup (settings->properties, key);

  if (raw != NULL)
    g_hash_table_insert (settings->properties, g_strdup (key),
                         g_regex_replace (password, raw, -1, 0, "\\0:" CIPHER, 0, NULL));
  return dup_needed (settings, "url");
}

/* A value in the place of a group of settings, or the reverse, would leave a default in force. */
static gboolean
is_misshapen (gpointer key, gpointer value, gpointer user_data)
{
  return strstr (key, "redis") != NULL
         && (g_regex_match_simple (
                 PREFIX_PATTERN "\\.(url|host|port|username|password|database)[.:]", key, 0, 0)
             || (*(char *) value != '\0'
                 && g_regex_match_simple (PREFIX_PATTERN "(\\.sentinel|\\.cluster)?$", key, 0, 0)));
}

static void
check_shape (Settings *settings, gboolean has_sentinels)
{
  g_autofree char *master = dup_needed (settings, "sentinel.master");

  if (settings->error != NULL)
    return;
  if (g_hash_table_find (settings->properties, is_misshapen, NULL) != NULL)
    g_set_error_literal (
        &settings->error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_INVALID,
        _ ("A Redis setting is garbled. Check the indentation, and the space after each colon."));
  else if (has_sentinels != (master != NULL))
    g_set_error_literal (&settings->error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_INVALID,
                         _ ("Sentinel needs both sentinel.master and sentinel.nodes"));
}

/* Naming a bundle turns TLS on, unless ssl.enabled says otherwise. */
static void
read_tls (Settings *settings)
{
  g_autoptr (GError) unresolved = NULL;
  g_autofree char *bundle = dup_value (settings, "ssl.bundle", &unresolved);
  gboolean url_has_tls = settings->profile->tls;

  settings->profile->tls = bundle != NULL || unresolved != NULL;
  read_setting (settings, "ssl", "tls");
  read_setting (settings, "ssl.enabled", "tls");
  settings->profile->tls |= url_has_tls;
}

static void
read_connection (Settings *settings)
{
  g_autofree char *url = dup_url (settings);
  g_autofree char *sentinels = dup_needed (settings, "sentinel.nodes");
  g_autofree char *nodes = dup_needed (settings, "cluster.nodes");
  KgProfile *from_url = url != NULL && settings->error == NULL
                            ? kg_profile_new_from_url (url, &settings->error)
                            : NULL;

  settings->profile = from_url != NULL ? from_url : kg_profile_new ();
  check_shape (settings, sentinels != NULL);
  if (is_encrypted (settings->profile->secrets[KG_SECRET_PASSWORD]))
    ask_for_secret (settings, KG_SECRET_PASSWORD);
  if (url == NULL)
    {
      kg_profile_set_text (&settings->profile->host, "localhost");
      if (sentinels == NULL && nodes == NULL)
        {
          read_setting (settings, "host", "host");
          read_setting (settings, "port", "port");
        }
      read_setting (settings, "username", "username");
      read_secret (settings, "password", KG_SECRET_PASSWORD);
    }
  if (settings->profile->database == 0 && (nodes == NULL || sentinels != NULL))
    read_setting (settings, "database", "database");
  read_tls (settings);
  if (sentinels != NULL)
    {
      read_setting (settings, "sentinel.master", "sentinel_master");
      read_setting (settings, "sentinel.username", "sentinel_username");
      read_secret (settings, "sentinel.password", KG_SECRET_SENTINEL_PASSWORD);
    }
  if ((sentinels != NULL || nodes != NULL) && settings->error == NULL)
    kg_profile_set_addresses (settings->profile, sentinels != NULL ? sentinels : nodes,
                              sentinels != NULL ? KG_DEFAULT_SENTINEL_PORT : KG_DEFAULT_PORT,
                              &settings->error);
}

static gboolean
is_redis_key (gpointer key, gpointer value, gpointer user_data)
{
  return is_misshapen (key, value, NULL)
         || g_regex_match_simple (
             PREFIX_PATTERN "\\.(url|host|port|password|database|(sentinel|cluster)\\.nodes)$", key,
             0, 0);
}

static const char *
get_spring_profile (GHashTable *document)
{
  const char *name = g_hash_table_lookup (document, PROFILE_KEY);

  if (name == NULL)
    name = g_hash_table_lookup (document, "spring.profiles");
  return name != NULL && *name != '\0' ? name : NULL;
}

/* "dev", "dev,test" and "dev | test" each list names; other expressions are taken as one name. */
static GStrv
split_spring_profiles (const char *expression)
{
  GStrv names = g_strsplit_set (expression != NULL ? expression : "", ",|", -1);

  for (char **name = names; *name != NULL; name++)
    g_strstrip (*name);
  return names;
}

static GHashTable *
merge_documents (GPtrArray *documents, const char *spring_profile)
{
  GHashTable *properties = kg_properties_new ();

  for (guint i = 0; i < documents->len; i++)
    if (get_spring_profile (documents->pdata[i]) == NULL)
      kg_profile_table_merge (properties, documents->pdata[i]);
  for (guint i = 0; spring_profile != NULL && i < documents->len; i++)
    {
      g_auto (GStrv) names = split_spring_profiles (get_spring_profile (documents->pdata[i]));

      if (g_strv_contains ((const char *const *) names, spring_profile))
        kg_profile_table_merge (properties, documents->pdata[i]);
    }
  return properties;
}

static gboolean
is_production (const char *spring_profile)
{
  return spring_profile != NULL
         && g_regex_match_simple ("^(pro|prd|prod|production)\\b", spring_profile, G_REGEX_CASELESS,
                                  0);
}

/* With @quiet, a bad one leaves no note: defaults often have blanks that only profiles fill. */
static void
add_connection (KgImport *self, GPtrArray *documents, const char *spring_profile, gboolean quiet)
{
  g_autoptr (GHashTable) properties = merge_documents (documents, spring_profile);
  g_autofree char *application =
      kg_properties_resolve (properties, "spring.application.name", NULL);
  const char *title = application != NULL && *application != '\0' ? application : "Spring";
  Settings settings = { properties };
  KgProfile *first = self->profiles->len > 0 ? self->profiles->pdata[0] : NULL;
  gboolean is_repeat;

  if (g_hash_table_find (properties, is_redis_key, NULL) == NULL)
    return;
  read_connection (&settings);
  settings.profile->name = spring_profile != NULL
                               ? g_strdup_printf ("%s (%s)", title, spring_profile)
                               : g_strdup (title);
  settings.profile->production = is_production (spring_profile);
  is_repeat = settings.error == NULL && first != NULL && !settings.profile->production
              && kg_profile_has_same_target (first, settings.profile)
              && g_strcmp0 (first->secrets[KG_SECRET_PASSWORD],
                            settings.profile->secrets[KG_SECRET_PASSWORD])
                     == 0;

  if (!is_repeat && (settings.error == NULL || !quiet))
    kg_import_add (self, settings.profile, settings.error);
  if (!is_repeat && settings.error == NULL && settings.unknown_secrets > 0)
    kg_import_note (self, settings.profile,
                    _ ("The file does not give the password, so it will be asked for"));
  g_object_unref (settings.profile);
  g_clear_error (&settings.error);
}

/* The part after the dash in application-dev.yml, "" for application.yml, or NULL. */
static char *
dup_file_profile (const char *name)
{
  g_autoptr (GRegex) pattern = g_regex_new (FILE_NAME_PATTERN, G_REGEX_CASELESS, 0, NULL);
  g_autofree char *valid = g_utf8_make_valid (name, -1);
  g_autoptr (GMatchInfo) match = NULL;

  if (!g_regex_match (pattern, valid, 0, &match))
    return NULL;
  return g_match_info_get_match_count (match) > 2 ? g_match_info_fetch (match, 2) : g_strdup ("");
}

static gboolean
add_documents (GPtrArray *documents, const char *path, const char *text, GError **error)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *file_profile = dup_file_profile (name);
  GPtrArray *parsed = kg_properties_parse (path, text, error);

  if (parsed == NULL)
    return FALSE;
  for (guint i = 0; file_profile != NULL && *file_profile != '\0' && i < parsed->len; i++)
    if (get_spring_profile (parsed->pdata[i]) == NULL)
      g_hash_table_insert (parsed->pdata[i], g_strdup (PROFILE_KEY), g_strdup (file_profile));
  g_ptr_array_extend_and_steal (documents, parsed);
  return TRUE;
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

/* A profile's file needs the default one; the default one brings every profile's. */
static void
add_siblings (KgImport *self, GPtrArray *documents, const char *path, const char *chosen_profile)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *chosen = g_path_get_basename (path);
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  const char *name;

  while (listing != NULL && (name = g_dir_read_name (listing)) != NULL)
    {
      g_autofree char *file_profile = dup_file_profile (name);

      if (file_profile != NULL && !g_str_equal (name, chosen)
          && (*file_profile == '\0' || *chosen_profile == '\0'))
        g_ptr_array_add (names, g_strdup (name));
    }
  g_ptr_array_sort (names, compare_names);
  for (guint i = 0; i < MIN (names->len, MAX_SPRING_PROFILES); i++)
    {
      g_autofree char *sibling = g_build_filename (folder, names->pdata[i], NULL);
      g_autofree char *label = g_filename_display_basename (sibling);
      g_autoptr (GError) error = NULL;
      g_autofree char *text = kg_import_load_text (sibling, &error);

      if (text == NULL || !add_documents (documents, sibling, text, &error))
        g_ptr_array_add (self->notes, g_strdup_printf ("%s: %s", label, error->message));
    }
}

gboolean
kg_import_spring (KgImport *self, const char *path, const char *text, GError **error)
{
  g_autoptr (GPtrArray) documents =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_hash_table_unref);
  g_autoptr (GPtrArray) spring_profiles = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *chosen_profile = dup_file_profile (name);

  self->source = "Spring Boot";
  if (chosen_profile != NULL)
    add_siblings (self, documents, path, chosen_profile);
  if (!add_documents (documents, path, text, error))
    return FALSE;
  if (chosen_profile != NULL && *chosen_profile != '\0')
    {
      add_connection (self, documents, chosen_profile, FALSE);
      return TRUE;
    }

  for (guint i = 0; i < documents->len; i++)
    {
      g_auto (GStrv) names = split_spring_profiles (get_spring_profile (documents->pdata[i]));

      for (char **each = names; *each != NULL && spring_profiles->len <= MAX_SPRING_PROFILES;
           each++)
        if (!g_ptr_array_find_with_equal_func (spring_profiles, *each, g_str_equal, NULL))
          g_ptr_array_add (spring_profiles, g_strdup (*each));
    }
  if (spring_profiles->len > MAX_SPRING_PROFILES)
    {
      g_set_error (error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_DAMAGED,
                   _ ("The file has more than %d Spring profiles"), MAX_SPRING_PROFILES);
      return FALSE;
    }
  add_connection (self, documents, NULL, spring_profiles->len > 0);
  for (guint i = 0; i < spring_profiles->len; i++)
    add_connection (self, documents, spring_profiles->pdata[i], FALSE);
  return TRUE;
}
