/* The remedy for an avalanche: each key's TTL grows by a random time. */

#pragma once

#include "kg-job.h"
#include "kg-key-list.h"

G_BEGIN_DECLS

/* Adds up to @spread milliseconds. A key that no longer expires by @deadline, in milliseconds since
 * 1970, is skipped, so no TTL is ever shortened or given to a key without one. */
KgJob *kg_spreading_new_job (KgDatabase *database, KgKeyList *keys, gint64 deadline, gint64 spread);

G_END_DECLS
