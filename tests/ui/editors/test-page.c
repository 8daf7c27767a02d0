#include "test-page.h"

#include "kg-bytes.h"
#include "kg-label.h"
#include "test-node.h"

KgDatabase *test_database, *test_other;

typedef struct
{
  GTestFunc func;
  guint16 port;
} Test;

/* Of the tests that are being added. */
static const char *server_name;
static guint16 server_port;

static void
run_test (gconstpointer data)
{
  const Test *test = data;

  test_database = test_database_open (test->port);
  test_other = test_database_open (test->port);
  test_run (test_other, "FLUSHALL");
  test->func ();
  test_ui_close_all ();
  g_clear_object (&test_database);
  g_clear_object (&test_other);
}

void
test_page_add (const char *path, GTestFunc func)
{
  g_autofree char *full = g_strconcat ("/", server_name, path, NULL);

  g_test_add_data_func_full (full, g_memdup2 (&(Test){ func, server_port }, sizeof (Test)),
                             run_test, g_free);
}

KgKeyPage *
test_page_open (const char *key)
{
  g_autoptr (GBytes) name = kg_unescape (key, NULL);
  GtkWidget *page = kg_key_page_new (test_database, name, KG_KIND_NONE);

  test_ui_close_all ();
  test_ui_show (page, 560, 590);
  return KG_KEY_PAGE (page);
}

static gboolean
holds (const char *text)
{
  KgValueView *view = (KgValueView *) test_ui_find_type (NULL, KG_TYPE_VALUE_VIEW);
  g_autoptr (GBytes) bytes =
      view != NULL && !kg_value_view_get_busy (view) ? kg_value_view_dup_bytes (view, NULL) : NULL;

  return kg_bytes_is_text (bytes, text);
}

void
test_page_wait_for_value (const char *text)
{
  test_ui_wait_until (holds (text));
}

static GtkTextView *
find_editable_text (void)
{
  GtkWidget *view = test_ui_find_type (NULL, KG_TYPE_VALUE_VIEW);
  GtkTextView *text = view != NULL && !kg_value_view_get_busy (KG_VALUE_VIEW (view))
                          ? (GtkTextView *) test_ui_find_type (view, GTK_TYPE_TEXT_VIEW)
                          : NULL;

  return text != NULL && gtk_text_view_get_editable (text) ? text : NULL;
}

void
test_page_type_value (const char *text)
{
  test_ui_wait_until (find_editable_text () != NULL);
  gtk_text_buffer_set_text (gtk_text_view_get_buffer (find_editable_text ()), text, -1);
}

void
test_page_save (KgKeyPage *page)
{
  test_ui_click (page, "Save");
  test_ui_wait_until (!kg_key_page_get_modified (page));
}

void
test_page_choose (const char *item)
{
  test_ui_click (NULL, "Key Menu");
  test_ui_click (NULL, item);
}

void
test_page_pick (const char *name, guint position)
{
  GtkWidget *widget = test_ui_wait_for (NULL, name);

  while (!GTK_IS_DROP_DOWN (widget) && !ADW_IS_COMBO_ROW (widget))
    widget = gtk_widget_get_parent (widget);
  g_object_set (widget, "selected", position, NULL);
}

void
test_page_enter (const char *name, const char *text)
{
  g_signal_emit_by_name (test_ui_type (NULL, name, text), "activate");
}

static gboolean
replies (const char *line, const char *expected)
{
  g_autofree char *text = test_query_text (test_other, line);

  return g_str_equal (text, expected);
}

void
test_page_wait_for_reply (const char *line, const char *expected)
{
  for (gint64 start = g_get_monotonic_time (); !replies (line, expected);)
    test_ui_wait_step (start, line, expected);
}

static TestRedis *
start_server (const char *name, const char *program, const char *options)
{
  g_autofree char *all = g_strconcat ("save \"\"\nappendonly no\n", options, NULL);
  TestRedis *server = test_peer_start (program, all);

  server_name = name;
  server_port = server->port;
  return server;
}

static void
add_common_tests (void)
{
  test_add_key_tests ();
  test_add_string_tests ();
  test_add_collection_tests ();
  test_add_special_tests ();
}

int
main (int argc, char **argv)
{
  TestRedis *redis, *engine;
  g_autofree char *program = NULL;
  g_autofree char *module = NULL;
  g_autofree char *loading = NULL;
  int status;

  test_ui_init (&argc, &argv);
  program = g_test_build_filename (G_TEST_BUILT, "..", "keyglass-server", NULL);
  module = g_test_build_filename (G_TEST_BUILT, "ui", "editors", "module-types.so", NULL);
  loading = g_strdup_printf ("loadmodule \"%s\"", module);
  redis = start_server ("redis", "redis-server", loading);
  add_common_tests ();
  test_add_module_tests ();
  engine = start_server ("engine", program, "");
  add_common_tests ();
  test_add_round_trip_tests (engine->port);
  status = test_ui_run ();
  test_redis_free (redis);
  test_redis_free (engine);
  return status;
}
