/* A key's whole value as bytes, kept in memory. Its form is KG_SNAPSHOT_DUMPED for DUMP's payload,
 * or the key's kind for its elements, which serve users who may not RESTORE. NULL is no key. */

#pragma once

#include "kg-type.h"

#define KG_SNAPSHOT_DUMPED KG_KIND_OTHER

KgRequest *kg_snapshot_new_request (KgKind form, GBytes *key);

/* From the reply to that request. @deadlines is NULL, or a hash's fields that expire, each followed
 * by its deadline. */
GBytes *kg_snapshot_new (KgKind form, const KgReply *reply, GPtrArray *deadlines);

KgKind kg_snapshot_get_form (GBytes *snapshot);

/* The deadlines beside the elements do not count. */
gboolean kg_snapshot_equal (GBytes *a, GBytes *b);

/* Adds the requests that replace @key with the snapshot. */
void kg_snapshot_add_restore (GBytes *snapshot, GBytes *key, GPtrArray *requests);
