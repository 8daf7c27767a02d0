/* What holds for each tool, including any that is added later. */

#include "shell/kg-tools.h"
#include "test-watch.h"

static gboolean
is_streaming (Watch *watch)
{
  return test_watch_says (watch->other, "CLIENT LIST", "cmd=monitor")
         || test_watch_says (watch->other, "CLIENT LIST", "cmd=psubscribe");
}

static gboolean
can_click (const char *label)
{
  GtkWidget *widget = test_ui_find (NULL, label);

  return widget != NULL && gtk_widget_is_sensitive (widget);
}

static void
assert_offers_no_change (void)
{
  static const char *const labels[] = { "Publish", "Turn On…",      "Clear…",
                                        "Kill…",   "Edit…",         "Add…",
                                        "Delete…", "Save to File…", "Fast-Forward…" };

  for (gsize i = 0; i < G_N_ELEMENTS (labels); i++)
    if (can_click (labels[i]))
      g_error ("“%s” is offered on a read-only connection", labels[i]);
}

static void
start_listening (Watch *watch)
{
  static const char *const labels[] = { "Subscribe", "Start", "Sample" };

  for (gsize i = 0; i < G_N_ELEMENTS (labels); i++)
    if (can_click (labels[i]))
      {
        test_ui_click (NULL, labels[i]);
        test_ui_wait_until (is_streaming (watch));
      }
}

/* A tool that has been freed cannot poll. */
static void
test_read_only_and_closing (Watch *watch)
{
  g_autoptr (KgProfile) profile = test_profile_new (watch->port);

  profile->read_only = TRUE;
  test_watch_use_profile (watch, profile);
  for (const KgTool *tool = kg_tools; tool->id != NULL; tool++)
    {
      GtkWidget *panel;

      if (!kg_tool_suits (tool, kg_database_get_session (watch->database)))
        continue;
      g_test_message ("%s", tool->id);
      panel = test_watch_show (tool->create (watch->database));
      g_object_add_weak_pointer (G_OBJECT (panel), (gpointer *) &panel);
      test_ui_wait_until (gtk_widget_get_mapped (panel));
      start_listening (watch);
      assert_offers_no_change ();
      test_ui_close_all ();
      test_ui_wait_until (panel == NULL && !is_streaming (watch));
    }
}

void
test_add_every_tool_tests (void)
{
  test_watch_add ("every-tool/read-only-and-closing", test_read_only_and_closing);
}
