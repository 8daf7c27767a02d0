/* The search bar of a value view. It searches on a worker, and emits "found" with each KgMatch that
 * the user goes to and "closed" when they leave it. */

#pragma once

#include "kg-decoded-value.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_VALUE_FINDER (kg_value_finder_get_type ())
G_DECLARE_FINAL_TYPE (KgValueFinder, kg_value_finder, KG, VALUE_FINDER, GtkBox)

/* Call it once. */
void kg_value_finder_set_value (KgValueFinder *self, KgDecodedValue *value);

G_END_DECLS
