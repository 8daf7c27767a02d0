/* The server in a process that the system gives little memory and few descriptors. Each demand is
 * refused, and the server goes on. */

#include "server-process.h"
#include "small-container.h"

#include <signal.h>

#define PART_BYTES 6000000
#define LARGE_VALUE "SETRANGE large 4000000 x"

static Server *
start_program (const char **program)
{
  Server *server = g_new (Server, 1);

  *server = (Server){
    test_redis_try_start (program, (const char *[]){ "--memory-ceiling-percent", "50", NULL }),
    TRUE,
    .input = g_string_new (NULL),
  };
  g_assert_nonnull (server->process);
  server_reconnect (server);
  return server;
}

static Server *
start_with_cap (const char *cap)
{
  return start_program ((const char *[]){ "prlimit", cap, "--nofile=100", ENGINE_PATH, NULL });
}

static Server *
start_capped (void)
{
  return start_with_cap ("--as=400000000");
}

static void
assert_recovers (Server *server)
{
  server_reconnect (server);
  assert_answers (server, "FLUSHALL", "+OK\r\n");
  server_await (server, LARGE_VALUE, ":*");
}

static void
test_one_command (void)
{
  static const char *const cases[][2] = {
    { "SETRANGE k 500000000 x", "-OOM *" },
    { "SETBIT k 4294967295 1", "-OOM *" },
    { "BITFIELD k SET u8 4000000000 1", "-OOM *" },
    { "CONFIG SET key-history 7000000", "-ERR *no memory*" },
    { "LCS large large", "-ERR Insufficient memory*" },
    { "SORT numbers BY nosort GET lar*ge STORE k", "-OOM *" },
    { "SORT numbers BY nosort GET lar*ge", "closed" },
    { "SRANDMEMBER set -9000000000000", "closed" },
    { "SRANDMEMBER set -300000000", "closed" },
    { "EVAL \"return #string.rep('x', 9e8)\" 0", "-ERR not enough memory*" },
    { "EVAL \"local t = {} for i = 1, 1e9 do t[i] = string.rep('x', 9000) .. i end\" 0",
      "-ERR not enough memory*" },
    { "EVAL \"for i = 1, 1e9 do redis.call('copy', 'large', i) end\" 0", "-OOM *" },
    { "EVAL \"for i = 1, 1e9 do redis.call('sunionstore', i, 'set') end\" 0", "-OOM *" },
    { "EVAL \"for i = 1, 1e9 do redis.call('rpush', 'k', string.rep('x', 9000)) end\" 0",
      "-OOM *" },
    { "EVAL \"for i = 1, 1e9 do redis.call('setrange', i, 50000, 'x') end\" 0", "-OOM *" },
  };
  g_autoptr (Server) server = start_capped ();

  assert_answers (server, "CONFIG SET busy-reply-threshold 0", "+OK\r\n");
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_test_message ("%s", cases[i][0]);
      assert_answers (server, LARGE_VALUE, ":*");
      assert_answers (server,
                      "EVAL \"for i = 1, 1000 do redis.call('rpush', 'numbers', '') "
                      "redis.call('sadd', 'set', string.rep('m', 4000) .. i) end\" 0",
                      "$-1\r\n");
      assert_answers (server, cases[i][0], cases[i][1]);
      assert_recovers (server);
    }
}

/* Sends @command with ever new long words until it is refused, and returns the refusal. */
static char *
repeat_until_refused (Server *server, const char *command)
{
  g_autofree char *filler = g_strnfill (200000, 'x');

  for (guint i = 0;; i++)
    {
      g_autofree char *word = g_strdup_printf ("%u%s", i, filler);
      g_autoptr (GString) reply = NULL;

      server_send_words (
          server, 3,
          (KgeSlice[]){ kge_slice_of (command), kge_slice_of (word), KGE_LITERAL ("v") });
      reply = server_receive (server);
      g_assert_nonnull (reply);
      if (reply->str[0] == '-')
        return g_strdup (reply->str);
    }
}

static void
test_data_stops_at_the_ceiling (void)
{
  g_autoptr (Server) server = start_capped ();
  g_autofree char *refusal = NULL;

  assert_answers (server, LARGE_VALUE, ":*");
  refusal = repeat_until_refused (server, "SET");
  g_assert_nonnull (strstr (refusal, "memory-ceiling-percent"));
  g_assert_cmpint (server_stat (server, "used_memory"), <, 210000000);
  assert_answers (server, "GET large", "$4000001\r\n*");
  assert_recovers (server);
}

static void
test_threads_leave_room_for_data (void)
{
  g_autoptr (Server) server = start_with_cap ("--as=256000000");

  assert_answers (server, "CONFIG SET appendonly yes", "+OK\r\n");
  assert_answers (server, "SAVE", "+OK\r\n");
  server_await (server, "INFO persistence", "*aof_rewrite_in_progress:0*");
  assert_answers (server, "SET k v", "+OK\r\n");
  assert_answers (server, "WAITAOF 1 0 0", "*:1*");
  g_free (repeat_until_refused (server, "SET"));
  g_assert_cmpint (server_stat (server, "used_memory"), >, 90000000);
}

static void
test_other_growth_stops_at_the_brink (gconstpointer command)
{
  g_autoptr (Server) server = start_capped ();
  g_autofree char *refusal = NULL;

  if (g_str_equal (command, "SET"))
    assert_answers (server, "MULTI", "+OK\r\n");
  refusal = repeat_until_refused (server, command);
  g_assert_true (g_str_has_prefix (refusal, "-OOM "));
  assert_recovers (server);
}

static void
test_restore_names_the_cause (void)
{
  g_autoptr (Server) server = start_capped ();
  g_autoptr (Server) source = server_start (NULL, "--rdbcompression yes");
  g_autoptr (GString) reply = NULL;
  const char *payload;

  assert_answers (source,
                  "EVAL \"local item = string.rep('x', 2e5) "
                  "for i = 1, 1750 do redis.call('rpush', 'large', item) end\" 0",
                  "$-1\r\n");
  server_send (source, "DUMP large");
  reply = server_receive (source);
  payload = strchr (reply->str, '\n') + 1;
  server_send_words (server, 4,
                     (KgeSlice[]){ KGE_LITERAL ("RESTORE"), KGE_LITERAL ("k"), KGE_LITERAL ("0"),
                                   KGE_SLICE (payload, reply->str + reply->len - 2 - payload) });
  g_string_free (reply, TRUE);
  reply = server_receive (server);
  g_assert_nonnull (reply);
  assert_like (reply->str, "-OOM *");
}

/* Another spelling of the @host makes a replica dial again at once. */
static void
follow (Server *replica, const char *host, Server *primary)
{
  g_free (server_ask (replica, "REPLICAOF %s %u", host, primary->process->port));
}

static Server *
start_primary_of (Server *replica)
{
  Server *primary = server_start (NULL, "--repl-backlog-size 100mb");

  follow (replica, "127.0.0.1", primary);
  server_await (replica, "INFO replication", "*master_link_status:up*");
  return primary;
}

static void
test_replica_stops_at_the_ceiling (void)
{
  g_autoptr (Server) replica = start_capped ();
  g_autoptr (Server) primary = start_primary_of (replica);

  assert_answers (replica, "CONFIG SET memory-ceiling-percent 5", "+OK\r\n");
  for (guint i = 0; i < 40; i++)
    g_free (server_ask (primary, "EVAL \"redis.call('incr', 'count') "
                                 "redis.call('rpush', 'list', string.rep('x', 1e6))\" 0"));
  server_await (replica, "INFO replication", "*master_link_status:down*");
  g_assert_cmpint (server_stat (replica, "used_memory"), <, 25000000);

  assert_answers (replica, "CONFIG SET memory-ceiling-percent 50", "+OK\r\n");
  follow (replica, "localhost", primary);
  server_await (replica, "LLEN list", ":40\r\n");
  assert_answers (replica, "GET count", "$2\r\n40\r\n");
  g_assert_cmpint (server_stat (primary, "sync_full"), ==, 1);
}

static void
test_replica_skips_no_write (void)
{
  g_autoptr (Server) replica = start_capped ();
  g_autoptr (Server) primary = start_primary_of (replica);

  assert_answers (primary, "SETRANGE large 350000000 x", ":*");
  assert_answers (primary, "INCR count", ":*");
  server_await (replica, "INFO replication", "*master_link_status:down*");
  assert_answers (replica, "DBSIZE", ":0\r\n");
}

static void
test_replica_repeats_no_write (void)
{
  g_autoptr (Server) replica = start_capped ();
  g_autoptr (Server) primary = start_primary_of (replica);

  assert_answers (primary,
                  "EVAL \"redis.call('incr', 'count') redis.call('setrange', 'large', 35e7, 'x') "
                  "return redis.call('del', 'large')\" 0",
                  ":1\r\n");
  server_await (replica, "INFO replication", "*master_link_status:down*");
  follow (replica, "localhost", primary);
  server_await (replica, "INFO replication", "*master_link_status:up*");
  g_assert_cmpint (server_stat (primary, "sync_full"), ==, 2);
  assert_answers (replica, "GET count", "$1\r\n1\r\n");
}

static Server *
connect_again (Server *server)
{
  Server *other = g_new (Server, 1);

  *other = (Server){ server->process, TRUE, .input = g_string_new (NULL) };
  server_reconnect (other);
  return other;
}

static void
disconnect (void *data)
{
  g_autofree Server *other = data;

  g_object_unref (other->socket);
  g_string_free (other->input, TRUE);
}

static void
test_stalled_readers_are_closed (void)
{
  g_autoptr (Server) server = start_capped ();
  g_autoptr (GPtrArray) readers = g_ptr_array_new_with_free_func (disconnect);

  /* A longer one would be sent from where it is stored, and take no memory. */
  assert_answers (server, "SETRANGE k 2000000 x", ":*");
  for (guint i = 0; i < 30; i++)
    {
      g_ptr_array_add (readers, connect_again (server));
      server_send (readers->pdata[i], "MGET k k k k k k k k k k k k k k k k");
    }
  server_await (server, "INFO stats", "*client_output_buffer_limit_disconnections:2?\r\n*");
  g_ptr_array_set_size (readers, 0);
  assert_recovers (server);
}

/* The server may have closed the connection. */
static void
send_raw (Server *client, KgeSlice bytes)
{
  for (gssize sent; bytes.length > 0; bytes = KGE_SLICE (bytes.data + sent, bytes.length - sent))
    if ((sent = g_socket_send (client->socket, bytes.data, bytes.length, NULL, NULL)) < 0)
      return;
}

/* Returns a client that has sent the first of an argument of @length bytes. */
static Server *
begin_upload (Server *server, gsize length)
{
  g_autofree char *start =
      g_strdup_printf ("*2\r\n$6\r\nEXISTS\r\n$%" G_GSIZE_FORMAT "\r\n", length);
  Server *client = connect_again (server);

  assert_answers (client, "PING", "+PONG\r\n");
  send_raw (client, kge_slice_of (start));
  assert_answers (server, "PING", "+PONG\r\n");
  send_raw (client, KGE_LITERAL ("x"));
  assert_answers (server, "PING", "+PONG\r\n");
  return client;
}

static gint64
peak_resident_bytes (Server *server)
{
  g_autofree char *path =
      g_strdup_printf ("/proc/%d/status", (int) server_stat (server, "process_id"));
  g_autofree char *status = NULL;

  g_assert_true (g_file_get_contents (path, &status, NULL, NULL));
  return g_ascii_strtoll (strstr (status, "VmHWM:") + strlen ("VmHWM:"), NULL, 10) * 1024;
}

static void
test_uploads_stay_in_the_container (void)
{
  const char *preload = "LD_PRELOAD=" CONTAINER_PATH;
  g_autoptr (Server) server = start_program (
      (const char *[]){ "env", "-u", "MALLOC_PERTURB_", preload, ENGINE_PATH, NULL });
  g_autoptr (GPtrArray) clients = g_ptr_array_new_with_free_func (disconnect);
  g_autofree char *part = g_strnfill (PART_BYTES, 'x');
  pid_t pid = server_stat (server, "process_id");

  for (guint i = 0; i < 60; i++)
    g_ptr_array_add (clients, begin_upload (server, 50000000));

  /* What piles up while the server is stopped is read in long pieces. */
  for (guint round = 0; round < 7; round++)
    {
      kill (pid, SIGSTOP);
      for (guint i = 0; i < clients->len; i++)
        g_socket_send_with_blocking (((Server *) clients->pdata[i])->socket, part, PART_BYTES,
                                     FALSE, NULL, NULL);
      kill (pid, SIGCONT);
      for (guint i = 0; i < 10; i++)
        assert_answers (server, "PING", "+PONG\r\n");
    }
  g_assert_cmpint (server_stat (server, "client_query_buffer_limit_disconnections"), >, 0);
  g_assert_cmpint (peak_resident_bytes (server), <, CONTAINER_BYTES);
}

static void
test_stalled_uploads_leave_room (void)
{
  g_autoptr (Server) server = start_capped ();
  g_autoptr (GPtrArray) clients = g_ptr_array_new_with_free_func (disconnect);

  for (guint i = 0; i < 30; i++)
    g_ptr_array_add (clients, begin_upload (server, 30000000));
  assert_answers (server, "SETRANGE large 50000000 x", ":*");
  g_assert_cmpint (server_stat (server, "client_query_buffer_limit_disconnections"), ==, 0);
}

/* Meson has glibc overwrite each block that is freed, which makes its released pages resident. */
static Server *
start_unperturbed (void)
{
  return start_program ((const char *[]){ "env", "-u", "MALLOC_PERTURB_", ENGINE_PATH, NULL });
}

static void
assert_resident_falls_below (Server *server, gint64 bytes)
{
  for (guint i = 0; i < 300 && server_stat (server, "used_memory_rss") >= bytes; i++)
    g_usleep (100 * G_TIME_SPAN_MILLISECOND);
  g_assert_cmpint (server_stat (server, "used_memory_rss"), <, bytes);
}

static void
test_uploads_give_memory_back (void)
{
  g_autoptr (Server) server = start_unperturbed ();
  g_autoptr (GPtrArray) clients = g_ptr_array_new_with_free_func (disconnect);
  g_autofree char *value = g_strnfill (3000000, 'x');

  /* The keys between the clients' buffers stay. The clients' own values go to no key. */
  for (guint i = 0; i < 50; i++)
    {
      g_ptr_array_add (clients, begin_upload (server, 3000001));
      send_raw (clients->pdata[i], kge_slice_of (value));
      g_free (server_ask (server, "SET %u %.*s", i, 100000 + 1000 * i, value));
    }
  for (guint i = 0; i < clients->len; i++)
    {
      send_raw (clients->pdata[i], KGE_LITERAL ("\r\n"));
      g_string_free (server_receive (clients->pdata[i]), TRUE);
    }
  assert_resident_falls_below (server, 50000000);
  g_assert_cmpint (server_stat (server, "used_memory"), >, 5000000);
}

static void
test_deleted_uploads_give_memory_back (void)
{
  g_autoptr (Server) server = start_unperturbed ();
  g_autofree char *value = g_strnfill (8000000, 'x');

  for (int i = 0; i < 40; i++)
    {
      KgeSlice words[] = { KGE_LITERAL ("SET"), KGE_INTEGER_TEXT (i % 7),
                           KGE_SLICE (value, 8000000 - i % 4 * 1500000) };

      server_send_words (server, G_N_ELEMENTS (words), words);
      g_string_free (server_receive (server), TRUE);
    }
  assert_answers (server, "FLUSHALL", "+OK\r\n");
  assert_resident_falls_below (server, 20000000);
}

static void
test_monitor_is_closed (void)
{
  g_autoptr (Server) server = start_capped ();
  Server *monitor = connect_again (server);

  assert_answers (monitor, "MONITOR", "+OK\r\n");
  assert_answers (server, "EVAL \"return redis.call('exists', string.rep('\\1', 4e7))\" 0",
                  ":0\r\n");
  for (GString *line; (line = server_receive (monitor)) != NULL; g_string_free (line, TRUE))
    g_assert_cmpuint (line->len, <, 1000);
  disconnect (monitor);
  assert_recovers (server);
}

static void
test_clients_leave_descriptors (void)
{
  g_autoptr (Server) server = start_capped ();
  g_autoptr (GPtrArray) others = g_ptr_array_new_with_free_func (disconnect);
  g_autoptr (GString) refusal = NULL;

  assert_answers (server, "SET k v", "+OK\r\n");
  for (guint i = 0; i < 110; i++)
    g_ptr_array_add (others, connect_again (server));
  refusal = server_receive (others->pdata[others->len - 1]);
  g_assert_cmpstr (refusal->str, ==, "-ERR max number of clients reached\r\n");
  assert_answers (server, "SAVE", "+OK\r\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/caps/one-command", test_one_command);
  g_test_add_func ("/caps/data", test_data_stops_at_the_ceiling);
  g_test_add_func ("/caps/threads", test_threads_leave_room_for_data);
  g_test_add_data_func ("/caps/watches", "WATCH", test_other_growth_stops_at_the_brink);
  g_test_add_data_func ("/caps/transaction", "SET", test_other_growth_stops_at_the_brink);
  g_test_add_func ("/caps/replica/ceiling", test_replica_stops_at_the_ceiling);
  g_test_add_func ("/caps/replica/skips-no-write", test_replica_skips_no_write);
  g_test_add_func ("/caps/replica/repeats-no-write", test_replica_repeats_no_write);
  g_test_add_func ("/caps/restore", test_restore_names_the_cause);
  g_test_add_func ("/caps/stalled-readers", test_stalled_readers_are_closed);
  g_test_add_func ("/caps/uploads/container", test_uploads_stay_in_the_container);
  g_test_add_func ("/caps/uploads/stalled", test_stalled_uploads_leave_room);
  g_test_add_func ("/caps/uploads/memory-goes-back", test_uploads_give_memory_back);
  g_test_add_func ("/caps/uploads/deleted", test_deleted_uploads_give_memory_back);
  g_test_add_func ("/caps/descriptors", test_clients_leave_descriptors);
  g_test_add_func ("/caps/monitor", test_monitor_is_closed);
  return g_test_run ();
}
