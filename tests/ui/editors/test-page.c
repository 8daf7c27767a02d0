#include "test-page.h"

#include "kg-bytes.h"
#include "kg-label.h"

KgDatabase *test_database, *test_other;

static TestRedis *server;

static void
run_test (gconstpointer func)
{
  test_database = test_database_open (server->port);
  test_run (test_other, "FLUSHALL");
  ((GTestFunc) func) ();
  test_ui_close_all ();
  g_clear_object (&test_database);
}

void
test_page_add (const char *path, GTestFunc func)
{
  g_test_add_data_func (path, func, run_test);
}

KgKeyPage *
test_page_open (const char *key)
{
  g_autoptr (GBytes) name = kg_unescape (key, NULL);
  GtkWidget *page = kg_key_page_new (test_database, name);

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

int
main (int argc, char **argv)
{
  int status;

  test_ui_init (&argc, &argv);
  server = test_redis_start (NULL);
  test_other = test_database_open (server->port);
  test_add_key_tests ();
  test_add_string_tests ();
  test_add_collection_tests ();
  test_add_special_tests ();
  status = test_ui_run ();
  g_object_unref (test_other);
  test_redis_free (server);
  return status;
}
