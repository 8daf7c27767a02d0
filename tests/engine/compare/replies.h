/* Replies as text that is equal when they agree. */

#pragma once

#include "base/slice.h"

typedef enum
{
  COMPARE_EXACTLY,
  COMPARE_ANY_ORDER,
  COMPARE_PAIRS_IN_ANY_ORDER,
  COMPARE_SHAPES,
  COMPARE_TIMES,
  COMPARE_KINDS,
} Comparison;

/* The length of the reply at the start of @bytes, or 0 if it is not whole. */
gsize reply_length (KgeSlice bytes);

/* With @loosely, as for another version of Redis, only an error's code counts, and only the first
 * digits of a decimal number. */
char *reply_describe (KgeSlice reply, Comparison comparison, gboolean loosely);

gboolean replies_agree (const char *a, const char *b, Comparison comparison);
