/* What EXPIRE, PERSIST and GETEX share. Both announce and propagate the change. */

#pragma once

#include "keyspace/key.h"

/* The key must exist. A deadline that has passed deletes it. */
void kge_call_expire (KgeCall *call, KgeKey *key, gint64 deadline);

/* Returns whether the key had a deadline. */
gboolean kge_call_persist (KgeCall *call, KgeKey *key);
