/* For the routing layer, which also listens to these signals:
 *   dialed ()   the handshake is done
 *   refused (KgRequest *request, KgReply *reply)   before an error reply is delivered */

#pragma once

#include "kg-connection.h"
#include "kg-dialer.h"
#include "kg-guard.h"

/* Starts dialing. Requests may be sent at once, and fail with the dialer's error if that fails. */
KgConnection *kg_connection_new (KgDialer *dialer, const KgTarget *target);

/* Closes the connection as if it had been lost for @reason. */
void kg_connection_abort (KgConnection *self, const GError *reason);

/* NULL while it is open. */
const GError *kg_connection_get_end (KgConnection *self);

int kg_connection_get_database (KgConnection *self);
const KgConnectionState *kg_connection_get_state (KgConnection *self);
gboolean kg_connection_is_dialed (KgConnection *self);

/* Whether it awaits a reply under the time-out, and so will notice a hung server by itself. */
gboolean kg_connection_is_expecting (KgConnection *self);

/* Says ASKING before every command, for a key that has moved ahead of its slot. */
void kg_connection_set_asking (KgConnection *self);

/* Makes it as good as new, or returns FALSE if that cannot be done. */
gboolean kg_connection_recycle (KgConnection *self);
