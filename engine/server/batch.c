/* Runs a client's input in batches: parse several commands, bring their memory into the cache
 * together, so that the waits overlap, and run them in order. */

#include "base/words.h"
#include "keyspace/prefetch.h"
#include "protocol/reply.h"
#include "server/dispatch.h"
#include "server/server.h"

#define BATCH_COMMANDS KGE_MOST_LOOKAHEADS
#define BATCH_WORDS 1024

/* Enough for HELLO with AUTH and SETNAME. */
#define UNAUTHENTICATED_WORDS 10

typedef struct
{
  const KgeSlice *argv;
  int argc;
  KgeCommandSlot *slot;
  const char *end;     /* Of the command in the input. */
  KgeLookahead *ahead; /* NULL if it has no key. */
} Parsed;

typedef struct
{
  Parsed commands[BATCH_COMMANDS];
  guint count;
  KgeLookahead lookaheads[BATCH_COMMANDS];
  guint key_count;
  KgeSlice words[BATCH_WORDS];
  KgeSlice *owned_words; /* Of a lone command that is inline or very long. */
  gboolean is_inline;
} Batch;

static KgeRequestLimits
limits_of (const KgeClient *client)
{
  if (G_UNLIKELY (client->flags & KGE_CLIENT_NEEDS_AUTH))
    return (KgeRequestLimits){ UNAUTHENTICATED_WORDS, KGE_MOST_UNAUTHENTICATED_BYTES, TRUE };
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

  *parsed = (Parsed){ request->argv, request->argc, .end = end };
  if (G_UNLIKELY (parsed->argc == 0))
    return;
  parsed->slot = kge_registry_find (client->server->registry, parsed->argc, parsed->argv);
  command = parsed->slot != NULL ? parsed->slot->command : NULL;
  if (command == NULL || command->keys[0].first == 0 || command->keys[0].first >= parsed->argc)
    return;
  parsed->ahead = &batch->lookaheads[batch->key_count++];
  kge_lookahead_init (
      parsed->ahead, &client->db->store->table, parsed->argv[command->keys[0].first],
      command->member > 0 && command->member < parsed->argc ? &parsed->argv[command->member]
                                                            : NULL);
}

static void
parse_batch (Batch *batch, KgeClient *client, KgeSlice input)
{
  const KgeRequestLimits limits = limits_of (client);
  const char *end = input.data + input.length;
  KgeRequest request;
  KgeRequestStatus status;

  batch->count = 0;
  batch->key_count = 0;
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

/* Returns the end of the last command that ran. */
static const char *
run_batch (Batch *batch, KgeClient *client, const char *at)
{
  if (batch->key_count > 1)
    kge_prefetch_batch (batch->lookaheads, batch->key_count, &client->db->store->table);
  for (guint i = 0; i < batch->count && !(client->flags & KGE_CLIENT_HALTED); i++)
    {
      const Parsed *parsed = &batch->commands[i];
      KgeSlice raw = KGE_SLICE (at, parsed->end - at);
      KgeCall call;

      if (G_LIKELY (parsed->argc > 0))
        {
          kge_call_init (&call, client, parsed->argc, parsed->argv);
          call.raw = KGE_SLICE (raw.data, batch->is_inline ? 0 : raw.length);
          call.ahead = parsed->ahead;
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
