/* Opens, searches and edits values of 10 MB in the value view. For each step it prints the time to
 * the frame that shows the result, and the longest stall of the main loop. */

#include "editors/value/kg-value-view.h"
#include "stopwatch.h"
#include "test-ui.h"

#define VALUE_BYTES (10 * 1000 * 1000)

static KgValueView *view;

static void
begin (void)
{
  while (g_main_context_iteration (NULL, FALSE))
    ;
  stopwatch_start ();
}

static void
end (const char *name)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (GTK_WIDGET (view));
  gint64 frame;

  test_ui_wait_until (!kg_value_view_get_busy (view));
  frame = gdk_frame_clock_get_frame_counter (clock);
  gtk_widget_queue_draw (GTK_WIDGET (view));
  test_ui_wait_until (gdk_frame_clock_get_frame_counter (clock) > frame
                      && !g_main_context_pending (NULL));
  stopwatch_report (name);
}

/* @piece is a format for a counter. */
static void
open_value (const char *name, const char *first, const char *piece, const char *last)
{
  GString *text = g_string_new (first);
  g_autoptr (GBytes) bytes = NULL;

  for (int i = 0; text->len < VALUE_BYTES; i++)
    g_string_append_printf (text, piece, i);
  bytes = g_string_free_to_bytes (g_string_append (text, last));
  test_ui_close_all ();
  view = KG_VALUE_VIEW (kg_value_view_new ());
  test_ui_show (GTK_WIDGET (view), 900, 700);
  begin ();
  kg_value_view_set_bytes (view, bytes);
  end (name);
}

static void
find_needle (void)
{
  test_ui_click (view, "Find in Value");
  begin ();
  test_ui_type (view, "Find in value", "needle");
  test_ui_wait_for (view, "1 of 1");
  end ("  find its last word");
  test_ui_click (view, "Find in Value");
}

static void
type_letter (void)
{
  GtkWidget *text = test_ui_find_type (view, GTK_TYPE_TEXT_VIEW);

  begin ();
  g_signal_emit_by_name (text, "insert-at-cursor", "x");
  end ("  type a letter");
}

static void
show_tree (void)
{
  begin ();
  test_ui_click (view, "Show as Tree");
  end ("  show as tree");
}

static void
run (void)
{
  open_value ("JSON objects, one line", "[",
              "{\"id\":%d,\"name\":\"商品\",\"price\":19.90,\"tags\":[\"a\",\"b\"]},",
              "\"needle\"]");
  find_needle ();
  type_letter ();
  show_tree ();
  find_needle ();
  open_value ("JSON numbers, one line", "[", "%d,", "\"needle\"]");
  show_tree ();
  find_needle ();
  open_value ("Text, one line", "", "word%d 张三 ", "needle");
  find_needle ();
  type_letter ();
  open_value ("Text, one word", "", "abc_%d", "needle");
  find_needle ();
  type_letter ();
  open_value ("Text, joined emoji", "", "👩‍💻👨‍👩‍👧", "needle");
  find_needle ();
  type_letter ();
  open_value ("Text, empty lines", "", "\n\n\n\n", "needle");
  find_needle ();
  open_value ("Binary", "", "\xff\xfe\x01\x02\x03\x04\x05%d", "needle");
  find_needle ();
  test_ui_close_all ();
}

int
main (int argc, char **argv)
{
  test_ui_init (&argc, &argv);
  g_test_add_func ("/value-view", run);
  return test_ui_run ();
}
