/* A value while it is open: its chain, the user's choice of codecs, and a draft of its content.
 * Decoding happens on a worker; until it ends, the previous chain and draft stay, read-only.
 *
 * Emits "changed" after any change of its state or of the draft's bytes. */

#pragma once

#include "kg-chain.h"
#include "kg-draft.h"

G_BEGIN_DECLS

#define KG_TYPE_DECODED_VALUE (kg_decoded_value_get_type ())
G_DECLARE_FINAL_TYPE (KgDecodedValue, kg_decoded_value, KG, DECODED_VALUE, GObject)

/* Starts editable, holding the empty string. */
KgDecodedValue *kg_decoded_value_new (void);

/* Each drops any edit. The draft stays the same object if its bytes are the new content. */
void kg_decoded_value_set_bytes (KgDecodedValue *self, GBytes *bytes);
void kg_decoded_value_refresh (KgDecodedValue *self, GBytes *bytes);
void kg_decoded_value_set_excerpt (KgDecodedValue *self, GBytes *bytes, guint64 offset);
void kg_decoded_value_revert (KgDecodedValue *self);

void kg_decoded_value_set_origin (KgDecodedValue *self, GBytes *key, GBytes *field);
void kg_decoded_value_set_editable (KgDecodedValue *self, gboolean editable);
gboolean kg_decoded_value_get_editable (KgDecodedValue *self);

/* Puts the codec @id in the place of the layer at @index and detects what lies inside it; with
 * NULL, detects everything again. Edits carry over. A codec that does not fit only sets the
 * problem. */
void kg_decoded_value_choose (KgDecodedValue *self, guint index, const char *id);

KgChain *kg_decoded_value_get_chain (KgDecodedValue *self);
KgDraft *kg_decoded_value_get_draft (KgDecodedValue *self);
const char *kg_decoded_value_get_problem (KgDecodedValue *self);
gboolean kg_decoded_value_get_busy (KgDecodedValue *self);
gboolean kg_decoded_value_get_modified (KgDecodedValue *self);

/* Whether the draft is a version of the one before it: after a refresh or a revert. */
gboolean kg_decoded_value_get_keeps_place (KgDecodedValue *self);

/* Whether the draft may be changed now. */
gboolean kg_decoded_value_is_writable (KgDecodedValue *self);

/* Where the content starts in the stored value: 0 unless it is an excerpt. */
guint64 kg_decoded_value_get_offset (KgDecodedValue *self);

/* Gives @node, which comes from @chain, the value @text. Fails if that chain is out of date. */
gboolean kg_decoded_value_edit_node (KgDecodedValue *self,
                                     KgChain *chain,
                                     const KgNode *node,
                                     const char *text,
                                     GError **error);

/* The value with its edits; the very bytes that were set if there are none. */
GBytes *kg_decoded_value_encode (KgDecodedValue *self, GError **error);

/* The same on a worker. */
void kg_decoded_value_encode_async (KgDecodedValue *self,
                                    GCancellable *cancellable,
                                    GAsyncReadyCallback callback,
                                    gpointer user_data);
GBytes *kg_decoded_value_encode_finish (GAsyncResult *result, GError **error);

G_END_DECLS
