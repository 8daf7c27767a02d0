/* XGROUP. */

#include "commands/families.h"
#include "commands/stream-shared.h"
#include "keyspace/collector.h"
#include "server/blocking.h"
#include "server/server.h"

/* Reads the options after the id. @make_stream is NULL where MKSTREAM is not one. */
static gboolean
parse_options (KgeCall *call, gboolean *make_stream, gint64 *entries_read)
{
  *entries_read = KGE_STREAM_UNKNOWN;
  for (int i = 5; i < call->argc; i++)
    if (make_stream != NULL && kge_argument_is (call, i, "mkstream"))
      *make_stream = TRUE;
    else if (i + 1 == call->argc || !kge_argument_is (call, i, "entriesread"))
      return kge_reply_subcommand_error (call);
    else if (!kge_argument_integer (call, ++i, entries_read))
      return FALSE;
    else if (*entries_read < KGE_STREAM_UNKNOWN)
      return kge_reply_error (call, "ERR value for ENTRIESREAD must be positive or -1");
  return TRUE;
}

static gboolean
open_stream (KgeCall *call, KgeGroupAccess *access, gboolean may_be_missing)
{
  if (!kge_key_open_write (&access->key, call, call->argv[2], KGE_TYPE_STREAM))
    return FALSE;
  access->stream = kge_key_value (&access->key);
  return access->stream != NULL || may_be_missing
         || kge_reply_error (call, "ERR The XGROUP subcommand requires the key to exist. Note that "
                                   "for CREATE you may want to use the MKSTREAM option to create "
                                   "an empty stream automatically.");
}

static gboolean
open_group (KgeCall *call, KgeGroupAccess *access)
{
  return open_stream (call, access, FALSE)
         && (access->group = kge_argument_group (call, access->stream)) != NULL;
}

static gboolean
parse_position (KgeCall *call, const KgeStream *stream, KgeStreamId *id)
{
  if (!kge_argument_is (call, 4, "$"))
    return kge_argument_stream_id (call, 4, id);
  *id = stream != NULL ? stream->last_id : KGE_STREAM_ID_MIN;
  return TRUE;
}

static void
cmd_create (KgeCall *call)
{
  gboolean make_stream = FALSE;
  KgeGroupAccess access;
  gint64 entries_read;
  KgeStreamId id;

  if (!parse_options (call, &make_stream, &entries_read)
      || !open_stream (call, &access, make_stream)
      || (call->argc > 8 && !kge_reply_subcommand_error (call))
      || !parse_position (call, access.stream, &id))
    return;
  if (access.stream == NULL)
    {
      access.stream = kge_stream_new (call->heap);
      kge_key_set_value (&access.key, KGE_TYPE_STREAM, access.stream, KGE_NEVER);
      kge_key_changed (&access.key, KGE_EVENT_STREAM, NULL);
    }
  if (kge_stream_add_group (access.stream, call->heap, call->argv[3], id, entries_read) == NULL)
    {
      kge_reply_error (call, "BUSYGROUP Consumer Group name already exists");
      return;
    }
  kge_key_changed_quietly (&access.key, KGE_EVENT_STREAM, "xgroup-create");
  kge_reply_ok (call);
}

static void
cmd_setid (KgeCall *call)
{
  KgeGroupAccess access;
  gint64 entries_read;
  KgeStreamId id;

  if (!parse_options (call, NULL, &entries_read) || !open_group (call, &access)
      || (call->argc > 7 && !kge_reply_subcommand_error (call)))
    return;
  if (!(kge_argument_is (call, 4, "-") || kge_argument_is (call, 4, "+")
            ? kge_argument_stream_start (call, 4, &id)
            : parse_position (call, access.stream, &id)))
    return;
  access.group->last_id = id;
  access.group->entries_read = entries_read;
  kge_key_changed_quietly (&access.key, KGE_EVENT_STREAM, "xgroup-setid");
  kge_reply_ok (call);
}

static void
cmd_destroy (KgeCall *call)
{
  KgeGroupAccess access;

  if (!open_stream (call, &access, FALSE))
    return;
  access.group = kge_stream_find_group (access.stream, call->argv[3]);
  kge_reply_integer (call, access.group != NULL);
  if (access.group == NULL)
    return;
  kge_collect_value (call->server, KGE_TYPE_STREAM,
                     kge_stream_detach_group (access.stream, call->heap, access.group));
  kge_key_changed_quietly (&access.key, KGE_EVENT_STREAM, "xgroup-destroy");
  /* Consumers that wait must learn that their group is gone. */
  kge_blocking_key_changed (call->server, access.key.db, access.key.name);
}

static void
cmd_createconsumer (KgeCall *call)
{
  KgeGroupAccess access;
  gboolean is_new;

  if (!open_group (call, &access))
    return;
  is_new = kge_stream_find_consumer (access.group, call->argv[4]) == NULL;
  if (is_new)
    kge_group_greet (&access, call, call->argv[4]);
  kge_reply_integer (call, is_new);
}

static void
cmd_delconsumer (KgeCall *call)
{
  KgeGroupAccess access;

  if (!open_group (call, &access))
    return;
  access.consumer = kge_stream_find_consumer (access.group, call->argv[4]);
  kge_reply_integer (call, access.consumer != NULL ? access.consumer->pending.count : 0);
  if (access.consumer == NULL)
    return;
  kge_stream_remove_consumer (access.group, call->heap, access.consumer);
  kge_key_changed_quietly (&access.key, KGE_EVENT_STREAM, "xgroup-delconsumer");
}

static const KgeCommand xgroup_commands[] = {
  { "create",
    cmd_create,
    -5,
    KGE_CMD_GROW,
    KGE_ACL_STREAM,
    { KGE_KEY (2, KGE_INSERTS) },
    .syntax = "key group id|$ [MKSTREAM] [ENTRIESREAD entries-read]",
    .summary = "Adds a consumer group that starts reading after an id." },
  { "setid",
    cmd_setid,
    -5,
    KGE_CMD_WRITE,
    KGE_ACL_STREAM,
    { KGE_KEY (2, KGE_UPDATES) },
    .syntax = "key group id|$ [ENTRIESREAD entries-read]",
    .summary = "Makes a group go on reading after another id." },
  { "destroy",
    cmd_destroy,
    4,
    KGE_CMD_WRITE,
    KGE_ACL_STREAM,
    { KGE_KEY (2, KGE_TRIMS) },
    .syntax = "key group",
    .summary = "Removes a group with its consumers and pending entries." },
  { "createconsumer",
    cmd_createconsumer,
    5,
    KGE_CMD_GROW,
    KGE_ACL_STREAM,
    { KGE_KEY (2, KGE_INSERTS) },
    .syntax = "key group consumer",
    .summary = "Adds a consumer to a group." },
  { "delconsumer",
    cmd_delconsumer,
    5,
    KGE_CMD_WRITE,
    KGE_ACL_STREAM,
    { KGE_KEY (2, KGE_TRIMS) },
    .syntax = "key group consumer",
    .summary = "Removes a consumer, and counts the pending entries that go with it." },
  { 0 }
};

const KgeCommand kge_stream_group_commands[] = {
  { "xgroup", NULL, -2, .subcommands = xgroup_commands,
    .summary = "Manages the consumer groups of a stream." },
  { 0 }
};
