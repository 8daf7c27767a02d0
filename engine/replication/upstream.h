/* A replica's connection to its primary. It starts over after any failure, and keeps its data
 * meanwhile. */

#pragma once

#include "net/link.h"
#include "persist/task.h"
#include "server/client.h"

typedef enum
{
  KGE_UPSTREAM_RESTING,
  KGE_UPSTREAM_RESOLVING,
  KGE_UPSTREAM_CONNECTING,
  KGE_UPSTREAM_GREETING,
  KGE_UPSTREAM_ASKING,    /* PSYNC has been sent. */
  KGE_UPSTREAM_EXPECTING, /* The primary prepares a snapshot. */
  KGE_UPSTREAM_RECEIVING,
  KGE_UPSTREAM_LOADING,
  KGE_UPSTREAM_STREAMING,
} KgeUpstreamState;

typedef struct KgeUpstream
{
  KgeServer *server;
  char *host;
  guint port;
  KgeUpstreamState state;
  gint64 heartbeat_at;
  gint64 heard_at;
  gint64 lost_at;     /* 0 if the link has never been up. */
  char *last_failure; /* So that the log does not repeat it every second. */
  int db;             /* What the stream has selected. */

  /* Until the stream starts. */
  struct KgeLookup *lookup;
  GArray *addresses; /* Those that are left to try. */
  KgeLink *link;
  KgeBuffer input;
  guint replies_due;
  gboolean is_authenticating;
  char id[KGE_ID_LENGTH + 1];
  gint64 offset;
  KgeFile snapshot;
  gint64 snapshot_size; /* Or -1 if it ends with `end_mark`. */
  char end_mark[KGE_ID_LENGTH];
  KgeTask *install;

  /* From then on. */
  KgeClient *client;
  KgeBuffer transaction; /* It counts once it is whole, so that a new link starts before it. */
  gint64 complained_at;
  gint64 synced_offset;
  gint64 marked_offset; /* It is synced once the AOF is, up to `marked_position`. */
  guint64 marked_position;
} KgeUpstream;

KgeUpstream *kge_upstream_new (KgeServer *server, const char *host, guint port);
void kge_upstream_free (KgeUpstream *upstream);
gint64 kge_upstream_tick (KgeUpstream *upstream);

/* A snapshot that cannot be loaded costs the primary dearly, and is asked for this much later. */
#define KGE_MOST_REST_MS 10000

static inline gint64
kge_upstream_heard_at (const KgeUpstream *upstream)
{
  return MAX (upstream->heard_at, upstream->client != NULL ? upstream->client->active_at : 0);
}

static inline gboolean
kge_upstream_is_at (const KgeUpstream *upstream, const char *host, guint port)
{
  return upstream->port == port && g_ascii_strcasecmp (upstream->host, host) == 0;
}

/* Drops the connection, for a reason that is logged. */
void kge_upstream_fail (KgeUpstream *upstream, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* In replication/handshake.c: from a connected `link` to the start of the stream. */
void kge_handshake_begin (KgeUpstream *upstream);
void kge_handshake_receive (KgeUpstream *upstream);

/* In replication/follower.c: the stream. */
void kge_follower_begin (KgeUpstream *upstream);
void kge_follower_end (KgeUpstream *upstream);
void kge_follower_acknowledge (KgeUpstream *upstream);

/* Returns whether more of the stream is known to be on the device. */
gboolean kge_follower_check_sync (KgeUpstream *upstream);
