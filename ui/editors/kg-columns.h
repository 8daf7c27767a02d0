/* What the table of each kind of collection shows. */

#pragma once

#include "editors/kg-element-table.h"
#include "kg-units.h"

/* How a collection is being read. */
typedef struct
{
  KgKind kind;
  const KgRole *role;
  KgScoreStyle scores;
  gboolean has_ttls;
} KgReading;

/* Replaces the columns of @table, whose cells go on looking at @reading. The result is the column
 * that counts down, or NULL. */
GtkColumnViewColumn *
kg_columns_install (KgElementTable *table, KgElements *rows, KgReading *reading);

/* What the application stored in @row: its value or, in a set or sorted set, its member. */
GBytes *kg_reading_dup_content (const KgReading *reading, KgElement *row);

/* Cells for other tables. */
char *kg_cell_name (KgElement *row, gpointer unused);
char *kg_cell_index (KgElement *row, gpointer unused);
char *kg_cell_preview (GBytes *bytes);

/* "12 fields", "1 item", … */
char *kg_kind_format_length (KgKind kind, guint64 length);
