/* Scripting as the rest of the server sees it. Lua starts with the first script. */

#pragma once

#include "server/server.h"

void kge_scripting_start (KgeServer *server);
void kge_scripting_stop (KgeServer *server);

/* Time stands still in a script: returns @microseconds, or what the running script saw first. */
gint64 kge_scripting_hold_time (KgeServer *server, gint64 microseconds);

/* Appends the fields that INFO's memory section has about scripts. */
void kge_scripting_describe (KgeServer *server, GString *text);
