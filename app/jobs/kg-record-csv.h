/* Records as CSV, a row for each element, and the CSV dumps of other managers; see docs/bulk.md. */

#pragma once

#include "kg-record.h"

/* The mark tells spreadsheets that the text is UTF-8. */
#define KG_RECORD_CSV_HEADER "\xEF\xBB\xBFkey,type,expires_at,field,value,encoding\r\n"

void kg_record_append_csv (const KgRecord *self, GString *text);

/* Whether @line names the columns of a table, or is a row of ARDM's or Tiny RDM's dump. */
gboolean kg_csv_is_table_header (const char *line);
gboolean kg_csv_is_dump_row (const char *line);

/* Each reads a whole file into an array of KgRecord, since a key's rows may lie anywhere in it. An
 * error names the row. */
GPtrArray *kg_records_parse_table (const char *text, GError **error);
GPtrArray *kg_records_parse_dump (const char *text, GError **error);
