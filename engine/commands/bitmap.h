/* What the two files of bitmap commands share. */

#pragma once

#include "commands/arguments.h"
#include "keyspace/key.h"
#include "types/bits.h"

/* Reads a bit's position. Given a field's @width, `#n` stands for n such fields. */
gboolean kge_argument_bit_offset (KgeCall *call, int index, guint width, guint64 *offset);
