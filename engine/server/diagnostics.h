/* What the server records about its own speed: the slow log, latency events and recent rates. */

#pragma once

#include "server/client.h"
#include "server/server.h"

typedef struct
{
  gint64 id;
  gint64 time;
  gint64 microseconds;
  KgeSlice *words; /* The command's, followed by the client's address and name. */
  int argc;
} KgeSlowEntry;

typedef struct
{
  gint64 time; /* In seconds; each has one sample, its worst. */
  gint64 milliseconds;
} KgeLatencySample;

typedef struct
{
  GArray *samples; /* Oldest first. */
  gint64 worst;
} KgeLatencyEvent;

typedef struct
{
  gint64 time;
  guint64 commands;
  guint64 input_bytes;
  guint64 output_bytes;
} KgeRateSample;

#define KGE_RATE_SAMPLES 16

typedef struct KgeDiagnostics
{
  GQueue slow_entries; /* Newest first. */
  gint64 next_slow_id;
  GHashTable *latency_events; /* By name. */
  KgeRateSample rates[KGE_RATE_SAMPLES];
  guint newest_rate;
} KgeDiagnostics;

gboolean kge_diagnostics_start (KgeServer *server, GError **error);
void kge_diagnostics_stop (KgeServer *server);

void kge_diagnostics_record (KgeCall *call, KgeCommandSlot *slot, guint64 nanoseconds);

void kge_diagnostics_trim_slow_log (KgeServer *server, gsize length);

/* Notes the counters and the peak of memory; it is called whenever the server has been at work. */
void kge_diagnostics_sample (KgeServer *server);

/* What the counters have gained in a second, lately. */
KgeRateSample kge_diagnostics_rates (KgeServer *server);

/* CONFIG RESETSTAT. */
void kge_diagnostics_reset_stats (KgeServer *server);
