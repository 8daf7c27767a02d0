/* Removes keys and hash fields that fall due while nobody looks at them. */

#pragma once

#include "server/server.h"

gint64 kge_sweep_tick (KgeServer *server);
