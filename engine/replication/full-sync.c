#include "replication/full-sync.h"

#include "persist/state.h"
#include "protocol/resp.h"
#include "replication/state.h"
#include "replication/upstream.h"

#define PART_SIZE (512 * 1024)

typedef struct KgeFullSync
{
  KgeTask task;
  KgeReplica *replica; /* NULL once it has gone. */
  const KgeDisk *disk;
  char *folder;
  KgeFile file;
} KgeFullSync;

static gboolean
open_file (KgeTask *task, GError **error)
{
  KgeFullSync *sync = (KgeFullSync *) task;

  return kge_file_open_scratch (&sync->file, sync->disk, sync->folder, error);
}

static void
take_snapshot (KgeTask *task)
{
  KgeFullSync *sync = (KgeFullSync *) task;
  KgeServer *server = task->server;
  KgeReplication *replication = server->replication;
  KgeReplica *replica = sync->replica;
  KgeSnapshotPlan plan = {
    .file = &sync->file,
    .format = replica->format,
    .is_for_replica = TRUE,
    .stream_db = replication->upstream != NULL ? replication->upstream->db : 0,
  };
  g_autofree char *reply = NULL;

  kge_replication_flush (server);
  if (!replica->wants_snapshot_only)
    kge_history_record (server);
  reply = g_strdup_printf ("+FULLRESYNC %s %" G_GINT64_FORMAT "\r\n", replication->id,
                           replication->offset);
  if (!replica->is_old)
    kge_buffer_append (&replica->client->output, kge_slice_of (reply));
  kge_client_schedule (replica->client);
  replica->state = KGE_REPLICA_SAVING;
  kge_task_take_snapshot (task, &plan, NULL);
}

static void
begin (KgeTask *task)
{
  KgeFullSync *sync = (KgeFullSync *) task;

  sync->disk = task->server->persistence->disk;
  sync->folder = g_strdup (task->server->config->dir);
  kge_task_run_job (task, open_file, take_snapshot);
}

static void
give_up (KgeReplica *replica, const GError *error)
{
  kge_log (replica->client->server, KGE_LOG_WARNING, "No snapshot for the replica %s: %s",
           replica->client->address, error->message);
  kge_client_close (replica->client);
}

static void
end (KgeTask *task)
{
  KgeFullSync *sync = (KgeFullSync *) task;
  KgeReplica *replica = sync->replica;

  if (replica != NULL)
    replica->sync = NULL;
  if (replica != NULL && task->error != NULL)
    give_up (replica, task->error);
  else if (replica != NULL)
    {
      replica->snapshot = sync->file;
      sync->file.path = NULL;
      replica->state = KGE_REPLICA_SENDING;
      replica->heard_at = task->server->now;
      kge_resp_header (&replica->client->output, '$', replica->snapshot.size);
      kge_client_schedule (replica->client);
    }
  kge_file_close_later (&sync->file, task->server);
  g_free (sync->folder);
}

void
kge_full_sync_begin (KgeReplica *replica)
{
  replica->sync = g_new0 (KgeFullSync, 1);
  replica->sync->replica = replica;
  replica->state = KGE_REPLICA_QUEUED;
  kge_task_queue (&replica->sync->task, replica->client->server, begin, end);
}

void
kge_full_sync_cancel (KgeReplica *replica)
{
  KgeFullSync *sync = g_steal_pointer (&replica->sync);

  if (sync != NULL)
    {
      sync->replica = NULL;
      kge_task_cancel (&sync->task);
    }
  kge_file_close_later (&replica->snapshot, replica->client->server);
}

static void
go_online (KgeReplica *replica)
{
  KgeClient *client = replica->client;

  kge_file_close_later (&replica->snapshot, client->server);
  replica->state = KGE_REPLICA_ONLINE;
  kge_buffer_append (&client->output, kge_buffer_slice (&replica->held));
  kge_buffer_clear (&replica->held);
  if (replica->wants_snapshot_only)
    client->flags |= KGE_CLIENT_CLOSE_AFTER_REPLY;
  kge_log (client->server, KGE_LOG_NOTICE, "The replica %s has been sent all data",
           client->address);
}

void
kge_full_sync_send (KgeReplica *replica)
{
  KgeClient *client = replica->client;
  gsize size = MIN (replica->snapshot.size - replica->sent, PART_SIZE);
  g_autoptr (GError) error = NULL;
  char *room;

  if (client->output.length > client->output_sent)
    return;
  kge_client_schedule (client);
  room = kge_buffer_reserve (&client->output, size);
  if (room == NULL)
    return;
  if (!kge_file_read (&replica->snapshot, replica->sent, room, size, &error))
    {
      give_up (replica, error);
      return;
    }
  client->output.length += size;
  replica->sent += size;
  replica->heard_at = client->server->now;
  if (replica->sent == replica->snapshot.size)
    go_online (replica);
}
