/* Bytes as hex or as bits. */

#pragma once

#include "editors/value/kg-value-pane.h"

G_BEGIN_DECLS

#define KG_TYPE_HEX_PANE (kg_hex_pane_get_type ())
G_DECLARE_FINAL_TYPE (KgHexPane, kg_hex_pane, KG, HEX_PANE, KgValuePane)

G_END_DECLS
