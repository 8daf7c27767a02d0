/* The hit rate of each eviction policy on a skewed load, for each server given.
 *
 *   bench-eviction SERVER...
 *
 * Each server's `maxmemory` is what it needs itself for a tenth of the keys, so the figures compare
 * the choice of victims and not the size of entries. */

#include "server-process.h"

#include <math.h>
#include <stdio.h>

#define KEYS 200000
#define KEPT_KEYS (KEYS / 10)
#define BATCH 100
#define WARMING_SECONDS 3
#define COUNTED_SECONDS 3

/* Idle times are counted in seconds, so every server must get the same load in one. */
#define BATCHES_PER_SECOND 400

static void
send_set (Server *server, GRand *random, int key)
{
  g_autofree char *command =
      g_strdup_printf ("SET key:%07d %0200d EX %d", key, 0, g_rand_int_range (random, 1000, 2000));

  server_send (server, command);
}

static void
skip_replies (Server *server, int count)
{
  while (count-- > 0)
    g_string_free (server_receive (server), TRUE);
}

/* Reads keys by Zipf's law, and stores those that were missing. Returns the hits. */
static int
run_batch (Server *server, GRand *random)
{
  g_autoptr (GString) command = g_string_new (NULL);
  int keys[BATCH];
  int misses = 0;

  for (int i = 0; i < BATCH; i++)
    {
      g_string_printf (command, "STRLEN key:%07d", keys[i] = pow (KEYS, g_rand_double (random)));
      server_send (server, command->str);
    }
  for (int i = 0; i < BATCH; i++)
    {
      g_autoptr (GString) reply = server_receive (server);

      if (reply->str[1] == '0')
        keys[misses++] = keys[i];
    }
  for (int i = 0; i < misses; i++)
    send_set (server, random, keys[i]);
  skip_replies (server, misses);
  return BATCH - misses;
}

static void
measure (const char *program, const char *policy)
{
  g_autoptr (Server) server = server_start (program, "--maxmemory-policy %s", policy);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  gint64 start, hits = 0;

  for (int key = 0; key < KEPT_KEYS; key++)
    {
      send_set (server, random, KEYS - key);
      skip_replies (server, key % BATCH == BATCH - 1 ? BATCH : 0);
    }
  g_free (server_ask (server, "CONFIG SET maxmemory %" G_GINT64_FORMAT,
                      server_stat (server, "used_memory")));

  start = g_get_monotonic_time ();
  for (int batch = 0; batch < (WARMING_SECONDS + COUNTED_SECONDS) * BATCHES_PER_SECOND; batch++)
    {
      int count = run_batch (server, random);
      gint64 early =
          start + (gint64) batch * G_USEC_PER_SEC / BATCHES_PER_SECOND - g_get_monotonic_time ();

      hits += batch >= WARMING_SECONDS * BATCHES_PER_SECOND ? count : 0;
      g_usleep (MAX (early, 0));
    }
  printf (" %7.1f%%", 100.0 * hits / (COUNTED_SECONDS * BATCHES_PER_SECOND * BATCH));
  fflush (stdout);
}

int
main (int argc, char **argv)
{
  static const char *const policies[] = { "allkeys-lru",  "allkeys-lfu",  "allkeys-random",
                                          "volatile-lru", "volatile-lfu", "volatile-random",
                                          "volatile-ttl" };

  printf ("policy           hit rate, for each server in the order given\n");
  for (gsize i = 0; i < G_N_ELEMENTS (policies); i++)
    {
      printf ("%-16s", policies[i]);
      for (int server = 1; server < argc; server++)
        measure (argv[server], policies[i]);
      printf ("\n");
    }
  return 0;
}
