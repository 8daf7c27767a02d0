/* Decides what may be sent, read-only mode included, and follows what that does to a connection. */

#pragma once

#include "kg-request-private.h"

typedef struct
{
  gboolean in_transaction;
  gboolean transaction_writes;
  gboolean is_watching;
  gboolean is_altered; /* Its user, database or mode may no longer be what was dialed. */
} KgConnectionState;

/* What a pipeline would do, seen as a whole. */
typedef struct
{
  gboolean writes;
  gboolean blocks;
  gboolean streams;
  gboolean is_slow;
} KgEffects;

void kg_guard_follow (KgConnectionState *state, const KgRequest *request);

/* Advances @state over @requests, or fails and leaves it alone. */
gboolean kg_guard_admit (KgConnectionState *state,
                         GPtrArray *requests,
                         gboolean read_only,
                         KgEffects *effects,
                         GError **error);

/* Fails unless @requests would leave a shared connection as they found it, and not hold it up. */
gboolean
kg_guard_admit_shared (GPtrArray *requests, gboolean read_only, KgEffects *effects, GError **error);
