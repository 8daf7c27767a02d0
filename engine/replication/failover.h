/* FAILOVER: writes pause until a replica has caught up, and the two then swap roles. */

#pragma once

#include "server/server.h"

/* @host is NULL for whichever replica catches up first. With @force the swap goes ahead at
 * @deadline; otherwise it is given up then. */
void kge_failover_begin (KgeServer *server,
                         const char *host,
                         guint port,
                         gint64 deadline,
                         gboolean force);

/* Leaves the server a primary. */
void kge_failover_abort (KgeServer *server, const char *reason);

void kge_failover_end (KgeServer *server);
gint64 kge_failover_tick (KgeServer *server);

/* The replica @host and @port, or NULL. */
struct KgeReplica *kge_failover_find_replica (KgeServer *server, const char *host, guint port);

/* What the new primary has answered. */
void kge_failover_note_success (KgeServer *server);
void kge_failover_note_failure (KgeServer *server);

/* For INFO. */
const char *kge_failover_describe (KgeServer *server);
