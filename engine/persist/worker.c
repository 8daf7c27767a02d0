#include "persist/worker.h"

#include "persist/disk.h"

#include <uv.h>

typedef struct
{
  KgeJobFunc run; /* NULL ends the thread. */
  KgeJobFunc done;
  void *data;
} Job;

/* Like GAsyncQueue, but with locks that ThreadSanitizer can see. */
typedef struct
{
  uv_mutex_t lock;
  uv_cond_t filled;
  GQueue jobs;
} Queue;

struct KgeWorker
{
  KgeServer *server;
  GThread *thread;
  Queue waiting;
  Queue finished;
  guint unreported;
};

static void
queue_init (Queue *queue)
{
  uv_mutex_init (&queue->lock);
  uv_cond_init (&queue->filled);
}

static void
queue_clear (Queue *queue)
{
  uv_cond_destroy (&queue->filled);
  uv_mutex_destroy (&queue->lock);
}

static void
queue_push (Queue *queue, Job *job)
{
  uv_mutex_lock (&queue->lock);
  g_queue_push_tail (&queue->jobs, job);
  uv_cond_signal (&queue->filled);
  uv_mutex_unlock (&queue->lock);
}

static Job *
queue_pop (Queue *queue, gboolean waits)
{
  Job *job;

  uv_mutex_lock (&queue->lock);
  while ((job = g_queue_pop_head (&queue->jobs)) == NULL && waits)
    uv_cond_wait (&queue->filled, &queue->lock);
  uv_mutex_unlock (&queue->lock);
  return job;
}

KgeWorker *
kge_worker_new (KgeServer *server)
{
  KgeWorker *worker = g_new0 (KgeWorker, 1);

  worker->server = server;
  queue_init (&worker->waiting);
  queue_init (&worker->finished);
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
      queue_push (&worker->waiting, &last);
      g_thread_join (worker->thread);
    }
  queue_clear (&worker->waiting);
  queue_clear (&worker->finished);
  g_free (worker);
}

static void *
work (void *data)
{
  KgeWorker *worker = data;

  for (Job *job; (job = queue_pop (&worker->waiting, TRUE))->run != NULL;)
    {
      job->run (job->data);
      queue_push (&worker->finished, job);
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
  queue_push (&worker->waiting, g_memdup2 (&job, sizeof job));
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
  job = queue_pop (worker->thread != NULL ? &worker->finished : &worker->waiting, TRUE);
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
  while (worker->unreported > 0 && (job = queue_pop (&worker->finished, FALSE)) != NULL)
    report (worker, job);
}
