#include "test-watch.h"

static void
open_databases (Watch *watch)
{
  watch->database = test_database_open (watch->port);
  watch->other = test_database_open (watch->port);
}

static void
start_redis (Watch *watch, gconstpointer test)
{
  watch->redis = test_redis_start (NULL);
  watch->port = watch->redis->port;
  open_databases (watch);
}

static void
start_engine (Watch *watch, gconstpointer test)
{
  g_autoptr (GError) error = NULL;
  KgeConfig *config = kge_config_new ();

  watch->folder = test_folder_new ();
  g_assert_true (kge_config_set (config, "port", "auto", NULL));
  g_assert_true (kge_config_set (config, "dir", watch->folder, NULL));
  watch->engine = kge_server_start (config, NULL, &error);
  g_assert_no_error (error);
  watch->port = kge_server_get_port (watch->engine);
  open_databases (watch);
}

static void
run (Watch *watch, gconstpointer test)
{
  ((WatchTest) test) (watch);
}

static void
tear_down (Watch *watch, gconstpointer test)
{
  test_ui_close_all ();
  kg_session_close (kg_database_get_session (watch->database));
  g_clear_object (&watch->database);
  g_clear_object (&watch->other);
  g_clear_pointer (&watch->redis, test_redis_free);
  g_clear_pointer (&watch->engine, kge_server_free);
  g_clear_pointer (&watch->folder, test_folder_free);
}

void
test_watch_add (const char *name, WatchTest test)
{
  g_autofree char *on_redis = g_strconcat ("/redis/", name, NULL);
  g_autofree char *on_engine = g_strconcat ("/engine/", name, NULL);

  g_test_add (on_redis, Watch, test, start_redis, run, tear_down);
  g_test_add (on_engine, Watch, test, start_engine, run, tear_down);
}

void
test_watch_use_profile (Watch *watch, KgProfile *profile)
{
  g_object_unref (watch->database);
  watch->database = test_database_open_profile (profile);
}

GtkWidget *
test_watch_show (GtkWidget *panel)
{
  test_ui_show (panel, 720, 560);
  return panel;
}

void
test_watch_screenshot (Watch *watch, const char *name)
{
  if (watch->redis != NULL)
    test_ui_screenshot (name);
}

gboolean
test_watch_says (KgDatabase *database, const char *line, const char *words)
{
  g_autofree char *reply = test_query_text (database, line);

  return strstr (reply, words) != NULL;
}

gboolean
test_view_holds (const char *name, const char *words)
{
  GtkWidget *view = test_ui_find (NULL, name);
  g_autofree char *text = NULL;

  if (!GTK_IS_TEXT_VIEW (view))
    return FALSE;
  g_object_get (gtk_text_view_get_buffer (GTK_TEXT_VIEW (view)), "text", &text, NULL);
  return strstr (text, words) != NULL;
}

int
main (int argc, char **argv)
{
  test_ui_init (&argc, &argv);
  test_add_console_tests ();
  test_add_feed_tests ();
  test_add_report_tests ();
  test_add_doctor_tests ();
  test_add_every_tool_tests ();
  test_add_cluster_tests ();
  return test_ui_run ();
}
