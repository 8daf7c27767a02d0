/* Engines on threads of their own, through the public header and real sockets. */

#include "keyglass-engine.h"
#include "test-process.h"

#include <float.h>
#include <locale.h>

#define ROUNDS 100

/* The further arguments are flags as for the command line, and end with NULL. */
static KgeServer *
start (const char *folder, const KgeObserver *observer, GError **error, ...)
{
  g_autoptr (GPtrArray) flags = g_ptr_array_new ();
  KgeConfig *config = kge_config_new ();
  va_list arguments;

  g_assert_true (kge_config_set (config, "dir", folder, NULL));
  g_assert_true (kge_config_set (config, "port", "auto", NULL));
  va_start (arguments, error);
  do
    g_ptr_array_add (flags, va_arg (arguments, char *));
  while (flags->pdata[flags->len - 1] != NULL);
  va_end (arguments);
  g_assert_true (kge_config_load_arguments (config, (const char *const *) flags->pdata, NULL));
  return kge_server_start (config, observer, error);
}

static GSocket *
connect_at (GSocketAddress *address)
{
  g_autoptr (GError) error = NULL;
  GSocket *socket =
      g_socket_new (g_socket_address_get_family (address), G_SOCKET_TYPE_STREAM, 0, NULL);

  g_socket_set_timeout (socket, 60);
  g_socket_connect (socket, address, NULL, &error);
  g_assert_no_error (error);
  g_object_unref (address);
  return socket;
}

static GSocket *
connect_to (KgeServer *server)
{
  return connect_at (
      g_inet_socket_address_new_from_string ("127.0.0.1", kge_server_get_port (server)));
}

static void
send_text (GSocket *socket, const char *text)
{
  for (gssize count; *text != '\0'; text += count)
    g_assert_cmpint (count = g_socket_send (socket, text, strlen (text), NULL, NULL), >, 0);
}

static void
assert_answer (GSocket *socket, const char *request, const char *expected)
{
  gsize length = strlen (expected);
  g_autofree char *reply = g_malloc0 (length + 1);
  gssize count = 1;

  send_text (socket, request);
  for (gsize at = 0; at < length && count > 0; at += count)
    count = g_socket_receive (socket, reply + at, length - at, NULL, NULL);
  g_assert_cmpstr (reply, ==, expected);
}

static void
assert_closed (GSocket *socket)
{
  g_assert_cmpint (g_socket_receive (socket, (char[1]){ 0 }, 1, NULL, NULL), ==, 0);
}

static gpointer
start_and_stop (gpointer data)
{
  for (int round = 0; round < ROUNDS; round++)
    {
      g_autoptr (TestFolder) folder = test_folder_new ();
      g_autoptr (GError) error = NULL;
      g_autoptr (KgeServer) server = start (folder, NULL, &error, NULL);
      g_autoptr (GSocket) client = NULL;
      g_autoptr (GSocket) waiter = NULL;

      g_assert_no_error (error);
      send_text (waiter = connect_to (server), "WATCH w\r\nBLPOP never 0\r\n");
      assert_answer (client = connect_to (server),
                     "INCRBYFLOAT f 1.5\r\nZINCRBY z 0.25 m\r\nHINCRBYFLOAT h f 2.5e-1\r\n"
                     "EVAL \"return tostring(0.5) .. cjson.encode({1.5})\" 0\r\nSET t v PX 1\r\n",
                     "$3\r\n1.5\r\n$4\r\n0.25\r\n$4\r\n0.25\r\n$8\r\n0.5[1.5]\r\n+OK\r\n");
      if (round % 2 == 0)
        g_assert_true (kge_server_stop (server, NULL));
    }
  return NULL;
}

static void
test_two_engines_come_and_go (void)
{
  GThread *other;

  /* GLib works this out once, in a way that ThreadSanitizer cannot follow. */
  g_get_tmp_dir ();
  other = g_thread_new ("other", start_and_stop, NULL);
  start_and_stop (NULL);
  g_thread_join (other);
}

static void
test_decimal_comma (void)
{
#ifdef __linux__
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autofree char *path = g_build_filename (folder, "comma", NULL);
  const char *argv[] = { "localedef", "-i", "de_DE", "-f", "ISO-8859-1", path, NULL };

  g_assert_true (g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
                               NULL, NULL, NULL));
  g_setenv ("LOCPATH", folder, TRUE);
  g_assert_nonnull (setlocale (LC_NUMERIC, "comma"));
#else
  g_assert_true (setlocale (LC_NUMERIC, "de_DE.UTF-8") || setlocale (LC_NUMERIC, "de-DE"));
#endif
  g_assert_cmpstr (localeconv ()->decimal_point, ==, ",");
  test_two_engines_come_and_go ();
  setlocale (LC_NUMERIC, "C");
}

static void
test_thread_has_full_precision (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autoptr (KgeServer) server = start (folder, NULL, NULL, NULL);
  g_autoptr (GSocket) client = connect_to (server);

  assert_answer (client, "INCRBYFLOAT f 0.1\r\n",
                 LDBL_MANT_DIG > DBL_MANT_DIG ? "$3\r\n0.1\r\n" : "$19\r\n0.10000000000000001\r\n");
}

static void
test_busy_port (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autoptr (TestFolder) untouched = test_folder_new ();
  g_autoptr (KgeServer) first = start (folder, NULL, NULL, NULL);
  g_autofree char *port = g_strdup_printf ("%u", kge_server_get_port (first));
  g_autoptr (GError) error = NULL;
  g_autoptr (GDir) listing = NULL;

  g_assert_null (start (untouched, NULL, &error, "--port", port, NULL));
  g_assert_error (error, KGE_ERROR, KGE_ERROR_ADDRESS_IN_USE);
  g_assert_nonnull (strstr (error->message, port));
  g_assert_null (g_dir_read_name (listing = g_dir_open (untouched, 0, NULL)));
}

/* Windows and macOS would let the server bind 127.0.0.1, and so take the other's clients. */
static void
test_port_busy_on_all_addresses (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autoptr (GSocket) other = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_autoptr (GSocketAddress) any = g_inet_socket_address_new_from_string ("0.0.0.0", 0);
  g_autoptr (GSocketAddress) bound = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *port = NULL;

  g_assert_true (g_socket_bind (other, any, FALSE, NULL) && g_socket_listen (other, NULL));
  bound = g_socket_get_local_address (other, NULL);
  port = g_strdup_printf ("%u", g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound)));
  g_assert_null (start (folder, NULL, &error, "--port", port, NULL));
  g_assert_error (error, KGE_ERROR, KGE_ERROR_ADDRESS_IN_USE);
}

/* macOS has no 127.0.0.2, and Windows lets a second program bind it in either case. */
#ifdef __linux__
/* The port can be taken on another address of this machine only if the server has left that alone.
 */
static gboolean
listens_beyond_localhost (KgeServer *server)
{
  g_autoptr (GSocket) socket = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_autoptr (GSocketAddress) address =
      g_inet_socket_address_new_from_string ("127.0.0.2", kge_server_get_port (server));

  return !g_socket_bind (socket, address, FALSE, NULL);
}

static void
test_loopback_unless_told (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  KgeServer *server = start (folder, NULL, NULL, NULL);

  g_assert_false (listens_beyond_localhost (server));
  kge_server_free (server);
  server = start (folder, NULL, NULL, "--bind", "127.0.0.1", "127.0.0.2", NULL);
  g_assert_true (listens_beyond_localhost (server));
  kge_server_free (server);
}
#endif

static void
test_unix_socket (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autofree char *path = g_build_filename (folder, "socket", NULL);
#ifdef G_OS_WIN32
  g_autoptr (GError) error = NULL;

  g_assert_null (start (folder, NULL, &error, "--unixsocket", path, NULL));
  g_assert_nonnull (strstr (error->message, "no Unix sockets"));
#else
  KgeServer *server = start (folder, NULL, NULL, "--port", "0", "--unixsocket", path, NULL);
  g_autoptr (GSocket) client = connect_at (g_unix_socket_address_new (path));

  assert_answer (client, "PING\r\n", "+PONG\r\n");
  kge_server_free (server);
#endif
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));
}

static void
test_large_value_and_half_close (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autoptr (KgeServer) server = start (folder, NULL, NULL, NULL);
  g_autoptr (GSocket) client = connect_to (server);
  g_autofree char *value = g_strnfill (20000000, 'v');
  g_autofree char *bulk = g_strconcat ("$20000000\r\n", value, "\r\n", NULL);

  send_text (client, "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n");
  assert_answer (client, bulk, "+OK\r\n");
  send_text (client, "GET k\r\n");
  g_socket_shutdown (client, FALSE, TRUE, NULL);
  assert_answer (client, "", bulk);
  assert_closed (client);
}

/* Reads end anywhere in such a pipeline, and it is held up by a wait in the middle. */
static void
test_pipeline_of_middling_commands (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autoptr (KgeServer) server = start (folder, NULL, NULL, NULL);
  g_autoptr (GSocket) socket = connect_to (server);
  g_autoptr (GString) requests = g_string_new (NULL);
  g_autoptr (GString) replies = g_string_new (NULL);
  g_autoptr (GString) whole = g_string_new (NULL);
  g_autofree char *length = NULL;

  for (int i = 0; i < 300; i++)
    {
      g_autofree char *part =
          g_strnfill (g_test_rand_int_range (1, 2 << g_test_rand_int_range (8, 16)), 'a' + i % 26);

      g_string_append_printf (requests, "*3\r\n$6\r\nAPPEND\r\n$1\r\nk\r\n$%d\r\n%s\r\n%s",
                              (int) strlen (part), part, i % 50 == 7 ? "BLPOP none 0.001\r\n" : "");
      g_string_append (whole, part);
      g_string_append_printf (replies, ":%d\r\n%s", (int) whole->len, i % 50 == 7 ? "*-1\r\n" : "");
    }
  assert_answer (socket, requests->str, replies->str);
  length = g_strdup_printf ("$%d\r\n", (int) whole->len);
  assert_answer (socket, "GET k\r\n", g_string_prepend (whole, length)->str);
}

/* They pass one buffer between them, and one leaves its command unfinished meanwhile. */
static void
test_long_commands_interleave (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autoptr (KgeServer) server = start (folder, NULL, NULL, NULL);
  g_autoptr (GSocket) first = connect_to (server);
  g_autoptr (GSocket) second = connect_to (server);

  for (int round = 0; round < 20; round++)
    {
      int length = g_test_rand_int_range (20000, 200000);
      g_autofree char *value = g_strnfill (length, (char) ('a' + round));
      g_autofree char *bulk = g_strdup_printf ("$%d\r\n%s\r\n", length, value);
      g_autofree char *echo = g_strconcat ("*2\r\n$4\r\nECHO\r\n", bulk, NULL);
      gsize cut = g_test_rand_int_range (1, length);
      g_autofree char *head = g_strndup (echo, cut);

      send_text (first, head);
      assert_answer (second, echo, bulk);
      assert_answer (second, round % 2 == 0 ? "PING\r\n" : "", round % 2 == 0 ? "+PONG\r\n" : "");
      assert_answer (first, echo + cut, bulk);
    }
}

static GSocket *
subscribe (KgeServer *server, const char *request, const char *last_reply)
{
  GSocket *socket = connect_to (server);
  g_autoptr (GString) replies = g_string_new (NULL);

  send_text (socket, request);
  for (char byte; !g_str_has_suffix (replies->str, last_reply); g_string_append_c (replies, byte))
    g_assert_cmpint (g_socket_receive (socket, &byte, 1, NULL, NULL), ==, 1);
  return socket;
}

/* Runs of messages are shared, broken off by another channel, and left half sent, since nobody
 * reads until the end. */
static void
test_subscribers_hear_all_in_order (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autoptr (KgeServer) server = start (folder, NULL, NULL, NULL);
  g_autoptr (GSocket) publisher = connect_to (server);
  GSocket *listeners[] = { subscribe (server, "SUBSCRIBE a\r\n", ":1\r\n"),
                           subscribe (server, "SUBSCRIBE a b\r\n", ":2\r\n"),
                           subscribe (server, "HELLO 3\r\nSUBSCRIBE b\r\n", "b\r\n:1\r\n") };
  GString *heard[] = { g_string_new (NULL), g_string_new (NULL), g_string_new (NULL) };

  for (int round = 0; round < 100; round++)
    {
      g_autoptr (GString) requests = g_string_new (NULL);

      for (int i = 0; i < 4; i++)
        {
          gboolean is_a = g_test_rand_bit ();
          int length = g_test_rand_int_range (1, g_test_rand_bit () ? 20 : 100000);
          g_autofree char *text = g_strnfill (length, (char) ('A' + (round * 4 + i) % 26));
          g_autofree char *tail =
              g_strdup_printf ("\r\n$1\r\n%c\r\n$%d\r\n%s\r\n", is_a ? 'a' : 'b', length, text);

          g_string_append_printf (requests, "*3\r\n$7\r\nPUBLISH%s", tail);
          g_string_append_printf (heard[1], "*3\r\n$7\r\nmessage%s", tail);
          g_string_append_printf (heard[is_a ? 0 : 2], "%c3\r\n$7\r\nmessage%s", is_a ? '*' : '>',
                                  tail);
        }
      assert_answer (publisher, requests->str, ":2\r\n:2\r\n:2\r\n:2\r\n");
    }
  for (gsize i = 0; i < G_N_ELEMENTS (listeners); i++)
    {
      assert_answer (listeners[i], "", heard[i]->str);
      g_string_free (heard[i], TRUE);
    }

  /* These leave with a message on its way to them. */
  assert_answer (publisher, "PUBLISH a x\r\nCLIENT KILL TYPE pubsub\r\n", ":2\r\n:3\r\n");
  for (gsize i = 0; i < G_N_ELEMENTS (listeners); i++)
    {
      assert_closed (listeners[i]);
      g_object_unref (listeners[i]);
    }
}

static void
test_limits_and_renames (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autoptr (KgeServer) server = start (folder, NULL, NULL, "--maxclients", "1", "--rename-command",
                                        "flushall", "", "--rename-command", "PING", "Knock", NULL);
  g_autoptr (GSocket) first = connect_to (server);
  g_autoptr (GSocket) second = connect_to (server);

  assert_answer (first, "KNOCK\r\nFLUSHALL\r\n",
                 "+PONG\r\n-ERR unknown command 'FLUSHALL', with args beginning with: \r\n");
  assert_answer (first,
                 "EVAL \"return redis.call('COMMAND', 'COUNT') - #redis.call('COMMAND')\" 0\r\n",
                 ":0\r\n");
  assert_answer (second, "", "-ERR max number of clients reached\r\n");
}

static void
note_stop (gpointer has_stopped)
{
  g_atomic_int_set ((int *) has_stopped, TRUE);
}

static void
test_shutdown_command (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  int has_stopped = FALSE;
  g_autoptr (KgeServer) server =
      start (folder, &(KgeObserver){ NULL, note_stop, &has_stopped }, NULL, NULL);
  g_autoptr (GSocket) client = connect_to (server);

  assert_answer (client, "PING\r\nSHUTDOWN\r\nPING\r\n", "+PONG\r\n");
  assert_closed (client);
  while (!g_atomic_int_get (&has_stopped))
    g_usleep (1000);
  g_assert_true (kge_server_stop (server, NULL));
}

static void
test_time_passes_in_a_slow_command (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autoptr (KgeServer) server = start (folder, NULL, NULL, "--enable-debug-command", "yes", NULL);
  g_autoptr (GSocket) client = connect_to (server);

  assert_answer (client, "SET k v PX 1\r\nDEBUG SLEEP 0.01\r\nEXISTS k\r\n",
                 "+OK\r\n+OK\r\n:0\r\n");
  assert_answer (client, "CONFIG SET timeout 1\r\nDEBUG SLEEP 1.1\r\n", "+OK\r\n+OK\r\n");
}

static void
test_fault_delays_a_last_write (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autoptr (KgeServer) server = start (folder, NULL, NULL, NULL);
  g_autoptr (GSocket) owner = connect_to (server);
  g_autoptr (GSocket) client = connect_to (server);

  assert_answer (owner, "KEYGLASS FAULT LATENCY 600000 50\r\n", "+OK\r\n");
  send_text (client, "INCR n\r\n");
  g_socket_shutdown (client, FALSE, TRUE, NULL);
  assert_answer (client, "", ":1\r\n");
  assert_closed (client);
}

/* The release and the end of the input arrive while the server sleeps, so it reads both at once. */
static void
test_released_write_outlives_half_close (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autoptr (KgeServer) server = start (folder, NULL, NULL, "--enable-debug-command", "yes", NULL);
  g_autoptr (GSocket) owner = connect_to (server);
  g_autoptr (GSocket) client = connect_to (server);

  assert_answer (owner, "KEYGLASS FAULT FREEZE 600000\r\n", "+OK\r\n");
  assert_answer (client, "SELECT 0\r\nINCR n\r\n", "+OK\r\n");
  assert_answer (owner, "PING\r\n", "+PONG\r\n");
  send_text (owner, "DEBUG SLEEP 0.2\r\n");
  g_usleep (100 * G_TIME_SPAN_MILLISECOND);
  send_text (owner, "KEYGLASS FAULT OFF\r\n");
  g_socket_shutdown (client, FALSE, TRUE, NULL);
  assert_answer (client, "", ":1\r\n");
  assert_closed (client);
}

/* Each would hold the server's thread for an hour. The target accepts, and never answers. */
static void
test_owner_ends_a_wait (void)
{
  g_autoptr (GSocketListener) target = g_socket_listener_new ();
  g_autoptr (GSocketAddress) loopback = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) address = NULL;
  g_autofree char *migrate = NULL;

  g_assert_true (g_socket_listener_add_address (target, loopback, G_SOCKET_TYPE_STREAM,
                                                G_SOCKET_PROTOCOL_TCP, NULL, &address, NULL));
  migrate = g_strdup_printf ("MIGRATE 127.0.0.1 %u k 0 3600000\r\n",
                             g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (address)));
  for (int i = 0; i < 2; i++)
    {
      g_autoptr (TestFolder) folder = test_folder_new ();
      g_autoptr (KgeServer) server =
          start (folder, NULL, NULL, "--enable-debug-command", "yes", NULL);
      g_autoptr (GSocket) client = connect_to (server);

      assert_answer (client, "SET k v\r\n", "+OK\r\n");
      send_text (client, i == 0 ? migrate : "DEBUG SLEEP 3600\r\n");
      g_usleep (G_USEC_PER_SEC / 10);
      g_assert_true (kge_server_stop (server, NULL));
    }
}

/* The union reads a large set two thousand times. */
static void
test_owner_loses_patience (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  KgeServer *server = start (folder, NULL, NULL, "--appendfsync", "no", NULL);
  g_autoptr (GSocket) client = connect_to (server);
  g_autoptr (GString) command = g_string_new ("SUNIONSTORE all");
  g_autoptr (GError) error = NULL;

  assert_answer (client, "EVAL \"for i = 1, 3000 do redis.call('sadd', 's', 'm' .. i) end\" 0\r\n",
                 "$-1\r\n");
  for (int i = 0; i < 2000; i++)
    g_string_append (command, " s");
  send_text (client, g_string_append (command, "\r\n")->str);
  g_usleep (G_USEC_PER_SEC / 100);

  /* On a slow machine the command may not have begun. */
  kge_server_set_patience (server, 1);
  if (!kge_server_stop (server, &error))
    g_assert_nonnull (strstr (error->message, "still running"));
  kge_server_free (server);

  while ((server = start (folder, NULL, NULL, NULL)) == NULL)
    g_usleep (G_USEC_PER_SEC / 50);
  g_set_object (&client, NULL);
  assert_answer (client = connect_to (server), "SCARD s\r\n", ":3000\r\n");
  kge_server_free (server);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/sockets/two-engines-come-and-go", test_two_engines_come_and_go);
  g_test_add_func ("/sockets/decimal-comma", test_decimal_comma);
  g_test_add_func ("/sockets/thread-has-full-precision", test_thread_has_full_precision);
  g_test_add_func ("/sockets/busy-port", test_busy_port);
  g_test_add_func ("/sockets/port-busy-on-all-addresses", test_port_busy_on_all_addresses);
#ifdef __linux__
  g_test_add_func ("/sockets/loopback-unless-told", test_loopback_unless_told);
#endif
  g_test_add_func ("/sockets/unix-socket", test_unix_socket);
  g_test_add_func ("/sockets/large-value-and-half-close", test_large_value_and_half_close);
  g_test_add_func ("/sockets/long-commands-interleave", test_long_commands_interleave);
  g_test_add_func ("/sockets/pipeline-of-middling-commands", test_pipeline_of_middling_commands);
  g_test_add_func ("/sockets/subscribers-hear-all", test_subscribers_hear_all_in_order);
  g_test_add_func ("/sockets/limits-and-renames", test_limits_and_renames);
  g_test_add_func ("/sockets/shutdown-command", test_shutdown_command);
  g_test_add_func ("/sockets/time-passes-in-a-slow-command", test_time_passes_in_a_slow_command);
  g_test_add_func ("/sockets/fault-delays-a-last-write", test_fault_delays_a_last_write);
  g_test_add_func ("/sockets/released-write-outlives-half-close",
                   test_released_write_outlives_half_close);
  g_test_add_func ("/sockets/owner-ends-a-wait", test_owner_ends_a_wait);
  g_test_add_func ("/sockets/owner-loses-patience", test_owner_loses_patience);
  return g_test_run ();
}
