#include "test-engine.h"

static void
test_field_lives_through_its_deadline (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "HSET cart a 1 b 2", ":2\r\n");
  assert_reply (engine, "HPEXPIRE cart 1500 FIELDS 2 a absent", "*2\r\n:1\r\n:-2\r\n");
  test_engine_advance_ms (engine, 400);
  assert_reply (engine, "HPTTL cart FIELDS 2 a b", "*2\r\n:1100\r\n:-1\r\n");
  assert_reply (engine, "HTTL cart FIELDS 1 a", "*1\r\n:2\r\n");
  test_engine_advance_ms (engine, 1100);
  assert_reply (engine, "HGET cart a", "$1\r\n1\r\n");
  test_engine_advance_ms (engine, 1);
  assert_reply (engine, "HGETALL cart", "*2\r\n$1\r\nb\r\n$1\r\n2\r\n");
}

static void
test_untouched_hash_goes_with_its_last_field (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("notify-keyspace-events", "Khg", NULL);
  KgeClient *listener = test_engine_connect (engine);

  assert_reply (engine, "HSETEX draft PX 100 FIELDS 2 a 1 b 2", ":1\r\n");
  assert_reply (engine, "RENAME draft cart", "+OK\r\n");
  assert_client_matches (listener, "SUBSCRIBE __keyspace@0__:cart", "*subscribe*");
  test_engine_advance_ms (engine, 200);
  assert_client_matches (listener, "", "*\r\nhexpired\r\n*\r\ndel\r\n");
  assert_reply (engine, "DBSIZE", ":0\r\n");
  g_assert_cmpuint (test_engine_stat (engine, "expired_subkeys"), ==, 2);
}

static void
test_command_on_a_field_leaves_the_rest_to_the_sweep (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("enable-debug-command", "yes", NULL);

  assert_reply (engine, "DEBUG SET-ACTIVE-EXPIRE 0", "+OK\r\n");
  assert_reply (engine, "HSET h kept 1", ":1\r\n");
  for (int i = 1; i <= 2000; i++)
    g_free (test_client_ask (engine->client, "HSETEX h PX %d FIELDS 1 f%d 5", i, i));
  test_engine_advance_ms (engine, 3000);
  assert_reply (engine, "HMGET h f2000 kept f1999", "*3\r\n$-1\r\n$1\r\n1\r\n$-1\r\n");
  assert_reply (engine, "HINCRBY h f1998 1", ":1\r\n");
  assert_reply (engine, "HSET h f1997 new", ":1\r\n");
  assert_reply (engine, "HDEL h f1996", ":0\r\n");
  assert_reply (engine, "HPERSIST h FIELDS 1 f1995", "*1\r\n:-2\r\n");
  assert_reply (engine, "HSETEX h FXX FIELDS 1 f1994 new", ":0\r\n");
  g_assert_cmpuint (test_engine_stat (engine, "expired_subkeys"), <, 1000);
  assert_reply (engine, "HLEN h", ":3\r\n");
}

/* Field i falls due after i milliseconds; they come in a scattered order. */
static TestEngine *
new_engine_with_timed_fields (int count)
{
  TestEngine *engine =
      test_engine_new_with ("enable-debug-command", "yes", "notify-keyspace-events", "Khg", NULL);

  assert_reply (engine, "DEBUG SET-ACTIVE-EXPIRE 0", "+OK\r\n");
  for (int i = 0; i < count; i++)
    g_free (test_client_ask (engine->client, "HSETEX h PX %d FIELDS 1 f%d 5", i * 7919 % count + 1,
                             i * 7919 % count + 1));
  return engine;
}

static void
test_counting_leaves_overdue_fields_to_the_sweep (void)
{
  g_autoptr (TestEngine) engine = new_engine_with_timed_fields (9000);

  for (int passed = 1000; passed <= 9000; passed += 1000)
    {
      g_autofree char *length = g_strdup_printf (":%d\r\n", 9001 - passed);

      test_engine_advance_ms (engine, 1000);
      assert_reply (engine, "HLEN h", length);
      assert_reply (engine, "EXISTS h", ":1\r\n");
    }
  assert_reply (engine, "HSCAN h 0 COUNT 100000 NOVALUES",
                "*2\r\n$1\r\n0\r\n*1\r\n$5\r\nf9000\r\n");
  assert_reply (engine, "TYPE h", "+hash\r\n");
  assert_matches (engine, "MEMORY USAGE h", ":*");
  assert_reply (engine, "RENAME h moved", "+OK\r\n");
  g_assert_cmpuint (test_engine_stat (engine, "expired_subkeys"), <, 2000);
  assert_reply (engine, "HRANDFIELD moved", "$5\r\nf9000\r\n");
  assert_reply (engine, "HKEYS moved", "*1\r\n$5\r\nf9000\r\n");
}

static void
test_hash_of_overdue_fields_goes_whole (void)
{
  g_autoptr (TestEngine) engine = new_engine_with_timed_fields (3000);
  KgeClient *listener = test_engine_connect (engine);

  assert_reply (engine, "EXPIRE h 100", ":1\r\n");
  test_engine_advance_ms (engine, 3000);
  assert_reply (engine, "EXISTS h", ":1\r\n");
  assert_client_matches (listener, "SUBSCRIBE __keyspace@0__:h", "*subscribe*");
  test_engine_advance_ms (engine, 1);
  assert_reply (engine, "HSET h new 1", ":1\r\n");
  assert_client_matches (listener, "", "*\r\nhexpired\r\n*\r\ndel\r\n*\r\nhset\r\n");
  assert_reply (engine, "TTL h", ":-1\r\n");
  g_assert_cmpuint (test_engine_stat (engine, "expired_subkeys"), ==, 3000);
  g_assert_cmpuint (test_engine_stat (engine, "expired_keys"), ==, 0);
}

static void
test_sweep_does_not_rest_within_a_hash (void)
{
  g_autoptr (TestEngine) engine = new_engine_with_timed_fields (9000);

  assert_reply (engine, "HSET h kept 1", ":1\r\n");
  test_engine_advance_ms (engine, 10000);
  assert_reply (engine, "DEBUG SET-ACTIVE-EXPIRE 1", "+OK\r\n");
  test_engine_advance_ms (engine, 1);
  g_assert_cmpuint (test_engine_stat (engine, "expired_subkeys"), ==, 9000);
}

static void
test_hash_goes_with_its_last_running_field (void)
{
  g_autoptr (TestEngine) engine = new_engine_with_timed_fields (3000);

  test_engine_advance_ms (engine, 3000);
  assert_reply (engine, "HDEL h f3000", ":1\r\n");
  assert_reply (engine, "EXISTS h", ":0\r\n");
}

static void
test_opening_expires_without_the_sweep (void)
{
  g_autoptr (TestEngine) engine = test_engine_new_with ("enable-debug-command", "yes", NULL);

  assert_reply (engine, "DEBUG SET-ACTIVE-EXPIRE 0", "+OK\r\n");
  assert_reply (engine, "HSETEX opened PX 100 FIELDS 1 a 1", ":1\r\n");
  assert_reply (engine, "HSETEX untouched PX 100 FIELDS 1 a 1", ":1\r\n");
  test_engine_advance_ms (engine, 200);
  assert_reply (engine, "HLEN opened", ":0\r\n");
  assert_reply (engine, "DBSIZE", ":1\r\n");
  assert_reply (engine, "DEBUG SET-ACTIVE-EXPIRE 1", "+OK\r\n");
  test_engine_advance_ms (engine, 200);
  assert_reply (engine, "DBSIZE", ":0\r\n");
}

static void
test_info_counts_hashes_with_deadlines (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "HSETEX a EX 100 FIELDS 2 f 1 g 1", ":1\r\n");
  assert_reply (engine, "COPY a b", ":1\r\n");
  assert_reply (engine, "COPY a c", ":1\r\n");
  assert_reply (engine, "RENAME a d", "+OK\r\n");
  assert_reply (engine, "EXPIRE d 50", ":1\r\n");
  assert_matches (engine, "INFO keyspace", "*,subexpiry=3\r\n*");
  assert_reply (engine, "HPERSIST b FIELDS 2 f g", "*2\r\n:1\r\n:1\r\n");
  assert_reply (engine, "SET c text", "+OK\r\n");
  assert_matches (engine, "INFO keyspace", "*,subexpiry=1\r\n*");
  assert_reply (engine, "DEL d", ":1\r\n");
  assert_matches (engine, "INFO keyspace", "*,avg_ttl=0\r\n*");
}

static void
test_hash_outlives_its_timed_field (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "HSET cart a 1 b 2", ":2\r\n");
  assert_reply (engine, "PEXPIRE cart 1000", ":1\r\n");
  assert_reply (engine, "HPEXPIRE cart 50 FIELDS 1 a", "*1\r\n:1\r\n");
  test_engine_advance_ms (engine, 200);
  assert_matches (engine, "INFO keyspace", "*keys=1,expires=1,avg_ttl=800\r\n*");
  test_engine_advance_ms (engine, 1000);
  assert_reply (engine, "DBSIZE", ":0\r\n");
}

static void
test_which_writes_keep_the_deadline (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "HSETEX h PX 100 FIELDS 5 a 1 b 1 c 1 d 1 e 1", ":1\r\n");
  assert_reply (engine, "HINCRBY h a 1", ":2\r\n");
  assert_reply (engine, "HINCRBYFLOAT h b 0.5", "$3\r\n1.5\r\n");
  assert_reply (engine, "HSETEX h KEEPTTL FIELDS 1 c longer-than-it-was", ":1\r\n");
  assert_reply (engine, "HSET h d 2", ":0\r\n");
  assert_reply (engine, "HGETEX h PERSIST FIELDS 1 e", "*1\r\n$1\r\n1\r\n");
  assert_reply (engine, "HPTTL h FIELDS 5 a b c d e",
                "*5\r\n:100\r\n:100\r\n:100\r\n:-1\r\n:-1\r\n");
}

static void
test_past_deadline_deletes_at_once (void)
{
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "HSET h a 1 b 2 c 3", ":3\r\n");
  assert_reply (engine, "HEXPIRE h 0 FIELDS 2 a a", "*2\r\n:2\r\n:-2\r\n");
  assert_reply (engine, "HGETEX h EXAT 1 FIELDS 1 b", "*1\r\n$1\r\n2\r\n");
  assert_reply (engine, "HGETDEL h FIELDS 2 c b", "*2\r\n$1\r\n3\r\n$-1\r\n");
  assert_reply (engine, "HSETEX h EXAT 1 FIELDS 2 a 1 a 2", ":1\r\n");
  assert_reply (engine, "EXISTS h", ":0\r\n");
}

static void
test_malformed_call_changes_nothing (void)
{
  static const char *const calls[] = {
    "HEXPIRE h 10 FIELDS 2 a",       "HEXPIRE h 10 FIELDS 1 a b",
    "HEXPIRE h 10 NX XX FIELDS 1 a", "HEXPIRE h -1 FIELDS 1 a",
    "HEXPIRE h 10 NX NX FIELDS",     "HPEXPIREAT h 70368744177664 FIELDS 1 a",
    "HGETEX h FIELDS 1 a EX",        "HGETEX h EX 1 PERSIST FIELDS 1 a",
    "HGETDEL h FIELDS 0 a",          "HSETEX h FIELDS 2 a 1 b",
    "HSETEX h FNX FXX FIELDS 1 a 2", "HSETEX h FIELDS 9223372036854775807 a 2",
  };
  g_autoptr (TestEngine) engine = test_engine_new ();

  assert_reply (engine, "HSET h a 1", ":1\r\n");
  for (guint i = 0; i < G_N_ELEMENTS (calls); i++)
    assert_matches (engine, calls[i], "-ERR *");
  assert_reply (engine, "HGETALL h", "*2\r\n$1\r\na\r\n$1\r\n1\r\n");
  assert_reply (engine, "HTTL h FIELDS 1 a", "*1\r\n:-1\r\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/field-expiry/field-lives-through-its-deadline",
                   test_field_lives_through_its_deadline);
  g_test_add_func ("/field-expiry/untouched-hash-goes-with-its-last-field",
                   test_untouched_hash_goes_with_its_last_field);
  g_test_add_func ("/field-expiry/which-writes-keep-the-deadline",
                   test_which_writes_keep_the_deadline);
  g_test_add_func ("/field-expiry/past-deadline-deletes-at-once",
                   test_past_deadline_deletes_at_once);
  g_test_add_func ("/field-expiry/malformed-call-changes-nothing",
                   test_malformed_call_changes_nothing);
  g_test_add_func ("/field-expiry/opening-expires-without-the-sweep",
                   test_opening_expires_without_the_sweep);
  g_test_add_func ("/field-expiry/command-on-a-field-leaves-the-rest",
                   test_command_on_a_field_leaves_the_rest_to_the_sweep);
  g_test_add_func ("/field-expiry/counting-leaves-them-to-the-sweep",
                   test_counting_leaves_overdue_fields_to_the_sweep);
  g_test_add_func ("/field-expiry/sweep-does-not-rest-within-a-hash",
                   test_sweep_does_not_rest_within_a_hash);
  g_test_add_func ("/field-expiry/overdue-hash-goes-whole", test_hash_of_overdue_fields_goes_whole);
  g_test_add_func ("/field-expiry/hash-goes-with-its-last-running-field",
                   test_hash_goes_with_its_last_running_field);
  g_test_add_func ("/field-expiry/info-counts-hashes-with-deadlines",
                   test_info_counts_hashes_with_deadlines);
  g_test_add_func ("/field-expiry/hash-outlives-field", test_hash_outlives_its_timed_field);
  return g_test_run ();
}
