/* A libssh session must stay on one thread, so a bridge joins each channel to one end of a socket
 * pair. The first byte on the pair tells the caller whether the channel opened; after a refusal,
 * the reason follows. */

#include "kg-tunnel.h"

#include "kg-error-private.h"
#include "kg-socket-pair.h"

#include <glib/gi18n.h>

#define BUFFER_SIZE (64 * 1024)
#define ROOM_WAIT_MS 20
#define OPENED '+'
#define REFUSED '-'

/* Kept between waits, since adding or removing a source wakes the context and so ends the wait. */
typedef struct
{
  GSource *source;
  GIOCondition condition;
} Watch;

typedef struct
{
  char *host;
  int port;
  GSocket *socket;
  Watch watch;
  ssh_channel channel;
  gboolean is_open;
  gboolean has_ended;
  gsize n_received; /* In `buffer`, from the channel. */
  gsize n_delivered;
  char buffer[BUFFER_SIZE];
} Bridge;

struct KgTunnel
{
  char *name;
  GMainContext *context;
  int is_retired; /* Atomic. */
  int n_arrivals; /* Atomic; grows whenever the server says anything. */

  GMutex lock;
  GPtrArray *requested; /* Bridge; NULL once the thread has ended. */

  /* The thread's own. */
  KgSshHop *hop;
  GSocket *socket;
  Watch watch;
  GPtrArray *bridges;
  struct ssh_counter_struct traffic;
};

static void
watch_clear (Watch *watch)
{
  if (watch->source != NULL)
    g_source_destroy (watch->source);
  g_clear_pointer (&watch->source, g_source_unref);
}

static void
bridge_free (gpointer data)
{
  Bridge *bridge = data;

  watch_clear (&bridge->watch);
  g_clear_pointer (&bridge->channel, ssh_channel_free);
  g_object_unref (bridge->socket);
  g_free (bridge->host);
  g_free (bridge);
}

static void
open_channel (Bridge *bridge, ssh_session session)
{
  g_autofree char *verdict = NULL;
  int result;

  if (bridge->channel == NULL)
    bridge->channel = ssh_channel_new (session);
  result =
      bridge->port == 0
          ? ssh_channel_open_forward_unix (bridge->channel, bridge->host, "127.0.0.1", 0)
          : ssh_channel_open_forward (bridge->channel, bridge->host, bridge->port, "127.0.0.1", 0);
  if (result == SSH_AGAIN)
    return;

  bridge->is_open = result == SSH_OK;
  bridge->has_ended = !bridge->is_open;
  verdict = g_strdup_printf ("%c%s", bridge->is_open ? OPENED : REFUSED,
                             bridge->is_open ? "" : ssh_get_error (session));
  if (ssh_is_connected (session))
    g_socket_send (bridge->socket, verdict, strlen (verdict), NULL, NULL);
}

/* These two return whether they moved anything. */
static gboolean
move_out (Bridge *bridge)
{
  char data[BUFFER_SIZE];
  gsize room = MIN (sizeof data, ssh_channel_window_size (bridge->channel));
  g_autoptr (GError) error = NULL;
  gssize count = room > 0 ? g_socket_receive (bridge->socket, data, room, NULL, &error) : 0;

  if (room == 0 || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    return FALSE;
  bridge->has_ended |= count <= 0 || ssh_channel_write (bridge->channel, data, count) != count;
  return TRUE;
}

static gboolean
move_in (Bridge *bridge)
{
  g_autoptr (GError) error = NULL;
  gssize count;

  if (bridge->n_delivered == bridge->n_received)
    {
      count = ssh_channel_read_nonblocking (bridge->channel, bridge->buffer, BUFFER_SIZE, FALSE);
      if (count <= 0)
        return bridge->has_ended =
                   (count < 0 && count != SSH_AGAIN) || ssh_channel_is_eof (bridge->channel);
      bridge->n_received = count;
      bridge->n_delivered = 0;
    }

  count = g_socket_send (bridge->socket, bridge->buffer + bridge->n_delivered,
                         bridge->n_received - bridge->n_delivered, NULL, &error);
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    return FALSE;
  bridge->has_ended = count < 0;
  bridge->n_delivered += MAX (count, 0);
  return TRUE;
}

/* Returns whether anything happened. A call for one channel may take in data for another, so any
 * arrival counts. */
static gboolean
serve_bridges (KgTunnel *self, ssh_event event)
{
  guint64 n_bytes = self->traffic.in_bytes;
  gboolean has_moved = FALSE;

  ssh_event_dopoll (event, 0);
  for (guint i = self->bridges->len; i-- > 0;)
    {
      Bridge *bridge = self->bridges->pdata[i];

      if (!bridge->is_open)
        open_channel (bridge, self->hop->session);
      if (bridge->is_open)
        has_moved |= move_in (bridge);
      if (bridge->is_open && !bridge->has_ended)
        has_moved |= move_out (bridge);
      if (bridge->has_ended)
        g_ptr_array_remove_index_fast (self->bridges, i);
    }
  if (self->traffic.in_bytes == n_bytes)
    return has_moved;
  g_atomic_int_inc (&self->n_arrivals);
  return TRUE;
}

static void
watch_for (KgTunnel *self, Watch *watch, GSocket *socket, gboolean reading, gboolean writing)
{
  GIOCondition condition = (reading ? G_IO_IN : 0) | (writing ? G_IO_OUT : 0);

  if (condition == watch->condition)
    return;
  watch_clear (watch);
  watch->condition = condition;
  if (condition == 0)
    return;
  watch->source = g_socket_create_source (socket, condition, NULL);
  g_source_set_dummy_callback (watch->source);
  g_source_attach (watch->source, self->context);
}

static void
wait_for_work (KgTunnel *self, ssh_event event)
{
  gboolean is_writing = (ssh_get_status (self->hop->session) & SSH_WRITE_PENDING) != 0;

  if (is_writing && !kg_socket_reports_room)
    {
      ssh_event_dopoll (event, ROOM_WAIT_MS);
      return;
    }
  kg_socket_refresh (self->socket);
  watch_for (self, &self->watch, self->socket, TRUE, is_writing);
  for (guint i = 0; i < self->bridges->len; i++)
    {
      Bridge *bridge = self->bridges->pdata[i];

      watch_for (self, &bridge->watch, bridge->socket,
                 bridge->is_open && ssh_channel_window_size (bridge->channel) > 0,
                 bridge->n_delivered < bridge->n_received);
    }
  g_main_context_iteration (self->context, TRUE);
}

static gboolean
is_needed (KgTunnel *self)
{
  if (!g_atomic_int_get (&self->is_retired))
    return TRUE;
  for (guint i = 0; i < self->bridges->len; i++)
    {
      Bridge *bridge = self->bridges->pdata[i];

      if (!(g_socket_condition_check (bridge->socket, G_IO_HUP) & G_IO_HUP))
        return TRUE;
    }
  return FALSE;
}

static void
take_requests (KgTunnel *self, gboolean takes_more)
{
  g_mutex_lock (&self->lock);
  g_ptr_array_extend_and_steal (self->bridges, self->requested);
  self->requested = takes_more ? g_ptr_array_new () : NULL;
  g_mutex_unlock (&self->lock);
}

static gpointer
run (gpointer data)
{
  g_autoptr (KgTunnel) self = data;
  ssh_session session = self->hop->session;
  ssh_event event = ssh_event_new ();

  ssh_set_blocking (session, FALSE);
  ssh_set_counters (session, &self->traffic, NULL);
  ssh_event_add_session (event, session);
  for (;;)
    {
      gboolean has_moved;

      take_requests (self, TRUE);
      has_moved = serve_bridges (self, event);
      if (!ssh_is_connected (session)
          || (ssh_get_status (session) & (SSH_CLOSED | SSH_CLOSED_ERROR)) || !is_needed (self))
        break;
      if (!has_moved)
        wait_for_work (self, event);
    }

  g_atomic_int_set (&self->is_retired, TRUE);
  take_requests (self, FALSE);
  g_ptr_array_unref (self->bridges);
  watch_clear (&self->watch);
  ssh_event_remove_session (event, session);
  ssh_event_free (event);
  kg_ssh_hop_free (self->hop);
  g_object_unref (self->socket);
  return NULL;
}

KgTunnel *
kg_tunnel_new (KgSshHop *hop, GSocket *socket)
{
  KgTunnel *self = g_atomic_rc_box_new0 (KgTunnel);

  self->name = g_strconcat (hop->user, "@", hop->address, NULL);
  self->context = g_main_context_new ();
  self->requested = g_ptr_array_new ();
  self->hop = hop;
  self->socket = g_object_ref (socket);
  self->bridges = g_ptr_array_new_with_free_func (bridge_free);
  g_mutex_init (&self->lock);
  g_thread_unref (g_thread_new ("kg-tunnel", run, kg_tunnel_ref (self)));
  return self;
}

KgTunnel *
kg_tunnel_ref (KgTunnel *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  KgTunnel *self = data;

  g_free (self->name);
  g_main_context_unref (self->context);
  g_mutex_clear (&self->lock);
}

void
kg_tunnel_unref (KgTunnel *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

void
kg_tunnel_retire (KgTunnel *self)
{
  g_atomic_int_set (&self->is_retired, TRUE);
  g_main_context_wakeup (self->context);
}

gboolean
kg_tunnel_is_usable (KgTunnel *self)
{
  return !g_atomic_int_get (&self->is_retired);
}

const char *
kg_tunnel_get_name (KgTunnel *self)
{
  return self->name;
}

/* Takes @socket. If the thread has ended, the caller finds it closed. */
static void
request_bridge (KgTunnel *self, GSocket *socket, const char *host, int port)
{
  Bridge *bridge = g_new0 (Bridge, 1);

  bridge->host = g_strdup (host);
  bridge->port = port;
  bridge->socket = socket;
  g_socket_set_blocking (socket, FALSE);

  g_mutex_lock (&self->lock);
  if (self->requested != NULL)
    g_ptr_array_add (self->requested, bridge);
  else
    bridge_free (bridge);
  g_mutex_unlock (&self->lock);
  g_main_context_wakeup (self->context);
}

/* libssh says "Channel opening failure: channel 43 error (2) Connection refused". */
static void
explain_refusal (KgTunnel *self, GSocket *socket, const char *address, GError **error)
{
  char text[256] = "";
  const char *reason;

  g_socket_receive (socket, text, sizeof text - 1, NULL, NULL);
  reason = strstr (text, ") ");
  if (strstr (text, "error (1)") != NULL)
    kg_fail (error, KG_STAGE_SSH, KG_ERROR_FAILED,
             _ ("The SSH server does not let %s forward connections to %s."), self->name, address);
  else if (strstr (text, "refused") != NULL)
    kg_fail (error, KG_STAGE_SSH, KG_ERROR_REFUSED,
             _ ("Connection refused: nothing is listening at %s, as seen from the SSH server."),
             address);
  else
    kg_fail (error, KG_STAGE_SSH, KG_ERROR_FAILED, _ ("The SSH server could not reach %s: %s"),
             address, reason != NULL ? reason + 2 : text);
}

GSocket *
kg_tunnel_connect (KgTunnel *self,
                   const char *host,
                   int port,
                   int timeout,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autofree char *address = port != 0 ? kg_address_format (host, port) : g_strdup (host);
  int n_arrivals = g_atomic_int_get (&self->n_arrivals);
  g_autoptr (GSocket) near_end = NULL;
  g_autoptr (GError) cause = NULL;
  GSocket *far_end;
  char verdict = '\0';

  if (kg_socket_pair_new (&near_end, &far_end, &cause))
    {
      request_bridge (self, far_end, host, port);
      if (g_socket_condition_timed_wait (near_end, G_IO_IN, timeout * G_TIME_SPAN_SECOND,
                                         cancellable, &cause))
        g_socket_receive (near_end, &verdict, 1, NULL, NULL);
    }
  if (verdict == OPENED)
    return g_steal_pointer (&near_end);

  /* One silent address is no reason to give up a tunnel that still carries other traffic. */
  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_TIMED_OUT)
      && g_atomic_int_get (&self->n_arrivals) == n_arrivals)
    kg_tunnel_retire (self);

  if (cause != NULL)
    kg_fail_to_reach (error, KG_STAGE_SSH, address, cause);
  else if (verdict == REFUSED)
    explain_refusal (self, near_end, address, error);
  else
    kg_fail (error, KG_STAGE_SSH, KG_ERROR_LOST, _ ("The SSH connection to %s was lost."),
             self->name);
  return NULL;
}
