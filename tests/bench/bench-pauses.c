/* What a server's large jobs cost a client that keeps writing: memory, and the wait for a reply.
 *
 *   bench-pauses [--keys N] [--only REGEX] SERVER...
 *
 * The row `nothing` shows the machine's own noise. Snapshots are of N keys, and growth is to 2N.
 * `to arrival` is the longest time from a request until its reply lay in the socket. It leaves out
 * the client's own wait for a core. */

#include "load.h"
#include "protocol/resp.h"

#include <stdio.h>
#include <sys/socket.h>

#define FILL_BATCH 500
#define WRITE_BATCH 16
#define FEW_KEYS 1000
#define VALUE "0123456789abcdef0123456789abcdef"

/* Each command is `before`, a number, and `after`; its reply is `reply_size` bytes long. */
typedef struct
{
  const char *before;
  const char *after;
  gsize reply_size;
} Pattern;

typedef struct
{
  Server *server;
  const char *name;
  int written_keys; /* The writer picks among this many. */
  gboolean sends_long_pipelines;
  Server connection;
  GThread *thread;
  int is_done;
  GArray *waits; /* Milliseconds, for each of its batches. */
  double longest_to_arrival;
  gint64 started_at;
  double memory_before;
  double memory_peak;
} Run;

static const Pattern set_key = { "SET key:", " " VALUE, 5 };
static int key_count = 5000000;
static char *only;

/* Reads @size bytes. Returns the real time at which the last arrived, if the socket stamps them. */
static gint64
receive_replies (Server *server, gsize size)
{
  char replies[FILL_BATCH * 5];
  struct timeval arrival = { 0 };

  while (size > 0)
    {
      _Alignas(struct cmsghdr) char control[CMSG_SPACE (sizeof arrival)];
      struct msghdr message = { .msg_iov = &(struct iovec){ replies, size },
                                .msg_iovlen = 1,
                                .msg_control = control,
                                .msg_controllen = sizeof control };
      gssize moved;

      g_socket_condition_wait (server->socket, G_IO_IN, NULL, NULL);
      moved = recvmsg (g_socket_get_fd (server->socket), &message, 0);
      if (moved <= 0 || memchr (replies, '-', moved) != NULL)
        g_error ("The server has refused a write");
      if (CMSG_FIRSTHDR (&message) != NULL)
        memcpy (&arrival, CMSG_DATA (CMSG_FIRSTHDR (&message)), sizeof arrival);
      size -= moved;
    }
  return arrival.tv_sec * G_USEC_PER_SEC + arrival.tv_usec;
}

/* With @range above 0, the numbers are drawn from below it. Returns the milliseconds to arrival. */
static double
send_batch (Server *server, const Pattern *pattern, int first, int count, int range)
{
  g_autoptr (GString) request = g_string_new (NULL);
  gint64 sent_at;
  gssize moved;

  for (int i = 0; i < count; i++)
    {
      KgeSlice number = KGE_INTEGER_TEXT (range > 0 ? g_random_int_range (0, range) : first + i);

      g_string_append (request, pattern->before);
      g_string_append_len (request, number.data, number.length);
      g_string_append (g_string_append (request, pattern->after), "\r\n");
    }
  sent_at = g_get_real_time ();
  for (gsize done = 0; done < request->len; done += moved)
    if ((moved =
             g_socket_send (server->socket, request->str + done, request->len - done, NULL, NULL))
        <= 0)
      g_error ("The server has gone");
  return (double) (receive_replies (server, count * pattern->reply_size) - sent_at) / 1000;
}

static void
fill (Server *server, const Pattern *pattern, int first, int end)
{
  for (; first < end; first += FILL_BATCH)
    send_batch (server, pattern, first, MIN (FILL_BATCH, end - first), 0);
}

static int
batch_size (const Run *run)
{
  return run->sends_long_pipelines ? FILL_BATCH : WRITE_BATCH;
}

static void *
keep_writing (void *data)
{
  Run *run = data;

  while (!g_atomic_int_get (&run->is_done))
    {
      gint64 start = g_get_monotonic_time ();
      double to_arrival =
          send_batch (&run->connection, &set_key, 0, batch_size (run), run->written_keys);
      double wait = milliseconds_since (start);

      g_array_append_val (run->waits, wait);
      run->longest_to_arrival = MAX (run->longest_to_arrival, to_arrival);
    }
  return NULL;
}

static void
begin (Run *run, int written_keys)
{
  run->written_keys = written_keys;
  run->connection = (Server){ run->server->process, .input = g_string_new (NULL) };
  run->is_done = FALSE;
  run->longest_to_arrival = 0;
  run->waits = g_array_new (FALSE, FALSE, sizeof (double));
  run->memory_before = run->memory_peak = process_memory (run->server);
  run->started_at = g_get_monotonic_time ();
  server_reconnect (&run->connection);
  g_socket_set_option (run->connection.socket, SOL_SOCKET, SO_TIMESTAMP, TRUE, NULL);
  run->thread = g_thread_new ("writer", keep_writing, run);
}

static void
watch_for (Run *run, int milliseconds)
{
  for (; milliseconds > 0; milliseconds -= 20)
    {
      double memory;

      g_usleep (20 * G_TIME_SPAN_MILLISECOND);
      memory = process_memory (run->server);
      run->memory_peak = MAX (run->memory_peak, memory);
    }
}

static void
watch_until_at_most (Run *run, const char *field, gint64 most)
{
  do
    watch_for (run, 20);
  while (server_stat (run->server, field) > most);
}

static void
end (Run *run, const char *work)
{
  double seconds = milliseconds_since (run->started_at) / 1000;
  double memory = process_memory (run->server);
  double *waits;
  double median;
  gsize count;

  g_atomic_int_set (&run->is_done, TRUE);
  g_thread_join (run->thread);
  waits = (double *) run->waits->data;
  count = run->waits->len;
  median = median_of (waits, count);
  printf ("%-16s %-9s %7.2f %9.0f %7.0f %7.0f %7.1f %9.2f %9.2f %10.2f %10.2f\n", run->name, work,
          seconds, (double) count * batch_size (run) / seconds, run->memory_before, memory,
          (MAX (run->memory_peak, memory) / run->memory_before - 1) * 100, median,
          waits[(gsize) ((double) count * 0.999)], waits[count - 1], run->longest_to_arrival);
  fflush (stdout);
  g_array_unref (run->waits);
  g_object_unref (run->connection.socket);
  g_string_free (run->connection.input, TRUE);
}

static void
measure_snapshots (Run *run)
{
  fill (run->server, &set_key, 0, key_count);
  begin (run, key_count);
  watch_for (run, 2000);
  end (run, "nothing");

  begin (run, key_count);
  assert_answers (run->server, "BGSAVE", "+*");
  watch_until_at_most (run, "rdb_bgsave_in_progress", 0);
  end (run, "snapshot");

  begin (run, key_count);
  assert_answers (run->server, "CONFIG SET auto-aof-rewrite-percentage 0 appendonly yes",
                  "+OK\r\n");
  watch_until_at_most (run, "aof_rewrite_in_progress", 0);
  assert_answers (run->server, "BGREWRITEAOF", "+*");
  watch_until_at_most (run, "aof_rewrite_in_progress", 0);
  end (run, "rewrites");
}

static void
measure_growth (Run *run)
{
  gint64 limit;

  begin (run, FEW_KEYS);
  fill (run->server, &set_key, 0, 2 * key_count);
  end (run, "growth");

  limit = server_stat (run->server, "used_memory") * 9 / 10;
  begin (run, FEW_KEYS);
  g_free (server_ask (
      run->server, "CONFIG SET maxmemory-policy allkeys-lru maxmemory %" G_GINT64_FORMAT, limit));
  watch_until_at_most (run, "used_memory", limit + limit / 100);
  end (run, "eviction");

  begin (run, FEW_KEYS);
  assert_answers (run->server, "FLUSHALL ASYNC", "+OK\r\n");
  watch_until_at_most (run, "used_memory", limit / 20);
  watch_for (run, 2000);
  end (run, "flush");
}

static void
measure_expiry (Run *run)
{
  gint64 start = g_get_real_time ();
  g_autofree char *option = NULL;
  gint64 deadline;

  /* The second round, which gives all keys one deadline, takes about as long as the first. */
  fill (run->server, &set_key, 0, key_count / 2);
  deadline = g_get_real_time () + (g_get_real_time () - start) * 2;
  option = g_strdup_printf (" " VALUE " PXAT %" G_GINT64_FORMAT, deadline / 1000);
  fill (run->server, &(Pattern){ "SET key:", option, 5 }, 0, key_count / 2);
  g_usleep (MAX (deadline - g_get_real_time () - 20000, 0));

  begin (run, FEW_KEYS);
  do
    watch_for (run, 20);
  while (server_stat (run->server, "expired_keys") < (gint64) key_count / 2 * 99 / 100
         && milliseconds_since (run->started_at) < 60000);
  watch_for (run, 2000);
  end (run, "expiry");
}

static void
measure_huge_key (Run *run)
{
  fill (run->server, &(Pattern){ "SADD huge member:", "", 4 }, 0, key_count);
  begin (run, FEW_KEYS);
  assert_answers (run->server, "DEL huge", ":1\r\n");
  watch_for (run, 3000);
  end (run, "huge-del");

  assert_answers (run->server, "SETRANGE huge 500000000 x", ":500000001\r\n");
  begin (run, FEW_KEYS);
  assert_answers (run->server, "DEL huge", ":1\r\n");
  watch_for (run, 2000);
  end (run, "long-del");

  assert_answers (run->server, "FLUSHALL", "+OK\r\n");
  fill (run->server, &(Pattern){ "SADD huge member:", "", 4 }, 0, key_count);
  begin (run, FEW_KEYS);
  assert_answers (run->server, "CONFIG SET maxmemory-policy allkeys-random maxmemory 5mb",
                  "+OK\r\n");
  watch_for (run, 3000);
  end (run, "huge-lost");
}

/* An application writes its values into the text of each script. */
static void
measure_new_scripts (Run *run)
{
  const Pattern script = { "EVAL \"return redis.call('SET', 'key', ", ")\" 0", 5 };

  begin (run, FEW_KEYS);
  for (int i = 0; i < key_count / 50; i += WRITE_BATCH)
    send_batch (run->server, &script, i, WRITE_BATCH, 0);
  end (run, "new-lua");
}

/* Another client asks about a hash as a million of its fields fall due. */
static void
measure_field_expiry (Run *run)
{
  gint64 start = g_get_real_time ();
  g_autofree char *before = NULL;
  gint64 deadline;

  fill (run->server, &(Pattern){ "HSET huge field:", " 1", 4 }, 0, key_count / 5 + 1);
  deadline = g_get_real_time () + (g_get_real_time () - start) * 4;
  before =
      g_strdup_printf ("HSETEX huge PXAT %" G_GINT64_FORMAT " FIELDS 1 field:", deadline / 1000);
  fill (run->server, &(Pattern){ before, " 1", 4 }, 0, key_count / 5);
  g_usleep (MAX (deadline - g_get_real_time () - 20000, 0));

  begin (run, FEW_KEYS);
  server_await (run->server, "HLEN huge", ":1\r\n");
  watch_until_at_most (run, "used_memory", 1 << 20);
  watch_for (run, 1000);
  end (run, "fields");
}

static void
measure_long_strings (Run *run)
{
  g_autofree char *value = g_strdup_printf (" %020000d", 0);
  g_autofree char *longer = g_strnfill (3000000, 'x');

  fill (run->server, &(Pattern){ "SET long:", value, 5 }, 0, key_count / 500);
  begin (run, FEW_KEYS);
  fill (run->server, &(Pattern){ "DEL long:", "", 4 }, 0, key_count / 500);
  watch_for (run, 2000);
  end (run, "20-KB-del");

  for (int i = 0; i < 100; i++)
    {
      KgeSlice words[] = { KGE_LITERAL ("SET"), KGE_INTEGER_TEXT (i), kge_slice_of (longer) };

      server_send_words (run->server, G_N_ELEMENTS (words), words);
      g_string_free (server_receive (run->server), TRUE);
    }
  begin (run, FEW_KEYS);
  fill (run->server, &(Pattern){ "DEL ", "", 4 }, 0, 100);
  watch_for (run, 2000);
  end (run, "3-MB-del");
}

static void
expect_replies (Server *server, int count, const char *expected)
{
  for (int i = 0; i < count; i++)
    {
      g_autoptr (GString) reply = server_receive (server);

      g_assert_cmpstr (reply->str, ==, expected);
    }
}

static void
fill_cache (Run *run, int count)
{
  fill (run->server, &(Pattern){ "SET key:", " 1", 5 }, 0, count);
  g_free (server_ask (run->server,
                      "CONFIG SET maxmemory-policy allkeys-lru maxmemory %" G_GINT64_FORMAT,
                      server_stat (run->server, "used_memory")));
}

/* Each long value displaces tens of thousands of keys. */
static void
measure_displacement (Run *run)
{
  g_autofree char *value = g_strnfill (1000000, 'x');
  const int count = key_count / 100000;

  fill_cache (run, key_count);
  begin (run, FEW_KEYS);
  for (int i = 0; i < count; i++)
    {
      KgeSlice words[] = { KGE_LITERAL ("SET"), KGE_INTEGER_TEXT (i), kge_slice_of (value) };

      server_send_words (run->server, G_N_ELEMENTS (words), words);
    }
  expect_replies (run->server, count, "+OK\r\n");
  end (run, "displace");
  begin (run, FEW_KEYS);
  for (int i = 0; i < count; i++)
    {
      KgeSlice words[] = { KGE_LITERAL ("SETRANGE"), KGE_INTEGER_TEXT (count + i),
                           KGE_LITERAL ("999999"), KGE_LITERAL ("x") };

      server_send_words (run->server, G_N_ELEMENTS (words), words);
    }
  expect_replies (run->server, count, ":1000000\r\n");
  end (run, "setrange");
}

typedef struct
{
  const char *name;
  int size;
  int offset;
  gboolean uses_script;
  gboolean has_pipelines_beside;
} Crowd;

static void
send_from_crowd (const Crowd *crowd, Server *members, int offset)
{
  g_autofree char *expected = g_strdup_printf (":%d\r\n", offset + 1);
  KgeSlice position = KGE_INTEGER_TEXT (offset);

  for (int i = 0; i < crowd->size; i++)
    {
      g_autofree char *key = g_strdup_printf ("%s:%d", crowd->name, i);
      KgeSlice plain[] = { KGE_LITERAL ("SETRANGE"), kge_slice_of (key), position,
                           KGE_LITERAL ("x") };
      KgeSlice script[] = { KGE_LITERAL ("EVAL"),
                            KGE_LITERAL ("return redis.call('SETRANGE', KEYS[1], ARGV[1], 'x')"),
                            KGE_LITERAL ("1"), kge_slice_of (key), position };

      if (crowd->uses_script)
        server_send_words (&members[i], G_N_ELEMENTS (script), script);
      else
        server_send_words (&members[i], G_N_ELEMENTS (plain), plain);
    }
  for (int i = 0; i < crowd->size; i++)
    expect_replies (&members[i], 1, expected);
}

/* New clients each make a short value, and then all a long one at the same moment. */
static void
measure_crowd (Run *run, const Crowd *crowd)
{
  g_autofree Server *members = g_new (Server, crowd->size);

  for (int i = 0; i < crowd->size; i++)
    {
      members[i] = (Server){ run->server->process, .input = g_string_new (NULL) };
      server_reconnect (&members[i]);
    }
  send_from_crowd (crowd, members, 0);
  run->sends_long_pipelines = crowd->has_pipelines_beside;
  begin (run, FEW_KEYS);
  send_from_crowd (crowd, members, crowd->offset);
  watch_for (run, 100);
  end (run, crowd->name);
  for (int i = 0; i < crowd->size; i++)
    {
      g_object_unref (members[i].socket);
      g_string_free (members[i].input, TRUE);
    }
}

/* The cache is small, so that a crowd's values are a large part of it. */
static void
measure_crowds (Run *run)
{
  static const Crowd crowds[] = {
    { "crowd", 8, 999999 },
    { "scripts", 8, 999999, .uses_script = TRUE },
    { "pipelines", 8, 999999, .has_pipelines_beside = TRUE },
    { "hundreds", 300, 9999 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (crowds); i++)
    {
      assert_answers (run->server, "CONFIG SET maxmemory 0", "+OK\r\n");
      assert_answers (run->server, "FLUSHALL SYNC", "+OK\r\n");
      fill_cache (run, 1000000);
      measure_crowd (run, &crowds[i]);
    }
}

/* Keys are stored in order, so the tenth that stays is spread over every page. */
static void
measure_thinning (Run *run)
{
  fill (run->server, &set_key, 0, key_count);
  begin (run, FEW_KEYS);
  for (int digit = '1'; digit <= '9'; digit++)
    fill (run->server, &(Pattern){ "DEL key:", (char[]){ digit, '\0' }, 4 }, 1, key_count / 10);
  watch_for (run, 2000);
  end (run, "thinning");
}

/* Another client changes each huge key before a rewrite can have reached them all. */
static void
measure_huge_writes (Run *run)
{
  static const char *const writes[] = {
    "APPEND string x", "RPUSH list x",  "SADD set x",
    "ZADD zset 1 x",   "HSET hash x x", "XACK stream group 1-1"
  };

  g_free (server_ask (
      run->server,
      "EVAL \"redis.call('XGROUP', 'CREATE', 'stream', 'group', 0, 'MKSTREAM') "
      "for i = 1, %d do local name = 'member:' .. i "
      "redis.call('APPEND', 'string', '" VALUE "') redis.call('RPUSH', 'list', name) "
      "redis.call('SADD', 'set', name) redis.call('ZADD', 'zset', i, name) "
      "redis.call('HSETEX', 'hash', 'EX', 9999, 'FIELDS', 1, name, i) "
      "redis.call('XADD', 'stream', '1-' .. i, 'f', i) "
      "redis.call('XREADGROUP', 'GROUP', 'group', 'one', 'STREAMS', 'stream', '>') end\" 0",
      key_count / 5));
  begin (run, FEW_KEYS);
  assert_answers (run->server, "BGREWRITEAOF", "+*");
  watch_for (run, 20);
  for (gsize i = 0; i < G_N_ELEMENTS (writes); i++)
    assert_answers (run->server, writes[i], ":*");
  watch_until_at_most (run, "aof_rewrite_in_progress", 0);
  end (run, "huge-save");
}

static void
measure_restart (Run *run)
{
  double empty_memory = process_memory (run->server);
  gint64 start = g_get_monotonic_time ();
  double times[3];
  double bytes;

  server_restart (run->server);
  times[0] = milliseconds_since (start);
  fill (run->server, &set_key, 0, key_count);
  bytes = (process_memory (run->server) - empty_memory) * 1024 * 1024 / key_count;

  start = g_get_monotonic_time ();
  assert_answers (run->server, "SAVE", "+OK\r\n");
  times[1] = milliseconds_since (start);
  test_redis_kill (run->server->process);
  start = g_get_monotonic_time ();
  server_restart (run->server);
  times[2] = milliseconds_since (start);
  printf (
      "%-16s restart: empty in %.1f ms; %.0f bytes a key, saved in %.0f ms, loaded in %.0f ms\n",
      run->name, times[0], bytes, times[1], times[2]);
}

static void
measure_server (const char *program)
{
  static const struct
  {
    const char *name;
    void (*measure) (Run *run);
  } groups[] = {
    { "snapshots", measure_snapshots },     { "growth", measure_growth },
    { "expiry", measure_expiry },           { "huge-key", measure_huge_key },
    { "fields", measure_field_expiry },     { "long-strings", measure_long_strings },
    { "thinning", measure_thinning },       { "huge-save", measure_huge_writes },
    { "displace", measure_displacement },   { "crowds", measure_crowds },
    { "new-scripts", measure_new_scripts }, { "restart", measure_restart },
  };
  g_autofree char *name = g_path_get_basename (program);

  for (gsize i = 0; i < G_N_ELEMENTS (groups); i++)
    if (only == NULL || g_regex_match_simple (only, groups[i].name, 0, 0))
      {
        g_autoptr (Server) server = server_start (program, "--maxclients 400");

        groups[i].measure (&(Run){ server, name });
      }
}

int
main (int argc, char **argv)
{
  const GOptionEntry entries[] = {
    { "keys", 0, 0, G_OPTION_ARG_INT, &key_count, "How many keys", "N" },
    { "only", 0, 0, G_OPTION_ARG_STRING, &only,
      "Some of snapshots, growth, expiry, fields, huge-key, long-strings, huge-save, "
      "thinning, displace, crowds, new-scripts, restart",
      "REGEX" },
    { 0 },
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("SERVER...");

  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse (context, &argc, &argv, NULL) || argc < 2 || key_count < 500000
      || key_count > G_MAXINT / 2)
    {
      g_printerr (
          "usage: bench-pauses [--keys N] [--only REGEX] SERVER...; N is at least 500000\n");
      return 2;
    }
  printf ("%-16s %-9s %7s %9s %7s %7s %7s %9s %9s %10s %10s\n", "server", "work", "seconds",
          "writes/s", "MiB", "after", "peak +%", "median ms", "p99.9 ms", "longest ms",
          "to arrival");
  for (int i = 1; i < argc; i++)
    measure_server (argv[i]);
  return 0;
}
