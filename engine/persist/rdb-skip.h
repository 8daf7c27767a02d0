/* Steps over what an RDB file may hold but the engine cannot. */

#pragma once

#include "persist/rdb-input.h"

/* What a value of @type is, such as "an array", if it is one of these; otherwise NULL. */
const char *kge_rdb_describe_unsupported (const KgeRdbInput *input, guint type);

void kge_rdb_skip_value (KgeRdbInput *input, guint type);

/* These read a record after its opcode. The first returns the module's name, for g_free(). */
char *kge_rdb_skip_module_aux (KgeRdbInput *input);
void kge_rdb_skip_key_metadata (KgeRdbInput *input);
void kge_rdb_skip_slot_import (KgeRdbInput *input);
