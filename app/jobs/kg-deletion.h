/* Deleting a list of keys by their exact names, and bringing them back. Its three jobs run in their
 * order, and the deletion must outlive them. Only the last may be run again. */

#pragma once

#include "kg-job.h"
#include "kg-key-list.h"

#define KG_DELETION_MAX_KEPT_KEYS 100000
#define KG_DELETION_MAX_KEPT_BYTES (128 * 1000 * 1000)

typedef struct KgDeletion KgDeletion;

KgDeletion *kg_deletion_new (KgDatabase *database, KgKeyList *keys);
void kg_deletion_free (KgDeletion *self);

/* Finds out whether the values can be kept for Undo, and restored. It changes nothing. */
KgJob *kg_deletion_new_measure_job (KgDeletion *self);
gboolean kg_deletion_can_undo (KgDeletion *self);

/* A command that Undo needs and the server is known to refuse, or NULL. */
const char *kg_deletion_find_refused_command (KgDeletion *self);

/* Where Undo was promised, it leaves a key alone rather than delete what it cannot keep. */
KgJob *kg_deletion_new_delete_job (KgDeletion *self);

/* Restores values and deadlines. It skips a key that exists again or would have expired. */
KgJob *kg_deletion_new_undo_job (KgDeletion *self);

/* The keys that the last job left absent, if it deleted, or present, if it restored; in order. */
KgKeyList *kg_deletion_take_affected (KgDeletion *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgDeletion, kg_deletion_free)
