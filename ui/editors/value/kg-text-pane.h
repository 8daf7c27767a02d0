/* Text, escaped text, JSON and timestamps. */

#pragma once

#include "editors/value/kg-value-pane.h"

G_BEGIN_DECLS

#define KG_TYPE_TEXT_PANE (kg_text_pane_get_type ())
G_DECLARE_FINAL_TYPE (KgTextPane, kg_text_pane, KG, TEXT_PANE, KgValuePane)

G_END_DECLS
