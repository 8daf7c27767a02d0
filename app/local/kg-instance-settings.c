#include "kg-instance-settings.h"

#include "kg-private-file.h"
#include "kg-profile.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define FORMAT_VERSION 1
#define FILE_NAME "instance.ini"
#define GROUP "Instance"

const char *const kg_memory_policies[] = {
  "noeviction",      "allkeys-lru",  "allkeys-lfu",
  "allkeys-random",  "volatile-lru", "volatile-lfu",
  "volatile-random", "volatile-ttl", NULL,
};

static const char *const persistence_names[] = { "every-write", "snapshots", "none", NULL };
static const char *const flag_names[] = { "false", "true", NULL };

KgInstanceSettings *
kg_instance_settings_new (const char *name)
{
  KgInstanceSettings *self = g_new0 (KgInstanceSettings, 1);

  self->name = g_strdup (name);
  self->port = KG_DEFAULT_PORT;
  self->created = g_get_real_time ();
  return self;
}

KgInstanceSettings *
kg_instance_settings_copy (const KgInstanceSettings *self)
{
  KgInstanceSettings *copy = g_memdup2 (self, sizeof *self);

  copy->name = g_strdup (self->name);
  copy->config_file = g_strdup (self->config_file);
  copy->password = g_strdup (self->password);
  return copy;
}

void
kg_instance_settings_free (KgInstanceSettings *self)
{
  g_free (self->name);
  g_free (self->config_file);
  g_free (self->password);
  g_free (self);
}

void
kg_instance_settings_set_password (KgInstanceSettings *self, const char *password)
{
  kg_profile_set_text (&self->password, password);
  self->has_password = self->password != NULL;
}

/* The readers note the first bad setting in @bad. None has a default: a guess could start a server
 * without its password. */
static gint64
read_number (GKeyFile *file, const char *name, gint64 limit, const char **bad)
{
  g_autofree char *text = g_key_file_get_string (file, GROUP, name, NULL);
  gint64 number = 0;

  if ((text == NULL || !g_ascii_string_to_signed (g_strstrip (text), 10, 0, limit, &number, NULL))
      && *bad == NULL)
    *bad = name;
  return number;
}

static guint
read_choice (GKeyFile *file, const char *name, const char *const *choices, const char **bad)
{
  g_autofree char *text = g_key_file_get_string (file, GROUP, name, NULL);

  for (guint i = 0; text != NULL && choices[i] != NULL; i++)
    if (g_ascii_strcasecmp (g_strstrip (text), choices[i]) == 0)
      return i;
  if (*bad == NULL)
    *bad = name;
  return 0;
}

static KgInstanceSettings *
read_settings (GKeyFile *file, GError **error)
{
  g_autoptr (KgInstanceSettings) self = kg_instance_settings_new (NULL);
  g_autofree char *config_uri = g_key_file_get_string (file, GROUP, "config-file", NULL);
  const char *bad = NULL;

  if (read_number (file, "version", G_MAXINT, &bad) > FORMAT_VERSION)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                           _ ("It was written by a newer Keyglass"));
      return NULL;
    }
  self->name = g_key_file_get_string (file, GROUP, "name", NULL);
  self->port = (int) read_number (file, "port", G_MAXUINT16, &bad);
  self->created = read_number (file, "created", G_MAXINT64, &bad);
  self->start_with_app = (gboolean) read_choice (file, "start-with-app", flag_names, &bad);
  self->has_password = (gboolean) read_choice (file, "has-password", flag_names, &bad);
  self->max_memory_mb = (int) read_number (file, "max-memory-mb", G_MAXINT, &bad);
  self->memory_policy = read_choice (file, "memory-policy", kg_memory_policies, &bad);
  self->persistence = read_choice (file, "persistence", persistence_names, &bad);
  if (config_uri != NULL
      && (self->config_file = g_filename_from_uri (config_uri, NULL, NULL)) == NULL)
    bad = "config-file";
  if (self->name == NULL)
    bad = "name";
  if (bad == NULL)
    return g_steal_pointer (&self);

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _ ("“%s” is missing or not valid"), bad);
  return NULL;
}

KgInstanceSettings *
kg_instance_settings_load (const char *folder, GError **error)
{
  g_autofree char *path = g_build_filename (folder, FILE_NAME, NULL);
  g_autofree char *shown = g_filename_display_name (path);
  g_autoptr (GKeyFile) file = g_key_file_new ();
  KgInstanceSettings *self = NULL;

  if (g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, error))
    self = read_settings (file, error);
  if (self == NULL)
    g_prefix_error (error, "%s: ", shown);
  return self;
}

gboolean
kg_instance_settings_save (const KgInstanceSettings *self, const char *folder, GError **error)
{
  g_autofree char *path = g_build_filename (folder, FILE_NAME, NULL);
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autofree char *text = NULL;

  g_key_file_set_integer (file, GROUP, "version", FORMAT_VERSION);
  g_key_file_set_string (file, GROUP, "name", self->name);
  g_key_file_set_integer (file, GROUP, "port", self->port);
  g_key_file_set_int64 (file, GROUP, "created", self->created);
  g_key_file_set_boolean (file, GROUP, "start-with-app", self->start_with_app);
  g_key_file_set_boolean (file, GROUP, "has-password", self->has_password);
  g_key_file_set_integer (file, GROUP, "max-memory-mb", self->max_memory_mb);
  g_key_file_set_string (file, GROUP, "memory-policy", kg_memory_policies[self->memory_policy]);
  g_key_file_set_string (file, GROUP, "persistence", persistence_names[self->persistence]);
  if (self->config_file != NULL)
    {
      /* A path need not be UTF-8, which a key file must be. */
      g_autofree char *uri = g_filename_to_uri (self->config_file, NULL, error);

      if (uri == NULL)
        return FALSE;
      g_key_file_set_string (file, GROUP, "config-file", uri);
    }
  text = g_key_file_to_data (file, NULL, NULL);
  return kg_private_file_write (path, text, error);
}

void
kg_instance_settings_remove (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, FILE_NAME, NULL);

  g_remove (path);
}
