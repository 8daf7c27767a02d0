#include "server/dispatch.h"

#include "server/admission.h"
#include "server/blocking.h"
#include "server/diagnostics.h"
#include "server/monitor.h"
#include "server/tracking.h"
#include "server/transaction.h"

#include <uv.h>

/* Reading the clock twice costs as much as a GET, so a command that must be quick is timed only
 * once in this many calls: unless it is long, or someone has asked about very short delays. */
#define TIMING_PERIOD 64
#define QUICK_COMMAND_LENGTH 4096
#define QUICK_MICROSECONDS 1000

#define CLOCK_LAG_NANOSECONDS 1000000
#define UNHEARD_CAPACITY 4096

gboolean
kge_call_is_propagating (const KgeCall *call)
{
  return call->server->aof_feed.active || call->server->replica_feed.active;
}

void
kge_call_propagate (KgeCall *call, int argc, const KgeSlice *argv)
{
  call->propagated = TRUE;
  if (kge_call_is_propagating (call))
    kge_feeds_append (call->server, call->client->db->number, argc, argv, KGE_SLICE (NULL, 0));
}

static inline gboolean
wants_timing (const KgeCall *call, const KgeCommandSlot *slot)
{
  return !(slot->command->flags & (KGE_CMD_FAST | KGE_CMD_BRIEF))
         || slot->calls % TIMING_PERIOD == 0 || call->raw.length > QUICK_COMMAND_LENGTH
         || (guint64) call->server->config->slowlog_log_slower_than < QUICK_MICROSECONDS;
}

/* Stored data must replay whatever `rename-command` says by then, here or on another server. */
G_GNUC_NO_INLINE static void
propagate_under_own_name (KgeCall *call, const KgeCommandSlot *slot, int db)
{
  g_autofree KgeSlice *argv = g_memdup2 (call->argv, call->argc * sizeof *argv);

  argv[0] = kge_slice_of ((slot->container != NULL ? slot->container : slot)->command->name);
  kge_feeds_append (call->server, db, call->argc, argv, KGE_SLICE (NULL, 0));
}

static inline void
propagate (KgeCall *call, const KgeCommandSlot *slot)
{
  int db = call->client->db->number;

  if (G_UNLIKELY (call->server->config->renames->len > 0))
    propagate_under_own_name (call, slot, db);
  else
    kge_feeds_append (call->server, db, call->argc, call->argv, call->raw);
}

/* A script shows before the commands that it runs; all else shows once it has run. */
static gboolean
shows_first (const KgeCommand *command)
{
  return command->acl & KGE_ACL_SCRIPTING && command->flags & KGE_CMD_NO_MANDATORY_KEYS;
}

/* The commands behind a slow one in a pipeline must not count their TTLs from before it. */
G_GNUC_NO_INLINE static void
end_timing (KgeCall *call, KgeCommandSlot *slot, guint64 started)
{
  KgeServer *server = call->server;
  guint64 ended = uv_hrtime ();

  kge_diagnostics_record (call, slot, ended - started);
  if (server->running != NULL || ended - server->caught_up_at < CLOCK_LAG_NANOSECONDS)
    return;
  server->caught_up_at = ended;
  kge_server_read_clock (server);
}

__attribute__ ((always_inline)) static inline void
execute (KgeCall *call, KgeCommandSlot *slot)
{
  KgeServer *server = call->server;
  const KgeCommand *command = slot->command;
  gboolean is_monitored = server->monitors->len > 0 && call->client->block == NULL;
  guint64 started = wants_timing (call, slot) ? uv_hrtime () : 0;
  const KgeCall *outer = server->running;
  guint64 changes = server->changes;

  if (G_UNLIKELY (is_monitored) && shows_first (command))
    kge_monitors_show (call);
  server->running = call;
  command->run (call);
  server->running = outer;

  if (server->changes != changes && kge_call_is_propagating (call) && !call->propagated
      && command->flags & KGE_CMD_WRITE)
    propagate (call, slot);
  if (G_UNLIKELY (is_monitored) && !shows_first (command))
    kge_monitors_show (call);
  if (G_UNLIKELY (server->tracker_count > 0))
    kge_tracking_remember (call);

  /* A command that waits is counted when it ends. */
  if (G_UNLIKELY (call->client->flags & KGE_CLIENT_BLOCKED))
    return;
  if (started != 0)
    end_timing (call, slot, started);
  slot->calls++;
  slot->failed_calls += call->failed;
  server->stats.commands++;
}

void
kge_dispatch_nested (KgeCall *call, KgeCommandSlot *slot)
{
  call->command = slot->command;
  execute (call, slot);
}

void
kge_dispatch_end_unit (KgeServer *server)
{
  if (server->aof_feed.unit_commands + server->replica_feed.unit_commands > 0)
    kge_feeds_end_unit (server);
  if (G_UNLIKELY (server->unit_has_sequel))
    {
      server->unit_has_sequel = FALSE;
      kge_blocking_serve (server);
    }
}

G_GNUC_NO_INLINE static void
finish_unusual_command (KgeCall *call)
{
  KgeClient *client = call->client;

  kge_buffer_reset (&client->unheard, UNHEARD_CAPACITY);
  if (!(client->flags & KGE_CLIENT_BLOCKED))
    client->flags &= ~KGE_CLIENT_SKIP_REPLY;
  if (client->flags & KGE_CLIENT_SKIP_NEXT_REPLY)
    client->flags ^= KGE_CLIENT_SKIP_NEXT_REPLY | KGE_CLIENT_SKIP_REPLY;
  kge_buffer_append (&client->output, kge_buffer_slice (&client->pushes));
  client->output.failed |= client->pushes.failed;
  kge_buffer_clear (&client->pushes);
  kge_tracking_end_command (call);
}

/* Returns FALSE if the command must wait for a pause to end. */
G_GNUC_NO_INLINE static gboolean
admit_and_run (KgeCall *call, KgeCommandSlot *slot)
{
  KgeClient *client = call->client;
  KgeVerdict verdict;

  if (slot == NULL && client->flags & KGE_CLIENT_REPLAY)
    slot = kge_registry_find_original (call->server->registry, call->argc, call->argv);
  call->command = slot != NULL ? slot->command : NULL;
  verdict = kge_admit (call, slot);
  if (verdict == KGE_POSTPONED)
    client->flags |= KGE_CLIENT_PAUSED;
  if (verdict != KGE_ADMITTED)
    return verdict == KGE_REFUSED;

  if (client->transaction != NULL && !(call->command->flags & KGE_CMD_NOT_QUEUED))
    kge_transaction_queue (call, slot);
  else
    kge_dispatch_nested (call, slot);
  return TRUE;
}

static inline gboolean
needs_no_admission (const KgeCall *call, const KgeCommandSlot *slot)
{
  return slot != NULL && kge_command_takes (slot->command, call->argc)
         && kge_admission_is_open (call->client) && call->raw.length < KGE_SHORT_COMMAND
         && (!(slot->command->flags & KGE_CMD_DENY_OOM) || kge_heap_takes_data (call->heap));
}

gboolean
kge_dispatch (KgeCall *call, KgeCommandSlot *slot)
{
  KgeServer *server = call->server;
  KgeClient *client = call->client;
  KgeClient *outer = server->current; /* Whose script overruns, if anyone's does. */
  gboolean ran = TRUE;

  server->current = client;
  client->last_command = slot;
  if (G_LIKELY (needs_no_admission (call, slot)))
    {
      call->command = slot->command;
      execute (call, slot);
    }
  else
    ran = admit_and_run (call, slot);
  server->current = outer;

  if (G_UNLIKELY (client->flags
                      & (KGE_CLIENT_MUTE | KGE_CLIENT_SKIP_REPLY | KGE_CLIENT_SKIP_NEXT_REPLY)
                  || client->pushes.length > 0 || client->tracker != NULL)
      && ran)
    finish_unusual_command (call);
  if (G_LIKELY (outer == NULL))
    kge_dispatch_end_unit (server);
  return ran;
}
