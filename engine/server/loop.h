/* The event loop: it settles the server before each sleep, and sleeps until `wake_at`. */

#pragma once

#include "server/server.h"

#include <uv.h>

gboolean kge_loop_start (KgeServer *server, GError **error);
void kge_loop_stop (KgeServer *server);

/* Serves clients until the server is stopping. */
void kge_loop_run (KgeServer *server);

/* Whether kge_server_wake() has been called since the last time. */
gboolean kge_loop_take_wake (KgeServer *server);
