/* The nodes of a tree that are in sight, one row each, as a list model. A row is one pointer, so a
 * million elements unfold at once. The items are empty: look a row up by its position.
 *
 * Emits "refreshed" when rows that stay may look different. */

#pragma once

#include "kg-tree.h"

#include <gio/gio.h>

G_BEGIN_DECLS

#define KG_TYPE_TREE_ROWS (kg_tree_rows_get_type ())
G_DECLARE_FINAL_TYPE (KgTreeRows, kg_tree_rows, KG, TREE_ROWS, GObject)

KgTreeRows *kg_tree_rows_new (void);

/* A tree of the shape of the one before it is folded alike. Any other starts with as many levels
 * open as fit a few screens. */
void kg_tree_rows_set_tree (KgTreeRows *self, KgTree *tree);

/* NULL past the end. */
const KgNode *kg_tree_rows_get_node (KgTreeRows *self, guint position);

gboolean kg_tree_rows_get_expanded (KgTreeRows *self, guint position);

/* Shows @levels of what the row holds: 0 folds it, and G_MAXUINT unfolds everything. */
void kg_tree_rows_expand (KgTreeRows *self, guint position, guint levels);

/* Unfolds what hides @node, and returns its position. That is past the end for a node
 * that the tree leaves out, such as a comparator. */
guint kg_tree_rows_reveal (KgTreeRows *self, const KgNode *node);

G_END_DECLS
