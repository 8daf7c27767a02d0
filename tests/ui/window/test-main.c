/* The main window from end to end. */

#include "test-main.h"

#include "editors/kg-key-page.h"

static gboolean
shows_key (GtkWidget *page, const char *name)
{
  return page != NULL && g_str_equal (kg_key_page_get_title (KG_KEY_PAGE (page)), name);
}

GtkWidget *
open_key (TestWindow *window, const char *name)
{
  GtkWidget *text = test_ui_type (test_window_wait_for_browser (window), "Filter keys", name);

  g_signal_emit_by_name (text, "activate");
  test_ui_wait_until (shows_key (test_ui_find_type (window->window, KG_TYPE_KEY_PAGE), name));
  gtk_editable_set_text (GTK_EDITABLE (text), "");
  return test_ui_find_type (window->window, KG_TYPE_KEY_PAGE);
}

static gboolean
shows_value (GtkWidget *page, const char *expected)
{
  GtkWidget *view = test_ui_find_type (page, GTK_TYPE_TEXT_VIEW);
  g_autofree char *text = NULL;

  if (view != NULL)
    g_object_get (gtk_text_view_get_buffer (GTK_TEXT_VIEW (view)), "text", &text, NULL);
  return g_strcmp0 (text, expected) == 0;
}

void
wait_for_value (GtkWidget *page, const char *text)
{
  test_ui_wait_until (shows_value (page, text));
}

void
edit_value (GtkWidget *page, const char *before, const char *text)
{
  GtkWidget *view;

  wait_for_value (page, before);
  view = test_ui_find_type (page, GTK_TYPE_TEXT_VIEW);
  gtk_text_buffer_set_text (gtk_text_view_get_buffer (GTK_TEXT_VIEW (view)), text, -1);
  test_ui_wait_until (kg_key_page_get_modified (KG_KEY_PAGE (page)));
}

static gboolean
replies (KgDatabase *database, const char *line, const char *expected)
{
  g_autofree char *text = test_query_text (database, line);

  return g_str_equal (text, expected);
}

void
wait_for_reply (KgDatabase *database, const char *line, const char *expected)
{
  for (gint64 start = g_get_monotonic_time (); !replies (database, line, expected);)
    test_ui_wait_step (start, line, expected);
}

int
main (int argc, char **argv)
{
  /* For the real program, which lacks the allowances that this one makes for the system's leaks. */
  g_setenv ("LSAN_OPTIONS", "detect_leaks=0", TRUE);
  test_ui_init (&argc, &argv);
  add_browsing_tests ();
  add_safety_tests ();
  add_bulk_tests ();
  add_instance_tests ();
  add_keyboard_tests ();
  add_restoring_tests ();
  add_preferences_tests ();
  add_privacy_tests ();
  add_program_tests ();
  return test_ui_run ();
}
