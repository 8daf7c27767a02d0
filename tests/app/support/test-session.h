/* Blocking forms of the session's calls. They run the main loop while they wait, and abort the test
 * if something fails or takes longer than a minute. */

#pragma once

#include "kg-database.h"
#include "test-redis.h"

/* Runs the main loop until @condition holds. */
#define test_wait_until(condition)                                                                 \
  G_STMT_START                                                                                     \
  {                                                                                                \
    gint64 test_wait_start = g_get_monotonic_time ();                                              \
    while (!(condition))                                                                           \
      test_wait_step (test_wait_start, G_STRLOC ": " #condition);                                  \
  }                                                                                                \
  G_STMT_END
void test_wait_step (gint64 start, const char *what);

/* Awaits any asynchronous call:
 *   g_autoptr (GAsyncResult) result = NULL;
 *   thing_async (…, test_store_result, &result);
 *   thing_finish (…, test_await (&result), &error); */
void test_store_result (GObject *source, GAsyncResult *result, gpointer location);
GAsyncResult *test_await (GAsyncResult **location);

/* For 127.0.0.1:@port, with a time-out that suits a busy machine. */
KgProfile *test_profile_new (guint16 port);

KgSession *test_session_try_open (KgProfile *profile, GError **error);
KgSession *test_session_open (KgProfile *profile);

/* The profile's database, or database 0 at @port, in a new session. */
KgDatabase *test_database_open_profile (KgProfile *profile);
KgDatabase *test_database_open (guint16 port);

/* These take their requests. */
KgReply *test_send (KgDatabase *database, KgRequest *request, GError **error);
KgReply *test_pipeline (KgDatabase *database, GPtrArray *requests, GError **error);

/* In these, the formatted line is read with redis-cli's quoting. */
KgReply *test_try (KgDatabase *database, GError **error, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
KgReply *test_query (KgDatabase *database, const char *format, ...) G_GNUC_PRINTF (2, 3);
void test_run (KgDatabase *database, const char *format, ...) G_GNUC_PRINTF (2, 3);
gint64 test_query_integer (KgDatabase *database, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* A reply on one line: text and numbers bare, `(nil)`, `(error) ERR …`, and arrays as `[a, [1,
 * 2]]`. Bytes that are not UTF-8 text are written \xHH. */
char *test_reply_format (const KgReply *reply);

/* Runs @line and formats its reply, or its failure as an error reply. */
char *test_query_text (KgDatabase *database, const char *line);

#define test_assert_reply(database, line, expected)                                                \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *test_actual = test_query_text (database, line);                               \
    g_assert_cmpstr (test_actual, ==, expected);                                                   \
  }                                                                                                \
  G_STMT_END

/* Sets the strings @prefix0 to @prefix(@count - 1), on any topology. */
void test_fill (KgDatabase *database, const char *prefix, guint count);
