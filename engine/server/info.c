#include "server/info.h"

#include "base/number.h"
#include "keyspace/collector.h"
#include "persist/persistence.h"
#include "replication/replication.h"
#include "script/scripting.h"
#include "server/blocking.h"
#include "server/diagnostics.h"
#include "server/pubsub.h"
#include "server/tracking.h"

#include <uv.h>

static void
write_field (GString *text, const char *name, KgeSlice value)
{
  gsize start = text->len;
  gsize length = strlen (name);
  char *to = g_string_set_size (text, start + length + value.length + 3)->str + start;

  kge_copy (to, name, length);
  to[length] = ':';
  kge_copy (to + length + 1, value.data, value.length);
  memcpy (to + length + 1 + value.length, "\r\n", 2);
}

void
kge_info_integer (GString *text, const char *name, gint64 value)
{
  write_field (text, name, KGE_INTEGER_TEXT (value));
}

void
kge_info_text (GString *text, const char *name, const char *value)
{
  g_autofree char *safe = g_strdelimit (g_strdelimit (g_strdup (value), "\\", '/'), "\r\n", ' ');

  write_field (text, name, kge_slice_of (safe));
}

static void
write_fixed (GString *text, const char *name, double value, int decimals, const char *unit)
{
  g_string_append_c (g_string_append (text, name), ':');
  kge_append_fixed (text, value, decimals);
  g_string_append (g_string_append (text, unit), "\r\n");
}

static void
write_size (GString *text, const char *name, guint64 size)
{
  static const char *const units[] = { "B", "K", "M", "G", "T", "P", "E" };
  g_autofree char *human = g_strconcat (name, "_human", NULL);
  guint power = (63 - __builtin_clzll (size | 1)) / 10;

  kge_info_integer (text, name, size);
  write_fixed (text, human, (double) size / ((guint64) 1 << power * 10), power > 0 ? 2 : 0,
               units[power]);
}

static void
write_server (KgeServer *server, GString *text)
{
  gint64 uptime = (server->now - server->started_at) / 1000;
  g_autofree char *os = NULL;
  uv_utsname_t system = { 0 };

  /* Redisson expects other bytes from Lua's `struct` if it finds "Windows" here. */
  uv_os_uname (&system);
  os = g_strjoin (" ", g_str_has_prefix (system.sysname, "Windows") ? "WinNT" : system.sysname,
                  system.release, system.machine, NULL);
  kge_info_text (text, "redis_version", KGE_REDIS_VERSION);
  kge_info_text (text, "server_name", "keyglass");
  kge_info_text (text, "keyglass_version", KEYGLASS_VERSION);
  kge_info_text (text, "redis_mode", server->config->cluster_enabled ? "cluster" : "standalone");
  kge_info_text (text, "os", os);
  kge_info_integer (text, "arch_bits", GLIB_SIZEOF_VOID_P * 8);
  kge_info_text (text, "multiplexing_api", "libuv");
  kge_info_integer (text, "process_id", uv_os_getpid ());
  kge_info_text (text, "run_id", server->run_id);
  kge_info_integer (text, "tcp_port", server->port);
  kge_info_integer (text, "server_time_usec", server->now * 1000);
  kge_info_integer (text, "uptime_in_seconds", uptime);
  kge_info_integer (text, "uptime_in_days", uptime / (24 * 3600));
  kge_info_text (text, "config_file", server->config->file != NULL ? server->config->file : "");
}

static void
write_clients (KgeServer *server, GString *text)
{
  const KgeCensus *census = kge_census_take (server);
  gsize keys, keys_on_delete;

  kge_blocking_count_keys (server, &keys, &keys_on_delete);
  kge_info_integer (text, "connected_clients", census->totals.connected);
  kge_info_integer (text, "maxclients", server->config->maxclients);
  kge_info_integer (text, "client_recent_max_input_buffer", census->largest_input);
  kge_info_integer (text, "client_recent_max_output_buffer", census->largest_output);
  kge_info_integer (text, "blocked_clients", census->totals.blocked);
  kge_info_integer (text, "tracking_clients", server->tracker_count);
  kge_info_integer (text, "clients_in_timeout_table", kge_blocking_count_timeouts (server));
  kge_info_integer (text, "total_blocking_keys", keys);
  kge_info_integer (text, "total_blocking_keys_on_nokey", keys_on_delete);
}

/* Inside the window's process, the resident size and the CPU time include the window's. */
static void
write_memory (KgeServer *server, GString *text)
{
  gsize used = kge_heap_used (server->heap), held = kge_heap_held (server->heap);
  gsize peak = MAX (server->stats.peak_memory, used);
  g_autofree char *policy = kge_config_get (server->config, "maxmemory-policy");

  /* Asking the system costs as much as all the rest of INFO. */
  if (server->now != server->resident_at)
    uv_resident_set_memory (&server->resident_memory);
  server->resident_at = server->now;
  write_size (text, "used_memory", used);
  write_size (text, "used_memory_rss", server->resident_memory);
  write_size (text, "used_memory_peak", peak);
  write_fixed (text, "used_memory_peak_perc", 100.0 * used / peak, 2, "%");
  write_size (text, "total_system_memory", server->system_memory);
  kge_scripting_describe (server, text);
  write_size (text, "maxmemory", server->config->maxmemory);
  kge_info_text (text, "maxmemory_policy", policy);
  write_fixed (text, "mem_fragmentation_ratio", (double) held / used, 2, "");
  kge_info_integer (text, "mem_fragmentation_bytes", held - used);
  kge_info_integer (text, "mem_not_counted_for_evict", 0);
  kge_info_integer (text, "mem_clients_slaves", kge_census_take (server)->totals.replicas_memory);
  kge_info_integer (text, "mem_clients_normal", kge_census_take (server)->totals.others_memory);
  kge_info_integer (text, "mem_aof_buffer", server->aof_feed.buffer.capacity);
  kge_info_text (text, "mem_allocator", "keyglass");
  kge_info_integer (text, "lazyfree_pending_objects", kge_collector_backlog (server));
  kge_info_integer (text, "lazyfreed_objects", server->stats.freed_later);
}

static void
write_stats (KgeServer *server, GString *text)
{
  const KgeStats *stats = &server->stats;
  KgeRateSample rates = kge_diagnostics_rates (server);

  kge_info_integer (text, "total_connections_received", stats->connections);
  kge_info_integer (text, "total_commands_processed", stats->commands);
  kge_info_integer (text, "instantaneous_ops_per_sec", rates.commands);
  kge_info_integer (text, "total_net_input_bytes", stats->input_bytes);
  kge_info_integer (text, "total_net_output_bytes", stats->output_bytes);
  write_fixed (text, "instantaneous_input_kbps", rates.input_bytes / 1024.0, 2, "");
  write_fixed (text, "instantaneous_output_kbps", rates.output_bytes / 1024.0, 2, "");
  kge_info_integer (text, "rejected_connections", stats->rejected_connections);
  kge_info_integer (text, "migrate_cached_sockets", 0);
  kge_info_integer (text, "sync_full", stats->full_syncs);
  kge_info_integer (text, "sync_partial_ok", stats->partial_syncs);
  kge_info_integer (text, "sync_partial_err", stats->refused_partial_syncs);
  kge_info_integer (text, "expired_keys", stats->expired_keys);
  kge_info_integer (text, "expired_subkeys", stats->expired_fields);
  kge_info_integer (text, "evicted_keys", stats->evicted_keys);
  kge_info_integer (text, "keyspace_hits", stats->hits);
  kge_info_integer (text, "keyspace_misses", stats->misses);
  kge_info_integer (text, "pubsub_channels",
                    g_hash_table_size (kge_pubsub_names (server, KGE_CHANNEL_PLAIN)));
  kge_info_integer (text, "pubsub_patterns",
                    g_hash_table_size (kge_pubsub_names (server, KGE_CHANNEL_PATTERN)));
  kge_info_integer (text, "pubsubshard_channels",
                    g_hash_table_size (kge_pubsub_names (server, KGE_CHANNEL_SHARD)));
  kge_tracking_info (server, text);
  kge_info_integer (text, "total_error_replies", stats->error_replies);
  kge_info_integer (text, "total_reads_processed", stats->reads);
  kge_info_integer (text, "total_writes_processed", stats->writes);
  kge_info_integer (text, "client_query_buffer_limit_disconnections", stats->input_limit_closes);
  kge_info_integer (text, "client_output_buffer_limit_disconnections", stats->output_limit_closes);
  kge_info_integer (text, "acl_access_denied_auth", stats->denied[0]);
  kge_info_integer (text, "acl_access_denied_cmd", stats->denied[1]);
  kge_info_integer (text, "acl_access_denied_key", stats->denied[2]);
  kge_info_integer (text, "acl_access_denied_channel", stats->denied[3]);
}

static void
write_cpu (KgeServer *server, GString *text)
{
  uv_rusage_t usage = { 0 };

  uv_getrusage (&usage);
  write_fixed (text, "used_cpu_sys", usage.ru_stime.tv_sec + usage.ru_stime.tv_usec / 1e6, 6, "");
  write_fixed (text, "used_cpu_user", usage.ru_utime.tv_sec + usage.ru_utime.tv_usec / 1e6, 6, "");
}

static void
write_commands (KgeServer *server, GString *text)
{
  guint count;
  const KgeCommandSlot *slots = kge_registry_slots (server->registry, &count);

  for (const KgeCommandSlot *slot = slots; slot < slots + count; slot++)
    {
      double mean = slot->timed_nanoseconds / 1000.0 / MAX (slot->timed_calls, 1);

      if (slot->calls + slot->rejected_calls == 0)
        continue;
      g_string_append_printf (
          text, "cmdstat_%s:calls=%" G_GUINT64_FORMAT ",usec=%" G_GUINT64_FORMAT ",usec_per_call=",
          slot->full_name, slot->calls, (guint64) (mean * slot->calls));
      kge_append_fixed (text, mean, 2);
      g_string_append_printf (
          text, ",rejected_calls=%" G_GUINT64_FORMAT ",failed_calls=%" G_GUINT64_FORMAT "\r\n",
          slot->rejected_calls, slot->failed_calls);
    }
}

static void
write_error (void *code, void *count, void *text)
{
  g_autofree char *name =
      g_strcanon (g_strdup (code), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS, '_');

  g_string_append_printf (text, "errorstat_%s:count=%" G_GSIZE_FORMAT "\r\n", name,
                          GPOINTER_TO_SIZE (count));
}

static void
write_errors (KgeServer *server, GString *text)
{
  g_hash_table_foreach (server->error_counts, write_error, text);
}

/* The upper end of the bucket that holds it. */
static guint
find_percentile (const guint64 *buckets, double percent)
{
  guint64 total = 0, below = 0;
  guint index = 0;

  for (guint i = 0; i < KGE_LATENCY_BUCKETS; i++)
    total += buckets[i];
  while ((below += buckets[index]) < MAX (total * percent / 100, 1)
         && index + 1 < KGE_LATENCY_BUCKETS)
    index++;
  return 1u << index;
}

static void
write_latencies (KgeServer *server, GString *text)
{
  g_auto (GStrv) percents = g_strsplit (server->config->latency_tracking_info_percentiles, " ", 0);
  guint count;
  const KgeCommandSlot *slots = kge_registry_slots (server->registry, &count);

  for (const KgeCommandSlot *slot = slots; slot < slots + count && server->config->latency_tracking;
       slot++)
    {
      if (slot->latencies == NULL)
        continue;
      g_string_append_printf (text, "latency_percentiles_usec_%s:", slot->full_name);
      for (guint i = 0; percents[i] != NULL; i++)
        g_string_append_printf (
            text, "%sp%s=%u.000", i > 0 ? "," : "", percents[i],
            find_percentile (slot->latencies, g_ascii_strtod (percents[i], NULL)));
      g_string_append (text, "\r\n");
    }
}

static void
write_cluster (KgeServer *server, GString *text)
{
  kge_info_integer (text, "cluster_enabled", server->config->cluster_enabled);
}

static void
write_keyspace (KgeServer *server, GString *text)
{
  for (int i = 0; i < server->config->databases; i++)
    {
      const KgeStore *store = server->dbs[i].store;
      gint64 mean =
          store->deadline_count > 0 ? store->deadline_sum / (gint64) store->deadline_count : 0;

      if (store->table.count == 0)
        continue;
      g_string_append_printf (
          text,
          "db%d:keys=%" G_GSIZE_FORMAT ",expires=%" G_GSIZE_FORMAT ",avg_ttl=%" G_GINT64_FORMAT, i,
          store->table.count, store->deadline_count, MAX (mean, server->now) - server->now);
      if (store->field_deadline_count > 0)
        g_string_append_printf (text, ",subexpiry=%" G_GSIZE_FORMAT, store->field_deadline_count);
      g_string_append (text, "\r\n");
    }
}

static const struct
{
  const char *title;
  void (*write) (KgeServer *server, GString *text);
  gboolean is_extra;
} sections[] = {
  { "Server", write_server },
  { "Clients", write_clients },
  { "Memory", write_memory },
  { "Persistence", kge_persistence_info },
  { "Stats", write_stats },
  { "Replication", kge_replication_info },
  { "CPU", write_cpu },
  { "Modules", NULL },
  { "Commandstats", write_commands, TRUE },
  { "Errorstats", write_errors },
  { "Latencystats", write_latencies, TRUE },
  { "Cluster", write_cluster },
  { "Keyspace", write_keyspace },
};

GString *
kge_info_build (KgeServer *server, int count, const KgeSlice *names)
{
  GString *text = g_string_sized_new (4000);

  for (gsize i = 0; i < G_N_ELEMENTS (sections); i++)
    {
      gboolean is_wanted = count == 0 && !sections[i].is_extra;

      for (int j = 0; j < count; j++)
        is_wanted |=
            kge_choice_index (sections[i].title, names[j]) >= 0
            || kge_choice_index (sections[i].is_extra ? "all everything" : "all everything default",
                                 names[j])
                   >= 0;
      if (!is_wanted)
        continue;
      g_string_append_printf (text, "%s# %s\r\n", text->len > 0 ? "\r\n" : "", sections[i].title);
      if (sections[i].write != NULL)
        sections[i].write (server, text);
    }
  return text;
}
