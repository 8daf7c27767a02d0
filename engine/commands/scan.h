/* What SCAN, HSCAN, SSCAN and ZSCAN share. Parse, reply each item that kge_scan_matches() while
 * counting in `replied`, and finish. */

#pragma once

#include "commands/arguments.h"

typedef enum
{
  KGE_SCAN_TYPE = 1 << 0,
  KGE_SCAN_NO_VALUES = 1 << 1,
} KgeScanOptions;

typedef struct
{
  KgeCall *call;
  guint64 cursor;
  gint64 count;
  KgeSlice pattern; /* Its data is NULL if everything matches. */
  KgeSlice type;    /* Likewise. */
  gboolean no_values;
  gsize mark;
  gsize replied; /* Elements of the reply, so two for a field with its value. */
} KgeScan;

/* Redis checks the cursor, then the key, and then the options, so these are two steps. */
gboolean kge_scan_parse_cursor (KgeScan *scan, KgeCall *call, int index);
gboolean kge_scan_parse_options (KgeScan *scan, int index, KgeScanOptions allowed);

gboolean kge_scan_matches (const KgeScan *scan, KgeSlice name);
void kge_scan_finish (KgeScan *scan, guint64 next_cursor);
