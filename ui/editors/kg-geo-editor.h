/* A geo set as a plot, with a search by radius. */

#pragma once

#include "editors/kg-editor.h"

#define KG_TYPE_GEO_EDITOR (kg_geo_editor_get_type ())
G_DECLARE_FINAL_TYPE (KgGeoEditor, kg_geo_editor, KG, GEO_EDITOR, KgEditor)
