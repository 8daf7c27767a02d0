/* What the encoders of Lua values share: they write into the buffers of a KgeVm. */

#pragma once

#include "script/vm.h"

/* Empties `text` for an encoder. */
KgeVm *kge_vm_begin_text (lua_State *state);

/* Raises an error if a buffer has outgrown the limit. */
void kge_vm_check_buffers (KgeVm *vm, lua_State *state);

/* Pushes `text`, and returns 1. */
int kge_vm_push_text (KgeVm *vm, lua_State *state);

/* LuaJIT's order of table keys differs from run to run, while scripts rely on equal tables giving
 * equal text, as in SADD or LREM. So an encoder marks the start of each pair, and then sorts the
 * pairs that it marked since `marks` had the length @first_mark. */
void kge_vm_mark_pair (KgeVm *vm);
void kge_vm_sort_pairs (KgeVm *vm, lua_State *state, gsize first_mark);

/* If every key of the table on top is an integer from 1, returns the highest; otherwise -1. */
gint64 kge_lua_highest_index (lua_State *state, gsize *count);
