/* Stream commands of Redis 8.6 and 8.8 that a primary passes on. A replica must follow them, but
 * clients are refused, since the features around them are missing. */

#include "commands/families.h"
#include "commands/stream-shared.h"
#include "server/client.h"

typedef struct
{
  int end;           /* The first argument after the ids. */
  gint64 deliveries; /* Negative to go by the mode. */
  gboolean force;
} Return;

enum
{
  MODE = 3,
  FIRST_ID = 6,
};

static gboolean
check_replayed (KgeCall *call)
{
  return (call->client->flags & KGE_CLIENT_REPLAY)
         || kge_reply_error (call, "ERR unknown command '%s': it is accepted only from a primary",
                             call->command->name);
}

static gboolean
parse_return (KgeCall *call, Return *request)
{
  gint64 count;

  if (!kge_argument_range (call, FIRST_ID - 1, 1, call->argc - FIRST_ID, NULL, &count))
    return FALSE;
  request->end = FIRST_ID + count;
  for (int i = request->end; i < call->argc; i++)
    if (kge_argument_is (call, i, "force"))
      request->force = TRUE;
    else if (i + 1 == call->argc || !kge_argument_is (call, i, "retrycount"))
      return kge_reply_syntax_error (call);
    else if (!kge_argument_count (call, ++i, &request->deliveries))
      return FALSE;
  return TRUE;
}

/* A returned entry goes to the consumer with the empty name, and has been idle since time began. */
static gboolean
return_entry (KgeCall *call, KgeGroupAccess *access, const Return *request, KgeStreamId id)
{
  KgeStreamPending *pending = kge_id_index_find (&access->group->pending, id);
  gint64 deliveries = pending != NULL ? pending->deliveries : 0;
  KgeStreamEntry entry;

  if (pending == NULL && !(request->force && kge_stream_find (access->stream, id, &entry)))
    return FALSE;
  if (request->deliveries >= 0)
    deliveries = request->deliveries;
  else if (kge_argument_is (call, MODE, "fatal"))
    deliveries = G_MAXINT64;
  else if (kge_argument_is (call, MODE, "silent"))
    deliveries -= deliveries > 0;

  kge_group_greet (access, call, KGE_LITERAL (""));
  pending = kge_stream_assign (access->group, call->heap, id, access->consumer);
  pending->deliveries = deliveries;
  pending->delivered_at = 0;
  kge_group_claimed (access, call, id, pending);
  return TRUE;
}

static void
cmd_xnack (KgeCall *call)
{
  Return request = { .deliveries = -1 };
  KgeGroupAccess access;
  gint64 returned = 0;
  KgeStreamId id;

  if (!check_replayed (call) || !parse_return (call, &request)
      || !kge_group_open (&access, call, KGE_OPEN_WRITE))
    return;
  for (int i = FIRST_ID; i < request.end; i++)
    returned +=
        kge_stream_id_parse (call->argv[i], 0, &id) && return_entry (call, &access, &request, id);
  kge_reply_integer (call, returned);
}

/* The primary has dropped duplicate entries already, so its record of producers is not needed. */
static void
cmd_ignore (KgeCall *call)
{
  if (check_replayed (call))
    kge_reply_ok (call);
}

const KgeCommand kge_stream_newer_commands[] = {
  { "xnack",
    cmd_xnack,
    -7,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_STREAM,
    { KGE_KEY (1, KGE_UPDATES) },
    .syntax = "key group SILENT|FAIL|FATAL IDS numids id [id ...] [RETRYCOUNT count] [FORCE]",
    .summary = "Gives pending entries back to their group. Needs Redis 8.8." },
  { "xcfgset",
    cmd_ignore,
    -2,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_STREAM,
    { KGE_KEY (1, KGE_UPDATES) },
    .syntax = "key [IDMP-DURATION seconds] [IDMP-MAXSIZE count]",
    .summary = "Sets how long a stream remembers its producers' messages. Needs Redis 8.6." },
  { "xidmprecord",
    cmd_ignore,
    5,
    KGE_CMD_FAST_WRITE,
    KGE_ACL_STREAM,
    { KGE_KEY (1, KGE_UPDATES) },
    .syntax = "key producer message id",
    .summary = "Restores a stream's memory of one producer's message. Needs Redis 8.6." },
  { 0 }
};
