/* Connects to whichever of a host's addresses answers first, so that a dead one, such as an IPv6
 * address on a network that drops IPv6, costs a moment instead of a time-out (RFC 8305). */

#pragma once

#include <gio/gio.h>

/* Blocks. @addresses is a list of GInetAddress, best first; each gets @timeout seconds, which the
 * connection keeps. The error is GIO's. */
GSocketConnection *kg_race_connect (GList *addresses,
                                    guint16 port,
                                    guint timeout,
                                    GCancellable *cancellable,
                                    GError **error);
