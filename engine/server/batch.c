/* Runs a client's input in batches: parse several commands, and run them in order while the memory
 * of those ahead is brought into the cache, so that the waits overlap. */

#include "base/words.h"
#include "keyspace/prefetch.h"
#include "protocol/reply.h"
#include "server/dispatch.h"
#include "server/server.h"

#define BATCH_COMMANDS 64
#define BATCH_WORDS 1024

/* Enough for HELLO with AUTH and SETNAME. */
#define UNAUTHENTICATED_WORDS 10
#define UNAUTHENTICATED_WORD_LENGTH 16384

/* How many commands ahead of the running one each step of prefetching is taken. */
#define ENTRY_DISTANCE 20
#define VALUE_DISTANCE 11
#define CONTENTS_DISTANCE 7
#define MEMBER_DISTANCE 3

typedef struct
{
  const KgeSlice *argv;
  int argc;
  KgeCommandSlot *slot;
  const char *end; /* Of the command in the input. */
  KgeLookahead ahead;
} Parsed;

typedef struct
{
  Parsed commands[BATCH_COMMANDS];
  guint count;
  KgeSlice words[BATCH_WORDS];
  KgeSlice *owned_words; /* Of a lone command that is inline or very long. */
  gboolean is_inline;
} Batch;

static KgeRequestLimits
limits_of (const KgeClient *client)
{
  if (G_UNLIKELY (client->flags & KGE_CLIENT_NEEDS_AUTH))
    return (KgeRequestLimits){ UNAUTHENTICATED_WORDS, UNAUTHENTICATED_WORD_LENGTH, TRUE };
  if (G_UNLIKELY (client->flags & KGE_CLIENT_REPLAY))
    return (KgeRequestLimits){ G_MAXINT, G_MAXUINT32 };
  return (KgeRequestLimits){ G_MAXINT,
                             MIN (client->server->config->proto_max_bulk_len, G_MAXUINT32) };
}

static void
refuse_input (KgeClient *client, const char *reason)
{
  KgeCall call;

  kge_call_init (&call, client, 0, NULL);
  kge_reply_error (&call, "ERR Protocol error: %s", reason);
  client->flags |= KGE_CLIENT_CLOSE_AFTER_REPLY;
}

/* For a first command that is not plain RESP of a usual length. Returns whether it can run. */
G_GNUC_NO_INLINE static gboolean
parse_unusual (Batch *batch,
               KgeClient *client,
               KgeSlice input,
               KgeRequest *request,
               KgeRequestStatus status)
{
  KgeRequestLimits limits = limits_of (client);
  gsize count = 0;

  if (status == KGE_REQUEST_INVALID)
    refuse_input (client, request->error);
  else if (status == KGE_REQUEST_INLINE)
    {
      batch->is_inline = TRUE;
      batch->owned_words = kge_split_words (KGE_SLICE (input.data, request->length), &count);
      request->argc = count;
      if (batch->owned_words == NULL)
        refuse_input (client, "unbalanced quotes in request");
    }
  else if (status == KGE_REQUEST_NO_ROOM)
    {
      request->room = request->argc;
      request->argv = batch->owned_words = g_try_new (KgeSlice, request->room);
      if (request->argv == NULL)
        refuse_input (client, "no memory for so many arguments");
      else
        kge_request_parse (request, input, &limits, &client->progress);
    }
  request->argv = batch->owned_words;
  return batch->owned_words != NULL;
}

static inline void
add_command (Batch *batch, KgeClient *client, const KgeRequest *request, const char *end)
{
  Parsed *parsed = &batch->commands[batch->count++];
  const KgeCommand *command;

  parsed->argv = request->argv;
  parsed->argc = request->argc;
  parsed->end = end;
  parsed->ahead = (KgeLookahead){ 0 };
  if (G_UNLIKELY (parsed->argc == 0))
    return;
  parsed->slot = kge_registry_find (client->server->registry, parsed->argc, parsed->argv);
  command = parsed->slot != NULL ? parsed->slot->command : NULL;
  if (command == NULL || command->keys[0].first == 0 || command->keys[0].first >= parsed->argc)
    return;
  if (command->member > 0 && command->member < parsed->argc)
    parsed->ahead.member = &parsed->argv[command->member];
  kge_prefetch_slots (&parsed->ahead, &client->db->store->table,
                      parsed->argv[command->keys[0].first]);
}

static void
parse_batch (Batch *batch, KgeClient *client, KgeSlice input)
{
  const KgeRequestLimits limits = limits_of (client);
  const char *end = input.data + input.length;
  KgeRequest request;
  KgeRequestStatus status;

  batch->count = 0;
  batch->owned_words = NULL;
  batch->is_inline = FALSE;
  request.argv = batch->words;
  request.room = BATCH_WORDS;

  status = kge_request_parse (&request, input, &limits, &client->progress);
  if (G_UNLIKELY (status != KGE_REQUEST_COMPLETE))
    {
      if (parse_unusual (batch, client, input, &request, status))
        add_command (batch, client, &request, input.data + request.length);
      return;
    }

  /* Whatever does not parse here comes first in the next batch, and is dealt with there. */
  for (const char *at = input.data; status == KGE_REQUEST_COMPLETE;)
    {
      KgeProgress progress = { 0 };

      at += request.length;
      add_command (batch, client, &request, at);
      if (at == end || batch->count == BATCH_COMMANDS || limits.unauthenticated)
        break;
      request.argv += request.argc;
      request.room -= request.argc;
      status = kge_request_parse (&request, KGE_SLICE (at, end - at), &limits, &progress);
    }
}

static inline KgeLookahead *
going_on (Batch *batch, guint index)
{
  return index < batch->count && batch->commands[index].ahead.goes_on
             ? &batch->commands[index].ahead
             : NULL;
}

/* Each step reads what the step before asked for, and asks for the next thing along. */
__attribute__ ((always_inline)) static inline void
prefetch_ahead (Batch *batch, const KgeTable *table, int running)
{
  KgeLookahead *ahead;

  if ((ahead = going_on (batch, running + ENTRY_DISTANCE)) != NULL)
    kge_prefetch_entry (ahead, table);
  if ((ahead = going_on (batch, running + VALUE_DISTANCE)) != NULL)
    kge_prefetch_value (ahead, table);
  if ((ahead = going_on (batch, running + CONTENTS_DISTANCE)) != NULL)
    kge_prefetch_contents (ahead, table);
  if ((ahead = going_on (batch, running + MEMBER_DISTANCE)) != NULL)
    kge_prefetch_member (ahead, table);
}

/* Returns the end of the last command that ran. */
static const char *
run_batch (Batch *batch, KgeClient *client, const char *at)
{
  for (int i = -ENTRY_DISTANCE; i < 0 && batch->count > 1; i++)
    prefetch_ahead (batch, &client->db->store->table, i);
  for (guint i = 0; i < batch->count && !(client->flags & KGE_CLIENT_HALTED); i++)
    {
      const Parsed *parsed = &batch->commands[i];
      KgeSlice raw = KGE_SLICE (at, parsed->end - at);
      KgeCall call;

      prefetch_ahead (batch, &client->db->store->table, i);
      if (G_LIKELY (parsed->argc > 0))
        {
          kge_call_init (&call, client, parsed->argc, parsed->argv);
          call.raw = KGE_SLICE (raw.data, batch->is_inline ? 0 : raw.length);
          call.ahead = &parsed->ahead;
          if (G_UNLIKELY (!kge_dispatch (&call, parsed->slot)))
            break;
        }
      if (G_UNLIKELY (client->applied != NULL))
        client->applied (client, raw);
      at = parsed->end;
    }
  return at;
}

gsize
kge_dispatch_input (KgeClient *client, KgeSlice input)
{
  const char *end = input.data + input.length;
  const char *at = input.data;
  Batch batch;

  while (at < end && !(client->flags & KGE_CLIENT_HALTED))
    {
      parse_batch (&batch, client, KGE_SLICE (at, end - at));
      if (batch.count == 0)
        break;
      at = run_batch (&batch, client, at);
      g_free (batch.owned_words);
      if (G_UNLIKELY (client->output.failed))
        kge_client_check_output (client);
    }
  return at - input.data;
}
