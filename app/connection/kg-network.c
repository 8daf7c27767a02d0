#include "kg-network.h"

#include "kg-error-private.h"
#include "kg-race.h"

#include <gio/gnetworking.h>
#include <glib/gi18n.h>

char *
kg_expand_home (const char *path)
{
  if (path[0] == '~' && G_IS_DIR_SEPARATOR (path[1]))
    return g_build_filename (g_get_home_dir (), path + 2, NULL);
  return g_strdup (path);
}

gboolean
kg_read_credential (const char *inline_text,
                    const char *file,
                    KgStage stage,
                    char **text,
                    GError **error)
{
  g_autofree char *path = file != NULL ? kg_expand_home (file) : NULL;
  g_autoptr (GError) cause = NULL;

  *text = g_strdup (inline_text);
  if (*text != NULL || path == NULL || g_file_get_contents (path, text, NULL, &cause))
    return TRUE;
  return kg_fail (error, stage, KG_ERROR_INVALID, "%s", cause->message);
}

static GSocketConnection *
connect_directly (KgProfile *profile,
                  const char *host,
                  int port,
                  KgJournal *journal,
                  GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (GResolver) resolver = g_resolver_get_default ();
  g_autoptr (GError) cause = NULL;
  g_autofree char *address = kg_address_format (host, port);
  g_autolist (GInetAddress) found = g_resolver_lookup_by_name (resolver, host, cancellable, &cause);
  g_autofree char *first = NULL;
  GSocketConnection *connection;
  GSocket *socket;

  if (found == NULL)
    {
      if (!g_cancellable_set_error_if_cancelled (cancellable, error))
        kg_fail (error, KG_STAGE_NAME, KG_ERROR_UNKNOWN_HOST,
                 _ ("Unknown host: “%s” was not found."), host);
      return NULL;
    }
  first = g_inet_address_to_string (found->data);
  kg_journal_record_stage (journal, KG_STAGE_NAME, "%s", first);

  connection = kg_race_connect (found, port, profile->timeout, cancellable, &cause);
  if (connection == NULL)
    {
      kg_fail_to_reach (error, KG_STAGE_TCP, address, cause);
      return NULL;
    }
  socket = g_socket_connection_get_socket (connection);
  g_socket_set_option (socket, IPPROTO_TCP, TCP_NODELAY, TRUE, NULL);
  g_socket_set_keepalive (socket, TRUE);
  return connection;
}

static gboolean
look_up_proxy (const char *scheme,
               const char *address,
               char **found,
               GCancellable *cancellable,
               GError **error)
{
  g_autofree char *destination = g_strconcat (scheme, "://", address, NULL);
  g_autoptr (GError) cause = NULL;
  g_auto (GStrv) proxies =
      g_proxy_resolver_lookup (g_proxy_resolver_get_default (), destination, cancellable, &cause);

  if (proxies == NULL)
    return kg_fail_to_reach (error, KG_STAGE_TCP, address, cause);
  if (proxies[0] != NULL && !g_str_has_prefix (proxies[0], "direct:"))
    *found = g_strdup (proxies[0]);
  return TRUE;
}

/* Sets @uri to the proxy for @address, or leaves it NULL for a direct connection. A system without
 * a proxy for all traffic may have one for HTTPS, which takes CONNECT. */
static gboolean
choose_proxy (KgProfile *profile,
              const char *address,
              GUri **uri,
              GCancellable *cancellable,
              GError **error)
{
  g_autofree char *found = NULL;

  if (profile->proxy == KG_PROXY_SOCKS5 || profile->proxy == KG_PROXY_HTTP)
    *uri = g_uri_build_with_user (
        G_URI_FLAGS_HAS_PASSWORD, profile->proxy == KG_PROXY_HTTP ? "http" : "socks5",
        profile->proxy_username,
        profile->proxy_username != NULL ? profile->secrets[KG_SECRET_PROXY_PASSWORD] : NULL, NULL,
        profile->proxy_host, profile->proxy_port, "", NULL, NULL);
  if (profile->proxy != KG_PROXY_SYSTEM)
    return TRUE;

  if (!look_up_proxy ("none", address, &found, cancellable, error)
      || (found == NULL && !look_up_proxy ("https", address, &found, cancellable, error)))
    return FALSE;
  if (found == NULL)
    return TRUE;
  *uri = g_uri_parse (found, G_URI_FLAGS_HAS_PASSWORD, NULL);
  return (*uri != NULL && g_uri_get_host (*uri) != NULL && g_uri_get_port (*uri) > 0)
         || kg_fail (error, KG_STAGE_TCP, KG_ERROR_INVALID,
                     _ ("The system’s proxy setting names no host and port."));
}

static void
explain_proxy_failure (const char *address, const GError *cause, GError **error)
{
  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_PROXY_NEED_AUTH))
    kg_fail (error, KG_STAGE_TCP, KG_ERROR_PROXY_PASSWORD,
             _ ("The proxy requires a user name and password."));
  /* Some HTTP proxies answer a wrong password with 401 instead of 407. */
  else if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_PROXY_AUTH_FAILED)
           || (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_PROXY_FAILED)
               && strstr (cause->message, "401") != NULL))
    kg_fail (error, KG_STAGE_TCP, KG_ERROR_PROXY_PASSWORD,
             _ ("Wrong user name or password for the proxy."));
  else
    kg_fail_to_reach (error, KG_STAGE_TCP, address, cause);
}

/* The proxy resolves @host, which often has no meaning on this side of it. */
static gboolean
pass_proxy (GSocketConnection *connection,
            GUri *uri,
            const char *host,
            int port,
            GCancellable *cancellable,
            GError **error)
{
  const char *protocol = g_str_has_prefix (g_uri_get_scheme (uri), "socks") ? "socks5" : "http";
  gboolean needs_brackets = g_str_equal (protocol, "http") && strchr (host, ':') != NULL;
  g_autofree char *destination = g_strdup_printf (needs_brackets ? "[%s]" : "%s", host);
  g_autofree char *address = kg_address_format (host, port);
  g_autoptr (GProxy) proxy = g_proxy_get_default_for_protocol (protocol);
  g_autoptr (GInetAddress) unused = g_inet_address_new_any (G_SOCKET_FAMILY_IPV4);
  g_autoptr (GSocketAddress) request = g_proxy_address_new (
      unused, g_uri_get_port (uri), protocol, destination, port, g_uri_get_user (uri),
      g_uri_get_user (uri) != NULL && g_uri_get_password (uri) == NULL ? ""
                                                                       : g_uri_get_password (uri));
  g_autoptr (GError) cause = NULL;
  g_autoptr (GIOStream) same = g_proxy_connect (proxy, G_IO_STREAM (connection),
                                                G_PROXY_ADDRESS (request), cancellable, &cause);

  if (same == NULL)
    explain_proxy_failure (address, cause, error);
  return same != NULL;
}

GSocketConnection *
kg_network_connect (KgProfile *profile,
                    const char *host,
                    int port,
                    KgJournal *journal,
                    GCancellable *cancellable,
                    GError **error)
{
  g_autofree char *address = kg_address_format (host, port);
  g_autoptr (GSocketConnection) connection = NULL;
  g_autoptr (GUri) proxy = NULL;

  if (!choose_proxy (profile, address, &proxy, cancellable, error))
    return NULL;

  if (proxy == NULL)
    connection = connect_directly (profile, host, port, journal, cancellable, error);
  else if ((connection = connect_directly (profile, g_uri_get_host (proxy), g_uri_get_port (proxy),
                                           journal, cancellable, error))
           == NULL)
    g_prefix_error_literal (error, _ ("The proxy cannot be reached. "));
  else if (!pass_proxy (connection, proxy, host, port, cancellable, error))
    return NULL;
  if (connection == NULL)
    return NULL;

  g_socket_set_timeout (g_socket_connection_get_socket (connection), 0);
  kg_journal_record_stage (
      journal, KG_STAGE_TCP,
      proxy != NULL ? _ ("Connected to %s through the proxy") : _ ("Connected to %s"), address);
  return g_steal_pointer (&connection);
}

GSocketConnection *
kg_network_connect_unix (KgProfile *profile,
                         KgJournal *journal,
                         GCancellable *cancellable,
                         GError **error)
{
  g_autofree char *path = kg_expand_home (profile->socket_path);
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (path);
  g_autoptr (GSocketClient) client = g_object_new (G_TYPE_SOCKET_CLIENT, "enable-proxy", FALSE,
                                                   "timeout", (guint) profile->timeout, NULL);
  g_autoptr (GError) cause = NULL;
  GSocketConnection *connection =
      g_socket_client_connect (client, G_SOCKET_CONNECTABLE (address), cancellable, &cause);

  if (connection == NULL)
    {
      kg_fail_to_reach (error, KG_STAGE_TCP, path, cause);
      return NULL;
    }
  g_socket_set_timeout (g_socket_connection_get_socket (connection), 0);
  kg_journal_record_stage (journal, KG_STAGE_TCP, _ ("Connected to %s"), path);
  return connection;
}
