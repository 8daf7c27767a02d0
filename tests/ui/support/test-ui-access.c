/* Whether a screen can be used without seeing it, and without a pointer. Names are worked out by
 * the rules of GTK 4.8, which are the strictest: it takes none from a tooltip or from children. */

#include "test-ui.h"

#define MOST_TAB_STOPS 400
#define MOST_WALKS 10

typedef struct
{
  GHashTable *stops; /* Where Tab leads; NULL if only names are checked. */
  GString *faults;
  GHashTable *newcomers; /* What came too late to be sure of a stop; NULL if nothing is excused. */
  gboolean has_missed_newcomer;
} Check;

static void
add_fault (Check *check, GtkWidget *widget, const char *fault)
{
  g_string_append_printf (check->faults, "\n  %s:", fault);
  for (int depth = 0; widget != NULL; widget = gtk_widget_get_parent (widget), depth++)
    {
      const char *id = gtk_buildable_get_buildable_id (GTK_BUILDABLE (widget));
      gboolean is_ours = g_str_has_prefix (G_OBJECT_TYPE_NAME (widget), "Kg");

      if (depth < 3 || is_ours || GTK_IS_WINDOW (widget))
        g_string_append_printf (check->faults, "%s %s", depth > 0 ? " in" : "",
                                G_OBJECT_TYPE_NAME (widget));
      if (depth < 3 && id != NULL && id[0] != '_')
        g_string_append_printf (check->faults, "#%s", id);
      if (is_ours && depth > 0)
        break;
    }
}

static gboolean
has_words (const char *text)
{
  return text != NULL && text[strspn (text, " ")] != '\0';
}

/* GTK has no getter, but tells what a property is when asked whether it is something else. */
static gboolean
has_text (gpointer widget, GtkAccessibleProperty property)
{
  g_autofree char *text = NULL;

  if (gtk_test_accessible_has_property (widget, property))
    text = gtk_test_accessible_check_property (widget, property, "");
  return has_words (text) && !g_str_equal (text, "<undefined>")
         && !g_str_equal (text, G_OBJECT_TYPE_NAME (widget));
}

static gboolean
has_own_name (GtkWidget *widget)
{
  return has_text (widget, GTK_ACCESSIBLE_PROPERTY_LABEL)
         || (GTK_IS_LABEL (widget) && has_words (gtk_label_get_text (GTK_LABEL (widget))));
}

/* A relation is told in the same way, as "GtkLabel<0x…>". */
static gboolean
has_name (GtkWidget *widget)
{
  GtkAccessible *accessible = GTK_ACCESSIBLE (widget);
  g_autofree char *labels = NULL;

  if (has_own_name (widget))
    return TRUE;
  if (gtk_test_accessible_has_relation (accessible, GTK_ACCESSIBLE_RELATION_LABELLED_BY))
    labels = gtk_test_accessible_check_relation (accessible, GTK_ACCESSIBLE_RELATION_LABELLED_BY,
                                                 widget, NULL);
  for (const char *at = labels; at != NULL && (at = strstr (at, "<0x")) != NULL; at++)
    if (has_own_name (GSIZE_TO_POINTER (g_ascii_strtoull (at + 1, NULL, 16))))
      return TRUE;
  return FALSE;
}

static gboolean
is_node (GtkWidget *widget, const char *css_name)
{
  return g_str_equal (gtk_widget_get_css_name (widget), css_name);
}

static gboolean
is_list (GtkWidget *widget)
{
  return GTK_IS_COLUMN_VIEW (widget) || GTK_IS_GRID_VIEW (widget)
         || (GTK_IS_LIST_VIEW (widget) && !GTK_IS_COLUMN_VIEW (gtk_widget_get_parent (widget)));
}

static gboolean
is_control (GtkWidget *widget)
{
  return GTK_IS_BUTTON (widget) || GTK_IS_CHECK_BUTTON (widget) || GTK_IS_SWITCH (widget)
         || GTK_IS_TEXT (widget) || GTK_IS_TEXT_VIEW (widget) || GTK_IS_SCALE (widget)
         || GTK_IS_EXPANDER (widget) || ADW_IS_COMBO_ROW (widget) || is_node (widget, "modelbutton")
         || is_node (widget, "tab")
         || (g_str_has_prefix (G_OBJECT_TYPE_NAME (widget), "Kg")
             && gtk_widget_get_focusable (widget) && !GTK_IS_WINDOW (widget));
}

static gboolean
needs_name (GtkWidget *widget)
{
  if (gtk_test_accessible_has_role (GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_ROLE_PRESENTATION))
    return is_control (widget);
  return is_control (widget) || GTK_IS_WINDOW (widget) || GTK_IS_DRAWING_AREA (widget)
         || GTK_IS_PROGRESS_BAR (widget) || GTK_IS_LEVEL_BAR (widget) || GTK_IS_PICTURE (widget)
         || (is_list (widget) && gtk_widget_get_ancestor (widget, ADW_TYPE_COMBO_ROW) == NULL
             && gtk_widget_get_ancestor (widget, GTK_TYPE_DROP_DOWN) == NULL);
}

/* An entry speaks for the text inside it. */
static GtkWidget *
get_speaker (GtkWidget *widget)
{
  GtkWidget *parent = gtk_widget_get_parent (widget);

  return GTK_IS_TEXT (widget) && GTK_IS_EDITABLE (parent) ? parent : widget;
}

static gboolean
declares_keys (GtkWidget *widget)
{
  for (; widget != NULL; widget = gtk_widget_get_parent (widget))
    if (has_text (widget, GTK_ACCESSIBLE_PROPERTY_KEY_SHORTCUTS))
      return TRUE;
  return FALSE;
}

/* The toolkit's own gestures are on its own controls, which have keys already. */
static gboolean
has_our_gesture (GtkWidget *widget)
{
  g_autoptr (GListModel) controllers = NULL;
  GType type = G_OBJECT_TYPE (widget);
  gboolean is_plain = type == GTK_TYPE_INSCRIPTION || type == GTK_TYPE_DRAWING_AREA
                      || type == GTK_TYPE_IMAGE || type == GTK_TYPE_BOX;
  GtkWidget *owner = gtk_widget_get_parent (widget);

  if (!(is_plain || g_str_has_prefix (g_type_name (type), "Kg")) || GTK_IS_TEXT_VIEW (widget)
      || GTK_IS_EDITABLE (owner) || GTK_IS_EXPANDER (owner) || GTK_IS_BUTTON (widget)
      || GTK_IS_WINDOW (widget))
    return FALSE;
  controllers = gtk_widget_observe_controllers (widget);
  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++)
    {
      g_autoptr (GObject) controller = g_list_model_get_item (controllers, i);

      if (GTK_IS_GESTURE (controller))
        return TRUE;
    }
  return FALSE;
}

static gboolean
is_at_or_around (gpointer stop, gpointer unused, gpointer widget)
{
  return stop == widget || gtk_widget_is_ancestor (stop, widget);
}

static gboolean
has_stop (Check *check, GtkWidget *widget)
{
  return widget != NULL && g_hash_table_find (check->stops, is_at_or_around, widget) != NULL;
}

static gboolean
can_be_reached (Check *check, GtkWidget *widget)
{
  GtkWidget *parent = gtk_widget_get_parent (widget);
  GtkWidget *row = gtk_widget_get_ancestor (widget, ADW_TYPE_ACTION_ROW);

  if (has_stop (check, widget)
      || (has_text (widget, GTK_ACCESSIBLE_PROPERTY_KEY_SHORTCUTS)
          && !gtk_widget_get_can_focus (widget)))
    return TRUE;

  /* The arrows move within a group of tabs or choices, and Enter on a row works its switch. */
  if (row != NULL && adw_action_row_get_activatable_widget (ADW_ACTION_ROW (row)) == widget)
    return has_stop (check, row);
  if (GTK_IS_STACK_SWITCHER (parent) || GTK_IS_CHECK_BUTTON (widget))
    return has_stop (check, parent);

  /* These have the toolkit's shortcuts. */
  return gtk_widget_get_ancestor (widget, ADW_TYPE_TAB_BAR) != NULL
         || gtk_widget_get_ancestor (widget, GTK_TYPE_WINDOW_CONTROLS) != NULL;
}

static void
check_below (Check *check, GtkWidget *widget)
{
  if (!gtk_widget_get_mapped (widget))
    return;
  if (needs_name (widget) && !has_name (get_speaker (widget)))
    add_fault (check, get_speaker (widget), "No accessible name");
  if (has_our_gesture (widget) && !declares_keys (widget))
    add_fault (check, widget, "A gesture without kg_accessible_set_keys()");
  if (check->stops != NULL && is_control (widget) && gtk_widget_is_sensitive (widget)
      && !can_be_reached (check, widget))
    {
      if (check->newcomers != NULL && g_hash_table_contains (check->newcomers, widget))
        check->has_missed_newcomer = TRUE;
      else
        add_fault (check, widget, "Tab does not lead here");
    }

  /* The arrow keys do the work of a spin button's two buttons. */
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (!(GTK_IS_SPIN_BUTTON (widget) && GTK_IS_BUTTON (child)))
      check_below (check, child);
}

static void
check_stop (Check *check, GtkWidget *stop, GtkWidget *before)
{
  GtkWidget *list = gtk_widget_get_ancestor (stop, GTK_TYPE_LIST_VIEW);

  /* A row that is still empty waits for its data. */
  if ((is_node (stop, "row") || GTK_IS_FLOW_BOX_CHILD (stop)) && !has_name (stop)
      && test_ui_find_type (stop, GTK_TYPE_LABEL) != NULL)
    add_fault (check, stop, "No accessible name");
  if (gtk_widget_get_ancestor (stop, ADW_TYPE_TAB_BAR) != NULL && !has_name (stop))
    add_fault (check, stop, "No accessible name");
  if (list != NULL && before != NULL && gtk_widget_is_ancestor (before, list)
      && gtk_widget_get_ancestor (list, GTK_TYPE_POPOVER) == NULL)
    add_fault (check, list, "Tab stops at every row; see kg_keyboard_wrap_list()");
}

static void
walk (Check *check, GtkWindow *window, GtkDirectionType direction)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  GtkWidget *before = NULL;

  for (int i = 0; i < MOST_TAB_STOPS; i++)
    {
      GtkWidget *stop;

      g_signal_emit_by_name (window, "move-focus", direction);
      stop = gtk_window_get_focus (window);
      if (stop == NULL)
        continue;
      /* In newer GTK, the row of an inactive window does not know that it has the focus. */
      if (stop == before && GTK_IS_LIST_BOX_ROW (stop) && !gtk_window_is_active (window))
        {
          test_ui_activate (window);
          continue;
        }
      if (!g_hash_table_add (seen, stop))
        return;
      check_stop (check, stop, before);
      /* A list box is entered at its selected row, so what is above that needs Shift+Tab. */
      if (direction == GTK_DIR_TAB_FORWARD
          || gtk_widget_get_ancestor (stop, GTK_TYPE_LIST_BOX) != NULL)
        g_hash_table_add (check->stops, stop);
      before = stop;
    }
}

/* The focus selects rows of list boxes and the text of entries on its way. */
static void
note_selected_rows (GtkWidget *widget, GHashTable *selected)
{
  if (GTK_IS_LIST_BOX (widget))
    g_hash_table_insert (selected, widget, gtk_list_box_get_selected_row (GTK_LIST_BOX (widget)));
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (gtk_widget_get_mapped (child))
      note_selected_rows (child, selected);
}

static void
select_row (gpointer list, gpointer row, gpointer unused)
{
  gtk_list_box_select_row (list, row);
}

static void
find_stops (Check *check, GtkWindow *window)
{
  g_autoptr (GHashTable) selected = g_hash_table_new (NULL, NULL);
  GtkWidget *focus = gtk_window_get_focus (window);
  gboolean was_visible = gtk_window_get_focus_visible (window);

  note_selected_rows (GTK_WIDGET (window), selected);
  g_object_set (gtk_settings_get_default (), "gtk-entry-select-on-focus", FALSE,
                "gtk-label-select-on-focus", FALSE, NULL);
  walk (check, window, GTK_DIR_TAB_FORWARD);
  walk (check, window, GTK_DIR_TAB_BACKWARD);
  gtk_window_set_focus (window, focus);
  gtk_window_set_focus_visible (window, was_visible);
  gtk_settings_reset_property (gtk_settings_get_default (), "gtk-entry-select-on-focus");
  gtk_settings_reset_property (gtk_settings_get_default (), "gtk-label-select-on-focus");
  g_hash_table_foreach (selected, select_row, NULL);
}

static gboolean
note_newcomer_cb (GSignalInvocationHint *hint,
                  guint n_values,
                  const GValue *values,
                  gpointer newcomers)
{
  /* The argument of "state-flags-changed" is the flags from before. */
  if (n_values == 1 || (g_value_get_flags (&values[1]) & GTK_STATE_FLAG_INSENSITIVE))
    g_hash_table_add (newcomers, g_value_get_object (values));
  return TRUE;
}

/* Tab goes by where widgets lie, so it may miss one that appears after the layout, or one that
 * becomes sensitive after the walk has passed it. Returns FALSE if that left a control unjudged. */
static gboolean
check_window (GString *faults, gboolean excuses_newcomers)
{
  GtkWidget *window = test_ui_find_type (NULL, GTK_TYPE_WINDOW);
  GtkWidget *popover = test_ui_find_type (window, GTK_TYPE_POPOVER);
  g_autoptr (GHashTable) stops = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) newcomers = g_hash_table_new (NULL, NULL);
  Check check = { stops, faults, excuses_newcomers ? newcomers : NULL };
  guint signals[] = { g_signal_lookup ("map", GTK_TYPE_WIDGET),
                      g_signal_lookup ("state-flags-changed", GTK_TYPE_WIDGET) };
  gulong hooks[G_N_ELEMENTS (signals)];

  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    hooks[i] = g_signal_add_emission_hook (signals[i], 0, note_newcomer_cb, newcomers, NULL);
  test_ui_wait_for_layout (window);
  find_stops (&check, GTK_WINDOW (window));
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_remove_emission_hook (signals[i], hooks[i]);

  check_below (&check, popover != NULL ? popover : window);
  return !check.has_missed_newcomer;
}

char *
test_ui_dup_access_faults (void)
{
  GString *faults = g_string_new (NULL);
  int n_walks = 1;

  while (!check_window (faults, n_walks < MOST_WALKS) && faults->len == 0)
    n_walks++;
  return g_string_free (faults, FALSE);
}

static void
report (char *text)
{
  g_autofree char *faults = text;

  if (faults[0] == '\0')
    return;
  g_printerr ("Not everyone can use this screen:%s\n", faults);
  g_test_fail ();
}

void
test_ui_check_names (GtkWidget *root)
{
  Check check = { NULL, g_string_new (NULL) };

  check_below (&check, root);
  report (g_string_free (check.faults, FALSE));
}

void
test_ui_check_access (void)
{
  report (test_ui_dup_access_faults ());
}
