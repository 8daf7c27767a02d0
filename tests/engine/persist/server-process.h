/* A server in a process of its own, with a connection to it: the engine, Redis or Valkey. */

#pragma once

#include "base/slice.h"
#include "test-redis.h"
#include "test-text.h"

typedef struct
{
  TestRedis *process;
  gboolean is_engine;
  GSocket *socket;
  GString *input;
} Server;

/* The programs of Debian's Redis and of those in KEYGLASS_PEERS. */
GStrv list_peers (void);

/* Adds @test once for each of them, under @path. It is given the program. */
void add_test_for_peers (const char *path, GTestDataFunc test);

/* @program is NULL for the engine. Persistence is off, unless the further arguments, written as for
 * a shell, say otherwise. Returns once the data is loaded. */
Server *server_start (const char *program, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* NULL if the server refuses what is in @folder. */
Server *server_try_start (const char *program, const char *folder);

Server *server_start_sentinel (const char *file);

/* The engine is shut down, so that the sanitizers can report. */
void server_free (Server *server);

void server_reconnect (Server *server);

/* Kills the process first, if it runs. */
void server_restart (Server *server);

/* A command has words and quotes as in redis-cli. The replies are RESP, for g_free(). */
void server_send (Server *server, const char *command);
void server_send_words (Server *server, gsize count, const KgeSlice *words);
GString *server_receive (Server *server); /* NULL if the connection was closed. */
char *server_ask (Server *server, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Repeats @command until its reply matches @pattern, as for g_pattern_match_simple(). */
void server_await (Server *server, const char *command, const char *pattern);

/* A number in INFO. */
gint64 server_stat (Server *server, const char *name);

/* DETAIL_FIELD_DEADLINES if the server has them, or else 0. */
guint server_find_detail (Server *server);

typedef enum
{
  DETAIL_BASIC = 0,
  DETAIL_FIELD_DEADLINES = 1 << 0,
  DETAIL_DELIVERIES = 1 << 1, /* Streams' bookkeeping, which Redis's commands do not all carry. */
  DETAIL_ALL = DETAIL_FIELD_DEADLINES | DETAIL_DELIVERIES,
} Detail;

/* The reply to this tells all data, in the same words on every server. */
const char *describe_command (Detail detail);

void assert_same_text (const char *actual, const char *expected);
void assert_same_data (Server *a, Server *b, Detail detail);

TestFolder *copy_folder (const char *path);

#define assert_answers(server, command, pattern)                                                   \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *reply_ = server_ask (server, "%s", command);                                  \
    assert_like (reply_, pattern);                                                                 \
  }                                                                                                \
  G_STMT_END

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Server, server_free)
