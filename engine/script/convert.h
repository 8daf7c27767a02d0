/* Between replies and Lua's values. */

#pragma once

#include "protocol/reply.h"
#include "script/vm.h"

#define KGE_LONGEST_SCRIPT_ERROR (1 << 20)

/* Pushes the reply that starts at @at, which the engine wrote. Returns its end. */
const char *kge_lua_push_reply (KgeVm *vm, lua_State *state, const char *at);

/* Pops a value and replies with it. The script speaks @script_protocol, which decides what a
 * boolean becomes. Raises a Lua error, having replied a part, if the value is too large or too
 * deep. */
void kge_reply_lua_value (KgeCall *call, KgeVm *vm, int script_protocol);

/* Replies with the error that the table on top stands for, followed by @suffix. Returns FALSE if it
 * is not such a table. */
gboolean kge_reply_lua_error (KgeCall *call, KgeVm *vm, const char *suffix);
