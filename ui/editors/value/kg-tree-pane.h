/* A structured value as a folding tree. */

#pragma once

#include "editors/value/kg-value-pane.h"

G_BEGIN_DECLS

#define KG_TYPE_TREE_PANE (kg_tree_pane_get_type ())
G_DECLARE_FINAL_TYPE (KgTreePane, kg_tree_pane, KG, TREE_PANE, KgValuePane)

G_END_DECLS
