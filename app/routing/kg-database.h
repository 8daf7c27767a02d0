/* One numbered database of a session: the object through which every panel sends its commands.
 *
 * Requests share one connection for each server, and run there in the order of the calls. A lost
 * connection is restored, with its user and database, before the next request; a read that it
 * interrupted is sent again, and a write fails with KG_ERROR_UNKNOWN_OUTCOME.
 *
 * In a Cluster a request goes to the owner of its first key and follows redirections. DEL, UNLINK,
 * EXISTS, TOUCH and MGET are split by slot, and their replies joined.
 *
 * Commands that block a connection or change its state (BLPOP, WATCH, SELECT, SUBSCRIBE, …) fail
 * with KG_ERROR_INVALID: lease a connection for those. A whole MULTI … EXEC may be in a pipeline.
 *
 * Ownership, error replies and cancelling are as in kg-connection.h. */

#pragma once

#include "kg-session.h"

#define KG_TYPE_DATABASE (kg_database_get_type ())
G_DECLARE_FINAL_TYPE (KgDatabase, kg_database, KG, DATABASE, GObject)

/* Cheap: objects for the same number share their connections. Holds a reference to @session. */
KgDatabase *kg_database_new (KgSession *session, int number);

/* A database with connections of its own, for a console. It takes blocking commands, WATCH, MULTI,
 * SELECT and AUTH one at a time, and keeps the last two across a lost connection; its "number"
 * property follows SELECT. In a Cluster, commands without a key go to the server last used.
 * SUBSCRIBE and MONITOR still need a lease. */
KgDatabase *kg_database_new_dedicated (KgSession *session, int number);

KgSession *kg_database_get_session (KgDatabase *self);
int kg_database_get_number (KgDatabase *self);

/* Takes @request. An error reply becomes a GError. */
void kg_database_send_async (KgDatabase *self,
                             KgRequest *request,
                             GCancellable *cancellable,
                             GAsyncReadyCallback callback,
                             gpointer user_data);

/* The same, to the server at @address, from kg_session_dup_primaries(), with no redirection. */
void kg_database_send_to_async (KgDatabase *self,
                                const char *address,
                                KgRequest *request,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data);

/* The same, to every primary. The result is an array of their replies; one error fails it. */
void kg_database_broadcast_async (KgDatabase *self,
                                  KgRequest *request,
                                  GCancellable *cancellable,
                                  GAsyncReadyCallback callback,
                                  gpointer user_data);

/* Finishes any of the three calls above. */
KgReply *kg_database_send_finish (KgDatabase *self, GAsyncResult *result, GError **error);

/* Takes @request, a read, to every primary. The result is an array of their replies, in the order
 * of kg_session_dup_primaries(), with nil for one that fails or lags. It fails if all do. */
void kg_database_canvass_async (KgDatabase *self,
                                KgRequest *request,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data);
KgReply *kg_database_canvass_finish (KgDatabase *self, GAsyncResult *result, GError **error);

/* Takes @requests, from kg_pipeline_new(), at the cost of one round trip. The result is an array
 * with one reply for each, in their order, error replies included. */
void kg_database_pipeline_async (KgDatabase *self,
                                 GPtrArray *requests,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data);
KgReply *kg_database_pipeline_finish (KgDatabase *self, GAsyncResult *result, GError **error);

/* The number of keys on all primaries together; -1 with an error. */
void kg_database_count_keys_async (KgDatabase *self,
                                   GCancellable *cancellable,
                                   GAsyncReadyCallback callback,
                                   gpointer user_data);
gint64 kg_database_count_keys_finish (KgDatabase *self, GAsyncResult *result, GError **error);

/* A connection for the caller alone, on this database, to the server that holds @key (any primary
 * for NULL): for WATCH, blocking commands, Pub/Sub and MONITOR. */
void kg_database_lease_async (KgDatabase *self,
                              GBytes *key,
                              GCancellable *cancellable,
                              GAsyncReadyCallback callback,
                              gpointer user_data);

/* The same, to the server at @address. */
void kg_database_lease_to_async (KgDatabase *self,
                                 const char *address,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data);
KgConnection *kg_database_lease_finish (KgDatabase *self, GAsyncResult *result, GError **error);

/* Takes a leased connection, in any state, and keeps it for the next lease if it is fit for that,
 * which saves a handshake. Merely dropping the reference is also correct. */
void kg_database_release (KgDatabase *self, KgConnection *connection);

/* Whether one command or transaction may name both keys: always, except across Cluster slots. */
gboolean kg_database_keys_share_slot (KgDatabase *self, GBytes *key, GBytes *other_key);
