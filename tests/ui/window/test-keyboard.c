/* The window with no pointer, and the screens that no other test visits. */

#include "test-main.h"

#include "editors/kg-geo-plot.h"
#include "monitoring/kg-table.h"
#include "shell/kg-tools.h"

static gboolean
has_focus_in (TestWindow *window, GType type)
{
  GtkWidget *focus = gtk_window_get_focus (GTK_WINDOW (window->window));

  return focus != NULL && gtk_widget_get_ancestor (focus, type) != NULL;
}

static void
press_to_reach (TestWindow *window, const char *keys, const char *type_name)
{
  test_ui_wait_for_layout (GTK_WIDGET (window->window));
  g_test_message ("%s", keys);
  test_ui_press (keys);
  test_ui_wait_until (has_focus_in (window, g_type_from_name (type_name)));
}

static gboolean
focus_is_named (TestWindow *window, const char *name)
{
  GtkWidget *focus = gtk_window_get_focus (GTK_WINDOW (window->window));

  return focus != NULL && test_ui_find (focus, name) == focus;
}

static void
test_panes_and_menus (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (TestWindow) window = NULL;

  test_run (database, "HSET cart apples 3");
  test_fill (database, "filler", 300);
  window = test_window_new_connected (redis->port);
  test_ui_wait_for (window->window, "HASH");
  press_to_reach (window, "ctrl+f Down", "KgKeyView");
  test_ui_wait_until (focus_is_named (window, "HASH, cart"));
  test_ui_wait_for (window->window, "apples");

  press_to_reach (window, "F6", "KgElementTable");
  test_ui_wait_until (focus_is_named (window, "apples, 3"));
  press_to_reach (window, "shift+F10", "GtkPopover");
  press_to_reach (window, "Escape", "KgElementTable");
  test_ui_press ("Delete");
  wait_for_reply (database, "EXISTS cart", "0");
  test_ui_wait_for (window->window, "Undo");
  test_ui_wait_for (window->window, "No Such Key");
  test_ui_wait_for_layout (GTK_WIDGET (window->window));
  test_ui_press ("alt+u");
  wait_for_reply (database, "HGET cart apples", "3");

  test_ui_wait_for (window->window, "apples");
  test_ui_wait_for_layout (GTK_WIDGET (window->window));
  gtk_widget_activate_action (GTK_WIDGET (window->window), "win.find", NULL);
  press_to_reach (window, "shift+F6", "KgConnectionRow");
  press_to_reach (window, "Menu", "GtkPopover");
  test_ui_press ("Escape");
  test_ui_wait_until (!has_focus_in (window, GTK_TYPE_POPOVER));
  g_assert_true (has_focus_in (window, g_type_from_name ("KgConnectionRow")));
  press_to_reach (window, "F6", "KgKeyView");
  test_ui_press ("Tab");
  test_ui_wait_until (!has_focus_in (window, g_type_from_name ("KgKeyView")));
}

static void
test_lua_editor_can_be_left (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (TestWindow) window = test_window_new_connected (redis->port);

  gtk_widget_activate_action (GTK_WIDGET (window->window), "win.tool", "s", "lua");
  press_to_reach (window, "Tab", "GtkSourceView");
  test_ui_press ("F6");
  test_ui_wait_until (!has_focus_in (window, g_type_from_name ("GtkSourceView")));
}

static void
test_sorting (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (TestWindow) window = test_window_new_connected (redis->port);

  gtk_widget_activate_action (GTK_WIDGET (window->window), "win.tool", "s", "config");
  test_ui_wait_for (window->window, "appendonly");
  gtk_widget_child_focus (test_ui_find_type (window->window, KG_TYPE_TABLE), GTK_DIR_TAB_FORWARD);
  press_to_reach (window, "shift+F10", "GtkPopover");
  test_ui_press ("Down Right");
  test_ui_click (test_ui_find_type (window->window, GTK_TYPE_POPOVER), "Setting");
  test_ui_wait_for (window->window, "zset-max-listpack-value");
  press_to_reach (window, "ctrl+t", "KgConsoleInput");
}

/* The focus is in a table, and returns to it. */
static void
widen_first_column (TestWindow *window)
{
  GtkWidget *view = gtk_widget_get_ancestor (gtk_window_get_focus (GTK_WINDOW (window->window)),
                                             GTK_TYPE_COLUMN_VIEW);
  GtkWidget *heading = gtk_widget_get_first_child (gtk_widget_get_first_child (view));
  int width;

  test_ui_wait_for_layout (view);
  width = gtk_widget_get_allocated_width (heading);
  test_ui_press ("shift+F8");
  test_ui_wait_for (NULL, "Column Widths");
  test_ui_press ("Right Right Right Left");
  test_ui_wait_until (ABS (gtk_widget_get_allocated_width (heading) - (width + 40)) <= 10);
  test_ui_screenshot ("column-widths");
  test_ui_press ("Escape");
  test_ui_wait_for_none (NULL, "Column Widths");
  g_assert_true (has_focus_in (window, GTK_TYPE_COLUMN_VIEW));
}

static void
test_column_widths (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (TestWindow) window = NULL;

  test_run (database, "HSET cart apples 3");
  window = test_window_new_connected (redis->port);
  test_ui_wait_for (open_key (window, "cart"), "apples");
  gtk_widget_grab_focus (test_ui_find_type (window->window, g_type_from_name ("KgElementTable")));
  widen_first_column (window);

  gtk_widget_activate_action (GTK_WIDGET (window->window), "win.tool", "s", "config");
  test_ui_wait_for (window->window, "appendonly");
  gtk_widget_child_focus (test_ui_find_type (window->window, KG_TYPE_TABLE), GTK_DIR_TAB_FORWARD);
  widen_first_column (window);
}

static void
test_plot (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (TestWindow) window = NULL;
  GtkWidget *page;

  test_run (database, "GEOADD shops 116.3 39.9 west 116.4 39.9 middle 116.5 39.9 east");
  window = test_window_new_connected (redis->port);
  page = open_key (window, "shops");
  test_ui_click (page, "Plot");
  test_ui_type (page, "Radius", "1km");
  test_ui_wait_for (page, "Click the plot*");
  gtk_widget_grab_focus (test_ui_find_type (page, KG_TYPE_GEO_PLOT));
  press_to_reach (window, "Return", "KgKeyPage");
  test_ui_wait_for (page, "1 place within the radius");
}

static void
collect_menu_buttons (GtkWidget *widget, GPtrArray *buttons)
{
  if (!gtk_widget_get_mapped (widget) || !gtk_widget_is_sensitive (widget))
    return;
  if (GTK_IS_MENU_BUTTON (widget))
    g_ptr_array_add (buttons, g_object_ref (widget));
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    collect_menu_buttons (child, buttons);
}

static void
visit_menus (GtkWidget *root, const char *name)
{
  g_autoptr (GPtrArray) buttons = g_ptr_array_new_with_free_func (g_object_unref);

  collect_menu_buttons (root, buttons);
  for (guint i = 0; i < buttons->len; i++)
    {
      g_autofree char *picture = g_strdup_printf ("menu-%s-%u", name, i);

      gtk_menu_button_popup (buttons->pdata[i]);
      test_ui_screenshot (picture);
      gtk_menu_button_popdown (buttons->pdata[i]);
    }
}

static void
test_every_menu_and_tool (void)
{
  g_autoptr (TestWindow) window = test_window_new ();
  KgInstance *instance = test_window_start_instance (window, "Local");
  g_autoptr (KgDatabase) database = test_database_open (kg_instance_get_port (instance));

  test_run (database, "ZADD board 1 {}");
  test_ui_wait_for (open_key (window, "board"), "1 member*");
  visit_menus (GTK_WIDGET (window->window), "window");
  for (const KgTool *tool = kg_tools; tool->id != NULL; tool++)
    if (!g_str_equal (tool->id, "topology"))
      {
        g_autofree char *picture = g_strconcat ("tool-", tool->id, NULL);

        gtk_widget_activate_action (GTK_WIDGET (window->window), "win.tool", "s", tool->id);
        test_ui_screenshot (picture);
        visit_menus (test_ui_find_type (window->window, ADW_TYPE_TAB_VIEW), tool->id);
      }
}

static gpointer
press_enter_on (const char *title, GType type)
{
  GtkWidget *label = test_ui_wait_for (NULL, title);
  GtkWidget *row = gtk_widget_get_ancestor (label, type);

  if (!gtk_widget_grab_focus (row))
    g_assert_true (gtk_widget_child_focus (row, GTK_DIR_TAB_FORWARD));
  test_ui_wait_for_layout (row);
  test_ui_press ("Return");
  return row;
}

static void
test_enter_opens_rows (void)
{
  g_autoptr (TestWindow) window = test_window_new ();
  AdwExpanderRow *section;

  gtk_widget_activate_action (GTK_WIDGET (window->window), "win.add-connection", NULL);
  test_ui_type (NULL, "Port", "7000");
  section = press_enter_on ("Database Aliases", ADW_TYPE_EXPANDER_ROW);
  test_ui_wait_until (adw_expander_row_get_expanded (section));
  press_enter_on ("Connect To", ADW_TYPE_COMBO_ROW);
  test_ui_wait_for (NULL, "Sentinel");
  g_assert_cmpuint (g_list_model_get_n_items (G_LIST_MODEL (window->profiles)), ==, 0);
}

/* Escape must close each of them. */
static void
test_every_dialog (void)
{
  static const char *const actions[][2] = {
    { "shortcuts" },         { "preferences" },        { "new-instance" },
    { "add-connection" },    { "keys", "new-key" },    { "keys", "search-all" },
    { "keys", "separator" }, { "keys", "retime-all" }, { "keys", "copy-to-all" },
    { "palette" },
  };
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (KgDatabase) database = test_database_open (redis->port);
  g_autoptr (TestWindow) window = NULL;

  test_run (database, "SET a 1");
  window = test_window_new_connected (redis->port);
  test_ui_wait_for (window->window, "1 key");
  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    {
      const char *target = actions[i][1];
      g_autofree char *picture =
          g_strconcat ("dialog-", target != NULL ? target : actions[i][0], NULL);

      g_test_message ("%s", picture);
      g_action_group_activate_action (G_ACTION_GROUP (window->window), actions[i][0],
                                      target != NULL ? g_variant_new_string (target) : NULL);
      test_ui_wait_until (test_ui_find_type (NULL, GTK_TYPE_WINDOW) != GTK_WIDGET (window->window));
      test_ui_screenshot (picture);
      test_ui_press ("Escape");
      test_ui_wait_until (test_ui_find_type (NULL, GTK_TYPE_WINDOW) == GTK_WIDGET (window->window));
    }
}

void
add_keyboard_tests (void)
{
  g_test_add_func ("/keyboard/panes-and-menus", test_panes_and_menus);
  g_test_add_func ("/keyboard/lua-editor-can-be-left", test_lua_editor_can_be_left);
  g_test_add_func ("/keyboard/column-widths", test_column_widths);
  g_test_add_func ("/keyboard/sorting", test_sorting);
  g_test_add_func ("/keyboard/plot", test_plot);
  g_test_add_func ("/keyboard/every-menu-and-tool", test_every_menu_and_tool);
  g_test_add_func ("/keyboard/enter-opens-rows", test_enter_opens_rows);
  g_test_add_func ("/keyboard/every-dialog", test_every_dialog);
}
