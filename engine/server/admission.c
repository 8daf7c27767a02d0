/* The checks come in Redis's order, since clients act on which error they get. */

#include "server/admission.h"

#include "keyspace/eviction.h"
#include "persist/snapshot.h"
#include "protocol/reply.h"
#include "replication/replication.h"
#include "server/acl.h"
#include "server/blocking.h"
#include "server/cluster.h"
#include "server/dispatch.h"
#include "server/fault.h"
#include "server/transaction.h"

#define QUOTED_ARGUMENTS_LENGTH 128
#define ROOM_PER_ARGUMENT 32

#define CEILING_ERROR                                                                              \
  "OOM the data has reached memory-ceiling-percent of this machine's memory; delete keys, or set " \
  "maxmemory to have them evicted"

static char *
describe_unknown (const KgeCall *call)
{
  g_autoptr (GString) arguments = g_string_new (NULL);

  if (kge_registry_find (call->server->registry, 1, call->argv) != NULL)
    {
      g_autofree char *container = g_ascii_strup (call->argv[0].data, call->argv[0].length);

      return g_strdup_printf ("ERR unknown subcommand '%.*s'. Try %s HELP.",
                              KGE_PRINT (call->argv[1]), container);
    }
  for (int i = 1; i < call->argc && arguments->len < QUOTED_ARGUMENTS_LENGTH; i++)
    g_string_append_printf (
        arguments, "'%.*s' ",
        (int) MIN (call->argv[i].length, QUOTED_ARGUMENTS_LENGTH - arguments->len),
        call->argv[i].data);
  return g_strdup_printf ("ERR unknown command '%.*s', with args beginning with: %s",
                          KGE_PRINT (call->argv[0]), arguments->str);
}

/* A web page can make a browser post to a loopback port, with commands in the body. */
static gboolean
speaks_http (const KgeCall *call)
{
  return kge_slice_is (call->argv[0], "post") || kge_slice_is (call->argv[0], "host:");
}

static void
note_key_length (int index, KgeKeyUse use, void *user_data)
{
  KgeCall *call = user_data;

  call->failed |= call->argv[index].length > KGE_MAX_KEY_LENGTH;
}

const char *
kge_size_refusal (const KgeCall *call)
{
  KgeCall probe = { call->argv, call->argc };
  gsize size = 0;

  for (int i = 0; i < call->argc; i++)
    size += call->argv[i].length + ROOM_PER_ARGUMENT;
  if (size > KGE_MAX_KEY_LENGTH && call->command->flags & KGE_CMD_WRITE)
    kge_command_find_keys (call->command, call->argc, call->argv, note_key_length, &probe);
  if (probe.failed)
    return "ERR key is too long: the limit is 512 MiB less one byte";

  /* Any handler may copy its arguments. Short commands that add no data must go on working. */
  if ((call->command->flags & KGE_CMD_DENY_OOM || size >= KGE_SHORT_COMMAND)
      && !kge_heap_has_room (call->heap, size * 2))
    return KGE_NO_MEMORY_ERROR;
  return NULL;
}

const char *
kge_write_refusal (KgeServer *server)
{
  if (server->disk_error != NULL)
    return server->disk_error;
  if (server->write_error != NULL)
    return server->write_error;
  if ((server->is_replica && server->config->replica_read_only)
      || (server->fault != NULL && kge_fault_refuses_writes (server)))
    return "READONLY You can't write against a read only replica.";
  return NULL;
}

static char *
check_client (KgeCall *call, KgeCommandSlot *slot)
{
  KgeClient *client = call->client;
  guint flags = slot->command->flags;
  g_autofree char *denial = NULL;

  if (client->flags & KGE_CLIENT_NEEDS_AUTH && !(flags & KGE_CMD_NO_AUTH))
    return g_strdup ("NOAUTH Authentication required.");
  if (client->transaction != NULL && flags & KGE_CMD_NO_MULTI)
    return g_strdup ("ERR Command not allowed inside a transaction");
  if ((denial = kge_acl_check (call, slot, TRUE)) != NULL)
    return g_strconcat ("NOPERM ", denial, NULL);
  return NULL;
}

static const char *
check_slots (KgeCall *call)
{
  int slot = KGE_NO_SLOT;

  if (call->server->config->cluster_enabled
      && !kge_keys_share_slot (call->command, call->argc, call->argv, &slot))
    return KGE_CROSS_SLOT_ERROR;
  return NULL;
}

static const char *
check_resources (KgeCall *call, guint flags)
{
  KgeServer *server = call->server;
  const char *refusal;

  /* Evicting beside a running script would change the data under it. */
  if (server->config->maxmemory > 0 && server->busy_error == NULL)
    {
      KgeClient *current = g_steal_pointer (&server->current);

      if (kge_heap_used (server->heap) > (gsize) server->config->maxmemory)
        kge_eviction_run (server);
      else
        server->over_memory = FALSE;
      server->current = current;
      if (server->over_memory && flags & KGE_CMD_DENY_OOM)
        return KGE_OOM_ERROR;
    }
  if (flags & KGE_CMD_WRITE && (refusal = kge_write_refusal (server)) != NULL)
    return refusal;
  if (flags & KGE_CMD_DENY_OOM && !kge_heap_takes_data (server->heap))
    return kge_heap_has_room (server->heap, 0) ? CEILING_ERROR : KGE_NO_MEMORY_ERROR;
  return kge_size_refusal (call);
}

static char *
check_state (KgeCall *call, KgeCommandSlot *slot, guint flags)
{
  KgeServer *server = call->server;
  const char *refusal = check_slots (call);

  if (refusal != NULL || (refusal = check_resources (call, flags)) != NULL)
    return g_strdup (refusal);
  if (call->client->flags & KGE_CLIENT_SUBSCRIBED && call->protocol == 2
      && !(flags & KGE_CMD_SUBSCRIBED))
    return g_strdup_printf ("ERR Can't execute '%s': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING "
                            "/ QUIT / RESET are allowed in this context",
                            slot->full_name);
  if (server->is_stale && !server->config->replica_serve_stale_data && !(flags & KGE_CMD_STALE))
    return g_strdup ("MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to "
                     "'no'.");
  if (server->loading && !(flags & KGE_CMD_LOADING))
    return g_strdup ("LOADING Redis is loading the dataset in memory");
  if (server->busy_error != NULL && !(flags & KGE_CMD_ALLOW_BUSY))
    return g_strdup (server->busy_error);
  if (call->client->flags & (KGE_CLIENT_REPLICA | KGE_CLIENT_MONITOR)
      && flags & (KGE_CMD_WRITE | KGE_CMD_READONLY | KGE_CMD_MAY_REPLICATE))
    return g_strdup ("ERR Replica can't interact with the keyspace");
  return NULL;
}

static gboolean
is_held_by_pause (const KgeCall *call, guint flags)
{
  return call->server->paused_until > 0 && !(call->client->flags & KGE_CLIENT_REPLICA)
         && (call->server->pause_all || flags & (KGE_CMD_WRITE | KGE_CMD_MAY_REPLICATE));
}

typedef struct
{
  KgeCall *call;
  const KgeSlice *argv;
  gboolean is_held;
} Holdup;

static void
check_key (int index, KgeKeyUse use, void *user_data)
{
  Holdup *holdup = user_data;
  KgeStore *store = holdup->call->client->db->store;
  KgeSlice name = holdup->argv[index];
  const KgeEntry *entry;

  if (holdup->is_held || use & (KGE_USE_RO | KGE_USE_NOT_KEY))
    return;
  entry = kge_table_find (&store->table, kge_table_hash (&store->table, name), name, kge_entry_key);
  holdup->is_held = entry != NULL && kge_snapshot_asks_wait (holdup->call->server, store, entry);
}

static void
check_keys (KgeCommandSlot *slot, const KgeRequest *request, const char *raw, void *user_data)
{
  Holdup *holdup = user_data;

  holdup->argv = request->argv;
  kge_command_find_keys (slot->command, request->argc, request->argv, check_key, holdup);
}

/* Only this client waits while a huge key that it would change is saved. A key that is missed here
 * is saved all the same, by the barrier. */
static gboolean
is_held_by_snapshot (KgeCall *call, guint flags)
{
  Holdup holdup = { call, call->argv };

  if (call->server->save_entry == NULL || !(flags & (KGE_CMD_WRITE | KGE_CMD_MAY_REPLICATE)))
    return FALSE;
  if (call->client->transaction == NULL)
    kge_command_find_keys (call->command, call->argc, call->argv, check_key, &holdup);
  else if (call->command->flags & KGE_CMD_NOT_QUEUED)
    kge_transaction_foreach (call->client->transaction, check_keys, &holdup);
  return holdup.is_held;
}

/* Queueing displaces nothing, so a transaction waits only at its EXEC. */
static gboolean
is_held_by_eviction (const KgeCall *call, guint flags)
{
  return call->server->config->maxmemory > 0 && flags & (KGE_CMD_WRITE | KGE_CMD_MAY_REPLICATE)
         && (call->client->transaction == NULL || call->command->flags & KGE_CMD_NOT_QUEUED)
         && kge_eviction_holds (call);
}

/* What is replayed has already happened, so it cannot be refused. But a primary may have more
 * memory than this process, and is then no longer followed. */
static KgeVerdict
admit_replayed (KgeCall *call)
{
  if (!(call->client->flags & KGE_CLIENT_PRIMARY) || !(call->command->flags & KGE_CMD_DENY_OOM)
      || (kge_heap_takes_data (call->heap) && kge_size_refusal (call) == NULL))
    return KGE_ADMITTED;
  kge_replication_defer (call->server);
  return KGE_REFUSED;
}

KgeVerdict
kge_admit (KgeCall *call, KgeCommandSlot *slot)
{
  KgeClient *client = call->client;
  g_autofree char *refusal = NULL;
  guint flags = 0;

  if (slot == NULL && speaks_http (call))
    {
      kge_log (call->server, KGE_LOG_VERBOSE, "Dropped %s, which speaks HTTP", client->address);
      kge_client_drop_output (client);
      kge_client_close (client);
      return KGE_REFUSED;
    }
  if (slot == NULL)
    refusal = describe_unknown (call);
  else if (!kge_command_takes (slot->command, call->argc))
    refusal = g_strdup_printf ("ERR wrong number of arguments for '%s' command", slot->full_name);
  else if (client->flags & KGE_CLIENT_REPLAY)
    return admit_replayed (call);
  else if ((refusal = check_client (call, slot)) == NULL)
    refusal = check_state (call, slot, flags = kge_call_flags (call));

  if (refusal == NULL && is_held_by_pause (call, flags))
    return KGE_POSTPONED;
  if (refusal == NULL)
    {
      KgeVerdict verdict = call->server->fault != NULL ? kge_fault_judge (call) : KGE_ADMITTED;

      if (verdict != KGE_ADMITTED)
        return verdict;
      return is_held_by_snapshot (call, flags) || is_held_by_eviction (call, flags) ? KGE_POSTPONED
                                                                                    : KGE_ADMITTED;
    }
  if (slot != NULL)
    slot->rejected_calls++;
  kge_transaction_refuse (call, refusal);
  return KGE_REFUSED;
}

void
kge_admission_pause (KgeServer *server, gint64 deadline, gboolean all)
{
  /* A second pause can lengthen and tighten the first, but not loosen it. */
  server->pause_all = deadline > 0 && (server->pause_all || all);
  server->paused_until = deadline > 0 ? MAX (server->paused_until, deadline) : 0;
  kge_server_wake_at (server, server->paused_until);
  for (GList *node = server->clients.head; node != NULL && deadline == 0; node = node->next)
    kge_client_unpause (node->data);

  /* A waiter that was woken during the pause was held too. */
  for (int i = 0; i < server->config->databases && deadline == 0; i++)
    kge_blocking_db_changed (server, &server->dbs[i]);
}

gboolean
kge_admission_apply (KgeServer *server, GError **error)
{
  kge_heap_set_ceiling (server->heap, server->config->memory_ceiling_percent);
  return TRUE;
}

gint64
kge_admission_tick (KgeServer *server)
{
  if (server->paused_until > 0 && server->now >= server->paused_until)
    kge_admission_pause (server, 0, FALSE);
  kge_dispatch_end_unit (server);
  return server->paused_until > 0 ? server->paused_until : KGE_NEVER;
}
