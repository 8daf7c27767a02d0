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

gboolean kg_draft_get_modified (KgDraft *self);

/* Takes @bytes, which equal the present ones, as unmodified. The history stays. */
void kg_draft_rebase (KgDraft *self, GBytes *bytes);

/* With @joins, one undo takes back this splice together with the one before it. */
void kg_draft_splice (KgDraft *self,
                      gsize start,
                      gsize n_removed,
                      const void *data,
                      gsize length,
                      gboolean joins);

/* Each returns FALSE if there is nothing to do, and else sets @cursor to the end of the change. */
gboolean kg_draft_undo (KgDraft *self, gsize *cursor);
gboolean kg_draft_redo (KgDraft *self, gsize *cursor);

G_END_DECLS
