#include "test-delay.h"

#include "test-process.h"

#include <gio/gnetworking.h>

#define CHUNK_SIZE (256 * 1024)

struct TestDelay
{
  guint16 server_port;
  guint16 port;
  gint64 delay;
  GSocketListener *listener;
  GCancellable *stop;
  GThread *acceptor;
  GPtrArray *passages;

  GMutex lock;
  guint answered; /* The latest round trip that has been answered. */
  guint taken;
};

/* One client's way to the server. */
typedef struct
{
  TestDelay *proxy;
  GSocketConnection *client;
  GSocketConnection *server;
  GAsyncQueue *held;
  guint forwarded; /* The round trip of the last chunk that went to the server. */
  GThread *threads[3];
} Passage;

typedef struct
{
  GBytes *bytes; /* NULL for the end of the stream. */
  gint64 due;
  guint round_trip;
} Chunk;

static GBytes *
receive (Passage *self, GSocketConnection *from)
{
  g_autoptr (GBytes) bytes = g_input_stream_read_bytes (
      g_io_stream_get_input_stream (G_IO_STREAM (from)), CHUNK_SIZE, self->proxy->stop, NULL);

  return bytes != NULL && g_bytes_get_size (bytes) > 0 ? g_steal_pointer (&bytes) : NULL;
}

/* Takes @bytes. Returns FALSE, and passes the end on, if they are NULL. */
static gboolean
forward (Passage *self, GSocketConnection *to, GBytes *bytes)
{
  if (bytes == NULL)
    {
      g_socket_shutdown (g_socket_connection_get_socket (to), FALSE, TRUE, NULL);
      return FALSE;
    }
  g_output_stream_write_all (g_io_stream_get_output_stream (G_IO_STREAM (to)),
                             g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), NULL,
                             self->proxy->stop, NULL);
  g_bytes_unref (bytes);
  return TRUE;
}

static gpointer
hold_requests (gpointer data)
{
  Passage *self = data;

  for (gboolean is_open = TRUE; is_open;)
    {
      Chunk chunk = { receive (self, self->client) };

      is_open = chunk.bytes != NULL;
      chunk.due = g_get_monotonic_time () + self->proxy->delay;
      g_mutex_lock (&self->proxy->lock);
      chunk.round_trip = self->proxy->answered + 1;
      g_mutex_unlock (&self->proxy->lock);
      g_async_queue_push (self->held, g_memdup2 (&chunk, sizeof chunk));
    }
  return NULL;
}

static gpointer
release_requests (gpointer data)
{
  Passage *self = data;

  for (;;)
    {
      g_autofree Chunk *chunk = g_async_queue_pop (self->held);
      gint64 wait = chunk->due - g_get_monotonic_time ();

      if (wait > 0)
        g_usleep (wait);
      g_mutex_lock (&self->proxy->lock);
      self->forwarded = chunk->round_trip;
      g_mutex_unlock (&self->proxy->lock);
      if (!forward (self, self->server, chunk->bytes))
        return NULL;
    }
}

static gpointer
pass_replies (gpointer data)
{
  Passage *self = data;

  for (;;)
    {
      GBytes *bytes = receive (self, self->server);

      g_mutex_lock (&self->proxy->lock);
      if (bytes != NULL)
        self->proxy->answered = MAX (self->proxy->answered, self->forwarded);
      g_mutex_unlock (&self->proxy->lock);
      if (!forward (self, self->client, bytes))
        return NULL;
    }
}

static void
passage_free (gpointer data)
{
  Passage *self = data;

  for (gsize i = 0; i < G_N_ELEMENTS (self->threads); i++)
    g_thread_join (self->threads[i]);
  g_object_unref (self->client);
  g_object_unref (self->server);
  g_async_queue_unref (self->held);
  g_free (self);
}

static GSocketConnection *
without_nagle (GSocketConnection *connection)
{
  g_assert_nonnull (connection);
  g_socket_set_option (g_socket_connection_get_socket (connection), IPPROTO_TCP, TCP_NODELAY, 1,
                       NULL);
  return connection;
}

static gpointer
accept_clients (gpointer data)
{
  TestDelay *self = data;
  g_autoptr (GSocketClient) dialer = g_socket_client_new ();
  GSocketConnection *client;

  g_socket_client_set_enable_proxy (dialer, FALSE);
  while ((client = g_socket_listener_accept (self->listener, NULL, self->stop, NULL)) != NULL)
    {
      Passage *passage = g_new (Passage, 1);

      *passage = (Passage){ self, without_nagle (client),
                            without_nagle (g_socket_client_connect_to_host (
                                dialer, "127.0.0.1", self->server_port, NULL, NULL)),
                            g_async_queue_new () };
      passage->threads[0] = g_thread_new ("delay-hold", hold_requests, passage);
      passage->threads[1] = g_thread_new ("delay-release", release_requests, passage);
      passage->threads[2] = g_thread_new ("delay-replies", pass_replies, passage);
      g_ptr_array_add (self->passages, passage);
    }
  return NULL;
}

TestDelay *
test_delay_start (guint16 port, guint milliseconds)
{
  TestDelay *self = g_new (TestDelay, 1);
  g_autoptr (GSocketAddress) address = NULL;

  *self = (TestDelay){ .server_port = port,
                       .port = test_free_port (),
                       .delay = milliseconds * G_TIME_SPAN_MILLISECOND,
                       .listener = g_socket_listener_new (),
                       .stop = g_cancellable_new (),
                       .passages = g_ptr_array_new_with_free_func (passage_free) };
  g_mutex_init (&self->lock);
  address = g_inet_socket_address_new_from_string ("127.0.0.1", self->port);
  g_assert_true (g_socket_listener_add_address (self->listener, address, G_SOCKET_TYPE_STREAM,
                                                G_SOCKET_PROTOCOL_TCP, NULL, NULL, NULL));
  self->acceptor = g_thread_new ("delay-accept", accept_clients, self);
  return self;
}

guint16
test_delay_get_port (TestDelay *self)
{
  return self->port;
}

guint
test_delay_take_round_trips (TestDelay *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  guint count = self->answered - self->taken;

  self->taken = self->answered;
  return count;
}

void
test_delay_free (TestDelay *self)
{
  g_cancellable_cancel (self->stop);
  g_thread_join (self->acceptor);
  g_ptr_array_unref (self->passages);
  g_object_unref (self->listener);
  g_object_unref (self->stop);
  g_mutex_clear (&self->lock);
  g_free (self);
}
