/* Sorting by name, for lists so long that comparing names would mostly be waiting for memory. */

#pragma once

#include "kg-key-name.h"

/* Sorts @count items of @size bytes, each of which starts with a pointer to its KgKeyName. */
void kg_key_sort (gpointer items, guint count, gsize size);
