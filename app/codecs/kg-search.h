/* Finds text in a value, ignoring the case of ASCII letters. It belongs on a worker. */

#pragma once

#include "kg-chain.h"

G_BEGIN_DECLS

#define KG_SEARCH_MAX_MATCHES 1000000

/* A node if the view is a tree, and else a run of the content's bytes. */
typedef struct
{
  const KgNode *node;
  guint32 start;
  guint32 length;
} KgMatch;

/* The matches in @content, or in the tree of the chain's last layer, in order. In hex and bits, a
 * query such as "AC ED" also finds those bytes; in JSON, a character also finds its \u escape. */
GArray *kg_search (KgChain *chain, GBytes *content, const char *query, GCancellable *cancellable);

/* Where @needle first occurs in @data, or -1. */
gssize kg_data_find (const void *data, gsize size, GBytes *needle);

/* Whether @needle occurs in a value as it is stored, or as it reads through the codecs that are
 * detected in it. */
gboolean kg_value_contains (const void *data, gsize size, GBytes *needle);

G_END_DECLS
