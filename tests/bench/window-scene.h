/* What the parts of bench-window share: a Redis, the real window on it, and redis-cli beside it. */

#pragma once

#include "browser/kg-browser-private.h"
#include "stopwatch.h"
#include "test-delay.h"
#include "test-node.h"
#include "test-window.h"

typedef struct
{
  const char *cli;
  const char *program;
  guint n_keys;
  TestRedis *redis;
  KgDatabase *database; /* The benchmark's own way to the server, never delayed. */
  TestDelay *delay;     /* NULL unless the window's way is. */
  TestWindow *window;
  KgBrowser *browser;
} Scene;

/* Looks at nothing but @condition, since searching the window would be part of the time. */
#define scene_wait_until(condition)                                                                \
  while (!(condition))                                                                             \
  g_main_context_iteration (NULL, TRUE)

/* Until the list shows every change, and has been drawn. */
void scene_wait_for_list (Scene *self);

/* Has the window connect, without waiting for any key. */
void scene_connect (Scene *self);

/* Returns the milliseconds that redis-cli takes with @arguments. */
double scene_time_cli (Scene *self, const char *arguments);

/* Starts a row. Ending one prints it, with its round trips if there is a delay. */
void scene_start (Scene *self);
double scene_report (Scene *self, const char *work);

/* The peak of resident memory in megabytes; @process is an ID or "self". */
double scene_get_peak_memory (const char *process);

/* The parts. Each returns FALSE if it does not know @kind. */
gboolean scene_time_start (Scene *self, const char *kind);
gboolean scene_time_tree (Scene *self, const char *kind);
gboolean scene_time_jobs (Scene *scene, const char *kind);
