#pragma once

#include "commands/command.h"

/* Propagates what the key @name now holds in place of the call, which older servers would refuse.
 */
void kge_call_propagate_key (KgeCall *call, KgeSlice name);
