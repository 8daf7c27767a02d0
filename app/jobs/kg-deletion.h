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

/* Finds out whether the values can be kept for Undo. It changes nothing. */
KgJob *kg_deletion_new_measure_job (KgDeletion *self);
gboolean kg_deletion_can_undo (KgDeletion *self);

/* Where Undo was promised, it fails rather than delete a key that it cannot keep. */
KgJob *kg_deletion_new_delete_job (KgDeletion *self);
guint kg_deletion_get_n_deleted (KgDeletion *self);

/* The keys that the delete job has dealt with, in the order of the list. */
KgKeyList *kg_deletion_dup_gone (KgDeletion *self);

/* Restores values and deadlines. It passes over a key that exists again or would have expired. */
KgJob *kg_deletion_new_undo_job (KgDeletion *self);
guint kg_deletion_get_n_restored (KgDeletion *self);
guint kg_deletion_get_n_recreated (KgDeletion *self);

/* The keys that exist after the undo job. */
KgKeyList *kg_deletion_dup_back (KgDeletion *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgDeletion, kg_deletion_free)
