/* Strings, and what every editor does about unsaved changes and conflicts. */

#include "test-page.h"

#include "editors/kg-editor.h"
#include "kg-string.h"

#include <glib/gstdio.h>

static KgKeyPage *
open_and_type (const char *stored, const char *typed)
{
  KgKeyPage *page;

  test_run (test_other, "SET k %s EX 1000", stored);
  page = test_page_open ("k");
  test_page_wait_for_value (stored);
  test_page_type_value (typed);
  test_ui_wait_until (kg_key_page_get_modified (page));
  return page;
}

static void
test_save_and_undo (void)
{
  KgKeyPage *page = open_and_type ("old", "new");
  gint64 deadline = test_query_integer (test_other, "PEXPIRETIME k");

  test_page_save (page);
  test_assert_reply (test_other, "GET k", "new");
  g_assert_cmpint (test_query_integer (test_other, "PEXPIRETIME k"), ==, deadline);
  test_ui_click (NULL, "Undo");
  test_page_wait_for_value ("old");
  g_assert_cmpint (test_query_integer (test_other, "PEXPIRETIME k"), ==, deadline);
}

static void
test_json_keeps_untouched_numbers (void)
{
  GtkTextIter start, end;
  GtkTextBuffer *buffer;
  KgKeyPage *page;

  test_run (test_other, "SET k '{\"price\":19.90,\"id\":1281148133982736385,\"name\":\"tea\"}'");
  page = test_page_open ("k");
  test_page_wait_for_value ("{\"price\":19.90,\"id\":1281148133982736385,\"name\":\"tea\"}");
  buffer = gtk_text_view_get_buffer (GTK_TEXT_VIEW (test_ui_find_type (page, GTK_TYPE_TEXT_VIEW)));
  gtk_text_buffer_get_start_iter (buffer, &start);
  g_assert_true (gtk_text_iter_forward_search (&start, "tea", 0, &start, &end, NULL));
  gtk_text_buffer_insert (buffer, &end, "pot", -1);
  test_ui_screenshot ("editors-string");
  test_page_save (page);
  test_assert_reply (test_other, "GET k",
                     "{\"price\":19.90,\"id\":1281148133982736385,\"name\":\"teapot\"}");
}

static void
test_concurrent_write (void)
{
  KgKeyPage *page = open_and_type ("old", "mine");

  test_run (test_other, "SET k theirs");
  kg_key_page_refresh (page);
  test_ui_click (page, "Save");
  test_ui_wait_for (NULL, "On the Server");
  test_ui_screenshot ("editors-conflict");
  test_ui_click (NULL, "Cancel");
  test_assert_reply (test_other, "GET k", "theirs");
  test_page_wait_for_value ("mine");

  test_ui_click (page, "Save");
  test_ui_click (NULL, "Overwrite with Yours");
  test_page_wait_for_reply ("GET k", "mine");
  test_ui_click (NULL, "Undo");
  test_page_wait_for_value ("theirs");

  test_page_type_value ("again");
  test_run (test_other, "SET k later");
  test_ui_click (page, "Save");
  test_ui_click (NULL, "Keep the Server’s");
  test_page_wait_for_value ("later");
}

static void
test_auto_refresh_waits_for_a_dialog (void)
{
  KgKeyPage *page;
  gint64 opened;

  test_run (test_other, "SET k '{\"name\":1}'");
  page = test_page_open ("k");
  test_ui_click (page, "Show as Tree");
  test_ui_click (page, "name: 1");
  test_ui_type (NULL, "Value", "2");
  test_run (test_other, "SET k '{\"name\":3}'");
  g_object_set (page, "auto-refresh", 1, NULL);
  opened = g_get_monotonic_time ();
  test_ui_wait_until (g_get_monotonic_time () > opened + 3 * G_USEC_PER_SEC / 2);
  test_ui_click (NULL, "Apply");
  test_page_wait_for_value ("{\"name\":2}");
}

static void
test_expired_key_is_not_revived (void)
{
  KgKeyPage *page = open_and_type ("old", "mine");

  test_run (test_other, "PEXPIREAT k 1");
  test_ui_click (page, "Save");
  test_ui_wait_for (NULL, "The key has expired or been deleted.");
  test_ui_click (NULL, "Close");
  kg_key_page_refresh (page);
  test_ui_wait_for (page, "*Copy your changes*");
  test_page_wait_for_value ("mine");
  test_assert_reply (test_other, "EXISTS k", "0");
}

static void
test_deleting_keeps_unsaved_changes (void)
{
  KgKeyPage *page = open_and_type ("old", "mine");

  g_signal_connect (page, "deleted", G_CALLBACK (abort), NULL);
  test_page_choose ("Delete Key");
  test_ui_wait_for (page, "*Copy your changes*");
  test_ui_click (NULL, "Undo");
  test_ui_wait_for_none (page, "*Copy your changes*");
  test_page_save (page);
  test_assert_reply (test_other, "GET k", "mine");
}

static gboolean
close_with (KgKeyPage *page, const char *answer)
{
  g_autoptr (GAsyncResult) result = NULL;

  kg_key_page_confirm_close_async (page, test_store_result, &result);
  test_ui_wait_for (NULL, "Save Changes?");
  test_ui_click (NULL, answer);
  test_await (&result);
  test_ui_wait_for_none (NULL, "Save Changes?");
  return kg_key_page_confirm_close_finish (page, result);
}

static void
test_closing_asks (void)
{
  KgKeyPage *page = open_and_type ("old", "new");

  g_assert_false (close_with (page, "Cancel"));
  g_assert_true (close_with (page, "Discard"));
  test_assert_reply (test_other, "GET k", "old");
  test_page_type_value ("newer");
  g_assert_true (close_with (page, "Save"));
  test_assert_reply (test_other, "GET k", "newer");
}

static void
test_files (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autofree char *path = g_build_filename (folder, "value", NULL);
  g_autofree char *contents = NULL;
  gsize size;

  test_run (test_other, "SET k \"a\\x00\\xff\\r\\n\"");
  test_page_open ("k");
  test_ui_click (NULL, "Value");
  test_ui_click (NULL, "Value Menu");
  test_ui_click (NULL, "Save to File…");
  test_ui_choose_file (path);
  test_ui_wait_for (NULL, "Saved to*");
  g_assert_true (g_file_get_contents (path, &contents, &size, NULL));
  g_assert_cmpmem (contents, size, "a\0\xff\r\n", 5);

  g_assert_true (g_file_set_contents (path, "\xef\xbb\xbfone\r\n", -1, NULL));
  test_ui_click (NULL, "Value Menu");
  test_ui_click (NULL, "Replace with File…");
  test_ui_choose_file (path);
  test_page_wait_for_value ("\xef\xbb\xbfone\r\n");
  test_assert_reply (test_other, "STRLEN k", "8");
}

static void
test_huge_string_is_shown_in_parts (void)
{
  g_autoptr (TestFolder) folder = test_folder_new ();
  g_autofree char *path = g_build_filename (folder, "value", NULL);
  GStatBuf file;
  KgKeyPage *page;
  GtkWidget *view;

  test_run (test_other, "SETRANGE big 39999994 needle");
  test_run (test_other, "SETRANGE big 0 %s", "text");
  page = test_page_open ("big");
  test_ui_click (page, "Value");
  test_ui_wait_for (page, "0–262,143 of 40,000,000");
  view = test_ui_find_type (page, KG_TYPE_VALUE_VIEW);
  g_assert_null (kg_value_view_dup_bytes (KG_VALUE_VIEW (view), NULL));
  test_ui_click (page, "Next Part");
  test_ui_wait_for (page, "262,144–*");
  test_page_enter ("Go to byte", "1,000,000");
  test_ui_wait_for (page, "1,000,000–*");
  test_page_enter ("Find in whole value", "NEEDLE");
  test_ui_wait_for (page, "39,999,994–39,999,999 of 40,000,000");
  test_ui_screenshot ("editors-huge");

  gtk_widget_activate_action (view, "editor.save", NULL);
  gtk_widget_activate_action (view, "editor.load-file", NULL);
  test_assert_reply (test_other, "STRLEN big", "40000000");
  g_assert_null (test_ui_find_type (NULL, GTK_TYPE_FILE_CHOOSER_DIALOG));

  gtk_widget_activate_action (view, "editor.save-file", NULL);
  test_ui_choose_file (path);
  test_ui_wait_for (NULL, "Saved to*");
  g_assert_cmpint (g_stat (path, &file), ==, 0);
  g_assert_cmpint (file.st_size, ==, 40000000);
}

/* It takes more memory than that, and its length is not known when it is first read. */
static void
test_longest_string_is_whole (void)
{
  g_autoptr (GBytes) bytes = NULL;
  GtkWidget *view;
  KgKeyPage *page;

  test_run (test_other, "EVAL \"redis.call('SET', 'big', ('x'):rep(%d))\" 0",
            KG_STRING_WHOLE_LIMIT);
  page = test_page_open ("big");
  test_ui_wait_until ((view = test_ui_find_type (page, KG_TYPE_VALUE_VIEW)) != NULL
                      && !kg_editor_is_busy (KG_EDITOR (test_ui_find_type (page, KG_TYPE_EDITOR)))
                      && !kg_value_view_get_busy (KG_VALUE_VIEW (view)));
  bytes = kg_value_view_dup_bytes (KG_VALUE_VIEW (view), NULL);
  g_assert_nonnull (bytes);
  g_assert_cmpuint (g_bytes_get_size (bytes), ==, KG_STRING_WHOLE_LIMIT);
}

static void
test_hyperloglog (void)
{
  g_autofree char *before = NULL;

  test_run (test_other, "PFADD visitors a b c");
  before = test_query_text (test_other, "GETRANGE visitors 15 15");
  test_page_open ("visitors");
  test_ui_wait_for (NULL, "3");
  test_assert_reply (test_other, "GETRANGE visitors 15 15", before);
  test_ui_screenshot ("editors-hyperloglog");
  test_ui_click (NULL, "Add Element…");
  test_page_type_value ("d");
  g_assert_null (test_ui_find_type (NULL, GTK_TYPE_LIST_BOX));
  test_ui_click (NULL, "Add");
  test_ui_wait_for (NULL, "4");
  test_ui_click (NULL, "Undo");
  test_page_wait_for_reply ("PFCOUNT visitors visitors", "3");
}

static void
test_bitmap (void)
{
  for (int bit = 3; bit < 900; bit += bit / 3)
    test_run (test_other, "SETBIT days %d 1", bit);
  test_run (test_other, "SETBIT days 100000 1");
  test_page_open ("days");
  test_ui_wait_for (NULL, "23 bits set");
  test_ui_click (NULL, "Next Set");
  test_ui_wait_for (NULL, "Bit 3 is 1");
  test_ui_screenshot ("editors-bitmap");
  test_page_enter ("Go to bit", "5000");
  test_ui_wait_for (NULL, "Bit 5,000 is 0");
  test_ui_click (NULL, "Next Set");
  test_ui_wait_for (NULL, "Bit 100,000 is 1");
  test_ui_click (NULL, "Flip");
  test_ui_wait_for (NULL, "Bit 100,000 is 0");
  test_assert_reply (test_other, "BITCOUNT days", "22");
  test_ui_click (NULL, "Undo");
  test_page_wait_for_reply ("GETBIT days 100000", "1");
}

void
test_add_string_tests (void)
{
  test_page_add ("/string/save-and-undo", test_save_and_undo);
  test_page_add ("/string/json-numbers", test_json_keeps_untouched_numbers);
  test_page_add ("/string/concurrent-write", test_concurrent_write);
  test_page_add ("/string/refresh-waits-for-dialog", test_auto_refresh_waits_for_a_dialog);
  test_page_add ("/string/not-revived", test_expired_key_is_not_revived);
  test_page_add ("/string/closing-asks", test_closing_asks);
  test_page_add ("/string/files", test_files);
  test_page_add ("/string/huge", test_huge_string_is_shown_in_parts);
  test_page_add ("/string/longest-whole", test_longest_string_is_whole);
  test_page_add ("/string/hyperloglog", test_hyperloglog);
  test_page_add ("/string/bitmap", test_bitmap);
  test_page_add ("/string/deleting-keeps-unsaved", test_deleting_keeps_unsaved_changes);
}
