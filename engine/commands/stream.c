/* Reading and deleting a stream's entries by id. */

#include "commands/families.h"
#include "commands/stream-shared.h"
#include "server/client.h"

/* The answers of XDELEX and XACKDEL for each id. */
enum
{
  NOT_FOUND = -1,
  DELETED = 1,
  STILL_NEEDED = 2,
};

static void
cmd_xlen (KgeCall *call)
{
  KgeKey key;

  if (kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_STREAM))
    kge_reply_integer (call, key.entry != NULL ? ((KgeStream *) kge_key_value (&key))->length : 0);
}

static void
reply_range (KgeCall *call, gboolean reverse)
{
  gint64 count = G_MAXINT64;
  KgeStreamId start, end;
  KgeKey key;

  if (!kge_argument_stream_start (call, reverse ? 3 : 2, &start)
      || !kge_argument_stream_end (call, reverse ? 2 : 3, &end))
    return;
  for (int i = 4; i < call->argc; i += 2)
    if (!(i + 1 < call->argc && kge_argument_is (call, i, "count")
              ? kge_argument_integer (call, i + 1, &count)
              : kge_reply_syntax_error (call)))
      return;
  if (!kge_key_open_read (&key, call, call->argv[1], KGE_TYPE_STREAM))
    return;

  if (key.entry == NULL)
    kge_reply_array (call, 0);
  else if (count <= 0)
    kge_reply_null_array (call);
  else
    kge_reply_stream_range (call, kge_key_value (&key), start, end, count, reverse);
}

static void
cmd_xrange (KgeCall *call)
{
  reply_range (call, FALSE);
}

static void
cmd_xrevrange (KgeCall *call)
{
  reply_range (call, TRUE);
}

static void
cmd_xdel (KgeCall *call)
{
  gint64 deleted = 0;
  KgeStreamId id;
  KgeKey key;

  if (!kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_STREAM)
      || (key.entry != NULL && !kge_arguments_are_stream_ids (call, 2)))
    return;
  for (int i = 2; key.entry != NULL && i < call->argc; i++)
    deleted += kge_argument_stream_id (call, i, &id)
               && kge_stream_delete (kge_key_value (&key), call->heap, id);
  if (deleted > 0)
    kge_key_changed (&key, KGE_EVENT_STREAM, "xdel");
  kge_reply_integer (call, deleted);
}

/* Reads "[policy] IDS count id..." from *@index on, and leaves it at the first id. */
static gboolean
parse_deletion (KgeCall *call, int *index, KgeDeletePolicy *policy)
{
  gint64 count;

  *index += kge_parse_delete_policy (call->argv[*index], policy);
  if (*index + 2 >= call->argc || !kge_argument_is (call, *index, "ids"))
    return kge_reply_syntax_error (call);
  if (!kge_argument_range (call, *index + 1, 1, G_MAXINT64,
                           "ERR Number of IDs must be a positive integer", &count))
    return FALSE;
  *index += 2;
  if (count != call->argc - *index)
    return kge_reply_error (call, "ERR The `numids` parameter must match the number of arguments");
  return kge_arguments_are_stream_ids (call, *index);
}

static void
delete_by_policy (KgeCall *call, gboolean acknowledge)
{
  KgeDeletePolicy policy = KGE_KEEP_REFERENCES;
  KgeStreamGroup *group = NULL;
  int first = acknowledge ? 3 : 2;
  gboolean changed = FALSE;
  KgeStream *stream;
  KgeStreamId id;
  KgeKey key;

  if (!parse_deletion (call, &first, &policy)
      || !kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_STREAM))
    return;
  stream = kge_key_value (&key);
  if (stream != NULL && acknowledge)
    group = kge_stream_find_group (stream, call->argv[2]);

  kge_reply_array (call, call->argc - first);
  for (int i = first; i < call->argc && kge_argument_stream_id (call, i, &id); i++)
    if (stream == NULL
        || (acknowledge && (group == NULL || !kge_group_forget (&key, call, group, id))))
      kge_reply_integer (call, NOT_FOUND);
    else if (policy == KGE_ONLY_ACKNOWLEDGED && kge_stream_is_needed (stream, id))
      kge_reply_integer (call, STILL_NEEDED);
    else
      {
        gboolean deleted = kge_stream_delete_by_policy (&key, call, id, policy);

        changed |= deleted;
        kge_reply_integer (call, deleted || acknowledge ? DELETED : NOT_FOUND);
      }
  if (changed)
    kge_key_changed (&key, KGE_EVENT_STREAM, "xdel");
}

static void
cmd_xdelex (KgeCall *call)
{
  delete_by_policy (call, FALSE);
}

static void
cmd_xackdel (KgeCall *call)
{
  delete_by_policy (call, TRUE);
}

typedef struct
{
  KgeStreamId last_id;
  gint64 entries_added;       /* -1 if not given. */
  KgeStreamId max_deleted_id; /* 0-0 if not given. */
} Counters;

static gboolean
refuse_counters (KgeCall *call, const char *subject, const char *bound)
{
  return kge_reply_error (call, "ERR The %s specified in XSETID is smaller than %s", subject,
                          bound);
}

/* Redis 7.0 lets the last ID fall below a deleted one, and writes such a stream to its files and
 * its replicas. */
static gboolean
may_follow (const KgeCall *call, KgeStreamId last_id, KgeStreamId deleted_id)
{
  return call->client->flags & KGE_CLIENT_REPLAY || !kge_stream_id_before (last_id, deleted_id);
}

static gboolean
parse_counter (KgeCall *call, int index, Counters *counters)
{
  if (index + 1 < call->argc && kge_argument_is (call, index, "entriesadded"))
    return kge_argument_integer (call, index + 1, &counters->entries_added)
           && (counters->entries_added >= 0
               || kge_reply_error (call, "ERR entries_added must be positive"));
  if (index + 1 < call->argc && kge_argument_is (call, index, "maxdeletedid"))
    return kge_argument_stream_id (call, index + 1, &counters->max_deleted_id)
           && (may_follow (call, counters->last_id, counters->max_deleted_id)
               || refuse_counters (call, "ID", "the provided max_deleted_entry_id"));
  return kge_reply_syntax_error (call);
}

static gboolean
check_counters (KgeCall *call, const KgeStream *stream, const Counters *counters)
{
  KgeStreamCursor cursor;
  KgeStreamEntry top;

  if (stream == NULL)
    return kge_reply_error (call, "ERR no such key");
  if (!may_follow (call, counters->last_id, stream->max_deleted_id))
    return refuse_counters (call, "ID", "current max_deleted_entry_id");
  cursor = kge_stream_seek_after (stream, KGE_STREAM_ID_MAX);
  if (kge_stream_previous (&cursor, &top) && kge_stream_id_before (counters->last_id, top.id))
    return refuse_counters (call, "ID", "the target stream top item");
  if (counters->entries_added >= 0 && (gsize) counters->entries_added < stream->length)
    return refuse_counters (call, "entries_added", "the target stream length");
  return TRUE;
}

static void
cmd_xsetid (KgeCall *call)
{
  Counters counters = { .entries_added = -1 };
  KgeStream *stream;
  KgeKey key;

  if (!kge_argument_stream_id (call, 2, &counters.last_id))
    return;
  for (int i = 3; i < call->argc; i += 2)
    if (!parse_counter (call, i, &counters))
      return;
  if (!kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_STREAM)
      || !check_counters (call, stream = kge_key_value (&key), &counters))
    return;

  stream->last_id = counters.last_id;
  if (counters.entries_added >= 0)
    stream->entries_added = counters.entries_added;
  if (!kge_stream_id_equal (counters.max_deleted_id, KGE_STREAM_ID_MIN))
    stream->max_deleted_id = counters.max_deleted_id;
  kge_key_changed_quietly (&key, KGE_EVENT_STREAM, "xsetid");
  kge_reply_ok (call);
}

const KgeCommand kge_stream_commands[] = {
  { "xlen",
    cmd_xlen,
    2,
    KGE_CMD_FAST_READ,
    KGE_ACL_STREAM,
    { KGE_KEY (1, KGE_PEEKS) },
    .syntax = "key",
    .summary = "Counts the entries of a stream." },
  { "xrange",
    cmd_xrange,
    -4,
    KGE_CMD_READONLY,
    KGE_ACL_STREAM,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key start end [COUNT count]",
    .summary = "Reads a stream's entries between two ids, oldest first." },
  { "xrevrange",
    cmd_xrevrange,
    -4,
    KGE_CMD_READONLY,
    KGE_ACL_STREAM,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key end start [COUNT count]",
    .summary = "Reads a stream's entries between two ids, newest first." },
  { "xdel",
    cmd_xdel,
    -3,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_STREAM,
    { KGE_KEY (1, KGE_TRIMS) },
    .syntax = "key id [id ...]",
    .summary = "Deletes entries from a stream." },
  { "xdelex",
    cmd_xdelex,
    -5,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_STREAM,
    { KGE_KEY (1, KGE_TRIMS) },
    .syntax = "key [KEEPREF|DELREF|ACKED] IDS numids id [id ...]",
    .summary = "Deletes entries from a stream, with a rule for those that groups still need." },
  { "xackdel",
    cmd_xackdel,
    -6,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_STREAM,
    { KGE_KEY (1, KGE_UPDATES | KGE_TRIMS) },
    .syntax = "key group [KEEPREF|DELREF|ACKED] IDS numids id [id ...]",
    .summary = "Acknowledges entries for a group and deletes them from the stream." },
  { "xsetid",
    cmd_xsetid,
    -3,
    KGE_CMD_FAST_GROW,
    KGE_ACL_STREAM,
    { KGE_KEY (1, KGE_UPDATES) },
    .syntax = "key last-id [ENTRIESADDED entries-added] [MAXDELETEDID max-deleted-id]",
    .summary = "Sets the last id and the counters of a stream, as when copying it." },
  { 0 }
};
