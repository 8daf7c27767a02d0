/* Non-blocking sockets on every platform. Failures are libuv's negative codes. */

#pragma once

#include "base/slice.h"

#include <uv.h>

#define KGE_NO_SOCKET ((uv_os_sock_t) -1)

int kge_socket_listen (const struct sockaddr *address, int backlog, uv_os_sock_t *listener);
int kge_socket_listen_unix (const char *path, int mode, int backlog, uv_os_sock_t *listener);
int kge_socket_accept (uv_os_sock_t listener, uv_os_sock_t *accepted);

/* Starts connecting. The socket becomes writable once kge_socket_error() has the outcome. */
int kge_socket_connect (const struct sockaddr *address, uv_os_sock_t *connection);
int kge_socket_error (uv_os_sock_t socket);

/* Turns off Nagle's delay and, unless @keepalive_seconds is 0, probes a silent peer. */
void kge_socket_tune (uv_os_sock_t socket, int keepalive_seconds);

/* Both return the bytes moved, UV_EAGAIN, or a failure; a closed peer is UV_EOF. */
gssize kge_socket_receive (uv_os_sock_t socket, char *room, gsize size);
gssize kge_socket_send (uv_os_sock_t socket, KgeSlice bytes);

#define KGE_SOCKET_PARTS 3

/* The same for several runs of bytes, some of which may be empty, as if they were one. */
gssize kge_socket_send_parts (uv_os_sock_t socket, const KgeSlice parts[KGE_SOCKET_PARTS]);

/* Which of UV_READABLE and UV_WRITABLE among @events hold now. */
int kge_socket_ready_events (uv_os_sock_t socket, int events);

void kge_socket_close (uv_os_sock_t socket);

typedef struct
{
  char host[64];
  guint16 port;
  gboolean loopback;
} KgeEndpoint;

KgeEndpoint kge_socket_local_endpoint (uv_os_sock_t socket);
KgeEndpoint kge_socket_peer_endpoint (uv_os_sock_t socket);

/* "127.0.0.1:6379" or "[::1]:6379". Free with g_free(). */
char *kge_endpoint_format (const KgeEndpoint *endpoint);
