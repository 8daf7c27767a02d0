/* A row that expands into an editable table from text to text. */

#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

#define KG_TYPE_PAIRS_ROW (kg_pairs_row_get_type ())
G_DECLARE_FINAL_TYPE (KgPairsRow, kg_pairs_row, KG, PAIRS_ROW, AdwExpanderRow)

/* Names the two columns, in strings that must last. Without names, pairs can only be removed. */
void kg_pairs_row_set_columns (KgPairsRow *self, const char *key_name, const char *value_name);

void kg_pairs_row_show (KgPairsRow *self, GHashTable *table);

/* Checks a pair, and may replace its strings. */
typedef gboolean (*KgPairCheck) (char **key, char **value, GError **error);

/* Adds the pairs that are not blank to @table. @check may be NULL. */
gboolean kg_pairs_row_read (KgPairsRow *self, GHashTable *table, KgPairCheck check, GError **error);

G_END_DECLS
