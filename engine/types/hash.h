/* Fields with values and optional deadlines.
 *
 * A small hash is a pack of fields and values, in the order they came. A large one, or one that has
 * had a deadline, is a table of fields, with a binary heap of the deadlines.
 *
 * Functions that take the hash's address may move it. Slices are good until the hash changes. */

#pragma once

#include "types/pack-builder.h"
#include "types/type.h"

typedef struct KgeHash KgeHash;

typedef struct
{
  KgeSlice name;
  KgeSlice value;
  gint64 deadline; /* Or KGE_NEVER. */
} KgeField;

typedef void (*KgeFieldFunc) (const KgeField *field, void *user_data);

/* As a deadline: leave the field's own, if it exists. */
#define KGE_KEEP_DEADLINE G_MININT64

/* The latest deadline that Redis takes. Valkey takes any. */
#define KGE_LAST_FIELD_DEADLINE ((G_GINT64_CONSTANT (1) << 46) - 1)

extern const KgeTypeInfo kge_hash_info;

KgeHash *kge_hash_new (KgeHeap *heap);

/* For one that is about to be given @expected fields. */
KgeHash *kge_hash_new_for (KgeHeap *heap, KgePackLimits limits, gsize expected);

gsize kge_hash_length (const KgeHash *hash);
gboolean kge_hash_get (const KgeHash *hash, KgeSlice name, KgeField *field);

/* Returns whether the field is new. */
gboolean kge_hash_set (KgeHeap *heap, KgeHash **hash, KgePackLimits limits, const KgeField *field);

/* Returns FALSE, having done nothing, if @field cannot come next in a packed hash. */
gboolean kge_hash_pack_next (KgePackBuilder *builder, const KgeField *field);

/* The field must exist. KGE_NEVER clears its deadline. */
void kge_hash_set_deadline (KgeHeap *heap, KgeHash **hash, KgeSlice name, gint64 deadline);

gboolean kge_hash_remove (KgeHeap *heap, KgeHash **hash, KgeSlice name);

/* As kge_table_scan(). A packed hash is visited whole. */
guint64 kge_hash_scan (const KgeHash *hash,
                       guint64 cursor,
                       gsize count,
                       KgeFieldFunc visit,
                       void *user_data);

/* The hash must not be empty. */
void kge_hash_random (const KgeHash *hash, KgeRandom *random, KgeField *field);

/* KGE_NEVER if no field has a deadline. Takes constant time. */
gint64 kge_hash_earliest_deadline (const KgeHash *hash);

/* The fields whose deadline is before @now. It takes about a millisecond for a million of them. */
gsize kge_hash_count_overdue (const KgeHash *hash, gint64 now);

/* Whether that is every field. Asking again after a FALSE is quick. */
gboolean kge_hash_is_overdue (KgeHash *hash, gint64 now);

/* Removes up to @most fields whose deadline is before @now, reporting each first. Returns how many.
 */
gsize kge_hash_remove_overdue (KgeHeap *heap,
                               KgeHash **hash,
                               gint64 now,
                               gsize most,
                               void (*removed) (KgeSlice field, void *user_data),
                               void *user_data);
