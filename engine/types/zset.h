/* Distinct strings in the order of their scores, and of their bytes where scores are equal.
 *
 * A small sorted set is a pack of members and scores. A large one is a table of members with a
 * ranked B+tree (types/rank-tree.h). Every range is turned into ranks, and read or removed by rank.
 *
 * Functions that take the set's address may move it. Slices are good until the set changes. */

#pragma once

#include "types/pack-builder.h"
#include "types/type.h"

typedef struct KgeZset KgeZset;

typedef struct
{
  KgeSlice member;
  double score; /* Never NaN. */
} KgeScored;

/* A KgeScored would be passed through memory, which takes longer than most visits. */
typedef void (*KgeScoredFunc) (KgeSlice member, double score, void *user_data);

/* Where kge_zset_find() saw a member, or its absence. Good until the set changes. */
typedef struct
{
  gboolean found;
  double score;
  KgePackCursor cursor;
  void *item;
  guint64 hash;
} KgeZsetPlace;

extern const KgeTypeInfo kge_zset_info;

KgeZset *kge_zset_new (KgeHeap *heap);

/* For one that is about to be given @expected members. */
KgeZset *kge_zset_new_for (KgeHeap *heap, KgePackLimits limits, gsize expected);

gsize kge_zset_length (const KgeZset *zset);

gboolean kge_zset_find (const KgeZset *zset, KgeSlice member, KgeZsetPlace *place);

/* The number of members before the one found at @place. */
gsize kge_zset_rank (const KgeZset *zset, const KgeZsetPlace *place);

/* Adds the member that was looked for at @place, or changes its score. */
void kge_zset_put (KgeHeap *heap,
                   KgeZset **zset,
                   KgePackLimits limits,
                   const KgeZsetPlace *place,
                   KgeScored scored);

/* Finds and puts. Returns whether the member is new. */
gboolean kge_zset_add (KgeHeap *heap, KgeZset **zset, KgePackLimits limits, KgeScored scored);

/* Returns FALSE, having done nothing, if @scored cannot come next in a packed sorted set. */
gboolean kge_zset_pack_next (KgePackBuilder *builder, KgeScored scored);

gboolean kge_zset_remove (KgeHeap *heap, KgeZset **zset, KgeSlice member);
void kge_zset_remove_range (KgeHeap *heap, KgeZset **zset, gsize first, gsize count);

/* A copy of a large set without that range. A scan of @zset may go on in it. */
KgeZset *kge_zset_copy_around (KgeHeap *heap, const KgeZset *zset, gsize first, gsize count);

/* The number of members below @score or @member; with @or_equal, of those not above it. The second
 * has a meaning only if all scores are the same. */
gsize kge_zset_count_below_score (const KgeZset *zset, double score, gboolean or_equal);
gsize kge_zset_count_below_member (const KgeZset *zset, KgeSlice member, gboolean or_equal);

/* Visits the @count members from rank @first on, which must exist; with @reverse, last first. */
void kge_zset_range (const KgeZset *zset,
                     gsize first,
                     gsize count,
                     gboolean reverse,
                     KgeScoredFunc visit,
                     void *user_data);

/* As kge_table_scan(), in no order. A packed set is visited whole. */
guint64 kge_zset_scan (const KgeZset *zset,
                       guint64 cursor,
                       gsize count,
                       KgeScoredFunc visit,
                       void *user_data);

/* The set must not be empty. */
KgeScored kge_zset_random (const KgeZset *zset, KgeRandom *random);

/* Distinct members that are gathered in any order, and sorted once. */
typedef struct
{
  KgeHeap *heap;
  GArray *rows;
} KgeZsetDraft;

KgeZsetDraft kge_zset_draft_new (KgeHeap *heap);

/* A KgeScoredFunc, which copies the member. */
void kge_zset_draft_add (KgeSlice member, double score, void *draft);

/* Either of these ends the draft: as a set, or by visiting the members in order. */
KgeZset *kge_zset_draft_build (KgeZsetDraft *draft, KgePackLimits limits);
void kge_zset_draft_drain (KgeZsetDraft *draft, KgeScoredFunc visit, void *user_data);
