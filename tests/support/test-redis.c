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
test_redis_try_start (const char *const *program, const char *const *arguments)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autoptr (TestRedis) redis = g_new0 (TestRedis, 1);
  guint port_index = g_strv_length ((char **) program) + 1;

  redis->folder = test_folder_new ();
  g_strv_builder_addv (builder, (const char **) program);
  g_strv_builder_add_many (builder, "--port", "0", "--bind", "127.0.0.1", "--dir", redis->folder,
                           "--save", "", "--appendonly", "no", NULL);
  g_strv_builder_addv (builder, (const char **) arguments);
  redis->argv = g_strv_builder_end (builder);

  for (int attempt = 0; attempt < START_ATTEMPTS; attempt++)
    {
      redis->port = test_free_port ();
      g_free (redis->argv[port_index]);
      redis->argv[port_index] = g_strdup_printf ("%u", redis->port);
      if (launch (redis))
        return g_steal_pointer (&redis);
    }
  return NULL;
}

TestRedis *
test_redis_start (const char *first_argument, ...)
{
  const char *chosen = g_getenv ("KEYGLASS_TEST_REDIS");
  const char *program[] = { chosen != NULL ? chosen : "redis-server", NULL };
  g_autoptr (GPtrArray) arguments = g_ptr_array_new ();
  TestRedis *redis;
  va_list words;

  va_start (words, first_argument);
  for (const char *word = first_argument; word != NULL; word = va_arg (words, const char *))
    g_ptr_array_add (arguments, (char *) word);
  va_end (words);
  g_ptr_array_add (arguments, NULL);
  if ((redis = test_redis_try_start (program, (const char *const *) arguments->pdata)) == NULL)
    g_error ("%s did not start", program[0]);
  return redis;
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
