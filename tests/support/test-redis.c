#include "test-redis.h"

/* Tests run side by side, so another may take a free port before the server does. */
#define START_ATTEMPTS 5

static gboolean
launch (TestRedis *redis)
{
  test_redis_kill (redis);
  redis->process = test_process_start ((const char *const *) redis->argv);
  return test_process_wait_for_port (redis->process, redis->port);
}

TestRedis *
test_redis_start (const char *first_argument, ...)
{
  const char *program = g_getenv ("KEYGLASS_TEST_REDIS");
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  TestRedis *redis = g_new0 (TestRedis, 1);
  va_list words;

  redis->folder = test_folder_new ();
  g_strv_builder_add_many (builder, program != NULL ? program : "redis-server", "--port", "0",
                           "--bind", "127.0.0.1", "--dir", redis->folder, "--save", "",
                           "--appendonly", "no", NULL);
  va_start (words, first_argument);
  for (const char *word = first_argument; word != NULL; word = va_arg (words, const char *))
    g_strv_builder_add (builder, word);
  va_end (words);
  redis->argv = g_strv_builder_end (builder);

  for (int attempt = 0; attempt < START_ATTEMPTS; attempt++)
    {
      redis->port = test_free_port ();
      g_free (redis->argv[2]);
      redis->argv[2] = g_strdup_printf ("%u", redis->port);
      if (launch (redis))
        return redis;
    }
  g_error ("%s did not start", redis->argv[0]);
}

void
test_redis_restart (TestRedis *redis)
{
  g_assert_true (launch (redis));
}

void
test_redis_kill (TestRedis *redis)
{
  g_clear_pointer (&redis->process, test_process_end);
}

void
test_redis_free (TestRedis *redis)
{
  test_redis_kill (redis);
  test_folder_free (redis->folder);
  g_strfreev (redis->argv);
  g_free (redis);
}
