#pragma once

#include "kg-capabilities.h"
#include "kg-map.h"
#include "kg-pool.h"
#include "kg-session.h"

/* Fails with KG_ERROR_LOST unless the session is connected or reconnecting. The getters below are
 * for such a session alone. */
gboolean kg_session_check_open (KgSession *self, GError **error);

KgPool *kg_session_get_pool (KgSession *self);
const KgMap *kg_session_get_map (KgSession *self);
KgCapabilities *kg_session_get_capabilities (KgSession *self);

/* The Sentinel that last answered, or NULL. */
const char *kg_session_get_sentinel (KgSession *self);

/* Whether the last survey could not reach this primary. */
gboolean kg_session_is_silent (KgSession *self, const char *address);

/* Whether the master may have changed since the Sentinels were last asked. A former master can
 * accept writes and then discard them, so nothing is sent meanwhile. */
gboolean kg_session_is_master_in_doubt (KgSession *self);

/* Brings the next survey forward, and calls back when one ends, the session closes or
 * @cancellable is cancelled. The result says nothing: look at the session again. */
void kg_session_await_survey (KgSession *self,
                              GCancellable *cancellable,
                              GAsyncReadyCallback callback,
                              gpointer user_data);
