#include "test-liar.h"

#include "kg-reader.h"
#include "test-mangle.h"

#include <gio/gnetworking.h>

struct TestLiar
{
  GSocketListener *listener;
  GCancellable *stop;
  GThread *acceptor;

  GMutex lock;
  GHashTable *ports;
  GRand *random;
  TestLie lie;
  int percent;
  guint n_replies;
};

typedef struct
{
  TestLiar *liar;
  GSocket *client;
  GSocket *server;
} Passage;

static gboolean
send_all (Passage *self, GSocket *to, const char *data, gssize size)
{
  for (gssize count; size > 0; data += count, size -= count)
    if ((count = g_socket_send (to, data, size, self->liar->stop, NULL)) <= 0)
      return FALSE;
  return TRUE;
}

static gpointer
pass_requests (gpointer data)
{
  Passage *self = data;
  char buffer[16 * 1024];
  gssize count;

  while ((count = g_socket_receive (self->client, buffer, sizeof buffer, self->liar->stop, NULL))
             > 0
         && send_all (self, self->server, buffer, count))
    ;
  g_socket_shutdown (self->server, TRUE, TRUE, NULL);
  return NULL;
}

static gboolean
retell (TestLiar *self, const KgReply *reply, GString *out)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->n_replies++;
  if (g_rand_int_range (self->random, 0, 100) < self->percent)
    return self->lie (reply, self->random, out);
  test_reply_encode (reply, out);
  return TRUE;
}

static void
pass_replies (Passage *self)
{
  g_autoptr (KgReader) reader = kg_reader_new (KG_MAX_REPLY_SIZE);

  for (gboolean is_open = TRUE; is_open;)
    {
      g_autoptr (GString) out = g_string_new (NULL);
      gsize size;
      char *space = kg_reader_get_space (reader, &size);
      gssize count = g_socket_receive (self->server, space, size, self->liar->stop, NULL);

      if (count <= 0)
        return;
      kg_reader_commit (reader, count);
      for (KgReply *reply; is_open && kg_reader_next (reader, &reply, NULL) && reply != NULL;
           kg_reply_unref (reply))
        is_open = retell (self->liar, reply, out);
      is_open &= send_all (self, self->client, out->str, out->len);
    }
}

static GSocket *
dial_if_allowed (Passage *self)
{
  static const char prefix[] = "CONNECT 127.0.0.1:";
  g_autoptr (GSocketAddress) address = NULL;
  g_autoptr (GSocket) socket = NULL;
  char request[1024] = "";
  guint port = 0;

  g_socket_receive (self->client, request, sizeof request - 1, self->liar->stop, NULL);
  if (g_str_has_prefix (request, prefix))
    port = g_ascii_strtoull (request + strlen (prefix), NULL, 10);
  g_mutex_lock (&self->liar->lock);
  if (g_hash_table_contains (self->liar->ports, GUINT_TO_POINTER (port)))
    address = g_inet_socket_address_new_from_string ("127.0.0.1", port);
  g_mutex_unlock (&self->liar->lock);
  if (address == NULL)
    return NULL;

  socket = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_socket_set_option (socket, IPPROTO_TCP, TCP_NODELAY, TRUE, NULL);
  g_socket_set_option (self->client, IPPROTO_TCP, TCP_NODELAY, TRUE, NULL);
  return g_socket_connect (socket, address, NULL, NULL) ? g_steal_pointer (&socket) : NULL;
}

static void
serve (gpointer client, gpointer liar)
{
  static const char consent[] = "HTTP/1.0 200 OK\r\n\r\n";
  Passage passage = { liar, client };

  passage.server = dial_if_allowed (&passage);
  if (passage.server != NULL && send_all (&passage, client, consent, strlen (consent)))
    {
      GThread *requests = g_thread_new ("liar-requests", pass_requests, &passage);

      pass_replies (&passage);
      g_socket_shutdown (client, TRUE, TRUE, NULL);
      g_thread_join (requests);
    }
  g_clear_object (&passage.server);
  g_object_unref (client);
}

static gpointer
accept_clients (gpointer data)
{
  TestLiar *self = data;
  GThreadPool *passages = g_thread_pool_new (serve, self, -1, FALSE, NULL);
  GSocket *client;

  while ((client = g_socket_listener_accept_socket (self->listener, NULL, self->stop, NULL))
         != NULL)
    g_thread_pool_push (passages, client, NULL);
  g_thread_pool_free (passages, FALSE, TRUE);
  return NULL;
}

TestLiar *
test_liar_start (KgProfile *profile)
{
  TestLiar *self = g_new (TestLiar, 1);
  g_autoptr (GSocketAddress) any_port = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) address = NULL;

  *self = (TestLiar){ g_socket_listener_new (), g_cancellable_new (),
                      .ports = g_hash_table_new (NULL, NULL),
                      .random = g_rand_new_with_seed (g_test_rand_int ()) };
  g_mutex_init (&self->lock);
  g_assert_true (g_socket_listener_add_address (self->listener, any_port, G_SOCKET_TYPE_STREAM,
                                                G_SOCKET_PROTOCOL_TCP, NULL, &address, NULL));
  self->acceptor = g_thread_new ("liar-accept", accept_clients, self);

  profile->proxy = KG_PROXY_HTTP;
  kg_profile_set_text (&profile->proxy_host, "127.0.0.1");
  profile->proxy_port = g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (address));
  return self;
}

void
test_liar_allow (TestLiar *self, guint16 port)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_hash_table_add (self->ports, GUINT_TO_POINTER (port));
}

void
test_liar_set (TestLiar *self, TestLie lie, int percent)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->lie = lie;
  self->percent = percent;
}

guint
test_liar_count_replies (TestLiar *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->n_replies;
}

void
test_liar_free (TestLiar *self)
{
  g_cancellable_cancel (self->stop);
  g_thread_join (self->acceptor);
  g_object_unref (self->listener);
  g_object_unref (self->stop);
  g_hash_table_unref (self->ports);
  g_rand_free (self->random);
  g_mutex_clear (&self->lock);
  g_free (self);
}
