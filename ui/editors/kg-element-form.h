/* The rows of a form that describe one new element, for a new key or an existing one. */

#pragma once

#include "editors/kg-form.h"
#include "kg-role.h"

typedef enum
{
  KG_SHAPE_STRING,
  KG_SHAPE_HASH,
  KG_SHAPE_LIST,
  KG_SHAPE_SET,
  KG_SHAPE_ZSET,
  KG_SHAPE_STREAM,
  KG_SHAPE_GEO,
  KG_SHAPE_BITMAP,
  KG_SHAPE_HYPERLOGLOG,
  KG_SHAPE_JSON,
} KgShape;

/* Adds the rows of every shape; kg_element_form_set_shape() then shows those of one. */
void kg_element_form_add_rows (KgForm *form);
void kg_element_form_set_shape (KgForm *form, KgShape shape);
gboolean kg_element_form_fill (KgForm *form, KgEdit *edit, GError **error);

/* The whole form that adds an element to @key. It follows the look of @samples, which is NULL or
 * holds some of the key's rows. */
void kg_element_form_present (GtkWidget *parent,
                              KgKey *key,
                              KgShape shape,
                              const KgRole *role,
                              GPtrArray *samples);
