/* Rows of KgElement in columns of text. Over a KgElements it asks for more rows as it is scrolled.
 *
 * Signals:
 *   "selected" ()   the user changed the selection
 */

#pragma once

#include "kg-elements.h"

#include <adwaita.h>

/* More than the widest column shows. */
#define KG_CELL_LENGTH 160

#define KG_TYPE_ELEMENT_TABLE (kg_element_table_get_type ())
G_DECLARE_FINAL_TYPE (KgElementTable, kg_element_table, KG, ELEMENT_TABLE, AdwBin)

/* One line of plain text, or NULL. */
typedef char *(*KgCellFunc) (KgElement *row, gpointer user_data);

typedef struct
{
  const char *title;
  KgCellFunc func;
  int width; /* In pixels; 0 shares out what is left. */
  gboolean numeric;
  gboolean dim;
} KgElementColumn;

/* The column is borrowed. */
GtkColumnViewColumn *kg_element_table_add_column (KgElementTable *self,
                                                  const KgElementColumn *column,
                                                  gpointer user_data);
void kg_element_table_remove_columns (KgElementTable *self);
/* Asks for the text of a column's cells again. */
void kg_element_table_redraw (KgElementTable *self, GtkColumnViewColumn *column);

void kg_element_table_set_rows (KgElementTable *self, GListModel *rows);
/* Shown in place of the rows while there are none; may be NULL. */
void kg_element_table_set_placeholder (KgElementTable *self, const char *text);
/* Opened by a right click on a row. */
void kg_element_table_set_menu (KgElementTable *self, GMenuModel *menu);
/* Asks for the rows that fill it; call it when a KgElements has been given a new query. */
void kg_element_table_fill (KgElementTable *self);

guint kg_element_table_count_selected (KgElementTable *self);
/* An array of KgElement. */
GPtrArray *kg_element_table_dup_selected (KgElementTable *self);
/* Borrowed; NULL unless exactly one row is selected. */
KgElement *kg_element_table_get_selected (KgElementTable *self);
/* Does not emit "selected". */
void kg_element_table_select (KgElementTable *self, guint position);
