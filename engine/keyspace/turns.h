/* In a full cache, clients whose writes displace many keys take turns, so that making room for them
 * does not hold up the others. Those with a long value wait in a queue of their own. */

#pragma once

#include "commands/command.h"

typedef struct KgeTurns KgeTurns;

KgeTurns *kge_turns_new (KgeServer *server);
void kge_turns_free (KgeTurns *self);

/* Before eviction frees anything: notes what the last write added. Returns how much of that may be
 * evicted for later, however far behind: what came as a surprise, which only a few writes can do.
 */
gsize kge_turns_charge_writer (KgeTurns *self);

/* After a run of eviction. */
void kge_turns_spend (KgeTurns *self, guint steps);

/* Whether the write in @call must wait. If so, its client is unpaused in its turn. A long value
 * also waits while eviction @is_far_behind. */
gboolean kge_turns_hold (KgeTurns *self, const KgeCall *call, gboolean is_far_behind);

/* Starts the next turn. Returns whether anybody had waited for it. */
gboolean kge_turns_advance (KgeTurns *self, gboolean is_far_behind);
