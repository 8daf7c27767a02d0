#include "persist/save.h"

#include "persist/aof.h"

typedef struct
{
  KgeTask task;
  const KgeDisk *disk;
  char *path;
  char *refuge; /* Where the file now at `path` must go, if it is not to be replaced. */
  KgeRdbFormat format;
  KgeFile draft;
  GError *open_error;
  gboolean is_dump;
  guint64 changes;
} Save;

char *
kge_dump_path (const KgeConfig *config)
{
  return g_build_filename (config->dir, config->dbfilename, NULL);
}

char *
kge_dump_origin (const KgeConfig *config)
{
  g_autofree char *manifest = kge_aof_manifest_path (config);

  return g_compute_checksum_for_string (G_CHECKSUM_SHA1, manifest, -1);
}

static void
create_draft (void *data)
{
  Save *save = data;
  g_autofree char *folder = g_path_get_dirname (save->path);
  g_autofree char *draft = kge_draft_path (save->path);

  if (kge_disk_has (save->disk, folder)
      || kge_disk_ensure_folder (save->disk, folder, &save->open_error))
    kge_file_open (&save->draft, save->disk, draft, KGE_FILE_CREATE, &save->open_error);
}

static gboolean
publish_draft (KgeTask *task, GError **error)
{
  Save *save = (Save *) task;
  const KgeDisk *disk = save->disk;

  if (save->refuge != NULL && kge_disk_has (disk, save->path)
      && !kge_disk_check (disk->rename (disk, save->path, save->refuge), "rename", save->path,
                          error))
    return FALSE;
  return kge_file_publish (&save->draft, save->path, error)
         && kge_disk_sync_name (disk, save->path, error);
}

static void
publish (KgeTask *task)
{
  task->is_committing = TRUE;
  kge_task_run_job (task, publish_draft, NULL);
}

/* The snapshot does not wait for its file, so that its instant is that of the command. */
static void
begin (KgeTask *task)
{
  Save *save = (Save *) task;
  KgeServer *server = task->server;
  gboolean is_beside_aof = save->is_dump && server->persistence->aof->current != NULL;
  g_autofree char *origin = is_beside_aof ? kge_dump_origin (server->config) : NULL;

  if (!kge_persistence_lock (server, &task->error))
    return;
  save->disk = server->persistence->disk;
  save->changes = server->changes;
  kge_worker_submit (server->persistence->worker, create_draft, NULL, save);
  kge_task_take_snapshot (
      task, &(KgeSnapshotPlan){ &save->draft, &save->open_error, save->format, .origin = origin },
      publish);
}

static void
end (KgeTask *task)
{
  Save *save = (Save *) task;

  g_clear_error (&save->open_error);
  if (save->draft.path != NULL)
    save->disk->remove (save->disk, save->draft.path);
  kge_file_close_later (&save->draft, task->server);
  g_free (save->path);
  g_free (save->refuge);
}

KgeTask *
kge_export_queue (KgeServer *server, const char *path, KgeRdbFormat format)
{
  Save *save = g_new0 (Save, 1);

  save->path = g_strdup (path);
  save->format = format;
  kge_task_queue (&save->task, server, begin, end);
  return &save->task;
}

static void
begin_dump (KgeTask *task)
{
  Save *save = (Save *) task;
  KgeServer *server = task->server;

  save->path = kge_dump_path (server->config);
  if (server->persistence->has_foreign_dump)
    save->refuge = g_strdup_printf ("%s.unloaded-%" G_GINT64_FORMAT, save->path, server->now);
  kge_attempts_begin (&server->persistence->saves, server);
  begin (task);
}

static void
end_dump (KgeTask *task)
{
  KgeServer *server = task->server;
  KgePersistence *persistence = server->persistence;
  KgeTask *latest = persistence->saves.task;

  if (task->error == NULL)
    {
      persistence->saved_at = server->now;
      persistence->saved_changes = ((Save *) task)->changes;
      persistence->has_foreign_dump = FALSE;
    }
  kge_attempts_end (&persistence->saves, server, "Saving a snapshot", task->error);
  persistence->saves.task = latest != task ? latest : NULL;
  kge_persistence_update_refusal (server);
  end (task);
}

KgeTask *
kge_save_queue (KgeServer *server)
{
  Save *save = g_new0 (Save, 1);

  save->is_dump = TRUE;
  server->persistence->saves.task = &save->task;
  kge_task_queue (&save->task, server, begin_dump, end_dump);
  return &save->task;
}

gint64
kge_save_tick (KgeServer *server)
{
  KgePersistence *persistence = server->persistence;
  GArray *rules = server->config->save_rules;
  guint64 changes = server->changes - persistence->saved_changes;
  gint64 due = KGE_NEVER;

  if (persistence->saves.task != NULL || rules->len == 0)
    return KGE_NEVER;
  for (guint i = 0; i < rules->len && changes > 0; i++)
    {
      const KgeSaveRule *rule = &g_array_index (rules, KgeSaveRule, i);

      if (changes >= (guint64) rule->changes)
        due = MIN (due, persistence->saved_at + MIN (rule->seconds, G_MAXINT32) * 1000);
    }
  if (persistence->saves.failures > 0)
    due = persistence->saves.retry_at;
  if (due > server->now)
    return due;
  kge_save_queue (server);
  return server->now;
}
