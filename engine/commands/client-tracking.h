/* The subcommands of CLIENT that concern client-side caching. */

#pragma once

#include "commands/command.h"

void kge_cmd_client_tracking (KgeCall *call);
void kge_cmd_client_caching (KgeCall *call);
void kge_cmd_client_getredir (KgeCall *call);
void kge_cmd_client_trackinginfo (KgeCall *call);
