/* Guesses what a write will add to a full cache. Its length tells, except that a short command can
 * add much, as SETRANGE, COPY and scripts do. Such a surprise is held against its kind: the
 * command, the one script, or a transaction of those commands. */

#pragma once

#include "commands/command.h"

/* Less than this is not worth a guess. */
#define KGE_MUCH_DATA 2048

/* Making room for this much takes about a millisecond, where keys are tiny. */
#define KGE_LONG_VALUE (64 * 1024)

typedef struct KgeForecast KgeForecast;

typedef struct
{
  gconstpointer kind;
  gboolean is_quick; /* Each of its commands takes constant time. */
  gsize sent;
  gsize expected;
} KgeGuess;

KgeForecast *kge_forecast_new (KgeServer *server);
void kge_forecast_free (KgeForecast *self);

KgeGuess kge_forecast_guess (KgeForecast *self, const KgeCall *call);

/* @client's write is about to run. */
void kge_forecast_watch (KgeForecast *self, KgeClient *client, const KgeGuess *guess);

/* Before eviction frees anything: learns what the watched write added. Returns how much of that
 * may be evicted for later, however far behind: a long surprise, of which only a few can come. */
gsize kge_forecast_learn (KgeForecast *self);

/* After each turn. Once eviction @has_caught_up, all surprises are forgotten. */
void kge_forecast_end_turn (KgeForecast *self, gboolean is_far_behind, gboolean has_caught_up);
