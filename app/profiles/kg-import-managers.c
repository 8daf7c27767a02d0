/* The exports of three other managers. In all of them, the top-level credentials of a Sentinel
 * entry are the Sentinel's, except for ARDM's user name. */

#include "kg-import-private.h"

#include "kg-profile-private.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAP(entry, ...) map_fields (entry, (const char *const[]){ __VA_ARGS__, NULL })

typedef struct
{
  JsonNode *node;
  KgProfile *profile;
  GError *error; /* the first */
} Entry;

static Entry
begin_entry (JsonNode *node)
{
  return (Entry){ node, kg_profile_new () };
}

static void
end_entry (KgImport *import, Entry *entry)
{
  kg_import_add (import, entry->profile, entry->error);
  g_clear_object (&entry->profile);
  g_clear_error (&entry->error);
}

static void
refuse (Entry *entry, const char *path)
{
  if (entry->error == NULL)
    g_set_error (&entry->error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_INVALID,
                 _ ("“%s” is missing or not valid"), path);
}

static char *
dup_field (Entry *entry, const char *path)
{
  return kg_document_dup_text (kg_document_find (entry->node, path));
}

/* A list or a table in the place of a value must not pass for a blank. */
static char *
dup_setting (Entry *entry, const char *path)
{
  JsonNode *node = kg_document_find (entry->node, path);

  if (node != NULL && (JSON_NODE_HOLDS_OBJECT (node) || JSON_NODE_HOLDS_ARRAY (node)))
    refuse (entry, path);
  return kg_document_dup_text (node);
}

/* Without it, the entry would silently lead elsewhere, or by another route. */
static void
require (Entry *entry, const char *path)
{
  g_autofree char *text = dup_field (entry, path);

  if (text == NULL || *g_strstrip (text) == '\0')
    refuse (entry, path);
}

static gboolean
has_field (Entry *entry, const char *path)
{
  return kg_document_find (entry->node, path) != NULL;
}

static gboolean
field_is (Entry *entry, const char *path, const char *word)
{
  g_autofree char *text = dup_field (entry, path);
  g_autofree char *trimmed = text != NULL ? kg_trim (text) : NULL;

  return trimmed != NULL && g_ascii_strcasecmp (trimmed, word) == 0;
}

static gboolean
is_on (Entry *entry, const char *path)
{
  g_autofree char *text = dup_setting (entry, path);
  gboolean on = FALSE;

  if (text != NULL && *g_strstrip (text) != '\0'
      && !kg_parse_flag (text, &on, entry->error == NULL ? &entry->error : NULL))
    g_prefix_error (&entry->error, "%s: ", path);
  return on;
}

/* @pairs alternates paths in the entry and names of settings. */
static void
map_fields (Entry *entry, const char *const *pairs)
{
  for (; *pairs != NULL && entry->error == NULL; pairs += 2)
    {
      g_autofree char *text = dup_setting (entry, pairs[0]);

      if (!kg_profile_parse_setting (entry->profile, pairs[1], text, &entry->error))
        g_prefix_error (&entry->error, "%s: ", pairs[0]);
    }
}

static void
read_separator (Entry *entry, const char *path)
{
  char *separator = dup_field (entry, path);

  if (separator == NULL)
    return;
  g_free (entry->profile->separator);
  entry->profile->separator = separator;
}

/* The colour whose hue is nearest to that of "#RRGGBB"; none for a grey. */
static void
read_color (Entry *entry, const char *path)
{
  static const double hues[KG_N_COLORS] = { 0, 0, 28, 52, 130, 212, 280 };
  g_autofree char *text = dup_field (entry, path);
  guint64 rgb;
  double red, green, blue, hue, nearest = 360;

  if (text == NULL || strlen (text) != 7
      || !g_ascii_string_to_unsigned (text + 1, 16, 0, 0xffffff, &rgb, NULL))
    return;
  red = rgb >> 16;
  green = (rgb >> 8) & 0xff;
  blue = rgb & 0xff;
  if (fmax (red, fmax (green, blue)) - fmin (red, fmin (green, blue)) < 32)
    return;
  hue = atan2 (sqrt (3) * (green - blue), 2 * red - green - blue) * 180 / G_PI;
  for (KgColor color = KG_COLOR_RED; color < KG_N_COLORS; color++)
    if (fabs (remainder (hue - hues[color], 360)) < nearest)
      {
        nearest = fabs (remainder (hue - hues[color], 360));
        entry->profile->color = color;
      }
}

static void
read_ardm_group (Entry *entry, GList *groups)
{
  g_autofree char *id = dup_field (entry, "groupId");

  for (; id != NULL && groups != NULL; groups = groups->next)
    {
      Entry group = { groups->data, entry->profile };

      if (field_is (&group, "id", id))
        MAP (&group, "name", "group");
    }
}

static int
compare_ardm_order (gconstpointer a, gconstpointer b)
{
  g_autofree char *first = kg_document_dup_text (kg_document_find ((JsonNode *) a, "order"));
  g_autofree char *second = kg_document_dup_text (kg_document_find ((JsonNode *) b, "order"));
  double difference =
      g_ascii_strtod (first ? first : "1e9", NULL) - g_ascii_strtod (second ? second : "1e9", NULL);

  return (difference > 0) - (difference < 0);
}

void
kg_import_ardm (KgImport *self, JsonNode *root)
{
  JsonNode *list = JSON_NODE_HOLDS_ARRAY (root) ? root : kg_document_find (root, "connections");
  g_autoptr (GList) nodes = g_list_sort (kg_document_list (list), compare_ardm_order);
  g_autoptr (GList) groups = kg_document_list (kg_document_find (root, "groups"));

  self->source = "Another Redis Desktop Manager";
  for (GList *node = nodes; node != NULL; node = node->next)
    {
      Entry entry;

      if (kg_document_find (node->data, "host") == NULL)
        continue;
      entry = begin_entry (node->data);
      MAP (&entry, "name", "name", "host", "host", "port", "port", "username", "username",
           "connectionReadOnly", "read_only", "sentinelOptions.masterName", "sentinel_master");
      if (entry.profile->sentinel_master != NULL)
        MAP (&entry, "auth", "sentinel-password", "sentinelOptions.nodePassword", "password");
      else
        MAP (&entry, "auth", "password");
      if (has_field (&entry, "sshOptions"))
        require (&entry, "sshOptions.host");
      if (has_field (&entry, "sentinelOptions"))
        require (&entry, "sentinelOptions.masterName");
      entry.profile->tls = has_field (&entry, "sslOptions");
      MAP (&entry, "sslOptions.key", "tls_key_file", "sslOptions.cert", "tls_certificate_file",
           "sslOptions.ca", "tls_ca_file", "sslOptions.servername", "tls_server_name");
      MAP (&entry, "sshOptions.host", "ssh_host", "sshOptions.port", "ssh_port",
           "sshOptions.username", "ssh_username", "sshOptions.password", "ssh-password",
           "sshOptions.privatekey", "ssh_key_file", "sshOptions.passphrase", "ssh-passphrase",
           "sshOptions.timeout", "timeout");
      kg_profile_infer_ssh_auth (entry.profile);
      read_separator (&entry, "separator");
      read_color (&entry, "color");
      read_ardm_group (&entry, groups);
      end_entry (self, &entry);
    }
}

void
kg_import_redis_insight (KgImport *self, JsonNode *root)
{
  g_autoptr (GList) nodes = kg_document_list (root);

  self->source = "RedisInsight";
  for (GList *node = nodes; node != NULL; node = node->next)
    {
      Entry entry = begin_entry (node->data);
      KgProfile *profile = entry.profile;

      g_clear_pointer (&profile->host, g_free);
      MAP (&entry, "name", "name", "host", "host", "port", "port", "db", "database", "tls", "tls",
           "sentinelMaster.name", "sentinel_master");
      if (profile->sentinel_master != NULL)
        MAP (&entry, "username", "sentinel_username", "password", "sentinel-password",
             "sentinelMaster.username", "username", "sentinelMaster.password", "password");
      else
        MAP (&entry, "username", "username", "password", "password");
      if (profile->tls)
        MAP (&entry, "tlsServername", "tls_server_name", "caCert.certificate", "tls_ca_text",
             "clientCert.certificate", "tls_certificate_text", "clientCert.key", "tls-key");
      if (is_on (&entry, "ssh"))
        require (&entry, "sshOptions.host");
      if (is_on (&entry, "ssh"))
        MAP (&entry, "sshOptions.host", "ssh_host", "sshOptions.port", "ssh_port",
             "sshOptions.username", "ssh_username", "sshOptions.password", "ssh-password",
             "sshOptions.privateKey", "ssh-key", "sshOptions.passphrase", "ssh-passphrase");
      kg_profile_infer_ssh_auth (profile);
      profile->production = field_is (&entry, "environment", "production");
      if (has_field (&entry, "environment") && !profile->production
          && !field_is (&entry, "environment", "development")
          && !field_is (&entry, "environment", "unspecified"))
        kg_import_note (self, profile,
                        _ ("Its environment is not known, so it is not marked as production"));
      if (profile->tls_certificate_text != NULL
          && !kg_profile_uses_secret (profile, KG_SECRET_TLS_KEY))
        kg_import_note (
            self, profile,
            _ ("The export lacks the client certificate’s key; choose its file in the connection’s settings"));
      end_entry (self, &entry);
    }
}

static void
read_tiny_ssh (Entry *entry)
{
  require (entry, "ssh.addr");
  MAP (entry, "ssh.addr", "ssh_host", "ssh.port", "ssh_port", "ssh.username", "ssh_username");
  if (field_is (entry, "ssh.login_type", "pkfile"))
    {
      MAP (entry, "ssh.pk_file", "ssh_key_file", "ssh.passphrase", "ssh-passphrase");
      kg_profile_infer_ssh_auth (entry->profile);
    }
  else if (!field_is (entry, "ssh.login_type", "agent"))
    {
      MAP (entry, "ssh.password", "ssh-password");
      entry->profile->ssh_auth = KG_SSH_AUTH_PASSWORD;
    }
}

static void
read_tiny_proxy (Entry *entry)
{
  if (field_is (entry, "proxy.type", "1"))
    entry->profile->proxy = KG_PROXY_SYSTEM;
  else if (has_field (entry, "proxy.type") && !field_is (entry, "proxy.type", "0")
           && !field_is (entry, "proxy.type", "2"))
    refuse (entry, "proxy.type");
  if (!field_is (entry, "proxy.type", "2"))
    return;
  entry->profile->proxy =
      field_is (entry, "proxy.schema", "http") ? KG_PROXY_HTTP : KG_PROXY_SOCKS5;
  MAP (entry, "proxy.addr", "proxy_host", "proxy.port", "proxy_port", "proxy.username",
       "proxy_username", "proxy.password", "proxy-password");
  if (field_is (entry, "proxy.schema", "https") && entry->error == NULL)
    g_set_error_literal (&entry->error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_INVALID,
                         _ ("Proxies reached over HTTPS are not supported"));
}

static void
add_alias (JsonObject *aliases, const char *number, JsonNode *node, gpointer table)
{
  g_autofree char *alias = kg_document_dup_text (node);

  if (alias != NULL && *alias != '\0')
    g_hash_table_insert (table, g_strdup (number), g_steal_pointer (&alias));
}

static void
read_tiny_entry (KgImport *self, JsonNode *node, const char *group)
{
  Entry entry = begin_entry (node);
  JsonNode *aliases = kg_document_find (node, "alias");

  kg_profile_set_text (&entry.profile->group, group);
  MAP (&entry, "name", "name", "addr", "host", "port", "port", "last_db", "database");
  if (field_is (&entry, "network", "unix"))
    {
      kg_profile_set_text (&entry.profile->socket_path, "/tmp/redis.sock");
      MAP (&entry, "sock", "socket_path");
    }
  if (is_on (&entry, "sentinel.enable"))
    MAP (&entry, "sentinel.master", "sentinel_master", "username", "sentinel_username", "password",
         "sentinel-password", "sentinel.username", "username", "sentinel.password", "password");
  else
    MAP (&entry, "username", "username", "password", "password");
  if (is_on (&entry, "ssl.enable"))
    MAP (&entry, "ssl.enable", "tls", "ssl.keyfile", "tls_key_file", "ssl.certfile",
         "tls_certificate_file", "ssl.cafile", "tls_ca_file", "ssl.sni", "tls_server_name");
  if (is_on (&entry, "ssh.enable"))
    read_tiny_ssh (&entry);
  read_tiny_proxy (&entry);
  read_separator (&entry, "key_separator");
  read_color (&entry, "mark_color");
  if (aliases != NULL && JSON_NODE_HOLDS_OBJECT (aliases))
    json_object_foreach_member (json_node_get_object (aliases), add_alias,
                                entry.profile->database_aliases);
  end_entry (self, &entry);
}

static void
read_tiny_list (KgImport *self, JsonNode *list, const char *group)
{
  g_autoptr (GList) nodes = kg_document_list (list);

  for (GList *node = nodes; node != NULL; node = node->next)
    {
      Entry entry = { node->data };
      g_autofree char *name = dup_field (&entry, "name");

      if (field_is (&entry, "type", "group"))
        read_tiny_list (self, kg_document_find (entry.node, "connections"), name);
      else if (has_field (&entry, "addr") || has_field (&entry, "sock")
               || has_field (&entry, "port"))
        read_tiny_entry (self, entry.node, group);
    }
}

void
kg_import_tiny_rdm (KgImport *self, JsonNode *root)
{
  self->source = "Tiny RDM";
  read_tiny_list (self, root, NULL);
}
