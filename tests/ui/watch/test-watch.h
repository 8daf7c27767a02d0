/* The console and the watch panels, each against real Redis and against the engine. */

#pragma once

#include "test-session.h"
#include "test-ui.h"

#include <keyglass-engine.h>

typedef struct
{
  TestRedis *redis;
  KgeServer *engine;
  TestFolder *folder;
  guint16 port;

  KgDatabase *database; /* the panel's */
  KgDatabase *other;    /* another client's */
} Watch;

typedef void (*WatchTest) (Watch *watch);

/* Adds the test once for each kind of server. */
void test_watch_add (const char *name, WatchTest test);

/* Opens the panel's session again, with other settings. */
void test_watch_use_profile (Watch *watch, KgProfile *profile);

/* Shows a panel at the size that it has in a small window. */
GtkWidget *test_watch_show (GtkWidget *panel);

/* Takes a screenshot on real Redis only. */
void test_watch_screenshot (Watch *watch, const char *name);

/* Whether the reply to @line, as by test_query_text(), holds @words. */
gboolean test_watch_says (KgDatabase *database, const char *line, const char *words);

/* Whether the text view of this name holds @words. */
gboolean test_view_holds (const char *name, const char *words);
#define test_wait_for_text(name, words) test_ui_wait_until (test_view_holds (name, words))

void test_add_cluster_tests (void);
void test_add_console_tests (void);
void test_add_doctor_tests (void);
void test_add_every_tool_tests (void);
void test_add_feed_tests (void);
void test_add_report_tests (void);
