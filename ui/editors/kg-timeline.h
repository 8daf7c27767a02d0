/* Who wrote, deleted or expired a key, and when, as Keyglass's own server records it. It outlasts
 * the key. */

#pragma once

#include "editors/kg-editor.h"

#define KG_TIMELINE_COMMAND "KEYGLASS HISTORY"

#define KG_TYPE_TIMELINE (kg_timeline_get_type ())
G_DECLARE_FINAL_TYPE (KgTimeline, kg_timeline, KG, TIMELINE, KgEditor)
