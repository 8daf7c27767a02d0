#include "kg-socket-pair.h"

#include <errno.h>
#include <gio/gnetworking.h>
#include <glib/gi18n.h>

#ifdef G_OS_UNIX

#include <fcntl.h>

const gboolean kg_socket_reports_room = TRUE;

gboolean
kg_socket_pair_new (GSocket **near_end, GSocket **far_end, GError **error)
{
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM, 0, ends) != 0)
    {
      int code = errno;

      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
      return FALSE;
    }
  fcntl (ends[0], F_SETFD, FD_CLOEXEC);
  fcntl (ends[1], F_SETFD, FD_CLOEXEC);
  *near_end = g_socket_new_from_fd (ends[0], NULL);
  *far_end = g_socket_new_from_fd (ends[1], NULL);
  return TRUE;
}

int
kg_socket_duplicate (GSocket *socket)
{
  return fcntl (g_socket_get_fd (socket), F_DUPFD_CLOEXEC, 0);
}

void
kg_socket_refresh (GSocket *socket)
{
}

gboolean
kg_socket_spawn (GSocket *socket, const char *line, GError **error)
{
  const char *argv[] = { "/bin/sh", "-c", line, NULL };
  int descriptor = g_socket_get_fd (socket);

  fcntl (descriptor, F_SETFL, fcntl (descriptor, F_GETFL) & ~O_NONBLOCK);
  return g_spawn_async_with_fds (NULL, (char **) argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL,
                                 descriptor, descriptor, -1, error);
}

#else

const gboolean kg_socket_reports_room = FALSE;

static guint16
take_port (GSocketAddress *address)
{
  g_autoptr (GSocketAddress) owned = address;

  return owned != NULL ? g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (owned)) : 0;
}

gboolean
kg_socket_pair_new (GSocket **near_end, GSocket **far_end, GError **error)
{
  g_autoptr (GSocket) listener = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_autoptr (GSocket) caller = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_autoptr (GSocketAddress) any = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) bound = NULL;

  if (!g_socket_bind (listener, any, FALSE, error) || !g_socket_listen (listener, error)
      || (bound = g_socket_get_local_address (listener, error)) == NULL
      || !g_socket_connect (caller, bound, NULL, error))
    return FALSE;

  /* Another program on this computer may have called first. */
  while ((*far_end = g_socket_accept (listener, NULL, error)) != NULL
         && take_port (g_socket_get_remote_address (*far_end, NULL))
                != take_port (g_socket_get_local_address (caller, NULL)))
    g_clear_object (far_end);
  if (*far_end == NULL)
    return FALSE;

  g_socket_set_option (caller, IPPROTO_TCP, TCP_NODELAY, TRUE, NULL);
  g_socket_set_option (*far_end, IPPROTO_TCP, TCP_NODELAY, TRUE, NULL);
  *near_end = g_steal_pointer (&caller);
  return TRUE;
}

int
kg_socket_duplicate (GSocket *socket)
{
  WSAPROTOCOL_INFOW info;

  if (WSADuplicateSocketW (g_socket_get_fd (socket), GetCurrentProcessId (), &info) != 0)
    return -1;
  return (int) WSASocketW (FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO, &info, 0,
                           WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
}

/* Here GIO takes a socket for readable until it has tried to read it itself. */
void
kg_socket_refresh (GSocket *socket)
{
  char byte;

  /* libssh makes its descriptor blocking, and both share that setting. */
  ioctlsocket (g_socket_get_fd (socket), FIONBIO, &(u_long){ 1 });
  g_socket_set_blocking (socket, FALSE);
  g_socket_receive_message (socket, NULL, &(GInputVector){ &byte, 1 }, 1, NULL, NULL,
                            &(int){ G_SOCKET_MSG_PEEK }, NULL, NULL);
}

gboolean
kg_socket_spawn (GSocket *socket, const char *line, GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                       _ ("ProxyCommand is not available on Windows. Use ProxyJump."));
  return FALSE;
}

#endif
