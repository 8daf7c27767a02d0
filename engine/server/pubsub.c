#include "server/pubsub.h"

#include "base/glob.h"
#include "protocol/resp.h"
#include "server/notify.h"

#define SCRATCH_CAPACITY (64 * 1024)

typedef struct KgePubSub
{
  /* From a name to a GQueue of clients, whose links are the values of the clients' own tables. */
  GHashTable *channels[KGE_CHANNEL_KINDS];
  KgeBroadcast broadcasts[2]; /* For RESP2 and RESP3. */
  KgeBuffer name;
} KgePubSub;

gboolean
kge_pubsub_start (KgeServer *server, GError **error)
{
  server->pubsub = g_new0 (KgePubSub, 1);
  for (int kind = 0; kind < KGE_CHANNEL_KINDS; kind++)
    server->pubsub->channels[kind] = kge_slice_map_new (g_free, (GDestroyNotify) g_queue_free);
  return TRUE;
}

void
kge_pubsub_stop (KgeServer *server)
{
  for (int kind = 0; kind < KGE_CHANNEL_KINDS; kind++)
    g_hash_table_unref (server->pubsub->channels[kind]);
  for (gsize i = 0; i < G_N_ELEMENTS (server->pubsub->broadcasts); i++)
    kge_buffer_clear (&server->pubsub->broadcasts[i].bytes);
  kge_buffer_clear (&server->pubsub->name);
  g_clear_pointer (&server->pubsub, g_free);
}

GHashTable *
kge_pubsub_names (KgeServer *server, KgeChannelKind kind)
{
  return server->pubsub->channels[kind];
}

gsize
kge_pubsub_count_subscribers (KgeServer *server, KgeChannelKind kind, KgeSlice name)
{
  GQueue *subscribers = g_hash_table_lookup (server->pubsub->channels[kind], &name);

  return subscribers != NULL ? subscribers->length : 0;
}

void
kge_pubsub_subscribe (KgeClient *client, KgeChannelKind kind, KgeSlice name)
{
  GHashTable *channels = client->server->pubsub->channels[kind];
  KgeSlice *shared_name;
  GQueue *subscribers;

  if (client->channels[kind] == NULL)
    client->channels[kind] = kge_slice_map_new (NULL, NULL);
  if (g_hash_table_contains (client->channels[kind], &name))
    return;
  if (!g_hash_table_lookup_extended (channels, &name, (void **) &shared_name,
                                     (void **) &subscribers))
    g_hash_table_insert (channels, shared_name = kge_slices_copy (&name, 1),
                         subscribers = g_queue_new ());
  g_queue_push_tail (subscribers, client);
  g_hash_table_insert (client->channels[kind], shared_name, subscribers->tail);
  client->flags |= KGE_CLIENT_SUBSCRIBED;
}

static gboolean
leave_channel (void *name, void *link, void *channels)
{
  GQueue *subscribers = g_hash_table_lookup (channels, name);

  g_queue_delete_link (subscribers, link);
  if (subscribers->length == 0)
    g_hash_table_remove (channels, name);
  return TRUE;
}

void
kge_pubsub_unsubscribe (KgeClient *client, KgeChannelKind kind, KgeSlice name)
{
  guint left = 0;
  void *link;

  if (client->channels[kind] == NULL
      || !g_hash_table_steal_extended (client->channels[kind], &name, NULL, &link))
    return;
  leave_channel (&name, link, client->server->pubsub->channels[kind]);
  for (int other = 0; other < KGE_CHANNEL_KINDS; other++)
    left += kge_client_count_channels (client, other);
  if (left == 0)
    client->flags &= ~KGE_CLIENT_SUBSCRIBED;
}

void
kge_pubsub_forget (KgeClient *client)
{
  for (int kind = 0; kind < KGE_CHANNEL_KINDS; kind++)
    if (client->channels[kind] != NULL)
      {
        g_hash_table_foreach_steal (client->channels[kind], leave_channel,
                                    client->server->pubsub->channels[kind]);
        g_clear_pointer (&client->channels[kind], g_hash_table_unref);
      }
  client->flags &= ~KGE_CLIENT_SUBSCRIBED;
}

void
kge_pubsub_begin_push (KgeBuffer *buffer, const KgeClient *client, gsize length)
{
  kge_resp_header (buffer, client->protocol == 3 ? '>' : '*', length);
}

static gsize
deliver (KgePubSub *pubsub, const GQueue *subscribers, int count, const KgeSlice *parts)
{
  for (const GList *node = subscribers->head; node != NULL; node = node->next)
    {
      KgeClient *client = node->data;
      KgeBroadcast *broadcast = &pubsub->broadcasts[client->protocol == 3];

      if (!kge_broadcast_has_message (broadcast))
        {
          kge_pubsub_begin_push (&broadcast->bytes, client, count);
          for (int i = 0; i < count; i++)
            kge_resp_bulk (&broadcast->bytes, parts[i]);
        }
      kge_broadcast_deliver (broadcast, client);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (pubsub->broadcasts); i++)
    kge_broadcast_end_message (&pubsub->broadcasts[i]);
  return subscribers->length;
}

gsize
kge_pubsub_publish (KgeServer *server, KgeChannelKind kind, KgeSlice name, KgeSlice message)
{
  KgePubSub *pubsub = server->pubsub;
  KgeSlice label = kind == KGE_CHANNEL_SHARD ? KGE_LITERAL ("smessage") : KGE_LITERAL ("message");
  GQueue *subscribers = g_hash_table_lookup (pubsub->channels[kind], &name);
  gsize count = 0;
  GHashTableIter iter;
  KgeSlice *pattern;

  if (subscribers != NULL)
    count += deliver (pubsub, subscribers, 3, (KgeSlice[]){ label, name, message });
  if (kind == KGE_CHANNEL_SHARD || g_hash_table_size (pubsub->channels[KGE_CHANNEL_PATTERN]) == 0)
    return count;

  g_hash_table_iter_init (&iter, pubsub->channels[KGE_CHANNEL_PATTERN]);
  while (g_hash_table_iter_next (&iter, (void **) &pattern, (void **) &subscribers))
    if (kge_glob_match (*pattern, name))
      count += deliver (pubsub, subscribers, 4,
                        (KgeSlice[]){ KGE_LITERAL ("pmessage"), *pattern, name, message });
  return count;
}

static void
publish_event (KgeServer *server, KgeSlice prefix, int db, KgeSlice subject, KgeSlice message)
{
  KgeBuffer *name = &server->pubsub->name;

  kge_buffer_append (name, prefix);
  kge_buffer_append (name, KGE_INTEGER_TEXT (db));
  kge_buffer_append (name, KGE_LITERAL ("__:"));
  kge_buffer_append (name, subject);
  kge_pubsub_publish (server, KGE_CHANNEL_PLAIN, kge_buffer_slice (name), message);
  kge_buffer_reset (name, SCRATCH_CAPACITY);
}

void
kge_notify (KgeServer *server, KgeDb *db, KgeSlice key, KgeEventClass class, const char *event)
{
  gint64 wanted = server->config->notify_keyspace_events;

  if (!(wanted & class) || server->loading)
    return;
  if (wanted & KGE_EVENT_KEYSPACE)
    publish_event (server, KGE_LITERAL ("__keyspace@"), db->number, key, kge_slice_of (event));
  if (wanted & KGE_EVENT_KEYEVENT)
    publish_event (server, KGE_LITERAL ("__keyevent@"), db->number, kge_slice_of (event), key);
}
