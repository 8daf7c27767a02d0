#include "server/diagnostics.h"

#include "server/monitor.h"

#define SLOW_ENTRY_WORDS 32
#define SLOW_ENTRY_WORD_LENGTH 128
#define LATENCY_SAMPLES 160
#define RATE_PERIOD_MS 100

static void
free_latency_event (KgeLatencyEvent *event)
{
  g_array_unref (event->samples);
  g_free (event);
}

gboolean
kge_diagnostics_start (KgeServer *server, GError **error)
{
  server->diagnostics = g_new0 (KgeDiagnostics, 1);
  server->diagnostics->latency_events =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) free_latency_event);
  return TRUE;
}

void
kge_diagnostics_stop (KgeServer *server)
{
  kge_diagnostics_trim_slow_log (server, 0);
  g_hash_table_unref (server->diagnostics->latency_events);
  g_clear_pointer (&server->diagnostics, g_free);
}

void
kge_diagnostics_trim_slow_log (KgeServer *server, gsize length)
{
  while (server->diagnostics->slow_entries.length > length)
    {
      g_autofree KgeSlowEntry *entry = g_queue_pop_tail (&server->diagnostics->slow_entries);

      g_free (entry->words);
    }
}

static KgeSlice
shorten (GStringChunk *notes, KgeSlice word)
{
  g_autoptr (GString) text = NULL;

  if (word.length <= SLOW_ENTRY_WORD_LENGTH)
    return word;
  text = g_string_new_len (word.data, SLOW_ENTRY_WORD_LENGTH);
  g_string_append_printf (text, "... (%" G_GSIZE_FORMAT " more bytes)",
                          word.length - SLOW_ENTRY_WORD_LENGTH);
  return KGE_SLICE (g_string_chunk_insert_len (notes, text->str, text->len), text->len);
}

static void
log_slow_call (KgeCall *call, gint64 microseconds)
{
  KgeServer *server = call->server;
  const KgeClient *client = server->current != NULL ? server->current : call->client;
  g_autoptr (GStringChunk) notes = g_string_chunk_new (SLOW_ENTRY_WORD_LENGTH * 2);
  g_autofree char *rest =
      g_strdup_printf ("... (%d more arguments)", call->argc - SLOW_ENTRY_WORDS + 1);
  KgeSlice words[SLOW_ENTRY_WORDS + 2];
  int argc = MIN (call->argc, SLOW_ENTRY_WORDS);
  KgeSlowEntry entry = { server->diagnostics->next_slow_id++, server->now / 1000, microseconds };

  for (int i = 0; i < argc; i++)
    words[i] = shorten (notes, kge_call_public_argument (call, i));
  if (call->argc > argc)
    words[argc - 1] = kge_slice_of (rest);
  words[argc] = kge_slice_of (client->address != NULL ? client->address : "");
  words[argc + 1] = kge_slice_of (client->name != NULL ? client->name : "");
  entry.words = kge_slices_copy (words, argc + 2);
  entry.argc = argc;
  g_queue_push_head (&server->diagnostics->slow_entries, g_memdup2 (&entry, sizeof entry));
  kge_diagnostics_trim_slow_log (server, server->config->slowlog_max_len);
}

/* Keeps the sample if it reaches `latency-monitor-threshold`. @event is static. */
static void
record_event (KgeServer *server, const char *event, gint64 milliseconds)
{
  gint64 threshold = server->config->latency_monitor_threshold;
  KgeLatencySample sample = { server->now / 1000, milliseconds };
  KgeLatencyEvent *history;
  KgeLatencySample *last;

  if (threshold == 0 || milliseconds < threshold)
    return;
  if ((history = g_hash_table_lookup (server->diagnostics->latency_events, event)) == NULL)
    {
      history = g_new0 (KgeLatencyEvent, 1);
      history->samples = g_array_new (FALSE, FALSE, sizeof sample);
      g_array_append_val (history->samples, sample);
      g_hash_table_insert (server->diagnostics->latency_events, (char *) event, history);
    }
  history->worst = MAX (history->worst, milliseconds);
  last = &g_array_index (history->samples, KgeLatencySample, history->samples->len - 1);
  if (last->time == sample.time)
    last->milliseconds = MAX (last->milliseconds, milliseconds);
  else if (g_array_append_val (history->samples, sample)->len > LATENCY_SAMPLES)
    g_array_remove_index (history->samples, 0);
}

void
kge_diagnostics_record (KgeCall *call, KgeCommandSlot *slot, guint64 nanoseconds)
{
  KgeServer *server = call->server;
  guint flags = slot->command->flags;
  guint64 microseconds = nanoseconds / 1000;

  slot->timed_calls++;
  slot->timed_nanoseconds += nanoseconds;
  if (server->config->latency_tracking)
    {
      if (G_UNLIKELY (slot->latencies == NULL))
        slot->latencies = g_new0 (guint64, KGE_LATENCY_BUCKETS);
      slot->latencies[microseconds > 0 ? MIN (g_bit_storage (microseconds), KGE_LATENCY_BUCKETS - 1)
                                       : 0]++;
    }
  if (microseconds >= (guint64) server->config->slowlog_log_slower_than
      && !(flags & KGE_CMD_SKIP_SLOWLOG) && !server->loading)
    log_slow_call (call, microseconds);
  if (microseconds >= 1000)
    record_event (server, flags & KGE_CMD_FAST ? "fast-command" : "command", microseconds / 1000);
}

static KgeRateSample
read_counters (const KgeServer *server)
{
  const KgeStats *stats = &server->stats;

  return (KgeRateSample){ server->now, stats->commands, stats->input_bytes, stats->output_bytes };
}

void
kge_diagnostics_sample (KgeServer *server)
{
  KgeDiagnostics *diagnostics = server->diagnostics;

  server->stats.peak_memory = MAX (server->stats.peak_memory, kge_heap_used (server->heap));
  if (ABS (server->now - diagnostics->rates[diagnostics->newest_rate].time) < RATE_PERIOD_MS)
    return;
  diagnostics->newest_rate = (diagnostics->newest_rate + 1) % KGE_RATE_SAMPLES;
  diagnostics->rates[diagnostics->newest_rate] = read_counters (server);
}

KgeRateSample
kge_diagnostics_rates (KgeServer *server)
{
  KgeRateSample now = read_counters (server);
  KgeRateSample oldest = now;
  guint64 span;

  for (guint i = 0; i < KGE_RATE_SAMPLES; i++)
    {
      const KgeRateSample *sample = &server->diagnostics->rates[i];

      if (sample->time < oldest.time
          && sample->time >= now.time - KGE_RATE_SAMPLES * RATE_PERIOD_MS)
        oldest = *sample;
    }
  span = MAX (now.time - oldest.time, RATE_PERIOD_MS);
  return (KgeRateSample){ 1000, (now.commands - oldest.commands) * 1000 / span,
                          (now.input_bytes - oldest.input_bytes) * 1000 / span,
                          (now.output_bytes - oldest.output_bytes) * 1000 / span };
}

void
kge_diagnostics_reset_stats (KgeServer *server)
{
  guint count;
  KgeCommandSlot *slots = kge_registry_slots (server->registry, &count);

  for (KgeCommandSlot *slot = slots; slot < slots + count; slot++)
    {
      slot->calls = slot->timed_calls = slot->timed_nanoseconds = 0;
      slot->rejected_calls = slot->failed_calls = 0;
      g_clear_pointer (&slot->latencies, g_free);
    }
  server->stats = (KgeStats){ 0 };
  memset (server->diagnostics->rates, 0, sizeof server->diagnostics->rates);
  g_hash_table_remove_all (server->error_counts);
}
