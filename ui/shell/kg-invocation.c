#include "shell/kg-invocation.h"

#include "kg-profile-options.h"

#include <glib/gi18n.h>

/* clang-format off */
const GOptionEntry kg_invocation_entries[] = {
  { "local", 0, 0, G_OPTION_ARG_NONE, NULL, N_("Start the local server and show it") },
  { "key", 0, 0, G_OPTION_ARG_FILENAME, NULL, N_("Open this key"), N_("NAME") },
  { "version", 0, 0, G_OPTION_ARG_NONE, NULL, N_("Show the version") },
  { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, NULL, NULL, N_("[URL | FILE.rdb]") },
  { NULL },
};
/* clang-format on */

static gboolean
refuse (GError **error, const char *message)
{
  g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, message);
  return FALSE;
}

static gboolean
parse_argument (KgInvocation *self, const char *argument, const char *folder, GError **error)
{
  if (strstr (argument, "://") != NULL && !g_str_has_prefix (argument, "file://"))
    {
      self->profile = kg_profile_new_from_url (argument, error);
      return self->profile != NULL;
    }

  /* The argument is not quoted back: it may be a mistyped URL with a password. */
  self->snapshot = g_file_new_for_commandline_arg_and_cwd (argument, folder);
  return g_file_query_file_type (self->snapshot, 0, NULL) == G_FILE_TYPE_REGULAR
         || refuse (error,
                    _ ("The argument is neither a file nor a URL such as redis://host:6379"));
}

static gboolean
parse (KgInvocation *self, GVariantDict *options, const char *folder, GError **error)
{
  g_autofree const char **arguments = NULL;
  const char *port_text = NULL;
  gboolean has_port = g_variant_dict_lookup (options, "port", "&s", &port_text);
  guint64 port = 0;
  gboolean has_host = g_variant_dict_contains (options, "host");
  GError *profile_error = NULL;
  guint n_targets;

  g_variant_dict_lookup (options, G_OPTION_REMAINING, "^a&ay", &arguments);
  g_variant_dict_lookup (options, "key", "^ay", &self->key);
  self->is_local = g_variant_dict_contains (options, "local");
  n_targets =
      self->is_local + has_host + (arguments != NULL ? g_strv_length ((GStrv) arguments) : 0);

  if (n_targets > 1)
    return refuse (error, _ ("Give only one of a URL, a file, --host and --local"));
  if (n_targets == 0 && self->key != NULL)
    return refuse (error, _ ("--key needs a URL, a file, --host or --local"));
  if (has_port && !has_host && !self->is_local)
    return refuse (error, _ ("--port needs --local or --host"));
  if (has_port && !g_ascii_string_to_unsigned (port_text, 10, 1, G_MAXUINT16, &port, NULL))
    return refuse (error, _ ("--port must be from 1 to 65535"));
  self->port = (int) port;

  self->profile = kg_profile_new_from_options (options, folder, &self->save, &profile_error);
  if (profile_error != NULL)
    {
      g_propagate_error (error, profile_error);
      return FALSE;
    }
  return arguments == NULL || arguments[0] == NULL
         || parse_argument (self, arguments[0], folder, error);
}

KgInvocation *
kg_invocation_parse (GVariantDict *options, const char *folder, GError **error)
{
  g_autoptr (KgInvocation) self = g_new0 (KgInvocation, 1);

  return parse (self, options, folder, error) ? g_steal_pointer (&self) : NULL;
}

void
kg_invocation_heed_saved (KgInvocation *self, KgProfile *saved)
{
  if (self->profile->read_only && !saved->read_only && !saved->production)
    self->save = FALSE;
}

KgProfile *
kg_invocation_update_saved (KgInvocation *self, KgProfile *saved)
{
  KgProfile *updated = NULL;

  for (KgSecret secret = 0; secret < KG_N_SECRETS; secret++)
    if (self->profile->secrets[secret] != NULL)
      {
        updated = updated != NULL ? updated : kg_profile_copy (saved);
        kg_profile_set_secret (updated, secret, self->profile->secrets[secret]);
      }
  return updated;
}

static const GOptionEntry *
find_option (const char *word)
{
  const GOptionEntry *lists[] = { kg_invocation_entries, kg_profile_option_entries };

  for (gsize i = 0; g_str_has_prefix (word, "--") && i < G_N_ELEMENTS (lists); i++)
    for (const GOptionEntry *entry = lists[i]; entry->long_name != NULL; entry++)
      if (g_str_equal (entry->long_name, word + 2))
        return entry;
  return NULL;
}

/* Returns -1 for a word that says neither. */
static int
read_truth (const char *word)
{
  static const char *const words[] = { "false", "true", "0", "1", "no", "yes", "off", "on" };

  for (gsize i = 0; word != NULL && i < G_N_ELEMENTS (words); i++)
    if (g_ascii_strcasecmp (word, words[i]) == 0)
      return (int) (i % 2);
  return -1;
}

/* Adds what stands for the first of @words, and returns how many it used. */
static guint
tidy_option (char **words, GStrvBuilder *tidy)
{
  gsize length = strcspn (words[0], "=");
  g_autofree char *name = g_strndup (words[0], length);
  const GOptionEntry *option = find_option (name);
  gboolean is_joined = words[0][length] != '\0';
  int truth = read_truth (is_joined ? words[0] + length + 1 : words[1]);

  if (option == NULL)
    {
      /* GLib quotes an unknown option back, and -aSECRET holds a password. */
      if (name[0] == '-' && g_ascii_isalpha (name[1]))
        name[2] = '\0';
      g_strv_builder_add (tidy, *name == '-' ? name : words[0]);
      return 1;
    }
  if (option->arg == G_OPTION_ARG_NONE)
    {
      if (truth != FALSE)
        g_strv_builder_add (tidy, name);
      return truth < 0 || is_joined ? 1 : 2;
    }

  /* A value may itself look like an option. */
  g_strv_builder_add (tidy, words[0]);
  if (is_joined || words[1] == NULL)
    return 1;
  g_strv_builder_add (tidy, words[1]);
  return 2;
}

void
kg_invocation_tidy (char ***arguments)
{
  g_autoptr (GStrvBuilder) tidy = g_strv_builder_new ();
  g_auto (GStrv) given = *arguments;
  char **words = given;

  while (*words != NULL && !g_str_equal (*words, "--"))
    words += tidy_option (words, tidy);
  g_strv_builder_addv (tidy, (const char **) words);
  *arguments = g_strv_builder_end (tidy);
}

void
kg_invocation_free (KgInvocation *self)
{
  g_clear_object (&self->profile);
  g_clear_object (&self->snapshot);
  g_free (self->key);
  g_free (self);
}
