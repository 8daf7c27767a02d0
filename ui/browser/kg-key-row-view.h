/* One row of the list of keys. A list keeps some two hundred rows for the twenty in sight, so a row
 * has a fixed height and costs next to nothing until it is first shown. */

#pragma once

#include "kg-key-details.h"
#include "kg-key-layout.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define KG_KEY_ROW_HEIGHT 28

#define KG_TYPE_KEY_ROW_VIEW (kg_key_row_view_get_type ())
G_DECLARE_FINAL_TYPE (KgKeyRowView, kg_key_row_view, KG, KEY_ROW_VIEW, GtkBox)

GtkWidget *kg_key_row_view_new (void);

void kg_key_row_view_show_folder (KgKeyRowView *self, const KgKeyRow *row);
void kg_key_row_view_show_key (KgKeyRowView *self, const KgKeyRow *row, const KgKeyDetail *detail);
void kg_key_row_view_clear (KgKeyRowView *self);

G_END_DECLS
