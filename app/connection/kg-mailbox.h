/* Wakes the thread that made it, from any other. Many rings may make one call. */

#pragma once

#include <glib.h>

/* Attached to the thread's default context. End it with kg_mailbox_free(), on the same thread. */
GSource *kg_mailbox_new (GSourceFunc callback, gpointer user_data);
void kg_mailbox_free (GSource *mailbox);

/* The caller needs a reference; ringing a mailbox that has been ended does nothing. */
void kg_mailbox_ring (GSource *mailbox);
