#include "kg-profile-private.h"

#include <glib/gi18n.h>

#define DEFAULT_TIMEOUT_SECONDS 10

G_DEFINE_FINAL_TYPE (KgProfile, kg_profile, G_TYPE_OBJECT)
G_DEFINE_QUARK (kg_profile_error, kg_profile_error)

static const char *const color_names[] = { "none",  "red",  "orange", "yellow",
                                           "green", "blue", "purple", NULL };
static const char *const ssh_auth_names[] = { "agent", "key", "password", NULL };
static const char *const proxy_names[] = { "none", "system", "socks5", "http", NULL };
static const char *const secret_names[KG_N_SECRETS] = {
  "password", "sentinel-password", "tls-key",        "ssh-password",
  "ssh-key",  "ssh-passphrase",    "proxy-password",
};

#define SETTING(field, kind) #field, KG_SETTING_##kind, G_STRUCT_OFFSET(KgProfile, field)

const KgSetting kg_profile_settings[] = {
  { SETTING (id, TEXT) },
  { SETTING (name, TEXT) },
  { SETTING (group, TEXT) },
  { SETTING (color, CHOICE), color_names },
  { SETTING (separator, TEXT) },
  { SETTING (read_only, FLAG) },
  { SETTING (production, FLAG) },
  { SETTING (host, TEXT) },
  { SETTING (port, NUMBER) },
  { SETTING (socket_path, TEXT) },
  { SETTING (seeds, LIST) },
  { SETTING (username, TEXT) },
  { SETTING (database, NUMBER) },
  { SETTING (timeout, NUMBER) },
  { SETTING (sentinel_master, TEXT) },
  { SETTING (sentinel_username, TEXT) },
  { SETTING (tls, FLAG) },
  { SETTING (tls_server_name, TEXT) },
  { SETTING (tls_ca_file, TEXT) },
  { SETTING (tls_ca_text, TEXT) },
  { SETTING (tls_certificate_file, TEXT) },
  { SETTING (tls_certificate_text, TEXT) },
  { SETTING (tls_key_file, TEXT) },
  { SETTING (ssh_host, TEXT) },
  { SETTING (ssh_port, NUMBER) },
  { SETTING (ssh_username, TEXT) },
  { SETTING (ssh_auth, CHOICE), ssh_auth_names },
  { SETTING (ssh_key_file, TEXT) },
  { SETTING (ssh_jump_hosts, TEXT) },
  { SETTING (proxy, CHOICE), proxy_names },
  { SETTING (proxy_host, TEXT) },
  { SETTING (proxy_port, NUMBER) },
  { SETTING (proxy_username, TEXT) },
  { SETTING (address_map, TABLE) },
  { SETTING (renamed_commands, TABLE) },
  { SETTING (database_aliases, TABLE) },
  { SETTING (fingerprints, TABLE) },
  { 0 },
};

static void
kg_profile_finalize (GObject *object)
{
  KgProfile *self = KG_PROFILE (object);

  for (const KgSetting *setting = kg_profile_settings; setting->name != NULL; setting++)
    {
      if (setting->kind == KG_SETTING_TEXT)
        g_free (KG_SETTING_OF (char *, self, setting));
      else if (setting->kind == KG_SETTING_LIST)
        g_strfreev (KG_SETTING_OF (char **, self, setting));
      else if (setting->kind == KG_SETTING_TABLE)
        g_hash_table_unref (KG_SETTING_OF (GHashTable *, self, setting));
    }
  for (KgSecret secret = 0; secret < KG_N_SECRETS; secret++)
    g_free (self->secrets[secret]);

  G_OBJECT_CLASS (kg_profile_parent_class)->finalize (object);
}

static void
kg_profile_class_init (KgProfileClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_profile_finalize;
}

static void
kg_profile_init (KgProfile *self)
{
  for (const KgSetting *setting = kg_profile_settings; setting->name != NULL; setting++)
    if (setting->kind == KG_SETTING_TABLE)
      KG_SETTING_OF (GHashTable *, self, setting) =
          g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

KgProfile *
kg_profile_new (void)
{
  KgProfile *self = g_object_new (KG_TYPE_PROFILE, NULL);

  self->id = g_uuid_string_random ();
  self->host = g_strdup ("127.0.0.1");
  self->port = KG_DEFAULT_PORT;
  self->separator = g_strdup (":");
  self->timeout = DEFAULT_TIMEOUT_SECONDS;
  return self;
}

static void
copy_table_entry (gpointer key, gpointer value, gpointer table)
{
  g_hash_table_insert (table, g_strdup (key), g_strdup (value));
}

void
kg_profile_table_merge (GHashTable *table, GHashTable *additions)
{
  g_hash_table_foreach (additions, copy_table_entry, table);
}

KgProfile *
kg_profile_copy (KgProfile *self)
{
  KgProfile *copy = g_object_new (KG_TYPE_PROFILE, NULL);

  for (const KgSetting *setting = kg_profile_settings; setting->name != NULL; setting++)
    {
      if (setting->kind == KG_SETTING_TEXT)
        KG_SETTING_OF (char *, copy, setting) = g_strdup (KG_SETTING_OF (char *, self, setting));
      else if (setting->kind == KG_SETTING_LIST)
        KG_SETTING_OF (char **, copy, setting) = g_strdupv (KG_SETTING_OF (char **, self, setting));
      else if (setting->kind == KG_SETTING_TABLE)
        kg_profile_table_merge (KG_SETTING_OF (GHashTable *, copy, setting),
                                KG_SETTING_OF (GHashTable *, self, setting));
      else
        KG_SETTING_OF (int, copy, setting) = KG_SETTING_OF (int, self, setting);
    }
  for (KgSecret secret = 0; secret < KG_N_SECRETS; secret++)
    copy->secrets[secret] = g_strdup (self->secrets[secret]);
  copy->secrets_used = self->secrets_used;
  return copy;
}

void
kg_profile_set_text (char **setting, const char *text)
{
  char *copy = text != NULL && *text != '\0' ? g_strdup (text) : NULL;

  g_free (*setting);
  *setting = copy;
}

void
kg_profile_set_secret (KgProfile *self, KgSecret secret, const char *value)
{
  kg_profile_set_text (&self->secrets[secret], value);
  if (self->secrets[secret] != NULL)
    self->secrets_used |= 1u << secret;
  else
    self->secrets_used &= ~(1u << secret);
}

gboolean
kg_parse_flag (const char *text, gboolean *flag, GError **error)
{
  static const char *const yes[] = { "true", "yes", "on", "1", NULL };
  static const char *const no[] = { "false", "no", "off", "0", NULL };
  g_autofree char *word = g_ascii_strdown (text, -1);

  *flag = g_strv_contains (yes, word);
  if (*flag || g_strv_contains (no, word))
    return TRUE;
  g_set_error (error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_INVALID,
               _ ("“%s” is neither true nor false"), text);
  return FALSE;
}

static gboolean
parse_number (const char *text, int *number, GError **error)
{
  guint64 value;

  if (!g_ascii_string_to_unsigned (text, 10, 0, G_MAXINT, &value, NULL))
    {
      g_set_error (error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_INVALID,
                   _ ("“%s” is not a whole number"), text);
      return FALSE;
    }
  *number = value;
  return TRUE;
}

static const KgSetting *
find_setting (const char *name)
{
  const KgSetting *setting = kg_profile_settings;

  while (!g_str_equal (setting->name, name))
    setting++;
  return setting;
}

char *
kg_profile_dup_setting (KgProfile *self, const char *name)
{
  KgSecret secret = kg_secret_from_name (name);
  const KgSetting *setting = secret == KG_N_SECRETS ? find_setting (name) : NULL;
  const char *text;

  if (setting != NULL && setting->kind == KG_SETTING_NUMBER)
    {
      int number = KG_SETTING_OF (int, self, setting);

      return number != 0 ? g_strdup_printf ("%d", number) : g_strdup ("");
    }
  text = setting != NULL ? KG_SETTING_OF (char *, self, setting) : self->secrets[secret];
  return g_strdup (text != NULL ? text : "");
}

static gboolean
is_blank (gunichar character)
{
  return g_unichar_isspace (character) || g_unichar_type (character) == G_UNICODE_FORMAT;
}

/* Text from a web page or a chat brings non-breaking, full-width and invisible spaces along. */
char *
kg_trim (const char *text)
{
  const char *end = text + strlen (text);

  while (text < end && is_blank (g_utf8_get_char_validated (text, -1)))
    text = g_utf8_next_char (text);
  for (const char *last; (last = g_utf8_find_prev_char (text, end)) != NULL
                         && is_blank (g_utf8_get_char_validated (last, -1));)
    end = last;
  return g_strndup (text, end - text);
}

gboolean
kg_profile_parse_setting (KgProfile *self, const char *name, const char *text, GError **error)
{
  KgSecret secret = kg_secret_from_name (name);
  g_autofree char *trimmed = NULL;
  const KgSetting *setting;

  if (text == NULL || *text == '\0')
    return TRUE;
  if (secret != KG_N_SECRETS)
    {
      kg_profile_set_secret (self, secret, text);
      return TRUE;
    }

  trimmed = kg_trim (text);
  if (*trimmed == '\0')
    return TRUE;
  setting = find_setting (name);
  if (setting->kind == KG_SETTING_FLAG)
    return kg_parse_flag (trimmed, &KG_SETTING_OF (gboolean, self, setting), error);
  if (setting->kind == KG_SETTING_NUMBER)
    return parse_number (trimmed, &KG_SETTING_OF (int, self, setting), error);
  g_assert (setting->kind == KG_SETTING_TEXT);
  kg_profile_set_text (&KG_SETTING_OF (char *, self, setting), trimmed);
  return TRUE;
}

gboolean
kg_profile_uses_secret (KgProfile *self, KgSecret secret)
{
  return (self->secrets_used & (1u << secret)) != 0;
}

void
kg_profile_infer_ssh_auth (KgProfile *self)
{
  if (self->ssh_key_file != NULL || kg_profile_uses_secret (self, KG_SECRET_SSH_KEY))
    self->ssh_auth = KG_SSH_AUTH_KEY;
  else if (kg_profile_uses_secret (self, KG_SECRET_SSH_PASSWORD))
    self->ssh_auth = KG_SSH_AUTH_PASSWORD;
}

const char *
kg_secret_get_name (KgSecret secret)
{
  return secret_names[secret];
}

KgSecret
kg_secret_from_name (const char *name)
{
  KgSecret secret = 0;

  while (secret < KG_N_SECRETS && !g_str_equal (name, secret_names[secret]))
    secret++;
  return secret;
}

const char *
kg_color_get_name (KgColor color)
{
  return color_names[color];
}

static char *
fingerprint_key (KgTrust kind, const char *host, int port)
{
  g_autofree char *address = kg_address_format (host, port);

  return g_strconcat (kind == KG_TRUST_TLS ? "tls " : "ssh ", address, NULL);
}

const char *
kg_profile_get_fingerprint (KgProfile *self, KgTrust kind, const char *host, int port)
{
  g_autofree char *key = fingerprint_key (kind, host, port);

  return g_hash_table_lookup (self->fingerprints, key);
}

void
kg_profile_set_fingerprint (KgProfile *self,
                            KgTrust kind,
                            const char *host,
                            int port,
                            const char *fingerprint)
{
  g_hash_table_insert (self->fingerprints, fingerprint_key (kind, host, port),
                       g_strdup (fingerprint));
}

const char *
kg_profile_get_database_alias (KgProfile *self, int database)
{
  char key[16];

  g_snprintf (key, sizeof key, "%d", database);
  return g_hash_table_lookup (self->database_aliases, key);
}

char *
kg_profile_dup_address (KgProfile *self)
{
  if (self->socket_path != NULL)
    return g_strdup (self->socket_path);
  return kg_address_format (self->host != NULL ? self->host : "", self->port);
}

char *
kg_profile_dup_title (KgProfile *self)
{
  return self->name != NULL ? g_strdup (self->name) : kg_profile_dup_address (self);
}

static gboolean
is_port (int port)
{
  return port >= 1 && port <= G_MAXUINT16;
}

static gboolean
is_host (const char *host)
{
  if (host == NULL || *host == '-' || strpbrk (host, "/@,${}<>\"'") != NULL
      || !g_utf8_validate (host, -1, NULL))
    return FALSE;
  for (const char *next = host; *next != '\0'; next = g_utf8_next_char (next))
    if (is_blank (g_utf8_get_char (next)))
      return FALSE;
  return TRUE;
}

static const char *
find_problem (KgProfile *self)
{
  gboolean has_proxy_address = self->proxy == KG_PROXY_SOCKS5 || self->proxy == KG_PROXY_HTTP;

  if (self->socket_path == NULL && !is_host (self->host))
    return _ ("The host must be a name or an IP address");
  if (self->socket_path == NULL && !is_port (self->port))
    return _ ("The port must be a number from 1 to 65535");
  if (self->database < 0)
    return _ ("The database must be a number, 0 or more");
  if (self->timeout < 1)
    return _ ("The time-out must be a number of seconds, 1 or more");
  if (self->ssh_host != NULL && !is_host (self->ssh_host))
    return _ ("The SSH host must be a name or an IP address");
  if (self->ssh_port != 0 && !is_port (self->ssh_port))
    return _ ("The SSH port must be a number from 1 to 65535");
  if (self->ssh_host != NULL && self->ssh_auth == KG_SSH_AUTH_KEY && self->ssh_key_file == NULL
      && !kg_profile_uses_secret (self, KG_SECRET_SSH_KEY))
    return _ ("Choose the SSH private key");
  if (has_proxy_address && !is_host (self->proxy_host))
    return _ ("The proxy host must be a name or an IP address");
  if (has_proxy_address && !is_port (self->proxy_port))
    return _ ("The proxy port must be a number from 1 to 65535");
  return NULL;
}

gboolean
kg_profile_validate (KgProfile *self, GError **error)
{
  const char *problem = find_problem (self);

  if (problem != NULL)
    {
      g_set_error_literal (error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_INVALID, problem);
      return FALSE;
    }
  for (char **seed = self->seeds; seed != NULL && *seed != NULL; seed++)
    if (!kg_address_parse (*seed, self->port, NULL, NULL, error))
      return FALSE;
  return TRUE;
}

gboolean
kg_profile_has_same_target (KgProfile *self, KgProfile *other)
{
  g_autofree char *address = kg_profile_dup_address (self);
  g_autofree char *other_address = kg_profile_dup_address (other);

  return g_str_equal (address, other_address) && self->database == other->database
         && self->tls == other->tls && g_strcmp0 (self->username, other->username) == 0
         && g_strcmp0 (self->sentinel_master, other->sentinel_master) == 0
         && g_strcmp0 (self->ssh_host, other->ssh_host) == 0 && self->ssh_port == other->ssh_port
         && g_strcmp0 (self->proxy_host, other->proxy_host) == 0;
}

gboolean
kg_address_parse (const char *text, int default_port, char **host, int *port, GError **error)
{
  g_autoptr (GSocketConnectable) parsed = g_network_address_parse (text, default_port, NULL);
  GNetworkAddress *address = (GNetworkAddress *) parsed;

  if (address == NULL || !is_host (g_network_address_get_hostname (address))
      || *g_network_address_get_hostname (address) == '\0'
      || !is_port (g_network_address_get_port (address)))
    {
      /* Whatever stands before an @ may be a password. */
      const char *at = strrchr (text, '@');

      g_set_error (error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_INVALID,
                   _ ("“%s” is not an address of the form host:port"), at != NULL ? at : text);
      return FALSE;
    }
  if (host != NULL)
    *host = g_strdup (g_network_address_get_hostname (address));
  if (port != NULL)
    *port = g_network_address_get_port (address);
  return TRUE;
}

gboolean
kg_profile_set_addresses (KgProfile *self, const char *text, int default_port, GError **error)
{
  g_auto (GStrv) words = g_strsplit_set (text, ", \t\r\n", -1);
  g_autoptr (GStrvBuilder) seeds = g_strv_builder_new ();
  guint n_addresses = 0;

  for (char **word = words; *word != NULL; word++)
    {
      g_autofree char *trimmed = kg_trim (*word);
      g_autofree char *host = NULL;
      g_autofree char *address = NULL;
      int port;

      if (*trimmed == '\0')
        continue;
      if (!kg_address_parse (trimmed, default_port, &host, &port, error))
        return FALSE;
      address = kg_address_format (host, port);
      if (n_addresses++ > 0)
        g_strv_builder_add (seeds, address);
      else
        {
          kg_profile_set_text (&self->host, host);
          self->port = port;
        }
    }
  if (n_addresses == 0)
    g_set_error_literal (error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_INVALID,
                         _ ("The host must be a name or an IP address"));
  g_strfreev (self->seeds);
  self->seeds = n_addresses > 1 ? g_strv_builder_end (seeds) : NULL;
  return n_addresses > 0;
}

char *
kg_address_format (const char *host, int port)
{
  return g_strdup_printf (strchr (host, ':') != NULL ? "[%s]:%d" : "%s:%d", host, port);
}
