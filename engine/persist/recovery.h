#pragma once

#include "server/server.h"

/* Loads what the folder holds and, if the AOF is on, leaves it open. A file that cannot be loaded
 * whole is an error, and is left as it was. */
gboolean kge_recover (KgeServer *server, GError **error);
