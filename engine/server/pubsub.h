/* Channels, patterns and shard channels, with their subscribers. */

#pragma once

#include "server/client.h"
#include "server/server.h"

gboolean kge_pubsub_start (KgeServer *server, GError **error);
void kge_pubsub_stop (KgeServer *server);

/* Both may be repeated. The keys of the client's `channels` are pointers to the names. */
void kge_pubsub_subscribe (KgeClient *client, KgeChannelKind kind, KgeSlice name);
void kge_pubsub_unsubscribe (KgeClient *client, KgeChannelKind kind, KgeSlice name);
void kge_pubsub_forget (KgeClient *client);

/* @kind is plain or shard. Returns the number of deliveries. */
gsize kge_pubsub_publish (KgeServer *server, KgeChannelKind kind, KgeSlice name, KgeSlice message);

/* Starts a message of @length parts in @client's protocol. */
void kge_pubsub_begin_push (KgeBuffer *buffer, const KgeClient *client, gsize length);

/* The names that have subscribers, as the keys of a table that must not be changed. */
GHashTable *kge_pubsub_names (KgeServer *server, KgeChannelKind kind);
gsize kge_pubsub_count_subscribers (KgeServer *server, KgeChannelKind kind, KgeSlice name);

static inline guint
kge_client_count_channels (const KgeClient *client, KgeChannelKind kind)
{
  return client->channels[kind] != NULL ? g_hash_table_size (client->channels[kind]) : 0;
}
