#include "net/socket.h"

#include "platform/platform.h"

#include <glib/gstdio.h>

#define MOST_BYTES_A_CALL (1 << 30)

static void
set_option (uv_os_sock_t socket, int level, int name, int value)
{
  setsockopt (socket, level, name, (const char *) &value, sizeof value);
}

static int
prepare (uv_os_sock_t socket)
{
  if (socket == KGE_NO_SOCKET)
    return kge_platform_socket_error ();
  kge_platform_prepare_socket (socket);
  return 0;
}

void
kge_socket_close (uv_os_sock_t socket)
{
  kge_platform_close_socket (socket);
}

static int
fail (uv_os_sock_t *socket)
{
  int error = kge_platform_socket_error ();

  kge_socket_close (*socket);
  *socket = KGE_NO_SOCKET;
  return error;
}

static socklen_t
address_length (const struct sockaddr *address)
{
  return address->sa_family == AF_INET6 ? sizeof (struct sockaddr_in6)
                                        : sizeof (struct sockaddr_in);
}

static int
open_bound (const struct sockaddr *address, socklen_t length, uv_os_sock_t *listener)
{
  int error = prepare (*listener = socket (address->sa_family, SOCK_STREAM, 0));

  if (error < 0)
    return error;
  kge_platform_allow_rebinding (*listener);
  if (address->sa_family == AF_INET6)
    set_option (*listener, IPPROTO_IPV6, IPV6_V6ONLY, 1);
  return bind (*listener, address, length) == 0 ? 0 : fail (listener);
}

static int
open_connected (const struct sockaddr *address, socklen_t length, uv_os_sock_t *connection)
{
  int error = prepare (*connection = socket (address->sa_family, SOCK_STREAM, 0));

  if (error < 0 || connect (*connection, address, length) == 0)
    return error;
  return kge_platform_socket_error () == UV_EAGAIN ? 0 : fail (connection);
}

/* Otherwise the clients of a Redis on all addresses, such as one in Docker, would write here. */
static gboolean
would_take_clients (const struct sockaddr *address)
{
  /* Both families keep the port in the same place. */
  struct sockaddr_in6 everywhere = {
    .sin6_family = address->sa_family,
    .sin6_port = ((const struct sockaddr_in *) address)->sin_port,
  };
  uv_os_sock_t probe;
  int error = open_bound ((struct sockaddr *) &everywhere, address_length (address), &probe);

  if (error == 0)
    kge_socket_close (probe);
  return error == UV_EADDRINUSE;
}

int
kge_socket_listen (const struct sockaddr *address, int backlog, uv_os_sock_t *listener)
{
  int error;

  if (kge_platform_binds_over_wildcard && would_take_clients (address))
    return UV_EADDRINUSE;
  error = open_bound (address, address_length (address), listener);
  return error < 0 || listen (*listener, backlog) == 0 ? error : fail (listener);
}

/* Whether @address is a socket file that a dead server left behind at @path. */
static gboolean
is_abandoned (const char *path, const struct sockaddr *address, socklen_t length)
{
  uv_os_sock_t probe;
  int error = open_connected (address, length, &probe);

  if (error == 0)
    kge_socket_close (probe);
  return error == UV_ECONNREFUSED && !g_file_test (path, G_FILE_TEST_IS_REGULAR);
}

int
kge_socket_listen_unix (const char *path, int mode, int backlog, uv_os_sock_t *listener)
{
  struct sockaddr_storage address;
  int length = kge_platform_unix_address (path, &address);
  int error;

  if (length < 0)
    return length;
  if (is_abandoned (path, (struct sockaddr *) &address, length))
    g_unlink (path);
  if ((error = open_bound ((struct sockaddr *) &address, length, listener)) < 0)
    return error;
  return g_chmod (path, mode) == 0 && listen (*listener, backlog) == 0 ? 0 : fail (listener);
}

int
kge_socket_accept (uv_os_sock_t listener, uv_os_sock_t *accepted)
{
  return prepare (*accepted = accept (listener, NULL, NULL));
}

int
kge_socket_connect (const struct sockaddr *address, uv_os_sock_t *connection)
{
  return open_connected (address, address_length (address), connection);
}

int
kge_socket_error (uv_os_sock_t socket)
{
  int error = 0;
  socklen_t size = sizeof error;

  if (getsockopt (socket, SOL_SOCKET, SO_ERROR, (char *) &error, &size) != 0)
    return kge_platform_socket_error ();
  return error == 0 ? 0 : uv_translate_sys_error (error);
}

void
kge_socket_tune (uv_os_sock_t socket, int keepalive_seconds)
{
  set_option (socket, IPPROTO_TCP, TCP_NODELAY, 1);
  if (keepalive_seconds > 0)
    kge_platform_keep_alive (socket, keepalive_seconds, MAX (keepalive_seconds / 3, 1));
}

gssize
kge_socket_receive (uv_os_sock_t socket, char *room, gsize size)
{
  gssize count = recv (socket, room, MIN (size, MOST_BYTES_A_CALL), 0);

  return count > 0 ? count : count == 0 ? UV_EOF : kge_platform_socket_error ();
}

gssize
kge_socket_send (uv_os_sock_t socket, KgeSlice bytes)
{
  gssize count = send (socket, bytes.data, MIN (bytes.length, MOST_BYTES_A_CALL), KGE_SEND_FLAGS);

  return count >= 0 ? count : kge_platform_socket_error ();
}

gssize
kge_socket_send_parts (uv_os_sock_t socket, const KgeSlice parts[KGE_SOCKET_PARTS])
{
  uv_buf_t buffers[KGE_SOCKET_PARTS];
  gsize left = MOST_BYTES_A_CALL;
  gssize count;

  for (int i = 0; i < KGE_SOCKET_PARTS; i++)
    {
      buffers[i] = uv_buf_init ((char *) parts[i].data, MIN (parts[i].length, left));
      left -= buffers[i].len;
    }
  count = kge_platform_send_parts (socket, buffers, KGE_SOCKET_PARTS);
  return count >= 0 ? count : kge_platform_socket_error ();
}

int
kge_socket_ready_events (uv_os_sock_t socket, int events)
{
  struct pollfd entry = { socket, (events & UV_READABLE ? POLLIN : 0)
                                      | (events & UV_WRITABLE ? POLLOUT : 0) };

  kge_platform_poll (&entry, 0);
  if (entry.revents & (POLLERR | POLLHUP))
    return events;
  return (entry.revents & POLLIN ? UV_READABLE : 0) | (entry.revents & POLLOUT ? UV_WRITABLE : 0);
}

static KgeEndpoint
endpoint_of (const struct sockaddr_storage *address)
{
  KgeEndpoint endpoint = { 0 };

  if (address->ss_family != AF_INET && address->ss_family != AF_INET6)
    return endpoint;
  uv_ip_name ((const struct sockaddr *) address, endpoint.host, sizeof endpoint.host);
  endpoint.port =
      g_ntohs (address->ss_family == AF_INET ? ((const struct sockaddr_in *) address)->sin_port
                                             : ((const struct sockaddr_in6 *) address)->sin6_port);
  endpoint.loopback =
      g_str_has_prefix (endpoint.host, "127.") || g_str_equal (endpoint.host, "::1");
  return endpoint;
}

KgeEndpoint
kge_socket_local_endpoint (uv_os_sock_t socket)
{
  struct sockaddr_storage address = { 0 };

  getsockname (socket, (struct sockaddr *) &address, &(socklen_t){ sizeof address });
  return endpoint_of (&address);
}

KgeEndpoint
kge_socket_peer_endpoint (uv_os_sock_t socket)
{
  struct sockaddr_storage address = { 0 };

  getpeername (socket, (struct sockaddr *) &address, &(socklen_t){ sizeof address });
  return endpoint_of (&address);
}

char *
kge_endpoint_format (const KgeEndpoint *endpoint)
{
  return g_strdup_printf (strchr (endpoint->host, ':') != NULL ? "[%s]:%u" : "%s:%u",
                          endpoint->host, endpoint->port);
}
