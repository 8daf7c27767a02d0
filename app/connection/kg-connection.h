/* One socket to one server, authenticated and on its database; see kg_database_lease_async().
 *
 * Reading, writing and parsing happen on another thread. Callbacks and signals come on the thread
 * that opened the session, the only one that may call these functions. A connection is never
 * restored: once it is closed, every request fails. Dropping the last reference closes it.
 *
 * Signals:
 *   closed (GError *reason)   it was lost; not emitted for kg_connection_close()
 *   pushed (KgReply *messages, guint64 n_dropped)   in push mode: an array of what has arrived
 *       since the last emission, and how many messages a flood displaced before them */

#pragma once

#include "kg-reply.h"
#include "kg-request.h"

#define KG_TYPE_CONNECTION (kg_connection_get_type ())
G_DECLARE_FINAL_TYPE (KgConnection, kg_connection, KG, CONNECTION, GObject)

/* Takes @request. An error reply becomes a GError, as by kg_reply_check().
 *
 * Cancelling stops an unsent request and abandons a sent read, while a sent write reports its real
 * outcome. Cancelling a blocking command, such as BLPOP, closes the connection. */
void kg_connection_send_async (KgConnection *self,
                               KgRequest *request,
                               GCancellable *cancellable,
                               GAsyncReadyCallback callback,
                               gpointer user_data);
KgReply *kg_connection_send_finish (KgConnection *self, GAsyncResult *result, GError **error);

/* Takes @requests, from kg_pipeline_new(), and sends them in one round trip with nothing between
 * them. The result is an array with one reply for each, error replies included. If read-only mode
 * refuses one request, none is sent. */
void kg_connection_pipeline_async (KgConnection *self,
                                   GPtrArray *requests,
                                   GCancellable *cancellable,
                                   GAsyncReadyCallback callback,
                                   gpointer user_data);
KgReply *kg_connection_pipeline_finish (KgConnection *self, GAsyncResult *result, GError **error);

/* Takes @request, such as SUBSCRIBE or MONITOR, sends it and puts the connection in push mode for
 * good: all that the server says from now on, confirmations and errors too, comes through "pushed".
 * Call it again for further subscriptions. */
gboolean kg_connection_push (KgConnection *self, KgRequest *request, GError **error);

void kg_connection_close (KgConnection *self);
gboolean kg_connection_is_open (KgConnection *self);

/* "host:port", or the path of a Unix socket. */
const char *kg_connection_get_address (KgConnection *self);
