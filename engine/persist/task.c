#include "persist/task.h"

#include "persist/state.h"

static GQuark
cancellation_quark (void)
{
  return g_quark_from_static_string ("kge-task-cancelled");
}

void
kge_task_queue (KgeTask *task, KgeServer *server, KgePhase first, KgePhase end)
{
  task->server = server;
  task->next = first;
  task->end = end;
  g_queue_push_tail (&server->persistence->tasks, task);
  kge_server_wake_at (server, server->now);
}

static void
run_job (void *data)
{
  KgeTask *task = data;

  task->job (task, &task->error);
}

static void
job_done (void *data)
{
  KgeTask *task = data;

  task->job = NULL;
}

void
kge_task_run_job (KgeTask *task, KgeTaskJob job, KgePhase next)
{
  task->job = job;
  task->next = next;
  kge_worker_submit (task->server->persistence->worker, run_job, job_done, task);
}

void
kge_task_take_snapshot (KgeTask *task, const KgeSnapshotPlan *plan, KgePhase next)
{
  task->snapshot = kge_snapshot_begin (task->server, plan);
  task->next = next;
}

void
kge_task_cancel (KgeTask *task)
{
  task->is_cancelled = TRUE;
  if (task->snapshot != NULL)
    kge_snapshot_abandon (task->snapshot);
  kge_server_wake_at (task->server, task->server->now);
}

gboolean
kge_task_was_cancelled (const GError *error)
{
  return error != NULL && error->domain == cancellation_quark ();
}

static void
end (KgeTask *task)
{
  g_queue_remove (&task->server->persistence->tasks, task);
  task->end (task);
  if (task->done != NULL)
    task->done (task->server, task->error, task->user_data);
  g_clear_error (&task->error);
  g_free (task);
}

gboolean
kge_tasks_advance (KgeServer *server)
{
  KgeTask *task = g_queue_peek_head (&server->persistence->tasks);
  KgePhase phase;

  if (task == NULL || task->job != NULL)
    return FALSE;
  if (task->snapshot != NULL)
    {
      KgeSnapshotState state = kge_snapshot_continue (task->snapshot);

      if (state != KGE_SNAPSHOT_ENDED)
        return state == KGE_SNAPSHOT_WALKING;
      kge_snapshot_finish (g_steal_pointer (&task->snapshot), &task->error);
    }

  if (task->is_cancelled && !task->is_committing && task->error == NULL)
    g_set_error_literal (&task->error, cancellation_quark (), 0, "The work was cancelled");
  phase = task->error == NULL ? task->next : NULL;
  task->next = NULL;
  if (phase != NULL)
    phase (task);
  else
    end (task);
  return TRUE;
}

static void
advance_or_wait (KgeServer *server)
{
  if (!kge_tasks_advance (server))
    kge_worker_wait (server->persistence->worker);
}

void
kge_tasks_cancel (KgeServer *server)
{
  for (KgeTask *task; (task = g_queue_peek_head (&server->persistence->tasks)) != NULL;)
    {
      kge_task_cancel (task);
      advance_or_wait (server);
    }
}

typedef struct
{
  gboolean ended;
  GError *error;
} Outcome;

static void
note_outcome (KgeServer *server, const GError *error, void *user_data)
{
  Outcome *outcome = user_data;

  *outcome = (Outcome){ TRUE, error != NULL ? g_error_copy (error) : NULL };
}

gboolean
kge_task_wait (KgeTask *task, GError **error)
{
  KgeServer *server = task->server;
  g_autofree Outcome *outcome = g_new0 (Outcome, 1);

  task->done = note_outcome;
  task->user_data = outcome;
  while (!outcome->ended)
    advance_or_wait (server);
  if (outcome->error == NULL)
    return TRUE;
  g_propagate_error (error, outcome->error);
  return FALSE;
}

void
kge_file_close_later (KgeFile *file, KgeServer *server)
{
  if (file->path != NULL)
    kge_worker_submit (server->persistence->worker, (KgeJobFunc) kge_file_close, g_free,
                       g_memdup2 (file, sizeof *file));
  file->path = NULL;
}
