/* The whole window, with saved connections and local instances of its own. */

#pragma once

#include "shell/kg-window.h"
#include "test-session.h"
#include "test-ui.h"

typedef struct
{
  TestFolder *folder;
  KgProfileStore *profiles;
  KgInstanceStore *instances;
  KgWindow *window;   /* NULL once it has been closed. */
  gboolean remembers; /* Set it, and reopen, for a window that keeps window.ini. */
} TestWindow;

/* At the smallest size that Keyglass is meant for. */
TestWindow *test_window_new (void);

/* The same, showing the server at @port. */
TestWindow *test_window_new_connected (guint16 port);

/* Adds an instance on any free port, starts it and shows it. The reference stays the store's. */
KgInstance *test_window_start_instance (TestWindow *self, const char *name);

/* Ends the window as a signal would, and opens another on the same files. */
void test_window_reopen (TestWindow *self);

/* The pane of keys, once there is one. */
GtkWidget *test_window_wait_for_browser (TestWindow *self);

/* Selects the row of keys that says @label and activates an action such as "browser.delete". */
void test_window_act_on_row (TestWindow *self, const char *label, const char *action);

void test_window_free (TestWindow *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestWindow, test_window_free)
