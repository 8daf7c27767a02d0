/* Rows of text under sortable headings, with a filter.
 *
 * Signals:
 *   activated (KgTableRow *row)
 *   selection-changed () */

#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TABLE_MAX_COLUMNS 8

typedef struct
{
  const char *title; /* untranslated; NULL ends a list of columns */
  int width;         /* in characters; 0 shares the room that is left */
  gboolean numeric;  /* right-aligned, and sorted by the row's `numbers` */
} KgColumn;

#define KG_TYPE_TABLE_ROW (kg_table_row_get_type ())
G_DECLARE_FINAL_TYPE (KgTableRow, kg_table_row, KG, TABLE_ROW, GObject)

struct _KgTableRow
{
  GObject parent_instance;

  char *cells[KG_TABLE_MAX_COLUMNS]; /* valid UTF-8, or NULL; the row frees them */
  double numbers[KG_TABLE_MAX_COLUMNS];
  GBytes *data; /* what the row stands for, where its cells are only labels */
};

GPtrArray *kg_table_rows_new (void);

/* Adds an empty row to @rows, which owns it. */
KgTableRow *kg_table_rows_add (GPtrArray *rows);

#define KG_TYPE_TABLE (kg_table_get_type ())
G_DECLARE_FINAL_TYPE (KgTable, kg_table, KG, TABLE, AdwBin)

/* Call it once; @columns must last. */
void kg_table_set_columns (KgTable *self, const KgColumn *columns);

/* If the first cells are the same as before, the selection and the scroll position stay. */
void kg_table_set_rows (KgTable *self, GPtrArray *rows);

/* Puts @rows on top, the last one first, and drops the oldest beyond @limit. */
void kg_table_add_rows (KgTable *self, GPtrArray *rows, guint limit);

/* Shows only the rows that hold @text in a cell, in any letter case. */
void kg_table_set_filter (KgTable *self, const char *text);

guint kg_table_get_n_shown (KgTable *self);
KgTableRow *kg_table_get_selected (KgTable *self);

G_END_DECLS
