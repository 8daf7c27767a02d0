/* The profile's way through SSH: one sign-in, through any jump hosts, that all of a session's
 * connections share and that is made anew when it is lost. Any thread may use it. */

#pragma once

#include "kg-journal.h"

typedef struct KgSsh KgSsh;

/* Both arguments must outlive it. */
KgSsh *kg_ssh_new (KgProfile *profile, KgJournal *journal);
void kg_ssh_free (KgSsh *self);

/* Blocks. With a @port of 0, @host is the path of a Unix socket on the SSH server. */
GSocketConnection *
kg_ssh_connect (KgSsh *self, const char *host, int port, GCancellable *cancellable, GError **error);
