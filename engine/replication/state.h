/* What the files of replication/ share.
 *
 * A history is the stream of all changes since some data set, named by a random id. An offset
 * counts its bytes, so two servers with the same id and offset have the same data. A replica takes
 * its primary's id and passes the stream on unchanged. */

#pragma once

#include "persist/worker.h"
#include "replication/backlog.h"
#include "replication/replication.h"

#define KGE_HEARTBEAT_MS 1000

typedef struct KgeReplication
{
  char id[KGE_ID_LENGTH + 1];
  char former_id[KGE_ID_LENGTH + 1]; /* The history that this one continues. */
  gint64 former_end;                 /* The first offset that the two do not share, or -1. */
  gint64 offset;
  gint64 write_offset;  /* After the last bytes that were more than a ping. */
  gboolean has_history; /* Nothing is recorded until another server takes part. */
  KgeBacklog backlog;

  GPtrArray *replicas; /* Of KgeReplica. */
  gint64 heartbeat_at;
  gint64 pinged_at;
  gboolean wants_acknowledgements;
  GHashTable *waiters; /* The ids of clients in WAIT or WAITAOF. */

  struct KgeUpstream *upstream; /* NULL on a primary. */
  KgeWorker *resolver;
  struct KgeFailover *failover;
} KgeReplication;

/* Starts recording, unless that has begun. */
void kge_history_record (KgeServer *server);

void kge_history_extend (KgeServer *server, KgeSlice bytes);

/* Carries on under @id, or under a new one if that is NULL. */
void kge_history_rename (KgeServer *server, const char *id);

/* Forgets the history, and takes up the one called @id at @offset. */
void kge_history_replace (KgeServer *server, const char *id, gint64 offset);

/* Whether a replica that wants the history @id from the byte numbered @next can have that. */
gboolean kge_history_holds (const KgeReplication *replication, KgeSlice id, gint64 next);

/* Sets `replicaof` and applies it. @host is NULL for none. */
gboolean kge_replication_follow (KgeServer *server, const char *host, guint port, GError **error);
