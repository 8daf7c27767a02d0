/* Turns any bytes into commands, by following the syntax in the rows of the command table. */

#pragma once

#include "server/registry.h"

typedef struct
{
  KgeSlice choices; /* Each decision takes a byte; past the end they are 0. */
  guint serial;     /* Unless 0, it makes up the members, ids and scores. */
  KgeBuffer words;
  guint count;
} Composer;

guint composer_choose (Composer *composer, guint options);

/* Appends a call of @slot, in RESP, to @request. */
void composer_write (Composer *composer, const KgeCommandSlot *slot, KgeBuffer *request);
