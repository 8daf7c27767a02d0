#include "server/directives.h"

#include "keyspace/eviction.h"
#include "net/listeners.h"
#include "persist/persistence.h"
#include "replication/replication.h"
#include "server/acl.h"
#include "server/admission.h"
#include "server/history.h"

#define FIELD(name) G_STRUCT_OFFSET (KgeConfig, name)

#define SWITCH(field) kge_setting_switch, FIELD (field)
#define TEXT(field) kge_setting_text, FIELD (field)
#define FILE_NAME(field) kge_setting_file_name, FIELD (field)
#define CHOICE(field, words) kge_setting_choice, FIELD (field), .choices = (words)
#define INTEGER(field, least, most) kge_setting_integer, FIELD (field), (least), (most)
#define COUNT(field) INTEGER (field, 0, G_MAXINT64)
#define SIZE(field, least, most) kge_setting_size, FIELD (field), (least), (most)

#define FIXED KGE_DIRECTIVE_FIXED
#define PROTECTED KGE_DIRECTIVE_PROTECTED
#define SECRET KGE_DIRECTIVE_SECRET
#define WORDS KGE_DIRECTIVE_WORDS

#define IGNORED_SWITCH kge_setting_switch, .flags = KGE_DIRECTIVE_IGNORED
#define IGNORED_TEXT kge_setting_text, .flags = KGE_DIRECTIVE_IGNORED | WORDS
#define IGNORED_SECRET kge_setting_text, .flags = KGE_DIRECTIVE_IGNORED | SECRET
#define IGNORED_SIZE kge_setting_size, 0, 0, G_MAXINT64, .flags = KGE_DIRECTIVE_IGNORED
#define IGNORED_INTEGER kge_setting_integer, 0, G_MININT, G_MAXINT64, .flags = KGE_DIRECTIVE_IGNORED
#define IGNORED_CHOICE(words) kge_setting_choice, .choices = (words), .flags = KGE_DIRECTIVE_IGNORED

#define ALLOWANCES "no yes local"
#define POLICIES                                                                                   \
  "volatile-lru volatile-lfu volatile-random volatile-ttl allkeys-lru allkeys-lfu "                \
  "allkeys-random noeviction"

/* clang-format off */
const KgeDirective kge_directives[] = {
  /* Listening and clients */
  { "port", "6379", kge_setting_port, FIELD (port), 0, 65535, .apply = kge_listeners_apply },
  { "bind", "", kge_setting_addresses, FIELD (bind), .flags = WORDS, .apply = kge_listeners_apply },
  { "protected-mode", "yes", SWITCH (protected_mode), .apply = kge_listeners_apply },
  { "unixsocket", "", TEXT (unixsocket), .flags = FIXED },
  { "unixsocketperm", "0", kge_setting_mode, FIELD (unixsocketperm), .flags = FIXED },
  { "tcp-backlog", "511", INTEGER (tcp_backlog, 0, G_MAXINT), .flags = FIXED },
  { "tcp-keepalive", "300", INTEGER (tcp_keepalive, 0, G_MAXINT) },
  { "timeout", "0", INTEGER (timeout, 0, G_MAXINT), .apply = kge_clients_apply },
  { "maxclients", "10000", INTEGER (maxclients, 1, G_MAXUINT) },
  { "proto-max-bulk-len", "512mb", SIZE (proto_max_bulk_len, 1 << 20, G_MAXINT64) },
  { "client-query-buffer-limit", "1gb", SIZE (client_query_buffer_limit, 1 << 20, G_MAXINT64) },
  { "client-output-buffer-limit", "normal 0 0 0 slave 256mb 64mb 60 pubsub 32mb 8mb 60",
    kge_setting_output_limits, .flags = WORDS, .apply = kge_clients_apply },

  /* Security */
  { "requirepass", "", TEXT (requirepass), .flags = SECRET, .apply = kge_acl_apply_requirepass },
  { "aclfile", "", TEXT (aclfile), .flags = FIXED },
  { "acllog-max-len", "128", COUNT (acllog_max_len) },
  { "acl-pubsub-default", "resetchannels",
    CHOICE (acl_pubsub_default, "resetchannels allchannels") },
  { "enable-protected-configs", "no", CHOICE (enable_protected_configs, ALLOWANCES),
    .flags = FIXED },
  { "enable-debug-command", "no", CHOICE (enable_debug_command, ALLOWANCES), .flags = FIXED },
  { "tls-port", "0", kge_setting_without_tls },
  { "tls-replication", "no", kge_setting_without_tls },
  { "tls-cluster", "no", kge_setting_without_tls },

  /* Keyspace */
  { "databases", "16", INTEGER (databases, 1, 65536), .flags = FIXED },
  { "notify-keyspace-events", "", kge_setting_events, FIELD (notify_keyspace_events) },
  { "maxmemory", "0", SIZE (maxmemory, 0, G_MAXINT64), .apply = kge_eviction_apply },
  { "maxmemory-policy", "noeviction", CHOICE (maxmemory_policy, POLICIES),
    .apply = kge_eviction_apply },
  { "memory-ceiling-percent", "90", INTEGER (memory_ceiling_percent, 0, 100),
    .apply = kge_admission_apply },
  { "maxmemory-samples", "5", INTEGER (maxmemory_samples, 1, 64) },
  { "lfu-log-factor", "10", INTEGER (lfu_log_factor, 0, G_MAXINT) },
  { "lfu-decay-time", "1", INTEGER (lfu_decay_time, 0, G_MAXINT) },
  { "tracking-table-max-keys", "1000000", COUNT (tracking_table_max_keys) },
  { "hash-max-listpack-entries", "512", COUNT (hash_max_listpack_entries),
    .aliases = "hash-max-ziplist-entries" },
  { "hash-max-listpack-value", "64", SIZE (hash_max_listpack_value, 0, G_MAXINT64),
    .aliases = "hash-max-ziplist-value" },
  { "set-max-intset-entries", "512", COUNT (set_max_intset_entries) },
  { "set-max-listpack-entries", "128", COUNT (set_max_listpack_entries) },
  { "set-max-listpack-value", "64", SIZE (set_max_listpack_value, 0, G_MAXINT64) },
  { "zset-max-listpack-entries", "128", COUNT (zset_max_listpack_entries),
    .aliases = "zset-max-ziplist-entries" },
  { "zset-max-listpack-value", "64", SIZE (zset_max_listpack_value, 0, G_MAXINT64),
    .aliases = "zset-max-ziplist-value" },
  { "hll-sparse-max-bytes", "3000", SIZE (hll_sparse_max_bytes, 0, G_MAXINT64) },
  { "stream-node-max-bytes", "4096", SIZE (stream_node_max_bytes, 0, G_MAXINT64) },
  { "stream-node-max-entries", "100", COUNT (stream_node_max_entries) },
  { "busy-reply-threshold", "5000", COUNT (busy_reply_threshold), .aliases = "lua-time-limit" },
  { "script-max-memory", "1gb", SIZE (script_max_memory, 1 << 20, G_MAXINT64) },

  /* Diagnosis */
  { "loglevel", "notice", CHOICE (loglevel, "debug verbose notice warning nothing") },
  { "logfile", "", TEXT (logfile), .flags = FIXED },
  { "pidfile", "", TEXT (pidfile), .flags = FIXED },
  { "slowlog-log-slower-than", "10000", INTEGER (slowlog_log_slower_than, -1, G_MAXINT64),
    .aliases = "commandlog-execution-slower-than" },
  { "slowlog-max-len", "128", COUNT (slowlog_max_len),
    .aliases = "commandlog-slow-execution-max-len" },
  { "key-history", "0", INTEGER (key_history, 0, 100000000), .apply = kge_changes_apply },
  { "latency-monitor-threshold", "0", COUNT (latency_monitor_threshold) },
  { "latency-tracking", "yes", SWITCH (latency_tracking) },
  { "latency-tracking-info-percentiles", "50 99 99.9", kge_setting_percentiles,
    FIELD (latency_tracking_info_percentiles), .flags = WORDS },

  /* Cluster */
  { "cluster-enabled", "no", SWITCH (cluster_enabled), .flags = FIXED },
  { "cluster-announce-ip", "", TEXT (cluster_announce_ip) },
  { "cluster-announce-port", "0", INTEGER (cluster_announce_port, 0, 65535) },

  /* Persistence */
  { "dir", ".", kge_setting_folder, FIELD (dir), .flags = PROTECTED,
    .apply = kge_persistence_apply },
  { "dbfilename", "dump.rdb", FILE_NAME (dbfilename), .flags = PROTECTED },
  { "save", "3600 1 300 100 60 10000", kge_setting_save_rules, .flags = WORDS,
    .apply = kge_persistence_apply },
  { "stop-writes-on-bgsave-error", "yes", SWITCH (stop_writes_on_bgsave_error),
    .apply = kge_persistence_apply },
  { "rdbcompression", "yes", SWITCH (rdbcompression) },
  { "rdb-skip-unsupported", "no", SWITCH (rdb_skip_unsupported) },
  { "appendonly", "yes", SWITCH (appendonly),
    .apply = kge_persistence_apply },
  { "appendfilename", "appendonly.aof", FILE_NAME (appendfilename), .flags = FIXED },
  { "appenddirname", "appendonlydir", FILE_NAME (appenddirname), .flags = FIXED },
  { "appendfsync", "everysec", CHOICE (appendfsync, "everysec always no") },
  { "no-appendfsync-on-rewrite", "no", SWITCH (no_appendfsync_on_rewrite) },
  { "auto-aof-rewrite-percentage", "100", INTEGER (auto_aof_rewrite_percentage, 0, G_MAXINT) },
  { "auto-aof-rewrite-min-size", "64mb", SIZE (auto_aof_rewrite_min_size, 0, G_MAXINT64) },
  { "aof-load-truncated", "yes", SWITCH (aof_load_truncated) },

  /* Replication */
  { "replicaof", "", kge_setting_primary, FIELD (replicaof), .aliases = "slaveof",
    .flags = FIXED | WORDS },
  { "masterauth", "", TEXT (masterauth), .aliases = "primaryauth", .flags = SECRET },
  { "masteruser", "", TEXT (masteruser), .aliases = "primaryuser", .flags = SECRET },
  { "replica-read-only", "yes", SWITCH (replica_read_only), .aliases = "slave-read-only" },
  { "replica-serve-stale-data", "yes", SWITCH (replica_serve_stale_data),
    .aliases = "slave-serve-stale-data" },
  { "replica-priority", "100", INTEGER (replica_priority, 0, G_MAXINT),
    .aliases = "slave-priority" },
  { "replica-announced", "yes", SWITCH (replica_announced) },
  { "replica-announce-ip", "", TEXT (replica_announce_ip), .aliases = "slave-announce-ip" },
  { "replica-announce-port", "0", INTEGER (replica_announce_port, 0, 65535),
    .aliases = "slave-announce-port" },
  { "replica-ignore-maxmemory", "yes", SWITCH (replica_ignore_maxmemory),
    .aliases = "slave-ignore-maxmemory" },
  { "repl-backlog-size", "1mb", SIZE (repl_backlog_size, 1, G_MAXINT64),
    .apply = kge_replication_apply },
  { "repl-timeout", "60", INTEGER (repl_timeout, 1, G_MAXINT) },
  { "repl-ping-replica-period", "10", INTEGER (repl_ping_replica_period, 1, G_MAXINT),
    .aliases = "repl-ping-slave-period" },
  { "min-replicas-to-write", "0", INTEGER (min_replicas_to_write, 0, G_MAXINT),
    .aliases = "min-slaves-to-write",
    .apply = kge_replication_apply },
  { "min-replicas-max-lag", "10", INTEGER (min_replicas_max_lag, 0, G_MAXINT),
    .aliases = "min-slaves-max-lag",
    .apply = kge_replication_apply },

  /* The rest tune what this server does in another way, or does not have. */
  { "active-defrag-cycle-max", "25", IGNORED_INTEGER },
  { "active-defrag-cycle-min", "1", IGNORED_INTEGER },
  { "active-defrag-ignore-bytes", "100mb", IGNORED_SIZE },
  { "active-defrag-max-scan-fields", "1000", IGNORED_INTEGER },
  { "active-defrag-threshold-lower", "10", IGNORED_INTEGER },
  { "active-defrag-threshold-upper", "100", IGNORED_INTEGER },
  { "active-expire-effort", "1", IGNORED_INTEGER },
  { "activedefrag", "no", IGNORED_SWITCH },
  { "activerehashing", "yes", IGNORED_SWITCH },
  { "always-show-logo", "no", IGNORED_SWITCH },
  { "aof-rewrite-incremental-fsync", "yes", IGNORED_SWITCH },
  { "aof-timestamp-enabled", "no", IGNORED_SWITCH },
  { "aof-use-rdb-preamble", "yes", IGNORED_SWITCH },
  { "aof_rewrite_cpulist", "", IGNORED_TEXT, .aliases = "aof-rewrite-cpulist" },
  { "bgsave_cpulist", "", IGNORED_TEXT, .aliases = "bgsave-cpulist" },
  { "bind-source-addr", "", IGNORED_TEXT },
  { "bio_cpulist", "", IGNORED_TEXT, .aliases = "bio-cpulist" },
  { "cluster-allow-pubsubshard-when-down", "yes", IGNORED_SWITCH },
  { "cluster-allow-reads-when-down", "no", IGNORED_SWITCH },
  { "cluster-allow-replica-migration", "yes", IGNORED_SWITCH },
  { "cluster-announce-bus-port", "0", IGNORED_INTEGER },
  { "cluster-announce-hostname", "", IGNORED_TEXT },
  { "cluster-announce-human-nodename", "", IGNORED_TEXT },
  { "cluster-announce-tls-port", "0", IGNORED_INTEGER },
  { "cluster-config-file", "nodes.conf", IGNORED_TEXT },
  { "cluster-link-sendbuf-limit", "0", IGNORED_SIZE },
  { "cluster-migration-barrier", "1", IGNORED_INTEGER },
  { "cluster-node-timeout", "15000", IGNORED_INTEGER },
  { "cluster-port", "0", IGNORED_INTEGER },
  { "cluster-preferred-endpoint-type", "ip", IGNORED_CHOICE ("ip hostname unknown-endpoint") },
  { "cluster-replica-no-failover", "no", IGNORED_SWITCH, .aliases = "cluster-slave-no-failover" },
  { "cluster-replica-validity-factor", "10", IGNORED_INTEGER,
    .aliases = "cluster-slave-validity-factor" },
  { "cluster-require-full-coverage", "yes", IGNORED_SWITCH },
  { "crash-log-enabled", "yes", IGNORED_SWITCH },
  { "crash-memcheck-enabled", "yes", IGNORED_SWITCH },
  { "daemonize", "no", kge_setting_switch, .flags = KGE_DIRECTIVE_IGNORED | FIXED },
  { "disable-thp", "yes", IGNORED_SWITCH },
  { "dynamic-hz", "yes", IGNORED_SWITCH },
  { "enable-module-command", "no", IGNORED_CHOICE (ALLOWANCES) },
  { "hz", "10", IGNORED_INTEGER },
  { "ignore-warnings", "", IGNORED_TEXT },
  { "io-threads", "1", IGNORED_INTEGER },
  { "io-threads-do-reads", "no", IGNORED_SWITCH },
  { "jemalloc-bg-thread", "yes", IGNORED_SWITCH },
  { "lazyfree-lazy-eviction", "no", IGNORED_SWITCH },
  { "lazyfree-lazy-expire", "no", IGNORED_SWITCH },
  { "lazyfree-lazy-server-del", "no", IGNORED_SWITCH },
  { "lazyfree-lazy-user-del", "no", IGNORED_SWITCH },
  { "lazyfree-lazy-user-flush", "no", IGNORED_SWITCH },
  { "list-compress-depth", "0", IGNORED_INTEGER },
  { "list-max-listpack-size", "-2", IGNORED_INTEGER, .aliases = "list-max-ziplist-size" },
  { "locale-collate", "", IGNORED_TEXT },
  { "maxmemory-clients", "0", kge_setting_share, 0, 0, G_MAXINT64, .flags = KGE_DIRECTIVE_IGNORED },
  { "maxmemory-eviction-tenacity", "10", IGNORED_INTEGER },
  { "oom-score-adj", "no", IGNORED_CHOICE ("no yes relative absolute") },
  { "oom-score-adj-values", "0 200 800", IGNORED_TEXT },
  { "proc-title-template", "{title} {listen-addr} {server-mode}", IGNORED_TEXT },
  { "propagation-error-behavior", "ignore", IGNORED_CHOICE ("ignore panic panic-on-replicas") },
  { "rdb-del-sync-files", "no", IGNORED_SWITCH },
  { "rdb-save-incremental-fsync", "yes", IGNORED_SWITCH },
  { "rdbchecksum", "yes", IGNORED_SWITCH },
  { "repl-backlog-ttl", "3600", IGNORED_INTEGER },
  { "repl-disable-tcp-nodelay", "no", IGNORED_SWITCH },
  { "repl-diskless-load", "disabled",
    IGNORED_CHOICE ("disabled on-empty-db swapdb flush-before-load flushdb") },
  { "repl-diskless-sync", "yes", IGNORED_SWITCH },
  { "repl-diskless-sync-delay", "5", IGNORED_INTEGER },
  { "repl-diskless-sync-max-replicas", "0", IGNORED_INTEGER },
  { "replica-ignore-disk-write-errors", "no", IGNORED_SWITCH },
  { "replica-lazy-flush", "no", IGNORED_SWITCH, .aliases = "slave-lazy-flush" },
  { "sanitize-dump-payload", "no", IGNORED_CHOICE ("no yes clients") },
  { "server_cpulist", "", IGNORED_TEXT, .aliases = "server-cpulist" },
  { "set-proc-title", "yes", IGNORED_SWITCH },
  { "shutdown-on-sigint", "default", IGNORED_TEXT },
  { "shutdown-on-sigterm", "default", IGNORED_TEXT },
  { "shutdown-timeout", "10", IGNORED_INTEGER },
  { "socket-mark-id", "0", IGNORED_INTEGER },
  { "supervised", "no", IGNORED_CHOICE ("no upstart systemd auto") },
  { "syslog-enabled", "no", IGNORED_SWITCH },
  { "syslog-facility", "local0", IGNORED_TEXT },
  { "syslog-ident", "redis", IGNORED_TEXT },
  { "tls-auth-clients", "yes", IGNORED_CHOICE ("no yes optional") },
  { "tls-ca-cert-dir", "", IGNORED_TEXT },
  { "tls-ca-cert-file", "", IGNORED_TEXT },
  { "tls-cert-file", "", IGNORED_TEXT },
  { "tls-ciphers", "", IGNORED_TEXT },
  { "tls-ciphersuites", "", IGNORED_TEXT },
  { "tls-client-cert-file", "", IGNORED_TEXT },
  { "tls-client-key-file", "", IGNORED_TEXT },
  { "tls-client-key-file-pass", "", IGNORED_SECRET },
  { "tls-dh-params-file", "", IGNORED_TEXT },
  { "tls-key-file", "", IGNORED_TEXT },
  { "tls-key-file-pass", "", IGNORED_SECRET },
  { "tls-prefer-server-ciphers", "no", IGNORED_SWITCH },
  { "tls-protocols", "", IGNORED_TEXT },
  { "tls-session-cache-size", "20480", IGNORED_INTEGER },
  { "tls-session-cache-timeout", "300", IGNORED_INTEGER },
  { "tls-session-caching", "yes", IGNORED_SWITCH },
};
/* clang-format on */

const gsize kge_directive_count = G_N_ELEMENTS (kge_directives);

const KgeDirective *
kge_directive_find (KgeSlice name)
{
  for (gsize i = 0; i < kge_directive_count; i++)
    if (kge_slice_is (name, kge_directives[i].name)
        || kge_choice_index (kge_directives[i].aliases, name) >= 0)
      return &kge_directives[i];
  return NULL;
}

/* From Redis before 6 and after 7.2, its old Windows port, and Valkey. */
gboolean
kge_directive_is_foreign (KgeSlice name)
{
  static const char names[] =
      "active-defrag-cycle-us aof-load-corrupt-tail-max-size array-slice-size array-sparse-kmax "
      "array-sparse-kmin availability-zone cluster-announce-client-ipv4 "
      "cluster-announce-client-ipv6 cluster-announce-client-port cluster-announce-client-tls-port "
      "cluster-blacklist-ttl cluster-compatibility-sample-ratio cluster-config-save-behavior "
      "cluster-databases cluster-manual-failover-timeout "
      "cluster-slot-migration-handoff-max-lag-bytes cluster-slot-migration-log-max-len "
      "cluster-slot-migration-write-pause-timeout cluster-slot-stats-enabled "
      "commandlog-large-reply-max-len commandlog-large-request-max-len "
      "commandlog-reply-larger-than commandlog-request-larger-than "
      "dual-channel-replication-enabled extended-redis-compatibility gopher-enabled "
      "hash-seed heapdir hide-user-data-from-log import-mode key-memory-histograms "
      "list-max-ziplist-entries list-max-ziplist-value log-format log-timestamp-format lookahead "
      "lua-replicate-commands max-new-connections-per-cycle max-new-tls-connections-per-cycle "
      "maxheap mptcp persistence-available prefetch-batch-max-size rdb-version-check "
      "repl-mptcp replica-full-sync-buffer-limit slot-migration-max-failover-repl-bytes "
      "slowlog-entry-max-argc slowlog-entry-max-string-len stream-idmp-duration "
      "stream-idmp-maxsize tls-auth-clients-user tls-auto-reload-interval "
      "vset-force-single-threaded-execution";

  return kge_choice_index (names, name) >= 0;
}
