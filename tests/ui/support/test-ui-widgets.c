/* Finding widgets and acting on them. */

#include "test-ui.h"

#define WAIT_SECONDS 60

typedef gboolean (*Match) (GtkWidget *widget, gconstpointer wanted);

static GtkWidget *
find_below (GtkWidget *widget, Match match, gconstpointer wanted)
{
  GtkWidget *found = NULL;

  if (!gtk_widget_get_mapped (widget))
    return NULL;
  if (match (widget, wanted))
    return widget;

  /* Backwards, so that a popover or toast wins over what it covers. */
  for (GtkWidget *child = gtk_widget_get_last_child (widget); child != NULL && found == NULL;
       child = gtk_widget_get_prev_sibling (child))
    found = find_below (child, match, wanted);
  return found;
}

static GtkWidget *
find (gpointer root, Match match, gconstpointer wanted)
{
  GListModel *windows = gtk_window_get_toplevels ();
  GtkWidget *found = NULL;

  if (root != NULL)
    return find_below (root, match, wanted);
  for (guint i = g_list_model_get_n_items (windows); i > 0 && found == NULL; i--)
    {
      g_autoptr (GtkWidget) window = g_list_model_get_item (windows, i - 1);

      found = find_below (window, match, wanted);
    }
  return found;
}

static gboolean
print_label (GtkWidget *widget, gconstpointer unused)
{
  if (GTK_IS_LABEL (widget))
    g_printerr (" [%.80s]", gtk_label_get_text (GTK_LABEL (widget)));
  return FALSE;
}

static gboolean
wake_cb (gpointer unused)
{
  return G_SOURCE_CONTINUE;
}

/* KEYGLASS_TEST_PATIENCE, in seconds, makes a failing test end sooner. */
static gint64
get_wait_limit (void)
{
  const char *seconds = g_getenv ("KEYGLASS_TEST_PATIENCE");

  return (seconds != NULL ? g_ascii_strtoll (seconds, NULL, 10) : WAIT_SECONDS)
         * G_TIME_SPAN_SECOND;
}

void
test_ui_wait_step (gint64 start, const char *what, const char *where)
{
  guint wake = g_timeout_add (10, wake_cb, NULL);

  g_main_context_iteration (NULL, TRUE);
  g_source_remove (wake);
  if (g_get_monotonic_time () - start > get_wait_limit ())
    {
      g_printerr ("On screen:");
      find (NULL, print_label, NULL);
      g_error ("%s: waited in vain for: %s", where, what);
    }
}

void
test_ui_wait_for_layout (GtkWidget *widget)
{
  g_autoptr (GdkFrameClock) clock = g_object_ref (gtk_widget_get_frame_clock (widget));
  gint64 frame = gdk_frame_clock_get_frame_counter (clock);

  gdk_frame_clock_request_phase (clock, GDK_FRAME_CLOCK_PHASE_LAYOUT);
  test_ui_wait_until (gdk_frame_clock_get_frame_counter (clock) > frame);
}

static gboolean
text_matches (const char *text, const char *wanted)
{
  gsize length = strlen (wanted);

  if (text == NULL)
    return FALSE;
  if (length < 2 || wanted[length - 1] != '*')
    return g_str_equal (text, wanted);
  if (wanted[0] == '*')
    return memmem (text, strlen (text), wanted + 1, length - 2) != NULL;
  return strncmp (text, wanted, length - 1) == 0;
}

static gboolean
has_accessible_name (GtkWidget *widget, const char *name)
{
  GtkAccessible *accessible = GTK_ACCESSIBLE (widget);
  g_autofree char *difference = NULL;

  if (!gtk_test_accessible_has_property (accessible, GTK_ACCESSIBLE_PROPERTY_LABEL))
    return FALSE;
  difference = gtk_test_accessible_check_property (accessible, GTK_ACCESSIBLE_PROPERTY_LABEL, name);
  return difference == NULL;
}

static gboolean
says (GtkWidget *widget, gconstpointer text)
{
  if (g_strcmp0 (gtk_buildable_get_buildable_id (GTK_BUILDABLE (widget)), text) == 0)
    return TRUE;
  if (GTK_IS_LABEL (widget))
    return text_matches (gtk_label_get_text (GTK_LABEL (widget)), text);
  if (GTK_IS_INSCRIPTION (widget))
    return text_matches (gtk_inscription_get_text (GTK_INSCRIPTION (widget)), text);
  if (GTK_IS_TEXT (widget)
      && text_matches (gtk_text_get_placeholder_text (GTK_TEXT (widget)), text))
    return TRUE;
  return text_matches (gtk_widget_get_tooltip_text (widget), text)
         || has_accessible_name (widget, text);
}

static gboolean
is_of_type (GtkWidget *widget, gconstpointer type)
{
  return G_TYPE_CHECK_INSTANCE_TYPE (widget, *(const GType *) type);
}

GtkWidget *
test_ui_find (gpointer root, const char *text)
{
  return find (root, says, text);
}

GtkWidget *
test_ui_find_type (gpointer root, GType type)
{
  return find (root, is_of_type, &type);
}

static GtkWidget *
wait_for (gpointer root, Match match, const char *text)
{
  gint64 start = g_get_monotonic_time ();
  GtkWidget *found;

  while ((found = find (root, match, text)) == NULL)
    test_ui_wait_step (start, text, "finding a widget");
  return found;
}

GtkWidget *
test_ui_wait_for (gpointer root, const char *text)
{
  return wait_for (root, says, text);
}

void
test_ui_wait_for_none (gpointer root, const char *text)
{
  for (gint64 start = g_get_monotonic_time (); test_ui_find (root, text) != NULL;)
    test_ui_wait_step (start, text, "the end of a widget");
}

/* Several of GTK's clickable widgets are of private types. */
static gboolean
is_named (GtkWidget *widget, const char *type_name)
{
  return g_str_equal (G_OBJECT_TYPE_NAME (widget), type_name);
}

static gboolean
is_view_row (GtkWidget *widget)
{
  GtkWidget *parent = gtk_widget_get_parent (widget);

  return GTK_IS_LIST_VIEW (parent) || GTK_IS_GRID_VIEW (parent);
}

static GtkWidget *
clickable_around (GtkWidget *widget)
{
  while (widget != NULL && !GTK_IS_BUTTON (widget) && !GTK_IS_MENU_BUTTON (widget)
         && !GTK_IS_CHECK_BUTTON (widget) && !GTK_IS_SWITCH (widget) && !GTK_IS_DROP_DOWN (widget)
         && !GTK_IS_LIST_BOX_ROW (widget) && !is_view_row (widget)
         && !is_named (widget, "GtkModelButton") && !is_named (widget, "AdwTab"))
    widget = gtk_widget_get_parent (widget);
  return widget;
}

static gboolean
can_click (GtkWidget *widget, gconstpointer text)
{
  return says (widget, text) && gtk_widget_is_sensitive (widget)
         && clickable_around (widget) != NULL;
}

static void
select_tab (GtkWidget *tab)
{
  g_autoptr (AdwTabView) view = NULL;
  g_autoptr (AdwTabPage) page = NULL;

  g_object_get (tab, "view", &view, "page", &page, NULL);
  adw_tab_view_set_selected_page (view, page);
}

void
test_ui_click (gpointer root, const char *text)
{
  g_autoptr (GtkWidget) widget = g_object_ref (clickable_around (wait_for (root, can_click, text)));

  test_ui_check_names (GTK_WIDGET (gtk_widget_get_root (widget)));
  if (GTK_IS_BUTTON (widget) || is_named (widget, "GtkModelButton"))
    g_signal_emit_by_name (widget, "clicked");
  else if (GTK_IS_MENU_BUTTON (widget))
    gtk_menu_button_popup (GTK_MENU_BUTTON (widget));
  else if (GTK_IS_SWITCH (widget))
    gtk_switch_set_active (GTK_SWITCH (widget), !gtk_switch_get_active (GTK_SWITCH (widget)));
  else if (is_named (widget, "AdwTab"))
    select_tab (widget);
  else
    {
      if (is_view_row (widget))
        gtk_widget_activate_action (widget, "listitem.select", "(bb)", FALSE, FALSE);
      gtk_widget_activate (widget);
    }
}

static GtkWidget *
editor_around (GtkWidget *widget)
{
  GtkWidget *row = gtk_widget_get_ancestor (widget, GTK_TYPE_LIST_BOX_ROW);

  for (; widget != NULL; widget = gtk_widget_get_parent (widget))
    if (GTK_IS_EDITABLE (widget) || GTK_IS_TEXT_VIEW (widget))
      return widget;
  return row != NULL ? test_ui_find_type (row, GTK_TYPE_EDITABLE) : NULL;
}

static gboolean
can_type (GtkWidget *widget, gconstpointer name)
{
  return says (widget, name) && gtk_widget_is_sensitive (widget) && editor_around (widget) != NULL;
}

GtkWidget *
test_ui_type (gpointer root, const char *name, const char *text)
{
  GtkWidget *editor = editor_around (wait_for (root, can_type, name));

  gtk_widget_grab_focus (editor);
  if (GTK_IS_TEXT_VIEW (editor))
    gtk_text_buffer_set_text (gtk_text_view_get_buffer (GTK_TEXT_VIEW (editor)), text, -1);
  else
    gtk_editable_set_text (GTK_EDITABLE (editor), text);
  return editor;
}

GtkWindow *
test_ui_show (GtkWidget *widget, int width, int height)
{
  GtkWidget *window = adw_window_new ();
  GtkWidget *overlay = adw_toast_overlay_new ();

  adw_toast_overlay_set_child (ADW_TOAST_OVERLAY (overlay), widget);
  adw_window_set_content (ADW_WINDOW (window), overlay);
  gtk_window_set_title (GTK_WINDOW (window), "Test");
  gtk_window_set_default_size (GTK_WINDOW (window), width, height);
  gtk_window_present (GTK_WINDOW (window));
  test_ui_wait_until (gtk_widget_get_width (overlay) > 0);
  return GTK_WINDOW (window);
}

void
test_ui_close_all (void)
{
  GListModel *windows = gtk_window_get_toplevels ();

  for (guint count = g_list_model_get_n_items (windows); count > 0;)
    {
      g_autoptr (GtkWidget) window = g_list_model_get_item (windows, count - 1);

      /* A file chooser that has been answered still belongs to whoever opened it. */
      if (GTK_IS_FILE_CHOOSER (window) && !gtk_widget_get_visible (window))
        count--;
      else
        {
          gtk_window_destroy (GTK_WINDOW (window));
          count = g_list_model_get_n_items (windows);
        }
    }
  while (g_main_context_iteration (NULL, FALSE))
    ;
}
