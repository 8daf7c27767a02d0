#include "persist/rewrite.h"

#include "persist/aof.h"

typedef struct
{
  KgeTask task;
  KgeGeneration *generation;
  guint64 position; /* Publishing syncs the log up to here. */
} Rewrite;

static gboolean
create_files (KgeTask *task, GError **error)
{
  return kge_generation_create (((Rewrite *) task)->generation, error);
}

static gboolean
sync_files (KgeTask *task, GError **error)
{
  return kge_generation_sync (((Rewrite *) task)->generation, error);
}

static gboolean
publish_files (KgeTask *task, GError **error)
{
  return kge_generation_publish (((Rewrite *) task)->generation, error);
}

static void
publish (KgeTask *task)
{
  Rewrite *rewrite = (Rewrite *) task;
  KgeServer *server = task->server;
  KgeAof *aof = server->persistence->aof;

  kge_aof_flush (server);
  if (rewrite->generation->increment->error != NULL)
    {
      task->error = g_error_copy (rewrite->generation->increment->error);
      return;
    }
  task->is_committing = TRUE;
  aof->is_publishing = TRUE;
  rewrite->position = aof->taken;

  /* Of two threads that sync one file at once, only one may hear of a failure. */
  if (server->config->appendfsync == KGE_FSYNC_ALWAYS)
    publish_files (task, &task->error);
  else
    kge_task_run_job (task, publish_files, NULL);
}

static void
make_durable (KgeTask *task)
{
  kge_task_run_job (task, sync_files, publish);
}

static void
write_base (KgeTask *task)
{
  KgeGeneration *generation = ((Rewrite *) task)->generation;
  KgeServer *server = task->server;

  kge_aof_flush (server);
  if (server->config->appendonly)
    kge_aof_set_next (server, generation->increment);
  kge_task_take_snapshot (task, &(KgeSnapshotPlan){ &generation->base, .is_aof_base = TRUE },
                          make_durable);
}

static void
begin (KgeTask *task)
{
  KgeServer *server = task->server;

  kge_attempts_begin (&server->persistence->aof->rewrites, server);
  if (!kge_persistence_lock (server, &task->error))
    return;
  ((Rewrite *) task)->generation = kge_generation_new (server);
  kge_task_run_job (task, create_files, write_base);
}

static void
end (KgeTask *task)
{
  Rewrite *rewrite = (Rewrite *) task;
  KgeServer *server = task->server;
  KgeAof *aof = server->persistence->aof;

  kge_aof_flush (server);
  if (rewrite->generation != NULL)
    {
      /* With the AOF off at any time since the snapshot, the increment lacks commands. */
      gboolean is_complete = aof->next != NULL;

      if (is_complete && rewrite->generation->is_durable)
        aof->synced = MAX (aof->synced, rewrite->position);
      kge_aof_adopt (server, rewrite->generation, is_complete, task->error);
    }
  kge_attempts_end (&aof->rewrites, server, "Rewriting the append-only file", task->error);
}

KgeTask *
kge_rewrite_queue (KgeServer *server)
{
  KgeAttempts *rewrites = &server->persistence->aof->rewrites;

  if (rewrites->task == NULL)
    {
      rewrites->task = &(g_new0 (Rewrite, 1))->task;
      kge_task_queue (rewrites->task, server, begin, end);
    }
  return rewrites->task;
}

static gboolean
has_outgrown (const KgeAof *aof, const KgeConfig *config)
{
  guint64 size = kge_aof_size (aof);

  return config->auto_aof_rewrite_percentage > 0
         && size > (guint64) config->auto_aof_rewrite_min_size
         && (size - aof->start_size) * 100.0
                >= (double) aof->start_size * config->auto_aof_rewrite_percentage;
}

gint64
kge_rewrite_tick (KgeServer *server)
{
  KgeAof *aof = server->persistence->aof;

  if (!server->config->appendonly || aof->rewrites.task != NULL
      || (aof->current != NULL && !aof->current->is_lost && !has_outgrown (aof, server->config)))
    return KGE_NEVER;
  if (server->now < aof->rewrites.retry_at)
    return aof->rewrites.retry_at;
  kge_rewrite_queue (server);
  return server->now;
}
