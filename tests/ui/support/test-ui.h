/* Drives real widgets on a display, a session bus and home folders of the test's own.
 *
 * Widgets are found as a user finds them, by what they say: a label's text, an entry's placeholder,
 * a tooltip or an accessible name; failing that, by their id in a template. Only widgets on screen
 * count. A NULL @root means every window, the newest first. */

#pragma once

#include <adwaita.h>

/* In place of g_test_init() and g_test_run(). */
void test_ui_init (int *argc, char ***argv);
int test_ui_run (void);

/* In place of test_ui_run(), for a program that has no test cases. */
void test_ui_end (void);

/* Runs the main loop until @condition holds, and fails the test after a generous time. */
#define test_ui_wait_until(condition)                                                              \
  for (gint64 wait_start = g_get_monotonic_time (); !(condition);)                                 \
  test_ui_wait_step (wait_start, #condition, G_STRLOC)

void test_ui_wait_step (gint64 start, const char *what, const char *where);

/* Until a frame of @widget's window has been laid out. */
void test_ui_wait_for_layout (GtkWidget *widget);

/* Shows @widget in a new window with a toast overlay. */
GtkWindow *test_ui_show (GtkWidget *widget, int width, int height);

/* Destroys every window. Call it at the end of each test. */
void test_ui_close_all (void);

/* These look once, and return NULL if there is none. A text that ends in * matches by its start,
 * and one that also starts with * matches anywhere. */
GtkWidget *test_ui_find (gpointer root, const char *text);
GtkWidget *test_ui_find_type (gpointer root, GType type);

/* These wait for the widget; the last two, until it is sensitive too. */
GtkWidget *test_ui_wait_for (gpointer root, const char *text);
void test_ui_wait_for_none (gpointer root, const char *text);

/* Clicks the button, menu item, check box, switch, tab or list row that holds @text. A row of a
 * list view is selected and activated. */
void test_ui_click (gpointer root, const char *text);

/* Replaces the text of the entry, entry row or text view named @name, and returns that widget. */
GtkWidget *test_ui_type (gpointer root, const char *name, const char *text);

/* Does what a window manager would do after a click. */
void test_ui_activate (GtkWindow *window);

/* Sends real key presses, in xdotool's words ("ctrl+f", "Down Return"), to the newest window. */
void test_ui_press (const char *keys);

/* Presses and releases the real secondary button over @widget. */
void test_ui_right_click (GtkWidget *widget);

/* Whether @widget, or anything that holds it, is drawn as held down. */
gboolean test_ui_looks_pressed (GtkWidget *widget);

/* Answers the open file chooser with @path. */
void test_ui_choose_file (const char *path);

/* Fails unless each control on screen below @root has an accessible name, and each gesture has
 * keys. test_ui_click() does this for the window that it clicks in. */
void test_ui_check_names (GtkWidget *root);

/* The same for the newest window, where Tab must also lead to each control. */
void test_ui_check_access (void);

/* What that would fail with; empty if nothing. */
char *test_ui_dup_access_faults (void);

/* Call it on each screen: it runs test_ui_check_access(). If KEYGLASS_SCREENSHOTS names a folder,
 * it also saves the screen there as NAME-light.png and NAME-dark.png. */
void test_ui_screenshot (const char *name);
