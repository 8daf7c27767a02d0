/* What the rest of the server sees of replication. */

#pragma once

#include "server/server.h"

gboolean kge_replication_start (KgeServer *server, GError **error);
void kge_replication_stop (KgeServer *server);
gint64 kge_replication_tick (KgeServer *server);

/* Passes the finished units on to the backlog and the replicas. */
void kge_replication_flush (KgeServer *server);

/* For when the data has changed in a way that no command tells: replicas must start afresh. */
void kge_replication_restart_history (KgeServer *server);

/* The primary's running command needs more memory than there is. The link is dropped before the
 * command counts as applied, so that it is sent again later. */
void kge_replication_defer (KgeServer *server);

/* For an error in reply to the primary, which never hears it. */
void kge_replication_report_error (KgeServer *server, KgeSlice error);

/* Follows the primary that `replicaof` names, or none, and applies the other settings. */
gboolean kge_replication_apply (KgeServer *server, GError **error);

void kge_replication_info (KgeServer *server, GString *text);
