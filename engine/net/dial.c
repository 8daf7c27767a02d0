#include "net/dial.h"

#include "platform/platform.h"
#include "server/host.h"

GArray *
kge_resolve (const char *host, guint16 port)
{
  GArray *addresses = g_array_new (FALSE, FALSE, sizeof (struct sockaddr_storage));
  struct addrinfo hints = { .ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM };
  g_autofree char *service = g_strdup_printf ("%u", port);
  struct addrinfo *found;

  if (getaddrinfo (host, service, &hints, &found) != 0)
    return addresses;
  for (const struct addrinfo *info = found; info != NULL; info = info->ai_next)
    {
      struct sockaddr_storage address = { 0 };

      memcpy (&address, info->ai_addr, info->ai_addrlen);
      g_array_append_val (addresses, address);
    }
  freeaddrinfo (found);
  return addresses;
}

gboolean
kge_socket_wait (uv_os_sock_t socket, int event, int milliseconds)
{
  struct pollfd watch = { socket, event == UV_READABLE ? POLLIN : POLLOUT };

  return kge_platform_poll (&watch, milliseconds);
}

gboolean
kge_dial_wait (KgeServer *server, uv_os_sock_t socket, int event, int milliseconds)
{
  for (int left = milliseconds; left > 0 && !kge_host_has_request (server);
       left -= KGE_HOST_LOOK_MS)
    if (kge_socket_wait (socket, event, MIN (left, KGE_HOST_LOOK_MS)))
      return TRUE;
  return FALSE;
}

uv_os_sock_t
kge_dial (KgeServer *server, const char *host, guint16 port, int milliseconds)
{
  g_autoptr (GArray) addresses = server->environment.is_offline ? NULL : kge_resolve (host, port);

  for (guint i = 0; addresses != NULL && i < addresses->len; i++)
    {
      const void *address = &g_array_index (addresses, struct sockaddr_storage, i);
      uv_os_sock_t socket;

      if (kge_socket_connect (address, &socket) < 0)
        continue;
      if (kge_dial_wait (server, socket, UV_WRITABLE, milliseconds)
          && kge_socket_error (socket) == 0)
        {
          kge_socket_tune (socket, 0);
          return socket;
        }
      kge_socket_close (socket);
    }
  return KGE_NO_SOCKET;
}

gssize
kge_socket_receive_into (uv_os_sock_t socket, KgeBuffer *input, gsize most)
{
  char *room = kge_buffer_reserve (input, most);
  gssize count = room != NULL ? kge_socket_receive (socket, room, most) : UV_ENOMEM;

  if (count > 0)
    input->length += count;
  return count == UV_EAGAIN ? 0 : count;
}

char *
kge_take_line (KgeBuffer *input)
{
  const char *end = input->length > 0 ? memchr (input->data, '\n', input->length) : NULL;
  char *line;

  if (end == NULL)
    return NULL;
  line = g_strchomp (g_strndup (input->data, end - input->data));
  kge_buffer_consume (input, end + 1 - input->data);
  return line;
}
