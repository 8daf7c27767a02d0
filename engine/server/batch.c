/* Runs a client's input in batches: parse several commands, start bringing their keys into the
 * cache together, so that the waits for memory overlap, and then run them in order. Only hashes are
 * kept in between, since an earlier command may move a later one's entry. */

#include "base/words.h"
#include "protocol/reply.h"
#include "server/dispatch.h"
#include "server/server.h"

#define BATCH_COMMANDS 32
#define BATCH_WORDS 512

/* Enough for HELLO with AUTH and SETNAME. */
#define UNAUTHENTICATED_WORDS 10
#define UNAUTHENTICATED_WORD_LENGTH 16384

#define CACHE_LINE 64
#define MOST_HOT_BYTES 512

typedef struct
{
  const KgeSlice *argv;
  int argc;
  int key_index; /* 0 if there is no `hash`. */
  KgeCommandSlot *slot;
  guint64 hash;
  const char *end; /* Of the command in the input. */
} Parsed;

typedef struct
{
  Parsed commands[BATCH_COMMANDS];
  guint count;
  KgeSlice words[BATCH_WORDS];
  KgeSlice *owned_words; /* Of a lone command that is inline or very long. */
  gboolean is_inline;
  guint64 seed;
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
  const KgeTable *table = &client->db->store->table;
  Parsed *parsed = &batch->commands[batch->count++];
  int key_index;

  *parsed = (Parsed){ request->argv, request->argc, .end = end };
  if (G_UNLIKELY (parsed->argc == 0))
    return;
  parsed->slot = kge_registry_find (client->server->registry, parsed->argc, parsed->argv);
  key_index = parsed->slot != NULL ? parsed->slot->command->keys[0].first : 0;
  if (key_index > 0 && key_index < parsed->argc)
    {
      parsed->key_index = key_index;
      parsed->hash = kge_table_hash (table, parsed->argv[key_index]);
      kge_table_prefetch (table, parsed->hash);
    }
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
  batch->seed = client->db->store->table.seed;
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

static inline void
prefetch_bytes (const void *start, gsize size)
{
  for (gsize offset = CACHE_LINE; offset < MIN (size, MOST_HOT_BYTES) + CACHE_LINE;
       offset += CACHE_LINE)
    __builtin_prefetch ((const char *) start + offset);
}

/* Returns the table whose slot for the command's member is on its way, or NULL. */
static const KgeTable *
prefetch_contents (const Parsed *parsed, const KgeEntry *entry, guint64 *hash)
{
  const KgeTypeInfo *type = kge_type_info (entry->type);
  const void *value = kge_entry_value (entry);
  int member = parsed->slot->command->member;
  const KgeTable *members = NULL;

  if (type == NULL)
    prefetch_bytes (value, ((const KgeBlob *) value)->length);
  else if (member > 0 && member < parsed->argc && type->members != NULL
           && (members = type->members (value)) != NULL)
    kge_table_prefetch (members, *hash = kge_table_hash (members, parsed->argv[member]));
  else if (type->hot_size != NULL)
    prefetch_bytes (value, type->hot_size (value));
  return members;
}

/* Each loop reads what the one before asked for, and asks for the next thing along. */
static void
prefetch_batch (const Batch *batch, const KgeTable *table)
{
  const KgeEntry *entries[BATCH_COMMANDS];
  const KgeTable *members[BATCH_COMMANDS];
  guint64 hashes[BATCH_COMMANDS];
  guint8 indirect[BATCH_COMMANDS];
  guint count = 0;

  for (guint i = 0; i < batch->count; i++)
    entries[i] = batch->commands[i].key_index > 0
                     ? kge_table_prefetch_item (table, batch->commands[i].hash)
                     : NULL;
  for (guint i = 0; i < batch->count; i++)
    if (entries[i] != NULL && !kge_entry_is_inline (entries[i]))
      {
        __builtin_prefetch (kge_entry_value (entries[i]));
        indirect[count++] = i;
      }
  for (guint i = 0; i < count; i++)
    members[i] =
        prefetch_contents (&batch->commands[indirect[i]], entries[indirect[i]], &hashes[i]);
  for (guint i = 0; i < count; i++)
    if (members[i] != NULL)
      kge_table_prefetch_item (members[i], hashes[i]);
}

/* Returns the end of the last command that ran. */
static const char *
run_batch (const Batch *batch, KgeClient *client, const char *at)
{
  for (guint i = 0; i < batch->count && !(client->flags & KGE_CLIENT_HALTED); i++)
    {
      const Parsed *parsed = &batch->commands[i];
      KgeSlice raw = KGE_SLICE (at, parsed->end - at);
      KgeCall call;

      if (G_LIKELY (parsed->argc > 0))
        {
          kge_call_init (&call, client, parsed->argc, parsed->argv);
          call.raw = KGE_SLICE (raw.data, batch->is_inline ? 0 : raw.length);
          call.hashed_name = parsed->key_index > 0 ? parsed->argv[parsed->key_index].data : NULL;
          call.hash = parsed->hash;
          call.hash_seed = batch->seed;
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
      if (batch.count > 1)
        prefetch_batch (&batch, &client->db->store->table);
      at = run_batch (&batch, client, at);
      g_free (batch.owned_words);
      if (G_UNLIKELY (client->output.failed))
        kge_client_check_output (client);
    }
  return at - input.data;
}
