/* Long strings stay in the buffers that they arrive in, and are sent from where they are stored. */

#include "base/words.h"
#include "server-process.h"

#define LONGEST 6000000

/* Every part of it differs from every other, so that a wrong offset shows. */
static char noise[LONGEST + 256];

static KgeSlice
draw_value (void)
{
  static const int lengths[] = { 10, 95000, 200000, 1000000, 2100000 };
  int length = lengths[g_test_rand_int_range (0, G_N_ELEMENTS (lengths))];

  return KGE_SLICE (noise + g_test_rand_int_range (0, 256),
                    length + (g_test_rand_bit () ? 0 : g_test_rand_int_range (0, 9000)));
}

/* The word VALUE stands for @value. */
static void
send_with (Server *server, const char *command, KgeSlice value)
{
  gsize count;
  g_autofree KgeSlice *words = kge_split_words (kge_slice_of (command), &count);

  for (gsize i = 0; i < count; i++)
    if (kge_slice_is (words[i], "value"))
      words[i] = value;
  server_send_words (server, count, words);
}

static void
assert_same_reply (Server *engine, Server *redis)
{
  g_autoptr (GString) actual = server_receive (engine);
  g_autoptr (GString) expected = server_receive (redis);

  g_assert_cmpmem (actual->str, actual->len, expected->str, expected->len);
}

static void
run_pipeline (Server *engine, Server *redis)
{
  static const char *const commands[] = {
    "SET a VALUE",
    "SET a VALUE",
    "SET b VALUE EX 999",
    "SET a VALUE GET",
    "SET b VALUE NX",
    "SET b VALUE KEEPTTL",
    "SETEX a 999 VALUE",
    "GETSET b VALUE",
    "GET a",
    "GET b",
    "MGET a b a",
    "GETDEL b",
    "GETEX a PERSIST",
    "MSET a VALUE a short",
    "APPEND a VALUE",
    "APPEND b short",
    "SETRANGE a 7 x",
    "SETRANGE b 70000 yz",
    "SETBIT a 800000 1",
    "BITOP NOT a b",
    "DEL a",
    "RENAME a b",
    "COPY b a REPLACE",
    "EXPIRE a 999",
    "FLUSHALL",
    "BITFIELD b INCRBY u8 900000 1",
  };
  int count = g_test_rand_int_range (1, 6);
  gboolean is_transaction = g_test_rand_int_range (0, 8) == 0;

  for (int i = -is_transaction; i < count + is_transaction; i++)
    {
      const char *command = commands[g_test_rand_int_range (0, G_N_ELEMENTS (commands))];
      KgeSlice value = draw_value ();

      command = i < 0 ? "MULTI" : i == count ? "EXEC" : command;
      send_with (engine, command, value);
      send_with (redis, command, value);
    }
  for (int i = 0; i < count + 2 * is_transaction; i++)
    assert_same_reply (engine, redis);
}

static void
assert_same_strings (Server *server, Server *redis)
{
  server_send (server, "MGET a b");
  server_send (redis, "MGET a b");
  assert_same_reply (server, redis);
}

static void
test_follow_redis (void)
{
  g_autoptr (Server) engine = server_start (NULL, "--appendonly yes --repl-diskless-sync-delay 0");
  g_autoptr (Server) redis = server_start ("redis-server", "--maxclients 10");
  g_autoptr (Server) replica =
      server_start (NULL, "--replicaof 127.0.0.1 %u", engine->process->port);

  server_await (replica, "INFO replication", "*master_link_status:up*");
  for (int i = 1; i <= 300; i++)
    {
      run_pipeline (engine, redis);
      if (i % 30 != 0)
        continue;
      assert_answers (engine, "WAIT 1 60000", ":1\r\n");
      assert_same_strings (replica, redis);
    }
  server_restart (engine);
  assert_same_strings (engine, redis);
}

static Server
start_reading (Server *server)
{
  Server reader = { server->process, .input = g_string_new (NULL) };

  server_reconnect (&reader);
  server_send (&reader, "GET a");
  g_socket_condition_wait (reader.socket, G_IO_IN, NULL, NULL);
  return reader;
}

static void
hang_up (Server *reader)
{
  g_object_unref (reader->socket);
  g_string_free (reader->input, TRUE);
}

/* The string is more than the sockets hold. */
static void
test_slow_reader_gets_old_value (const void *change)
{
  g_autoptr (Server) server = server_start (NULL, "--maxclients 10");
  gint64 empty = server_stat (server, "used_memory");
  g_autoptr (GString) reply = NULL;
  Server patient;
  Server impatient;

  send_with (server, "MSET a VALUE b VALUE", KGE_SLICE (noise, LONGEST));
  g_string_free (server_receive (server), TRUE);
  patient = start_reading (server);
  impatient = start_reading (server);
  send_with (server, change, KGE_SLICE (noise + 1, LONGEST));
  g_string_free (server_receive (server), TRUE);
  assert_answers (server, "FLUSHALL SYNC", "+OK\r\n");
  g_assert_cmpint (server_stat (server, "used_memory"), <, empty + 100000);
  hang_up (&impatient);

  reply = server_receive (&patient);
  g_assert_cmpmem (reply->str + strlen ("$6000000\r\n"), reply->len - strlen ("$6000000\r\n\r\n"),
                   noise, LONGEST);
  hang_up (&patient);
  g_assert_cmpint (server_stat (server, "used_memory"), <, empty + 100000);
}

static void
test_memory_is_counted (void)
{
  g_autoptr (Server) server = server_start (NULL, "--maxclients 10");
  gint64 total = server_stat (server, "used_memory");

  for (int i = 0; i < 40; i++)
    {
      g_autofree char *command = g_strdup_printf ("SET key:%d VALUE", i);
      KgeSlice value = draw_value ();

      send_with (server, command, value);
      g_string_free (server_receive (server), TRUE);
      total += (gint64) value.length;
    }
  g_assert_cmpint (server_stat (server, "used_memory"), >, total);
  g_assert_cmpint (server_stat (server, "used_memory"), <, total + total / 7);
}

int
main (int argc, char **argv)
{
  static const char *const changes[] = {
    "SET a VALUE",
    "MSET a VALUE",
    "SETRANGE a 0 VALUE",
    "APPEND a VALUE",
    "BITOP NOT a b",
    "RENAME b a",
    "DEL a",
    "BITFIELD a INCRBY u8 47000000 1",
  };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < sizeof noise; i++)
    noise[i] = (char) g_rand_int (random);
  g_test_add_func ("/long-strings/follow-redis", test_follow_redis);
  g_test_add_func ("/long-strings/memory-is-counted", test_memory_is_counted);
  for (gsize i = 0; i < G_N_ELEMENTS (changes); i++)
    {
      g_autofree char *path = g_strconcat ("/long-strings/slow-reader/", changes[i], NULL);

      g_test_add_data_func (g_strdelimit (path, " ", '-'), changes[i],
                            test_slow_reader_gets_old_value);
    }
  return g_test_run ();
}
