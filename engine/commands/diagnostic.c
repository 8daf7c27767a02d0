/* SLOWLOG, LATENCY and MONITOR. */

#include "commands/arguments.h"
#include "commands/families.h"
#include "server/diagnostics.h"
#include "server/monitor.h"

#define DEFAULT_SLOW_ENTRIES 10
#define GRAPH_WIDTH 50

static void
cmd_slowlog_get (KgeCall *call)
{
  GQueue *entries = &call->server->diagnostics->slow_entries;
  gint64 count = DEFAULT_SLOW_ENTRIES;

  if (call->argc > 3)
    kge_reply_subcommand_error (call);
  else if (call->argc == 3)
    kge_argument_range (call, 2, -1, G_MAXINT64, "ERR count should be greater than or equal to -1",
                        &count);
  if (call->failed)
    return;
  kge_reply_array (call, count = MIN ((guint64) count, entries->length));
  for (GList *node = entries->head; count-- > 0; node = node->next)
    {
      const KgeSlowEntry *entry = node->data;

      kge_reply_array (call, 6);
      kge_reply_integer (call, entry->id);
      kge_reply_integer (call, entry->time);
      kge_reply_integer (call, entry->microseconds);
      kge_reply_array (call, entry->argc);
      for (int i = 0; i < entry->argc + 2; i++)
        kge_reply_bulk (call, entry->words[i]);
    }
}

static void
cmd_slowlog_len (KgeCall *call)
{
  kge_reply_integer (call, call->server->diagnostics->slow_entries.length);
}

static void
cmd_slowlog_reset (KgeCall *call)
{
  kge_diagnostics_trim_slow_log (call->server, 0);
  kge_reply_ok (call);
}

static KgeLatencyEvent *
find_event (const KgeCall *call, int index)
{
  g_autofree char *name = g_strdup_printf ("%.*s", KGE_PRINT (call->argv[index]));

  return g_hash_table_lookup (call->server->diagnostics->latency_events, name);
}

static const KgeLatencySample *
sample_at (const KgeLatencyEvent *event, guint index)
{
  return &g_array_index (event->samples, KgeLatencySample, index);
}

static void
reply_latest (void *name, void *value, void *call)
{
  const KgeLatencyEvent *event = value;

  kge_reply_array (call, 4);
  kge_reply_text (call, name);
  kge_reply_integer (call, sample_at (event, event->samples->len - 1)->time);
  kge_reply_integer (call, sample_at (event, event->samples->len - 1)->milliseconds);
  kge_reply_integer (call, event->worst);
}

static void
cmd_latency_latest (KgeCall *call)
{
  GHashTable *events = call->server->diagnostics->latency_events;

  kge_reply_array (call, g_hash_table_size (events));
  g_hash_table_foreach (events, reply_latest, call);
}

static void
cmd_latency_history (KgeCall *call)
{
  const KgeLatencyEvent *event = find_event (call, 2);
  guint count = event != NULL ? event->samples->len : 0;

  kge_reply_array (call, count);
  for (guint i = 0; i < count; i++)
    {
      kge_reply_array (call, 2);
      kge_reply_integer (call, sample_at (event, i)->time);
      kge_reply_integer (call, sample_at (event, i)->milliseconds);
    }
}

static void
cmd_latency_graph (KgeCall *call)
{
  const KgeLatencyEvent *event = find_event (call, 2);
  g_autoptr (GString) text = g_string_new (NULL);
  gint64 high = 1, low = G_MAXINT64;

  if (event == NULL)
    {
      kge_reply_error (call, "ERR No samples available for event '%.*s'",
                       KGE_PRINT (call->argv[2]));
      return;
    }
  for (guint i = 0; i < event->samples->len; i++)
    {
      high = MAX (high, sample_at (event, i)->milliseconds);
      low = MIN (low, sample_at (event, i)->milliseconds);
    }
  g_string_printf (text, "%.*s - high %d ms, low %d ms (all time high %d ms)\n",
                   KGE_PRINT (call->argv[2]), (int) high, (int) low, (int) event->worst);
  for (guint i = 0; i < event->samples->len; i++)
    {
      const KgeLatencySample *sample = sample_at (event, i);
      g_autofree char *bar = g_strnfill (sample->milliseconds * GRAPH_WIDTH / high, '#');

      g_string_append_printf (text, "%6d s ago %6d ms %s\n",
                              (int) (call->server->now / 1000 - sample->time),
                              (int) sample->milliseconds, bar);
    }
  kge_reply_verbatim (call, KGE_SLICE (text->str, text->len));
}

static void
describe_event (void *name, void *value, void *text)
{
  const KgeLatencyEvent *event = value;

  g_string_append_printf (text, "%s: %u latency spikes, the worst of %d ms.\n", (char *) name,
                          event->samples->len, (int) event->worst);
}

static void
cmd_latency_doctor (KgeCall *call)
{
  g_autoptr (GString) text = g_string_new (NULL);

  g_hash_table_foreach (call->server->diagnostics->latency_events, describe_event, text);
  if (text->len > 0)
    g_string_append (text, "SLOWLOG GET shows which commands were slow.\n");
  else if (call->server->config->latency_monitor_threshold > 0)
    g_string_append (text, "No delay has reached latency-monitor-threshold.\n");
  else
    g_string_append (text,
                     "Latency monitoring is off. Set latency-monitor-threshold to turn it on.\n");
  kge_reply_verbatim (call, KGE_SLICE (text->str, text->len));
}

static void
cmd_latency_reset (KgeCall *call)
{
  GHashTable *events = call->server->diagnostics->latency_events;
  guint before = g_hash_table_size (events);

  if (call->argc == 2)
    g_hash_table_remove_all (events);
  for (int i = 2; i < call->argc; i++)
    {
      g_autofree char *name = g_strdup_printf ("%.*s", KGE_PRINT (call->argv[i]));

      g_hash_table_remove (events, name);
    }
  kge_reply_integer (call, before - g_hash_table_size (events));
}

static gboolean
is_named (const KgeCall *call, const KgeCommandSlot *slot)
{
  for (int i = 2; i < call->argc; i++)
    if (kge_argument_is (call, i, slot->full_name)
        || (slot->container != NULL && kge_argument_is (call, i, slot->container->full_name)))
      return TRUE;
  return call->argc == 2;
}

/* The timed calls stand for all calls, in proportion. */
static void
reply_histogram (KgeCall *call, const KgeCommandSlot *slot)
{
  guint64 timed = 0, below = 0;
  gsize mark, count = 0;

  kge_reply_text (call, slot->full_name);
  kge_reply_map (call, 2);
  kge_reply_integer_field (call, "calls", slot->calls);
  kge_reply_text (call, "histogram_usec");
  mark = kge_reply_mark (call);
  for (guint i = 0; i < KGE_LATENCY_BUCKETS; i++)
    timed += slot->latencies[i];
  for (guint i = 0; i < KGE_LATENCY_BUCKETS; i++)
    if (slot->latencies[i] > 0)
      {
        below += slot->latencies[i];
        kge_reply_integer (call, (gint64) 1 << i);
        kge_reply_integer (call, (unsigned __int128) below * slot->calls / timed);
        count++;
      }
  kge_reply_map_at (call, mark, count);
}

static void
cmd_latency_histogram (KgeCall *call)
{
  guint total;
  KgeCommandSlot *slots = kge_registry_slots (call->server->registry, &total);
  gsize mark = kge_reply_mark (call), count = 0;

  for (guint i = 0; i < total; i++)
    if (slots[i].latencies != NULL && is_named (call, &slots[i]))
      {
        reply_histogram (call, &slots[i]);
        count++;
      }
  kge_reply_map_at (call, mark, count);
}

static void
cmd_monitor (KgeCall *call)
{
  if (call->client->flags & KGE_CLIENT_NO_WAITING)
    kge_reply_error (call, "ERR MONITOR isn't allowed for DENY BLOCKING client");
  else if (!(call->client->flags & (KGE_CLIENT_MONITOR | KGE_CLIENT_REPLICA)))
    {
      kge_monitors_add (call->client);
      kge_reply_ok (call);
    }
}

#define LOG_READER (KGE_CMD_ADMIN | KGE_CMD_ANY_TIME)

/* clang-format off */
static const KgeCommand slowlog_subcommands[] = {
  { "get", cmd_slowlog_get, -2, LOG_READER,
    .syntax = "[count]", .summary = "Gives the latest slow commands; -1 gives all." },
  { "len", cmd_slowlog_len, 2, LOG_READER, .syntax = "", .summary = "Counts the entries." },
  { "reset", cmd_slowlog_reset, 2, LOG_READER, .syntax = "", .summary = "Empties the slow log." },
  { 0 }
};

static const KgeCommand latency_subcommands[] = {
  { "doctor", cmd_latency_doctor, 2, KGE_CMD_OPERATOR,
    .syntax = "", .summary = "Describes the recorded delays in words." },
  { "graph", cmd_latency_graph, 3, KGE_CMD_OPERATOR,
    .syntax = "event", .summary = "Draws an event's delays as bars." },
  { "histogram", cmd_latency_histogram, -2, KGE_CMD_OPERATOR,
    .syntax = "[command ...]", .summary = "Counts each command's calls by how long they took." },
  { "history", cmd_latency_history, 3, KGE_CMD_OPERATOR,
    .syntax = "event", .summary = "Gives an event's delays with their times." },
  { "latest", cmd_latency_latest, 2, KGE_CMD_OPERATOR,
    .syntax = "", .summary = "Gives the latest and the worst delay of each event." },
  { "reset", cmd_latency_reset, -2, KGE_CMD_OPERATOR,
    .syntax = "[event ...]", .summary = "Forgets the delays of some events, or of all." },
  { 0 }
};

const KgeCommand kge_diagnostic_commands[] = {
  { "slowlog", NULL, -2, .subcommands = slowlog_subcommands,
    .syntax = "subcommand [count]", .summary = "Reads the log of slow commands." },
  { "latency", NULL, -2, .subcommands = latency_subcommands,
    .syntax = "subcommand [argument ...]", .summary = "Reports on delays." },
  { "monitor", cmd_monitor, 1, KGE_CMD_OPERATOR,
    .syntax = "", .summary = "Shows every command as the server runs it." },
  { 0 }
};
/* clang-format on */
