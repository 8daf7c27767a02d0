/* What a structured format says, as nodes that remember which bytes they came from. A tree is built
 * on one thread and never changes afterwards; it keeps its source alive, since nodes point into it.
 */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum
{
  KG_NODE_NULL,
  KG_NODE_BOOLEAN,
  KG_NODE_NUMBER,
  KG_NODE_STRING,
  KG_NODE_BYTES,
  KG_NODE_SYMBOL,    /* a date, an enum constant or another value that is spelt without quotes */
  KG_NODE_REFERENCE, /* stands for @target, which is elsewhere in the tree */
  KG_NODE_LIST,
  KG_NODE_MAP,
  KG_NODE_OBJECT,
} KgNodeKind;

typedef struct _KgNode KgNode;

struct _KgNode
{
  KgNode *parent;
  KgNode *next;
  KgNode *first;
  union
  {
    KgNode *last;
    const KgNode *target;
  };
  const char *type; /* a class or wire type, of any bytes but NUL; may be NULL */
  const char *name; /* NULL for an element that only has a position; not terminated */
  const char *text; /* the value of a leaf; not terminated */
  guint32 name_length;
  guint32 text_length;
  guint32 start; /* the bytes that an edit replaces */
  guint32 end;
  guint32 position; /* among its siblings */
  guint8 kind;
  guint8 editable : 1;
  guint8 shared : 1; /* a reference stands for it too, so an edit would change two places */
};

typedef struct _KgTree KgTree;

KgTree *kg_tree_new (GBytes *source);
KgTree *kg_tree_ref (KgTree *self);
void kg_tree_unref (KgTree *self);

KgNode *kg_tree_get_root (KgTree *self);
void kg_tree_set_root (KgTree *self, KgNode *root);

/* Building. All memory belongs to the tree. */

KgNode *kg_tree_add (KgTree *self, KgNode *parent, KgNodeKind kind);
const char *kg_tree_keep (KgTree *self, const void *data, gsize length);

/* Makes @node a leaf of @kind whose text is a copy of @text, dropping its children. */
void kg_tree_set_text (KgTree *self, KgNode *node, KgNodeKind kind, const GString *text);
void kg_tree_printf (KgTree *self, KgNode *node, KgNodeKind kind, const char *format, ...)
    G_GNUC_PRINTF (4, 5);

/* The same without a copy: @text lies in the source, in the tree or in static memory. */
void kg_node_set_slice (KgNode *node, KgNodeKind kind, const void *text, gsize length);
void kg_node_set_name (KgNode *node, const char *name);
void kg_node_append (KgNode *parent, KgNode *child);

/* Empties @node and returns its first child; the others follow through @next. */
KgNode *kg_node_take_children (KgNode *node);

/* Appends @first and the nodes that follow it. */
void kg_node_append_all (KgNode *parent, KgNode *first);

/* Appends @first and its followers to @map as alternating keys and values. */
void kg_tree_append_pairs (KgTree *self, KgNode *map, KgNode *first);

/* Makes @node a copy of @target if that is a leaf, and otherwise a reference to it. */
void kg_node_refer (KgNode *node, KgNode *target);

/* Reading. */

static inline gboolean
kg_node_is_container (const KgNode *node)
{
  return node->kind >= KG_NODE_LIST;
}

guint kg_node_count_children (const KgNode *node);
KgNode *kg_node_find_child (const KgNode *node, const char *name);

/* The node after @node in reading order, or NULL. */
const KgNode *kg_node_walk (const KgNode *node);

/* The whole number that a leaf spells. */
gboolean kg_node_get_integer (const KgNode *node, gint64 *value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgTree, kg_tree_unref)

G_END_DECLS
