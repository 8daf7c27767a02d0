/* The settings. server/directives.c describes each; those without a field here have no effect. */

#pragma once

#include "base/slice.h"
#include "keyglass-engine.h"

#define KGE_PORT_AUTO (-1)

typedef enum
{
  KGE_EVICT_VOLATILE_LRU,
  KGE_EVICT_VOLATILE_LFU,
  KGE_EVICT_VOLATILE_RANDOM,
  KGE_EVICT_VOLATILE_TTL,
  KGE_EVICT_ALLKEYS_LRU,
  KGE_EVICT_ALLKEYS_LFU,
  KGE_EVICT_ALLKEYS_RANDOM,
  KGE_EVICT_NOTHING,
} KgeEvictionPolicy;

typedef enum
{
  KGE_FSYNC_EVERYSEC,
  KGE_FSYNC_ALWAYS,
  KGE_FSYNC_NO,
} KgeFsyncPolicy;

typedef enum
{
  KGE_ALLOW_NOBODY,
  KGE_ALLOW_ANYBODY,
  KGE_ALLOW_LOCAL,
} KgeAllowance;

typedef enum
{
  KGE_CLASS_NORMAL,
  KGE_CLASS_REPLICA,
  KGE_CLASS_PUBSUB,
  KGE_CLASSES,
} KgeClientClass;

typedef struct
{
  gint64 hard;
  gint64 soft;
  gint64 soft_seconds;
} KgeOutputLimit;

typedef struct
{
  gint64 seconds;
  gint64 changes;
} KgeSaveRule;

/* Every number, switch and choice is a gint64, and no text is NULL. */
struct KgeConfig
{
  char *file;         /* The redis.conf that was loaded, as an absolute path; or NULL. */
  char **texts;       /* Each directive's value as CONFIG GET gives it, in the table's order. */
  gboolean *written;  /* Whether anyone has set it. */
  GPtrArray *foreign; /* The names of directives that were accepted and have no row. */

  /* Listening and clients */
  gint64 port;
  const char *bind; /* Addresses between spaces; "" if not given. */
  gint64 protected_mode;
  const char *unixsocket;
  gint64 unixsocketperm;
  gint64 tcp_backlog;
  gint64 tcp_keepalive;
  gint64 timeout;
  gint64 maxclients;
  gint64 proto_max_bulk_len;
  gint64 client_query_buffer_limit;
  KgeOutputLimit output_limits[KGE_CLASSES];

  /* Security */
  const char *requirepass;
  const char *aclfile;
  gint64 acllog_max_len;
  gint64 acl_pubsub_default; /* Whether new users get every channel. */
  gint64 enable_protected_configs;
  gint64 enable_debug_command;
  GPtrArray *users;   /* Of GStrv: a name and its rules. */
  GPtrArray *renames; /* Of GStrv: a command and its new name. */

  /* Keyspace */
  gint64 databases;
  gint64 notify_keyspace_events;
  gint64 maxmemory;
  gint64 memory_ceiling_percent;
  gint64 maxmemory_policy;
  gint64 maxmemory_samples;
  gint64 lfu_log_factor;
  gint64 lfu_decay_time;
  gint64 tracking_table_max_keys;
  gint64 hash_max_listpack_entries;
  gint64 hash_max_listpack_value;
  gint64 set_max_intset_entries;
  gint64 set_max_listpack_entries;
  gint64 set_max_listpack_value;
  gint64 zset_max_listpack_entries;
  gint64 zset_max_listpack_value;
  gint64 hll_sparse_max_bytes;
  gint64 stream_node_max_bytes;
  gint64 stream_node_max_entries;
  gint64 busy_reply_threshold;
  gint64 script_max_memory;

  /* Diagnosis */
  gint64 loglevel;
  const char *logfile;
  const char *pidfile;
  gint64 slowlog_log_slower_than;
  gint64 slowlog_max_len;
  gint64 latency_monitor_threshold;
  gint64 key_history;
  gint64 latency_tracking;
  const char *latency_tracking_info_percentiles;

  /* Cluster */
  gint64 cluster_enabled;
  const char *cluster_announce_ip;
  gint64 cluster_announce_port;

  /* Persistence */
  const char *dir; /* Absolute. */
  const char *dbfilename;
  GArray *save_rules;
  gint64 stop_writes_on_bgsave_error;
  gint64 rdbcompression;
  gint64 rdb_skip_unsupported;
  gint64 appendonly;
  const char *appendfilename;
  const char *appenddirname;
  gint64 appendfsync;
  gint64 no_appendfsync_on_rewrite;
  gint64 auto_aof_rewrite_percentage;
  gint64 auto_aof_rewrite_min_size;
  gint64 aof_load_truncated;

  /* Replication */
  const char *replicaof; /* "host port", or "". */
  const char *masterauth;
  const char *masteruser;
  gint64 replica_read_only;
  gint64 replica_serve_stale_data;
  gint64 replica_priority;
  gint64 replica_announced;
  const char *replica_announce_ip;
  gint64 replica_announce_port;
  gint64 replica_ignore_maxmemory;
  gint64 repl_backlog_size;
  gint64 repl_timeout;
  gint64 repl_ping_replica_period;
  gint64 min_replicas_to_write;
  gint64 min_replicas_max_lag;
};

static inline gboolean
kge_config_counts_accesses (const KgeConfig *config)
{
  return config->maxmemory_policy == KGE_EVICT_VOLATILE_LFU
         || config->maxmemory_policy == KGE_EVICT_ALLKEYS_LFU;
}

/* Writes the settings back into `file`, keeping its comments and order. @users, unless NULL, are
 * the lines that replace the file's `user` lines. */
gboolean kge_config_rewrite (KgeConfig *config, const char *const *users, GError **error);
