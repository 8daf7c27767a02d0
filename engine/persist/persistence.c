#include "persist/persistence.h"

#include "persist/aof.h"
#include "persist/folder-lock.h"
#include "persist/recovery.h"
#include "persist/rewrite.h"
#include "persist/save.h"
#include "server/info.h"

#define RULE_CHECK_MS 1000
#define FIRST_RETRY_MS 1000
#define MOST_RETRY_DOUBLINGS 4

gboolean
kge_persistence_lock (KgeServer *server, GError **error)
{
  KgePersistence *persistence = server->persistence;

  if (persistence->lock == KGE_NO_FILE)
    persistence->lock = kge_disk_lock_folder (persistence->disk, persistence->folder, error);
  return persistence->lock != KGE_NO_FILE;
}

static gboolean
lock_if_storing (KgeServer *server, GError **error)
{
  return (!server->config->appendonly && server->config->save_rules->len == 0)
         || kge_persistence_lock (server, error);
}

static void
unlock (KgePersistence *persistence)
{
  if (persistence->lock != KGE_NO_FILE)
    persistence->disk->close (persistence->disk, persistence->lock);
  persistence->lock = KGE_NO_FILE;
}

static char *
describe_refusal (KgeServer *server)
{
  KgePersistence *persistence = server->persistence;
  const GError *error = kge_aof_get_error (persistence->aof);

  if (error != NULL)
    return g_strconcat ("MISCONF Errors writing to the AOF file: ", error->message, NULL);
  if (persistence->saves.failures > 0 && server->config->stop_writes_on_bgsave_error
      && server->config->save_rules->len > 0)
    return g_strdup ("MISCONF The last snapshot could not be saved, so writes are refused until "
                     "one can (stop-writes-on-bgsave-error). The log has the cause.");
  return NULL;
}

void
kge_persistence_update_refusal (KgeServer *server)
{
  KgePersistence *persistence = server->persistence;
  char *refusal = describe_refusal (server);

  if (refusal != NULL && persistence->refusal == NULL)
    {
      kge_log (server, KGE_LOG_WARNING, "Refusing writes: %s", refusal);
      kge_server_wake_at (server, server->now);
    }
  else if (refusal == NULL && persistence->refusal != NULL)
    kge_log (server, KGE_LOG_NOTICE, "Accepting writes again");
  g_free (persistence->refusal);
  persistence->refusal = refusal;
  server->disk_error = refusal;
}

void
kge_attempts_begin (KgeAttempts *attempts, KgeServer *server)
{
  attempts->started_at = server->now;
}

void
kge_attempts_end (KgeAttempts *attempts, KgeServer *server, const char *what, const GError *error)
{
  if (error == NULL)
    {
      kge_log (server, KGE_LOG_NOTICE, "%s succeeded", what);
      attempts->last_seconds = (server->now - attempts->started_at) / 1000;
      attempts->count++;
      attempts->failures = 0;
      attempts->retry_at = 0;
    }
  else if (!kge_task_was_cancelled (error))
    {
      kge_log (server, KGE_LOG_WARNING, "%s failed: %s", what, error->message);
      attempts->retry_at =
          server->now + (FIRST_RETRY_MS << MIN (attempts->failures, MOST_RETRY_DOUBLINGS));
      attempts->failures++;
    }
  attempts->task = NULL;
  attempts->started_at = 0;
}

gboolean
kge_persistence_start (KgeServer *server, GError **error)
{
  KgePersistence *persistence = server->persistence = g_new0 (KgePersistence, 1);
  const KgeConfig *config = server->config;

  persistence->disk = server->environment.disk != NULL ? server->environment.disk : &kge_real_disk;
  persistence->worker = kge_worker_new (server);
  persistence->aof = kge_aof_new (server);
  persistence->folder = g_strdup (config->dir);
  persistence->lock = KGE_NO_FILE;
  persistence->saves.last_seconds = -1;
  persistence->saved_at = server->now;
  persistence->aof->is_on = config->appendonly;

  if (!lock_if_storing (server, error) || !kge_recover (server, error))
    return FALSE;
  persistence->saved_changes = server->changes;
  return TRUE;
}

void
kge_persistence_stop (KgeServer *server)
{
  KgePersistence *persistence = server->persistence;

  if (persistence == NULL)
    return;
  kge_tasks_cancel (server);
  kge_aof_sync (server, NULL);
  kge_worker_free (persistence->worker);
  kge_aof_free (persistence->aof);
  unlock (persistence);
  server->aof_feed.active = FALSE;
  server->disk_error = NULL;
  g_free (persistence->refusal);
  g_free (persistence->folder);
  g_clear_pointer (&server->persistence, g_free);
}

gint64
kge_persistence_tick (KgeServer *server)
{
  gint64 aof_due = kge_aof_tick (server);
  gint64 rewrite_due;
  gint64 save_due;

  kge_worker_collect (server->persistence->worker);
  if (kge_tasks_advance (server))
    aof_due = server->now;
  rewrite_due = kge_rewrite_tick (server);
  save_due = kge_save_tick (server);
  return MIN (aof_due, MIN (rewrite_due, save_due));
}

void
kge_persistence_flush (KgeServer *server)
{
  KgePersistence *persistence = server->persistence;

  kge_aof_flush (server);
  if (persistence->seen_changes != server->changes)
    kge_server_wake_at (server, server->now + RULE_CHECK_MS);
  persistence->seen_changes = server->changes;
}

static gboolean
complete_aof (KgeServer *server, gboolean may_rewrite, GError **error)
{
  KgeAof *aof = server->persistence->aof;

  if (!may_rewrite)
    return kge_aof_sync (server, error);
  if (aof->current != NULL && !aof->current->is_lost && kge_aof_sync (server, NULL))
    return TRUE;
  return kge_task_wait (kge_rewrite_queue (server), error);
}

gboolean
kge_persistence_shut_down (KgeServer *server, KgeShutdownFlags flags, GError **error)
{
  gboolean may_save = !(flags & KGE_SHUTDOWN_NO_SAVE);
  g_autoptr (GError) failure = NULL;

  kge_tasks_cancel (server);
  if (server->config->appendonly)
    complete_aof (server, may_save, &failure);
  if (failure == NULL && may_save
      && ((flags & KGE_SHUTDOWN_SAVE) || server->config->save_rules->len > 0))
    kge_task_wait (kge_save_queue (server), &failure);

  if (failure == NULL)
    return TRUE;
  kge_log (server, KGE_LOG_WARNING, "Not all data could be stored: %s", failure->message);
  if ((flags & KGE_SHUTDOWN_FORCE) || !may_save)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static gboolean
change_folder (KgeServer *server, GError **error)
{
  KgePersistence *persistence = server->persistence;

  if (g_str_equal (persistence->folder, server->config->dir))
    return TRUE;
  if (persistence->aof->is_on || !g_queue_is_empty (&persistence->tasks))
    {
      g_set_error_literal (error, KGE_ERROR, KGE_ERROR_CONFIG,
                           "the folder cannot change while appendonly is on or a save is running");
      return FALSE;
    }
  unlock (persistence);
  g_free (persistence->folder);
  persistence->folder = g_strdup (server->config->dir);
  return TRUE;
}

gboolean
kge_persistence_apply (KgeServer *server, GError **error)
{
  KgeAof *aof = server->persistence->aof;
  const KgeConfig *config = server->config;
  gboolean was_on = aof->is_on;

  if (!change_folder (server, error) || !lock_if_storing (server, error))
    return FALSE;
  aof->is_on = config->appendonly;
  if (aof->is_on && !was_on)
    kge_rewrite_queue (server);
  else if (was_on && !aof->is_on)
    {
      kge_aof_flush (server);
      kge_aof_switch (server, NULL, 0);
      if (aof->rewrites.task != NULL)
        kge_task_cancel (aof->rewrites.task);
    }
  kge_persistence_update_refusal (server);
  kge_server_wake_at (server, server->now);
  return TRUE;
}

static void
describe_attempts (GString *text,
                   const KgeServer *server,
                   const KgeAttempts *attempts,
                   const char *const names[4])
{
  gint64 running = attempts->started_at != 0 ? (server->now - attempts->started_at) / 1000 : -1;

  /* Programs wait for this to be 0 to know that the work they asked for is done. */
  kge_info_integer (text, names[0], attempts->task != NULL);
  kge_info_text (text, names[1], attempts->failures > 0 ? "err" : "ok");
  kge_info_integer (text, names[2], attempts->last_seconds);
  kge_info_integer (text, names[3], running);
}

void
kge_persistence_info (KgeServer *server, GString *text)
{
  KgePersistence *persistence = server->persistence;
  KgeAof *aof = persistence->aof;
  guint64 saved;
  guint64 total;

  kge_snapshot_get_progress (persistence->snapshot, &saved, &total);
  kge_info_integer (text, "loading", server->loading);
  kge_info_integer (text, "async_loading", 0);
  kge_info_integer (text, "current_save_keys_processed", saved);
  kge_info_integer (text, "current_save_keys_total", total);
  kge_info_integer (text, "rdb_changes_since_last_save",
                    server->changes - persistence->saved_changes);
  kge_info_integer (text, "rdb_last_save_time", persistence->saved_at / 1000);
  describe_attempts (text, server, &persistence->saves,
                     (const char *[]){ "rdb_bgsave_in_progress", "rdb_last_bgsave_status",
                                       "rdb_last_bgsave_time_sec", "rdb_current_bgsave_time_sec" });
  kge_info_integer (text, "rdb_saves", persistence->saves.count);
  kge_info_integer (text, "rdb_last_load_keys_expired", persistence->loaded_expired_keys);
  kge_info_integer (text, "rdb_last_load_keys_loaded", persistence->loaded_keys);

  kge_info_integer (text, "aof_enabled", server->config->appendonly);
  describe_attempts (text, server, &aof->rewrites,
                     (const char *[]){ "aof_rewrite_in_progress", "aof_last_bgrewrite_status",
                                       "aof_last_rewrite_time_sec",
                                       "aof_current_rewrite_time_sec" });
  kge_info_integer (text, "aof_rewrite_scheduled",
                    server->config->appendonly && aof->current == NULL
                        && aof->rewrites.task == NULL);
  kge_info_integer (text, "aof_rewrites", aof->rewrites.count);
  kge_info_integer (text, "aof_rewrites_consecutive_failures", aof->rewrites.failures);
  kge_info_text (text, "aof_last_write_status", kge_aof_get_error (aof) != NULL ? "err" : "ok");
  if (!server->config->appendonly)
    return;
  kge_info_integer (text, "aof_current_size", kge_aof_size (aof));
  kge_info_integer (text, "aof_base_size", aof->start_size);
  kge_info_integer (text, "aof_buffer_length", server->aof_feed.buffer.length);
  kge_info_integer (text, "aof_pending_bio_fsync", aof->is_syncing);
}
