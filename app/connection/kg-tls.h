/* TLS over a connected socket. The certificate is always verified: by an authority, the profile's
 * or else the system's, or by the fingerprint that the user trusted. */

#pragma once

#include "kg-journal.h"

/* Blocks for the handshake. */
GIOStream *kg_tls_wrap (GSocketConnection *base,
                        KgProfile *profile,
                        const char *host,
                        int port,
                        KgJournal *journal,
                        GCancellable *cancellable,
                        GError **error);
