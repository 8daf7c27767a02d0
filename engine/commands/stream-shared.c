#include "commands/stream-shared.h"

#include "server/server.h"

KgeSlice
kge_stream_id_format (char *room, KgeStreamId id)
{
  gsize length = kge_format_unsigned (room, id.time).length;

  room[length++] = '-';
  return KGE_SLICE (room, length + kge_format_unsigned (room + length, id.sequence).length);
}

static gboolean
parse_part (const char *start, const char *end, guint64 *part)
{
  start += start < end && *start == '+';
  return kge_parse_unsigned (KGE_SLICE (start, end - start), part);
}

gboolean
kge_stream_id_parse (KgeSlice text, guint64 default_sequence, KgeStreamId *id)
{
  const char *end = text.data + text.length;
  const char *dash = memchr (text.data, '-', text.length);

  id->sequence = default_sequence;
  return parse_part (text.data, dash != NULL ? dash : end, &id->time)
         && (dash == NULL || parse_part (dash + 1, end, &id->sequence));
}

gboolean
kge_reply_invalid_stream_id (KgeCall *call)
{
  return kge_reply_error (call, "ERR Invalid stream ID specified as stream command argument");
}

gboolean
kge_argument_stream_id (KgeCall *call, int index, KgeStreamId *id)
{
  return kge_stream_id_parse (call->argv[index], 0, id) || kge_reply_invalid_stream_id (call);
}

gboolean
kge_arguments_are_stream_ids (KgeCall *call, int first)
{
  KgeStreamId id;

  for (int i = first; i < call->argc; i++)
    if (!kge_argument_stream_id (call, i, &id))
      return FALSE;
  return TRUE;
}

static gboolean
argument_bound (KgeCall *call, int index, gboolean is_end, KgeStreamId *id)
{
  KgeSlice text = call->argv[index];
  gsize exclusive = text.length > 1 && text.data[0] == '(';

  if (kge_slice_is (text, "-") || kge_slice_is (text, "+"))
    {
      *id = text.data[0] == '-' ? KGE_STREAM_ID_MIN : KGE_STREAM_ID_MAX;
      return TRUE;
    }
  if (!kge_stream_id_parse (KGE_SLICE (text.data + exclusive, text.length - exclusive),
                            is_end ? G_MAXUINT64 : 0, id))
    return kge_reply_invalid_stream_id (call);
  if (exclusive && !(is_end ? kge_stream_id_decrement (id) : kge_stream_id_increment (id)))
    return kge_reply_error (call, "ERR invalid %s ID for the interval", is_end ? "end" : "start");
  return TRUE;
}

gboolean
kge_argument_stream_start (KgeCall *call, int index, KgeStreamId *id)
{
  return argument_bound (call, index, FALSE, id);
}

gboolean
kge_argument_stream_end (KgeCall *call, int index, KgeStreamId *id)
{
  return argument_bound (call, index, TRUE, id);
}

gboolean
kge_parse_delete_policy (KgeSlice word, KgeDeletePolicy *policy)
{
  if (kge_slice_is (word, "keepref"))
    *policy = KGE_KEEP_REFERENCES;
  else if (kge_slice_is (word, "delref"))
    *policy = KGE_DELETE_REFERENCES;
  else if (kge_slice_is (word, "acked"))
    *policy = KGE_ONLY_ACKNOWLEDGED;
  else
    return FALSE;
  return TRUE;
}

void
kge_reply_stream_id (KgeCall *call, KgeStreamId id)
{
  char room[KGE_STREAM_ID_SIZE];

  kge_reply_bulk (call, kge_stream_id_format (room, id));
}

void
kge_reply_stream_entry (KgeCall *call, KgeStreamEntry entry)
{
  kge_reply_array (call, 2);
  kge_reply_stream_id (call, entry.id);
  kge_reply_array (call, entry.pairs * 2);
  for (gsize i = 0; i < entry.pairs; i++)
    {
      KgeSlice field, value;

      kge_stream_entry_read (&entry, &field, &value);
      kge_reply_bulk (call, field);
      kge_reply_bulk (call, value);
    }
}

void
kge_reply_stream_range (KgeCall *call,
                        const KgeStream *stream,
                        KgeStreamId start,
                        KgeStreamId end,
                        gsize count,
                        gboolean reverse)
{
  KgeStreamCursor cursor =
      reverse ? kge_stream_seek_after (stream, end) : kge_stream_seek (stream, start);
  gsize mark = kge_reply_mark (call);
  gsize replied = 0;
  KgeStreamEntry entry;

  for (; replied < count; replied++)
    {
      if (reverse ? !kge_stream_previous (&cursor, &entry) || kge_stream_id_before (entry.id, start)
                  : !kge_stream_next (&cursor, &entry) || kge_stream_id_before (end, entry.id))
        break;
      kge_reply_stream_entry (call, entry);
    }
  kge_reply_array_at (call, mark, replied);
}

gboolean
kge_group_open (KgeGroupAccess *access, KgeCall *call, KgeOpenFlags flags)
{
  if (!(flags & KGE_OPEN_WRITE ? kge_key_open_write : kge_key_open_read) (
          &access->key, call, call->argv[1], KGE_TYPE_STREAM))
    return FALSE;
  access->stream = kge_key_value (&access->key);
  access->group =
      access->stream != NULL ? kge_stream_find_group (access->stream, call->argv[2]) : NULL;
  return access->group != NULL
         || kge_reply_error (call, "NOGROUP No such key '%.*s' or consumer group '%.*s'",
                             KGE_PRINT (call->argv[1]), KGE_PRINT (call->argv[2]));
}

KgeStreamGroup *
kge_argument_group (KgeCall *call, const KgeStream *stream)
{
  KgeStreamGroup *group = kge_stream_find_group (stream, call->argv[3]);

  if (group == NULL)
    kge_reply_error (call, "NOGROUP No such consumer group '%.*s' for key name '%.*s'",
                     KGE_PRINT (call->argv[3]), KGE_PRINT (call->argv[2]));
  return group;
}

void
kge_group_greet (KgeGroupAccess *access, KgeCall *call, KgeSlice name)
{
  access->consumer = kge_stream_find_consumer (access->group, name);
  if (access->consumer == NULL)
    {
      access->consumer = kge_stream_add_consumer (access->group, call->heap, name, 0);
      kge_key_changed_quietly (&access->key, KGE_EVENT_STREAM, "xgroup-createconsumer");
      KGE_PROPAGATE (call, KGE_LITERAL ("XGROUP"), KGE_LITERAL ("CREATECONSUMER"), access->key.name,
                     access->group->name, name);
    }
  access->consumer->seen_at = call->server->now;
}

void
kge_group_claimed (KgeGroupAccess *access,
                   KgeCall *call,
                   KgeStreamId id,
                   const KgeStreamPending *pending)
{
  kge_key_changed_quietly (&access->key, KGE_EVENT_STREAM, NULL);
  if (kge_call_is_propagating (call))
    KGE_PROPAGATE (call, KGE_LITERAL ("XCLAIM"), access->key.name, access->group->name,
                   pending->consumer->name, KGE_LITERAL ("0"), KGE_STREAM_ID_TEXT (id),
                   KGE_LITERAL ("TIME"), KGE_INTEGER_TEXT (pending->delivered_at),
                   KGE_LITERAL ("RETRYCOUNT"), KGE_INTEGER_TEXT (pending->deliveries),
                   KGE_LITERAL ("FORCE"), KGE_LITERAL ("JUSTID"), KGE_LITERAL ("LASTID"),
                   KGE_STREAM_ID_TEXT (access->group->last_id));
}

void
kge_group_moved (KgeGroupAccess *access, KgeCall *call)
{
  kge_key_changed_quietly (&access->key, KGE_EVENT_STREAM, NULL);
  if (kge_call_is_propagating (call))
    KGE_PROPAGATE (call, KGE_LITERAL ("XGROUP"), KGE_LITERAL ("SETID"), access->key.name,
                   access->group->name, KGE_STREAM_ID_TEXT (access->group->last_id),
                   KGE_LITERAL ("ENTRIESREAD"), KGE_INTEGER_TEXT (access->group->entries_read));
}

gboolean
kge_group_forget (KgeKey *key, KgeCall *call, KgeStreamGroup *group, KgeStreamId id)
{
  if (!kge_stream_acknowledge (group, call->heap, id))
    return FALSE;
  kge_key_changed_quietly (key, KGE_EVENT_STREAM, NULL);
  KGE_PROPAGATE (call, KGE_LITERAL ("XACK"), key->name, group->name, KGE_STREAM_ID_TEXT (id));
  return TRUE;
}

gboolean
kge_stream_is_needed (const KgeStream *stream, KgeStreamId id)
{
  for (gsize i = 0; i < stream->groups.count; i++)
    {
      const KgeStreamGroup *group = stream->groups.items[i];

      if (kge_stream_id_before (group->last_id, id)
          || kge_id_index_find (&group->pending, id) != NULL)
        return TRUE;
    }
  return FALSE;
}

/* The steps go on as XACK and XDEL, which replicas without these policies understand. */
gboolean
kge_stream_delete_by_policy (KgeKey *key, KgeCall *call, KgeStreamId id, KgeDeletePolicy policy)
{
  KgeStream *stream = kge_key_value (key);

  if (policy == KGE_ONLY_ACKNOWLEDGED && kge_stream_is_needed (stream, id))
    return FALSE;
  for (gsize i = 0; policy == KGE_DELETE_REFERENCES && i < stream->groups.count; i++)
    kge_group_forget (key, call, stream->groups.items[i], id);
  if (!kge_stream_delete (stream, call->heap, id))
    return FALSE;
  KGE_PROPAGATE (call, KGE_LITERAL ("XDEL"), key->name, KGE_STREAM_ID_TEXT (id));
  return TRUE;
}
