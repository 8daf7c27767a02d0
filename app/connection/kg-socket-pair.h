/* What GIO lacks for handing sockets to other code. */

#pragma once

#include <gio/gio.h>

/* Two sockets that are connected to each other and to nothing else. */
gboolean kg_socket_pair_new (GSocket **near_end, GSocket **far_end, GError **error);

/* A second descriptor for @socket, which its receiver closes; -1 on failure. */
int kg_socket_duplicate (GSocket *socket);

/* Call this before waiting on @socket, if it has been read through such a descriptor. */
void kg_socket_refresh (GSocket *socket);

/* Whether a socket's source wakes for room to write that such a descriptor waits for. Windows tells
 * of room only once after each send that found none. */
extern const gboolean kg_socket_reports_room;

/* Starts a shell command with @socket as its input and output. */
gboolean kg_socket_spawn (GSocket *socket, const char *line, GError **error);
