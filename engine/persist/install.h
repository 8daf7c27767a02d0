/* Replaces the whole data set by that of an RDB file, in memory and in the AOF at one instant.
 * Clients keep the old data until then, and keep it for good if anything fails. */

#pragma once

#include "persist/loader.h"
#include "persist/task.h"

/* Runs at that instant, between two units. */
typedef void (*KgeInstalledFunc) (KgeServer *server, const KgeLoadReport *report);

/* Takes @file. */
KgeTask *kge_install_queue (KgeServer *server, KgeFile *file, KgeInstalledFunc installed);
