/* Nothing that a server sends may crash or hang the manager. Warnings are fatal, so text that is
 * not valid and a NULL in the wrong place fail too. `-m thorough` runs for much longer. */

#include "editors/kg-key-page.h"
#include "shell/kg-tools.h"
#include "test-scene.h"
#include "test-window.h"

#define ROUNDS (g_test_thorough () ? 12 : 1)
#define CLICKS 4
#define LULL (15 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_WAIT (500 * G_TIME_SPAN_MILLISECOND)

/* Runs the main loop until no reply has passed for a moment. Its length decides only how far a page
 * gets before the next click. */
static void
wait_for_lull (TestLiar *self)
{
  gint64 start = g_get_monotonic_time ();
  guint count;

  do
    {
      gint64 end = g_get_monotonic_time () + LULL;

      count = test_liar_count_replies (self);
      test_ui_wait_until (g_get_monotonic_time () > end);
    }
  while ((count != test_liar_count_replies (self) || g_main_context_pending (NULL))
         && g_get_monotonic_time () - start < LONGEST_WAIT);
}

/* Menus lead to file choosers and other programs. */
static void
list_controls (GtkWidget *widget, GPtrArray *controls)
{
  GtkWidget *parent = gtk_widget_get_parent (widget);

  if (!gtk_widget_get_mapped (widget) || !gtk_widget_is_sensitive (widget)
      || GTK_IS_MENU_BUTTON (widget) || GTK_IS_DROP_DOWN (widget) || GTK_IS_WINDOW_CONTROLS (widget)
      || (GTK_IS_BUTTON (widget) && test_ui_find (widget, "*File*") != NULL))
    return;
  if (GTK_IS_BUTTON (widget) || GTK_IS_LIST_VIEW (parent))
    g_ptr_array_add (controls, widget);
  else
    for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
         child = gtk_widget_get_next_sibling (child))
      list_controls (child, controls);
}

/* Clicks anything in the newest window, which may be a question that the last click raised. */
static void
click_around (TestScene *self)
{
  GListModel *windows = gtk_window_get_toplevels ();

  for (int i = 0; i < CLICKS; i++)
    {
      g_autoptr (GPtrArray) controls = g_ptr_array_new ();
      g_autoptr (GtkWidget) window = NULL;
      g_autoptr (GtkWidget) control = NULL;

      wait_for_lull (self->liar);
      window = g_list_model_get_item (windows, g_list_model_get_n_items (windows) - 1);
      list_controls (window, controls);
      if (controls->len == 0)
        continue;
      control = g_object_ref (controls->pdata[g_test_rand_int_range (0, controls->len)]);
      if (GTK_IS_BUTTON (control))
        g_signal_emit_by_name (control, "clicked");
      else
        gtk_widget_activate_action (control, "listitem.select", "(bb)", FALSE, FALSE);
    }
  wait_for_lull (self->liar);
}

static gboolean
is_freed (GtkWidget **weak_pointer)
{
  return *weak_pointer == NULL;
}

/* A page that is still at work after its window has gone is never freed. */
static void
close_page (GtkWidget *page)
{
  g_object_add_weak_pointer (G_OBJECT (page), (gpointer *) &page);
  test_ui_close_all ();
  test_ui_wait_until (is_freed (&page));
}

static void
test_editors (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (TestScene) scene = test_scene_new (test_profile_new (redis->port));
  g_autoptr (GPtrArray) names = test_scene_stock (scene);

  for (guint i = 0; i < ROUNDS * names->len; i++)
    {
      GBytes *key = names->pdata[i % names->len];
      g_autoptr (KgDatabase) database = test_scene_open (scene);
      GtkWidget *page;

      g_ptr_array_unref (test_scene_stock (scene));
      test_scene_start_lying (scene);
      page = kg_key_page_new (database, key, KG_KIND_NONE);
      test_ui_show (page, 720, 560);
      click_around (scene);
      close_page (page);
      kg_session_close (kg_database_get_session (database));
    }
}

static void
use_tool (TestScene *self, const KgTool *tool)
{
  g_autoptr (KgDatabase) database = test_scene_open (self);
  GtkWidget *page;

  if (!kg_tool_suits (tool, kg_database_get_session (database)))
    return;
  g_test_message ("%s", tool->id);
  kg_session_set_read_only (kg_database_get_session (database), TRUE);
  test_scene_start_lying (self);
  page = tool->create (database);
  test_ui_show (page, 720, 560);
  if (g_str_equal (tool->id, "console"))
    test_ui_type (NULL, "Command", "INFO\nHGETALL hash\nXINFO STREAM orders FULL\nMONITOR");
  click_around (self);
  g_ptr_array_unref (test_scene_stock (self));
  click_around (self);
  close_page (page);
  kg_session_close (kg_database_get_session (database));
}

static void
test_tools (void)
{
  g_autoptr (TestRedis) redis =
      test_redis_start ("--slowlog-log-slower-than", "0", "--notify-keyspace-events", "KEA", NULL);
  g_autoptr (TestScene) scene = test_scene_new (test_profile_new (redis->port));

  g_ptr_array_unref (test_scene_stock (scene));
  for (int round = 0; round < ROUNDS; round++)
    for (const KgTool *tool = kg_tools; tool->id != NULL; tool++)
      use_tool (scene, tool);
}

/* The lies begin with the handshake; afterwards a new connection in the same window must work. */
static void
connect_and_browse (TestScene *self)
{
  static const char *const actions[] = { "win.refresh", "browser.retime-all",
                                         "browser.delete-all" };
  g_autoptr (TestWindow) window = test_window_new ();
  g_autoptr (KgProfile) honest = kg_profile_copy (self->profile);

  for (int i = 0; i < 3 * ROUNDS; i++)
    {
      GtkWidget *browser;

      g_ptr_array_unref (test_scene_stock (self));
      test_scene_start_lying (self);
      kg_window_show_profile (window->window, self->profile);
      wait_for_lull (self->liar);
      if ((browser = test_ui_find (window->window, "Filter keys")) != NULL)
        gtk_widget_activate_action (browser, actions[i % G_N_ELEMENTS (actions)], NULL);
      if (test_ui_find (window->window, "Could Not Connect") == NULL)
        click_around (self);
      test_window_reopen (window);
    }
  test_liar_set (self->liar, NULL, 0);
  test_run (self->direct, "SET alive 1");
  kg_window_show_profile (window->window, honest);
  test_ui_wait_for (window->window, "alive");
}

static void
test_window_on_one_server (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (TestScene) scene = test_scene_new (test_profile_new (redis->port));

  connect_and_browse (scene);
}

static void
test_topology (void)
{
  g_autoptr (TestCluster) cluster = test_cluster_start (NULL);
  g_autoptr (TestSentinels) group = test_sentinels_start ();
  g_autoptr (TestScene) of_cluster = test_scene_new_for_cluster (cluster);
  g_autoptr (TestScene) of_sentinels = test_scene_new_for_sentinels (group);

  for (int i = 0; i < 4 * ROUNDS; i++)
    use_tool (i % 2 == 0 ? of_cluster : of_sentinels, kg_tool_find ("topology"));
}

/* The page of a SCAN, HSCAN or SSCAN is a cursor and an array. */
static gboolean
never_end_a_scan (const KgReply *reply, GRand *random, GString *out)
{
  if (kg_reply_get_length (reply) == 2
      && kg_reply_get_kind (kg_reply_get_element (reply, 1)) == KG_REPLY_ARRAY)
    g_string_append_printf (out, "*2\r\n$4\r\n%d\r\n*0\r\n", g_rand_int_range (random, 1000, 9999));
  else
    test_reply_encode (reply, out);
  return TRUE;
}

static gboolean
is_quiet (TestScene *self)
{
  guint count = test_liar_count_replies (self->liar);

  wait_for_lull (self->liar);
  return count == test_liar_count_replies (self->liar);
}

/* No client can tell such a server from a vast one, so the user must be able to leave it. */
static void
test_endless_scan (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_autoptr (TestScene) scene = test_scene_new (test_profile_new (redis->port));
  g_autoptr (TestWindow) window = test_window_new ();

  g_ptr_array_unref (test_scene_stock (scene));
  test_liar_set (scene->liar, never_end_a_scan, 100);
  kg_window_show_profile (window->window, scene->profile);
  test_window_wait_for_browser (window);
  kg_window_open_named_key (window->window, "hash");
  test_ui_wait_until (test_ui_find_type (window->window, KG_TYPE_KEY_PAGE) != NULL
                      && test_liar_count_replies (scene->liar) > 300);
  test_ui_screenshot ("endless-scan");
  gtk_widget_activate_action (GTK_WIDGET (window->window), "win.close-tab", NULL);
  test_ui_click (test_window_wait_for_browser (window), "Stop*");
  test_ui_wait_until (is_quiet (scene));
}

int
main (int argc, char **argv)
{
  test_ui_init (&argc, &argv);
  g_test_add_func ("/hostile/editors", test_editors);
  g_test_add_func ("/hostile/tools", test_tools);
  g_test_add_func ("/hostile/window", test_window_on_one_server);
  g_test_add_func ("/hostile/topology", test_topology);
  g_test_add_func ("/hostile/endless-scan", test_endless_scan);
  return test_ui_run ();
}
