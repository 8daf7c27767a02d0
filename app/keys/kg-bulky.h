/* Letting go of the large blocks that millions of keys take. */

#pragma once

#include <glib.h>

/* Calls @func on @data: on another thread if it frees about @size bytes and that is many, since
 * giving them back to the system would hold up the window. */
void kg_free_bulky (GDestroyNotify func, gpointer data, gsize size);

/* The same with g_free(), for a block of at least @size bytes, which the system then gets back. */
void kg_free_bulky_block (gpointer block, gsize size);
