#include "kg-profile-options.h"

#include "kg-profile-private.h"

#include <glib/gi18n.h>

#define OPTION(name, type) name, 0, G_OPTION_FLAG_NONE, G_OPTION_ARG_##type, NULL

/* The port is taken as a string, since GApplication treats a number that is 0 as not given. */
const GOptionEntry kg_profile_option_entries[] = {
  { OPTION ("host", STRING), N_ ("Connect to this host"), N_ ("HOST") },
  { OPTION ("port", STRING), N_ ("The server’s port"), N_ ("PORT") },
  { OPTION ("auth", STRING), N_ ("The password"), N_ ("PASSWORD") },
  { OPTION ("username", STRING), N_ ("The ACL user"), N_ ("USER") },
  { OPTION ("name", STRING), N_ ("The connection’s name"), N_ ("NAME") },
  { OPTION ("separator", STRING), N_ ("What separates folders in key names"), N_ ("TEXT") },
  { OPTION ("readonly", NONE), N_ ("Refuse writes") },
  { OPTION ("save", NONE), N_ ("Add the connection to the saved ones") },
  { OPTION ("cluster", NONE), N_ ("Accepted and not needed: a Cluster is detected") },
  { OPTION ("ssh-host", STRING), N_ ("Tunnel through this SSH host"), N_ ("HOST") },
  { OPTION ("ssh-port", INT), N_ ("The SSH port"), N_ ("PORT") },
  { OPTION ("ssh-username", STRING), N_ ("The SSH user"), N_ ("USER") },
  { OPTION ("ssh-password", STRING), N_ ("The SSH password"), N_ ("PASSWORD") },
  { OPTION ("ssh-private-key", STRING), N_ ("The SSH private key"), N_ ("FILE") },
  { OPTION ("ssh-passphrase", STRING), N_ ("The private key’s passphrase"), N_ ("PASSWORD") },
  { OPTION ("ssh-timeout", INT), N_ ("How long to wait for an answer"), N_ ("SECONDS") },
  { OPTION ("sentinel-master-name", STRING), N_ ("Treat the host as a Sentinel of this master"),
    N_ ("NAME") },
  { OPTION ("sentinel-node-password", STRING),
    N_ ("The master’s password; --auth is then the Sentinel’s"), N_ ("PASSWORD") },
  { OPTION ("ssl", NONE), N_ ("Use TLS") },
  { OPTION ("ssl-key", STRING), N_ ("The client certificate’s key"), N_ ("FILE") },
  { OPTION ("ssl-ca", STRING), N_ ("The certificate authority"), N_ ("FILE") },
  { OPTION ("ssl-cert", STRING), N_ ("The client certificate"), N_ ("FILE") },
  { NULL },
};

static const struct
{
  const char *option;
  const char *setting;
  gboolean is_path;
} settings[] = {
  { "host", "host" },
  { "port", "port" },
  { "username", "username" },
  { "name", "name" },
  { "readonly", "read_only" },
  { "ssh-host", "ssh_host" },
  { "ssh-port", "ssh_port" },
  { "ssh-username", "ssh_username" },
  { "ssh-password", "ssh-password" },
  { "ssh-private-key", "ssh_key_file", TRUE },
  { "ssh-passphrase", "ssh-passphrase" },
  { "ssh-timeout", "timeout" },
  { "sentinel-master-name", "sentinel_master" },
  { "sentinel-node-password", "password" },
  { "ssl", "tls" },
  { "ssl-key", "tls_key_file", TRUE },
  { "ssl-ca", "tls_ca_file", TRUE },
  { "ssl-cert", "tls_certificate_file", TRUE },
};

static char *
dup_option (GVariantDict *options, const char *name)
{
  g_autoptr (GVariant) value = g_variant_dict_lookup_value (options, name, NULL);

  if (value == NULL)
    return NULL;
  if (g_variant_is_of_type (value, G_VARIANT_TYPE_STRING))
    return g_variant_dup_string (value, NULL);
  return g_variant_print (value, FALSE);
}

static gboolean
refuse_without (const char *option, const char *needed, GError **error)
{
  g_set_error (error, KG_PROFILE_ERROR, KG_PROFILE_ERROR_INVALID, _ ("--%s needs --%s"), option,
               needed);
  return FALSE;
}

/* An option that means nothing without --host is a mistake, except those that others share. */
static void
check_stray_options (GVariantDict *options, GError **error)
{
  for (const GOptionEntry *entry = kg_profile_option_entries; entry->long_name != NULL; entry++)
    if (g_variant_dict_contains (options, entry->long_name)
        && !g_str_equal (entry->long_name, "port") && !g_str_equal (entry->long_name, "save"))
      {
        refuse_without (entry->long_name, "host", error);
        return;
      }
}

static gboolean
is_given (GVariantDict *options, const char *name)
{
  g_autofree char *text = dup_option (options, name);

  return text != NULL && *g_strstrip (text) != '\0';
}

/* Half a route, as when a script's variable is empty, would lead to another server. */
static gboolean
check_route (GVariantDict *options, GError **error)
{
  static const char *const needs[][2] = {
    { "ssh-username", "ssh-host" },
    { "ssh-password", "ssh-host" },
    { "ssh-private-key", "ssh-host" },
    { "sentinel-node-password", "sentinel-master-name" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (needs); i++)
    if (is_given (options, needs[i][0]) && !is_given (options, needs[i][1]))
      return refuse_without (needs[i][0], needs[i][1], error);
  return TRUE;
}

KgProfile *
kg_profile_new_from_options (GVariantDict *options,
                             const char *folder,
                             gboolean *save,
                             GError **error)
{
  g_autoptr (KgProfile) profile = kg_profile_new ();
  g_autofree char *password = dup_option (options, "auth");

  *save = g_variant_dict_contains (options, "save");
  if (!g_variant_dict_contains (options, "host"))
    {
      check_stray_options (options, error);
      return NULL;
    }

  if (!check_route (options, error))
    return NULL;

  g_clear_pointer (&profile->host, g_free);
  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    {
      g_autofree char *text = dup_option (options, settings[i].option);
      g_autofree char *path =
          text && settings[i].is_path ? g_canonicalize_filename (text, folder) : NULL;

      if (!kg_profile_parse_setting (profile, settings[i].setting, path ? path : text, error))
        {
          g_prefix_error (error, "--%s: ", settings[i].option);
          return NULL;
        }
    }
  if (g_variant_dict_contains (options, "separator"))
    {
      g_free (profile->separator);
      profile->separator = dup_option (options, "separator");
    }
  kg_profile_set_secret (
      profile, profile->sentinel_master ? KG_SECRET_SENTINEL_PASSWORD : KG_SECRET_PASSWORD,
      password);
  /* Naming a certificate and then talking in the clear cannot be what was meant. */
  profile->tls |= profile->tls_ca_file != NULL || profile->tls_certificate_file != NULL;
  kg_profile_infer_ssh_auth (profile);
  return kg_profile_validate (profile, error) ? g_steal_pointer (&profile) : NULL;
}
