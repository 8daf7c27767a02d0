/* A value seen through its codecs, such as Base64 › gzip › JSON. The last layer's output is the
 * content: the bytes that a view shows and edits. A chain never changes, so threads may share it.
 * Decoding and encoding can take seconds, and belong on a worker. */

#pragma once

#include "kg-codec.h"

G_BEGIN_DECLS

typedef struct _KgChain KgChain;

#define KG_DECODE_OPTIONS_INIT                                                                     \
  {                                                                                                \
    .max_size = KG_CODEC_MAX_SIZE, .max_nodes = KG_CODEC_MAX_NODES                                 \
  }

/* Applies the codecs that @ids (optional) names, outermost first, and detects the rest. It cannot
 * fail: from a codec that does not fit, detection takes over, and the chain keeps the problem. */
KgChain *kg_chain_decode (GBytes *value, const char *const *ids, const KgDecodeOptions *options);

/* Whether decoding is too little work for a worker: short text, in which nothing can expand. */
gboolean kg_chain_is_quick (GBytes *value, const char *const *ids);

/* The same value, edited to hold @content, through other codecs. Leading layers that stay are not
 * encoded again. Fails only if @content cannot be encoded through a layer that goes. */
KgChain *kg_chain_switch (KgChain *self,
                          GBytes *content,
                          const char *const *ids,
                          const KgDecodeOptions *options,
                          GError **error);

/* The value that holds @content. A layer whose output is unchanged gives back its very input. */
GBytes *kg_chain_encode (KgChain *self, GBytes *content, GError **error);

KgChain *kg_chain_ref (KgChain *self);
void kg_chain_unref (KgChain *self);

guint kg_chain_get_length (KgChain *self);
const KgLayer *kg_chain_get_layer (KgChain *self, guint index);
const KgLayer *kg_chain_get_last (KgChain *self);
GStrv kg_chain_dup_ids (KgChain *self);

/* "gzip › JSON" */
char *kg_chain_dup_name (KgChain *self);

/* Why a chosen or evident codec was not applied, or NULL. */
const char *kg_chain_get_problem (KgChain *self);

/* The outermost layer that cannot be written back, or NULL. */
const KgLayer *kg_chain_find_read_only (KgChain *self);

/* Whether, holding @content, it differs from the value that was first decoded. */
gboolean kg_chain_is_edited (KgChain *self, GBytes *content);

/* Whether a @node of the last layer's tree can be edited; @error says why not. */
gboolean kg_chain_check_node (KgChain *self, const KgNode *node, GError **error);

/* What copying @node gives: its source if that is text, else the whole of its value. */
char *kg_chain_copy_node (KgChain *self, const KgNode *node);

/* The text in which an editable @node is edited. */
char *kg_chain_dup_node_text (KgChain *self, const KgNode *node);

/* The bytes that replace @node's own in the content when that text becomes @text. */
GBytes *kg_chain_edit_node (KgChain *self, const KgNode *node, const char *text, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgChain, kg_chain_unref)

G_END_DECLS
