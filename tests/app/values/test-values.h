/* What the tests of values share: each kind of server in turn, and blocking forms of edits. */

#pragma once

#include "kg-bytes.h"
#include "kg-elements.h"
#include "test-session.h"

extern TestRedis *test_server;
/* The database under test, and another client of it. */
extern KgDatabase *test_database, *test_other;

/* Adds a test that starts with an empty server and a new session. */
void test_values_add (const char *path, GTestFunc func);
/* Makes the database under test that of a user with these ACL rules, after "+@all". */
void test_restrict_user (const char *rules);

/* Bytes that last until the end of the test. */
GBytes *test_bytes (const char *text);
KgKey *test_load_key (const char *name);
/* All the rows of the key that @query, which may be NULL, leaves. */
KgElements *test_load_rows (const char *name, const KgQuery *query);

gboolean test_try_edit (KgEdit *edit, GError **error);
/* Takes @edit, and returns its inverse, which lasts until the end of the test. */
KgEdit *test_edit (KgEdit *edit);
void test_undo (KgEdit *inverse);
void test_assert_edit_fails (KgEdit *edit, KgEditError code);

void test_add_cluster_tests (void);
void test_add_edit_tests (void);
void test_add_random_tests (void);
void test_add_reading_tests (void);
void test_add_typing_tests (void);
