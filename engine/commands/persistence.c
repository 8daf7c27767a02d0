/* Saving, rewriting, exporting and checkpoints. A command that replies with the outcome holds only
 * its own client meanwhile. */

#include "commands/persistence.h"

#include "commands/arguments.h"
#include "commands/families.h"
#include "persist/aof.h"
#include "persist/checkpoint.h"
#include "persist/install.h"
#include "persist/rewrite.h"
#include "persist/save.h"
#include "replication/replication.h"
#include "server/blocking.h"
#include "server/client.h"

/* What a held client keeps. It may be released early, by CLIENT UNBLOCK. */
typedef struct
{
  const struct Waiter *waiter;
  gboolean has_succeeded;
} Hold;

/* What the task keeps, since the client may go first. */
typedef struct Waiter
{
  guint64 client_id;
  char *export_path;
} Waiter;

static void
reply_outcome (KgeCall *call, void *user_data)
{
  const Hold *hold = user_data;

  if (!hold->has_succeeded)
    kge_reply_error (call, "ERR The wait was ended, but the work goes on");
  else if (hold->waiter->export_path != NULL)
    kge_reply_text (call, hold->waiter->export_path);
  else
    kge_reply_ok (call);
}

static void
task_done (KgeServer *server, const GError *error, void *user_data)
{
  g_autofree Waiter *waiter = user_data;
  g_autofree char *export_path = waiter->export_path;
  g_autofree char *text = error != NULL ? g_strconcat ("ERR ", error->message, NULL) : NULL;
  KgeClient *client = kge_clients_find (server, waiter->client_id);
  Hold *hold = client != NULL ? kge_client_held_for (client, reply_outcome) : NULL;

  if (hold != NULL && hold->waiter == waiter)
    {
      hold->has_succeeded = error == NULL;
      kge_client_release (client, text);
    }
  else if (export_path != NULL)
    server->persistence->disk->remove (server->persistence->disk, export_path);
}

static void
await (KgeCall *call, KgeTask *task, const char *export_path)
{
  Waiter *waiter = g_new (Waiter, 1);

  *waiter = (Waiter){ call->client->id, g_strdup (export_path) };
  task->done = task_done;
  task->user_data = waiter;
  if (!kge_call_hold (call, KGE_NEVER, reply_outcome, g_memdup2 (&(Hold){ waiter }, sizeof (Hold))))
    kge_reply_error (call, "ERR This client cannot wait for the outcome");
}

static void
cmd_save (KgeCall *call)
{
  await (call, kge_save_queue (call->server), NULL);
}

static gboolean
can_start_at_once (const KgeCall *call)
{
  return g_queue_is_empty (&call->server->persistence->tasks)
         && !(call->client->flags & KGE_CLIENT_NO_WAITING);
}

static void
cmd_bgsave (KgeCall *call)
{
  gboolean can_start = can_start_at_once (call);

  if (call->argc > 2 || (call->argc == 2 && !kge_argument_is (call, 1, "schedule")))
    kge_reply_syntax_error (call);
  else if (call->server->persistence->saves.task != NULL)
    kge_reply_error (call, "ERR Background save already in progress");
  else
    {
      kge_save_queue (call->server);
      if (can_start)
        kge_tasks_advance (call->server);
      kge_reply_status (call,
                        can_start ? "Background saving started" : "Background saving scheduled");
    }
}

static void
cmd_bgrewriteaof (KgeCall *call)
{
  gboolean can_start = can_start_at_once (call);

  if (call->server->persistence->aof->rewrites.task != NULL)
    {
      kge_reply_error (call, "ERR Background append only file rewriting already in progress");
      return;
    }
  kge_rewrite_queue (call->server);
  kge_reply_status (call, can_start ? "Background append only file rewriting started"
                                    : "Background append only file rewriting scheduled");
}

static void
cmd_lastsave (KgeCall *call)
{
  kge_reply_integer (call, call->server->persistence->saved_at / 1000);
}

void
kge_cmd_export (KgeCall *call)
{
  static const char *const targets[] = {
    [KGE_RDB_PORTABLE] = "portable",
    [KGE_RDB_REDIS] = "redis",
    [KGE_RDB_VALKEY] = "valkey",
  };
  g_autofree char *id = g_uuid_string_random ();
  g_autofree char *name = g_strconcat ("export-", id, ".rdb", NULL);
  g_autofree char *path = g_build_filename (call->server->config->dir, name, NULL);

  for (guint format = 0; format < G_N_ELEMENTS (targets); format++)
    if (kge_argument_is (call, 2, targets[format]))
      {
        await (call, kge_export_queue (call->server, path, format), path);
        return;
      }
  kge_reply_error (call, "ERR The target must be PORTABLE, REDIS or VALKEY");
}

static void
list_checkpoints (KgeCall *call)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) checkpoints = kge_checkpoint_list (call->server, &error);

  if (checkpoints == NULL)
    {
      kge_reply_error (call, "ERR %s", error->message);
      return;
    }
  kge_reply_array (call, checkpoints->len);
  for (guint i = 0; i < checkpoints->len; i++)
    {
      const KgeCheckpoint *checkpoint = &g_array_index (checkpoints, KgeCheckpoint, i);

      kge_reply_array (call, 3);
      kge_reply_text (call, checkpoint->name);
      kge_reply_integer (call, checkpoint->info.modified / 1000);
      kge_reply_integer (call, checkpoint->info.size);
    }
}

static void
save_checkpoint (KgeCall *call, const char *path)
{
  if (call->argc == 4 && kge_disk_has (call->server->persistence->disk, path))
    kge_reply_error (call, "ERR A checkpoint of that name exists already");
  else
    await (call, kge_export_queue (call->server, path, KGE_RDB_PORTABLE), NULL);
}

static void
rolled_back (KgeServer *server, const KgeLoadReport *report)
{
  kge_replication_restart_history (server);
}

static void
restore_checkpoint (KgeCall *call, const char *path)
{
  g_autoptr (GError) error = NULL;
  KgeFile file;

  if (call->server->is_replica)
    kge_reply_error (call, "READONLY A replica cannot go back to a checkpoint.");
  else if (!kge_file_open (&file, call->server->persistence->disk, path, KGE_FILE_READ, &error))
    kge_reply_error (call, "ERR %s", error->message);
  else
    await (call, kge_install_queue (call->server, &file, rolled_back), NULL);
}

static void
delete_checkpoint (KgeCall *call, const char *path)
{
  const KgeDisk *disk = call->server->persistence->disk;
  g_autoptr (GError) error = NULL;

  if (kge_disk_check (disk->remove (disk, path), "remove", path, &error))
    kge_reply_ok (call);
  else
    kge_reply_error (call, "ERR %s", error->message);
}

void
kge_cmd_checkpoint (KgeCall *call)
{
  gboolean is_save = kge_argument_is (call, 2, "save");
  gboolean is_restore = kge_argument_is (call, 2, "restore");
  gboolean is_replace = is_save && call->argc == 5 && kge_argument_is (call, 4, "replace");
  g_autofree char *path = NULL;

  if (call->argc == 3 && kge_argument_is (call, 2, "list"))
    list_checkpoints (call);
  else if ((call->argc != 4 && !is_replace)
           || !(is_save || is_restore || kge_argument_is (call, 2, "delete")))
    kge_reply_syntax_error (call);
  else if ((path = kge_checkpoint_path (call->server, call->argv[3])) == NULL)
    kge_reply_error (call,
                     "ERR The name of a checkpoint must be text, and neither empty nor too long");
  else if (is_save)
    save_checkpoint (call, path);
  else if (!kge_disk_has (call->server->persistence->disk, path))
    kge_reply_error (call, "ERR There is no checkpoint of that name");
  else if (is_restore)
    restore_checkpoint (call, path);
  else
    delete_checkpoint (call, path);
}

const KgeCommand kge_persistence_commands[] = {
  { "bgrewriteaof", cmd_bgrewriteaof, 1, KGE_CMD_ADMIN | KGE_CMD_NO_SCRIPT, .syntax = "",
    .summary = "Starts compacting the append-only file." },
  { "bgsave", cmd_bgsave, -1, KGE_CMD_ADMIN | KGE_CMD_NO_SCRIPT, .syntax = "[SCHEDULE]",
    .summary = "Starts saving a snapshot." },
  { "lastsave", cmd_lastsave, 1, KGE_CMD_ANY_TIME | KGE_CMD_FAST, KGE_ACL_ADMIN | KGE_ACL_DANGEROUS,
    .syntax = "", .summary = "Returns when a snapshot was last saved." },
  { "save", cmd_save, 1, KGE_CMD_AWAITS_DISK, .syntax = "",
    .summary = "Saves a snapshot, and replies once it is on disk." },
  { 0 },
};
