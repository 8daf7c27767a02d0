/* Distinct strings.
 *
 * A small set of integers is a sorted array; another small set is a pack, in the order its members
 * came; a large one is a table.
 *
 * Functions that take the set's address may move it. */

#pragma once

#include "types/pack-builder.h"
#include "types/type.h"

typedef struct KgeSet KgeSet;

/* @member is good during the call only. */
typedef void (*KgeMemberFunc) (KgeSlice member, void *user_data);

extern const KgeTypeInfo kge_set_info;

KgeSet *kge_set_new (KgeHeap *heap);

/* For a set that is about to be given @expected members. */
KgeSet *kge_set_new_for (KgeHeap *heap, KgePackLimits limits, gsize expected);

gsize kge_set_length (const KgeSet *set);
gboolean kge_set_contains (const KgeSet *set, KgeSlice member);

/* Both return whether the set changed. */
gboolean kge_set_add (KgeHeap *heap, KgeSet **set, KgePackLimits limits, KgeSlice member);
gboolean kge_set_remove (KgeHeap *heap, KgeSet **set, KgeSlice member);

/* Returns FALSE, having done nothing, if @member cannot come next in a packed set. */
gboolean kge_set_pack_next (KgePackBuilder *builder, KgeSlice member);

/* Takes a built @pack, which is the set unless its members are all integers. */
KgeSet *kge_set_from_pack (KgeHeap *heap, KgePackLimits limits, KgePack *pack);

/* As kge_table_scan(). A small set is visited whole. */
guint64
kge_set_scan (const KgeSet *set, guint64 cursor, gsize count, KgeMemberFunc visit, void *user_data);

/* The set must not be empty. The result lies in the set, or in @room, of KGE_NUMBER_SIZE bytes. */
KgeSlice kge_set_random (const KgeSet *set, KgeRandom *random, char *room);
