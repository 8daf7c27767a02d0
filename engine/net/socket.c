#include "net/socket.h"

#include <glib/gstdio.h>

#ifdef G_OS_WIN32
#include <afunix.h>
#define SEND_FLAGS 0
#else
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#ifdef MSG_NOSIGNAL
#define SEND_FLAGS MSG_NOSIGNAL
#else
#define SEND_FLAGS 0
#endif
#endif

#define MOST_BYTES_A_CALL (1 << 30)

static int
last_error (void)
{
#ifdef G_OS_WIN32
  return uv_translate_sys_error (WSAGetLastError ());
#else
  return errno == EINTR || errno == EINPROGRESS ? UV_EAGAIN : uv_translate_sys_error (errno);
#endif
}

static void
set_option (uv_os_sock_t socket, int level, int name, int value)
{
  setsockopt (socket, level, name, (const char *) &value, sizeof value);
}

static int
prepare (uv_os_sock_t socket)
{
  if (socket == KGE_NO_SOCKET)
    return last_error ();
#ifdef G_OS_WIN32
  ioctlsocket (socket, FIONBIO, &(u_long){ 1 });
  SetHandleInformation ((HANDLE) socket, HANDLE_FLAG_INHERIT, 0);
#else
  fcntl (socket, F_SETFL, O_NONBLOCK);
  fcntl (socket, F_SETFD, FD_CLOEXEC);
#endif
  return 0;
}

void
kge_socket_close (uv_os_sock_t socket)
{
#ifdef G_OS_WIN32
  closesocket (socket);
#else
  close (socket);
#endif
}

static int
fail (uv_os_sock_t *socket)
{
  int error = last_error ();

  kge_socket_close (*socket);
  *socket = KGE_NO_SOCKET;
  return error;
}

static socklen_t
address_length (const struct sockaddr *address)
{
  if (address->sa_family == AF_UNIX)
    return sizeof (struct sockaddr_un);
  return address->sa_family == AF_INET6 ? sizeof (struct sockaddr_in6)
                                        : sizeof (struct sockaddr_in);
}

static int
open_bound (const struct sockaddr *address, uv_os_sock_t *listener)
{
  int error = prepare (*listener = socket (address->sa_family, SOCK_STREAM, 0));

  if (error < 0)
    return error;
#ifdef G_OS_WIN32
  set_option (*listener, SOL_SOCKET, SO_EXCLUSIVEADDRUSE, 1);
#else
  set_option (*listener, SOL_SOCKET, SO_REUSEADDR, 1);
#endif
  if (address->sa_family == AF_INET6)
    set_option (*listener, IPPROTO_IPV6, IPV6_V6ONLY, 1);
  return bind (*listener, address, address_length (address)) == 0 ? 0 : fail (listener);
}

int
kge_socket_listen (const struct sockaddr *address, int backlog, uv_os_sock_t *listener)
{
  int error = open_bound (address, listener);

  return error < 0 || listen (*listener, backlog) == 0 ? error : fail (listener);
}

/* Whether @address is a socket file that a dead server left behind. */
static gboolean
is_abandoned (const struct sockaddr_un *address)
{
  uv_os_sock_t probe;
  int error = kge_socket_connect ((const struct sockaddr *) address, &probe);

  if (error == 0)
    kge_socket_close (probe);
  return error == UV_ECONNREFUSED && !g_file_test (address->sun_path, G_FILE_TEST_IS_REGULAR);
}

int
kge_socket_listen_unix (const char *path, int mode, int backlog, uv_os_sock_t *listener)
{
  struct sockaddr_un address = { .sun_family = AF_UNIX };
  int error;

  if (g_strlcpy (address.sun_path, path, sizeof address.sun_path) >= sizeof address.sun_path)
    return UV_ENAMETOOLONG;
  if (is_abandoned (&address))
    g_unlink (path);
  if ((error = open_bound ((struct sockaddr *) &address, listener)) < 0)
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
  int error = prepare (*connection = socket (address->sa_family, SOCK_STREAM, 0));

  if (error < 0 || connect (*connection, address, address_length (address)) == 0)
    return error;
  return last_error () == UV_EAGAIN ? 0 : fail (connection);
}

int
kge_socket_error (uv_os_sock_t socket)
{
  int error = 0;
  socklen_t size = sizeof error;

  if (getsockopt (socket, SOL_SOCKET, SO_ERROR, (char *) &error, &size) != 0)
    return last_error ();
  return error == 0 ? 0 : uv_translate_sys_error (error);
}

void
kge_socket_tune (uv_os_sock_t socket, int keepalive_seconds)
{
  set_option (socket, IPPROTO_TCP, TCP_NODELAY, 1);
  if (keepalive_seconds == 0)
    return;
  set_option (socket, SOL_SOCKET, SO_KEEPALIVE, 1);
#ifdef __APPLE__
  set_option (socket, IPPROTO_TCP, TCP_KEEPALIVE, keepalive_seconds);
#else
  set_option (socket, IPPROTO_TCP, TCP_KEEPIDLE, keepalive_seconds);
#endif
  set_option (socket, IPPROTO_TCP, TCP_KEEPINTVL, MAX (keepalive_seconds / 3, 1));
  set_option (socket, IPPROTO_TCP, TCP_KEEPCNT, 3);
}

gssize
kge_socket_receive (uv_os_sock_t socket, char *room, gsize size)
{
  gssize count = recv (socket, room, MIN (size, MOST_BYTES_A_CALL), 0);

  return count > 0 ? count : count == 0 ? UV_EOF : last_error ();
}

gssize
kge_socket_send (uv_os_sock_t socket, KgeSlice bytes)
{
  gssize count = send (socket, bytes.data, MIN (bytes.length, MOST_BYTES_A_CALL), SEND_FLAGS);

  return count >= 0 ? count : last_error ();
}

int
kge_socket_ready_events (uv_os_sock_t socket, int events)
{
  struct pollfd entry = { socket, (events & UV_READABLE ? POLLIN : 0)
                                      | (events & UV_WRITABLE ? POLLOUT : 0) };

#ifdef G_OS_WIN32
  WSAPoll (&entry, 1, 0);
#else
  poll (&entry, 1, 0);
#endif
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
