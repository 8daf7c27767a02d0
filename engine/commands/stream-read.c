/* XREAD and XREADGROUP. */

#include "commands/families.h"
#include "commands/stream-shared.h"
#include "server/blocking.h"
#include "server/client.h"
#include "server/server.h"

typedef struct
{
  gboolean in_group;
  int group_index; /* Of the group's name; the consumer's follows. */
  int first_key;
  int key_count;
  gint64 count;
  gboolean blocks;
  gint64 deadline;
  gboolean no_acknowledgement;
} Request;

typedef struct
{
  KgeGroupAccess access;
  KgeStreamId after;
  gboolean history; /* The consumer asks again for what it was given before. */
} Source;

static gboolean
parse_block (KgeCall *call, int index, Request *request)
{
  if (call->client->flags & KGE_CLIENT_SCRIPT)
    return kge_reply_error (call, "ERR %.*s command is not allowed with BLOCK option from scripts",
                            KGE_PRINT (call->argv[0]));
  request->blocks = TRUE;
  return kge_argument_timeout (call, index, KGE_TIME_MILLISECONDS, &request->deadline);
}

static gboolean
needs_group (KgeCall *call, const Request *request, const char *option)
{
  return request->in_group
         || kge_reply_error (
             call, "ERR The %s option is only supported by XREADGROUP. You called XREAD instead.",
             option);
}

static gboolean
parse_request (KgeCall *call, Request *request)
{
  for (int i = 1; i < call->argc && request->first_key == 0; i++)
    {
      int left = call->argc - i - 1;
      gboolean valid = TRUE;

      if (left >= 1 && kge_argument_is (call, i, "streams"))
        request->first_key = i + 1;
      else if (left >= 1 && kge_argument_is (call, i, "count"))
        valid = kge_argument_integer (call, ++i, &request->count);
      else if (left >= 1 && kge_argument_is (call, i, "block"))
        valid = parse_block (call, ++i, request);
      else if (left >= 2 && kge_argument_is (call, i, "group"))
        {
          valid = needs_group (call, request, "GROUP");
          request->group_index = i + 1;
          i += 2;
        }
      else if (kge_argument_is (call, i, "noack"))
        valid = request->no_acknowledgement = needs_group (call, request, "NOACK");
      else
        valid = kge_reply_syntax_error (call);
      if (!valid)
        return FALSE;
    }
  if (request->first_key == 0)
    return kge_reply_syntax_error (call);
  if ((call->argc - request->first_key) % 2 != 0)
    return kge_reply_error (
        call,
        "ERR Unbalanced '%s' list of streams: for each stream key an ID or '%c' must be specified.",
        call->command->name, request->in_group ? '>' : '$');
  if (request->in_group && request->group_index == 0)
    return kge_reply_error (call, "ERR Missing GROUP option for XREADGROUP");
  request->key_count = (call->argc - request->first_key) / 2;
  if (request->count <= 0)
    request->count = G_MAXINT64;
  return TRUE;
}

static gboolean
open_plain_source (KgeCall *call, KgeSlice name, int id_index, Source *source)
{
  const KgeStream *stream;

  if (!kge_key_open_read (&source->access.key, call, name, KGE_TYPE_STREAM))
    return FALSE;
  stream = source->access.stream = kge_key_value (&source->access.key);
  if (kge_argument_is (call, id_index, ">"))
    return kge_reply_error (call, "ERR The > ID can be specified only when calling XREADGROUP "
                                  "using the GROUP <group> <consumer> option.");
  if (!kge_argument_is (call, id_index, "$"))
    return kge_argument_stream_id (call, id_index, &source->after);
  source->after = stream != NULL ? stream->last_id : KGE_STREAM_ID_MIN;
  return TRUE;
}

static gboolean
open_group_source (KgeCall *call, KgeSlice name, KgeSlice group, int id_index, Source *source)
{
  KgeGroupAccess *access = &source->access;

  if (!kge_key_open_write (&access->key, call, name, KGE_TYPE_STREAM))
    return FALSE;
  access->stream = kge_key_value (&access->key);
  access->group = access->stream != NULL ? kge_stream_find_group (access->stream, group) : NULL;
  if (access->group == NULL)
    return kge_reply_error (
        call, "NOGROUP No such key '%.*s' or consumer group '%.*s' in XREADGROUP with GROUP option",
        KGE_PRINT (name), KGE_PRINT (group));
  if (kge_argument_is (call, id_index, "$"))
    return kge_reply_error (
        call, "ERR The $ ID is meaningless in the context of XREADGROUP: you want to read the "
              "history of this consumer by specifying a proper ID, or use the > ID to get new "
              "messages. The $ ID would just return an empty result set.");
  source->history = !kge_argument_is (call, id_index, ">");
  return !source->history || kge_argument_stream_id (call, id_index, &source->after);
}

static void
reply_source_name (KgeCall *call, const Source *source)
{
  if (call->protocol == 2)
    kge_reply_array (call, 2);
  kge_reply_bulk (call, source->access.key.name);
}

static void
serve_history (KgeCall *call, const Request *request, Source *source)
{
  const KgeIdIndex *index = &source->access.consumer->pending;
  gboolean any = kge_stream_id_increment (&source->after);
  KgeIdPosition position = kge_id_index_seek (index, source->after);
  const KgeIdSlot *slot;
  gint64 served = 0;
  gsize mark;

  reply_source_name (call, source);
  mark = kge_reply_mark (call);
  for (; any && served < request->count && (slot = kge_id_index_next (index, &position)) != NULL;
       served++)
    {
      KgeStreamPending *pending = slot->item;
      KgeStreamEntry entry;

      if (!kge_stream_find (source->access.stream, slot->id, &entry))
        {
          kge_reply_array (call, 2);
          kge_reply_stream_id (call, slot->id);
          kge_reply_null_array (call);
          continue;
        }
      kge_reply_stream_entry (call, entry);
      pending->delivered_at = call->server->now;
      pending->deliveries += pending->deliveries < G_MAXINT64;
      kge_group_claimed (&source->access, call, slot->id, pending);
    }
  kge_reply_array_at (call, mark, served);
}

static void
deliver (KgeCall *call, const Request *request, KgeGroupAccess *access, KgeStreamId id)
{
  KgeStreamPending *pending;

  kge_stream_advance_group (access->stream, access->group, id);
  if (request->no_acknowledgement)
    return;
  pending = kge_stream_assign (access->group, call->heap, id, access->consumer);
  pending->deliveries = 1;
  pending->delivered_at = access->consumer->active_at = call->server->now;
  kge_group_claimed (access, call, id, pending);
}

/* Returns FALSE, having replied nothing, if there is no new entry. */
static gboolean
serve_news (KgeCall *call, const Request *request, Source *source)
{
  KgeGroupAccess *access = &source->access;
  KgeStreamId after = request->in_group ? access->group->last_id : source->after;
  KgeStreamCursor cursor;
  KgeStreamEntry entry;
  gint64 served = 0;
  gsize mark;

  if (access->stream == NULL)
    return FALSE;
  cursor = kge_stream_seek_after (access->stream, after);
  if (!kge_stream_next (&cursor, &entry))
    return FALSE;

  reply_source_name (call, source);
  mark = kge_reply_mark (call);
  do
    {
      kge_reply_stream_entry (call, entry);
      if (request->in_group)
        deliver (call, request, access, entry.id);
    }
  while (++served < request->count && kge_stream_next (&cursor, &entry));
  kge_reply_array_at (call, mark, served);
  if (request->in_group)
    kge_group_moved (access, call);
  return TRUE;
}

/* XREAD runs again with the ids that `$` stands for now, or it would never see the new entry. */
static gboolean
wait_for_news (KgeCall *call, const Request *request, const Source *sources)
{
  g_autofree KgeSlice *argv = g_memdup2 (call->argv, call->argc * sizeof (KgeSlice));
  g_autofree char *texts = g_malloc_n (request->key_count, KGE_STREAM_ID_SIZE);
  KgeWait wait = {
    .keys = call->argv + request->first_key,
    .key_count = request->key_count,
    .type = KGE_TYPE_STREAM,
    .on_delete = request->in_group,
    .deadline = request->deadline,
    .argv = argv,
    .argc = call->argc,
  };

  for (int i = 0; !request->in_group && i < request->key_count; i++)
    argv[request->first_key + request->key_count + i] =
        kge_stream_id_format (texts + (gsize) i * KGE_STREAM_ID_SIZE, sources[i].after);
  return kge_call_block (call, &wait);
}

static void
serve (KgeCall *call, const Request *request, Source *sources)
{
  gsize mark = kge_reply_mark (call);
  gsize served = 0;

  for (int i = 0; i < request->key_count; i++)
    {
      if (request->in_group)
        kge_group_greet (&sources[i].access, call, call->argv[request->group_index + 1]);
      if (sources[i].history)
        serve_history (call, request, &sources[i]);
      served += sources[i].history || serve_news (call, request, &sources[i]);
    }
  if (served > 0)
    (call->protocol == 3 ? kge_reply_map_at : kge_reply_array_at) (call, mark, served);
  else if (!request->blocks || !wait_for_news (call, request, sources))
    kge_reply_null_array (call);
}

static void
read_streams (KgeCall *call, gboolean in_group)
{
  Request request = { .in_group = in_group };
  g_autofree Source *many = NULL;
  Source one = { 0 };
  Source *sources = &one;

  if (!parse_request (call, &request))
    return;
  if (request.key_count > 1)
    sources = many = g_new0 (Source, request.key_count);
  for (int i = 0; i < request.key_count; i++)
    {
      KgeSlice name = call->argv[request.first_key + i];
      int id_index = request.first_key + request.key_count + i;

      if (!(in_group ? open_group_source (call, name, call->argv[request.group_index], id_index,
                                          &sources[i])
                     : open_plain_source (call, name, id_index, &sources[i])))
        return;
    }
  serve (call, &request, sources);
}

static void
cmd_xread (KgeCall *call)
{
  read_streams (call, FALSE);
}

static void
cmd_xreadgroup (KgeCall *call)
{
  read_streams (call, TRUE);
}

/* A group or a consumer may be called "streams", so the options are stepped over one by one. */
static gboolean
find_streams (int argc, const KgeSlice *argv, KgeKeyFunc found, void *user_data)
{
  int i = 1;

  for (; i < argc && !kge_slice_is (argv[i], "streams"); i++)
    if (kge_slice_is (argv[i], "group"))
      i += 2;
    else if (kge_slice_is (argv[i], "count") || kge_slice_is (argv[i], "block"))
      i++;
  if (++i >= argc || (argc - i) % 2 != 0)
    return FALSE;
  for (int end = i + (argc - i) / 2; i < end; i++)
    found (i, KGE_READS, user_data);
  return TRUE;
}

const KgeCommand kge_stream_read_commands[] = {
  { "xread", cmd_xread, -4, KGE_CMD_READONLY | KGE_CMD_BLOCKING, KGE_ACL_STREAM,
    .find_keys = find_streams,
    .syntax = "[COUNT count] [BLOCK milliseconds] STREAMS key [key ...] id [id ...]",
    .summary = "Reads the entries after given ids from streams, and can wait for one." },
  { "xreadgroup", cmd_xreadgroup, -7, KGE_CMD_WRITE | KGE_CMD_BLOCKING, KGE_ACL_STREAM,
    .find_keys = find_streams,
    .syntax =
        "GROUP group consumer [COUNT count] [BLOCK milliseconds] [NOACK] STREAMS key [key ...] id [id ...]",
    .summary = "Gives a group's consumer new entries, or again those it has not acknowledged." },
  { 0 }
};
