#include "net/listeners.h"

#include "net/link.h"
#include "platform/platform.h"
#include "server/acl.h"

#include <glib/gstdio.h>

#define ACCEPTS_AT_A_TIME 64
#define REST_MS 100
#define FREE_PORT_TRIES 10

/* A leading "-" marks an address that the machine need not have. */
#define LOOPBACK_ADDRESSES "127.0.0.1 -::1"
#define ALL_ADDRESSES "* -::*"

#define PROTECTED_MODE_ERROR                                                                       \
  "-DENIED This server has no password and runs in protected mode, so it serves only its own "     \
  "machine. Set requirepass, or set protected-mode to no.\r\n"

typedef struct KgeListeners
{
  GPtrArray *links;
  KgeLink *unix_link;
  char *unix_path;
  gint64 rests_until; /* 0 unless the process has run out of descriptors. */
} KgeListeners;

static void
watch_all (KgeListeners *listeners, int events)
{
  for (guint i = 0; i < listeners->links->len; i++)
    kge_link_watch (listeners->links->pdata[i], events);
  if (listeners->unix_link != NULL)
    kge_link_watch (listeners->unix_link, events);
}

static const char *
find_refusal (KgeServer *server, uv_os_sock_t socket, gboolean is_unix)
{
  /* The disk and the host need descriptors too, and GLib ends a process that can get none. */
  if (server->clients.length >= server->config->maxclients
      || kge_platform_is_short_of_files (socket))
    return "-ERR max number of clients reached\r\n";
  if (server->config->protected_mode && !is_unix && kge_acl_needs_no_password (server)
      && !kge_socket_peer_endpoint (socket).loopback)
    return PROTECTED_MODE_ERROR;
  return NULL;
}

static void
welcome (KgeServer *server, uv_os_sock_t socket, gboolean is_unix)
{
  const char *refusal = find_refusal (server, socket, is_unix);
  KgeLink *link;

  if (refusal != NULL)
    {
      kge_socket_send (socket, kge_slice_of (refusal));
      kge_socket_close (socket);
      server->stats.rejected_connections++;
      return;
    }
  if (!is_unix)
    kge_socket_tune (socket, server->config->tcp_keepalive);
  if ((link = kge_link_new (server, socket, NULL, NULL)) == NULL)
    return;
  kge_client_attach (kge_client_new (server, is_unix ? KGE_CLIENT_UNIX : 0), link);
  server->stats.connections++;
  if (server->config->timeout > 0)
    kge_clients_apply (server, NULL);
}

static void
listener_ready (KgeLink *link, int events)
{
  KgeServer *server = link->owner;
  uv_os_sock_t socket;
  int error = 0;

  kge_server_read_clock (server);
  for (int i = 0; i < ACCEPTS_AT_A_TIME && (error = kge_socket_accept (link->socket, &socket)) == 0;
       i++)
    welcome (server, socket, link == server->listeners->unix_link);

  /* The connection stays in the queue, and would wake the loop without end. */
  if (error == UV_EMFILE || error == UV_ENFILE)
    {
      kge_log (server, KGE_LOG_VERBOSE, "Cannot accept a client: %s", uv_strerror (error));
      watch_all (server->listeners, 0);
      kge_server_wake_at (server, server->listeners->rests_until = server->now + REST_MS);
    }
}

gint64
kge_listeners_tick (KgeServer *server)
{
  KgeListeners *listeners = server->listeners;

  if (listeners == NULL || listeners->rests_until == 0)
    return KGE_NEVER;
  if (server->now < listeners->rests_until)
    return listeners->rests_until;
  listeners->rests_until = 0;
  watch_all (listeners, UV_READABLE);
  return KGE_NEVER;
}

static int
listen_at (KgeServer *server, const char *host, guint16 port, uv_os_sock_t *socket)
{
  const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
  g_autofree char *service = g_strdup_printf ("%u", port);
  uv_getaddrinfo_t lookup;
  int error;

  host = g_str_equal (host, "*") ? "0.0.0.0" : g_str_equal (host, "::*") ? "::" : host;
  if ((error = uv_getaddrinfo (server->loop, &lookup, NULL, host, service, &hints)) < 0)
    return error;
  error = kge_socket_listen (lookup.addrinfo->ai_addr, server->config->tcp_backlog, socket);
  uv_freeaddrinfo (lookup.addrinfo);
  return error;
}

static gboolean
is_absent (int error)
{
  return error == UV_EADDRNOTAVAIL || error == UV_EAFNOSUPPORT || error == UV_EPROTONOSUPPORT
         || error == UV_EAI_ADDRFAMILY;
}

static gboolean
refuse (GError **error, int code, const char *place)
{
  g_set_error (error, KGE_ERROR,
               code == UV_EADDRINUSE ? KGE_ERROR_ADDRESS_IN_USE : KGE_ERROR_LISTEN,
               "Cannot listen on %s: %s", place, uv_strerror (code));
  return FALSE;
}

static gboolean
listen_on_tcp (KgeServer *server, guint16 port, GError **error)
{
  const KgeConfig *config = server->config;
  g_auto (GStrv) hosts = g_strsplit (config->bind[0] != '\0'  ? config->bind
                                     : config->protected_mode ? LOOPBACK_ADDRESSES
                                                              : ALL_ADDRESSES,
                                     " ", 0);

  g_ptr_array_set_size (server->listeners->links, 0);
  for (char **host = hosts; *host != NULL; host++)
    {
      gboolean is_optional = **host == '-';
      uv_os_sock_t socket = KGE_NO_SOCKET;
      int code = listen_at (server, *host + is_optional, port, &socket);
      g_autofree char *place = g_strdup_printf ("port %u of %s", port, *host + is_optional);
      KgeLink *link;

      if (is_optional && is_absent (code))
        continue;
      if (code < 0)
        return refuse (error, code, place);
      port = kge_socket_local_endpoint (socket).port;
      if ((link = kge_link_new (server, socket, listener_ready, server)) == NULL)
        return refuse (error, UV_ENOMEM, place);
      g_ptr_array_add (server->listeners->links, link);
      kge_link_watch (link, UV_READABLE);
    }
  server->port = port;
  return TRUE;
}

gboolean
kge_listeners_apply (KgeServer *server, GError **error)
{
  gint64 port = server->config->port;

  if (server->listeners == NULL)
    return TRUE;
  if (port == 0)
    {
      g_ptr_array_set_size (server->listeners->links, 0);
      server->port = 0;
      return TRUE;
    }
  if (port != KGE_PORT_AUTO || server->port != 0)
    return listen_on_tcp (server, port != KGE_PORT_AUTO ? port : server->port, error);

  /* A port that is free at the first address may be taken at the second. */
  for (int i = 1; i < FREE_PORT_TRIES; i++)
    if (listen_on_tcp (server, 0, NULL))
      return TRUE;
  return listen_on_tcp (server, 0, error);
}

static gboolean
listen_on_unix (KgeServer *server, GError **error)
{
  const KgeConfig *config = server->config;
  KgeListeners *listeners = server->listeners;
  g_autofree char *path = g_canonicalize_filename (config->unixsocket, config->dir);
  uv_os_sock_t socket;
  int code =
      kge_socket_listen_unix (path, config->unixsocketperm > 0 ? config->unixsocketperm : 0600,
                              config->tcp_backlog, &socket);

  if (code == UV_EAFNOSUPPORT)
    {
      g_set_error (error, KGE_ERROR, KGE_ERROR_CONFIG,
                   "unixsocket: the server offers no Unix sockets on this system; use a port");
      return FALSE;
    }
  if (code < 0)
    return refuse (error, code, path);
  listeners->unix_path = g_steal_pointer (&path);
  if ((listeners->unix_link = kge_link_new (server, socket, listener_ready, server)) == NULL)
    return refuse (error, UV_ENOMEM, listeners->unix_path);
  kge_link_watch (listeners->unix_link, UV_READABLE);
  return TRUE;
}

gboolean
kge_listeners_start (KgeServer *server, GError **error)
{
  const KgeConfig *config = server->config;

  server->listeners = g_new0 (KgeListeners, 1);
  server->listeners->links = g_ptr_array_new_with_free_func ((GDestroyNotify) kge_link_free);
  if (config->port == 0 && config->unixsocket[0] == '\0')
    {
      g_set_error (error, KGE_ERROR, KGE_ERROR_CONFIG,
                   "With port 0 and no unixsocket, no client could connect");
      return FALSE;
    }
  return kge_listeners_apply (server, error)
         && (config->unixsocket[0] == '\0' || listen_on_unix (server, error));
}

void
kge_listeners_stop (KgeServer *server)
{
  g_autofree KgeListeners *listeners = g_steal_pointer (&server->listeners);

  if (listeners == NULL)
    return;
  g_ptr_array_unref (listeners->links);
  g_clear_pointer (&listeners->unix_link, kge_link_free);
  if (listeners->unix_path != NULL)
    g_unlink (listeners->unix_path);
  g_free (listeners->unix_path);
}

void
kge_listeners_check (KgeServer *server)
{
  KgeListeners *listeners = server->listeners;

  for (guint i = 0; listeners != NULL && i < listeners->links->len; i++)
    kge_link_check (listeners->links->pdata[i]);
  if (listeners != NULL && listeners->unix_link != NULL)
    kge_link_check (listeners->unix_link);
}
