/* A hash, list, set, sorted set or stream: a table of its elements above the open one.
 *
 * Actions: rows.add, rows.delete, rows.copy-name, rows.copy-value, rows.ttl, rows.trim, rows.pause,
 * rows.find. */

#pragma once

#include "editors/kg-editor.h"

#define KG_TYPE_COLLECTION_EDITOR (kg_collection_editor_get_type ())
G_DECLARE_FINAL_TYPE (KgCollectionEditor, kg_collection_editor, KG, COLLECTION_EDITOR, KgEditor)
