/* A string or a RedisJSON document. A string that is too large to edit is shown in parts, and a
 * HyperLogLog by its count. */

#pragma once

#include "editors/kg-editor.h"

#define KG_TYPE_STRING_EDITOR (kg_string_editor_get_type ())
G_DECLARE_FINAL_TYPE (KgStringEditor, kg_string_editor, KG, STRING_EDITOR, KgEditor)
