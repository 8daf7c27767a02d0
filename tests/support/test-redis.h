/* A real Redis on a free loopback port, with a scratch folder and no persistence.
 * KEYGLASS_TEST_REDIS names the program; the default is `redis-server`. */

#pragma once

#include "test-process.h"

typedef struct
{
  guint16 port;
  TestFolder *folder;
  GSubprocess *process;
  GStrv argv;
} TestRedis;

/* The arguments are further words for the server's command line, and end with NULL. */
TestRedis *test_redis_start (const char *first_argument, ...);

/* The same for any server. @program is its name and, if need be, a configuration file. Returns NULL
 * if it ends before it listens. */
TestRedis *test_redis_try_start (const char *const *program, const char *const *arguments);

/* Kills the server, if it runs, and starts it again on the same port and folder. */
void test_redis_restart (TestRedis *redis);

void test_redis_kill (TestRedis *redis);
void test_redis_free (TestRedis *redis);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestRedis, test_redis_free)
