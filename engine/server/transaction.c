#include "server/transaction.h"

#include "commands/arguments.h"
#include "commands/families.h"
#include "keyspace/watch.h"
#include "protocol/reply.h"
#include "server/acl.h"
#include "server/admission.h"
#include "server/cluster.h"
#include "server/dispatch.h"

#define USUAL_WORDS 32

/* EXEC is judged as having any of these that a queued command has... */
#define SPREADING_FLAGS (KGE_CMD_WRITE | KGE_CMD_DENY_OOM | KGE_CMD_MAY_REPLICATE)

/* ...and as lacking any of these that one lacks. */
#define SHARED_FLAGS KGE_CMD_ANY_TIME

struct KgeTransaction
{
  KgeBuffer commands; /* Each is its slot's address, and then its words in RESP. */
  gsize count;
  int most_words;
  guint flags;
  int slot;
  gboolean is_doomed;
  gboolean crosses_slots;
};

static void cmd_exec (KgeCall *call);

static void
free_transaction (KgeTransaction *transaction)
{
  kge_buffer_clear (&transaction->commands);
  g_free (transaction);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgeTransaction, free_transaction)

void
kge_transaction_discard (KgeClient *client)
{
  g_clear_pointer (&client->transaction, free_transaction);
  kge_watch_clear (client);
}

gssize
kge_transaction_length (const KgeClient *client)
{
  return client->transaction != NULL ? (gssize) client->transaction->count : -1;
}

gsize
kge_transaction_memory (const KgeClient *client)
{
  return client->transaction != NULL ? client->transaction->commands.capacity : 0;
}

void
kge_transaction_refuse (KgeCall *call, const char *error)
{
  if (call->command != NULL && call->command->run == cmd_exec)
    {
      kge_transaction_discard (call->client);
      kge_reply_error (call, "EXECABORT Transaction discarded because of: %s",
                       g_str_has_prefix (error, "ERR ") ? error + 4 : error);
      return;
    }
  if (call->client->transaction != NULL)
    call->client->transaction->is_doomed = TRUE;
  kge_reply_error (call, "%s", error);
}

void
kge_transaction_queue (KgeCall *call, KgeCommandSlot *slot)
{
  KgeTransaction *transaction = call->client->transaction;
  guint flags = kge_call_flags (call);

  kge_buffer_append (&transaction->commands, KGE_SLICE (&slot, sizeof slot));
  if (call->raw.length > 0)
    kge_buffer_append (&transaction->commands, call->raw);
  else
    kge_resp_command (&transaction->commands, call->argc, call->argv);
  if (transaction->commands.failed)
    {
      kge_transaction_refuse (
          call,
          "OOM the transaction is larger than client-query-buffer-limit, or than the memory that is left");
      return;
    }

  transaction->count++;
  transaction->most_words = MAX (transaction->most_words, call->argc);
  transaction->flags = (transaction->flags | (flags & SPREADING_FLAGS)) & (flags | ~SHARED_FLAGS);
  if (call->server->config->cluster_enabled && !(call->client->flags & KGE_CLIENT_REPLAY)
      && !kge_keys_share_slot (call->command, call->argc, call->argv, &transaction->slot))
    transaction->crosses_slots = TRUE;
  kge_reply_raw (call, KGE_LITERAL ("+QUEUED\r\n"));
}

static void
cmd_multi (KgeCall *call)
{
  KgeClient *client = call->client;

  if (client->transaction != NULL)
    {
      kge_reply_error (call, "ERR MULTI calls can not be nested");
      return;
    }
  client->transaction = g_new (KgeTransaction, 1);
  *client->transaction = (KgeTransaction){ .flags = SHARED_FLAGS, .slot = KGE_NO_SLOT };
  if (!(client->flags & KGE_CLIENT_REPLAY))
    client->transaction->commands =
        (KgeBuffer){ .limit = call->server->config->client_query_buffer_limit, .heap = call->heap };
  kge_reply_ok (call);
}

static void
run_queued (KgeCommandSlot *slot, const KgeRequest *request, const char *raw, void *user_data)
{
  KgeCall *exec = user_data;
  g_autofree char *denial = NULL;
  KgeCall call;

  kge_call_init (&call, exec->client, request->argc, request->argv);
  call.output = exec->output;
  call.command = slot->command;
  call.raw = KGE_SLICE (raw, request->length);
  if ((denial = kge_acl_check (&call, slot, TRUE)) != NULL)
    kge_reply_error (
        &call, "NOPERM The user's permissions changed after the command was queued: %s", denial);
  else
    kge_dispatch_nested (&call, slot);
}

void
kge_transaction_foreach (const KgeTransaction *transaction, KgeQueuedFunc visit, void *user_data)
{
  const KgeRequestLimits limits = { G_MAXINT, G_MAXSSIZE };
  const char *at = transaction->commands.data;
  g_autofree KgeSlice *many_words =
      transaction->most_words > USUAL_WORDS ? g_new (KgeSlice, transaction->most_words) : NULL;
  KgeSlice words[USUAL_WORDS];
  KgeRequest request = { many_words != NULL ? many_words : words, transaction->most_words };

  for (gsize i = 0; i < transaction->count; i++, at += request.length)
    {
      const char *end = transaction->commands.data + transaction->commands.length;
      KgeProgress progress = { 0 };
      KgeCommandSlot *slot;

      memcpy (&slot, at, sizeof slot);
      at += sizeof slot;
      kge_request_parse (&request, KGE_SLICE (at, end - at), &limits, &progress);
      visit (slot, &request, at, user_data);
    }
}

static void
run_transaction (KgeCall *call, const KgeTransaction *transaction)
{
  kge_reply_array (call, transaction->count);
  call->client->flags |= KGE_CLIENT_NO_WAITING;
  kge_transaction_foreach (transaction, run_queued, call);
  call->client->flags &= ~KGE_CLIENT_NO_WAITING;
}

static void
cmd_exec (KgeCall *call)
{
  g_autoptr (KgeTransaction) transaction = g_steal_pointer (&call->client->transaction);
  gboolean holds;

  if (transaction == NULL)
    {
      kge_reply_error (call, "ERR EXEC without MULTI");
      return;
    }
  holds = kge_watch_holds (call->client);
  kge_watch_clear (call->client);

  if (transaction->is_doomed)
    kge_reply_error (call, "EXECABORT Transaction discarded because of previous errors.");
  else if (transaction->crosses_slots)
    kge_reply_error (call, KGE_CROSS_SLOT_ERROR);
  else if (!holds)
    kge_reply_null_array (call);
  else if (transaction->commands.length < KGE_SHORT_COMMAND
           || kge_call_claim_room (call, transaction->commands.length * 3))
    run_transaction (call, transaction);
}

static guint
exec_flags (KgeCall *call)
{
  const KgeTransaction *transaction = call->client->transaction;

  return transaction != NULL ? (call->command->flags & ~SHARED_FLAGS) | transaction->flags
                             : call->command->flags;
}

static void
cmd_discard (KgeCall *call)
{
  if (call->client->transaction == NULL)
    {
      kge_reply_error (call, "ERR DISCARD without MULTI");
      return;
    }
  kge_transaction_discard (call->client);
  kge_reply_ok (call);
}

static void
cmd_watch (KgeCall *call)
{
  if (call->client->transaction != NULL)
    {
      kge_reply_error (call, "ERR WATCH inside MULTI is not allowed");
      return;
    }
  if (!kge_arguments_can_be_kept (call))
    return;
  for (int i = 1; i < call->argc; i++)
    kge_watch_add (call->client, call->argv[i]);
  kge_reply_ok (call);
}

static void
cmd_unwatch (KgeCall *call)
{
  kge_watch_clear (call->client);
  kge_reply_ok (call);
}

#define CONTROL (KGE_CMD_NO_SCRIPT | KGE_CMD_ANY_TIME | KGE_CMD_FAST | KGE_CMD_ALLOW_BUSY)

/* clang-format off */
const KgeCommand kge_transaction_commands[] = {
  { "multi", cmd_multi, 1, CONTROL | KGE_CMD_NOT_QUEUED, KGE_ACL_TRANSACTION,
    .syntax = "", .summary = "Begins queueing commands, to run them as one step." },
  { "exec", cmd_exec, 1,
    KGE_CMD_NO_SCRIPT | KGE_CMD_ANY_TIME | KGE_CMD_SKIP_SLOWLOG | KGE_CMD_NOT_QUEUED,
    KGE_ACL_TRANSACTION, .refine_flags = exec_flags,
    .syntax = "", .summary = "Runs the queued commands, unless a watched key has changed." },
  { "discard", cmd_discard, 1, CONTROL | KGE_CMD_NOT_QUEUED, KGE_ACL_TRANSACTION,
    .syntax = "", .summary = "Throws the queued commands away." },
  { "watch", cmd_watch, -2, CONTROL | KGE_CMD_NOT_QUEUED, KGE_ACL_TRANSACTION,
    { KGE_KEYS (1, -1, 1, KGE_PEEKS) },
    .syntax = "key [key ...]", .summary = "Makes the next EXEC fail if one of the keys changes." },
  { "unwatch", cmd_unwatch, 1, CONTROL, KGE_ACL_TRANSACTION,
    .syntax = "", .summary = "Stops watching all keys." },
  { 0 }
};
/* clang-format on */
