/* Compresses into LZF, the one scheme that RDB files allow. liblzf, which reads it, would take
 * about three times as long, and far more on what does not repeat. */

#pragma once

#include "base/slice.h"

/* Returns the number of bytes written at @to, or 0 if @most would not be enough. */
gsize kge_lzf_compress (KgeSlice text, char *to, gsize most);
