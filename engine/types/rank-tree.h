/* The order of a large sorted set: a B+tree over items that someone else owns, which finds the rank
 * of an item and the item at a rank in logarithmic time.
 *
 * A branch keeps each child's first item, that item's score and a running count of the items. A
 * leaf keeps eight bytes for an item: its address below a 16-bit tag, which is its score scaled to
 * the leaf's range. Tags never fall as scores rise, so a search reads items only where tags tie. */

#pragma once

#include "base/table.h"
#include "types/prefixed.h"

typedef struct
{
  double score;  /* Must not change while the item is in a tree. */
  char member[]; /* Prefixed. */
} KgeRanked;

/* All zeroes is an empty tree. */
typedef struct
{
  void *root;
  gsize memory;
  guint height; /* The levels of branches. */
} KgeRankTree;

/* Takes a KgeRanked. */
static inline KgeSlice
kge_ranked_member (const void *item)
{
  return kge_prefixed_read (((const KgeRanked *) item)->member);
}

void kge_rank_tree_insert (KgeRankTree *tree, KgeHeap *heap, KgeRanked *item);
void kge_rank_tree_remove (KgeRankTree *tree, KgeHeap *heap, const KgeRanked *item);

/* Inserts an @item that follows all the others, without a search. */
void kge_rank_tree_append (KgeRankTree *tree, KgeHeap *heap, KgeRanked *item);

/* Fills the empty @tree with what @copy_item makes of each item of @source, in order. */
void kge_rank_tree_copy (KgeRankTree *tree,
                         KgeHeap *heap,
                         const KgeRankTree *source,
                         KgeRanked *(*copy_item) (const KgeRanked *item, void *user_data),
                         void *user_data);

/* Passes each item to @removed, which may free it. */
void kge_rank_tree_remove_range (KgeRankTree *tree,
                                 KgeHeap *heap,
                                 gsize first,
                                 gsize count,
                                 KgeItemFunc removed,
                                 void *user_data);

gsize kge_rank_tree_rank (const KgeRankTree *tree, const KgeRanked *item);

/* As the functions of types/zset.h. */
gsize kge_rank_tree_count_below_score (const KgeRankTree *tree, double score, gboolean or_equal);
gsize
kge_rank_tree_count_below_member (const KgeRankTree *tree, KgeSlice member, gboolean or_equal);
void kge_rank_tree_range (const KgeRankTree *tree,
                          gsize first,
                          gsize count,
                          gboolean reverse,
                          KgeItemFunc visit,
                          void *user_data);

/* Gathers the leaf that holds the item at @rank, the branches above it, and its items through
 * @gather_item. Returns the rank that follows the leaf. */
gsize kge_rank_tree_gather_leaf (KgeRankTree *tree,
                                 KgeGathering *gathering,
                                 gsize rank,
                                 KgeGatherFunc gather_item,
                                 void *user_data);

/* Frees the nodes of about @budget items, without reading any item. Returns TRUE once all are gone;
 * until then the tree is good only for further calls. */
gboolean kge_rank_tree_destroy (KgeRankTree *tree, KgeHeap *heap, gsize budget);
