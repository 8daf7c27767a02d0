/* Large blocks that the heap has finished with, on their way back to malloc. Freeing one at once
 * would either keep its memory from the system, or stop the thread for as long as its pages take to
 * release; here the pages go first, a few at a time. */

#pragma once

#include <glib.h>

typedef struct KgeRetiredBlock KgeRetiredBlock;

/* All zeroes is empty. */
typedef struct
{
  KgeRetiredBlock *latest;
  gsize size; /* The bytes that still have memory behind them. */
} KgeRetired;

/* Takes @block, which is from g_malloc(). */
void kge_retired_add (KgeRetired *retired, void *block, gsize size);

/* Call before allocating @size bytes: malloc gets about as many back, as they are, to use again. */
void kge_retired_recycle (KgeRetired *retired, gsize size);

/* Gives up to @most bytes back to the system. */
void kge_retired_release (KgeRetired *retired, gsize most);
