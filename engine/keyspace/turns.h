/* In a full cache, clients whose writes displace many keys take turns, so that making room for them
 * does not hold up the others. There is a queue for each size of write. */

#pragma once

#include "commands/command.h"

typedef struct KgeTurns KgeTurns;

KgeTurns *kge_turns_new (KgeServer *server);
void kge_turns_free (KgeTurns *self);

/* As kge_forecast_learn(). */
gsize kge_turns_charge_writer (KgeTurns *self);

/* After a run of eviction. */
void kge_turns_spend (KgeTurns *self, guint steps);

/* Whether the write in @call must wait. If so, its client is unpaused in its turn. A long value
 * also waits while eviction @is_far_behind. */
gboolean kge_turns_hold (KgeTurns *self, const KgeCall *call, gboolean is_far_behind);

/* Starts the next turn. Returns whether another should follow at once. */
gboolean kge_turns_advance (KgeTurns *self, gboolean is_far_behind);
