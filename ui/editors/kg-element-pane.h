/* The open row of a collection: its field name, score or choice of an entry's field, above the
 * value view.
 *
 * Signals:
 *   "changed" ()   kg_element_pane_has_changes() or kg_element_pane_get_access() may differ
 */

#pragma once

#include "editors/kg-columns.h"
#include "editors/kg-editor.h"

#define KG_TYPE_ELEMENT_PANE (kg_element_pane_get_type ())
G_DECLARE_FINAL_TYPE (KgElementPane, kg_element_pane, KG, ELEMENT_PANE, AdwBin)

void kg_element_pane_set_view (KgElementPane *self, KgValueView *view);

/* Shows @element, which is not cut, and drops any changes. */
void kg_element_pane_open (KgElementPane *self,
                           KgKey *key,
                           const KgReading *reading,
                           KgElement *element);
/* Shows @message and no element. */
void kg_element_pane_close (KgElementPane *self, const char *message);
/* NULL while closed. */
KgElement *kg_element_pane_get_element (KgElementPane *self);

KgValueAccess kg_element_pane_get_access (KgElementPane *self);
void kg_element_pane_set_writable (KgElementPane *self, gboolean writable);
/* These two are about the name or score; the value view knows its own changes. */
gboolean kg_element_pane_has_changes (KgElementPane *self);
void kg_element_pane_revert (KgElementPane *self);

/* The element as it would be with the typed name or score, and @content from the value view. */
KgElement *kg_element_pane_dup_changed (KgElementPane *self, GBytes *content, GError **error);
