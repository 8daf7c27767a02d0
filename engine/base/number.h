/* Numbers as the protocol spells them, whatever the process's locale. */

#pragma once

#include "base/slice.h"

/* Room for any integer or double, and for any long double. No NUL is written. */
#define KGE_NUMBER_SIZE 32
#define KGE_LONG_DOUBLE_SIZE 5120

/* Only the canonical form: no plus sign, blank, leading zero or "-0". */
gboolean kge_parse_integer (KgeSlice text, gint64 *value);

/* Decimal digits, leading zeros allowed. */
gboolean kge_parse_unsigned (KgeSlice text, guint64 *value);

/* These accept infinities, and refuse NaN, blanks and values out of range. */
gboolean kge_parse_double (KgeSlice text, double *value);
gboolean kge_parse_long_double (KgeSlice text, long double *value);

KgeSlice kge_format_integer (char *room, gint64 value);
KgeSlice kge_format_unsigned (char *room, guint64 value);

/* The shortest text that reads back as @value, as scores are shown. */
KgeSlice kge_format_double (char *room, double value);

/* Up to 17 decimals and no exponent, as INCRBYFLOAT stores it. @value is finite. */
KgeSlice kge_format_long_double (char *room, long double value);

/* For temporary text, such as a propagated argument; it lives until the enclosing block ends. */
#define KGE_INTEGER_TEXT(value) kge_format_integer ((char[KGE_NUMBER_SIZE]){ 0 }, (value))
#define KGE_DOUBLE_TEXT(value) kge_format_double ((char[KGE_NUMBER_SIZE]){ 0 }, (value))

/* Appends @value with a fixed number of decimals. */
void kge_append_fixed (GString *text, double value, int decimals);
