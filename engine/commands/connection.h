/* What HELLO and CLIENT share. */

#pragma once

#include "commands/command.h"

/* Sets or, if @value is empty, clears a client's name or the like. Returns FALSE, having replied
 * "ERR @what cannot contain...", if CLIENT LIST could not show it. */
gboolean kge_call_set_label (KgeCall *call, char **label, KgeSlice value, const char *what);
