/* Kills the real server while it writes, saves and rewrites. `-m thorough` does so 200 times. */

#include "server-process.h"

#define WRITERS 3
#define PIPELINE 8

typedef struct
{
  Server connection;
  guint number;
  guint64 sent;
  guint64 acknowledged;
} Writer;

static const char *const policies[] = { "always", "everysec", "no" };

/* Each unit moves both of a writer's counters on. Returns how many replies it has. */
static guint
send_unit (Writer *writer)
{
  guint kind = ++writer->sent % 3;
  g_autofree char *text = NULL;
  g_auto (GStrv) commands = NULL;

  if (kind == 0)
    text = g_strdup_printf ("MSET a%1$u %2$u b%1$u %2$u", writer->number, (guint) writer->sent);
  else if (kind == 1)
    text = g_strdup_printf ("MULTI;INCR a%1$u;SETRANGE filler%2$u 200 x;INCR b%1$u;EXEC",
                            writer->number, (guint) writer->sent % 5000);
  else
    text = g_strdup_printf ("EVAL \"redis.call('INCR', KEYS[1]) redis.call('SET', 'wide', "
                            "string.rep('x', 9000)) redis.call('INCR', KEYS[2])\" 2 a%1$u b%1$u",
                            writer->number);
  commands = g_strsplit (text, ";", -1);
  for (char **command = commands; *command != NULL; command++)
    server_send (&writer->connection, *command);
  return g_strv_length (commands);
}

static gboolean
receive_unit (Writer *writer, guint replies)
{
  while (replies-- > 0)
    {
      g_autoptr (GString) reply = server_receive (&writer->connection);

      if (reply == NULL)
        return FALSE;
      g_assert_cmpint (reply->str[0], !=, '-');
    }
  writer->acknowledged++;
  return TRUE;
}

static void *
write_until_killed (void *data)
{
  Writer *writer = data;
  guint replies[PIPELINE];

  for (;;)
    {
      for (guint i = 0; i < PIPELINE; i++)
        replies[i] = send_unit (writer);
      for (guint i = 0; i < PIPELINE; i++)
        if (!receive_unit (writer, replies[i]))
          return NULL;
    }
}

static void
check_writer (Server *server, Writer *writer)
{
  g_autofree char *a = server_ask (server, "INCRBY a%u 0", writer->number);
  g_autofree char *b = server_ask (server, "INCRBY b%u 0", writer->number);
  guint64 kept = g_ascii_strtoull (a + 1, NULL, 10);

  g_assert_cmpstr (a, ==, b);
  g_assert_cmpuint (kept, >=, writer->acknowledged);
  g_assert_cmpuint (kept, <=, writer->sent);
  writer->sent = writer->acknowledged = kept;
}

static void
run_and_kill (Server *server, Writer *writers)
{
  GThread *threads[WRITERS];
  g_autofree char *setting =
      g_strconcat ("CONFIG SET appendfsync ", policies[g_test_rand_int_range (0, 3)], NULL);

  assert_answers (server, setting, "+OK\r\n");
  for (guint i = 0; i < WRITERS; i++)
    {
      server_reconnect (&writers[i].connection);
      threads[i] = g_thread_new ("writer", write_until_killed, &writers[i]);
    }
  for (guint pauses = g_test_rand_int_range (1, 6); pauses > 0; pauses--)
    {
      g_free (server_ask (server, g_test_rand_bit () ? "BGREWRITEAOF" : "BGSAVE"));
      g_usleep (g_test_rand_int_range (0, 30000));
    }
  test_redis_kill (server->process);
  for (guint i = 0; i < WRITERS; i++)
    g_thread_join (threads[i]);
}

static void
test_kills (void)
{
  g_autoptr (Server) server =
      server_start (NULL, "--appendonly yes --auto-aof-rewrite-min-size 1mb");
  Writer writers[WRITERS];

  for (guint i = 0; i < WRITERS; i++)
    writers[i] = (Writer){ { server->process, .input = g_string_new (NULL) }, i };
  for (guint round = 0; round < (g_test_thorough () ? 200 : 12) || writers[0].sent == 0; round++)
    {
      run_and_kill (server, writers);
      server_restart (server);
      for (guint i = 0; i < WRITERS; i++)
        check_writer (server, &writers[i]);
    }
  for (guint i = 0; i < WRITERS; i++)
    {
      g_test_message ("Writer %u has %u units", i, (guint) writers[i].sent);
      g_object_unref (writers[i].connection.socket);
      g_string_free (writers[i].connection.input, TRUE);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/kill/under-writes", test_kills);
  return g_test_run ();
}
