#include "kg-census.h"
#include "kg-traffic.h"
#include "test-monitoring.h"
#include "test-session.h"

#define NOW G_GINT64_CONSTANT (1800000000000)
#define SECOND G_GINT64_CONSTANT (1000)
#define HOUR (3600 * SECOND)

/* Adds keys whose TTLs are spread evenly from @least to @most; both 0 for none. */
static void
plant (KgCensus *census, const char *prefix, guint count, guint size, gint64 least, gint64 most)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (count);

  for (guint i = 0; i < count; i++)
    {
      char name[64];
      int length = g_snprintf (name, sizeof name, "%s%u", prefix, i);
      gint64 ttl = least + (gint64) (g_rand_double (random) * (double) (most - least));

      kg_census_add (census, name, length, size, most > 0 ? NOW + ttl : 0);
    }
}

static void
assert_prefix (KgCensus *census, GArray *prefixes, guint index, const char *text, guint n_keys)
{
  const KgPrefix *prefix = &g_array_index (prefixes, KgPrefix, index);

  g_assert_cmpuint (index, <, prefixes->len);
  g_assert_cmpmem (kg_census_get_text (census, prefix), prefix->length, text, strlen (text));
  g_assert_cmpuint (prefix->n_keys, ==, n_keys);
}

static guint
count_in_spike (KgCensus *census, guint index, const char *prefix)
{
  g_autoptr (KgKeyList) keys =
      kg_census_dup_spike_keys (census, &g_array_index (census->spikes, KgSpike, index));
  guint count = 0;

  for (guint i = 0; i < keys->length; i++)
    count += keys->names[i]->length >= strlen (prefix)
             && memcmp (keys->names[i]->text, prefix, strlen (prefix)) == 0;
  return count;
}

static void
test_avalanche_among_a_million (void)
{
  g_autoptr (KgCensus) census = kg_census_new (":");

  plant (census, "", 1000000, 100, SECOND, 24 * HOUR);
  plant (census, "sudden:", 3000, 100, HOUR, HOUR + 2 * SECOND);
  plant (census, "loaded:", 20000, 100, 5 * HOUR, 5 * HOUR + 45 * SECOND);
  kg_census_conclude (census, NOW);
  g_assert_cmpuint (census->spikes->len, ==, 2);
  g_assert_cmpuint (count_in_spike (census, 0, "sudden:"), ==, 3000);
  g_assert_cmpuint (count_in_spike (census, 0, ""), <, 3050);
  g_assert_cmpuint (count_in_spike (census, 1, "loaded:"), ==, 20000);
}

static void
test_healthy_ttls (void)
{
  static const gint64 ranges[][2] = {
    { 1, 5 * SECOND },
    { 1, 60 * SECOND },
    { 1, 1800 * SECOND },
    { HOUR, 2 * HOUR },
    { HOUR, HOUR + 300 * SECOND },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (ranges); i++)
    {
      g_autoptr (KgCensus) census = kg_census_new (":");

      plant (census, "k", 20000, 100, ranges[i][0], ranges[i][1]);
      kg_census_conclude (census, NOW);
      g_assert_cmpuint (census->spikes->len, ==, 0);
      g_assert_cmpuint (census->lasting->len, ==, 0);
    }
}

static void
test_prefixes (void)
{
  g_autoptr (KgCensus) census = kg_census_new (":");
  g_autoptr (GArray) top = NULL, inside = NULL;

  plant (census, "shop:order:", 300, 100, 0, 0);
  plant (census, "shop:order:", 300, 100, 0, 0); /* SCAN may repeat keys. */
  plant (census, "shop:cart:", 50, 1000, HOUR, 2 * HOUR);
  plant (census, "shop:Order:", 2, 10, 0, 0);
  plant (census, "{a:b}:", 5, 10, HOUR, 2 * HOUR);
  plant (census, "huge", 1, 70000, 0, 0);
  kg_census_conclude (census, NOW);

  top = kg_census_split (census, &census->all);
  assert_prefix (census, top, 0, "shop:", 352);
  assert_prefix (census, top, 1, "", 1);
  assert_prefix (census, top, 2, "{a:b}:", 5);
  inside = kg_census_split (census, &g_array_index (top, KgPrefix, 0));
  assert_prefix (census, inside, 0, "shop:cart:", 50);
  assert_prefix (census, inside, 1, "shop:order:", 300);

  g_assert_cmpuint (census->lasting->len, ==, 3);
  assert_prefix (census, census->lasting, 1, "shop:order:", 300);
  g_assert_cmpuint (((KgCensusKey *) census->biggest->pdata[0])->size, ==, 70000);
  g_assert_cmpuint (census->biggest->len, ==, KG_CENSUS_MAX_FINDINGS);
}

typedef struct
{
  GAsyncResult *result;
  gint64 n_reads; /* -1 until the sample has begun */
} Sampling;

static void
progress_cb (gpointer sampling, guint64 n_reads)
{
  ((Sampling *) sampling)->n_reads = (gint64) n_reads;
}

static void
sampled_cb (GObject *source, GAsyncResult *result, gpointer sampling)
{
  ((Sampling *) sampling)->result = g_object_ref (result);
}

/* Reads @n_thousands of different keys once each, and then runs @script, which reads @n_reads. */
static KgTraffic *
sample (KgDatabase *database, int n_thousands, const char *script, int n_reads)
{
  g_autoptr (GCancellable) stop = g_cancellable_new ();
  Sampling sampling = { .n_reads = -1 };
  g_autoptr (GAsyncResult) result = NULL;

  kg_traffic_sample_async (database, stop, G_MAXINT16, progress_cb, sampled_cb, &sampling);
  test_wait_until (sampling.n_reads == 0);
  for (int done = 0; done < n_thousands; done += 25)
    {
      test_run (database,
                "EVAL \"for i = ARGV[1] * 1000, (ARGV[1] + 24) * 1000, 1000 do local keys = {} "
                "for j = 1, 1000 do keys[j] = 'key:' .. (i + j) end "
                "redis.call('MGET', unpack(keys)) end\" 0 %d",
                done);
      test_wait_until (sampling.n_reads == (done + 25) * 1000);
    }
  test_run (database, "EVAL \"%s\" 0", script);
  test_wait_until (sampling.n_reads == n_thousands * 1000 + n_reads);
  g_cancellable_cancel (stop);
  result = test_await (&sampling.result);
  return kg_traffic_sample_finish (result, NULL);
}

static void
assert_finding (GArray *findings, const char *name, guint n_reads)
{
  const KgBusyKey *busy = &g_array_index (findings, KgBusyKey, 0);

  g_assert_cmpuint (findings->len, ==, 1);
  g_assert_cmpmem (g_bytes_get_data (busy->key, NULL), g_bytes_get_size (busy->key), name,
                   strlen (name));
  g_assert_cmpuint (busy->n_reads, ==, n_reads);
}

static void
test_traffic_among_a_million (void)
{
  g_autoptr (TestRedis) redis =
      test_redis_start ("--enable-debug-command", "yes", "--save", "", NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (KgTraffic) sick = NULL, healthy = NULL;

  test_run (database, "DEBUG POPULATE 1000001");
  sick = sample (database, 225,
                 "redis.call('SET', 'feed', 1, 'EX', 119) "
                 "for i = 1, 150 do redis.call('MGET', 'feed', 'user:-1', 'key:7') end",
                 450);
  assert_finding (sick->missed, "user:-1", 150);
  assert_finding (sick->hot, "feed", 150);

  healthy = sample (database, 25,
                    "redis.call('EXPIRE', 'feed', 9000) "
                    "for i = 1, 150 do redis.call('MGET', 'feed', 'user:' .. i, 'key:7') end",
                    450);
  g_assert_cmpuint (healthy->missed->len + healthy->hot->len, ==, 0);
}

void
test_add_doctor_tests (void)
{
  g_test_add_func ("/doctor/avalanche-among-a-million", test_avalanche_among_a_million);
  g_test_add_func ("/doctor/traffic-among-a-million", test_traffic_among_a_million);
  g_test_add_func ("/doctor/healthy-ttls", test_healthy_ttls);
  g_test_add_func ("/doctor/prefixes", test_prefixes);
}
