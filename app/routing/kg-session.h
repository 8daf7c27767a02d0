/* An open profile, whether it names one server, a Cluster or Sentinels. Commands go through a
 * KgDatabase. Use a session, and all that comes from it, only on the thread that made it.
 *
 * Properties, all with notification:
 *   state (KgSessionState as guint)
 *   read-only (gboolean, writable)   starts TRUE for read-only and production profiles
 *
 * Signals:
 *   stage-passed (guint stage, const char *detail)   a KgStage succeeded, while opening
 *   topology-changed ()   the primaries or their slots changed
 *   command-sent (const char *address, int database, const char *line)   each command on any of
 *       the session's connections, as by kg_request_describe(); free while nobody listens */

#pragma once

#include "kg-connection.h"
#include "kg-profile.h"

typedef enum
{
  KG_SESSION_CLOSED,
  KG_SESSION_OPENING,
  KG_SESSION_CONNECTED,
  KG_SESSION_RECONNECTING, /* Lost or hung, and being restored; see kg_session_get_error(). */
} KgSessionState;

typedef enum
{
  KG_TOPOLOGY_SINGLE,
  KG_TOPOLOGY_CLUSTER,
  KG_TOPOLOGY_SENTINEL,
} KgTopology;

typedef struct
{
  int number;
  gint64 n_keys; /* -1 if the server does not say. */
} KgDatabaseInfo;

#define KG_TYPE_SESSION (kg_session_get_type ())
G_DECLARE_FINAL_TYPE (KgSession, kg_session, KG, SESSION, GObject)

/* A closed session. It reads the profile's settings and secrets each time that it is opened. */
KgSession *kg_session_new (KgProfile *profile);

/* After a failure the session is closed and may be opened again, say with a password or a trusted
 * fingerprint added to the profile. Test Connection is this call, "stage-passed", and
 * kg_error_get_stage(). */
void kg_session_open_async (KgSession *self,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data);
gboolean kg_session_open_finish (KgSession *self, GAsyncResult *result, GError **error);

/* Closes every connection, leased ones too. Dropping the last reference does the same. */
void kg_session_close (KgSession *self);

/* While reconnecting: tries now instead of after the pause. */
void kg_session_retry (KgSession *self);

/* Signs in to servers and Sentinels with the passwords of @source from now on. Returns FALSE if
 * that profile leads elsewhere. */
gboolean kg_session_renew_passwords (KgSession *self, KgProfile *source);

KgProfile *kg_session_get_profile (KgSession *self);
KgSessionState kg_session_get_state (KgSession *self);
KgTopology kg_session_get_topology (KgSession *self);

/* Why the session is reconnecting; NULL in the other states. */
const GError *kg_session_get_error (KgSession *self);

gboolean kg_session_get_read_only (KgSession *self);
void kg_session_set_read_only (KgSession *self, gboolean read_only);

/* Changes the marks of the session's profile. A new mark locks it, and losing the last unlocks it.
 */
void kg_session_set_marks (KgSession *self, gboolean read_only, gboolean production);

/* Whether @command is worth sending: FALSE once the server has shown that it does not know it, or
 * forbids it to this user. It is a name, with its subcommand if it has one: "HEXPIRE",
 * "CONFIG GET". "SCAN TYPE" stands for that option. Read-only mode plays no part. A restricted
 * server may not tell in advance, so still expect KG_ERROR_UNAVAILABLE. */
gboolean kg_session_can (KgSession *self, const char *command);

/* Whether the server has named @command in its list of commands, which it may withhold. */
gboolean kg_session_lists (KgSession *self, const char *command);

/* The addresses of the servers that hold the keys: one, except in a Cluster. */
GStrv kg_session_dup_primaries (KgSession *self);

/* The databases that this user can select, in order, as an array of KgDatabaseInfo. */
void kg_session_list_databases_async (KgSession *self,
                                      GCancellable *cancellable,
                                      GAsyncReadyCallback callback,
                                      gpointer user_data);
GArray *kg_session_list_databases_finish (KgSession *self, GAsyncResult *result, GError **error);

/* Asks the Sentinels of @profile for the names of the masters that they watch. It fails as
 * kg_session_open_async() does. */
void kg_sentinel_list_masters_async (KgProfile *profile,
                                     GCancellable *cancellable,
                                     GAsyncReadyCallback callback,
                                     gpointer user_data);
GStrv kg_sentinel_list_masters_finish (GAsyncResult *result, GError **error);
