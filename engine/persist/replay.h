/* Runs the commands of an append-only file. */

#pragma once

#include "persist/file.h"
#include "server/server.h"

/* Starts at *@offset, and leaves it after the last whole command or transaction: short of the
 * file's size if the tail is cut off. */
gboolean kge_replay_file (KgeServer *server, KgeFile *file, guint64 *offset, GError **error);
