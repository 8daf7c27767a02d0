/* Background work on the whole data set: a save, a rewrite, a load.
 *
 * Entries have one epoch bit, so tasks run one at a time, in the order given. A task is a chain of
 * phases. Each runs on the server's thread between two units, and starts what leads to the next:
 * a snapshot, a job on the disk thread, or nothing. The chain stops at the first error. */

#pragma once

#include "persist/snapshot.h"

typedef struct KgeTask KgeTask;
typedef void (*KgePhase) (KgeTask *task);
typedef gboolean (*KgeTaskJob) (KgeTask *task, GError **error);

/* How a task tells whoever asked for it. @error is NULL after a success. */
typedef void (*KgeDoneFunc) (KgeServer *server, const GError *error, void *user_data);

/* The first member of a larger struct from g_new0(), which is freed after `end` and `done`. */
struct KgeTask
{
  KgeServer *server;
  KgePhase next;
  KgePhase end; /* Runs whatever the outcome. */
  KgeDoneFunc done;
  void *user_data;
  GError *error;
  gboolean is_committing; /* Set by a phase after which cancelling comes too late. */

  gboolean is_cancelled;
  KgeTaskJob job;
  KgeSnapshot *snapshot;
};

void kge_task_queue (KgeTask *task, KgeServer *server, KgePhase first, KgePhase end);

/* For a phase. @next may be NULL. While @job runs, only it may touch what it uses. */
void kge_task_run_job (KgeTask *task, KgeTaskJob job, KgePhase next);
void kge_task_take_snapshot (KgeTask *task, const KgeSnapshotPlan *plan, KgePhase next);

/* The task ends soon, with an error that kge_task_was_cancelled() recognises. */
void kge_task_cancel (KgeTask *task);
gboolean kge_task_was_cancelled (const GError *error);

/* Does a slice of the first task's work. Returns whether more can be done at once. */
gboolean kge_tasks_advance (KgeServer *server);

/* Cancels every task, and blocks until none is left. */
void kge_tasks_cancel (KgeServer *server);

/* Blocks until @task, which is queued, has ended, and gives its outcome instead of `done`. */
gboolean kge_task_wait (KgeTask *task, GError **error);

/* Closes @file on the disk thread, since letting go of a large removed file takes time. */
void kge_file_close_later (KgeFile *file, KgeServer *server);
