/* Cluster mode as one shard that owns every slot. */

#pragma once

#include "commands/command.h"

#define KGE_SLOT_COUNT 16384
#define KGE_NO_SLOT (-1)
#define KGE_CROSS_SLOT_ERROR "CROSSSLOT Keys in request don't hash to the same slot"

int kge_key_slot (KgeSlice key);

/* Whether all keys of a command are in *@slot, which the first key sets if it is KGE_NO_SLOT. */
gboolean kge_keys_share_slot (const KgeCommand *command, int argc, const KgeSlice *argv, int *slot);
