/* An engine on the test's own thread, with virtual time and clients that need no socket. */

#pragma once

#include "server/client.h"
#include "server/server.h"
#include "test-process.h"
#include "test-text.h"

typedef struct
{
  KgeServer *server;
  KgeClient *client; /* The one that assert_reply() uses. */
  TestFolder *folder;
  gint64 microseconds;
} TestEngine;

/* Without persistence, in a scratch folder. The arguments are names and values of further
 * directives, and end with NULL. */
TestEngine *test_engine_new_with (const char *first_name, ...);
#define test_engine_new() test_engine_new_with (NULL)

void test_engine_free (TestEngine *engine);

/* Moves the clock, and lets all the work that falls due finish. */
void test_engine_advance_ms (TestEngine *engine, gint64 milliseconds);

/* A field of INFO. */
guint64 test_engine_stat (TestEngine *engine, const char *name);

/* A further client, which the engine frees. */
KgeClient *test_engine_connect (TestEngine *engine);

/* Sends bytes as they are, or none, and returns all that the client has been sent since last time.
 */
GString *test_client_exchange (KgeClient *client, KgeSlice bytes);

/* Sends a command, with words and quotes as in redis-cli, and returns as above. Free with g_free().
 */
char *test_client_ask (KgeClient *client, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* An empty @command sends nothing: it checks what has arrived meanwhile. */
#define assert_client_reply(client, command, expected)                                             \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *reply_ = test_client_ask (client, "%s", command);                             \
    g_assert_cmpstr (reply_, ==, expected);                                                        \
  }                                                                                                \
  G_STMT_END

#define assert_reply(engine, command, expected)                                                    \
  assert_client_reply ((engine)->client, command, expected)

/* @pattern is for g_pattern_match_simple(). */
#define assert_client_matches(client, command, pattern)                                            \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *reply_ = test_client_ask (client, "%s", command);                             \
    assert_like (reply_, pattern);                                                                 \
  }                                                                                                \
  G_STMT_END

#define assert_matches(engine, command, pattern)                                                   \
  assert_client_matches ((engine)->client, command, pattern)

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestEngine, test_engine_free)
