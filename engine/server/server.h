/* One instance. All of it belongs to the instance's thread; each module keeps its state behind a
 * pointer here. */

#pragma once

#include "keyspace/store.h"
#include "server/census.h"
#include "server/config.h"
#include "server/feed.h"
#include "server/registry.h"

#define KGE_REDIS_VERSION "7.2.6"
#define KGE_ID_LENGTH 40

/* What tests replace. All zeroes is the real world. */
typedef struct
{
  gint64 (*now) (void *clock); /* Unix time in microseconds. */
  void *clock;
  guint64 seed;
  const struct KgeDisk *disk;
  gboolean is_offline; /* MIGRATE and REPLICAOF find no host. */
} KgeEnvironment;

/* What CONFIG RESETSTAT clears. */
typedef struct
{
  guint64 commands;
  guint64 hits;
  guint64 misses;
  guint64 expired_keys;
  guint64 expired_fields;
  guint64 evicted_keys;
  guint64 connections;
  guint64 rejected_connections;
  guint64 input_bytes;
  guint64 output_bytes;
  guint64 reads;
  guint64 writes;
  guint64 error_replies;
  guint64 input_limit_closes;
  guint64 output_limit_closes;
  guint64 freed_later;
  guint64 full_syncs;
  guint64 partial_syncs;
  guint64 refused_partial_syncs;
  guint64 denied[4]; /* By KgeDenial. */
  gsize peak_memory;
} KgeStats;

struct KgeServer
{
  /* Read by every command. */
  gint64 now; /* Unix milliseconds, fixed while a command, transaction or script runs. */
  KgeHeap *heap;
  KgeConfig *config;
  KgeRegistry *registry;
  KgeClient *current;            /* Whose top-level command is running, or NULL. */
  const KgeCall *running;        /* The innermost call. */
  struct KgeChangeRing *history; /* NULL unless `key-history` is set. */
  struct KgeFault *fault;        /* NULL unless one is put on. */
  guint64 changes;               /* Since the start; a command that adds to it propagates. */
  guint epoch;                   /* See KgeEntry. */
  gboolean unit_has_sequel;      /* kge_dispatch_end_unit() has more to do than close the feeds. */
  gboolean announces_own;        /* The change being told of is the server's, not `current`'s. */
  gboolean loading;
  gboolean is_replica;
  gboolean sweep_is_off;   /* By DEBUG: keys expire only when they are opened. */
  gboolean is_stale;       /* A replica without a link to its primary. */
  const char *disk_error;  /* While set, the whole error with which writes are refused. */
  const char *write_error; /* Likewise, for too few replicas. */
  const char *busy_error;  /* Likewise, for all but KGE_CMD_ALLOW_BUSY, while a script overruns. */
  gboolean over_memory;    /* Eviction could not make room before the running command. */
  gint64 paused_until;     /* 0 unless CLIENT PAUSE is in force. */
  gboolean pause_all;
  KgeFeed aof_feed;
  KgeFeed replica_feed;
  KgeStats stats;

  /* The snapshot barrier, which whoever flips `epoch` sets: it must save @entry as it is now. The
   * key API calls it before an entry of the old epoch changes or goes, and then updates the epoch.
   */
  void (*save_entry) (KgeServer *server, KgeStore *store, const KgeEntry *entry);

  KgeDb *dbs;
  GQueue clients;
  KgeCensus census;
  GPtrArray *pending_clients;
  GPtrArray *monitors;
  KgeBufferPool outputs; /* Clients hold a buffer only while they have something to be sent. */
  KgeBufferPool inputs;  /* Likewise for long commands, while they arrive. */
  GHashTable *lent;      /* The strings that are being sent (loan.h), or NULL. */
  GHashTable *clients_by_id;
  guint64 last_client_id;
  gint64 clients_due_at; /* When idle and slow clients are next looked at. */
  int sweep_db;          /* Where the running sweep has come to. */
  gsize sweep_work;
  gint64 sweep_rests_until;
  guint tracker_count;
  GHashTable *error_counts;

  struct KgeAcl *acl;
  struct KgeCollector *collector;
  struct KgeDiagnostics *diagnostics;
  struct KgeEvictor *evictor;
  struct KgeListeners *listeners;
  struct KgePubSub *pubsub;
  struct KgeTracking *tracking;
  struct KgeWaiting *waiting;

  struct KgePersistence *persistence;

  struct KgeReplication *replication;

  struct KgeScripting *scripting;

  struct KgeHost *host; /* NULL unless the instance has a thread of its own. */
  struct KgeLoop *events;
  gsize started_modules;
  struct uv_loop_s *loop;
  gint64 wake_at;
  guint64 caught_up_at; /* When, by uv_hrtime(), `now` was last read between two commands. */
  gboolean stopping;
  gint64 started_at;
  guint64 system_memory;
  size_t resident_memory; /* As INFO last read it, at the next. */
  gint64 resident_at;
  guint16 port;
  char run_id[KGE_ID_LENGTH + 1];
  KgeObserver observer;
  KgeEnvironment environment;
};

/* Builds an instance and loads its data on the calling thread, which then drives it; it listens
 * only if @listen. kge_server_start() does this on a new thread. Takes @config. */
KgeServer *kge_server_new (KgeConfig *config,
                           const KgeObserver *observer,
                           const KgeEnvironment *environment,
                           gboolean listen,
                           GError **error);
void kge_server_destroy (KgeServer *server);

/* All of the former but freeing the structure itself, which an owner may still point at. */
void kge_server_close (KgeServer *server);

/* Puts what has been written so far beyond the reach of a crash. No reply goes out before it. */
void kge_server_commit (KgeServer *server);

/* What happens before the loop sleeps: timed work that is due, the AOF, then clients' replies. */
void kge_server_settle (KgeServer *server);

/* Reads the clock into `now`, and returns it in microseconds. */
gint64 kge_server_read_clock (KgeServer *server);

/* Modules have no timers. Each has a tick function, which does a slice of work of well under a
 * millisecond and returns when it next wants to run (`now` for at once, or KGE_NEVER); this asks
 * for the ticks to run no later than @when. So an idle server sleeps, and tests use virtual time.
 */
static inline void
kge_server_wake_at (KgeServer *server, gint64 when)
{
  if (when < server->wake_at)
    server->wake_at = when;
}

/* From any thread: has the ticks run soon. */
void kge_server_wake (KgeServer *server);

/* For a script that overruns: accepts and answers other clients once, without waiting. Returns
 * FALSE once the server is stopping, and the script must be abandoned. */
gboolean kge_server_pump (KgeServer *server);

typedef enum
{
  KGE_SHUTDOWN_SAVE = 1 << 0,
  KGE_SHUTDOWN_NO_SAVE = 1 << 1,
  KGE_SHUTDOWN_FORCE = 1 << 2,
} KgeShutdownFlags;

/* Stores what must be stored and, unless that fails, ends the loop. */
gboolean kge_server_shut_down (KgeServer *server, KgeShutdownFlags flags, GError **error);

void kge_log (KgeServer *server, KgeLogLevel level, const char *format, ...) G_GNUC_PRINTF (3, 4);
