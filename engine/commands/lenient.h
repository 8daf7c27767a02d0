#pragma once

#include "base/number.h"

#include <math.h>

/* Reads a number as Redis reads score bounds and SORT's weights, which is more loosely than scores:
 * leading blanks and overflow pass, and the empty string is 0. */
static inline gboolean
kge_parse_double_leniently (KgeSlice text, double *value)
{
  g_autofree char *copy = NULL;
  char *end;

  if (G_LIKELY (kge_parse_double (text, value)))
    return TRUE;
  copy = g_strndup (text.length > 0 ? text.data : "", text.length);
  *value = g_ascii_strtod (copy, &end);
  return *end == '\0' && !isnan (*value);
}
