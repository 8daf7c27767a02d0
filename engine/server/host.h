/* The thread that an instance runs on, and its owner's requests from other threads. */

#pragma once

#include "server/server.h"

/* On the instance's thread: carries out what the owner has asked for. */
void kge_host_attend (KgeServer *server);

/* A command that blocks the thread looks for a request this often, and then gives up. */
#define KGE_HOST_LOOK_MS 100

/* Whether the owner is waiting for kge_host_attend(). */
gboolean kge_host_has_request (KgeServer *server);
