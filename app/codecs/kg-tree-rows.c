#include "kg-tree-rows.h"

#define MAX_FIRST_ROWS 120
#define MAX_FIRST_LEVELS 6

struct _KgTreeRows
{
  GObject parent_instance;
  KgTree *tree;
  GArray *nodes;
};

static guint refreshed_signal;

static GType
get_item_type (GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *model)
{
  return ((KgTreeRows *) model)->nodes->len;
}

static gpointer
get_item (GListModel *model, guint position)
{
  return position < get_n_items (model) ? g_object_new (G_TYPE_OBJECT, NULL) : NULL;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (KgTreeRows,
                               kg_tree_rows,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static GArray *
new_nodes (void)
{
  return g_array_new (FALSE, FALSE, sizeof (const KgNode *));
}

const KgNode *
kg_tree_rows_get_node (KgTreeRows *self, guint position)
{
  return position < self->nodes->len ? g_array_index (self->nodes, const KgNode *, position) : NULL;
}

gboolean
kg_tree_rows_get_expanded (KgTreeRows *self, guint position)
{
  const KgNode *node = kg_tree_rows_get_node (self, position);

  return node != NULL && node->first != NULL
         && node->first == kg_tree_rows_get_node (self, position + 1);
}

static void
append_children (GArray *nodes, const KgNode *node, guint levels)
{
  for (const KgNode *child = node->first; child != NULL && levels > 0; child = child->next)
    {
      g_array_append_val (nodes, child);
      append_children (nodes, child, levels - 1);
    }
}

/* The row of @node at or after @position, or the number of rows. */
static guint
find (KgTreeRows *self, const KgNode *node, guint position)
{
  while (position < self->nodes->len
         && g_array_index (self->nodes, const KgNode *, position) != node)
    position++;
  return position;
}

void
kg_tree_rows_expand (KgTreeRows *self, guint position, guint levels)
{
  const KgNode *node = kg_tree_rows_get_node (self, position);
  g_autoptr (GArray) added = new_nodes ();
  guint n_removed;

  if (node == NULL)
    return;
  append_children (added, node, levels);
  while (node->next == NULL && node->parent != NULL)
    node = node->parent;
  n_removed = find (self, node->next, position) - position - 1;

  g_array_remove_range (self->nodes, position + 1, n_removed);
  g_array_insert_vals (self->nodes, position + 1, added->data, added->len);
  g_list_model_items_changed (G_LIST_MODEL (self), position + 1, n_removed, added->len);
  g_signal_emit (self, refreshed_signal, 0);
}

guint
kg_tree_rows_reveal (KgTreeRows *self, const KgNode *node)
{
  guint position;

  if (node->parent == NULL)
    return find (self, node, 0);
  position = kg_tree_rows_reveal (self, node->parent);
  if (!kg_tree_rows_get_expanded (self, position))
    kg_tree_rows_expand (self, position, 1);
  return find (self, node, position);
}

/* Appends @node, unfolded like the present row in the same place. Fails if their shapes differ. */
static gboolean
append_alike (KgTreeRows *self, GArray *nodes, const KgNode *node)
{
  guint position = nodes->len;

  if (kg_node_count_children (node)
      != kg_node_count_children (kg_tree_rows_get_node (self, position)))
    return FALSE;
  g_array_append_val (nodes, node);
  if (!kg_tree_rows_get_expanded (self, position))
    return TRUE;
  for (const KgNode *child = node->first; child != NULL; child = child->next)
    if (!append_alike (self, nodes, child))
      return FALSE;
  return TRUE;
}

static gsize
count_rows (const KgNode *node, guint levels)
{
  gsize count = kg_node_count_children (node);

  for (const KgNode *child = node->first; child != NULL && levels > 1 && count <= MAX_FIRST_ROWS;
       child = child->next)
    count += count_rows (child, levels - 1);
  return count;
}

void
kg_tree_rows_set_tree (KgTreeRows *self, KgTree *tree)
{
  const KgNode *root = kg_tree_get_root (tree);
  g_autoptr (KgTree) old_tree = self->tree;
  g_autoptr (GArray) old_nodes = self->nodes;
  GArray *nodes = new_nodes ();
  gboolean is_alike = old_tree != NULL && append_alike (self, nodes, root);
  guint levels = 1;

  self->tree = kg_tree_ref (tree);
  self->nodes = nodes;
  if (is_alike)
    {
      g_signal_emit (self, refreshed_signal, 0);
      return;
    }
  while (levels < MAX_FIRST_LEVELS && count_rows (root, levels + 1) <= MAX_FIRST_ROWS)
    levels++;
  append_children (g_array_append_val (g_array_set_size (nodes, 0), root), root, levels);
  g_list_model_items_changed (G_LIST_MODEL (self), 0, old_nodes->len, nodes->len);
}

static void
kg_tree_rows_finalize (GObject *object)
{
  KgTreeRows *self = KG_TREE_ROWS (object);

  g_clear_pointer (&self->tree, kg_tree_unref);
  g_array_unref (self->nodes);
  G_OBJECT_CLASS (kg_tree_rows_parent_class)->finalize (object);
}

static void
kg_tree_rows_class_init (KgTreeRowsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kg_tree_rows_finalize;
  refreshed_signal = g_signal_new ("refreshed", KG_TYPE_TREE_ROWS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 0);
}

static void
kg_tree_rows_init (KgTreeRows *self)
{
  self->nodes = new_nodes ();
}

KgTreeRows *
kg_tree_rows_new (void)
{
  return g_object_new (KG_TYPE_TREE_ROWS, NULL);
}
