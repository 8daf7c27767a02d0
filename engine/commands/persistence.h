/* The subcommands of KEYGLASS that work on files. */

#pragma once

#include "commands/command.h"

/* For a command that holds its client until the disk has answered. */
#define KGE_CMD_AWAITS_DISK (KGE_CMD_ADMIN | KGE_CMD_NO_SCRIPT | KGE_CMD_NO_MULTI)

void kge_cmd_checkpoint (KgeCall *call);
void kge_cmd_export (KgeCall *call);
