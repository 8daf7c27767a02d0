/* WAIT and WAITAOF. Both wait for all writes so far, whichever client made them. */

#pragma once

#include "commands/command.h"

#define KGE_NO_AOF_ERROR                                                                           \
  "ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled."

void kge_wait_for_replicas (KgeCall *call, gint64 replicas, gint64 deadline);
void kge_wait_for_sync (KgeCall *call, gboolean local, gint64 replicas, gint64 deadline);

/* Releases the clients whose wait is over. */
void kge_waiters_check (KgeServer *server);
