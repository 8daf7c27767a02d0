#pragma once

#include "base/slice.h"

/* Redis's patterns: `*`, `?`, `[a-c]`, `[^a]` and backslash escapes. The time taken is at most the
 * product of the two lengths. */
gboolean kge_glob_match (KgeSlice pattern, KgeSlice text);
gboolean kge_glob_match_any_case (KgeSlice pattern, KgeSlice text);

/* Whether @pattern can match nothing but itself. */
gboolean kge_glob_is_literal (KgeSlice pattern);

/* The length from the first `*` or `[` on. Matching reads no more than this of the pattern for each
 * byte of the text. */
gsize kge_glob_measure_tail (KgeSlice pattern);
