/* Nothing that a server sends may crash or hang the manager. Warnings are fatal, so text that is
 * not valid and a NULL in the wrong place fail too. `-m thorough` runs for much longer. */

#include "editors/kg-key-page.h"
#include "kg-scan.h"
#include "shell/kg-tools.h"
#include "test-cluster.h"
#include "test-liar.h"
#include "test-mangle.h"
#include "test-sentinels.h"
#include "test-window.h"

#define ROUNDS (g_test_thorough () ? 12 : 1)
#define CLICKS 4

/* The second word of each is a key. */
static const char *const fixtures[] = {
  "SET text '{\"a\":1}'",
  "SETRANGE long 3000000 x",
  "SETBIT bits 100 1",
  "PFADD visitors a b",
  "HSET hash a 1 b 2 c 3",
  "RPUSH list a b c",
  "SADD set a b c",
  "ZADD board 1 a 2 b 3 c",
  "GEOADD shops 116.397 39.908 a 116.407 39.914 b",
  "XADD orders 1-1 item tea count 2",
  "HSET lock 8743c9c0-0795-4907-87fd-6c719a6b4586:41 2",
  "HSET spring:session:sessions:1 creationTime 1 lastAccessedTime 2 maxInactiveInterval 1800",
};

typedef struct
{
  KgProfile *profile; /* Through the liar. */
  TestLiar *liar;
  KgDatabase *direct;
} Scene;

/* Takes @profile. */
static Scene
scene_new (KgProfile *profile)
{
  Scene self = { profile, .direct = test_database_open_profile (profile) };

  self.profile = kg_profile_copy (profile);
  self.liar = test_liar_start (self.profile);
  test_liar_allow (self.liar, profile->port);
  g_object_unref (profile);
  return self;
}

static void
scene_clear (Scene *self)
{
  test_ui_close_all ();
  test_liar_free (self->liar);
  g_object_unref (self->profile);
  g_object_unref (self->direct);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Scene, scene_clear)

static void
stock (Scene *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (fixtures); i++)
    g_free (test_query_text (self->direct, fixtures[i]));
  g_free (test_query_text (self->direct, "XGROUP CREATE orders billing 0"));
  g_free (test_query_text (self->direct, "XREADGROUP GROUP billing ann STREAMS orders >"));
  test_run (self->direct, "EXPIRE lock 600");
  test_run (self->direct, "PUBLISH news hello");
}

static void
start_lying (Scene *self)
{
  test_liar_set (self->liar, test_reply_mangle, g_test_rand_int_range (5, 45));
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
click_around (Scene *self)
{
  GListModel *windows = gtk_window_get_toplevels ();

  for (int i = 0; i < CLICKS; i++)
    {
      g_autoptr (GPtrArray) controls = g_ptr_array_new ();
      g_autoptr (GtkWidget) window = NULL;
      g_autoptr (GtkWidget) control = NULL;

      test_liar_wait_for_lull (self->liar);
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
  test_liar_wait_for_lull (self->liar);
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

static KgDatabase *
open_truthfully (Scene *self)
{
  test_liar_set (self->liar, NULL, 0);
  return test_database_open_profile (self->profile);
}

static void
test_editors (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_auto (Scene) scene = scene_new (test_profile_new (redis->port));

  for (guint i = 0; i < ROUNDS * G_N_ELEMENTS (fixtures); i++)
    {
      g_auto (GStrv) words = g_strsplit (fixtures[i % G_N_ELEMENTS (fixtures)], " ", 3);
      g_autoptr (GBytes) key = g_bytes_new (words[1], strlen (words[1]));
      g_autoptr (KgDatabase) database = open_truthfully (&scene);
      GtkWidget *page;

      g_test_message ("%s", words[1]);
      stock (&scene);
      start_lying (&scene);
      page = kg_key_page_new (database, key);
      test_ui_show (page, 720, 560);
      click_around (&scene);
      close_page (page);
      kg_session_close (kg_database_get_session (database));
    }
}

static void
use_tool (Scene *self, const KgTool *tool)
{
  g_autoptr (KgDatabase) database = open_truthfully (self);
  GtkWidget *page;

  if (!kg_tool_suits (tool, kg_database_get_session (database)))
    return;
  g_test_message ("%s", tool->id);
  kg_session_set_read_only (kg_database_get_session (database), TRUE);
  start_lying (self);
  page = tool->create (database);
  test_ui_show (page, 720, 560);
  if (g_str_equal (tool->id, "console"))
    test_ui_type (NULL, "Command", "INFO\nHGETALL hash\nXINFO STREAM orders FULL\nMONITOR");
  click_around (self);
  stock (self);
  click_around (self);
  close_page (page);
  kg_session_close (kg_database_get_session (database));
}

static void
test_tools (void)
{
  g_autoptr (TestRedis) redis =
      test_redis_start ("--slowlog-log-slower-than", "0", "--notify-keyspace-events", "KEA", NULL);
  g_auto (Scene) scene = scene_new (test_profile_new (redis->port));

  stock (&scene);
  for (int round = 0; round < ROUNDS; round++)
    for (const KgTool *tool = kg_tools; tool->id != NULL; tool++)
      use_tool (&scene, tool);
}

/* The lies begin with the handshake; afterwards a new connection in the same window must work. */
static void
connect_and_browse (Scene *self)
{
  static const char *const actions[] = { "win.refresh", "browser.retime-all",
                                         "browser.delete-all" };
  g_autoptr (TestWindow) window = test_window_new ();
  g_autoptr (KgProfile) honest = kg_profile_copy (self->profile);

  for (int i = 0; i < 3 * ROUNDS; i++)
    {
      GtkWidget *browser;

      stock (self);
      start_lying (self);
      kg_window_show_profile (window->window, self->profile);
      test_liar_wait_for_lull (self->liar);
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
  g_auto (Scene) scene = scene_new (test_profile_new (redis->port));

  connect_and_browse (&scene);
}

static void
ask_about_topology (Scene *self)
{
  for (int i = 0; i < 20 * ROUNDS; i++)
    {
      g_autoptr (KgSession) session = NULL;

      start_lying (self);
      if ((session = test_session_try_open (self->profile, NULL)) != NULL)
        kg_session_close (session);
    }
  for (int i = 0; i < 2 * ROUNDS; i++)
    use_tool (self, kg_tool_find ("topology"));
}

static guint16 loop_port;

static gboolean
redirect_for_ever (const KgReply *reply, GRand *random, GString *out)
{
  if (kg_reply_is_text (reply, "looping"))
    g_string_append_printf (out, "-%s 1 127.0.0.1:%u\r\n",
                            g_rand_boolean (random) ? "MOVED" : "ASK", loop_port);
  else
    test_reply_encode (reply, out);
  return TRUE;
}

static void
test_cluster (void)
{
  g_autoptr (TestCluster) cluster = test_cluster_start (NULL);
  g_auto (Scene) scene = scene_new (test_profile_new (cluster->nodes[0]->port));
  g_autoptr (KgDatabase) database = NULL;
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < TEST_CLUSTER_NODES; i++)
    test_liar_allow (scene.liar, cluster->nodes[i]->port);
  ask_about_topology (&scene);

  /* The key "b" lives on the first primary, which then sends every client to itself. */
  loop_port = cluster->nodes[0]->port;
  test_run (scene.direct, "SET b looping");
  database = open_truthfully (&scene);
  kg_session_get_profile (kg_database_get_session (database))->timeout = 1;
  test_liar_set (scene.liar, redirect_for_ever, 100);
  g_assert_null (test_try (database, &error, "GET b"));
  g_assert_error (error, KG_ERROR, KG_ERROR_SERVER);
}

static void
test_sentinels (void)
{
  g_autoptr (TestSentinels) group = test_sentinels_start ();
  g_auto (Scene) scene = scene_new (test_sentinels_new_profile (group));

  for (guint i = 0; i < TEST_N_SENTINELS; i++)
    test_liar_allow (scene.liar, group->sentinels[i]->port);
  test_liar_allow (scene.liar, group->master->port);
  test_liar_allow (scene.liar, group->replica->port);
  ask_about_topology (&scene);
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
is_quiet (Scene *self)
{
  guint count = test_liar_count_replies (self->liar);

  test_liar_wait_for_lull (self->liar);
  return count == test_liar_count_replies (self->liar);
}

/* No client can tell such a server from a vast one, so the user must be able to leave it. */
static void
test_endless_scan (void)
{
  g_autoptr (TestRedis) redis = test_redis_start (NULL);
  g_auto (Scene) scene = scene_new (test_profile_new (redis->port));
  g_autoptr (TestWindow) window = test_window_new ();

  stock (&scene);
  test_liar_set (scene.liar, never_end_a_scan, 100);
  kg_window_show_profile (window->window, scene.profile);
  test_window_wait_for_browser (window);
  kg_window_open_named_key (window->window, "hash");
  test_ui_wait_until (test_ui_find_type (window->window, KG_TYPE_KEY_PAGE) != NULL
                      && test_liar_count_replies (scene.liar) > 300);
  test_ui_screenshot ("endless-scan");
  gtk_widget_activate_action (GTK_WIDGET (window->window), "win.close-tab", NULL);
  test_ui_click (test_window_wait_for_browser (window), "Stop*");
  test_ui_wait_until (is_quiet (&scene));
}

int
main (int argc, char **argv)
{
  test_ui_init (&argc, &argv);
  g_test_add_func ("/hostile/editors", test_editors);
  g_test_add_func ("/hostile/tools", test_tools);
  g_test_add_func ("/hostile/window", test_window_on_one_server);
  g_test_add_func ("/hostile/cluster", test_cluster);
  g_test_add_func ("/hostile/sentinels", test_sentinels);
  g_test_add_func ("/hostile/endless-scan", test_endless_scan);
  return test_ui_run ();
}
