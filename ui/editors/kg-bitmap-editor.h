/* A string as the bits that SETBIT and GETBIT number, a part at a time. */

#pragma once

#include "editors/kg-editor.h"

#define KG_TYPE_BITMAP_EDITOR (kg_bitmap_editor_get_type ())
G_DECLARE_FINAL_TYPE (KgBitmapEditor, kg_bitmap_editor, KG, BITMAP_EDITOR, KgEditor)
