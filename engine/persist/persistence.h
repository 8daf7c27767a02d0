/* What the rest of the server sees of persistence. */

#pragma once

#include "server/server.h"

/* Locks the folder and loads the stored data. */
gboolean kge_persistence_start (KgeServer *server, GError **error);
void kge_persistence_stop (KgeServer *server);
gint64 kge_persistence_tick (KgeServer *server);

/* Hands the finished units' writes to the operating system. No reply may be sent before this. If it
 * fails, it closes the clients that have replies waiting, since those must not be believed. */
void kge_persistence_flush (KgeServer *server);

/* Stores what a shutdown must. After a failure the server can carry on. */
gboolean kge_persistence_shut_down (KgeServer *server, KgeShutdownFlags flags, GError **error);

/* A position in the AOF after all writes so far, and whether the device has all before one. */
guint64 kge_persistence_logged (KgeServer *server);
gboolean kge_persistence_has_synced (KgeServer *server, guint64 position);

/* Syncs all writes so far soon, whatever the policy. The ticks run when that is done. */
void kge_persistence_hurry_sync (KgeServer *server);

void kge_persistence_info (KgeServer *server, GString *text);

/* For CONFIG SET. */
gboolean kge_persistence_apply (KgeServer *server, GError **error);
