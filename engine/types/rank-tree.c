#include "types/rank-tree.h"

#include "base/cache.h"
#include "base/order.h"

#define LEAF_SLOTS 62
#define BRANCH_SLOTS 64
#define MAX_HEIGHT 16
#define MAX_TAG 0xFFFF

/* A key is a score as an integer of the same order. No node in a tree is empty. */
typedef struct
{
  guint64 base; /* A key's tag is its distance from here, shifted, and clamped to 16 bits. */
  guint32 shift;
  guint32 count;
  guint64 slots[LEAF_SLOTS];
} Leaf;

typedef struct
{
  guint32 count;
  guint32 before[BRANCH_SLOTS + 1]; /* The items before each child; after the last, all of them. */
  guint64 keys[BRANCH_SLOTS];
  void *children[BRANCH_SLOTS];
  KgeRanked *firsts[BRANCH_SLOTS];
} Branch;

/* The way to a slot. Level 0 is the branch just above the leaf. */
typedef struct
{
  Branch *branches[MAX_HEIGHT];
  guint indexes[MAX_HEIGHT];
  Leaf *leaf;
  gsize before; /* The items in earlier leaves. */
} Path;

/* A point in the order, which a search counts the items before. */
typedef struct
{
  guint64 key;
  KgeSlice member;
  gboolean or_equal;
  gboolean any_key;
} Probe;

static inline Probe
probe_at (const KgeRanked *item)
{
  return (Probe){ kge_order_of_double (item->score), kge_ranked_member (item), .or_equal = TRUE };
}

static inline gboolean
precedes (const KgeRanked *item, const Probe *probe)
{
  if (!probe->any_key && kge_order_of_double (item->score) != probe->key)
    return kge_order_of_double (item->score) < probe->key;
  return kge_slice_compare (kge_ranked_member (item), probe->member) < probe->or_equal;
}

/* The number of @words, of which there is at least one, below @bound. It has no branch to miss. */
static inline guint
count_below (const guint64 *words, guint count, guint64 bound)
{
  guint low = 0;

  for (; count > 1; count -= count / 2)
    low += words[low + count / 2] < bound ? count / 2 : 0;
  return low + (words[low] < bound);
}

/* The number of a node's items that precede @probe. Its @words from @least to @most say nothing
 * about that, so there @items, which are addresses or slots, are read. */
static inline guint
search (const guint64 *words,
        const guint64 *items,
        guint count,
        guint64 least,
        guint64 most,
        const Probe *probe)
{
  guint low = probe->any_key ? 0 : count_below (words, count, least);
  guint high = count;

  if (!probe->any_key && (low == count || words[low] > most))
    return low;
  if (!probe->any_key && most != G_MAXUINT64)
    high = count_below (words, count, most + 1);
  while (low < high)
    {
      guint middle = (low + high) / 2;

      if (precedes (kge_slot_item (items[middle]), probe))
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* The tag, in its place in a slot. */
static inline guint64
tag_of (const Leaf *leaf, guint64 key)
{
  return key < leaf->base ? 0 : MIN ((key - leaf->base) >> leaf->shift, MAX_TAG) << 48;
}

static inline guint
search_leaf (const Leaf *leaf, const Probe *probe)
{
  guint64 tag = tag_of (leaf, probe->key);

  return search (leaf->slots, leaf->slots, leaf->count, tag, tag | KGE_SLOT_POINTER, probe);
}

static inline KgeRanked *
leaf_item (const Leaf *leaf, guint index)
{
  return kge_slot_item (leaf->slots[index]);
}

static inline void
prefetch (const void *block, gsize size)
{
  for (gsize offset = 0; offset < size; offset += 64)
    kge_prefetch ((const char *) block + offset);
}

static inline void *
step_down (Path *path, guint level, Branch *branch, guint index)
{
  path->branches[level] = branch;
  path->indexes[level] = index;
  path->before += branch->before[index];
  return branch->children[index];
}

static inline void
descend (const KgeRankTree *tree, const Probe *probe, Path *path)
{
  void *node = tree->root;

  G_STATIC_ASSERT (sizeof (KgeRanked *) == sizeof (guint64));
  path->before = 0;
  for (guint level = tree->height; level-- > 0;)
    {
      Branch *branch = node;
      guint passed = search (branch->keys, (const guint64 *) branch->firsts, branch->count,
                             probe->key, probe->key, probe);

      node = step_down (path, level, branch, passed - (passed > 0));
      if (level == 1)
        prefetch (((Branch *) node)->keys, sizeof branch->keys);
    }
  prefetch (node, sizeof (Leaf));
  path->leaf = node;
}

/* Returns the item's index in the leaf. */
static inline guint
descend_to_item (const KgeRankTree *tree, const KgeRanked *item, Path *path)
{
  Probe probe = probe_at (item);
  guint index;

  descend (tree, &probe, path);
  index = count_below (path->leaf->slots, path->leaf->count, tag_of (path->leaf, probe.key));
  while (leaf_item (path->leaf, index) != item)
    index++;
  return index;
}

static inline guint
descend_to_rank (const KgeRankTree *tree, gsize rank, Path *path)
{
  void *node = tree->root;

  path->before = 0;
  for (guint level = tree->height; level-- > 0;)
    {
      Branch *branch = node;
      guint index = 0;

      for (guint left = branch->count; left > 1; left -= left / 2)
        index += branch->before[index + left / 2] <= rank - path->before ? left / 2 : 0;
      node = step_down (path, level, branch, index);
    }
  path->leaf = node;
  return rank - path->before;
}

/* Spreads the tags over the leaf's present range, with a margin for what may come at either end. */
static void
retag (Leaf *leaf)
{
  guint64 low = kge_order_of_double (leaf_item (leaf, 0)->score);
  guint64 span = kge_order_of_double (leaf_item (leaf, leaf->count - 1)->score) - low;
  guint bits = span > 0 ? 64 - __builtin_clzll (span) : 0;

  leaf->base = low - MIN (low, span);
  leaf->shift = MAX (bits, 14) - 14;
  for (guint i = 0; i < leaf->count; i++)
    leaf->slots[i] = tag_of (leaf, kge_order_of_double (leaf_item (leaf, i)->score))
                     | (guintptr) leaf_item (leaf, i);
}

/* A node's level is 0 for a leaf, and a branch's is one above its children's. */
static inline gsize
node_size (guint level)
{
  return level == 0 ? sizeof (Leaf) : sizeof (Branch);
}

static inline guint
node_count (const void *node, guint level)
{
  return level == 0 ? ((const Leaf *) node)->count : ((const Branch *) node)->count;
}

static gsize
node_items (const void *node, guint level)
{
  const Branch *branch = node;

  return level == 0 ? node_count (node, 0) : branch->before[branch->count];
}

static void *
new_node (KgeRankTree *tree, KgeHeap *heap, guint level)
{
  tree->memory += kge_heap_round (node_size (level));
  return kge_heap_alloc0 (heap, node_size (level));
}

static void
free_node (KgeRankTree *tree, KgeHeap *heap, void *node, guint level)
{
  tree->memory -= kge_heap_round (node_size (level));
  kge_heap_free (heap, node, node_size (level));
}

/* Copies into @branch the first item of its child at @index, which is on @level. */
static void
note_first (Branch *branch, guint index, guint level)
{
  const void *child = branch->children[index];

  branch->firsts[index] = level == 0 ? leaf_item (child, 0) : ((const Branch *) child)->firsts[0];
  branch->keys[index] = kge_order_of_double (branch->firsts[index]->score);
}

/* Tells the branches above that the path's node on @level has another first item. */
static void
pass_first_up (const KgeRankTree *tree, const Path *path, guint level)
{
  for (; level < tree->height; level++)
    {
      note_first (path->branches[level], path->indexes[level], level);
      if (path->indexes[level] > 0)
        break;
    }
}

static inline void
pass_count_up (const KgeRankTree *tree, const Path *path, int change)
{
  for (guint level = 0; level < tree->height; level++)
    {
      Branch *branch = path->branches[level];

      for (gsize i = path->indexes[level] + 1, last = branch->count; i <= last; i++)
        branch->before[i] += change;
    }
}

/* Moves @count children with their first items; the caller mends the counts. */
static void
move_children (Branch *to, guint to_index, const Branch *from, guint index, guint count)
{
  memmove (to->keys + to_index, from->keys + index, count * sizeof *to->keys);
  memmove (to->children + to_index, from->children + index, count * sizeof *to->children);
  memmove (to->firsts + to_index, from->firsts + index, count * sizeof *to->firsts);
}

/* Moves the entries of @from, starting at @index, to the end of @to. */
static void
move_tail (void *to, void *from, guint index, guint level)
{
  guint count = node_count (from, level) - index;

  if (level == 0)
    {
      Leaf *target = to;
      Leaf *source = from;

      memcpy (target->slots + target->count, source->slots + index, count * sizeof (guint64));
      target->count += count;
      source->count = index;
      retag (target);
    }
  else
    {
      Branch *target = to;
      Branch *source = from;

      move_children (target, target->count, source, index, count);
      for (guint i = 1; i <= count; i++)
        target->before[target->count + i] =
            target->before[target->count] + source->before[index + i] - source->before[index];
      target->count += count;
      source->count = index;
    }
}

static void
add_root (KgeRankTree *tree, KgeHeap *heap)
{
  Branch *root = new_node (tree, heap, tree->height + 1);

  g_assert (tree->height < MAX_HEIGHT);
  root->count = 1;
  root->children[0] = tree->root;
  root->before[1] = node_items (tree->root, tree->height);
  note_first (root, 0, tree->height++);
  tree->root = root;
}

/* Splits the child at @index of a branch that has room, leaving it @kept entries. */
static void
split_child (KgeRankTree *tree, KgeHeap *heap, Branch *parent, guint index, guint level, guint kept)
{
  void *left = parent->children[index];
  void *right = new_node (tree, heap, level);
  guint later = parent->count++ - index;

  move_tail (right, left, kept, level);
  if (level == 0)
    retag (left);
  move_children (parent, index + 2, parent, index + 1, later - 1);
  memmove (parent->before + index + 2, parent->before + index + 1, later * sizeof (guint32));
  parent->before[index + 1] = parent->before[index] + node_items (left, level);
  parent->children[index + 1] = right;
  note_first (parent, index + 1, level);
}

/* One step towards room in the path's full leaf, for an item that belongs at @index. */
static void
make_room (KgeRankTree *tree, KgeHeap *heap, const Path *path, guint index)
{
  guint level = 0;
  guint kept = BRANCH_SLOTS / 2;

  while (level < tree->height && path->branches[level]->count == BRANCH_SLOTS)
    level++;
  if (level == tree->height)
    {
      add_root (tree, heap);
      return;
    }

  /* Items that arrive in order, as times do, leave full leaves behind them. */
  if (level == 0 && path->before + index == node_items (tree->root, tree->height))
    kept = LEAF_SLOTS - 1;
  else if (level == 0)
    kept = path->before + index == 0 ? 1 : LEAF_SLOTS / 2;
  split_child (tree, heap, path->branches[level], path->indexes[level], level, kept);
}

void
kge_rank_tree_insert (KgeRankTree *tree, KgeHeap *heap, KgeRanked *item)
{
  Probe probe = probe_at (item);
  guint index;
  Leaf *leaf;
  Path path;

  if (tree->root == NULL)
    tree->root = new_node (tree, heap, 0);
  for (;; make_room (tree, heap, &path, index))
    {
      descend (tree, &probe, &path);
      leaf = path.leaf;
      index = leaf->count > 0 ? search_leaf (leaf, &probe) : 0;
      if (G_LIKELY (leaf->count < LEAF_SLOTS))
        break;
    }

  memmove (leaf->slots + index + 1, leaf->slots + index,
           (leaf->count++ - index) * sizeof (guint64));
  leaf->slots[index] = tag_of (leaf, probe.key) | (guintptr) item;
  pass_count_up (tree, &path, 1);
  if (index == 0)
    pass_first_up (tree, &path, 0);
}

static inline void
descend_to_end (const KgeRankTree *tree, Path *path)
{
  void *node = tree->root;

  path->before = 0;
  for (guint level = tree->height; level-- > 0;)
    node = step_down (path, level, node, ((Branch *) node)->count - 1);
  path->leaf = node;
}

void
kge_rank_tree_append (KgeRankTree *tree, KgeHeap *heap, KgeRanked *item)
{
  Path path;

  if (tree->root == NULL)
    tree->root = new_node (tree, heap, 0);
  for (descend_to_end (tree, &path); path.leaf->count == LEAF_SLOTS; descend_to_end (tree, &path))
    make_room (tree, heap, &path, LEAF_SLOTS);
  path.leaf->slots[path.leaf->count++] =
      tag_of (path.leaf, kge_order_of_double (item->score)) | (guintptr) item;
  pass_count_up (tree, &path, 1);
}

typedef struct
{
  KgeHeap *heap;
  KgeRanked *(*copy_item) (const KgeRanked *item, void *user_data);
  void *user_data;
} Copying;

static void *
copy_node (const void *source, guint level, const Copying *copying)
{
  void *node =
      memcpy (kge_heap_alloc (copying->heap, node_size (level)), source, node_size (level));
  Branch *branch = node;
  Leaf *leaf = node;

  for (guint i = 0; level > 0 && i < branch->count; i++)
    {
      branch->children[i] = copy_node (branch->children[i], level - 1, copying);
      note_first (branch, i, level - 1);
    }
  for (guint i = 0; level == 0 && i < leaf->count; i++)
    kge_prefetch (leaf_item (leaf, i));
  for (guint i = 0; level == 0 && i < leaf->count; i++)
    leaf->slots[i] = (leaf->slots[i] & ~KGE_SLOT_POINTER)
                     | (guintptr) copying->copy_item (leaf_item (leaf, i), copying->user_data);
  return node;
}

void
kge_rank_tree_copy (KgeRankTree *tree,
                    KgeHeap *heap,
                    const KgeRankTree *source,
                    KgeRanked *(*copy_item) (const KgeRanked *item, void *user_data),
                    void *user_data)
{
  *tree = *source;
  if (source->root != NULL)
    tree->root = copy_node (source->root, source->height, &(Copying){ heap, copy_item, user_data });
}

/* Frees the child at @index, which is empty or has given its entries to the one before. */
static void
drop_child (KgeRankTree *tree, KgeHeap *heap, Branch *parent, guint index, guint level)
{
  guint later = parent->count-- - index;

  free_node (tree, heap, parent->children[index], level);
  move_children (parent, index, parent, index + 1, later - 1);
  memmove (parent->before + index, parent->before + index + 1, later * sizeof (guint32));
}

/* Joins the children at @index and after it, if they leave room to spare. */
static gboolean
join_children (KgeRankTree *tree, KgeHeap *heap, Branch *parent, guint index, guint level)
{
  void **pair = parent->children + index;

  if (index + 1 >= parent->count
      || node_count (pair[0], level) + node_count (pair[1], level) > LEAF_SLOTS * 3 / 4)
    return FALSE;
  move_tail (pair[0], pair[1], 0, level);
  drop_child (tree, heap, parent, index + 1, level);
  return TRUE;
}

/* Drops or joins the path's nodes that have become small, from the leaf up. */
static void
shrink (KgeRankTree *tree, KgeHeap *heap, const Path *path)
{
  for (guint level = 0; level < tree->height; level++)
    {
      Branch *parent = path->branches[level];
      guint index = path->indexes[level];
      guint count = node_count (parent->children[index], level);

      if (count == 0)
        {
          drop_child (tree, heap, parent, index, level);
          if (index == 0 && parent->count > 0)
            pass_first_up (tree, path, level + 1);
        }
      else if (count > LEAF_SLOTS / 3
               || !((index > 0 && join_children (tree, heap, parent, index - 1, level))
                    || join_children (tree, heap, parent, index, level)))
        break;
    }

  while (tree->root != NULL && node_count (tree->root, tree->height) <= (tree->height > 0))
    {
      Branch *root = tree->root;

      tree->root = tree->height > 0 && root->count > 0 ? root->children[0] : NULL;
      free_node (tree, heap, root, tree->height);
      tree->height = tree->root != NULL ? tree->height - 1 : 0;
    }
}

static inline void
remove_slots (KgeRankTree *tree, KgeHeap *heap, const Path *path, guint index, guint count)
{
  Leaf *leaf = path->leaf;

  leaf->count -= count;
  memmove (leaf->slots + index, leaf->slots + index + count,
           (leaf->count - index) * sizeof (guint64));
  pass_count_up (tree, path, -(int) count);
  if (index == 0 && leaf->count > 0)
    pass_first_up (tree, path, 0);
  if (leaf->count <= LEAF_SLOTS / 3)
    shrink (tree, heap, path);
}

void
kge_rank_tree_remove (KgeRankTree *tree, KgeHeap *heap, const KgeRanked *item)
{
  Path path;
  guint index = descend_to_item (tree, item, &path);

  remove_slots (tree, heap, &path, index, 1);
}

static inline void
visit_slots (const Leaf *leaf,
             guint index,
             guint count,
             gboolean reverse,
             KgeItemFunc visit,
             void *user_data)
{
  for (guint i = 0; i < count; i++)
    kge_prefetch (leaf_item (leaf, index + i));
  for (guint i = 0; i < count; i++)
    visit (leaf_item (leaf, reverse ? index + count - 1 - i : index + i), user_data);
}

void
kge_rank_tree_remove_range (KgeRankTree *tree,
                            KgeHeap *heap,
                            gsize first,
                            gsize count,
                            KgeItemFunc removed,
                            void *user_data)
{
  while (count > 0)
    {
      Path path;
      guint index = descend_to_rank (tree, first, &path);
      guint here = MIN (count, path.leaf->count - index);

      visit_slots (path.leaf, index, here, FALSE, removed, user_data);
      remove_slots (tree, heap, &path, index, here);
      count -= here;
    }
}

void
kge_rank_tree_range (const KgeRankTree *tree,
                     gsize first,
                     gsize count,
                     gboolean reverse,
                     KgeItemFunc visit,
                     void *user_data)
{
  while (count > 0)
    {
      Path path;
      guint index = descend_to_rank (tree, reverse ? first + count - 1 : first, &path);
      guint here = MIN (count, reverse ? index + 1 : path.leaf->count - index);

      visit_slots (path.leaf, reverse ? index + 1 - here : index, here, reverse, visit, user_data);
      first += reverse ? 0 : here;
      count -= here;
    }
}

gsize
kge_rank_tree_rank (const KgeRankTree *tree, const KgeRanked *item)
{
  Path path;
  guint index = descend_to_item (tree, item, &path);

  return path.before + index;
}

static gsize
count_preceding (const KgeRankTree *tree, const Probe *probe)
{
  Path path;

  if (tree->root == NULL)
    return 0;
  descend (tree, probe, &path);
  return path.before + search_leaf (path.leaf, probe);
}

gsize
kge_rank_tree_count_below_score (const KgeRankTree *tree, double score, gboolean or_equal)
{
  /* Nothing of the next key comes before the empty member. */
  return count_preceding (
      tree, &(Probe){ kge_order_of_double (score) + (or_equal != 0), KGE_LITERAL ("") });
}

gsize
kge_rank_tree_count_below_member (const KgeRankTree *tree, KgeSlice member, gboolean or_equal)
{
  return count_preceding (tree, &(Probe){ 0, member, or_equal != 0, .any_key = TRUE });
}

static gboolean
destroy_node (KgeRankTree *tree, KgeHeap *heap, void *node, guint level, gsize *leaves_left)
{
  Branch *branch = node;

  if (level == 0 && (*leaves_left)-- == 0)
    return FALSE;
  for (; level > 0 && branch->count > 0; branch->count--)
    if (!destroy_node (tree, heap, branch->children[branch->count - 1], level - 1, leaves_left))
      return FALSE;
  free_node (tree, heap, node, level);
  return TRUE;
}

gboolean
kge_rank_tree_destroy (KgeRankTree *tree, KgeHeap *heap, gsize budget)
{
  gsize leaves_left = budget / 4 + 1;

  if (tree->root != NULL && !destroy_node (tree, heap, tree->root, tree->height, &leaves_left))
    return FALSE;
  *tree = (KgeRankTree){ 0 };
  return TRUE;
}

gsize
kge_rank_tree_gather_leaf (KgeRankTree *tree,
                           KgeGathering *gathering,
                           gsize rank,
                           KgeGatherFunc gather_item,
                           void *user_data)
{
  void **node = &tree->root;
  Leaf *leaf;
  Path path;

  descend_to_rank (tree, rank, &path);
  for (guint level = tree->height; level-- > 0;)
    {
      path.branches[level] = *node = kge_gather (gathering, *node, sizeof (Branch));
      node = &path.branches[level]->children[path.indexes[level]];
    }
  leaf = *node = kge_gather (gathering, *node, sizeof (Leaf));
  for (guint i = 0; i < leaf->count; i++)
    kge_prefetch (leaf_item (leaf, i));
  for (guint i = 0; i < leaf->count; i++)
    leaf->slots[i] = (leaf->slots[i] & ~KGE_SLOT_POINTER)
                     | (guintptr) gather_item (gathering, leaf_item (leaf, i), user_data);
  pass_first_up (tree, &path, 0);
  return path.before + leaf->count;
}
