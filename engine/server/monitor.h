/* MONITOR, and the hiding of passwords from it and from the slow log. */

#pragma once

#include "server/client.h"

void kge_monitors_add (KgeClient *client);
void kge_monitors_remove (KgeClient *client);
void kge_monitors_show (KgeCall *call);

/* The argument, or "(redacted)" if it is or may be a secret. */
KgeSlice kge_call_public_argument (const KgeCall *call, int index);
