#include "server/loop.h"

#include "net/link.h"
#include "net/listeners.h"
#include "server/client.h"
#include "server/host.h"

/* Deadlines are in the calendar's time, which can jump while the loop sleeps. */
#define LONGEST_SLEEP_MS 1000

typedef struct KgeLoop
{
  uv_loop_t loop;
  uv_prepare_t before_sleep;
  uv_timer_t alarm;
  uv_async_t doorbell;
  gint64 alarm_at;
  int woken;
} KgeLoop;

static void
alarm_cb (uv_timer_t *alarm)
{
  KgeServer *server = alarm->loop->data;

  server->events->alarm_at = KGE_NEVER;
}

static void
before_sleep_cb (uv_prepare_t *handle)
{
  KgeServer *server = handle->loop->data;
  KgeLoop *events = server->events;

  kge_host_attend (server);
  kge_server_settle (server);
  if (server->wake_at < events->alarm_at)
    {
      events->alarm_at = server->wake_at;
      uv_update_time (server->loop);
      uv_timer_start (&events->alarm, alarm_cb,
                      CLAMP (server->wake_at - server->now, 0, LONGEST_SLEEP_MS), 0);
    }
}

gboolean
kge_loop_start (KgeServer *server, GError **error)
{
  g_autofree KgeLoop *events = g_new0 (KgeLoop, 1);
  int code = uv_loop_init (&events->loop);

  if (code == 0 && (code = uv_async_init (&events->loop, &events->doorbell, NULL)) < 0)
    uv_loop_close (&events->loop);
  if (code < 0)
    {
      g_set_error (error, KGE_ERROR, KGE_ERROR_IO, "Cannot start: %s", uv_strerror (code));
      return FALSE;
    }
  uv_prepare_init (&events->loop, &events->before_sleep);
  uv_timer_init (&events->loop, &events->alarm);
  events->alarm_at = KGE_NEVER;
  events->loop.data = server;
  server->loop = &events->loop;
  server->events = g_steal_pointer (&events);
  return TRUE;
}

void
kge_loop_run (KgeServer *server)
{
  uv_prepare_start (&server->events->before_sleep, before_sleep_cb);
  while (!server->stopping)
    uv_run (server->loop, UV_RUN_DEFAULT);
  kge_server_settle (server);
}

void
kge_loop_stop (KgeServer *server)
{
  g_autofree KgeLoop *events = g_steal_pointer (&server->events);

  if (events == NULL)
    return;
  uv_close ((uv_handle_t *) &events->before_sleep, NULL);
  uv_close ((uv_handle_t *) &events->alarm, NULL);
  uv_close ((uv_handle_t *) &events->doorbell, NULL);
  while (uv_loop_close (&events->loop) != 0)
    uv_run (&events->loop, UV_RUN_ONCE);
}

void
kge_server_wake (KgeServer *server)
{
  g_atomic_int_set (&server->events->woken, TRUE);
  uv_async_send (&server->events->doorbell);
}

gboolean
kge_loop_take_wake (KgeServer *server)
{
  return g_atomic_int_get (&server->events->woken)
         && g_atomic_int_exchange (&server->events->woken, FALSE);
}

/* libuv's loop cannot be entered twice, so this asks each socket itself. */
gboolean
kge_server_pump (KgeServer *server)
{
  gint64 now = server->now;

  kge_host_attend (server);
  kge_listeners_check (server);
  for (GList *node = server->clients.head; node != NULL; node = node->next)
    {
      KgeClient *client = node->data;

      if (client->link != NULL && !(client->flags & (KGE_CLIENT_RUNNING | KGE_CLIENT_PRIMARY)))
        kge_link_check (client->link);
    }
  kge_clients_attend (server);
  server->now = now;
  return !server->stopping;
}
