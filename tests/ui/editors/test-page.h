/* A key's page in a window, on real Redis and on the engine in turn. */

#pragma once

#include "editors/kg-key-page.h"
#include "editors/value/kg-value-view.h"
#include "test-session.h"
#include "test-ui.h"

/* The pages' database, and another client of it. */
extern KgDatabase *test_database, *test_other;

/* Adds a test that starts with an empty server and a new session, and ends with no window. */
void test_page_add (const char *path, GTestFunc func);

KgKeyPage *test_page_open (const char *key);
/* Waits until the page's value view holds @text. */
void test_page_wait_for_value (const char *text);
/* Types into the value view of the newest window, once it takes typing. */
void test_page_type_value (const char *text);
void test_page_save (KgKeyPage *page);
/* Chooses @item in the page's menu. */
void test_page_choose (const char *item);
/* Picks the entry at @position of the drop-down or combo row named @name. */
void test_page_pick (const char *name, guint position);
/* Types into an entry and presses Enter in it. */
void test_page_enter (const char *name, const char *text);
/* Waits until @line gives @expected. */
void test_page_wait_for_reply (const char *line, const char *expected);

void test_add_key_tests (void);
void test_add_string_tests (void);
void test_add_collection_tests (void);
void test_add_special_tests (void);
void test_add_module_tests (void);
void test_add_round_trip_tests (guint16 port);
