/* The engine as a client of another server. */

#pragma once

#include "base/buffer.h"
#include "net/socket.h"

typedef struct KgeServer KgeServer;

#define KGE_MAX_LINE_LENGTH (64 * 1024)

/* The addresses of @host, as struct sockaddr_storage; none if it is unknown. This can block. */
GArray *kge_resolve (const char *host, guint16 port);

/* Blocks until the socket is ready for @event, UV_READABLE or UV_WRITABLE, or has failed. Returns
 * FALSE if the time ran out. */
gboolean kge_socket_wait (uv_os_sock_t socket, int event, int milliseconds);

/* Blocks until one of the addresses of @host answers. Returns KGE_NO_SOCKET if none does. */
uv_os_sock_t kge_dial (KgeServer *server, const char *host, guint16 port, int milliseconds);

/* As kge_socket_wait(), but it gives up when the server's owner asks it to stop. */
gboolean kge_dial_wait (KgeServer *server, uv_os_sock_t socket, int event, int milliseconds);

/* Appends up to @most bytes to @input. Returns how many, which may be 0, or a failure. */
gssize kge_socket_receive_into (uv_os_sock_t socket, KgeBuffer *input, gsize most);

/* Removes the first line from @input and returns it without its end, for g_free(); or NULL. */
char *kge_take_line (KgeBuffer *input);
