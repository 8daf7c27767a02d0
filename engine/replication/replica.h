/* A server that follows this one, as the primary sees it. */

#pragma once

#include "persist/task.h"
#include "server/client.h"

typedef enum
{
  KGE_REPLICA_GREETING, /* It has sent REPLCONF, and is an ordinary client so far. */
  KGE_REPLICA_QUEUED,
  KGE_REPLICA_SAVING,
  KGE_REPLICA_SENDING,
  KGE_REPLICA_ONLINE,
} KgeReplicaState;

typedef struct KgeReplica
{
  KgeClient *client;
  KgeReplicaState state;
  char *host;
  guint port;
  KgeRdbFormat format;     /* The richest that it is known to read. */
  gboolean knows_renaming; /* It takes a new id with +CONTINUE. */
  gboolean is_old;         /* It asked with SYNC, and acknowledges nothing. */
  gboolean wants_snapshot_only;

  struct KgeFullSync *sync;
  KgeFile snapshot;
  guint64 sent;
  KgeBuffer held; /* The stream since the snapshot. */

  gint64 acknowledged;
  gint64 synced; /* Up to where its AOF is on the device. */
  gint64 heard_at;
} KgeReplica;

/* Created at first use, and freed with the client. */
KgeReplica *kge_replica_of (KgeClient *client);

/* Sends the history from the byte numbered @next, which it must hold. */
void kge_replica_resume (KgeReplica *replica, gint64 next);

/* Sends a snapshot, and then the history since. */
void kge_replica_restart (KgeReplica *replica);

void kge_replica_feed (KgeReplica *replica, KgeSlice bytes);
void kge_replica_acknowledge (KgeReplica *replica, gint64 offset, gint64 synced);

/* Whole seconds since it was last heard from. */
gint64 kge_replica_lag (const KgeReplica *replica);

void kge_replicas_drop (KgeServer *server);
gint64 kge_replicas_tick (KgeServer *server);

/* How many are online and lag no more than `min-replicas-max-lag`. */
guint kge_replicas_count_good (KgeServer *server);
void kge_replicas_update_refusal (KgeServer *server);
