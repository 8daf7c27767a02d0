/* The append-only file while it is open: appending, syncing and recovering from a failing disk.
 *
 * During a rewrite every command goes to both the old increment and the new. So whichever manifest
 * a crash leaves names files that are complete. */

#pragma once

#include "persist/generation.h"
#include "persist/state.h"

typedef struct KgeAof
{
  gboolean is_on;         /* The setting, as last applied. */
  KgeIncrement *current;  /* NULL while the AOF is off, or is still being turned on. */
  KgeIncrement *next;     /* The running rewrite's, which owns it. */
  gboolean is_publishing; /* The manifest may name either. */

  /* Positions in the stream of all bytes that were ever logged. */
  guint64 taken;
  guint64 synced;
  guint64 wanted; /* Somebody waits for `synced` to reach this. */

  guint64 flushed_changes;

  KgeWorker *syncer; /* Apart from the disk thread, so that a snapshot cannot delay a sync. */
  gboolean is_syncing;
  gint64 sync_at;
  gint64 retry_at;

  guint64 earlier_size; /* Of the files before `current`. */
  guint64 start_size;   /* Of all files, after the last rewrite or at the start. */
  KgeAttempts rewrites;
} KgeAof;

KgeAof *kge_aof_new (KgeServer *server);
void kge_aof_free (KgeAof *aof);

/* Makes @increment, which may be NULL, the current one. Takes it. */
void kge_aof_switch (KgeServer *server, KgeIncrement *increment, guint64 earlier_size);

/* Has commands logged to @increment too from now on or, given NULL, no longer. */
void kge_aof_set_next (KgeServer *server, KgeIncrement *increment);

/* Frees @generation, having moved on to its files if it @is_complete and was published. @error is
 * why publishing failed, if it did. */
void kge_aof_adopt (KgeServer *server,
                    KgeGeneration *generation,
                    gboolean is_complete,
                    const GError *error);

void kge_aof_flush (KgeServer *server);
gint64 kge_aof_tick (KgeServer *server);

/* Blocks until all that was logged is on the device. */
gboolean kge_aof_sync (KgeServer *server, GError **error);

/* Why writes must be refused, or NULL. */
const GError *kge_aof_get_error (const KgeAof *aof);

guint64 kge_aof_size (const KgeAof *aof);
