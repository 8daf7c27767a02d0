#pragma once

#include "commands/command.h"

void kge_replication_reply_role (KgeCall *call);
