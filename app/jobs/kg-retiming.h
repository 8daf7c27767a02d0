/* Setting, clearing or spreading the TTLs of a list of keys, and putting the old ones back. The
 * retiming must outlive its jobs. */

#pragma once

#include "kg-job.h"
#include "kg-key-list.h"

typedef struct KgRetiming KgRetiming;

/* Each key gets @ttl milliseconds and a random share of @spread more. A @ttl of 0 clears them. */
KgRetiming *kg_retiming_new (KgDatabase *database, KgKeyList *keys, gint64 ttl, gint64 spread);

/* The remedy for an avalanche: each TTL grows by a random share of @spread. A key that no longer
 * expires by @deadline, in milliseconds since 1970, is skipped, so no TTL is ever shortened or
 * given to a key without one. */
KgRetiming *
kg_retiming_new_spreading (KgDatabase *database, KgKeyList *keys, gint64 deadline, gint64 spread);

void kg_retiming_free (KgRetiming *self);

KgJob *kg_retiming_new_job (KgRetiming *self);

/* It skips a key whose TTL has been changed again, or whose old deadline has passed. */
KgJob *kg_retiming_new_undo_job (KgRetiming *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgRetiming, kg_retiming_free)
