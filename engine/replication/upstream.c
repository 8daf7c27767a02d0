#include "replication/upstream.h"

#include "net/dial.h"
#include "replication/failover.h"
#include "replication/state.h"

typedef struct KgeLookup
{
  KgeUpstream *upstream; /* NULL once the answer is not wanted. */
  char *host;
  guint port;
  GArray *addresses;
} KgeLookup;

KgeUpstream *
kge_upstream_new (KgeServer *server, const char *host, guint port)
{
  KgeUpstream *upstream = g_new0 (KgeUpstream, 1);

  upstream->server = server;
  upstream->host = g_strdup (host);
  upstream->port = port;
  kge_server_wake_at (server, server->now);
  return upstream;
}

/* Data that is past recall must arrive before anyone relies on the old. */
static void
stop_install (KgeUpstream *upstream)
{
  KgeTask *install = g_steal_pointer (&upstream->install);

  if (install == NULL)
    return;
  install->done = NULL;
  kge_task_cancel (install);
  if (install->is_committing)
    kge_task_wait (install, NULL);
}

static void
disconnect (KgeUpstream *upstream)
{
  KgeServer *server = upstream->server;

  stop_install (upstream);
  kge_follower_end (upstream);
  if (upstream->lookup != NULL)
    g_steal_pointer (&upstream->lookup)->upstream = NULL;
  g_clear_pointer (&upstream->addresses, g_array_unref);
  g_clear_pointer (&upstream->link, kge_link_free);
  kge_buffer_clear (&upstream->input);
  kge_file_close_later (&upstream->snapshot, server);
  upstream->state = KGE_UPSTREAM_RESTING;
  server->is_stale = TRUE;
}

void
kge_upstream_free (KgeUpstream *upstream)
{
  disconnect (upstream);
  g_free (upstream->last_failure);
  g_free (upstream->host);
  g_free (upstream);
}

void
kge_upstream_fail (KgeUpstream *upstream, const char *format, ...)
{
  KgeServer *server = upstream->server;
  va_list arguments;
  char *reason;

  va_start (arguments, format);
  reason = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  if (g_strcmp0 (reason, upstream->last_failure) != 0 && !server->stopping)
    kge_log (server, KGE_LOG_WARNING, "Cannot follow the primary %s:%u: %s", upstream->host,
             upstream->port, reason);
  g_free (upstream->last_failure);
  upstream->last_failure = reason;

  disconnect (upstream);
  kge_failover_note_failure (server);
  kge_server_wake_at (server, server->now);
}

static void connect_to_next (KgeUpstream *upstream, int last_result);

static void
link_ready (KgeLink *link, int events)
{
  KgeUpstream *upstream = link->owner;
  int result;

  upstream->heard_at = kge_server_read_clock (upstream->server) / 1000;
  if (upstream->state != KGE_UPSTREAM_CONNECTING)
    kge_handshake_receive (upstream);
  else if ((result = kge_socket_error (link->socket)) < 0)
    connect_to_next (upstream, result);
  else
    {
      kge_socket_tune (link->socket, upstream->server->config->tcp_keepalive);
      kge_link_watch (link, UV_READABLE);
      kge_handshake_begin (upstream);
    }
}

static void
connect_to_next (KgeUpstream *upstream, int last_result)
{
  char cause[128];

  g_clear_pointer (&upstream->link, kge_link_free);
  while (upstream->link == NULL && upstream->addresses->len > 0)
    {
      uv_os_sock_t socket;

      last_result = kge_socket_connect ((void *) upstream->addresses->data, &socket);
      g_array_remove_index (upstream->addresses, 0);
      if (last_result == 0)
        upstream->link = kge_link_new (upstream->server, socket, link_ready, upstream);
    }
  if (upstream->link == NULL)
    {
      kge_upstream_fail (upstream, "%s", uv_strerror_r (last_result, cause, sizeof cause));
      return;
    }
  upstream->state = KGE_UPSTREAM_CONNECTING;
  kge_link_watch (upstream->link, UV_WRITABLE);
}

static void
look_up (void *data)
{
  KgeLookup *lookup = data;

  lookup->addresses = kge_resolve (lookup->host, lookup->port);
}

static void
looked_up (void *data)
{
  g_autofree KgeLookup *lookup = data;
  KgeUpstream *upstream = lookup->upstream;

  g_free (lookup->host);
  if (upstream == NULL)
    {
      g_array_unref (lookup->addresses);
      return;
    }
  upstream->lookup = NULL;
  upstream->addresses = lookup->addresses;
  connect_to_next (upstream, UV_EAI_NONAME);
}

static void
start_over (KgeUpstream *upstream)
{
  KgeLookup lookup = { upstream, g_strdup (upstream->host), upstream->port };

  upstream->state = KGE_UPSTREAM_RESOLVING;
  upstream->heard_at = upstream->server->now;
  upstream->lookup = g_memdup2 (&lookup, sizeof lookup);
  kge_worker_submit (upstream->server->replication->resolver, look_up, looked_up, upstream->lookup);
}

static void
beat (KgeUpstream *upstream)
{
  KgeServer *server = upstream->server;

  if (upstream->state == KGE_UPSTREAM_RESTING && server->environment.is_offline)
    kge_upstream_fail (upstream, "this server is offline");
  else if (upstream->state == KGE_UPSTREAM_RESTING)
    start_over (upstream);
  else if (upstream->state == KGE_UPSTREAM_LOADING)
    kge_socket_send (upstream->link->socket, KGE_LITERAL ("\n"));
  else if ((server->now - kge_upstream_heard_at (upstream)) / 1000 > server->config->repl_timeout)
    kge_upstream_fail (upstream, "it has been silent for longer than repl-timeout");
  else if (upstream->state == KGE_UPSTREAM_STREAMING)
    kge_follower_acknowledge (upstream);
}

gint64
kge_upstream_tick (KgeUpstream *upstream)
{
  gint64 now = upstream->server->now;

  if (now >= upstream->heartbeat_at || upstream->heartbeat_at > now + KGE_MOST_REST_MS)
    {
      upstream->heartbeat_at = now + KGE_HEARTBEAT_MS;
      beat (upstream);
    }
  else if (upstream->state == KGE_UPSTREAM_STREAMING && kge_follower_check_sync (upstream))
    kge_follower_acknowledge (upstream);
  return upstream->heartbeat_at;
}
