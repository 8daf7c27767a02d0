/* Nodes as text. Every result is one line of valid UTF-8. */

#pragma once

#include "kg-tree.h"

G_BEGIN_DECLS

/* The node and as much of its contents as fits: Order {id: 7, tags: ["new"]}. */
char *kg_node_summarize (const KgNode *node, gsize max_chars);

/* Its JSONPath: $.items[0]['unit price']. */
char *kg_node_dup_path (const KgNode *node);

/* Its type without the package, or NULL. */
char *kg_node_dup_short_type (const KgNode *node);

G_END_DECLS
