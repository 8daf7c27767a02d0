/* Bytes that are being edited, with their history. Every editor changes them by splicing, so what
 * the user did not touch stays as it was. Emits "changed". */

#pragma once

#include <glib-object.h>

G_BEGIN_DECLS

#define KG_TYPE_DRAFT (kg_draft_get_type ())
G_DECLARE_FINAL_TYPE (KgDraft, kg_draft, KG, DRAFT, GObject)

KgDraft *kg_draft_new (GBytes *bytes);

/* Borrowed until the next change. A reference to it is a snapshot, which a worker may hold. */
GBytes *kg_draft_get_bytes (KgDraft *self);
const guint8 *kg_draft_get_data (KgDraft *self);
gsize kg_draft_get_size (KgDraft *self);

/* Holds @bytes in place of its own copy of them. The history stays. */
void kg_draft_share (KgDraft *self, GBytes *bytes);

/* With @joins, one undo takes back this splice together with the one before it. */
void kg_draft_splice (KgDraft *self,
                      gsize start,
                      gsize n_removed,
                      const void *data,
                      gsize length,
                      gboolean joins);

gboolean kg_draft_can_undo (KgDraft *self);
gboolean kg_draft_can_redo (KgDraft *self);

/* Each returns FALSE if there is nothing to do. */
gboolean kg_draft_undo (KgDraft *self);
gboolean kg_draft_redo (KgDraft *self);

/* Where the last change ended. */
gsize kg_draft_get_cursor (KgDraft *self);

G_END_DECLS
