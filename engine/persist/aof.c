#include "persist/aof.h"

#include "persist/persistence.h"
#include "server/client.h"

#define SYNC_PERIOD_MS 1000
#define RETRY_PERIOD_MS 1000

typedef struct
{
  KgeServer *server;
  KgeIncrement *increment; /* It is freed on the same thread, and so after the sync. */
  guint64 position;
  GError *error;
} Sync;

KgeAof *
kge_aof_new (KgeServer *server)
{
  KgeAof *aof = g_new0 (KgeAof, 1);

  aof->syncer = kge_worker_new (server);
  aof->rewrites.last_seconds = -1;
  return aof;
}

void
kge_aof_free (KgeAof *aof)
{
  kge_worker_free (aof->syncer);
  g_clear_pointer (&aof->current, kge_increment_free);
  g_free (aof);
}

guint64
kge_aof_size (const KgeAof *aof)
{
  return aof->current != NULL ? aof->earlier_size + aof->current->file.size : 0;
}

const GError *
kge_aof_get_error (const KgeAof *aof)
{
  if (aof->current == NULL)
    return NULL;
  if (aof->current->error == NULL && aof->is_publishing && aof->next != NULL)
    return aof->next->error;
  return aof->current->error;
}

void
kge_aof_set_next (KgeServer *server, KgeIncrement *increment)
{
  KgeAof *aof = server->persistence->aof;

  aof->next = increment;
  aof->is_publishing = FALSE;
  server->aof_feed.active = aof->current != NULL || aof->next != NULL;
  server->aof_feed.selected_db = -1;
  kge_persistence_update_refusal (server);
}

static void
close_increment (void *increment)
{
  kge_file_sync (&((KgeIncrement *) increment)->file, NULL);
  kge_increment_free (increment);
}

void
kge_aof_switch (KgeServer *server, KgeIncrement *increment, guint64 earlier_size)
{
  KgeAof *aof = server->persistence->aof;

  /* One that is replaced is about to be removed, and not worth a sync. */
  if (aof->current != NULL)
    kge_worker_submit (aof->syncer,
                       increment != NULL ? (KgeJobFunc) kge_increment_free : close_increment, NULL,
                       aof->current);
  aof->current = increment;
  aof->earlier_size = earlier_size;
  aof->start_size = kge_aof_size (aof);
  kge_aof_set_next (server, NULL);
  kge_server_wake_at (server, server->now);
}

void
kge_aof_adopt (KgeServer *server,
               KgeGeneration *generation,
               gboolean is_complete,
               const GError *error)
{
  if (generation->is_published && is_complete)
    {
      if (!generation->is_durable)
        kge_increment_lose (generation->increment, error);
      kge_aof_switch (server, g_steal_pointer (&generation->increment), generation->base.size);
    }
  kge_aof_set_next (server, NULL);
  kge_worker_submit (server->persistence->worker, (KgeJobFunc) kge_generation_free, NULL,
                     generation);
}

/* After a failed sync the system may have dropped the data, and the next sync would not say so. */
static gboolean
sync_now (KgeIncrement *increment)
{
  g_autoptr (GError) error = NULL;

  if (!kge_file_sync (&increment->file, &error))
    kge_increment_lose (increment, error);
  return error == NULL;
}

static gboolean
syncs_every_write (const KgeServer *server)
{
  return server->config->appendfsync == KGE_FSYNC_ALWAYS;
}

/* Returns whether the policy's promise holds for all that was ever logged. */
static gboolean
append (KgeServer *server, KgeSlice bytes)
{
  KgeAof *aof = server->persistence->aof;
  gboolean must_sync = syncs_every_write (server);
  gboolean is_kept = TRUE;

  aof->taken += bytes.length;
  if (aof->next != NULL)
    {
      gboolean is_in_next = kge_increment_append (aof->next, bytes);

      if (aof->is_publishing)
        is_kept = is_in_next && (!must_sync || sync_now (aof->next));
    }
  if (aof->current == NULL)
    return TRUE;

  is_kept &= kge_increment_append (aof->current, bytes) && (!must_sync || sync_now (aof->current));
  if (is_kept && must_sync)
    aof->synced = aof->taken;
  return is_kept;
}

/* Their writes have happened in memory but may not last, so they get neither a yes nor a no. */
static void
withhold_replies (KgeServer *server)
{
  for (GList *link = server->clients.head, *next; link != NULL; link = next)
    {
      KgeClient *client = link->data;

      next = link->next;
      if ((client->output.length > client->output_sent || client->share.broadcast != NULL)
          && !(client->flags & (KGE_CLIENT_PRIMARY | KGE_CLIENT_REPLICA)))
        {
          kge_client_drop_output (client);
          kge_client_close (client);
        }
    }
}

static void
report_lack_of_memory (KgeAof *aof)
{
  g_autoptr (GError) error =
      g_error_new_literal (KGE_ERROR, KGE_ERROR_IO, "There was not enough memory to log a command");

  if (aof->current != NULL)
    kge_increment_lose (aof->current, error);
  if (aof->next != NULL)
    kge_increment_lose (aof->next, error);
}

void
kge_aof_flush (KgeServer *server)
{
  KgeAof *aof = server->persistence->aof;
  KgeFeed *feed = &server->aof_feed;
  KgeSlice bytes = kge_feed_peek (feed);
  gboolean was_refusing;

  if (bytes.length == 0 && !feed->buffer.failed)
    return;
  was_refusing = kge_aof_get_error (aof) != NULL;
  if (G_UNLIKELY (feed->buffer.failed))
    report_lack_of_memory (aof);

  /* Expiry, which counts as no change, and a primary's commands have no replies to hold back. */
  if (!append (server, bytes) && server->changes != aof->flushed_changes
      && !(was_refusing && server->is_replica))
    withhold_replies (server);
  if (feed->unit_commands == 0)
    aof->flushed_changes = server->changes;
  kge_feed_drop (feed);

  if (was_refusing || kge_aof_get_error (aof) != NULL)
    kge_persistence_update_refusal (server);
  if (!aof->is_syncing && server->config->appendfsync != KGE_FSYNC_NO)
    kge_server_wake_at (server, syncs_every_write (server) ? server->now : aof->sync_at);
}

static void
run_sync (void *data)
{
  Sync *sync = data;

  kge_file_sync (&sync->increment->file, &sync->error);
}

static void
sync_done (void *data)
{
  g_autofree Sync *sync = data;
  KgeServer *server = sync->server;
  KgeAof *aof = server->persistence->aof;

  aof->is_syncing = FALSE;
  if (sync->increment == aof->current && sync->error != NULL)
    {
      kge_increment_lose (aof->current, sync->error);
      kge_persistence_update_refusal (server);
    }
  else if (sync->increment == aof->current)
    aof->synced = MAX (aof->synced, sync->position);
  g_clear_error (&sync->error);
  kge_server_wake_at (server, server->now);
}

static gboolean
wants_sync (const KgeServer *server, const KgeAof *aof)
{
  const KgeConfig *config = server->config;

  /* While the manifest changes, syncing one increment would promise nothing. */
  if (aof->is_syncing || aof->is_publishing || aof->synced == aof->taken || aof->current->is_lost
      || aof->current->unwritten.length > 0)
    return FALSE;
  if (aof->wanted > aof->synced)
    return TRUE;
  return config->appendfsync != KGE_FSYNC_NO
         && !(config->no_appendfsync_on_rewrite && server->persistence->snapshot != NULL);
}

static gint64
sync_when_due (KgeServer *server, KgeAof *aof)
{
  Sync sync = { server, aof->current, aof->taken };

  if (!wants_sync (server, aof))
    return KGE_NEVER;
  aof->sync_at = MIN (aof->sync_at, server->now + SYNC_PERIOD_MS);
  if (server->now < aof->sync_at && aof->wanted <= aof->synced)
    return aof->sync_at;
  aof->is_syncing = TRUE;
  aof->sync_at = server->now + SYNC_PERIOD_MS;
  kge_worker_submit (aof->syncer, run_sync, sync_done, g_memdup2 (&sync, sizeof sync));
  return KGE_NEVER;
}

static gint64
retry_when_due (KgeServer *server, KgeAof *aof)
{
  if (kge_aof_get_error (aof) == NULL || aof->current->is_lost)
    return KGE_NEVER;
  if (server->now >= aof->retry_at)
    {
      aof->retry_at = server->now + RETRY_PERIOD_MS;
      append (server, KGE_LITERAL (""));
      kge_persistence_update_refusal (server);
    }
  return aof->retry_at;
}

gint64
kge_aof_tick (KgeServer *server)
{
  KgeAof *aof = server->persistence->aof;
  gint64 retry_at;
  gint64 sync_at;

  kge_aof_flush (server);
  kge_worker_collect (aof->syncer);
  if (aof->current == NULL)
    return KGE_NEVER;
  retry_at = retry_when_due (server, aof);
  sync_at = sync_when_due (server, aof);
  return MIN (retry_at, sync_at);
}

gboolean
kge_aof_sync (KgeServer *server, GError **error)
{
  KgeAof *aof = server->persistence->aof;

  kge_aof_flush (server);
  while (kge_worker_wait (aof->syncer))
    continue;
  if (aof->current == NULL || aof->synced == aof->taken)
    return TRUE;
  if (append (server, KGE_LITERAL ("")) && sync_now (aof->current))
    aof->synced = aof->taken;
  else
    g_propagate_error (error, g_error_copy (kge_aof_get_error (aof)));
  kge_persistence_update_refusal (server);
  return aof->synced == aof->taken;
}

guint64
kge_persistence_logged (KgeServer *server)
{
  return server->persistence->aof->taken + server->aof_feed.buffer.length;
}

gboolean
kge_persistence_has_synced (KgeServer *server, guint64 position)
{
  KgeAof *aof = server->persistence->aof;

  return aof->current != NULL && aof->synced >= position;
}

void
kge_persistence_hurry_sync (KgeServer *server)
{
  server->persistence->aof->wanted = kge_persistence_logged (server);
  kge_server_wake_at (server, server->now);
}
