#include "server/pubsub.h"

#include "base/glob.h"
#include "commands/arguments.h"
#include "commands/families.h"

static KgeChannelKind
kind_of (const KgeCall *call)
{
  const char *name = call->command->name;

  if (g_str_has_prefix (name, "psub") || g_str_has_prefix (name, "punsub"))
    return KGE_CHANNEL_PATTERN;
  return name[0] == 's' && !g_str_equal (name, "subscribe") ? KGE_CHANNEL_SHARD : KGE_CHANNEL_PLAIN;
}

/* An acknowledgement is a push, so it goes out even while replies are off. */
static void
acknowledge (KgeCall *call, KgeChannelKind kind, const KgeSlice *name)
{
  KgeClient *client = call->client;
  KgeCall push = *call;

  push.output = &client->output;
  kge_pubsub_begin_push (push.output, client, 3);
  kge_reply_text (&push, call->command->name);
  if (name != NULL)
    kge_reply_bulk (&push, *name);
  else
    kge_reply_null (&push);
  kge_reply_integer (&push, kind == KGE_CHANNEL_SHARD
                                ? kge_client_count_channels (client, kind)
                                : kge_client_count_channels (client, KGE_CHANNEL_PLAIN)
                                      + kge_client_count_channels (client, KGE_CHANNEL_PATTERN));
}

static void
cmd_subscribe (KgeCall *call)
{
  KgeChannelKind kind = kind_of (call);

  for (int i = 1; i < call->argc && kind == KGE_CHANNEL_PATTERN; i++)
    if (!kge_argument_pattern (call, i))
      return;
  if (!kge_arguments_can_be_kept (call))
    return;
  for (int i = 1; i < call->argc; i++)
    {
      kge_pubsub_subscribe (call->client, kind, call->argv[i]);
      acknowledge (call, kind, &call->argv[i]);
    }
}

static KgeSlice *
copy_names (GHashTable *table, guint *count)
{
  g_autofree KgeSlice **keys = (KgeSlice **) g_hash_table_get_keys_as_array (table, count);
  g_autofree KgeSlice *names = g_new (KgeSlice, *count);

  for (guint i = 0; i < *count; i++)
    names[i] = *keys[i];
  return kge_slices_copy (names, *count);
}

static void
cmd_unsubscribe (KgeCall *call)
{
  KgeChannelKind kind = kind_of (call);
  g_autofree KgeSlice *all = NULL;
  const KgeSlice *names = call->argv + 1;
  guint count = call->argc - 1;

  if (count == 0 && kge_client_count_channels (call->client, kind) > 0)
    names = all = copy_names (call->client->channels[kind], &count);
  for (guint i = 0; i < count; i++)
    {
      kge_pubsub_unsubscribe (call->client, kind, names[i]);
      acknowledge (call, kind, &names[i]);
    }
  if (count == 0)
    acknowledge (call, kind, NULL);
}

static void
cmd_publish (KgeCall *call)
{
  KgeServer *server = call->server;

  kge_reply_integer (call,
                     kge_pubsub_publish (server, kind_of (call), call->argv[1], call->argv[2]));

  /* A replica's subscribers hear it too, but it is nothing to store. */
  if (server->replica_feed.active)
    kge_feed_append (&server->replica_feed, -1, call->argc, call->argv, call->raw);
}

static void
cmd_channels (KgeCall *call)
{
  gsize mark = kge_reply_mark (call), count = 0;
  GHashTableIter iter;
  KgeSlice *name;

  if (call->argc > 3)
    {
      kge_reply_subcommand_error (call);
      return;
    }
  if (call->argc == 3 && !kge_argument_pattern (call, 2))
    return;
  g_hash_table_iter_init (&iter, kge_pubsub_names (call->server, kind_of (call)));
  while (g_hash_table_iter_next (&iter, (void **) &name, NULL))
    if (call->argc == 2 || kge_glob_match (call->argv[2], *name))
      {
        kge_reply_bulk (call, *name);
        count++;
      }
  kge_reply_array_at (call, mark, count);
}

static void
cmd_numsub (KgeCall *call)
{
  kge_reply_array (call, (call->argc - 2) * 2);
  for (int i = 2; i < call->argc; i++)
    {
      kge_reply_bulk (call, call->argv[i]);
      kge_reply_integer (
          call, kge_pubsub_count_subscribers (call->server, kind_of (call), call->argv[i]));
    }
}

static void
cmd_numpat (KgeCall *call)
{
  kge_reply_integer (call,
                     g_hash_table_size (kge_pubsub_names (call->server, KGE_CHANNEL_PATTERN)));
}

#define QUERY (KGE_CMD_PUBSUB | KGE_CMD_ANY_TIME)
#define LISTENER (QUERY | KGE_CMD_NO_SCRIPT | KGE_CMD_SUBSCRIBED)
#define SPEAKER (QUERY | KGE_CMD_FAST | KGE_CMD_MAY_REPLICATE)

/* clang-format off */
static const KgeCommand subcommands[] = {
  { "channels", cmd_channels, -2, QUERY,
    .syntax = "[pattern]", .summary = "Lists the channels that have subscribers." },
  { "numpat", cmd_numpat, 2, QUERY,
    .syntax = "", .summary = "Counts the patterns that have subscribers." },
  { "numsub", cmd_numsub, -2, QUERY,
    .syntax = "[channel ...]", .summary = "Counts the subscribers of each channel." },
  { "shardchannels", cmd_channels, -2, QUERY,
    .syntax = "[pattern]", .summary = "Lists the shard channels that have subscribers." },
  { "shardnumsub", cmd_numsub, -2, QUERY,
    .syntax = "[channel ...]", .summary = "Counts the subscribers of each shard channel." },
  { 0 }
};

const KgeCommand kge_pubsub_commands[] = {
  { "subscribe", cmd_subscribe, -2, LISTENER,
    .syntax = "channel [channel ...]", .summary = "Listens to channels." },
  { "psubscribe", cmd_subscribe, -2, LISTENER,
    .syntax = "pattern [pattern ...]", .summary = "Listens to all channels that match." },
  { "ssubscribe", cmd_subscribe, -2, LISTENER, 0, { KGE_KEYS (1, -1, 1, KGE_USE_NOT_KEY) },
    .syntax = "channel [channel ...]", .summary = "Listens to shard channels." },
  { "unsubscribe", cmd_unsubscribe, -1, LISTENER,
    .syntax = "[channel ...]", .summary = "Leaves some channels, or all." },
  { "punsubscribe", cmd_unsubscribe, -1, LISTENER,
    .syntax = "[pattern ...]", .summary = "Leaves some patterns, or all." },
  { "sunsubscribe", cmd_unsubscribe, -1, LISTENER, 0, { KGE_KEYS (1, -1, 1, KGE_USE_NOT_KEY) },
    .syntax = "[channel ...]", .summary = "Leaves some shard channels, or all." },
  { "publish", cmd_publish, 3, SPEAKER,
    .syntax = "channel message", .summary = "Sends a message, and counts those who get it." },
  { "spublish", cmd_publish, 3, SPEAKER, 0, { KGE_KEY (1, KGE_USE_NOT_KEY) },
    .syntax = "channel message", .summary = "Sends a message on a shard channel." },
  { "pubsub", NULL, -2, .subcommands = subcommands,
    .syntax = "subcommand [argument ...]", .summary = "Reports on channels and subscribers." },
  { 0 }
};
/* clang-format on */
