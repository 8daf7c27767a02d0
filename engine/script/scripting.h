/* Scripting as the rest of the server sees it. Lua starts with the first script. */

#pragma once

#include "server/server.h"

void kge_scripting_start (KgeServer *server);
void kge_scripting_stop (KgeServer *server);

/* Appends the fields that INFO's memory section has about scripts. */
void kge_scripting_describe (KgeServer *server, GString *text);
