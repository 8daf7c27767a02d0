/* Entries that were delivered and await acknowledgement: XACK, XPENDING, XCLAIM and XAUTOCLAIM. */

#include "commands/families.h"
#include "commands/stream-shared.h"
#include "server/server.h"

#define AUTOCLAIM_DEFAULT_COUNT 100
#define AUTOCLAIM_MAX_COUNT (G_MAXINT64 / 16)
#define AUTOCLAIM_LOOKS_PER_CLAIM 10

static void
cmd_xack (KgeCall *call)
{
  KgeStreamGroup *group = NULL;
  gint64 acknowledged = 0;
  KgeStreamId id;
  KgeKey key;

  if (!kge_key_open_write (&key, call, call->argv[1], KGE_TYPE_STREAM))
    return;
  if (key.entry != NULL)
    group = kge_stream_find_group (kge_key_value (&key), call->argv[2]);
  if (group != NULL && !kge_arguments_are_stream_ids (call, 3))
    return;
  for (int i = 3; group != NULL && i < call->argc; i++)
    acknowledged +=
        kge_argument_stream_id (call, i, &id) && kge_stream_acknowledge (group, call->heap, id);
  if (acknowledged > 0)
    kge_key_changed_quietly (&key, KGE_EVENT_STREAM, NULL);
  kge_reply_integer (call, acknowledged);
}

/* A clock that was set back gives 0. */
static gint64
idle_time (const KgeCall *call, const KgeStreamPending *pending)
{
  return call->server->now - CLAMP (pending->delivered_at, 0, call->server->now);
}

static void
reply_pending_summary (KgeCall *call, const KgeStreamGroup *group)
{
  gsize consumers = 0;
  gsize mark;

  kge_reply_array (call, 4);
  kge_reply_integer (call, group->pending.count);
  if (group->pending.count == 0)
    {
      kge_reply_null (call);
      kge_reply_null (call);
      kge_reply_null_array (call);
      return;
    }
  kge_reply_stream_id (call, kge_id_index_at (&group->pending, KGE_ID_START)->id);
  kge_reply_stream_id (call, kge_id_index_last (&group->pending)->id);
  mark = kge_reply_mark (call);
  for (gsize i = 0; i < group->consumers.count; i++)
    {
      const KgeStreamConsumer *consumer = group->consumers.items[i];

      if (consumer->pending.count == 0)
        continue;
      kge_reply_array (call, 2);
      kge_reply_bulk (call, consumer->name);
      kge_reply_bulk_integer (call, consumer->pending.count);
      consumers++;
    }
  kge_reply_array_at (call, mark, consumers);
}

typedef struct
{
  gint64 min_idle;
  KgeStreamId start;
  KgeStreamId end;
  gint64 count;
  int consumer_index; /* Past the arguments if there is none. */
} PendingQuery;

static gboolean
parse_query (KgeCall *call, PendingQuery *query)
{
  int first = 3;

  if (call->argc < 6 || call->argc > 9)
    return kge_reply_syntax_error (call);
  if (kge_argument_is (call, 3, "idle"))
    {
      if (!kge_argument_integer (call, 4, &query->min_idle))
        return FALSE;
      if (call->argc < 8)
        return kge_reply_syntax_error (call);
      first = 5;
    }
  query->consumer_index = first + 3;
  return kge_argument_integer (call, first + 2, &query->count)
         && kge_argument_stream_start (call, first, &query->start)
         && kge_argument_stream_end (call, first + 1, &query->end);
}

static void
reply_pending_range (KgeCall *call, const KgeIdIndex *index, const PendingQuery *query)
{
  KgeIdPosition position = kge_id_index_seek (index, query->start);
  gsize mark = kge_reply_mark (call);
  const KgeIdSlot *slot;
  gint64 replied = 0;

  while (replied < query->count && (slot = kge_id_index_next (index, &position)) != NULL
         && !kge_stream_id_before (query->end, slot->id))
    {
      const KgeStreamPending *pending = slot->item;

      if (idle_time (call, pending) < query->min_idle)
        continue;
      kge_reply_array (call, 4);
      kge_reply_stream_id (call, slot->id);
      kge_reply_bulk (call, pending->consumer->name);
      kge_reply_integer (call, idle_time (call, pending));
      kge_reply_integer (call, pending->deliveries);
      replied++;
    }
  kge_reply_array_at (call, mark, replied);
}

static void
cmd_xpending (KgeCall *call)
{
  const KgeStreamConsumer *consumer;
  PendingQuery query = { 0 };
  KgeGroupAccess access;

  if ((call->argc > 3 && !parse_query (call, &query))
      || !kge_group_open (&access, call, KGE_OPEN_READ))
    return;
  if (call->argc == 3)
    reply_pending_summary (call, access.group);
  else if (query.consumer_index >= call->argc)
    reply_pending_range (call, &access.group->pending, &query);
  else if ((consumer = kge_stream_find_consumer (access.group, call->argv[query.consumer_index])))
    reply_pending_range (call, &consumer->pending, &query);
  else
    kge_reply_array (call, 0);
}

typedef struct
{
  KgeGroupAccess access;
  gint64 min_idle;
  gint64 delivered_at;
  gint64 deliveries; /* Negative to count on from the present number. */
  gboolean force;
  gboolean just_ids;
  KgeStreamId last_id;
} Claim;

typedef enum
{
  CLAIMED,
  PASSED_OVER,
  GONE, /* It was pending, but the stream no longer has it. */
} Outcome;

/* Replies with the entry if it was claimed. */
static Outcome
claim_entry (KgeCall *call, Claim *claim, KgeStreamId id)
{
  KgeGroupAccess *access = &claim->access;
  KgeStreamPending *pending = kge_id_index_find (&access->group->pending, id);
  KgeStreamEntry entry;

  if (!kge_stream_find (access->stream, id, &entry))
    return kge_group_forget (&access->key, call, access->group, id) ? GONE : PASSED_OVER;
  if (pending != NULL ? idle_time (call, pending) < claim->min_idle : !claim->force)
    return PASSED_OVER;

  pending = kge_stream_assign (access->group, call->heap, id, access->consumer);
  pending->delivered_at = claim->delivered_at;
  if (claim->deliveries >= 0)
    pending->deliveries = claim->deliveries;
  else if (!claim->just_ids)
    pending->deliveries += pending->deliveries < G_MAXINT64;
  access->consumer->active_at = call->server->now;
  kge_group_claimed (access, call, id, pending);
  if (claim->just_ids)
    kge_reply_stream_id (call, id);
  else
    kge_reply_stream_entry (call, entry);
  return CLAIMED;
}

static gboolean
parse_number (KgeCall *call, int index, const char *name, const char *command, gint64 *value)
{
  return kge_parse_integer (call->argv[index], value)
         || kge_reply_error (call, "ERR Invalid %s argument for %s", name, command);
}

static gboolean
parse_claim_options (KgeCall *call, int first, Claim *claim)
{
  gint64 now = call->server->now;
  gboolean valid = TRUE;

  for (int i = first; valid && i < call->argc; i++)
    {
      gboolean more = i + 1 < call->argc;
      gint64 idle = 0;

      if (kge_argument_is (call, i, "force"))
        claim->force = TRUE;
      else if (kge_argument_is (call, i, "justid"))
        claim->just_ids = TRUE;
      else if (more && kge_argument_is (call, i, "idle"))
        {
          valid = parse_number (call, ++i, "IDLE option", "XCLAIM", &idle);
          claim->delivered_at = now - MAX (idle, 0);
        }
      else if (more && kge_argument_is (call, i, "time"))
        valid = parse_number (call, ++i, "TIME option", "XCLAIM", &claim->delivered_at);
      else if (more && kge_argument_is (call, i, "retrycount"))
        valid = parse_number (call, ++i, "RETRYCOUNT option", "XCLAIM", &claim->deliveries);
      else if (more && kge_argument_is (call, i, "lastid"))
        valid = kge_argument_stream_id (call, ++i, &claim->last_id);
      else
        valid = kge_reply_error (call, "ERR Unrecognized XCLAIM option '%.*s'",
                                 KGE_PRINT (call->argv[i]));
    }
  if (claim->delivered_at < 0 || claim->delivered_at > now)
    claim->delivered_at = now;
  return valid;
}

static void
cmd_xclaim (KgeCall *call)
{
  Claim claim = { .delivered_at = -1, .deliveries = -1 };
  gsize claimed = 0;
  KgeStreamId id;
  gsize mark;
  int end = 5;

  while (end < call->argc && kge_stream_id_parse (call->argv[end], 0, &id))
    end++;
  if (!kge_group_open (&claim.access, call, KGE_OPEN_WRITE)
      || !parse_number (call, 4, "min-idle-time", "XCLAIM", &claim.min_idle)
      || !parse_claim_options (call, end, &claim))
    return;

  if (kge_stream_id_before (claim.access.group->last_id, claim.last_id))
    {
      claim.access.group->last_id = claim.last_id;
      kge_group_moved (&claim.access, call);
    }
  kge_group_greet (&claim.access, call, call->argv[3]);
  mark = kge_reply_mark (call);
  for (int i = 5; i < end && kge_argument_stream_id (call, i, &id); i++)
    claimed += claim_entry (call, &claim, id) == CLAIMED;
  kge_reply_array_at (call, mark, claimed);
}

static gboolean
parse_autoclaim (KgeCall *call, Claim *claim, KgeStreamId *start, gint64 *count)
{
  if (!parse_number (call, 4, "min-idle-time", "XAUTOCLAIM", &claim->min_idle)
      || !kge_argument_stream_start (call, 5, start))
    return FALSE;
  for (int i = 6; i < call->argc; i++)
    if (kge_argument_is (call, i, "justid"))
      claim->just_ids = TRUE;
    else if (i + 1 == call->argc || !kge_argument_is (call, i, "count"))
      return kge_reply_syntax_error (call);
    else if (!kge_argument_range (call, ++i, 1, AUTOCLAIM_MAX_COUNT, "ERR COUNT must be > 0",
                                  count))
      return FALSE;
  return TRUE;
}

/* The reply starts with the place to go on from, which is known last. */
static void
insert_cursor (KgeCall *call, gsize mark, const KgeIdSlot *next)
{
  g_auto (KgeBuffer) cursor = { 0 };

  kge_resp_bulk (&cursor, KGE_STREAM_ID_TEXT (next != NULL ? next->id : KGE_STREAM_ID_MIN));
  kge_buffer_insert (call->output, mark, kge_buffer_slice (&cursor));
}

static void
cmd_xautoclaim (KgeCall *call)
{
  Claim claim = { .delivered_at = call->server->now, .deliveries = -1 };
  g_autoptr (GArray) gone = g_array_new (FALSE, FALSE, sizeof (KgeStreamId));
  gint64 count = AUTOCLAIM_DEFAULT_COUNT;
  const KgeIdIndex *index;
  const KgeIdSlot *next;
  gint64 claimed = 0;
  KgeStreamId id;
  gsize mark;

  if (!parse_autoclaim (call, &claim, &id, &count)
      || !kge_group_open (&claim.access, call, KGE_OPEN_WRITE))
    return;
  kge_group_greet (&claim.access, call, call->argv[3]);
  index = &claim.access.group->pending;
  next = kge_id_index_at (index, kge_id_index_seek (index, id));

  kge_reply_array (call, 3);
  mark = kge_reply_mark (call);
  for (gint64 looks = count * AUTOCLAIM_LOOKS_PER_CLAIM;
       next != NULL && looks > 0 && claimed + gone->len < count; looks--)
    {
      Outcome outcome = claim_entry (call, &claim, id = next->id);

      claimed += outcome == CLAIMED;
      if (outcome == GONE)
        g_array_append_val (gone, id);
      next = kge_stream_id_increment (&id) ? kge_id_index_at (index, kge_id_index_seek (index, id))
                                           : NULL;
    }
  kge_reply_array_at (call, mark, claimed);
  insert_cursor (call, mark, next);
  kge_reply_array (call, gone->len);
  for (guint i = 0; i < gone->len; i++)
    kge_reply_stream_id (call, g_array_index (gone, KgeStreamId, i));
}

const KgeCommand kge_stream_pending_commands[] = {
  { "xack",
    cmd_xack,
    -4,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_STREAM,
    { KGE_KEY (1, KGE_UPDATES) },
    .syntax = "key group id [id ...]",
    .summary = "Marks entries as dealt with, so that they are no longer pending." },
  { "xpending",
    cmd_xpending,
    -3,
    KGE_CMD_READONLY,
    KGE_ACL_STREAM,
    { KGE_KEY (1, KGE_READS) },
    .syntax = "key group [[IDLE min-idle-time] start end count [consumer]]",
    .summary = "Sums up or lists the entries that a group has read and not acknowledged." },
  { "xclaim",
    cmd_xclaim,
    -6,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_STREAM,
    { KGE_KEY (1, KGE_UPDATES) },
    .syntax =
        "key group consumer min-idle-time id [id ...] [IDLE ms] [TIME unix-time-milliseconds] [RETRYCOUNT count] [FORCE] [JUSTID] [LASTID lastid]",
    .summary = "Hands named pending entries over to another consumer." },
  { "xautoclaim",
    cmd_xautoclaim,
    -6,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_STREAM,
    { KGE_KEY (1, KGE_TRIMS) },
    .syntax = "key group consumer min-idle-time start [COUNT count] [JUSTID]",
    .summary = "Finds entries that have been pending too long and hands them to a consumer." },
  { 0 }
};
