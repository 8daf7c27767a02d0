#include "test-session.h"

static void
test_round_trip (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);

  test_fill (database, "k", 1000);
  test_assert_reply (database, "MGET k1 x k2", "[1, (nil), 2]");
  test_assert_reply (database, "CLIENT GETNAME", "keyglass");
  test_redis_restart (redis);
  test_assert_reply (database, "DBSIZE", "0");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/single/round-trip", test_round_trip);
  return g_test_run ();
}
