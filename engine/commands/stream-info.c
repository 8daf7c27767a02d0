/* XINFO. */

#include "commands/families.h"
#include "commands/stream-shared.h"
#include "server/server.h"

#define DEFAULT_FULL_COUNT 10

static const KgeStream *
open_stream (KgeCall *call)
{
  KgeKey key;

  if (!kge_key_open_read (&key, call, call->argv[2], KGE_TYPE_STREAM))
    return NULL;
  if (key.entry == NULL)
    kge_reply_error (call, "ERR no such key");
  return kge_key_value (&key);
}

static void
reply_id_field (KgeCall *call, const char *name, KgeStreamId id)
{
  kge_reply_text (call, name);
  kge_reply_stream_id (call, id);
}

static void
reply_optional_field (KgeCall *call, const char *name, gboolean known, gint64 value)
{
  if (known)
    kge_reply_integer_field (call, name, value);
  else
    kge_reply_text_field (call, name, NULL);
}

static void
begin_named_map (KgeCall *call, KgeSlice name, gsize pairs)
{
  kge_reply_map (call, pairs);
  kge_reply_text (call, "name");
  kge_reply_bulk (call, name);
}

static void
reply_progress (KgeCall *call, const KgeStream *stream, const KgeStreamGroup *group)
{
  gint64 lag;
  gboolean lag_known = kge_stream_lag (stream, group, &lag);

  reply_id_field (call, "last-delivered-id", group->last_id);
  reply_optional_field (call, "entries-read", group->entries_read != KGE_STREAM_UNKNOWN,
                        group->entries_read);
  reply_optional_field (call, "lag", lag_known, lag);
}

static void
reply_pending (KgeCall *call, const KgeIdIndex *index, gsize count, gboolean with_consumer)
{
  KgeIdPosition position = KGE_ID_START;

  count = MIN (count, index->count);
  kge_reply_integer_field (call, "pel-count", index->count);
  kge_reply_text (call, "pending");
  kge_reply_array (call, count);
  while (count-- > 0)
    {
      const KgeIdSlot *slot = kge_id_index_next (index, &position);
      const KgeStreamPending *pending = slot->item;

      kge_reply_array (call, with_consumer ? 4 : 3);
      kge_reply_stream_id (call, slot->id);
      if (with_consumer)
        kge_reply_bulk (call, pending->consumer->name);
      kge_reply_integer (call, pending->delivered_at);
      kge_reply_integer (call, pending->deliveries);
    }
}

static void
reply_whole_group (KgeCall *call, const KgeStream *stream, const KgeStreamGroup *group, gsize count)
{
  begin_named_map (call, group->name, 7);
  reply_progress (call, stream, group);
  reply_pending (call, &group->pending, count, TRUE);
  kge_reply_text (call, "consumers");
  kge_reply_array (call, group->consumers.count);
  for (gsize i = 0; i < group->consumers.count; i++)
    {
      const KgeStreamConsumer *consumer = group->consumers.items[i];

      begin_named_map (call, consumer->name, 5);
      kge_reply_integer_field (call, "seen-time", consumer->seen_at);
      kge_reply_integer_field (call, "active-time", consumer->active_at);
      reply_pending (call, &consumer->pending, count, FALSE);
    }
}

/* The two radix-tree fields give the chunks, and the nodes of the index over them. */
static void
reply_counters (KgeCall *call, const KgeStream *stream)
{
  kge_reply_integer_field (call, "length", stream->length);
  kge_reply_integer_field (call, "radix-tree-keys", stream->chunks.count);
  kge_reply_integer_field (call, "radix-tree-nodes", stream->chunks.page_count + 1);
  reply_id_field (call, "last-generated-id", stream->last_id);
  reply_id_field (call, "max-deleted-entry-id", stream->max_deleted_id);
  kge_reply_integer_field (call, "entries-added", stream->entries_added);
  reply_id_field (call, "recorded-first-entry-id", kge_stream_first_id (stream));
}

static void
reply_summary (KgeCall *call, const KgeStream *stream)
{
  KgeStreamCursor start = kge_stream_seek (stream, KGE_STREAM_ID_MIN);
  KgeStreamCursor end = kge_stream_seek_after (stream, KGE_STREAM_ID_MAX);
  KgeStreamEntry entry;

  kge_reply_map (call, 10);
  reply_counters (call, stream);
  kge_reply_integer_field (call, "groups", stream->groups.count);
  for (int last = 0; last < 2; last++)
    {
      kge_reply_text (call, last ? "last-entry" : "first-entry");
      if (last ? kge_stream_previous (&end, &entry) : kge_stream_next (&start, &entry))
        kge_reply_stream_entry (call, entry);
      else
        kge_reply_null (call);
    }
}

static gboolean
parse_full (KgeCall *call, gint64 *count)
{
  if (!kge_argument_is (call, 3, "full")
      || (call->argc != 4 && (call->argc != 6 || !kge_argument_is (call, 4, "count"))))
    return kge_reply_subcommand_error (call);
  if (call->argc == 6 && !kge_argument_integer (call, 5, count))
    return FALSE;
  if (*count <= 0)
    *count = *count == 0 ? G_MAXINT64 : DEFAULT_FULL_COUNT;
  return TRUE;
}

static void
cmd_stream (KgeCall *call)
{
  const KgeStream *stream = open_stream (call);
  gint64 count = DEFAULT_FULL_COUNT;

  if (stream != NULL && call->argc == 3)
    reply_summary (call, stream);
  if (stream == NULL || call->argc == 3 || !parse_full (call, &count))
    return;

  kge_reply_map (call, 9);
  reply_counters (call, stream);
  kge_reply_text (call, "entries");
  kge_reply_stream_range (call, stream, KGE_STREAM_ID_MIN, KGE_STREAM_ID_MAX, count, FALSE);
  kge_reply_text (call, "groups");
  kge_reply_array (call, stream->groups.count);
  for (gsize i = 0; i < stream->groups.count; i++)
    reply_whole_group (call, stream, stream->groups.items[i], count);
}

static void
cmd_groups (KgeCall *call)
{
  const KgeStream *stream = open_stream (call);

  if (stream == NULL)
    return;
  kge_reply_array (call, stream->groups.count);
  for (gsize i = 0; i < stream->groups.count; i++)
    {
      const KgeStreamGroup *group = stream->groups.items[i];

      begin_named_map (call, group->name, 6);
      kge_reply_integer_field (call, "consumers", group->consumers.count);
      kge_reply_integer_field (call, "pending", group->pending.count);
      reply_progress (call, stream, group);
    }
}

static void
cmd_consumers (KgeCall *call)
{
  const KgeStream *stream = open_stream (call);
  const KgeStreamGroup *group = stream != NULL ? kge_argument_group (call, stream) : NULL;
  gint64 now = call->server->now;

  if (group == NULL)
    return;
  kge_reply_array (call, group->consumers.count);
  for (gsize i = 0; i < group->consumers.count; i++)
    {
      const KgeStreamConsumer *consumer = group->consumers.items[i];

      begin_named_map (call, consumer->name, 4);
      kge_reply_integer_field (call, "pending", consumer->pending.count);
      kge_reply_integer_field (call, "idle", now - CLAMP (consumer->seen_at, 0, now));
      kge_reply_integer_field (call, "inactive",
                               consumer->active_at < 0 ? -1 : now - MIN (consumer->active_at, now));
    }
}

static const KgeCommand xinfo_commands[] = {
  { "stream",
    cmd_stream,
    -3,
    KGE_CMD_READONLY,
    KGE_ACL_STREAM,
    { KGE_KEY (2, KGE_READS) },
    .syntax = "key [FULL [COUNT count]]",
    .summary = "Describes a stream; with FULL, its entries, groups and consumers too." },
  { "groups",
    cmd_groups,
    3,
    KGE_CMD_READONLY,
    KGE_ACL_STREAM,
    { KGE_KEY (2, KGE_READS) },
    .syntax = "key",
    .summary = "Lists a stream's groups and how far each has read." },
  { "consumers",
    cmd_consumers,
    4,
    KGE_CMD_READONLY,
    KGE_ACL_STREAM,
    { KGE_KEY (2, KGE_READS) },
    .syntax = "key group",
    .summary = "Lists a group's consumers and when each was last at work." },
  { 0 }
};

const KgeCommand kge_stream_info_commands[] = {
  { "xinfo", NULL, -2, .subcommands = xinfo_commands,
    .summary = "Describes streams, their groups and their consumers." },
  { 0 }
};
