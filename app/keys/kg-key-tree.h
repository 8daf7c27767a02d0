/* How the user looks at an index: filter, separator and open folders. A worker turns them into a
 * layout whenever they or the keys change.
 *
 * Signals:
 *   changed ()   there is a new layout */

#pragma once

#include "kg-key-index.h"
#include "kg-key-layout.h"

#define KG_TYPE_KEY_TREE (kg_key_tree_get_type ())
G_DECLARE_FINAL_TYPE (KgKeyTree, kg_key_tree, KG, KEY_TREE, GObject)

KgKeyTree *kg_key_tree_new (KgKeyIndex *index);

KgKeyLayout *kg_key_tree_get_layout (KgKeyTree *self);

/* How many keys the layout was made from, before filtering. */
guint kg_key_tree_get_n_known (KgKeyTree *self);

/* Whether the layout shows every change made so far, to the tree or to its index. */
gboolean kg_key_tree_is_settled (KgKeyTree *self);

/* An empty separator makes a flat list. */
void kg_key_tree_set_separator (KgKeyTree *self, const char *separator);

/* @filter may be NULL. Few matches are shown with their folders open; among many, the key of
 * exactly that name comes first. */
void kg_key_tree_set_filter (KgKeyTree *self, KgKeyFilter *filter);
KgKeyFilter *kg_key_tree_get_filter (KgKeyTree *self);

/* Shows only keys that are among the sorted @subset, unless that is NULL. */
void kg_key_tree_set_subset (KgKeyTree *self, KgKeyList *subset);

void kg_key_tree_set_open (KgKeyTree *self, const KgKeyRow *folder, gboolean open);
void kg_key_tree_close_all (KgKeyTree *self);

/* Opens the folders that hold @key. */
void kg_key_tree_reveal (KgKeyTree *self, GBytes *key);
