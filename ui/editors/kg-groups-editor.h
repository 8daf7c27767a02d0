/* A stream's consumer groups, and the consumers and pending entries of one. */

#pragma once

#include "editors/kg-editor.h"

#define KG_TYPE_GROUPS_EDITOR (kg_groups_editor_get_type ())
G_DECLARE_FINAL_TYPE (KgGroupsEditor, kg_groups_editor, KG, GROUPS_EDITOR, KgEditor)
