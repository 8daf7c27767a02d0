#include "server/host.h"

#include "platform/platform.h"
#include "server/loop.h"

/* Scripts and nested replies recurse, and some systems give a thread only 512 KiB. */
#define STACK_SIZE (8 << 20)

typedef enum
{
  REQUEST_NONE,
  REQUEST_STOP,
  REQUEST_ABANDON,
} Request;

typedef enum
{
  PHASE_STARTING,
  PHASE_SERVING,
  PHASE_CLOSING,
  PHASE_ENDED,
} Phase;

typedef struct KgeHost
{
  uv_thread_t thread;
  KgeConfig *config;
  KgeObserver observer;

  /* The lock guards the rest. `request` is also read without it. It is libuv's, since
   * ThreadSanitizer cannot see GLib's. */
  uv_mutex_t lock;
  uv_cond_t changed;
  Phase phase;
  int request;
  gboolean is_heard;    /* The thread has begun on the request. */
  gboolean is_disowned; /* The owner has left, so the thread frees all this. */
  guint patience;
  KgeServer *server;
  guint16 port;
  GError *error;
} KgeHost;

static void
enter_phase (KgeHost *host, Phase phase)
{
  uv_mutex_lock (&host->lock);
  host->phase = phase;
  uv_cond_broadcast (&host->changed);
  uv_mutex_unlock (&host->lock);
}

static void
refuse_request (KgeHost *host, GError *error)
{
  uv_mutex_lock (&host->lock);
  g_clear_error (&host->error);
  host->error = error;
  g_atomic_int_compare_and_exchange (&host->request, REQUEST_STOP, REQUEST_NONE);
  uv_cond_broadcast (&host->changed);
  uv_mutex_unlock (&host->lock);
}

gboolean
kge_host_has_request (KgeServer *server)
{
  return server->host != NULL && g_atomic_int_get (&server->host->request) != REQUEST_NONE;
}

static Request
hear_request (KgeHost *host)
{
  Request request;

  uv_mutex_lock (&host->lock);
  host->is_heard = TRUE;
  request = g_atomic_int_get (&host->request);
  uv_mutex_unlock (&host->lock);
  return request;
}

void
kge_host_attend (KgeServer *server)
{
  Request request = kge_host_has_request (server) ? hear_request (server->host) : REQUEST_NONE;
  GError *error = NULL;

  if (request == REQUEST_NONE || server->stopping)
    return;
  kge_server_read_clock (server);
  if (request == REQUEST_ABANDON)
    kge_server_shut_down (server, KGE_SHUTDOWN_NO_SAVE | KGE_SHUTDOWN_FORCE, NULL);
  else if (server->busy_error != NULL)
    refuse_request (server->host, g_error_new (KGE_ERROR, KGE_ERROR_IO,
                                               "A script is still running, so the data cannot be "
                                               "saved. End it with SCRIPT KILL or FUNCTION KILL."));
  else if (!kge_server_shut_down (server, 0, &error))
    refuse_request (server->host, error);
}

static void
free_host (KgeHost *host)
{
  g_clear_error (&host->error);
  uv_cond_destroy (&host->changed);
  uv_mutex_destroy (&host->lock);
  g_free (host->server);
  g_free (host);
}

static void
pass_on_log (KgeLogLevel level, const char *message, gpointer user_data)
{
  KgeHost *host = user_data;

  uv_mutex_lock (&host->lock);
  if (!host->is_disowned)
    host->observer.log (level, message, host->observer.user_data);
  uv_mutex_unlock (&host->lock);
}

static void
run_thread (void *data)
{
  KgeHost *host = data;
  KgeObserver observer = { host->observer.log != NULL ? pass_on_log : NULL, .user_data = host };
  KgeServer *server;

  kge_platform_prepare_thread ();
  server = kge_server_new (host->config, &observer, NULL, TRUE, &host->error);
  if (server == NULL)
    {
      enter_phase (host, PHASE_ENDED);
      return;
    }
  server->host = host;
  host->server = server;
  host->port = server->port;
  if (server->port != 0)
    kge_log (server, KGE_LOG_NOTICE, "Ready to accept connections on port %u", server->port);
  else
    kge_log (server, KGE_LOG_NOTICE, "Ready to accept connections at %s",
             server->config->unixsocket);
  enter_phase (host, PHASE_SERVING);

  kge_loop_run (server);
  enter_phase (host, PHASE_CLOSING);
  kge_log (server, KGE_LOG_NOTICE, "Stopped");
  kge_server_close (server);
  enter_phase (host, PHASE_ENDED);
  if (host->is_disowned)
    free_host (host);
  else if (host->observer.stopped != NULL && g_atomic_int_get (&host->request) == REQUEST_NONE)
    host->observer.stopped (host->observer.user_data);
}

KgeServer *
kge_server_start (KgeConfig *config, const KgeObserver *observer, GError **error)
{
  const uv_thread_options_t options = { UV_THREAD_HAS_STACK_SIZE, STACK_SIZE };
  KgeHost *host = g_new0 (KgeHost, 1);
  int code;

  host->config = config;
  host->observer = observer != NULL ? *observer : (KgeObserver){ 0 };
  uv_mutex_init (&host->lock);
  uv_cond_init (&host->changed);
  if ((code = uv_thread_create_ex (&host->thread, &options, run_thread, host)) < 0)
    {
      g_set_error (error, KGE_ERROR, KGE_ERROR_IO, "Cannot start: %s", uv_strerror (code));
      kge_config_free (config);
      free_host (host);
      return NULL;
    }

  uv_mutex_lock (&host->lock);
  while (host->phase == PHASE_STARTING)
    uv_cond_wait (&host->changed, &host->lock);
  uv_mutex_unlock (&host->lock);
  if (host->server != NULL)
    return host->server;

  uv_thread_join (&host->thread);
  g_propagate_error (error, g_steal_pointer (&host->error));
  free_host (host);
  return NULL;
}

guint16
kge_server_get_port (KgeServer *server)
{
  return server->host->port;
}

void
kge_server_set_patience (KgeServer *server, guint milliseconds)
{
  server->host->patience = milliseconds;
}

static gboolean
is_unheard (const KgeHost *host)
{
  return host->phase == PHASE_SERVING && !host->is_heard;
}

/* With the lock held. Returns FALSE if the owner's patience ran out. */
static gboolean
await_outcome (KgeHost *host)
{
  while (host->phase != PHASE_ENDED && g_atomic_int_get (&host->request) != REQUEST_NONE)
    if (host->patience == 0 || !is_unheard (host))
      uv_cond_wait (&host->changed, &host->lock);
    else if (uv_cond_timedwait (&host->changed, &host->lock, host->patience * (guint64) 1000000)
                 != 0
             && is_unheard (host))
      return FALSE;
  return TRUE;
}

/* Returns whether the server has ended. */
static gboolean
make_request (KgeServer *server, Request request, GError **error)
{
  KgeHost *host = server->host;
  gboolean has_ended;

  uv_mutex_lock (&host->lock);
  g_atomic_int_set (&host->request, request);
  host->is_heard = FALSE;
  if (host->phase == PHASE_SERVING)
    kge_server_wake (server);
  if (await_outcome (host))
    {
      if (host->phase != PHASE_ENDED)
        g_propagate_error (error, g_error_copy (host->error));
    }
  else if (request == REQUEST_ABANDON)
    {
      host->is_disowned = TRUE;
      kge_platform_detach_thread (host->thread);
    }
  else
    {
      g_atomic_int_set (&host->request, REQUEST_NONE);
      g_set_error_literal (error, KGE_ERROR, KGE_ERROR_IO,
                           "A command is still running, so the data cannot be saved yet.");
    }
  has_ended = host->phase == PHASE_ENDED;
  uv_mutex_unlock (&host->lock);
  return has_ended;
}

gboolean
kge_server_stop (KgeServer *server, GError **error)
{
  return make_request (server, REQUEST_STOP, error);
}

void
kge_server_free (KgeServer *server)
{
  if (!make_request (server, REQUEST_ABANDON, NULL))
    return;
  uv_thread_join (&server->host->thread);
  free_host (server->host);
}
