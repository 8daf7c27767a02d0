/* The workloads that the server has targets for, each on fresh servers: processor time for a
 * command, resident bytes for an item, and the time to save and to load. */

#include "base/random.h"
#include "load.h"
#include "protocol/resp.h"

#include <stdlib.h>

#define CLIENTS 32
#define FILL_DEPTH 64
#define MOST_REQUESTS (1 << 20)
#define MOST_REQUEST_BYTES (128 << 20)
#define RESTARTS 5
#define MILLION 1000000

typedef struct Work Work;
typedef void (*Measure) (const Work *work, Load *loads, int count);

/* In a command, # is a key's number in 12 digits, ? a number below a billion, % one below 100, ~N
 * is N random letters, and _ a space within a word. Each command of `fill` is sent for every key.
 */
struct Work
{
  const char *name;
  Measure measure;
  double target; /* The least ratio, or the most bytes. */
  int keys;
  guint depth;
  const char *fill[6];
  const char *run[4];
  gboolean appends; /* The AOF is on. */
};

static int milliseconds = 300;
static int rounds = 5;
static char *only = "";

static void
expand_word (GString *word, const char **pattern, guint key, KgeRandom *random)
{
  for (char mark; (mark = **pattern) != '\0' && (++*pattern, mark != ' ');)
    if (mark == '#')
      g_string_append_len (word, KGE_INTEGER_TEXT (1000000000000 + key).data + 1, 12);
    else if (mark == '?' || mark == '%')
      g_string_append_printf (word, "%d",
                              (int) kge_random_below (random, mark == '?' ? 1000000000 : 100));
    else if (mark == '~' && g_ascii_isdigit (**pattern))
      for (long left = strtol (*pattern, (char **) pattern, 10); left > 0; left--)
        g_string_append_c (word, 'a' + kge_random_below (random, 26));
    else
      g_string_append_c (word, mark == '_' ? ' ' : mark);
}

/* With @count 0, there is a command for each key in turn. */
static Requests
make_requests (const char *const *patterns, guint keys, guint count)
{
  g_autoptr (GString) word = g_string_new (NULL);
  guint pattern_count = count > 0 ? g_strv_length ((char **) patterns) : 1;
  Requests requests = requests_new ();
  KgeRandom random = { count };

  for (guint i = 0; count > 0 ? i < count && requests.bytes.length < MOST_REQUEST_BYTES : i < keys;
       i++)
    {
      const char *pattern = patterns[kge_random_below (&random, pattern_count)];
      guint key = count > 0 ? kge_random_below (&random, keys) : i;
      int words = 1;

      for (const char *at = pattern; *at != '\0'; at++)
        words += *at == ' ';
      kge_resp_header (&requests.bytes, '*', words);
      for (; words > 0; words--)
        {
          expand_word (g_string_truncate (word, 0), &pattern, key, &random);
          kge_resp_bulk (&requests.bytes, KGE_SLICE (word->str, word->len));
        }
      requests_end_group (&requests, 1);
    }
  return requests;
}

static void
fill (const Work *work, Load *loads, int count)
{
  for (const char *const *pattern = work->fill; *pattern != NULL; pattern++)
    {
      g_auto (Requests) requests = make_requests (pattern, work->keys, 0);

      for (int i = 0; i < count; i++)
        load_send (&loads[i], &requests, FILL_DEPTH, work->keys);
    }
}

static void
print_row (const char *name,
           const double *costs,
           int count,
           const char *unit,
           double target,
           gboolean met)
{
  g_print ("%-14s %-5s", name, unit);
  for (int i = 0; i < count; i++)
    g_print (" %8.1f", costs[i]);
  g_print (" %6.2f  target %-4g %s\n", ratio_to_best_peer (costs, count), target,
           met ? "met" : "MISSED");
}

static void
print_ratio (const char *name, const double *costs, int count, const char *unit, double target)
{
  print_row (name, costs, count, unit, target, ratio_to_best_peer (costs, count) >= target);
}

static void
measure_speed (const Work *work, Load *loads, int count)
{
  g_auto (Requests) requests = make_requests (work->run, work->keys, MOST_REQUESTS);
  double costs[LOAD_MOST_SERVERS];

  fill (work, loads, count);
  loads_compare (loads, count, &requests, work->depth, rounds, milliseconds, costs);
  print_ratio (work->name, costs, count, "ns", work->target);
}

static void
measure_memory (const Work *work, Load *loads, int count)
{
  double bytes[LOAD_MOST_SERVERS] = { 0 };

  for (int i = 0; i < count; i++)
    bytes[i] = process_memory (loads[i].server);
  fill (work, loads, count);

  /* Every server gives back what it no longer needs. */
  g_usleep (3 * G_USEC_PER_SEC / 2);
  for (int i = 0; i < count; i++)
    bytes[i] = (process_memory (loads[i].server) - bytes[i]) * (1 << 20) / work->keys;
  print_row (work->name, bytes, count, "bytes", work->target, bytes[0] < work->target + 0.5);
}

/* What the disk alone takes for the bytes of a server's snapshot. */
static double
time_plain_write (const Server *server)
{
  g_autofree char *snapshot = g_build_filename (server->process->folder, "dump.rdb", NULL);
  g_autofree char *copy = g_strconcat (snapshot, ".copy", NULL);
  g_autofree char *bytes = NULL;
  gint64 start;
  gsize size;

  g_assert_true (g_file_get_contents (snapshot, &bytes, &size, NULL));
  start = g_get_monotonic_time ();
  g_assert_true (g_file_set_contents_full (
      copy, bytes, (gssize) size, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
      0600, NULL));
  return milliseconds_since (start);
}

static void
measure_restart (const Work *work, Load *loads, int count)
{
  double saves[LOAD_MOST_SERVERS][RESTARTS], starts[LOAD_MOST_SERVERS][RESTARTS], writes[RESTARTS];
  double saving[LOAD_MOST_SERVERS] = { 0 }, loading[LOAD_MOST_SERVERS] = { 0 };

  fill (work, loads, count);
  for (int round = 0; round < RESTARTS; round++)
    {
      for (int i = 0; i < count; i++)
        {
          g_autofree char *size = server_ask (loads[i].server, "DBSIZE");
          gint64 start = g_get_monotonic_time ();

          assert_answers (loads[i].server, "SAVE", "+OK\r\n");
          saves[i][round] = milliseconds_since (start);
          test_redis_kill (loads[i].server->process);
          start = g_get_monotonic_time ();
          load_restart (&loads[i]);
          starts[i][round] = milliseconds_since (start);
          assert_answers (loads[i].server, "DBSIZE", size);
        }
      writes[round] = time_plain_write (loads[0].server);
    }
  for (int i = 0; i < count; i++)
    {
      saving[i] = median_of (saves[i], RESTARTS);
      loading[i] = median_of (starts[i], RESTARTS);
    }
  g_print ("%s\n", work->name);
  print_ratio ("  save", saving, count, "ms", work->target);
  g_print ("%-14s %-5s %8.1f\n", "  disk alone", "ms", median_of (writes, RESTARTS));
  print_ratio ("  load", loading, count, "ms", work->target);
}

/* Processor time in each second that a server with keys and clients has nothing to do. */
static void
measure_idling (const Work *work, Load *loads, int count)
{
  double times[LOAD_MOST_SERVERS] = { 0 };
  const int seconds = 3;

  fill (work, loads, count);
  g_usleep (seconds * G_USEC_PER_SEC);
  for (int i = 0; i < count; i++)
    times[i] = process_time (loads[i].server);
  g_usleep (seconds * G_USEC_PER_SEC);
  for (int i = 0; i < count; i++)
    times[i] = (process_time (loads[i].server) - times[i]) / 1000 / seconds;
  print_row (work->name, times, count, "us/s", work->target, times[0] < work->target);
}

#define SET "SET key:# ~32"
#define GET "GET key:#"
#define HSET                                                                                       \
  "HSET u:# field0 ~12 field1 ~12 field2 ~12 field3 ~12 field4 ~12 field5 ~12 field6 ~12 "         \
  "field7 ~12 field8 ~12 field9 ~12"
#define TEN(text) text text text text text text text text text text
#define FIFTY(text) TEN (text text text text text)
#define ORDER                                                                                      \
  "{\"@class\":\"shop.Order\",\"id\":?,\"buyer\":\"~12\",\"status\":\"PAID\",\"total\":%.%,\"items\":[?]},"
#define UNLOCK                                                                                     \
  "EVAL if_redis.call('get',KEYS[1])==ARGV[1]_then_return_redis.call('del',KEYS[1])_else_return_0" \
  "_end 1 lock:# nobody"

/* clang-format off */
static const Work works[] = {
  { "get", measure_speed, 3, MILLION, 64, { SET }, { GET } },
  { "set", measure_speed, 3, MILLION, 64, { SET }, { SET } },
  { "set-ttl", measure_speed, 3, MILLION, 64, { SET }, { SET " EX 3600" } },
  { "incr", measure_speed, 3, MILLION, 64, { "INCR n:#" }, { "INCR n:#" } },
  { "get-set-p16", measure_speed, 1.7, MILLION, 16, { SET }, { GET, GET, SET } },
  { "hash", measure_speed, 2, 100000, 64, { HSET },
    { "HGET u:# field7", "HSET u:# field3 ~12", "HGETALL u:#" } },
  { "list-queue", measure_speed, 2, 10000, 64, { "RPUSH q:# ~32 ~32 ~32 ~32" },
    { "RPUSH q:# ~32", "LPOP q:#" } },
  { "set-member", measure_speed, 2, MILLION, 64, { "SADD s m:#" },
    { "SISMEMBER s m:#", "SADD s m:#" } },
  { "zset-board", measure_speed, 2, MILLION, 64, { "ZADD z ? p:#" },
    { "ZINCRBY z % p:#", "ZREVRANK z p:#", "ZREVRANGE z 0 9" } },
  { "stream-add", measure_speed, 2, 100, 64, { NULL },
    { "XADD x:# MAXLEN ~ 1000 * order ~16 user ?" } },
  { "lua-unlock", measure_speed, 2, 100000, 64, { "SET lock:# ~16" }, { UNLOCK } },
  { "set-aof", measure_speed, 2, MILLION, 64, { NULL }, { SET }, TRUE },
  { "single-get", measure_speed, 1.15, MILLION, 1, { SET }, { GET } },
  { "large-get", measure_speed, 1.15, 10000, 4, { "SET key:# ~16000" }, { GET } },
  { "restart", measure_restart, 2, MILLION, 0, { SET, "ZADD z:% ? p:#" } },
  { "restart-small", measure_restart, 2, 10000, 0,
    { "HSET h:#" FIFTY (" f? ~12"), "SADD s:#" FIFTY (" m?"), "SADD n:#" FIFTY (" ?"),
      "ZADD z:#" FIFTY (" ? m?"), "RPUSH l:#" FIFTY (" ~12") } },
  { "restart-json", measure_restart, 2, 100000, 0, { "SET key:# [" TEN (ORDER) "0]" } },
  { "memory-string", measure_memory, 66, MILLION, 0, { SET } },
  { "memory-ttl", measure_memory, 76, MILLION, 0, { SET " EX 3600" } },
  { "memory-counter", measure_memory, 42, MILLION, 0, { "INCR n:#" } },
  { "memory-hash", measure_memory, 258, 200000, 0, { HSET } },
  { "memory-zset", measure_memory, 50, MILLION, 0, { "ZADD z ? p:#" } },
  { "idle", measure_idling, 1000, 100000, 0, { SET " EX 3600" } },
};
/* clang-format on */

/* The settings go by CONFIG SET, which a server inside the window takes too. */
static void
start (Load *load, const char *program, const Work *work)
{
  load_start (load, program, CLIENTS);
  assert_answers (load->server, "CONFIG SET save '' auto-aof-rewrite-percentage 0", "+OK\r\n");
  assert_answers (load->server,
                  work->appends ? "CONFIG SET appendonly yes" : "CONFIG SET appendonly no",
                  "+OK\r\n");
  server_await (load->server, "INFO persistence", "*aof_rewrite_in_progress:0*");
}

int
main (int argc, char **argv)
{
  const GOptionEntry entries[] = {
    { "milliseconds", 0, 0, G_OPTION_ARG_INT, &milliseconds, "Length of a round", "300" },
    { "rounds", 0, 0, G_OPTION_ARG_INT, &rounds, "Rounds for each row and server", "5" },
    { "only", 0, 0, G_OPTION_ARG_STRING, &only, "Rows to measure", "REGEX" },
    { 0 },
  };
  int count = loads_parse_options (entries, &argc, &argv);
  Load loads[LOAD_MOST_SERVERS];

  g_print ("Each server's cost in the order given, and the best peer's over the first's\n");
  for (const Work *work = works; work < works + G_N_ELEMENTS (works); work++)
    {
      if (!g_regex_match_simple (only, work->name, 0, 0))
        continue;
      for (int i = 0; i < count; i++)
        start (&loads[i], argv[i + 1], work);
      work->measure (work, loads, count);
      for (int i = 0; i < count; i++)
        load_stop (&loads[i]);
    }
  return EXIT_SUCCESS;
}
