/* Whether a script may run a command, and running it. */

#include "script/run.h"
#include "server/acl.h"
#include "server/cluster.h"
#include "server/dispatch.h"

/* These functions return FALSE having replied with the refusal. */

static gboolean
check_permission (KgeCall *call, KgeCommandSlot *slot)
{
  g_autofree char *denial = kge_acl_check (call, slot, TRUE);

  return denial == NULL || kge_reply_error (call, "ERR ACL failure in script: %s", denial);
}

static gboolean
check_write (const KgeRun *run, KgeCall *call)
{
  guint flags = call->command->flags;
  const char *refusal;

  if (!(flags & (KGE_CMD_WRITE | KGE_CMD_MAY_REPLICATE)))
    return TRUE;
  if (run->read_only || (run->flags & KGE_SCRIPT_NO_WRITES))
    return kge_reply_error (call, "ERR Write commands are not allowed from read-only scripts.");
  /* A script that has begun to write must be able to finish. */
  if (!(flags & KGE_CMD_WRITE) || run->wrote || (call->client->flags & KGE_CLIENT_REPLAY))
    return TRUE;
  if ((refusal = kge_write_refusal (call->server)) != NULL)
    return kge_reply_error (call, "%s", refusal);
  if (call->server->over_memory && (flags & KGE_CMD_DENY_OOM)
      && !(run->flags & KGE_SCRIPT_ALLOW_OOM))
    return kge_reply_error (call, KGE_OOM_ERROR);
  return TRUE;
}

static gboolean
check_slots (KgeRun *run, KgeCall *call)
{
  int slot = KGE_NO_SLOT;

  if (!call->server->config->cluster_enabled || (call->client->flags & KGE_CLIENT_REPLAY))
    return TRUE;
  if (!kge_keys_share_slot (call->command, call->argc, call->argv, &slot))
    return kge_reply_error (call,
                            "ERR Script attempted to access a non local key in a cluster node");
  if (slot == KGE_NO_SLOT || (run->flags & (KGE_SCRIPT_UNDECLARED | KGE_SCRIPT_ALLOW_CROSS_SLOT)))
    return TRUE;
  if (run->slot == KGE_NO_SLOT)
    run->slot = slot;
  return run->slot == slot
         || kge_reply_error (
             call, "ERR Script attempted to access keys that do not hash to the same slot");
}

/* No limit can stop a script halfway, but the machine's own must. */
static gboolean
check_room (KgeCall *call)
{
  const char *refusal = kge_size_refusal (call);

  return refusal == NULL || kge_reply_error (call, "%s", refusal);
}

static gboolean
admit (KgeRun *run, KgeCall *call, KgeCommandSlot *slot)
{
  const KgeServer *server = call->server;

  if (!kge_command_takes (call->command, call->argc))
    return kge_reply_error (call, "ERR Wrong number of args calling Redis command from script");
  if (call->command->flags & KGE_CMD_NO_SCRIPT)
    return kge_reply_error (call, "ERR This Redis command is not allowed from script");
  if (server->is_stale && !server->config->replica_serve_stale_data
      && !(call->command->flags & KGE_CMD_STALE) && !(call->client->flags & KGE_CLIENT_REPLAY))
    return kge_reply_error (call, "ERR Can not execute the command on a stale replica");
  return check_permission (call, slot) && check_write (run, call) && check_slots (run, call)
         && check_room (call);
}

static void
dispatch_withholding (KgeCall *call, KgeCommandSlot *slot, KgeEffectTargets withheld)
{
  KgeFeed *aof = &call->server->aof_feed;
  KgeFeed *replicas = &call->server->replica_feed;
  gboolean aof_paused = aof->active && (withheld & KGE_SEND_TO_AOF);
  gboolean replicas_paused = replicas->active && (withheld & KGE_SEND_TO_REPLICAS);

  aof->active ^= aof_paused;
  replicas->active ^= replicas_paused;
  kge_dispatch_nested (call, slot);
  aof->active |= aof_paused;
  replicas->active |= replicas_paused;
}

void
kge_run_command (KgeRun *run, int argc, const KgeSlice *argv)
{
  KgeServer *server = run->call->server;
  KgeCommandSlot *slot = kge_registry_find (server->registry, argc, argv);
  KgeCall call;

  kge_buffer_reset (&server->scripting->client->output, G_MAXSIZE);
  kge_call_init (&call, server->scripting->client, argc, argv);
  if (slot == NULL)
    {
      kge_reply_error (&call, "ERR Unknown Redis command called from script");
      return;
    }
  call.command = slot->command;
  if (!admit (run, &call, slot))
    {
      slot->rejected_calls++;
      return;
    }
  run->wrote |= (slot->command->flags & KGE_CMD_WRITE) != 0;
  if (G_UNLIKELY (run->withheld != 0))
    dispatch_withholding (&call, slot, run->withheld);
  else
    kge_dispatch_nested (&call, slot);
  if (!(slot->command->flags & (KGE_CMD_FAST | KGE_CMD_BRIEF)))
    kge_vm_watch_soon (run->vm);
}
