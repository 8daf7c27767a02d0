#include "kg-launch.h"

#include "kg-engine-error.h"
#include "kg-instance.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define SNAPSHOT_NAME "dump.rdb"
#define SNAPSHOT_DATABASES "256"
#define KEY_HISTORY "100000"

/* Sets pairs of name and value, which end with NULL. */
static gboolean G_GNUC_NULL_TERMINATED
configure (KgeConfig *config, GError **error, ...)
{
  gboolean is_set = TRUE;
  const char *name;
  va_list pairs;

  va_start (pairs, error);
  while (is_set && (name = va_arg (pairs, const char *)) != NULL)
    is_set = kge_config_set (config, name, va_arg (pairs, const char *), error);
  va_end (pairs);
  return is_set;
}

static gboolean
has_value (KgeConfig *config, const char *name, const char *value)
{
  g_autofree char *actual = kge_config_get (config, name);

  return g_strcmp0 (actual, value) == 0;
}

static gboolean
apply_settings (KgeConfig *config, const KgInstanceSettings *settings, GError **error)
{
  g_autofree char *memory = g_strdup_printf ("%dm", settings->max_memory_mb);

  /* Under another file name, what was stored before waits until persistence is on again. */
  if (settings->persistence == KG_PERSISTENCE_NONE
      && !configure (config, error, "save", "", "dbfilename", "unsaved.rdb", "appenddirname",
                     "unsaved-appendonlydir", NULL))
    return FALSE;

  return configure (config, error, "maxmemory", memory, "maxmemory-policy",
                    kg_memory_policies[settings->memory_policy], "appendonly",
                    settings->persistence == KG_PERSISTENCE_EVERY_WRITE ? "yes" : "no",
                    "requirepass", settings->has_password ? settings->password : "", NULL);
}

static KgeConfig *
build_config (KgLaunch *self, GError **error)
{
  const KgInstanceSettings *settings = self->settings;
  g_autoptr (KgeConfig) config = kge_config_new ();
  g_autofree char *port = settings->port > 0 ? g_strdup_printf ("%d", settings->port) : NULL;

  /* The window and the rest of the desktop need memory too. */
  if (!configure (config, error, "memory-ceiling-percent", "50", NULL))
    return NULL;
  if (self->snapshot == NULL && !configure (config, error, "key-history", KEY_HISTORY, NULL))
    return NULL;
  if (settings->config_file != NULL ? !kge_config_borrow_file (config, settings->config_file, error)
                                    : !apply_settings (config, settings, error))
    return NULL;

  if (self->snapshot != NULL
      && !configure (config, error, "dbfilename", SNAPSHOT_NAME, "databases", SNAPSHOT_DATABASES,
                     "rdb-skip-unsupported", self->skip_unsupported ? "yes" : "no", NULL))
    return NULL;

  if (!configure (config, error, "dir", self->data_folder, "port", port != NULL ? port : "auto",
                  NULL))
    return NULL;
  return g_steal_pointer (&config);
}

/* Once the append-only file is turned off, its data must move to the snapshot, and the file must
 * go: left there, it would win over newer snapshots when it is turned on again. */
static gboolean
retire_append_only_file (KgLaunch *self, GError **error)
{
  g_autoptr (KgeConfig) config = build_config (self, error);
  g_autoptr (KgeServer) server = NULL;
  g_autofree char *name = NULL;
  g_autofree char *folder = NULL;
  g_autofree char *retired = NULL;

  if (config == NULL)
    return FALSE;
  name = kge_config_get (config, "appenddirname");
  folder = g_build_filename (self->data_folder, name, NULL);
  if (has_value (config, "appendonly", "yes") || !g_file_test (folder, G_FILE_TEST_IS_DIR))
    return TRUE;

  if (!configure (config, error, "appendonly", "yes", "save", "3600 1", "port", "auto", "bind",
                  "127.0.0.1", NULL))
    return FALSE;
  server = kge_server_start (g_steal_pointer (&config), NULL, error);
  if (server == NULL || !kge_server_stop (server, error))
    return FALSE;

  /* Renamed first, so that a crash cannot leave half of it to be loaded. */
  retired = g_strconcat (folder, ".retired", NULL);
  kg_folder_remove (retired, NULL);
  return kg_folder_remove (g_rename (folder, retired) == 0 ? retired : folder, error);
}

static void
note_address (KgLaunch *self, KgeConfig *config)
{
  g_autofree char *bind = kge_config_get (config, "bind");
  g_auto (GStrv) hosts = g_strsplit (bind, " ", -1);

  self->password = kge_config_get (config, "requirepass");
  for (char **entry = hosts; *entry != NULL; entry++)
    {
      const char *host = *entry + (**entry == '-');
      g_autoptr (GInetAddress) address = g_inet_address_new_from_string (host);

      if (self->host == NULL && address != NULL && !g_inet_address_get_is_any (address))
        self->host = g_strdup (host);
      else if (self->host == NULL)
        self->host = g_strdup (strchr (host, ':') != NULL ? "::1" : "127.0.0.1");
    }
  if (self->host == NULL)
    self->host = g_strdup ("127.0.0.1");
}

static gboolean
start (KgLaunch *self, GError **error)
{
  KgeConfig *config = build_config (self, error);

  if (config == NULL)
    return FALSE;
  note_address (self, config);
  kge_raise_file_limit ();
  self->server = kge_server_start (config, &self->observer, error);
  return self->server != NULL;
}

/* The engine knows only the copy, which is gone by the time that the user reads this. */
static void
blame_original (KgLaunch *self, GFile *copy, GError *error)
{
  g_autofree char *name = g_file_get_parse_name (self->snapshot);
  GString *message = g_string_new (error->message);

  g_string_replace (message, g_file_peek_path (copy), name, 0);
  g_free (error->message);
  error->message = g_string_free (message, FALSE);
}

gboolean
kg_launch_run (KgLaunch *self, GError **error)
{
  g_autoptr (GFile) copy = g_file_new_build_filename (self->data_folder, SNAPSHOT_NAME, NULL);
  gboolean is_started;

  /* A folder that cannot be made shows as the engine's error. */
  g_mkdir_with_parents (self->data_folder, 0700);
  if (self->snapshot == NULL)
    return retire_append_only_file (self, error) && start (self, error);

  is_started =
      g_file_copy (self->snapshot, copy, G_FILE_COPY_OVERWRITE | G_FILE_COPY_TARGET_DEFAULT_PERMS,
                   NULL, NULL, NULL, error)
      && start (self, error);
  g_file_delete (copy, NULL, NULL);
  if (!is_started && error != NULL)
    blame_original (self, copy, *error);
  return is_started;
}

void
kg_launch_free (KgLaunch *self)
{
  g_clear_pointer (&self->server, kge_server_free);
  g_clear_object (&self->snapshot);
  kg_instance_settings_free (self->settings);
  g_free (self->data_folder);
  g_free (self->host);
  g_free (self->password);
  g_free (self);
}

KgInstanceSettings *
kg_instance_settings_new_from_config (const char *path, GError **error)
{
  g_autoptr (KgeConfig) config = kge_config_new ();
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *port = NULL;
  KgInstanceSettings *settings;

  if (!kge_config_borrow_file (config, path, error))
    {
      kg_engine_error_explain_start (error, 0);
      return NULL;
    }

  port = kge_config_get (config, "port");
  settings = kg_instance_settings_new (name);
  settings->config_file = g_canonicalize_filename (path, NULL);
  settings->port = (int) g_ascii_strtoll (port, NULL, 10);
  return settings;
}

gboolean
kg_folder_remove (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GDir) folder =
      g_file_test (path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open (path, 0, NULL);
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);

      if (!kg_folder_remove (child, error))
        return FALSE;
    }
  g_clear_pointer (&folder, g_dir_close);
  return g_file_delete (file, NULL, error);
}
