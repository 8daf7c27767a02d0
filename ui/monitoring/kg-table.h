/* Rows of text under sortable headings, with a filter.
 *
 * Signals:
 *   activated (KgTableRow *row)
 *   selection-changed () */

#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TABLE_MAX_COLUMNS 8
#define KG_TABLE_CELL_LENGTH 200
#define KG_TABLE_LOG_ROWS 5000
#define KG_TABLE_LOG_SIZE (32 * 1024 * 1024)

typedef struct
{
  const char *title; /* untranslated; NULL ends a list of columns */
  int width;         /* in characters; 0 shares the room that is left */
  gboolean numeric;  /* sorted by the row's `numbers` */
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

/* The size of `data`. */
gsize kg_table_row_get_size (KgTableRow *self);

/* Sets the cell to the start of @text, and `data` to all of it. */
void kg_table_row_take_text (KgTableRow *self, int column, char *text);

GPtrArray *kg_table_rows_new (void);

/* Adds an empty row to @rows, which owns it. */
KgTableRow *kg_table_rows_add (GPtrArray *rows);

#define KG_TYPE_TABLE (kg_table_get_type ())
G_DECLARE_FINAL_TYPE (KgTable, kg_table, KG, TABLE, AdwBin)

/* Call it once; @columns must last. */
void kg_table_set_columns (KgTable *self, const KgColumn *columns);

/* The first cell tells which row is which, so that the selection and the scroll position stay. The
 * rows are the table's from now on. */
void kg_table_set_rows (KgTable *self, GPtrArray *rows);

/* Puts @rows on top, the last one first, and drops the oldest beyond the limits of a log. */
void kg_table_add_rows (KgTable *self, GPtrArray *rows);

gboolean kg_table_has_row (KgTable *self, const char *first_cell);
void kg_table_clear (KgTable *self);

/* Shows only the rows that hold @text in a cell, in any letter case. */
void kg_table_set_filter (KgTable *self, const char *text);
gboolean kg_table_is_filtered (KgTable *self);
gboolean kg_table_would_show (KgTable *self, KgTableRow *row);

guint kg_table_get_n_rows (KgTable *self);
guint kg_table_get_n_shown (KgTable *self);
KgTableRow *kg_table_get_selected (KgTable *self);

G_END_DECLS
