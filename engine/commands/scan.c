#include "commands/scan.h"

#include "base/glob.h"

#define DEFAULT_COUNT 10

gboolean
kge_scan_parse_cursor (KgeScan *scan, KgeCall *call, int index)
{
  *scan = (KgeScan){ .call = call, .count = DEFAULT_COUNT, .mark = kge_reply_mark (call) };
  return kge_parse_unsigned (call->argv[index], &scan->cursor)
         || kge_reply_error (call, "ERR invalid cursor");
}

gboolean
kge_scan_parse_options (KgeScan *scan, int index, KgeScanOptions allowed)
{
  KgeCall *call = scan->call;

  for (int i = index; i < call->argc; i++)
    {
      gboolean has_value = i + 1 < call->argc;

      if (has_value && kge_argument_is (call, i, "count"))
        {
          if (!kge_argument_integer (call, ++i, &scan->count))
            return FALSE;
          if (scan->count < 1)
            return kge_reply_syntax_error (call);
        }
      else if (has_value && kge_argument_is (call, i, "match"))
        {
          if (!kge_argument_pattern (call, ++i))
            return FALSE;
          scan->pattern = call->argv[i];
        }
      else if (has_value && allowed & KGE_SCAN_TYPE && kge_argument_is (call, i, "type"))
        scan->type = call->argv[++i];
      else if (allowed & KGE_SCAN_NO_VALUES && kge_argument_is (call, i, "novalues"))
        scan->no_values = TRUE;
      else
        return kge_reply_syntax_error (call);
    }
  return TRUE;
}

gboolean
kge_scan_matches (const KgeScan *scan, KgeSlice name)
{
  return scan->pattern.data == NULL || kge_glob_match (scan->pattern, name);
}

void
kge_scan_finish (KgeScan *scan, guint64 next_cursor)
{
  g_auto (KgeBuffer) head = { 0 };

  kge_resp_header (&head, '*', 2);
  kge_resp_bulk (&head, KGE_INTEGER_TEXT (next_cursor));
  kge_resp_header (&head, '*', scan->replied);
  kge_buffer_insert (scan->call->output, scan->mark, kge_buffer_slice (&head));
}
