/* The input is a file of keys: a CSV table, another manager's CSV dump, or a line of JSON. */

#include "fuzz.h"
#include "kg-record-csv.h"
#include "kg-record-json.h"

/* Any record that passes can be turned into commands, and exported and read again. */
static void
check_record (const KgRecord *record)
{
  g_autoptr (GPtrArray) commands =
      g_ptr_array_new_with_free_func ((GDestroyNotify) kg_request_unref);
  g_autoptr (GString) line = g_string_new (NULL);
  g_autoptr (GString) line_again = g_string_new (NULL);
  g_autoptr (KgRecord) again = NULL;

  if (record == NULL || !kg_record_check (record, NULL))
    return;
  kg_record_add_commands (record, &record->key, commands);

  /* What has expired is never exported. */
  if (record->deadline != 0 && record->deadline < g_get_real_time () / 1000)
    return;
  kg_record_append_json (record, line);
  again = kg_record_parse_json (line->str, NULL);
  g_assert_nonnull (again);
  kg_record_append_json (again, line_again);
  g_assert_cmpstr (line_again->str, ==, line->str);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_utf8_make_valid ((const char *) data, size);
  g_autoptr (KgRecord) record = kg_record_parse_json (text, NULL);
  g_autoptr (GPtrArray) records = NULL;

  check_record (record);
  records =
      (kg_csv_is_table_header (text) ? kg_records_parse_table : kg_records_parse_dump) (text, NULL);
  for (guint i = 0; records != NULL && i < records->len; i++)
    check_record (records->pdata[i]);
  return 0;
}
