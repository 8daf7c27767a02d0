/* Keys of module types, on a Redis that has loaded module-types.c. */

#include "test-page.h"

static KgKeyPage *
open_document (void)
{
  KgKeyPage *page;

  test_run (test_other, "JSON.SET k . '{\"a\":1}'");
  test_run (test_other, "EXPIRE k 1000");
  page = test_page_open ("k");
  test_page_wait_for_value ("{\"a\":1}");
  return page;
}

static void
test_save_and_undo (void)
{
  KgKeyPage *page = open_document ();
  gint64 deadline = test_query_integer (test_other, "PEXPIRETIME k");

  test_page_type_value ("{\"a\": 2}");
  test_page_save (page);
  test_page_wait_for_value ("{\"a\":2}");
  test_assert_reply (test_other, "TYPE k", "ReJSON-RL");
  g_assert_cmpint (test_query_integer (test_other, "PEXPIRETIME k"), ==, deadline);
  test_ui_click (NULL, "Undo");
  test_page_wait_for_reply ("JSON.GET k", "{\"a\":1}");
  g_assert_cmpint (test_query_integer (test_other, "PEXPIRETIME k"), ==, deadline);
}

static void
test_concurrent_write (void)
{
  KgKeyPage *page = open_document ();

  test_page_type_value ("{\"mine\":1}");
  test_run (test_other, "JSON.SET k . '{\"theirs\":1}'");
  test_ui_click (page, "Save");
  test_ui_wait_for (NULL, "On the Server");
  test_assert_reply (test_other, "JSON.GET k", "{\"theirs\":1}");
  test_ui_click (NULL, "Overwrite with Yours");
  test_page_wait_for_reply ("JSON.GET k", "{\"mine\":1}");
}

static void
test_refused_document (void)
{
  KgKeyPage *page = open_document ();

  test_page_type_value ("[1]");
  test_ui_click (page, "Save");
  test_ui_wait_for (NULL, "*expected value*");
  g_assert_true (kg_key_page_get_modified (page));
  test_assert_reply (test_other, "JSON.GET k", "{\"a\":1}");
  g_assert_cmpint (test_query_integer (test_other, "TTL k"), >, 0);
}

static void
test_type_without_editor (void)
{
  test_run (test_other, "OPAQUE.SET k v");
  test_page_open ("k");
  test_ui_wait_for (NULL, "*no editor for the type “Opaque-KG”*");
  test_ui_screenshot ("editors-module");
  test_ui_click (NULL, "No TTL");
  test_ui_type (NULL, "Expires In", "2h");
  test_ui_click (NULL, "Set");
  test_ui_wait_for (NULL, "TTL *");

  test_page_choose ("Duplicate…");
  test_ui_click (NULL, "Duplicate");
  test_page_wait_for_reply ("OPAQUE.GET k-copy", "v");
  test_ui_wait_for_none (NULL, "New Name");
  test_page_choose ("Rename…");
  test_ui_type (NULL, "New Name", "moved");
  test_ui_click (NULL, "Rename");
  test_page_wait_for_reply ("OPAQUE.GET moved", "v");
  test_ui_wait_for_none (NULL, "New Name");

  test_page_choose ("Delete Key");
  test_ui_wait_for (NULL, "No Such Key");
  test_page_choose ("Undo Last Change");
  test_page_wait_for_reply ("OPAQUE.GET moved", "v");
  g_assert_cmpint (test_query_integer (test_other, "TTL moved"), >, 6000);
}

void
test_add_module_tests (void)
{
  test_page_add ("/json/save-and-undo", test_save_and_undo);
  test_page_add ("/json/concurrent-write", test_concurrent_write);
  test_page_add ("/json/refused-document", test_refused_document);
  test_page_add ("/type-without-editor", test_type_without_editor);
}
