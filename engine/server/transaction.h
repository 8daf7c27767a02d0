/* A client's commands between MULTI and EXEC. */

#pragma once

#include "server/client.h"

void kge_transaction_queue (KgeCall *call, KgeCommandSlot *slot);

/* @raw is the command in RESP. */
typedef void (*KgeQueuedFunc) (KgeCommandSlot *slot,
                               const KgeRequest *request,
                               const char *raw,
                               void *user_data);

void
kge_transaction_foreach (const KgeTransaction *transaction, KgeQueuedFunc visit, void *user_data);

/* Replies @error for a command that was not admitted, and dooms the transaction, if any. */
void kge_transaction_refuse (KgeCall *call, const char *error);

/* Drops the transaction, if any, and all watches. */
void kge_transaction_discard (KgeClient *client);

/* -1 outside a transaction. */
gssize kge_transaction_length (const KgeClient *client);
gsize kge_transaction_memory (const KgeClient *client);
