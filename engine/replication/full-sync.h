/* Brings a replica a snapshot. That goes through a nameless file, so a slow replica holds up
 * neither the snapshot nor the memory of what changes meanwhile. */

#pragma once

#include "replication/replica.h"

void kge_full_sync_begin (KgeReplica *replica);
void kge_full_sync_cancel (KgeReplica *replica);

/* Adds a part of the file to the replica's output, if that has been sent. */
void kge_full_sync_send (KgeReplica *replica);
