/* A thread of one instance for work that blocks. Jobs run, and report back, in the order given. */

#pragma once

#include "server/server.h"

typedef struct KgeWorker KgeWorker;
typedef void (*KgeJobFunc) (void *data);

/* The thread starts with the first job. */
KgeWorker *kge_worker_new (KgeServer *server);

/* Finishes every job first. */
void kge_worker_free (KgeWorker *worker);

/* Calls @run on the thread and later, from one of the two functions below, @done if it is given. */
void kge_worker_submit (KgeWorker *worker, KgeJobFunc run, KgeJobFunc done, void *data);

/* Reports the jobs that have finished. A finished job wakes the server's ticks, which call this. */
void kge_worker_collect (KgeWorker *worker);

/* Blocks until the oldest job has finished, and reports it. Returns FALSE if there is none. */
gboolean kge_worker_wait (KgeWorker *worker);
