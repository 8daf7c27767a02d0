/* A picture. */

#pragma once

#include "editors/value/kg-value-pane.h"

G_BEGIN_DECLS

#define KG_TYPE_IMAGE_PANE (kg_image_pane_get_type ())
G_DECLARE_FINAL_TYPE (KgImagePane, kg_image_pane, KG, IMAGE_PANE, KgValuePane)

G_END_DECLS
