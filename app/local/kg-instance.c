#include "kg-instance.h"

#include "kg-engine-error.h"
#include "kg-keyring.h"
#include "kg-launch.h"

#include <glib/gi18n.h>

/* No client's command may keep the user from stopping the server, or from quitting. */
#define STOP_PATIENCE_MS 10000

#define DATA_FOLDER "data"
#define LOG_SIZE (32 * 1024)
#define NEWS_DELAY_MS 50
#define PORTS_TRIED 200

struct _KgInstance
{
  GObject parent_instance;

  char *id;
  char *folder;
  KgInstanceSettings *settings;
  int port_override;
  GFile *snapshot;
  gboolean skip_unsupported;

  KgInstanceState state;
  GError *error;
  KgeFolderLock *claim; /* On the folder of a saved instance, unless it is stopped. */
  KgeServer *server;
  KgProfile *profile;

  /* What the server's threads leave for the main one. */
  GMutex mutex;
  GString *log;
  gboolean has_shut_down;
  guint news_timer;
};

G_DEFINE_FINAL_TYPE (KgInstance, kg_instance, G_TYPE_OBJECT)

static guint changed_signal;
static guint logged_signal;

/* Takes @error. */
static void
set_state (KgInstance *self, KgInstanceState state, GError *error)
{
  self->state = state;
  g_clear_error (&self->error);
  self->error = error;
  if (state == KG_INSTANCE_STOPPED)
    {
      g_clear_object (&self->profile);
      g_clear_pointer (&self->claim, kge_folder_lock_free);
    }
  g_signal_emit (self, changed_signal, 0);
}

/* Several Keyglass processes may list the same instances. */
static KgeFolderLock *
lock_folder (const char *folder, GError **error)
{
  g_autoptr (GError) cause = NULL;
  KgeFolderLock *lock = kge_folder_lock_take (folder, &cause);

  if (g_error_matches (cause, KGE_ERROR, KGE_ERROR_FOLDER_LOCKED))
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_BUSY,
                         _ ("This server is running in another Keyglass. Stop it there first."));
  else if (cause != NULL)
    g_propagate_error (error, g_steal_pointer (&cause));
  kg_engine_error_explain_start (error, 0);
  return lock;
}

/* Another process may have changed the settings since they were read, or deleted the instance. */
static gboolean
claim_and_reload (KgInstance *self, GError **error)
{
  KgInstanceSettings *stored = NULL;

  self->claim = lock_folder (self->folder, error);
  if (self->claim != NULL)
    stored = kg_instance_settings_load (self->folder, error);
  if (stored == NULL)
    return FALSE;
  if (stored->has_password)
    stored->password = g_steal_pointer (&self->settings->password);
  kg_instance_settings_free (self->settings);
  self->settings = stored;
  return TRUE;
}

static void
news_cb (gpointer user_data)
{
  g_autoptr (KgInstance) self = g_object_ref (user_data);
  gboolean has_shut_down;

  g_mutex_lock (&self->mutex);
  self->news_timer = 0;
  has_shut_down = self->has_shut_down;
  g_mutex_unlock (&self->mutex);

  g_signal_emit (self, logged_signal, 0);
  if (has_shut_down)
    kg_instance_stop (self, TRUE);
}

static void
announce_locked (KgInstance *self)
{
  if (self->news_timer == 0)
    self->news_timer = g_timeout_add_once (NEWS_DELAY_MS, news_cb, self);
}

static void
server_log_cb (KgeLogLevel level, const char *message, gpointer user_data)
{
  KgInstance *self = user_data;
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *time = g_date_time_format (now, "%H:%M:%S");
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  g_string_append_printf (self->log, "%s %s%s\n", time, level == KGE_LOG_WARNING ? "⚠ " : "",
                          message);
  if (self->log->len > 2 * LOG_SIZE)
    g_string_erase (self->log, 0,
                    strchr (self->log->str + self->log->len - LOG_SIZE, '\n') + 1 - self->log->str);
  announce_locked (self);
}

static void
server_stopped_cb (gpointer user_data)
{
  KgInstance *self = user_data;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  self->has_shut_down = TRUE;
  announce_locked (self);
}

/* The keyring files a password under the id of a profile. */
static KgProfile *
new_profile (KgInstance *self, const char *password)
{
  KgProfile *profile = kg_profile_new ();

  kg_profile_set_text (&profile->id, self->id);
  kg_profile_set_text (&profile->name, self->settings->name);
  kg_profile_set_secret (profile, KG_SECRET_PASSWORD, password);
  return profile;
}

static KgProfile *
new_keyring_query (KgInstance *self)
{
  KgProfile *profile = new_profile (self, NULL);

  profile->secrets_used = 1 << KG_SECRET_PASSWORD;
  return profile;
}

static void
launch_thread (GTask *task, gpointer source, gpointer launch, GCancellable *cancellable)
{
  GError *error = NULL;

  if (kg_launch_run (launch, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
launched_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  KgInstance *self = KG_INSTANCE (source);
  KgLaunch *launch = user_data;
  GError *error = NULL;

  if (g_task_propagate_boolean (G_TASK (result), &error))
    {
      self->server = g_steal_pointer (&launch->server);
      self->profile = new_profile (self, launch->password);
      kg_profile_set_text (&self->profile->host, launch->host);
      self->profile->port = kge_server_get_port (self->server);
      self->profile->read_only = self->snapshot != NULL;
    }
  kg_engine_error_explain_start (&error, launch->settings->port);
  kg_launch_free (launch);
  set_state (self, error == NULL ? KG_INSTANCE_RUNNING : KG_INSTANCE_STOPPED, error);
}

static void
launch (KgInstance *self)
{
  KgLaunch *launch = g_new0 (KgLaunch, 1);
  g_autoptr (GTask) task = g_task_new (self, NULL, launched_cb, launch);

  launch->settings = kg_instance_settings_copy (self->settings);
  launch->settings->port = kg_instance_get_port (self);
  launch->data_folder = g_build_filename (self->folder, DATA_FOLDER, NULL);
  g_set_object (&launch->snapshot, self->snapshot);
  launch->skip_unsupported = self->skip_unsupported;
  launch->observer = (KgeObserver){ server_log_cb, server_stopped_cb, self };
  self->has_shut_down = FALSE;

  g_task_set_task_data (task, launch, NULL);
  g_task_run_in_thread (task, launch_thread);
}

static void
password_loaded_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (KgInstance) self = user_data;
  g_autoptr (KgProfile) profile = kg_keyring_load_finish (result);

  if (self->settings->password == NULL)
    self->settings->password = g_strdup (profile->secrets[KG_SECRET_PASSWORD]);
  if (self->settings->password != NULL || !self->settings->has_password)
    launch (self);
  else
    set_state (self, KG_INSTANCE_STOPPED,
               g_error_new_literal (G_IO_ERROR, G_IO_ERROR_NOT_INITIALIZED,
                                    _ ("The keyring does not have this server’s password")));
}

void
kg_instance_start (KgInstance *self)
{
  g_autoptr (KgProfile) query = new_keyring_query (self);
  GError *error = NULL;

  if (self->state != KG_INSTANCE_STOPPED)
    return;
  if (self->snapshot == NULL && !claim_and_reload (self, &error))
    {
      set_state (self, KG_INSTANCE_STOPPED, error);
      return;
    }

  if (self->settings->has_password && self->settings->password == NULL)
    kg_keyring_load_async (query, password_loaded_cb, g_object_ref (self));
  else
    launch (self);
  set_state (self, KG_INSTANCE_STARTING, NULL);
}

static void
stop_thread (GTask *task, gpointer source, gpointer force, GCancellable *cancellable)
{
  KgInstance *self = source;
  GError *error = NULL;

  kge_server_set_patience (self->server, STOP_PATIENCE_MS);
  if (force == NULL && !kge_server_stop (self->server, &error))
    {
      g_task_return_error (task, error);
      return;
    }
  g_clear_pointer (&self->server, kge_server_free);
  g_task_return_boolean (task, TRUE);
}

static void
stopped_cb (GObject *source, GAsyncResult *result, gpointer unused)
{
  GError *error = NULL;
  gboolean is_stopped = g_task_propagate_boolean (G_TASK (result), &error);

  kg_engine_error_explain_stop (&error);
  set_state (KG_INSTANCE (source), is_stopped ? KG_INSTANCE_STOPPED : KG_INSTANCE_RUNNING, error);
}

void
kg_instance_stop (KgInstance *self, gboolean force)
{
  g_autoptr (GTask) task = NULL;

  if (self->state != KG_INSTANCE_RUNNING)
    return;

  task = g_task_new (self, NULL, stopped_cb, NULL);
  g_task_set_task_data (task, GINT_TO_POINTER (force), NULL);
  set_state (self, KG_INSTANCE_STOPPING, NULL);
  g_task_run_in_thread (task, stop_thread);
}

/* Without a keyring the password lasts until the process ends, and is then asked for. */
static void
store_password (KgInstance *self, const KgInstanceSettings *settings)
{
  g_autoptr (KgProfile) before = self->settings->has_password ? new_keyring_query (self) : NULL;
  g_autoptr (KgProfile) after = new_profile (self, settings->password);

  if (settings->password != NULL || (before != NULL && !settings->has_password))
    kg_keyring_save_async (after, before, NULL, NULL);
}

gboolean
kg_instance_set_settings (KgInstance *self, const KgInstanceSettings *settings, GError **error)
{
  g_autoptr (KgeFolderLock) lock = NULL;
  KgInstanceSettings *copy;

  if (self->claim == NULL && (lock = lock_folder (self->folder, error)) == NULL)
    return FALSE;
  if (!kg_instance_settings_save (settings, self->folder, error))
    return FALSE;

  store_password (self, settings);
  if (settings->port != self->settings->port)
    self->port_override = 0;
  copy = kg_instance_settings_copy (settings);
  kg_instance_settings_free (self->settings);
  self->settings = copy;
  g_clear_pointer (&lock, kge_folder_lock_free);
  set_state (self, self->state, NULL);
  return TRUE;
}

/* Without its settings nobody starts the instance, so the locks need not outlast this: Windows
 * would not delete them. The data has its own, which a keyglass-server may hold. */
static gboolean
remove_settings (KgInstance *self, GError **error)
{
  g_autofree char *data = g_build_filename (self->folder, DATA_FOLDER, NULL);
  g_autoptr (KgeFolderLock) claim = lock_folder (self->folder, error);
  g_autoptr (KgeFolderLock) data_lock = NULL;

  if (claim == NULL
      || (g_file_test (data, G_FILE_TEST_IS_DIR)
          && (data_lock = lock_folder (data, error)) == NULL))
    return FALSE;
  kg_instance_settings_remove (self->folder);
  return TRUE;
}

gboolean
kg_instance_erase (KgInstance *self, GError **error)
{
  g_autoptr (KgProfile) secrets = new_keyring_query (self);

  if (g_file_test (self->folder, G_FILE_TEST_EXISTS)
      && !(remove_settings (self, error) && kg_folder_remove (self->folder, error)))
    return FALSE;
  if (self->settings->has_password)
    kg_keyring_save_async (NULL, secrets, NULL, NULL);
  return TRUE;
}

void
kg_instance_override_port (KgInstance *self, int port)
{
  self->port_override = port;
}

void
kg_instance_skip_unsupported (KgInstance *self)
{
  self->skip_unsupported = TRUE;
}

void
kg_instance_supply_password (KgInstance *self, const char *password)
{
  kg_instance_settings_set_password (self->settings, password);
}

int
kg_instance_get_port (KgInstance *self)
{
  if (self->profile != NULL)
    return self->profile->port;
  return self->port_override != 0 ? self->port_override : self->settings->port;
}

gboolean
kg_instance_runs_elsewhere (KgInstance *self)
{
  return g_error_matches (self->error, G_IO_ERROR, G_IO_ERROR_BUSY);
}

KgRemedy
kg_instance_get_remedy (KgInstance *self)
{
  if (g_error_matches (self->error, KGE_ERROR, KGE_ERROR_ADDRESS_IN_USE))
    return KG_REMEDY_OTHER_PORT;
  if (g_error_matches (self->error, G_IO_ERROR, G_IO_ERROR_NOT_INITIALIZED))
    return KG_REMEDY_PASSWORD;
  if (g_error_matches (self->error, KGE_ERROR, KGE_ERROR_UNSUPPORTED_DATA)
      && self->snapshot != NULL)
    return KG_REMEDY_SKIP_UNSUPPORTED;
  return KG_REMEDY_NONE;
}

const char *
kg_instance_get_id (KgInstance *self)
{
  return self->id;
}

const char *
kg_instance_get_folder (KgInstance *self)
{
  return self->folder;
}

GFile *
kg_instance_get_snapshot (KgInstance *self)
{
  return self->snapshot;
}

const KgInstanceSettings *
kg_instance_get_settings (KgInstance *self)
{
  return self->settings;
}

KgInstanceState
kg_instance_get_state (KgInstance *self)
{
  return self->state;
}

const GError *
kg_instance_get_error (KgInstance *self)
{
  return self->error;
}

KgProfile *
kg_instance_get_profile (KgInstance *self)
{
  return self->profile;
}

char *
kg_instance_dup_log (KgInstance *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  return g_utf8_make_valid (self->log->str, MAX ((gssize) self->log->len - 1, 0));
}

int
kg_find_free_port (int port)
{
  for (int other = port + 1; other <= MIN (port + PORTS_TRIED, G_MAXUINT16); other++)
    {
      g_autoptr (GSocket) probe =
          g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
      g_autoptr (GSocketAddress) address =
          g_inet_socket_address_new_from_string ("127.0.0.1", other);

      if (probe != NULL && g_socket_bind (probe, address, FALSE, NULL))
        return other;
    }
  return 0;
}

static void
kg_instance_dispose (GObject *object)
{
  KgInstance *self = KG_INSTANCE (object);
  g_autoptr (GError) error = NULL;

  /* While it starts or stops, a worker has the server, and a reference that brings us back here. */
  if (self->state == KG_INSTANCE_RUNNING)
    {
      if (!kge_server_stop (self->server, &error))
        g_message ("%s", error->message);
      g_clear_pointer (&self->server, kge_server_free);
      g_clear_pointer (&self->claim, kge_folder_lock_free);
      self->state = KG_INSTANCE_STOPPED;
      g_clear_object (&self->profile);
    }
  if (self->state == KG_INSTANCE_STOPPED && self->snapshot != NULL)
    kg_folder_remove (self->folder, NULL);
  G_OBJECT_CLASS (kg_instance_parent_class)->dispose (object);
}

static void
kg_instance_finalize (GObject *object)
{
  KgInstance *self = KG_INSTANCE (object);

  g_clear_handle_id (&self->news_timer, g_source_remove);
  g_clear_object (&self->snapshot);
  g_clear_error (&self->error);
  kg_instance_settings_free (self->settings);
  g_string_free (self->log, TRUE);
  g_mutex_clear (&self->mutex);
  g_free (self->folder);
  g_free (self->id);
  G_OBJECT_CLASS (kg_instance_parent_class)->finalize (object);
}

static void
kg_instance_class_init (KgInstanceClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = kg_instance_dispose;
  G_OBJECT_CLASS (klass)->finalize = kg_instance_finalize;
  changed_signal = g_signal_new ("changed", KG_TYPE_INSTANCE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
  logged_signal = g_signal_new ("logged", KG_TYPE_INSTANCE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);
}

static void
kg_instance_init (KgInstance *self)
{
  g_mutex_init (&self->mutex);
  self->log = g_string_new (NULL);
}

KgInstance *
kg_instance_new (const char *folder, KgInstanceSettings *settings)
{
  KgInstance *self = g_object_new (KG_TYPE_INSTANCE, NULL);

  self->folder = g_strdup (folder);
  self->id = g_path_get_basename (folder);
  self->settings = settings;
  return self;
}

KgInstance *
kg_instance_new_for_snapshot (GFile *file)
{
  g_autofree char *id = g_uuid_string_random ();
  g_autofree char *password = g_uuid_string_random ();
  g_autofree char *folder = g_build_filename (g_get_user_cache_dir (), "keyglass", id, NULL);
  g_autofree char *basename = g_file_get_basename (file);
  g_autofree char *name = g_filename_display_name (basename);
  KgInstanceSettings *settings = kg_instance_settings_new (name);
  KgInstance *self = kg_instance_new (folder, settings);

  /* The file may be for its owner's eyes only, and any local user can reach a port. */
  kg_instance_settings_set_password (settings, password);
  settings->port = 0;
  settings->persistence = KG_PERSISTENCE_NONE;
  self->snapshot = g_object_ref (file);
  return self;
}
