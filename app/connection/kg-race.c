#include "kg-race.h"

#define HEAD_START_MS 250

typedef struct
{
  GList *waiting;
  guint16 port;
  guint timeout;
  GCancellable *cancellable; /* Also cancelled by the winner. */
  guint n_running;
  GSocketConnection *winner;
  GError *error;
} Race;

/* Takes @error. A refusal or a time-out says more than that one family has no route. */
static void
note_failure (Race *self, GError *error)
{
  if (g_error_matches (self->error, G_IO_ERROR, G_IO_ERROR_CONNECTION_REFUSED)
      || g_error_matches (self->error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
    {
      g_error_free (error);
      return;
    }
  g_clear_error (&self->error);
  self->error = error;
}

static void
connected_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  GSocketConnection *connection = G_SOCKET_CONNECTION (source);
  Race *self = user_data;
  GError *error = NULL;

  self->n_running--;
  if (!g_socket_connection_connect_finish (connection, result, &error))
    note_failure (self, error);
  else if (self->winner == NULL)
    {
      self->winner = g_object_ref (connection);
      g_socket_set_blocking (g_socket_connection_get_socket (connection), TRUE);
      g_cancellable_cancel (self->cancellable);
    }
}

static gboolean
can_start (Race *self)
{
  return self->waiting != NULL && !g_cancellable_is_cancelled (self->cancellable);
}

static void
start_next (Race *self)
{
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new (self->waiting->data, self->port);
  GError *error = NULL;
  g_autoptr (GSocket) socket = g_socket_new (g_socket_address_get_family (address),
                                             G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, &error);
  g_autoptr (GSocketConnection) connection = NULL;

  self->waiting = self->waiting->next;
  if (socket == NULL)
    {
      note_failure (self, error);
      return;
    }
  g_socket_set_timeout (socket, self->timeout);
  connection = g_socket_connection_factory_create_connection (socket);
  self->n_running++;
  g_socket_connection_connect_async (connection, address, self->cancellable, connected_cb, self);
}

static gboolean
head_start_cb (gpointer user_data)
{
  if (!can_start (user_data))
    return G_SOURCE_REMOVE;
  start_next (user_data);
  return G_SOURCE_CONTINUE;
}

static void
cancelled_cb (GCancellable *cancellable, gpointer other)
{
  g_cancellable_cancel (other);
}

GSocketConnection *
kg_race_connect (GList *addresses,
                 guint16 port,
                 guint timeout,
                 GCancellable *cancellable,
                 GError **error)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GSource) timer = g_timeout_source_new (HEAD_START_MS);
  g_autoptr (GCancellable) own = g_cancellable_new ();
  Race self = { addresses, port, timeout, own };
  gulong handler = 0;

  if (cancellable != NULL)
    handler = g_cancellable_connect (cancellable, G_CALLBACK (cancelled_cb), own, NULL);
  g_source_set_callback (timer, head_start_cb, &self, NULL);
  g_source_attach (timer, context);
  g_main_context_push_thread_default (context);
  while (self.n_running > 0 || can_start (&self))
    {
      if (self.n_running == 0)
        start_next (&self);
      else
        g_main_context_iteration (context, TRUE);
    }
  g_main_context_pop_thread_default (context);
  g_source_destroy (timer);
  g_cancellable_disconnect (cancellable, handler);

  if (self.winner == NULL && !g_cancellable_set_error_if_cancelled (cancellable, error))
    g_propagate_error (error, g_steal_pointer (&self.error));
  g_clear_error (&self.error);
  return self.winner;
}
