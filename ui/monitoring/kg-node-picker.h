/* Chooses one of a session's primaries. It is hidden while there is only one.
 *
 * Signals:
 *   changed () */

#pragma once

#include "kg-session.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_NODE_PICKER (kg_node_picker_get_type ())
G_DECLARE_FINAL_TYPE (KgNodePicker, kg_node_picker, KG, NODE_PICKER, AdwBin)

void kg_node_picker_set_session (KgNodePicker *self, KgSession *session);

/* The place of the choice in kg_session_dup_primaries(), and its address; "" if there is none. */
guint kg_node_picker_get_index (KgNodePicker *self);
const char *kg_node_picker_get_address (KgNodePicker *self);

G_END_DECLS
