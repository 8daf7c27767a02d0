#pragma once

#include "base/slice.h"

/* Splits a line of redis.conf or an inline command into words, with "double" quotes and their
 * escapes, and 'single' quotes. Returns one block for g_free(), in which every word ends with a
 * NUL, or NULL if a quote is unbalanced. */
KgeSlice *kge_split_words (KgeSlice line, gsize *count);

/* Appends @word in double quotes, so that kge_split_words() reads it back. */
void kge_append_quoted (GString *text, KgeSlice word);
