/* XADD and XTRIM, which share their trimming options. */

#include "commands/families.h"
#include "commands/stream-shared.h"
#include "keyspace/limits.h"
#include "server/client.h"
#include "server/server.h"

/* Without LIMIT, an approximate trim takes at most this many chunks' worth of entries. */
#define DEFAULT_TRIM_CHUNKS 100

typedef struct
{
  KgeStreamTrim trim;
  gboolean trims;
  gboolean has_limit;
  gboolean must_exist;
  KgeDeletePolicy policy;
  int end; /* The first argument after the options. */
} Options;

static gboolean
parse_size (KgeCall *call, int index, const char *name, gsize *size)
{
  gint64 value;

  if (!kge_argument_integer (call, index, &value))
    return FALSE;
  *size = value;
  return value >= 0 || kge_reply_error (call, "ERR The %s argument must be >= 0.", name);
}

/* Reads MAXLEN or MINID, leaving `end` at its last argument. */
static gboolean
parse_threshold (KgeCall *call, Options *options)
{
  int index = options->end + 1;

  if (options->trims)
    return kge_reply_error (
        call, "ERR syntax error, MAXLEN and MINID options at the same time are not compatible");
  options->trims = TRUE;
  options->trim.by_id = call->argv[options->end].length == strlen ("minid");
  if (index + 1 < call->argc)
    {
      options->trim.whole_chunks = kge_argument_is (call, index, "~");
      index += options->trim.whole_chunks || kge_argument_is (call, index, "=");
    }
  options->end = index;
  return options->trim.by_id ? kge_argument_stream_id (call, index, &options->trim.below)
                             : parse_size (call, index, "MAXLEN", &options->trim.keep);
}

/* A Redis 8.6 primary passes on a producer's names, having already dropped the duplicates. */
static gboolean
skip_producer (KgeCall *call, Options *options)
{
  if (!(call->client->flags & KGE_CLIENT_REPLAY))
    return FALSE;
  if (kge_argument_is (call, options->end, "idmp"))
    options->end += 2;
  else if (kge_argument_is (call, options->end, "idmpauto"))
    options->end += 1;
  else
    return FALSE;
  return TRUE;
}

/* Stops at the first argument that is no option. */
static gboolean
parse_options (KgeCall *call, gboolean adding, Options *options)
{
  for (options->end = 2; options->end < call->argc; options->end++)
    {
      KgeSlice word = call->argv[options->end];
      gboolean more = options->end + 1 < call->argc;

      if (word.length == 1)
        break;
      if (more && (kge_slice_is (word, "maxlen") || kge_slice_is (word, "minid")))
        {
          if (!parse_threshold (call, options))
            return FALSE;
        }
      else if (more && kge_slice_is (word, "limit"))
        {
          options->has_limit = TRUE;
          if (!parse_size (call, ++options->end, "LIMIT", &options->trim.limit))
            return FALSE;
        }
      else if (adding && kge_slice_is (word, "nomkstream"))
        options->must_exist = TRUE;
      else if (!kge_parse_delete_policy (word, &options->policy) && !skip_producer (call, options))
        break;
    }
  return TRUE;
}

static gboolean
settle_limit (KgeCall *call, Options *options)
{
  gint64 per_chunk = call->server->config->stream_node_max_entries;

  if (options->trim.limit > 0 && !options->trims)
    return kge_reply_error (
        call, "ERR syntax error, LIMIT cannot be used without specifying a trimming strategy");
  /* Redis replicates "~ n LIMIT m" as "= length LIMIT m". */
  if (options->has_limit && !options->trim.whole_chunks
      && !(call->client->flags & KGE_CLIENT_REPLAY))
    return kge_reply_error (call,
                            "ERR syntax error, LIMIT cannot be used without the special ~ option");
  if (!options->has_limit)
    options->trim.limit = DEFAULT_TRIM_CHUNKS * (per_chunk > 0 ? MIN (per_chunk, 10000) : 100);
  return TRUE;
}

/* DELREF and ACKED must ask the groups about each entry. */
static gsize
trim_by_policy (KgeCall *call, KgeKey *key, const Options *options)
{
  const KgeStreamTrim *trim = &options->trim;
  KgeStream *stream = kge_key_value (key);
  gsize limit = trim->whole_chunks && trim->limit > 0 ? trim->limit : G_MAXSIZE;
  KgeStreamCursor cursor = kge_stream_seek (stream, KGE_STREAM_ID_MIN);
  KgeStreamEntry entry;
  gsize removed = 0;

  while (stream->length > trim->keep && removed < limit && kge_stream_next (&cursor, &entry)
         && (!trim->by_id || kge_stream_id_before (entry.id, trim->below)))
    if (kge_stream_delete_by_policy (key, call, entry.id, options->policy))
      {
        removed++;
        cursor = kge_stream_seek (stream, entry.id);
      }
  return removed;
}

/* The id is explicit and the trim exact, since a replica has another clock and other chunks. */
static void
propagate_add (KgeCall *call, int id_index, KgeSlice id, gssize trimmed_to)
{
  KgeSlice few[32];
  char room[KGE_NUMBER_SIZE];
  int rest = call->argc - id_index - 1;
  g_autofree KgeSlice *many = rest + 6 > 32 ? g_new (KgeSlice, rest + 6) : NULL;
  KgeSlice *argv = many != NULL ? many : few;
  int argc = 0;

  argv[argc++] = KGE_LITERAL ("XADD");
  argv[argc++] = call->argv[1];
  if (trimmed_to >= 0)
    {
      argv[argc++] = KGE_LITERAL ("MAXLEN");
      argv[argc++] = KGE_LITERAL ("=");
      argv[argc++] = kge_format_integer (room, trimmed_to);
    }
  argv[argc++] = id;
  memcpy (argv + argc, call->argv + id_index + 1, rest * sizeof (KgeSlice));
  kge_call_propagate (call, argc + rest, argv);
}

typedef struct
{
  KgeStreamId id;
  gboolean has_time;
  gboolean has_sequence;
} WantedId;

static gboolean
parse_wanted_id (KgeCall *call, KgeSlice text, WantedId *wanted)
{
  if (kge_slice_is (text, "*"))
    return TRUE;
  wanted->has_time = TRUE;
  wanted->has_sequence = text.length < 2 || memcmp (text.data + text.length - 2, "-*", 2) != 0;
  if (!wanted->has_sequence)
    text.length -= 2;
  return (kge_stream_id_parse (text, 0, &wanted->id)
          && (wanted->has_sequence || memchr (text.data, '-', text.length) == NULL))
         || kge_reply_invalid_stream_id (call);
}

static gboolean
choose_id (KgeCall *call, const WantedId *wanted, KgeStreamId last, KgeStreamId *id)
{
  if (kge_stream_id_equal (last, KGE_STREAM_ID_MAX))
    return kge_reply_error (
        call, "ERR The stream has exhausted the last possible ID, unable to add more items");
  *id = wanted->id;
  if (!wanted->has_time)
    {
      id->time = call->server->now;
      if (id->time <= last.time)
        {
          *id = last;
          kge_stream_id_increment (id);
        }
    }
  else if (!wanted->has_sequence && id->time == last.time)
    id->sequence = last.sequence + 1;
  return kge_stream_id_before (last, *id)
         || kge_reply_error (
             call,
             "ERR The ID specified in XADD is equal or smaller than the target stream top item");
}

static gboolean
parse_add (KgeCall *call, Options *options, WantedId *wanted)
{
  gsize size = 0;

  if (!parse_options (call, TRUE, options)
      || (options->end < call->argc && !parse_wanted_id (call, call->argv[options->end], wanted))
      || !settle_limit (call, options))
    return FALSE;
  if (call->argc - options->end < 3 || (call->argc - options->end) % 2 == 0)
    return kge_reply_arity_error (call);
  if (wanted->has_sequence && kge_stream_id_equal (wanted->id, KGE_STREAM_ID_MIN))
    return kge_reply_error (call, "ERR The ID specified in XADD must be greater than 0-0");
  for (int i = options->end + 1; i < call->argc; i++)
    size += call->argv[i].length + 1;
  return size <= KGE_STREAM_MAX_ENTRY_SIZE
         || kge_reply_error (call, "ERR Elements are too large to be stored");
}

static void
cmd_xadd (KgeCall *call)
{
  Options options = { 0 };
  WantedId wanted = { 0 };
  char room[KGE_STREAM_ID_SIZE];
  KgeStream *stream;
  KgeStreamId id = KGE_STREAM_ID_MIN;
  KgeSlice text;
  gsize trimmed = 0;
  KgeKey key;

  if (!parse_add (call, &options, &wanted)
      || !kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_STREAM))
    return;
  stream = kge_key_value (&key);
  if (stream == NULL && options.must_exist)
    {
      kge_reply_null (call);
      return;
    }
  if (!choose_id (call, &wanted, stream != NULL ? stream->last_id : KGE_STREAM_ID_MIN, &id))
    return;
  if (stream == NULL)
    kge_key_set_value (&key, KGE_TYPE_STREAM, stream = kge_stream_new (call->heap), KGE_NEVER);

  kge_stream_append (stream, call->heap, kge_stream_limits (call->server->config), id,
                     call->argv + options.end + 1, (call->argc - options.end) / 2);
  text = kge_stream_id_format (room, id);
  kge_reply_bulk (call, text);
  kge_key_changed (&key, KGE_EVENT_STREAM, "xadd");

  if (options.trims && options.policy == KGE_KEEP_REFERENCES)
    trimmed = kge_stream_trim (stream, call->heap, &options.trim);
  if (kge_call_is_propagating (call))
    propagate_add (call, options.end, text, trimmed > 0 ? (gssize) stream->length : -1);
  if (options.trims && options.policy != KGE_KEEP_REFERENCES)
    trimmed = trim_by_policy (call, &key, &options);
  if (trimmed > 0)
    kge_key_changed_quietly (&key, KGE_EVENT_STREAM, "xtrim");
}

static gboolean
parse_trim (KgeCall *call, Options *options)
{
  if (!parse_options (call, FALSE, options))
    return FALSE;
  if (options->end < call->argc)
    return kge_reply_syntax_error (call);
  if (!options->trims && options->trim.limit == 0)
    return kge_reply_error (call,
                            "ERR syntax error, XTRIM must be called with a trimming strategy");
  return settle_limit (call, options);
}

static void
cmd_xtrim (KgeCall *call)
{
  Options options = { 0 };
  KgeStream *stream;
  gsize trimmed = 0;
  KgeKey key;

  if (!parse_trim (call, &options)
      || !kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_STREAM))
    return;
  stream = kge_key_value (&key);
  if (stream != NULL && options.policy != KGE_KEEP_REFERENCES)
    trimmed = trim_by_policy (call, &key, &options);
  else if (stream != NULL && (trimmed = kge_stream_trim (stream, call->heap, &options.trim)) > 0)
    KGE_PROPAGATE (call, KGE_LITERAL ("XTRIM"), key.name, KGE_LITERAL ("MAXLEN"), KGE_LITERAL ("="),
                   KGE_INTEGER_TEXT (stream->length));
  if (trimmed > 0)
    kge_key_changed (&key, KGE_EVENT_STREAM, "xtrim");
  kge_reply_integer (call, trimmed);
}

const KgeCommand kge_stream_add_commands[] = {
  { "xadd",
    cmd_xadd,
    -5,
    KGE_CMD_FAST_GROW,
    KGE_ACL_STREAM,
    { KGE_KEY (1, KGE_UPDATES) },
    .syntax =
        "key [NOMKSTREAM] [KEEPREF|DELREF|ACKED] [MAXLEN|MINID [=|~] threshold [LIMIT count]] *|id field value [field value ...]",
    .summary = "Appends an entry to a stream, and can trim the stream in the same step." },
  { "xtrim",
    cmd_xtrim,
    -4,
    KGE_CMD_WRITE,
    KGE_ACL_STREAM,
    { KGE_KEY (1, KGE_TRIMS) },
    .syntax = "key MAXLEN|MINID [=|~] threshold [LIMIT count] [KEEPREF|DELREF|ACKED]",
    .summary = "Removes a stream's oldest entries, down to a length or up to an id." },
  { 0 }
};
