/* OBJECT and MEMORY: how values are held. */

#include "commands/arguments.h"
#include "commands/families.h"
#include "keyspace/access.h"
#include "keyspace/collector.h"
#include "keyspace/key.h"
#include "server/client.h"

#define LONGEST_EMBEDDED_STRING 44
#define DEFAULT_SAMPLES 5

/* Returns NULL, having replied, if there is no such key. */
static const KgeEntry *
peek (KgeCall *call)
{
  KgeKey key;

  kge_key_open_as (&key, call, call->argv[2], KGE_OPEN_NO_TOUCH | KGE_OPEN_NO_COUNT);
  if (key.entry == NULL)
    kge_reply_null (call);
  return key.entry;
}

static const char *
encoding_of (const KgeEntry *entry)
{
  gint64 number;

  if (entry->type != KGE_TYPE_STRING)
    return kge_type_info (entry->type)->encoding (kge_entry_value (entry));
  if (kge_parse_integer (kge_entry_string (entry), &number))
    return "int";
  return kge_entry_string (entry).length <= LONGEST_EMBEDDED_STRING ? "embstr" : "raw";
}

static void
cmd_encoding (KgeCall *call)
{
  const KgeEntry *entry = peek (call);

  if (entry != NULL)
    kge_reply_text (call, encoding_of (entry));
}

static void
cmd_refcount (KgeCall *call)
{
  if (peek (call) != NULL)
    kge_reply_integer (call, 1);
}

static void
cmd_idletime (KgeCall *call)
{
  const KgeEntry *entry = peek (call);

  if (entry != NULL && kge_config_counts_accesses (call->server->config))
    kge_reply_error (call, "ERR An LFU maxmemory policy is selected, idle time not tracked.");
  else if (entry != NULL)
    kge_reply_integer (call, kge_access_idle_seconds (call->server, entry));
}

static void
cmd_freq (KgeCall *call)
{
  const KgeEntry *entry = peek (call);

  if (entry != NULL && !kge_config_counts_accesses (call->server->config))
    kge_reply_error (call,
                     "ERR An LFU maxmemory policy is not selected, access frequency not tracked.");
  else if (entry != NULL)
    kge_reply_integer (call, kge_access_frequency (call->server, entry));
}

static void
cmd_usage (KgeCall *call)
{
  gint64 samples = DEFAULT_SAMPLES;
  const KgeEntry *entry;

  for (int i = 3; i < call->argc && !call->failed; i += 2)
    if (!kge_argument_is (call, i, "samples") || i + 1 == call->argc
        || (kge_argument_integer (call, i + 1, &samples) && samples < 0))
      kge_reply_syntax_error (call);
  if (!call->failed && (entry = peek (call)) != NULL)
    kge_reply_integer (call, kge_entry_memory (entry, samples) + sizeof (guint64));
}

static void
reply_percentage (KgeCall *call, const char *name, double part, double whole)
{
  kge_reply_text (call, name);
  kge_reply_double (call, part * 100 / MAX (whole, 1));
}

/* Returns the pairs replied. */
static gsize
reply_tables (KgeCall *call, gsize *keys, gsize *overhead)
{
  gsize pairs = 0;

  for (int i = 0; i < call->server->config->databases; i++)
    {
      const KgeTable *table = &call->server->dbs[i].store->table;
      g_autofree char *name = g_strdup_printf ("db.%d", i);
      gsize size = kge_table_memory (table);

      *keys += table->count;
      *overhead += size;
      if (table->count == 0)
        continue;
      kge_reply_text (call, name);
      kge_reply_map (call, 2);
      kge_reply_integer_field (call, "overhead.hashtable.main", size);
      kge_reply_integer_field (call, "overhead.hashtable.expires", 0);
      pairs++;
    }
  return pairs;
}

static void
cmd_stats (KgeCall *call)
{
  KgeServer *server = call->server;
  gsize used = kge_heap_used (call->heap), held = kge_heap_held (call->heap);
  gsize peak = MAX (server->stats.peak_memory, used);
  gsize mark = kge_reply_mark (call);
  gsize keys = 0, overhead = 0, pairs;

  kge_reply_integer_field (call, "peak.allocated", peak);
  kge_reply_integer_field (call, "total.allocated", used);
  kge_reply_integer_field (call, "clients.slaves",
                           kge_census_take (server)->totals.replicas_memory);
  kge_reply_integer_field (call, "clients.normal", kge_census_take (server)->totals.others_memory);
  kge_reply_integer_field (call, "aof.buffer", server->aof_feed.buffer.capacity);
  pairs = reply_tables (call, &keys, &overhead);
  kge_reply_integer_field (call, "overhead.total", overhead);
  kge_reply_integer_field (call, "keys.count", keys);
  kge_reply_integer_field (call, "keys.bytes-per-key", keys > 0 ? used / keys : 0);
  kge_reply_integer_field (call, "dataset.bytes", used - overhead);
  reply_percentage (call, "dataset.percentage", used - overhead, used);
  reply_percentage (call, "peak.percentage", used, peak);
  kge_reply_text (call, "fragmentation");
  kge_reply_double (call, (double) held / MAX (used, 1));
  kge_reply_integer_field (call, "fragmentation.bytes", held - used);
  kge_reply_map_at (call, mark, pairs + 13);
}

static void
cmd_report (KgeCall *call)
{
  gsize used = kge_heap_used (call->heap), held = kge_heap_held (call->heap);
  g_autofree char *text = g_strdup_printf (
      "The data takes %" G_GSIZE_FORMAT " bytes, in pages and blocks of %" G_GSIZE_FORMAT
      " bytes.\n%" G_GSIZE_FORMAT " large values are waiting to be freed.\n%s",
      used, held, kge_collector_backlog (call->server),
      held > 2 * used + (32 << 20)
          ? "Deleted keys have left many pages partly empty. New keys of like size will fill them, "
            "and a restart gives them back.\n"
          : "");

  kge_reply_verbatim (call, kge_slice_of (text));
}

static void
cmd_purge (KgeCall *call)
{
  kge_collector_purge (call->server);
  kge_reply_ok (call);
}

#define ON_KEY                                                                                     \
  KGE_CMD_READONLY | KGE_CMD_SKIPS_OVERDUE, KGE_ACL_KEYSPACE, { KGE_KEY (2, KGE_PEEKS) },          \
      .syntax = "key"

/* clang-format off */
static const KgeCommand object_subcommands[] = {
  { "encoding", cmd_encoding, 3, ON_KEY,
    .summary = "Gives Redis's name for the layout nearest to the value's." },
  { "freq", cmd_freq, 3, ON_KEY, .summary = "Gives a key's logarithmic count of uses." },
  { "idletime", cmd_idletime, 3, ON_KEY, .summary = "Gives the seconds since a key was used." },
  { "refcount", cmd_refcount, 3, ON_KEY, .summary = "Gives 1, since no value is shared." },
  { 0 }
};

static const KgeCommand memory_subcommands[] = {
  { "doctor", cmd_report, 2, .syntax = "", .summary = "Describes the use of memory in words." },
  { "malloc-stats", cmd_report, 2, .syntax = "", .summary = "The same as MEMORY DOCTOR." },
  { "purge", cmd_purge, 2, .syntax = "", .summary = "Gives unused memory back to the system now." },
  { "stats", cmd_stats, 2, .syntax = "", .summary = "Gives figures on the use of memory." },
  { "usage", cmd_usage, -3, KGE_CMD_READONLY | KGE_CMD_SKIPS_OVERDUE, 0,
    { KGE_KEY (2, KGE_PEEKS) },
    .syntax = "key [SAMPLES count]", .summary = "Gives the bytes that a key and its value take." },
  { 0 }
};

const KgeCommand kge_object_commands[] = {
  { "object", NULL, -2, .subcommands = object_subcommands,
    .syntax = "subcommand key", .summary = "Looks at how a key is held." },
  { "memory", NULL, -2, .subcommands = memory_subcommands,
    .syntax = "subcommand [argument ...]", .summary = "Reports on memory." },
  { 0 }
};
/* clang-format on */
