/* The commands that only Keyglass has. */

#include "commands/arguments.h"
#include "commands/families.h"
#include "commands/persistence.h"
#include "keyspace/fast-forward.h"
#include "server/fault.h"
#include "server/history.h"

#define DEFAULT_HISTORY_COUNT 100
#define LONGEST_FAULT_MS (24 * 3600 * 1000)

static void
cmd_fastforward (KgeCall *call)
{
  gint64 milliseconds;

  if (kge_argument_count (call, 2, &milliseconds))
    kge_reply_integer (call, kge_fast_forward (call, milliseconds));
}

static void
reply_label (KgeCall *call, const char *name, const char *text)
{
  kge_reply_text_field (call, name, text != NULL ? text : "");
}

static void
reply_change (KgeCall *call, const KgeChange *change)
{
  const KgeAuthor *author = change->author != NULL ? change->author : &(KgeAuthor){ 0 };

  kge_reply_map (call, 9);
  kge_reply_integer_field (call, "time", change->time);
  reply_label (call, "event", change->event);
  reply_label (call, "command", change->command);
  kge_reply_integer_field (call, "script", change->is_in_script);
  kge_reply_integer_field (call, "client-id", author->id);
  reply_label (call, "address", author->address);
  reply_label (call, "name", author->name);
  reply_label (call, "user", author->user);
  reply_label (call, "library", author->library);
}

static void
cmd_history (KgeCall *call)
{
  g_autoptr (GPtrArray) changes = NULL;
  gint64 count = DEFAULT_HISTORY_COUNT;

  if (call->argc != 3 && (call->argc != 5 || !kge_argument_is (call, 3, "count")))
    kge_reply_syntax_error (call);
  else if (call->server->history == NULL)
    kge_reply_error (call,
                     "ERR no history is kept: set key-history to the number of changes to keep");
  if (call->failed || (call->argc == 5 && !kge_argument_count (call, 4, &count)))
    return;
  changes = kge_changes_of (call->server, call->client->db, call->argv[2]);
  kge_reply_array (call, count = MIN (count, changes->len));
  for (guint i = 1; i <= count; i++)
    reply_change (call, changes->pdata[changes->len - i]);
}

static void
describe_fault (KgeCall *call)
{
  g_auto (GStrv) names = g_strsplit (KGE_FAULT_NAMES, " ", 0);
  KgeFault fault = call->server->fault != NULL ? *call->server->fault : (KgeFault){ 0 };

  kge_reply_array (call, 3);
  kge_reply_text (call, names[fault.kind]);
  kge_reply_integer (call, MAX (fault.ends_at - call->server->now, 0));
  kge_reply_integer (call, fault.delay);
}

static void
cmd_fault (KgeCall *call)
{
  int kind = call->argc > 2 ? kge_choice_index (KGE_FAULT_NAMES, call->argv[2]) : -1;
  KgeFault fault = { kind, .owner = call->client->id };

  if (call->argc == 2)
    describe_fault (call);
  else if (kind < 0 || call->argc != 3 + (kind != KGE_FAULT_OFF) + (kind == KGE_FAULT_LATENCY))
    kge_reply_syntax_error (call);
  else if ((call->argc < 4
            || kge_argument_range (call, 3, 1, LONGEST_FAULT_MS, NULL, &fault.ends_at))
           && (call->argc < 5
               || kge_argument_range (call, 4, 1, LONGEST_FAULT_MS, NULL, &fault.delay)))
    {
      fault.ends_at += call->server->now;
      kge_fault_set (call->server, kind != KGE_FAULT_OFF ? &fault : NULL);
      kge_reply_ok (call);
    }
}

/* clang-format off */
static const KgeCommand subcommands[] = {
  { "checkpoint", kge_cmd_checkpoint, -3, KGE_CMD_AWAITS_DISK,
    .syntax = "LIST|SAVE name [REPLACE]|RESTORE name|DELETE name",
    .summary = "Keeps named states of the data, and goes back to one." },
  { "export", kge_cmd_export, 3, KGE_CMD_AWAITS_DISK, .syntax = "PORTABLE|REDIS|VALKEY",
    .summary = "Writes the data to a new RDB file, and returns its path." },
  { "fastforward", cmd_fastforward, 3, KGE_CMD_WRITE | KGE_CMD_ADMIN | KGE_CMD_NO_SCRIPT,
    .syntax = "milliseconds",
    .summary = "Shortens every time to live, and counts the keys that expire." },
  { "fault", cmd_fault, -2, KGE_CMD_OPERATOR,
    .syntax = "[LATENCY for-ms delay-ms|FREEZE for-ms|DROP for-ms|READONLY for-ms|OFF]",
    .summary = "Puts on an outage for other clients, or describes the present one." },
  { "history", cmd_history, -3, KGE_CMD_OPERATOR, 0, { KGE_KEY (2, KGE_PEEKS) },
    .syntax = "key [COUNT count]", .summary = "Lists who changed a key and when, newest first." },
  { 0 }
};

const KgeCommand kge_keyglass_commands[] = {
  { "keyglass", NULL, -2, .subcommands = subcommands, .syntax = "subcommand [argument ...]",
    .summary = "Checkpoints, exports and aids to testing, which only Keyglass has." },
  { 0 }
};
/* clang-format on */
