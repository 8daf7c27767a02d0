/* The sockets that clients connect to. */

#pragma once

#include "server/server.h"

gboolean kge_listeners_start (KgeServer *server, GError **error);
void kge_listeners_stop (KgeServer *server);
gint64 kge_listeners_tick (KgeServer *server);

/* For CONFIG SET: listens anew, as `bind` and `port` now say. */
gboolean kge_listeners_apply (KgeServer *server, GError **error);

/* Accepts waiting connections, for when the loop cannot run. */
void kge_listeners_check (KgeServer *server);
