/* What the files of persist/ share. */

#pragma once

#include "persist/file.h"
#include "persist/worker.h"

/* How one kind of background work has gone, for INFO and for pacing retries. */
typedef struct
{
  struct KgeTask *task; /* The one that is queued or running, or NULL. */
  gint64 started_at;    /* 0 unless it is running. */
  gint64 last_seconds;  /* -1 before the first. */
  gint64 retry_at;
  guint64 count;
  guint failures; /* Since the last success. */
} KgeAttempts;

typedef struct KgePersistence
{
  const KgeDisk *disk;
  KgeWorker *worker;
  GQueue tasks;
  struct KgeSnapshot *snapshot; /* The running one. */
  char *folder;
  int lock;

  KgeAttempts saves;
  gint64 saved_at;
  guint64 saved_changes;
  guint64 seen_changes;
  gboolean has_foreign_dump; /* The snapshot file was not loaded, and may hold other data. */
  guint64 loaded_keys;
  guint64 loaded_expired_keys;

  struct KgeAof *aof;
  char *refusal; /* What `disk_error` points at. */
} KgePersistence;

/* Takes the folder's lock, unless the instance has it. Whatever writes a named file calls this. */
gboolean kge_persistence_lock (KgeServer *server, GError **error);

/* Refuses or admits writes, as the state of the AOF and of the last save now requires. */
void kge_persistence_update_refusal (KgeServer *server);

void kge_attempts_begin (KgeAttempts *attempts, KgeServer *server);

/* Logs the outcome of @what, such as "Saving". */
void
kge_attempts_end (KgeAttempts *attempts, KgeServer *server, const char *what, const GError *error);
