#include "kg-deletion.h"
#include "kg-instance-store.h"
#include "kg-key-import.h"
#include "test-cluster.h"

#define BINARY "\"bin\\x00\\xff\\r\\n\\\"\""
#define N_SAMPLE_KEYS 11

/* NOLINTBEGIN(bugprone-suspicious-missing-comma) */
static const char *const sample[] = {
  "SET " BINARY " " BINARY,
  "SET \"\\xac\\xed\\x00\\x05t\\x00\\x01k\" \"\"",
  "SET formula \"=SUM(A1),'\\\\ \\x01\\n\\xe4\\xb8\\xad\" EX 5000",
  "SET quoted '=1'",
  "RPUSH list a \"\" a \"'-x\" -5 " BINARY,
  "EXPIRE list 5000",
  "SADD {tag}set 1 two " BINARY,
  "HSET hash f v \"\" @at " BINARY " 1",
  "ZADD zset 0.1 a -inf b 1e100 c 19.9 " BINARY,
  "XADD stream 1-1 a 1 a 2",
  "XADD stream 2-0 b " BINARY,
  "XADD stream 3-0 c 3",
  "XGROUP CREATE stream workers 0",
  "XGROUP CREATE stream late $",
  "XREADGROUP GROUP workers ann COUNT 2 STREAMS stream >",
  "XGROUP CREATECONSUMER stream workers idle",
  "XDEL stream 3-0",
  "XGROUP CREATE empty g 0 MKSTREAM",
  "EVAL \"for i = 1, 1300 do redis.call('RPUSH', KEYS[1], i) end\" 1 long",
};

static const char *const probes[] = {
  "GET " BINARY,
  "GET \"\\xac\\xed\\x00\\x05t\\x00\\x01k\"",
  "GET formula",
  "GET quoted",
  "LRANGE list 0 -1",
  "LRANGE long 0 -1",
  "SORT {tag}set ALPHA",
  "HMGET hash f \"\" " BINARY,
  "ZRANGE zset 0 -1",
  "ZCOUNT zset 0.1 0.1",
  "ZCOUNT zset 1e100 1e100",
  "XRANGE stream - +",
  "XPENDING stream workers",
  "XPENDING empty g",
  "XLEN empty",
  "PTTL hash",
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

static KgKeyList *
list_keys (KgDatabase *database)
{
  g_autoptr (KgReply) names = test_query (database, "KEYS *");
  KgKeyList *keys = kg_key_list_new ();

  for (gsize i = 0; i < kg_reply_get_length (names); i++)
    {
      g_autoptr (GBytes) name = kg_reply_dup_bytes (kg_reply_get_element (names, i));

      kg_key_list_add_bytes (keys, name);
    }
  kg_key_list_sort (keys);
  return keys;
}

static KgKeyList *
fill_sample (KgDatabase *database)
{
  test_run (database, "FLUSHALL");
  for (gsize i = 0; i < G_N_ELEMENTS (sample); i++)
    test_run (database, "%s", sample[i]);
  return list_keys (database);
}

static void
assert_same (KgDatabase *original, KgDatabase *copy)
{
  g_autoptr (KgReply) stream = test_query (copy, "XINFO STREAM stream");
  g_autoptr (KgReply) consumers = test_query (copy, "XINFO CONSUMERS stream workers");

  for (gsize i = 0; i < G_N_ELEMENTS (probes); i++)
    {
      g_autofree char *expected = test_query_text (original, probes[i]);

      test_assert_reply (copy, probes[i], expected);
    }
  g_assert_cmpint (test_query_integer (copy, "TTL formula"), >, 4000);
  g_assert_cmpint (test_query_integer (copy, "TTL list"), >, 4000);
  g_assert_true (kg_reply_is_text (kg_reply_lookup (stream, "last-generated-id"), "3-0"));
  g_assert_cmpint (kg_reply_get_integer (kg_reply_lookup (stream, "entries-added")), ==, 3);
  g_assert_cmpint (kg_reply_get_integer (kg_reply_lookup (stream, "groups")), ==, 2);
  g_assert_cmpuint (kg_reply_get_length (consumers), ==, 2);
}

/* Takes @job, and returns "done skipped failed", or the job's error. */
static char *
run (KgJob *job)
{
  g_autoptr (KgJob) owned = job;
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  kg_job_run_async (job, test_store_result, &result);
  if (!kg_job_run_finish (job, test_await (&result), &error))
    return g_strdup (error->message);
  g_test_message ("%s", kg_job_get_notes (job, KG_OUTCOME_FAILED));
  return g_strdup_printf ("%u %u %u", kg_job_get_count (owned, KG_OUTCOME_DONE),
                          kg_job_get_count (job, KG_OUTCOME_SKIPPED),
                          kg_job_get_count (job, KG_OUTCOME_FAILED));
}

#define assert_run(job, expected)                                                                  \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *outcome = run (job);                                                          \
    g_assert_cmpstr (outcome, ==, expected);                                                       \
  }                                                                                                \
  G_STMT_END

static KgJob *
new_import (KgDatabase *database, GFile *file, gboolean replaces)
{
  KgKeyFileFormat format;

  g_assert_true (kg_key_file_detect (file, &format, NULL));
  return kg_import_job_new (database, file, format, replaces);
}

static void
check_pair (KgDatabase *source, KgDatabase *target, GFile *file)
{
  g_autoptr (KgKeyList) keys = fill_sample (source);

  test_run (target, "FLUSHALL");
  assert_run (kg_copy_job_new (source, keys, target, FALSE), "11 0 0");
  assert_same (source, target);
  test_run (target, "RPUSH list more");
  assert_run (kg_copy_job_new (source, keys, target, FALSE), "0 11 0");
  test_assert_reply (target, "LLEN list", "7");
  assert_run (kg_copy_job_new (source, keys, target, TRUE), "11 0 0");
  assert_same (source, target);

  for (KgKeyFileFormat format = 0; format < KG_KEY_FILE_DUMP; format++)
    {
      test_run (target, "FLUSHALL");
      assert_run (kg_export_job_new (source, keys, file, format), "11 0 0");
      g_free (run (new_import (target, file, FALSE)));
      assert_same (source, target);
      g_assert_cmpint (test_query_integer (target, "DBSIZE"), ==, N_SAMPLE_KEYS);
    }
}

static void
check_field_ttls (KgDatabase *source, KgDatabase *target)
{
  g_autoptr (KgKeyList) keys = NULL;
  g_autoptr (KgReply) ttls = NULL;

  if (!kg_session_can (kg_database_get_session (source), "HEXPIRE"))
    return;
  test_run (source, "FLUSHALL");
  test_run (target, "FLUSHALL");
  test_run (source, "HSET timed a 1 b 2");
  test_run (source, "HEXPIRE timed 5000 FIELDS 1 b");
  keys = list_keys (source);
  if (!kg_session_can (kg_database_get_session (target), "HEXPIRE"))
    {
      assert_run (kg_copy_job_new (source, keys, target, FALSE), "0 0 1");
      test_assert_reply (target, "DBSIZE", "0");
      return;
    }
  assert_run (kg_copy_job_new (source, keys, target, FALSE), "1 0 0");
  ttls = test_query (target, "HTTL timed FIELDS 2 a b");
  g_assert_cmpint (kg_reply_get_integer (kg_reply_get_element (ttls, 0)), ==, -1);
  g_assert_cmpint (kg_reply_get_integer (kg_reply_get_element (ttls, 1)), >, 4000);
}

static void
test_among_servers (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autoptr (GFile) file = g_file_new_build_filename (folder, "keys", NULL);
  g_autoptr (KgInstanceStore) store = kg_instance_store_new (folder);
  g_autoptr (GPtrArray) peers = g_ptr_array_new_with_free_func ((GDestroyNotify) test_redis_free);
  g_autoptr (GPtrArray) all = g_ptr_array_new_with_free_func (g_object_unref);
  KgInstance *instance = kg_instance_store_ensure_default (store, NULL);
  g_auto (GStrv) programs = test_list_peers ();

  kg_instance_override_port (instance, test_free_port ());
  kg_instance_start (instance);
  test_wait_until (kg_instance_get_state (instance) == KG_INSTANCE_RUNNING);
  g_ptr_array_add (all, test_database_open (kg_instance_get_port (instance)));
  for (char **program = programs; *program != NULL; program++)
    {
      TestRedis *peer = test_peer_start (*program, "save \"\"");

      g_ptr_array_add (peers, peer);
      g_ptr_array_add (all, test_database_open (peer->port));
    }
  for (guint i = 0; i < all->len * all->len; i++)
    if (i / all->len != i % all->len)
      {
        g_test_message ("From server %u to %u", i / all->len, i % all->len);
        check_pair (all->pdata[i / all->len], all->pdata[i % all->len], file);
        check_field_ttls (all->pdata[i / all->len], all->pdata[i % all->len]);
      }
}

/* Another client counts all the while. Each count is either in the value that Undo brings back, or
 * in the key that it made anew after the deletion. */
static void
check_no_write_is_lost (guint16 port)
{
  g_autoptr (KgDatabase) database = test_database_open (port);
  g_autoptr (KgDatabase) application = test_database_open (port);
  g_autoptr (KgKeyList) keys = kg_key_list_new ();
  g_autoptr (GBytes) counter = g_bytes_new_static ("counter", 7);

  kg_key_list_add_bytes (keys, counter);
  for (int round = 0; round < 20; round++)
    {
      g_autoptr (KgDeletion) deletion = kg_deletion_new (database, keys);
      g_autoptr (KgJob) job = kg_deletion_new_delete_job (deletion);
      g_autoptr (GAsyncResult) result = NULL;
      gint64 total = 1;

      test_run (application, "SET counter 1");
      kg_job_run_async (job, test_store_result, &result);
      while (result == NULL)
        {
          test_run (application, "INCR counter");
          total++;
        }
      g_assert_true (kg_job_run_finish (job, result, NULL));
      total -= test_query_integer (application, "INCRBY counter 0");
      test_run (application, "DEL counter");
      assert_run (kg_deletion_new_undo_job (deletion), "1 0 0");
      g_assert_cmpint (test_query_integer (application, "INCRBY counter 0"), ==, total);
    }
}

static void
test_into_cluster (void)
{
  g_autoptr (TestRedis) redis = test_redis_start ("--rename-command", "DUMP", "", NULL);
  g_autoptr (TestCluster) cluster = test_cluster_start (NULL);
  g_autoptr (KgDatabase) source = test_database_open (redis->port);
  g_autoptr (KgDatabase) target = test_database_open (cluster->nodes[0]->port);
  g_autoptr (KgKeyList) keys = fill_sample (source);
  g_autoptr (KgDeletion) deletion = kg_deletion_new (target, keys);

  assert_run (kg_copy_job_new (source, keys, target, FALSE), "11 0 0");
  assert_same (source, target);
  assert_run (kg_deletion_new_delete_job (deletion), "11 0 0");
  test_assert_reply (target, "EXISTS list hash stream", "0");
  assert_run (kg_deletion_new_undo_job (deletion), "11 0 0");
  assert_same (source, target);
  check_no_write_is_lost (cluster->nodes[0]->port);
}

static void
test_undo_has_the_last_write (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);

  check_no_write_is_lost (redis->port);
}

static void
test_delete_without_transactions (void)
{
  static const char *const obstacles[][2] = {
    { "ACL SETUSER default -multi", "ACL SETUSER default +multi" },
    { "ACL SETUSER default -exec", "ACL SETUSER default +exec" },
    { "CONFIG SET maxmemory 1", "CONFIG SET maxmemory 0" },
  };
  g_autoptr (TestRedis) redis = test_redis_start (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (obstacles); i++)
    {
      g_autoptr (KgDatabase) database = test_database_open (redis->port);
      g_autoptr (KgKeyList) keys = fill_sample (database);
      g_autoptr (KgDeletion) deletion = kg_deletion_new (database, keys);

      test_run (database, "DEL quoted");
      test_run (database, "%s", obstacles[i][0]);
      assert_run (kg_deletion_new_delete_job (deletion), "11 0 0");
      test_assert_reply (database, "DBSIZE", "0");
      test_run (database, "%s", obstacles[i][1]);
      assert_run (kg_deletion_new_undo_job (deletion), "10 0 0");
      test_assert_reply (database, "LLEN long", "1300");
    }
}

static void
test_undo_is_promised_only_with_restore (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (KgKeyList) keys = fill_sample (database);
  g_autoptr (KgDeletion) allowed = kg_deletion_new (database, keys);
  g_autoptr (KgDeletion) forbidden = kg_deletion_new (database, keys);

  assert_run (kg_deletion_new_measure_job (allowed), "11 0 0");
  g_assert_true (kg_deletion_can_undo (allowed));
  test_assert_reply (database, "DBSIZE", "11");

  test_run (database, "ACL SETUSER default -@dangerous");
  g_free (run (kg_deletion_new_measure_job (forbidden)));
  g_assert_false (kg_deletion_can_undo (forbidden));
  g_assert_cmpstr (kg_deletion_find_refused_command (forbidden), ==, "RESTORE");
}

/* Under a volatile policy, the spare key is the first to be evicted. */
static void
test_evicted_collection_replaces_nothing (void)
{
  g_autoptr (TestRedis) redis = test_redis_start ("--maxmemory-policy", "volatile-lru", NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (GFile) file = g_file_new_build_filename (redis->folder, "keys", NULL);
  g_autoptr (KgKeyList) keys = NULL;

  test_run (database, "EVAL \"for i = 1, 20000 do "
                      "redis.call('RPUSH', KEYS[1], string.rep('x', 500)) end\" 1 queue");
  keys = list_keys (database);
  assert_run (kg_export_job_new (database, keys, file, KG_KEY_FILE_JSON_LINES), "1 0 0");
  test_run (database, "LTRIM queue 0 1");
  test_run (database, "CONFIG SET maxmemory 8mb");

  assert_run (new_import (database, file, TRUE), "0 0 1");
  test_assert_reply (database, "LLEN queue", "2");
  test_assert_reply (database, "DBSIZE", "1");
}

static void
test_collection_never_keeps_the_spare_ttl (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (GFile) file = g_file_new_build_filename (redis->folder, "keys", NULL);
  g_autoptr (KgKeyList) keys = NULL;

  test_run (database, "RPUSH queue a");
  keys = list_keys (database);
  assert_run (kg_export_job_new (database, keys, file, KG_KEY_FILE_JSON_LINES), "1 0 0");
  test_run (database, "ACL SETUSER default -persist");

  assert_run (new_import (database, file, TRUE), "0 0 1");
  test_assert_reply (database, "PTTL queue", "-1");
  test_assert_reply (database, "DBSIZE", "1");
}

/* Enough small collections that the last are renamed without a look at how their building went. */
static void
write_small_collections (TestRedis *redis)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (int i = 0; i < 7000; i++)
    g_string_append_printf (text, "{\"key\":\"h%d\",\"type\":\"hash\",\"value\":[[\"f\",\"v\"]]}\n",
                            i);
  test_write_file (
      redis->folder, "keys",
      "%s{\"key\":\"bad\",\"type\":\"zset\",\"value\":[[\"a\",\"1\"],[\"b\",\"x\"]]}\n"
      "{\"key\":\"old\",\"type\":\"list\",\"value\":[\"new\"]}\n"
      "{\"key\":\"timed\",\"type\":\"set\",\"value\":[\"a\"],\"expires_at\":%" G_GINT64_FORMAT
      "}\n",
      text->str, g_get_real_time () / 1000 + 5000000);
}

static void
test_small_collections_are_whole_or_absent (void)
{
  static const struct
  {
    const char *rules;
    gboolean replaces;
    const char *outcome;
    const char *old;
    const char *lasting_keys;
  } cases[] = {
    { "+@all", FALSE, "7001 1 1", "[kept]", "7002" },
    { "+@all", TRUE, "7002 0 1", "[new]", "7002" },
    { "-del", FALSE, "7001 1 1", "[kept]", "7002" },
    { "-rpush", TRUE, "7001 0 2", "[kept]", "7002" },
    { "-pexpire", TRUE, "0 0 7003", "[kept]", "2" },
    { "-rename", TRUE, "0 0 7003", "[kept]", "2" },
  };
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (GFile) file = g_file_new_build_filename (redis->folder, "keys", NULL);

  write_small_collections (redis);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (KgDatabase) database = test_database_open (redis->port);

      test_run (database, "FLUSHALL");
      test_run (database, "SET bad kept");
      test_run (database, "RPUSH old kept");
      test_run (database, "ACL SETUSER default %s", cases[i].rules);
      assert_run (new_import (database, file, cases[i].replaces), cases[i].outcome);
      test_run (database, "ACL SETUSER default +@all");
      test_assert_reply (database, "GET bad", "kept");
      test_assert_reply (database, "LRANGE old 0 -1", cases[i].old);
      test_assert_reply (database,
                         "EVAL \"local n = 0 for _, key in ipairs(redis.call('KEYS', '*')) do "
                         "if redis.call('TTL', key) < 0 then n = n + 1 end end return n\" 0",
                         cases[i].lasting_keys);
    }
}

static const struct
{
  const char *text;
  const char *outcome;
  const char *probe;
  const char *reply;
} files[] = {
  { "\xEF\xBB\xBF Key ;TYPE;Field;Value\r\n\r\nh;Hash;a;1\r\ns;;;\"x;\"\"y\"\r\n;;;\r\nh;hash;b;2",
    "2 0 0", "MGET s", "[x;\"y]" },
  { "value\tkey\n1\ta\n", "1 0 0", "GET a", "1" },
  { "key,value\na,1\nb,\"open\n", "Row 3: A quote is not closed", "DBSIZE", "0" },
  { "key,value\na,1,\nb,hello, world\n",
    "Row 3: It has more cells than the header. Quote a value that holds the separator.", "DBSIZE",
    "0" },
  { "key,value,TTL\na,1,60\n",
    "The column “ttl” is not read. Give times in “expires_at”, or remove it.", "DBSIZE", "0" },
  { "SET a 1\nMULTI\nSET b 2\n", "Command 4: The file ends after MULTI, without EXEC", "DBSIZE",
    "0" },
  { "SET a 1\nSET b id,key,value\n", "2 0 0", "GET b", "id,key,value" },
  { "MULTI\nSET a x\nINCR a\nEXEC\n", "3 0 1", "GET a", "x" },
  { "Key,Value,Expires At\na,1,2001-01-01 10:00:00\n", "0 1 0", "DBSIZE", "0" },
  { "{\"key\":\"a\",\"value\":\"1\"}\r{\"key\":\"b\",\"value\":\"2\"}\r", "2 0 0", "MGET a b",
    "[1, 2]" },
  { "{\"key\":\"a\",\"value\":\"1\"}{\"key\":\"b\",\"value\":\"2\"}", "0 0 1", "DBSIZE", "0" },
  { "{\"key\":\"a\",\"value\":\"1\",\"ttl\":60}", "0 0 1", "DBSIZE", "0" },
  { "{\"key\":\"a\",\"value\":\"1\",\"expires_at\":4000000000}", "0 0 1", "DBSIZE", "0" },
  { "key,value\na,1\na,2\n", "Row 3: An earlier row gives this key another value", "DBSIZE", "0" },
  { "key,value,expires_at\na,1,2001-01-01 10:00:00\n", "0 1 0", "DBSIZE", "0" },
  { "key,type,field,value\nz,zset,a,1\nz,zset,b,high\n", "0 0 1", "DBSIZE", "0" },
  { "key,value\na,\xD6\xD0\n", "The file is not UTF-8 text. Save it as UTF-8.", "DBSIZE", "0" },
  { "\xEF\xBB\xBF{\"key\":\"a\",\"value\":\"1\"}\r\n\r\n{\"key\":\"b\",\"value\":19.90}\r\n{\"key\"",
    "1 0 2", "MGET a b", "[1, (nil)]" },
  { "{\"key\":\"a\",\"value\":\"x\\u0000y\"}", "1 0 0", "STRLEN a", "3" },
  { "{\"key\":\"a\",\"value\":\"\\u4e2d\\ud83d\\ude00\\/\\\\u\"}", "1 0 0", "GET a", "中😀/\\u" },
  { "{\"key\":\"a\",\"value\":\"\\ud83d\"}", "0 0 1", "DBSIZE", "0" },
  { "{\"key\":\"a\",\"value\":\"C:\\data\"}", "0 0 1", "DBSIZE", "0" },
  { "{ \"value\" : [ [ \"f\" , { \"base64\" : \"dg==\" } ] , [\"g\",\"\"] ] , \"more\" : "
    "{ \"key\" : [ 1e3 , true , null , [ ] ] } , \"expires_at\" : null , \"type\" : \"HASH\" , "
    "\"key\" : \"h\" }",
    "1 0 0", "HGETALL h", "[f, v, g, ]" },
  { "{\"key\":\"a\",\"type\":\"list\",\"value\":[\"x\",]}\n"
    "{\"key\":\"a\",\"type\":\"list\",\"value\":[[]]}\n"
    "{\"key\":\"a\",\"type\":\"list\",\"value\":[]}\n"
    "{\"key\":\"a\",\"type\":\"hash\",\"value\":[[\"f\",[\"v\"]]]}\n"
    "{\"key\":\"a\",\"value\":{\"base64\":\"dg\"}}\n"
    "{\"key\":\"a\",\"value\":\"1\",\"expires_at\":4000000000000.5}\n",
    "0 0 6", "DBSIZE", "0" },
  { "{\"keyglass\":2}\n{\"key\":\"a\",\"value\":\"1\"}", "The file was written by a newer Keyglass",
    "DBSIZE", "0" },
  { "# seed\r\nset a \"1 2\"\r\n\r\nINCR a\r\n", "1 0 1", "GET a", "1 2" },
  { "SET a 1\r\n*3\r\n$3\r\nSET\r\n$1\r\nb\r\n$9\r\ncut",
    "Command 2: It is cut off, or its line ends were changed", "DBSIZE", "0" },
};

static void
test_files_as_users_save_them (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (GFile) file = g_file_new_build_filename (redis->folder, "keys", NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    {
      test_run (database, "FLUSHALL");
      test_write_file (redis->folder, "keys", "%s", files[i].text);
      assert_run (new_import (database, file, FALSE), files[i].outcome);
      test_assert_reply (database, files[i].probe, files[i].reply);
    }

  test_write_file (redis->folder, "keys", "Set prices 2030\r\n\r\nkey,value\r\na,1\r\n");
  g_assert_false (kg_key_file_detect (file, &(KgKeyFileFormat){ 0 }, NULL));
}

static void
test_commands_beyond_a_batch (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (GFile) file = g_file_new_build_filename (redis->folder, "keys", NULL);
  g_autoptr (GString) many = g_string_new (NULL);

  for (int i = 0; i < 2500; i++)
    g_string_append (many, "INCR n\n");
  test_write_file (redis->folder, "keys", "%sSELECT 1\nSET a 1\n", many->str);
  assert_run (
      new_import (database, file, FALSE),
      "Command 2501: “SELECT 1” would change or hold up the connection, so it cannot be imported");
  test_assert_reply (database, "DBSIZE", "0");

  test_write_file (redis->folder, "keys", "MULTI\n%sEXEC\n", many->str);
  assert_run (new_import (database, file, FALSE), "2502 0 0");
  test_assert_reply (database, "GET n", "2500");
}

static void
test_other_managers_dumps (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (GFile) file = g_file_new_build_filename (redis->folder, "dump.csv", NULL);
  g_autoptr (GString) hex = g_string_new (NULL);
  g_autoptr (KgReply) dump = NULL;
  const char *payload;
  gsize size;

  test_run (database, "SET model v");
  dump = test_query (database, "DUMP model");
  payload = kg_reply_get_data (dump, &size);
  for (gsize i = 0; i < size; i++)
    g_string_append_printf (hex, "%02x", (guchar) payload[i]);
  test_write_file (redis->folder, "dump.csv",
                   "61,%s,5000000\r\n62,%s,%" G_GINT64_FORMAT "\n63,%s,-1\n64,%s", hex->str,
                   hex->str, g_get_real_time () / 1000 + 5000000, hex->str, hex->str);
  assert_run (new_import (database, file, FALSE), "4 0 0");
  g_assert_cmpint (ABS (test_query_integer (database, "TTL a") - 4900), <=, 100);
  g_assert_cmpint (ABS (test_query_integer (database, "TTL b") - 4900), <=, 100);
  test_assert_reply (database, "TTL c", "-1");
  test_assert_reply (database, "GET d", "v");
}

static void
test_export_is_safe (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (KgKeyList) keys = fill_sample (database);
  g_autoptr (GFile) file = g_file_new_build_filename (redis->folder, "keys", NULL);
  KgJob *first = kg_export_job_new (database, keys, file, KG_KEY_FILE_JSON_LINES);
  KgJob *cancelled = kg_export_job_new (database, keys, file, KG_KEY_FILE_JSON_LINES);
  g_autofree char *text = NULL;

  kg_job_cancel (first);
  assert_run (first, "Cancelled");
  g_assert_false (g_file_query_exists (file, NULL));

  assert_run (kg_export_job_new (database, keys, file, KG_KEY_FILE_CSV), "11 0 0");
  kg_job_cancel (cancelled);
  assert_run (cancelled, "Cancelled");
  g_assert_true (g_file_load_contents (file, NULL, &text, NULL, NULL, NULL));
  g_assert_nonnull (strstr (text, ",\"'=SUM(A1),"));
  g_assert_nonnull (strstr (text, ",'@at,"));

  assert_run (kg_export_job_new (database, keys, file, KG_KEY_FILE_COMMANDS), "11 0 0");
  test_run (database, "FLUSHALL");
  test_shell_run (redis->folder, "redis-cli -p %u --pipe < keys", redis->port);
  g_assert_cmpint (test_query_integer (database, "DBSIZE"), ==, N_SAMPLE_KEYS);
}

/* Strings are read many to a command, so one refusal must not cost the others. */
static void
test_strings_that_are_refused (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (GFile) file = g_file_new_build_filename (redis->folder, "keys", NULL);
  g_autoptr (KgKeyList) keys = NULL;

  test_fill (database, "key:", 250);
  test_run (database, "SET secret 1");
  keys = list_keys (database);
  test_run (database, "ACL SETUSER default resetkeys ~key:* %%W~secret");
  assert_run (kg_export_job_new (database, keys, file, KG_KEY_FILE_JSON_LINES), "250 0 1");
  test_run (database, "ACL SETUSER default allkeys -mget");
  assert_run (kg_export_job_new (database, keys, file, KG_KEY_FILE_JSON_LINES), "251 0 0");
}

static void
test_copy_in_many_batches (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (TestRedis) other = test_redis_start (NULL);
  g_autoptr (KgDatabase) source = test_database_open (redis->port);
  g_autoptr (KgDatabase) target = test_database_open (other->port);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (KgKeyList) keys = NULL;
  g_autoptr (KgJob) job = NULL;

  test_fill (source, "key:", 9000);
  test_run (source, "RPUSH last a b");
  test_run (source, "EXPIRE last 5000");
  test_run (source, "SETRANGE key:1 100000 end");
  keys = list_keys (source);
  test_run (source, "DEL key:4000");
  assert_run (kg_copy_job_new (source, keys, target, FALSE), "9000 1 0");
  test_assert_reply (target, "DBSIZE", "9000");
  test_assert_reply (target, "TTL key:8999", "-1");
  g_assert_cmpint (ABS (test_query_integer (target, "TTL last") - 4900), <=, 100);

  /* Refusals come back after later batches have been read as payloads too. */
  test_run (target, "FLUSHALL");
  test_run (target, "ACL SETUSER default -restore");
  assert_run (kg_copy_job_new (source, keys, target, FALSE), "9000 1 0");
  test_assert_reply (target, "LRANGE last 0 -1", "[a, b]");
  test_assert_reply (target, "GETRANGE key:1 100000 -1", "end");

  test_run (target, "FLUSHALL");
  test_run (target, "CLIENT PAUSE 600000 WRITE");
  job = kg_copy_job_new (source, keys, target, FALSE);
  kg_job_run_async (job, test_store_result, &result);
  test_wait_until (test_node_says (other->port, NULL, "INFO clients", "blocked_clients:1"));
  kg_job_cancel (job);
  test_node_tell (other->port, NULL, "CLIENT UNPAUSE");
  g_assert_false (kg_job_run_finish (job, test_await (&result), NULL));
  g_assert_cmpuint (kg_job_get_count (job, KG_OUTCOME_DONE), >, 0);
  g_assert_cmpint (test_query_integer (target, "DBSIZE"), ==,
                   kg_job_get_count (job, KG_OUTCOME_DONE));
}

static void
log_cb (GString *log, const char *address, int number, const char *line)
{
  g_string_append_printf (log, "%s\n", line);
}

static void
test_log_counts_a_long_batch (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (GFile) file = g_file_new_build_filename (redis->folder, "keys", NULL);
  g_autoptr (GString) log = g_string_new (NULL);
  KgSession *session = kg_database_get_session (database);
  g_autoptr (KgKeyList) keys = NULL;

  test_fill (database, "key:", 500);
  keys = list_keys (database);
  g_signal_connect_swapped (session, "command-sent", G_CALLBACK (log_cb), log);
  assert_run (kg_export_job_new (database, keys, file, KG_KEY_FILE_JSON_LINES), "500 0 0");
  test_wait_until (strstr (log->str, "PTTL key:66\n") != NULL
                   && strstr (log->str, "… and 1300 more commands\n") != NULL);
  g_assert_null (strstr (log->str, "PTTL key:67\n"));
  g_signal_handlers_disconnect_by_data (session, log);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/jobs/among-servers", test_among_servers);
  g_test_add_func ("/jobs/into-cluster", test_into_cluster);
  g_test_add_func ("/jobs/undo-has-the-last-write", test_undo_has_the_last_write);
  g_test_add_func ("/jobs/delete-without-transactions", test_delete_without_transactions);
  g_test_add_func ("/jobs/undo-needs-restore", test_undo_is_promised_only_with_restore);
  g_test_add_func ("/jobs/evicted-collection", test_evicted_collection_replaces_nothing);
  g_test_add_func ("/jobs/spare-ttl", test_collection_never_keeps_the_spare_ttl);
  g_test_add_func ("/jobs/small-collections", test_small_collections_are_whole_or_absent);
  g_test_add_func ("/jobs/copy-in-many-batches", test_copy_in_many_batches);
  g_test_add_func ("/jobs/strings-that-are-refused", test_strings_that_are_refused);
  g_test_add_func ("/jobs/log-counts-a-long-batch", test_log_counts_a_long_batch);
  g_test_add_func ("/jobs/files-as-users-save-them", test_files_as_users_save_them);
  g_test_add_func ("/jobs/commands-beyond-a-batch", test_commands_beyond_a_batch);
  g_test_add_func ("/jobs/other-managers-dumps", test_other_managers_dumps);
  g_test_add_func ("/jobs/export-is-safe", test_export_is_safe);
  return g_test_run ();
}
