/* Scripts that never end, on a server with a thread and sockets. */

#include "keyglass-engine.h"
#include "test-process.h"

#include <string.h>

typedef struct
{
  TestFolder *folder;
  KgeServer *server;
  GSocketConnection *runner;
  GSocketConnection *other;
} Fixture;

static GSocketConnection *
connect_to (KgeServer *server)
{
  g_autoptr (GSocketClient) client = g_socket_client_new ();
  g_autoptr (GError) error = NULL;
  GSocketConnection *connection;

  g_socket_client_set_enable_proxy (client, FALSE);
  g_socket_client_set_timeout (client, 60);
  connection = g_socket_client_connect_to_host (client, "127.0.0.1", kge_server_get_port (server),
                                                NULL, &error);
  g_assert_no_error (error);
  return connection;
}

static void
set_up (Fixture *fixture, const void *data)
{
  g_autoptr (KgeConfig) config = kge_config_new ();
  g_autoptr (GError) error = NULL;

  fixture->folder = test_folder_new ();
  kge_config_load_arguments (config,
                             (const char *[]){ "--port", "auto", "--bind", "127.0.0.1", "--save",
                                               "", "--dir", fixture->folder,
                                               "--busy-reply-threshold", "10", NULL },
                             &error);
  g_assert_no_error (error);
  fixture->server = kge_server_start (g_steal_pointer (&config), NULL, &error);
  g_assert_no_error (error);
  fixture->runner = connect_to (fixture->server);
  fixture->other = connect_to (fixture->server);
}

static void
tear_down (Fixture *fixture, const void *data)
{
  kge_server_free (fixture->server);
  g_object_unref (fixture->runner);
  g_object_unref (fixture->other);
  test_folder_free (fixture->folder);
}

static void
send_line (GSocketConnection *connection, const char *command)
{
  g_autofree char *line = g_strconcat (command, "\r\n", NULL);

  g_assert_true (
      g_output_stream_write_all (g_io_stream_get_output_stream (G_IO_STREAM (connection)), line,
                                 strlen (line), NULL, NULL, NULL));
}

static gboolean
next_line_matches (GSocketConnection *connection, const char *pattern)
{
  g_autoptr (GString) line = g_string_new (NULL);
  char byte = 0;

  while (byte != '\n')
    {
      g_assert_cmpint (
          g_socket_receive (g_socket_connection_get_socket (connection), &byte, 1, NULL, NULL), ==,
          1);
      g_string_append_c (line, byte);
    }
  return g_pattern_match_simple (pattern, g_strchomp (line->str));
}

static gboolean
answers (GSocketConnection *connection, const char *command, const char *pattern)
{
  send_line (connection, command);
  return next_line_matches (connection, pattern);
}

static void
overrun (Fixture *fixture, const char *commands)
{
  send_line (fixture->runner, commands);
  while (!answers (fixture->other, "PING", "-BUSY *"))
    g_usleep (1000);
}

static void
test_nothing_holds_a_killed_script (Fixture *fixture, const void *data)
{
  static const char *const scripts[] = {
    "while true do end",
    "while true do pcall(function() while true do redis.call('ping') end end) end",
    "local function f() while true do end end while true do xpcall(f, f) end",
    "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
    "table.sort({1, 2}, function() while true do end end)",
    "local function f() return f() end f()",
    "string.rep('a', 99):find(string.rep('a*', 40) .. 'b')",
    "string.rep('a', 99):gsub(string.rep('.-', 40) .. 'b', '')",
    "for _ in string.rep('(', 3e6):gmatch('%b()') do end",
    "string.rep('a', 8e6):find(string.rep('a', 4e6) .. 'b', 1, true)",
    "while true do string.rep('ab', 2e6):upper() end",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (scripts); i++)
    {
      g_autofree char *commands = g_strdup_printf ("EVAL \"%s\" 0\r\nPING", scripts[i]);

      overrun (fixture, commands);
      g_assert_true (answers (fixture->other, "FUNCTION KILL", "-BUSY *"));
      g_assert_true (answers (fixture->other, "SCRIPT KILL", "+OK"));
      g_assert_true (next_line_matches (fixture->runner, "-ERR Script killed by user*"));
      g_assert_true (next_line_matches (fixture->runner, "+PONG"));
      g_assert_true (answers (fixture->other, "SCRIPT KILL", "-NOTBUSY *"));
    }
}

static void
test_transaction_goes_on_after_a_kill (Fixture *fixture, const void *data)
{
  static const char *const replies[] = {
    "+OK", "+QUEUED", "+QUEUED", "+QUEUED", "?3", ":1", "-ERR Script killed*", ":2"
  };

  overrun (fixture, "MULTI\r\nINCR n\r\nEVAL \"while true do end\" 0\r\nINCR n\r\nEXEC");
  g_assert_true (answers (fixture->other, "SCRIPT KILL", "+OK"));
  for (gsize i = 0; i < G_N_ELEMENTS (replies); i++)
    g_assert_true (next_line_matches (fixture->runner, replies[i]));
}

static void
test_caller_may_leave (Fixture *fixture, const void *data)
{
  overrun (fixture, "EVAL \"while true do redis.call('get', ARGV[1]) end\" 0 key");
  g_io_stream_close (G_IO_STREAM (fixture->runner), NULL, NULL);
  g_object_unref (fixture->runner);
  fixture->runner = connect_to (fixture->server);
  g_assert_true (answers (fixture->runner, "SCRIPT KILL", "+OK"));
  while (!answers (fixture->other, "PING", "+PONG"))
    g_usleep (1000);
}

static void
test_time_stands_still (Fixture *fixture, const void *data)
{
  g_assert_true (answers (fixture->runner,
                          "EVAL \"local first = redis.call('time') for i = 1, 1e5 do end "
                          "return table.concat(first) == table.concat(redis.call('time'))\" 0",
                          ":1"));
}

/* The owner can always end its server, as tear_down() then does. */
static void
test_writer_cannot_be_killed (Fixture *fixture, const void *data)
{
  overrun (fixture, "EVAL \"redis.call('set', 'k', 'v') while true do end\" 0");
  g_assert_true (answers (fixture->other, "SCRIPT KILL", "-UNKILLABLE *"));
  g_assert_true (answers (fixture->other, "GET k", "-BUSY *"));
}

/* Stopping must return, whether or not the script had begun by then. */
static void
test_owner_needs_no_threshold (Fixture *fixture, const void *data)
{
  g_autoptr (GError) error = NULL;

  g_assert_true (answers (fixture->runner, "CONFIG SET busy-reply-threshold 0", "+OK"));
  send_line (fixture->runner, "EVAL \"while true do end\" 0");
  g_usleep (G_USEC_PER_SEC / 5);
  g_assert_true (kge_server_stop (fixture->server, &error)
                 || strstr (error->message, "script") != NULL);
}

static void
test_shutdown_acknowledges_nothing (Fixture *fixture, const void *data)
{
  char byte;

  overrun (fixture, "EVAL \"redis.call('set', 'k', 'v') while true do end\" 0\r\nSET lost v");
  send_line (fixture->other, "SHUTDOWN NOSAVE");
  g_assert_cmpint (
      g_socket_receive (g_socket_connection_get_socket (fixture->runner), &byte, 1, NULL, NULL), <=,
      0);
}

static void
test_watch_expires_nothing (Fixture *fixture, const void *data)
{
  overrun (
      fixture,
      "MULTI\r\nSET k v PX 1\r\nEVAL \"while redis.call('exists', 'k') == 1 do end\" 0\r\nEXEC");
  g_assert_true (answers (fixture->other, "WATCH k", "+OK"));
  for (int i = 0; i < 3; i++)
    g_assert_true (answers (fixture->other, "PING", "-BUSY *"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/busy/nothing-holds-a-killed-script", Fixture, NULL, set_up,
              test_nothing_holds_a_killed_script, tear_down);
  g_test_add ("/busy/transaction-goes-on-after-a-kill", Fixture, NULL, set_up,
              test_transaction_goes_on_after_a_kill, tear_down);
  g_test_add ("/busy/caller-may-leave", Fixture, NULL, set_up, test_caller_may_leave, tear_down);
  g_test_add ("/busy/time-stands-still", Fixture, NULL, set_up, test_time_stands_still, tear_down);
  g_test_add ("/busy/writer-cannot-be-killed", Fixture, NULL, set_up, test_writer_cannot_be_killed,
              tear_down);
  g_test_add ("/busy/owner-needs-no-threshold", Fixture, NULL, set_up,
              test_owner_needs_no_threshold, tear_down);
  g_test_add ("/busy/shutdown-acknowledges-nothing", Fixture, NULL, set_up,
              test_shutdown_acknowledges_nothing, tear_down);
  g_test_add ("/busy/watch-expires-nothing", Fixture, NULL, set_up, test_watch_expires_nothing,
              tear_down);
  return g_test_run ();
}
