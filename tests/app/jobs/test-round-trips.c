/* No work on many keys may cost a round trip for each, or for each few elements of a collection. */

#include "kg-census.h"
#include "kg-deletion.h"
#include "kg-key-import.h"
#include "kg-key-loader.h"
#include "kg-retiming.h"
#include "test-delay.h"
#include "test-node.h"

#define N_KEYS 12000
#define N_ELEMENTS 60000

/* A long batch is still being sent when its first replies come back, which the proxy takes for more
 * round trips, the more so the busier the machine. This leaves room for all that a batch's pieces
 * can add, and is a round trip for 40 keys. */
#define MOST_ROUND_TRIPS (N_KEYS / 40)

typedef struct
{
  TestRedis *redis;
  TestDelay *delay;
  KgDatabase *database;
  KgKeyList *keys;
} Fixture;

static void
assert_few_trips (Fixture *self, const char *work, guint most)
{
  guint count = test_delay_take_round_trips (self->delay);

  g_test_message ("%s: %u round trips", work, count);
  g_assert_cmpuint (count, >, 0);
  g_assert_cmpuint (count, <=, most);
}

static void
load_keys (Fixture *self)
{
  g_autoptr (KgKeyLoader) loader = kg_key_loader_new (self->database);
  KgKeyIndex *index = kg_key_loader_get_index (loader);

  test_delay_take_round_trips (self->delay);
  kg_key_loader_restart (loader, NULL);
  test_wait_until (kg_key_loader_get_state (loader) == KG_KEY_LOADER_DONE
                   && kg_key_index_is_settled (index));
  assert_few_trips (self, "Loading", N_KEYS / 500);
  self->keys = kg_key_list_ref (kg_key_index_get_keys (index));
  g_object_run_dispose (G_OBJECT (loader));
}

static void
set_up (Fixture *self, gconstpointer script)
{
  self->redis = test_redis_start (NULL);
  self->delay = test_delay_start (self->redis->port, 5);
  self->database = test_database_open (test_delay_get_port (self->delay));
  test_run (self->database, "EVAL \"%s\" 0", (const char *) script);
  load_keys (self);
}

static void
tear_down (Fixture *self, gconstpointer unused)
{
  kg_key_list_unref (self->keys);
  g_object_unref (self->database);
  test_delay_free (self->delay);
  test_redis_free (self->redis);
}

/* Takes @job, which must succeed with every key. */
static void
check_job (Fixture *self, const char *work, KgJob *job, guint most)
{
  g_autoptr (GAsyncResult) result = NULL;

  test_delay_take_round_trips (self->delay);
  kg_job_run_async (job, test_store_result, &result);
  g_assert_true (kg_job_run_finish (job, test_await (&result), NULL));
  g_assert_cmpuint (kg_job_get_count (job, KG_OUTCOME_DONE), >=, self->keys->length);
  g_assert_cmpuint (kg_job_get_count (job, KG_OUTCOME_DONE), ==, kg_job_get_n_handled (job));
  assert_few_trips (self, work, most);
  g_object_unref (job);
}

static void
test_transfers (Fixture *self, gconstpointer unused)
{
  g_autoptr (GFile) file = g_file_new_build_filename (self->redis->folder, "keys", NULL);
  g_autoptr (KgDatabase) other = kg_database_new (kg_database_get_session (self->database), 1);
  g_autoptr (KgKeyList) found = kg_key_list_new ();

  check_job (self, "Search", kg_search_job_new (self->database, self->keys, "v11997", found),
             MOST_ROUND_TRIPS);
  g_assert_cmpuint (found->length, ==, 1);
  check_job (self, "Copy", kg_copy_job_new (self->database, self->keys, other, FALSE),
             MOST_ROUND_TRIPS);
  for (KgKeyFileFormat format = 0; format < KG_KEY_FILE_DUMP; format++)
    {
      test_run (other, "FLUSHDB");
      check_job (self, "Export", kg_export_job_new (self->database, self->keys, file, format),
                 MOST_ROUND_TRIPS);
      check_job (self, "Import", kg_import_job_new (other, file, format, FALSE), MOST_ROUND_TRIPS);
      g_assert_cmpint (test_query_integer (other, "DBSIZE"), ==, N_KEYS);
      test_assert_reply (other, "GET s:11997", "v11997");
    }
}

static void
test_changes (Fixture *self, gconstpointer unused)
{
  g_autoptr (KgRetiming) retiming = kg_retiming_new (self->database, self->keys, 3600000, 0);
  g_autoptr (KgRetiming) spreading = kg_retiming_new_spreading (
      self->database, self->keys, g_get_real_time () / 1000 + 7200000, 1);
  g_autoptr (KgDeletion) deletion = kg_deletion_new (self->database, self->keys);

  check_job (self, "Set TTLs", kg_retiming_new_job (retiming), MOST_ROUND_TRIPS);
  check_job (self, "Spread TTLs", kg_retiming_new_job (spreading), MOST_ROUND_TRIPS);
  check_job (self, "Measure", kg_deletion_new_measure_job (deletion), MOST_ROUND_TRIPS);
  check_job (self, "Delete", kg_deletion_new_delete_job (deletion), MOST_ROUND_TRIPS);
  test_assert_reply (self->database, "DBSIZE", "0");
  check_job (self, "Undo", kg_deletion_new_undo_job (deletion), MOST_ROUND_TRIPS);
  g_assert_cmpint (test_query_integer (self->database, "DBSIZE"), ==, N_KEYS);
}

static void
ignore_progress (gpointer unused, guint n_keys)
{
}

static void
test_census (Fixture *self, gconstpointer unused)
{
  g_autoptr (GCancellable) stop = g_cancellable_new ();
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (KgCensus) census = NULL;

  kg_census_take_async (self->database, stop, ignore_progress, test_store_result, &result);
  census = kg_census_take_finish (test_await (&result), NULL);
  g_assert_true (census->is_complete);
  g_assert_cmpuint (census->keys->len, ==, N_KEYS);
  assert_few_trips (self, "Census", MOST_ROUND_TRIPS);
}

static void
test_large_collections (Fixture *self, gconstpointer unused)
{
  g_autoptr (GFile) file = g_file_new_build_filename (self->redis->folder, "keys", NULL);
  g_autoptr (KgDatabase) other = kg_database_new (kg_database_get_session (self->database), 1);

  /* Redis 8 gives half as many fields as Redis 7 for the same COUNT. */
  check_job (self, "Export",
             kg_export_job_new (self->database, self->keys, file, KG_KEY_FILE_JSON_LINES),
             N_ELEMENTS / 500);
  check_job (self, "Import", kg_import_job_new (other, file, KG_KEY_FILE_JSON_LINES, FALSE),
             N_ELEMENTS / 1000);
  g_assert_cmpint (test_query_integer (other, "HLEN hash"), ==, N_ELEMENTS);
  g_assert_cmpint (test_query_integer (other, "LLEN list"), ==, N_ELEMENTS);
  g_assert_cmpint (test_query_integer (other, "LINDEX list 54321"), ==, 54322);
}

int
main (int argc, char **argv)
{
  static const char many[] = "for i = 0, " G_STRINGIFY (
      N_KEYS) " - 1, 3 do redis.call('SET', 's:' .. i, 'v' .. i) "
              "redis.call('HSET', 'h:' .. i, 'f', i) redis.call('RPUSH', 'l:' .. i, i) end";
  static const char large[] = "for i = 1, " G_STRINGIFY (
      N_ELEMENTS) " do "
                  "redis.call('HSET', 'hash', i, 1) redis.call('RPUSH', 'list', i) end";

  g_test_init (&argc, &argv, NULL);
  g_test_add ("/round-trips/transfers", Fixture, many, set_up, test_transfers, tear_down);
  g_test_add ("/round-trips/changes", Fixture, many, set_up, test_changes, tear_down);
  g_test_add ("/round-trips/census", Fixture, many, set_up, test_census, tear_down);
  g_test_add ("/round-trips/large-collections", Fixture, large, set_up, test_large_collections,
              tear_down);
  return g_test_run ();
}
