#include "persist/worker.h"

#include "persist/disk.h"

typedef struct
{
  KgeJobFunc run; /* NULL ends the thread. */
  KgeJobFunc done;
  void *data;
} Job;

struct KgeWorker
{
  KgeServer *server;
  GThread *thread;
  GAsyncQueue *waiting;
  GAsyncQueue *finished;
  guint unreported;
};

KgeWorker *
kge_worker_new (KgeServer *server)
{
  KgeWorker *worker = g_new0 (KgeWorker, 1);

  worker->server = server;
  worker->waiting = g_async_queue_new ();
  worker->finished = g_async_queue_new ();
  return worker;
}

void
kge_worker_free (KgeWorker *worker)
{
  Job last = { 0 };

  while (kge_worker_wait (worker))
    continue;
  if (worker->thread != NULL)
    {
      g_async_queue_push (worker->waiting, &last);
      g_thread_join (worker->thread);
    }
  g_async_queue_unref (worker->waiting);
  g_async_queue_unref (worker->finished);
  g_free (worker);
}

static void *
work (void *data)
{
  KgeWorker *worker = data;

  for (Job *job; (job = g_async_queue_pop (worker->waiting))->run != NULL;)
    {
      job->run (job->data);
      g_async_queue_push (worker->finished, job);
      kge_server_wake (worker->server);
    }
  return NULL;
}

void
kge_worker_submit (KgeWorker *worker, KgeJobFunc run, KgeJobFunc done, void *data)
{
  const KgeDisk *disk = worker->server->environment.disk;
  Job job = { run, done, data };

  /* If the system refuses a thread, the jobs run as they do on a simulated disk. */
  if (worker->thread == NULL && worker->unreported == 0 && (disk == NULL || !disk->is_simulated))
    worker->thread = g_thread_try_new ("keyglass-disk", work, worker, NULL);
  if (worker->thread == NULL)
    kge_server_wake_at (worker->server, worker->server->now);
  worker->unreported++;
  g_async_queue_push (worker->waiting, g_memdup2 (&job, sizeof job));
}

static void
report (KgeWorker *worker, Job *job)
{
  worker->unreported--;
  if (job->done != NULL)
    job->done (job->data);
  g_free (job);
}

gboolean
kge_worker_wait (KgeWorker *worker)
{
  Job *job;

  if (worker->unreported == 0)
    return FALSE;
  job = g_async_queue_pop (worker->thread != NULL ? worker->finished : worker->waiting);
  if (worker->thread == NULL)
    job->run (job->data);
  report (worker, job);
  return TRUE;
}

void
kge_worker_collect (KgeWorker *worker)
{
  Job *job;

  if (worker->thread == NULL && kge_worker_wait (worker))
    kge_server_wake_at (worker->server, worker->server->now);
  while (worker->unreported > 0 && (job = g_async_queue_try_pop (worker->finished)) != NULL)
    report (worker, job);
}
