/* A signed-in SSH session, and the thread that carries many connections over it. Each is handed
 * out as a plain socket, so TLS, Redis or the next SSH session runs over it unchanged. Any thread
 * may use a tunnel. */

#pragma once

#include "kg-ssh-login.h"

typedef struct KgTunnel KgTunnel;

/* Takes @hop, which is signed in over @socket. */
KgTunnel *kg_tunnel_new (KgSshHop *hop, GSocket *socket);
KgTunnel *kg_tunnel_ref (KgTunnel *self);
void kg_tunnel_unref (KgTunnel *self);

/* Lets the session end with the last of its connections. Until then it outlives any reference. */
void kg_tunnel_retire (KgTunnel *self);

/* FALSE once it has been retired, was lost, or has been found hung. */
gboolean kg_tunnel_is_usable (KgTunnel *self);

/* "user@host:port" */
const char *kg_tunnel_get_name (KgTunnel *self);

/* Blocks. With a @port of 0, @host is the path of a Unix socket on the SSH server. */
GSocket *kg_tunnel_connect (KgTunnel *self,
                            const char *host,
                            int port,
                            int timeout,
                            GCancellable *cancellable,
                            GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KgTunnel, kg_tunnel_unref)
