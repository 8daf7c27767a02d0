#include "../app/codecs/test-samples.h"
#include "editors/value/kg-byte-grid.h"
#include "editors/value/kg-page-buffer.h"
#include "editors/value/kg-value-view.h"
#include "test-ui.h"

#define ORDER                                                                                      \
  "{\"id\":1281148133980123456,\"price\":19.90,\"name\":\"\\u952e盘\",\"tags\":[\"a\",true,null]}"

static KgValueView *view;

static void
set_bytes (GBytes *bytes)
{
  kg_value_view_set_bytes (view, bytes);
  test_ui_wait_until (!kg_value_view_get_busy (view));
}

static void
show (GBytes *bytes)
{
  view = KG_VALUE_VIEW (kg_value_view_new ());
  test_ui_show (GTK_WIDGET (view), 720, 440);
  set_bytes (bytes);
  gtk_widget_grab_focus (GTK_WIDGET (view));
}

static void
show_text (const char *text)
{
  g_autoptr (GBytes) bytes = g_bytes_new (text, strlen (text));

  show (bytes);
}

static gboolean
holds (const char *text)
{
  g_autoptr (GBytes) bytes = kg_value_view_dup_bytes (view, NULL);
  g_autoptr (GBytes) expected = g_bytes_new_static (text, strlen (text));

  return !kg_value_view_get_busy (view) && bytes != NULL && g_bytes_equal (bytes, expected);
}

static GtkTextView *
get_text_view (void)
{
  return GTK_TEXT_VIEW (test_ui_find_type (view, GTK_TYPE_TEXT_VIEW));
}

static gboolean
is_in_sight (const char *text)
{
  GtkTextIter first, last;
  GdkRectangle area;

  gtk_text_view_get_visible_rect (get_text_view (), &area);
  gtk_text_view_get_iter_at_location (get_text_view (), &first, 0, area.y);
  gtk_text_view_get_iter_at_location (get_text_view (), &last, area.width, area.y + area.height);
  return gtk_text_iter_forward_search (&first, text, 0, NULL, NULL, &last);
}

/* Selects the first match, and leaves the search bar. */
static void
find (const char *text)
{
  test_ui_press ("ctrl+f");
  test_ui_type (view, "Find in value", text);
  test_ui_wait_for (view, "1 of *");
  test_ui_press ("Escape");
  test_ui_wait_for_none (view, "Find in value");
}

static void
choose (const char *layer, const char *group, const char *codec)
{
  test_ui_click (view, layer);
  if (group != NULL)
    test_ui_click (view, group);
  test_ui_click (view, codec);
  test_ui_wait_until (!kg_value_view_get_busy (view)
                      && test_ui_find_type (view, GTK_TYPE_POPOVER) == NULL);
  gtk_widget_grab_focus (GTK_WIDGET (view));
}

static void
read_cb (GObject *clipboard, GAsyncResult *result, gpointer text)
{
  *(char **) text = gdk_clipboard_read_text_finish (GDK_CLIPBOARD (clipboard), result, NULL);
}

static GdkClipboard *
get_clipboard (void)
{
  return gtk_widget_get_clipboard (GTK_WIDGET (view));
}

static void
assert_copied (const char *expected)
{
  g_autofree char *text = NULL;

  gdk_clipboard_read_text_async (get_clipboard (), NULL, read_cb, &text);
  test_ui_wait_until (g_atomic_pointer_get (&text) != NULL);
  g_assert_cmpstr (text, ==, expected);
}

static char *
make_large_json (void)
{
  GString *text = g_string_new ("[");

  for (int i = 0; i < 20000; i++)
    g_string_append_printf (text, "{\"id\":\"user-%d\",\"price\":19.90,\"名\":[1,2]},", i);
  return g_string_free (g_string_append (text, "\"last\"]"), FALSE);
}

static void
test_typing_changes_only_its_bytes (void)
{
  show_text (ORDER);
  test_ui_wait_until (is_in_sight ("\n  \"price\": 19.90,\n"));
  test_ui_screenshot ("value-json");
  g_assert_false (kg_value_view_get_modified (view));
  find ("true");
  test_ui_press ("4 2");
  test_ui_wait_until (holds (
      "{\"id\":1281148133980123456,\"price\":19.90,\"name\":\"\\u952e盘\",\"tags\":[\"a\",42,null]}"));
  g_assert_true (kg_value_view_get_modified (view));

  test_ui_press ("ctrl+z");
  test_ui_wait_until (holds (ORDER));
  g_assert_false (kg_value_view_get_modified (view));
  test_ui_press ("ctrl+shift+z");
  test_ui_wait_until (kg_value_view_get_modified (view));
  kg_value_view_revert (view);
  g_assert_true (holds (ORDER));
  test_ui_close_all ();
}

static void
test_broken_json_is_refused_and_kept (void)
{
  g_autoptr (GError) error = NULL;

  show_text (ORDER);
  test_ui_type (view, "Value", "{\"a\":}");
  g_assert_null (kg_value_view_dup_bytes (view, &error));
  g_assert_nonnull (strstr (error->message, "not valid near"));
  test_ui_click (view, "Show as Tree");
  test_ui_wait_for (view, "Not shown as JSON Tree.*");
  test_ui_screenshot ("value-problem");
  test_ui_wait_until (is_in_sight ("{\"a\":}"));

  choose ("JSON", NULL, "Text");
  g_assert_true (holds ("{\"a\":}"));
  test_ui_close_all ();
}

static void
test_json_tree (void)
{
  show_text (ORDER);
  test_ui_click (view, "Show as Tree");
  test_ui_click (view, "tags: 3 items");
  test_ui_wait_for (view, "tags: [\"a\", true, null]");
  find ("TRUE");
  test_ui_click (view, "Copy Path");
  assert_copied ("$.tags[1]");

  test_ui_click (view, "1: true");
  test_ui_type (NULL, "Value", "1L");
  test_ui_wait_for (NULL, "*Standard JSON does not allow*");
  test_ui_screenshot ("value-node");
  test_ui_type (NULL, "Value", "2.50");
  test_ui_click (NULL, "Apply");
  test_ui_wait_for (view, "1: 2.50");
  g_assert_true (holds (
      "{\"id\":1281148133980123456,\"price\":19.90,\"name\":\"\\u952e盘\",\"tags\":[\"a\",2.50,null]}"));

  test_ui_click (view, "Show as Tree");
  test_ui_wait_for_none (NULL, "Apply");
  gtk_widget_grab_focus (GTK_WIDGET (view));
  test_ui_press ("ctrl+z");
  test_ui_wait_until (holds (ORDER));
  g_assert_false (kg_value_view_get_modified (view));
  test_ui_close_all ();
}

static void
test_leaving_a_changed_node_asks (void)
{
  g_autofree char *long_text = g_strnfill (100, '7');
  g_autofree char *json = g_strdup_printf ("{\"short\":1,\"long\":\"%s\"}", long_text);

  show_text (json);
  test_ui_click (view, "Show as Tree");
  test_ui_click (view, "long: *");
  test_ui_wait_for (NULL, "Edit Value");
  test_ui_press ("Escape");
  test_ui_wait_for_none (NULL, "Edit Value");
  g_assert_null (test_ui_find (NULL, "Discard"));

  test_ui_click (view, "long: *");
  test_ui_type (NULL, "Value", "\"new\"");
  test_ui_press ("Escape");
  test_ui_wait_for (NULL, "Discard the Changes?");
  test_ui_screenshot ("value-node-discard");
  test_ui_click (NULL, "Cancel");
  test_ui_click (NULL, "Apply");
  test_ui_wait_until (holds ("{\"short\":1,\"long\":\"new\"}"));

  test_ui_click (view, "short: 1");
  test_ui_type (NULL, "Value", "2");
  test_ui_press ("Escape");
  test_ui_click (NULL, "Discard");
  g_assert_true (holds ("{\"short\":1,\"long\":\"new\"}"));

  test_ui_click (view, "short: 1");
  test_ui_type (NULL, "Value", "3");
  test_ui_close_all ();
  g_assert_null (test_ui_find (NULL, "Discard"));
}

static void
test_java_object (void)
{
  g_autoptr (GBytes) saved = NULL;
  g_autoptr (KgChain) chain = NULL;

  show (test_sample ("jdk/order"));
  test_ui_wait_for (view, "id: 1281148133980123456  Long");
  test_ui_wait_for (view, "total: 19.90  BigDecimal");
  test_ui_wait_for (view, "created: 2023-11-14T22:13:20.123Z  Date");
  test_ui_wait_for (view, "paid: 2024-02-29T13:05:09.120  LocalDateTime");
  test_ui_screenshot ("value-java");
  test_ui_click (view, "customer: *");
  test_ui_type (NULL, "Value", "李四四");
  test_ui_click (NULL, "Apply");
  test_ui_wait_for (view, "customer: \"李四四\"*");
  saved = kg_value_view_dup_bytes (view, NULL);
  chain = test_decode (saved, NULL);
  g_assert_cmpuint (g_bytes_get_size (saved), ==, g_bytes_get_size (test_sample ("jdk/order")) + 3);
  g_assert_cmpmem (test_find_node (chain, "$.customer")->text, 9, "李四四", 9);
  test_ui_close_all ();
}

static void
test_read_only_layer_says_so (void)
{
  show (test_sample ("kryo/order"));
  test_ui_wait_for (view, "Read-only. Reading stops at byte 18*");
  test_ui_screenshot ("value-kryo");
  test_ui_click (view, "unread bytes: *");
  test_ui_wait_for (NULL, "Read-Only Value");
  test_ui_wait_for (NULL, "Bytes");
  test_ui_screenshot ("value-node-bytes");
  g_assert_null (test_ui_find (NULL, "Apply"));
  test_ui_close_all ();
}

static void
encoded_cb (GObject *source, GAsyncResult *result, gpointer bytes)
{
  *(GBytes **) bytes = kg_value_view_dup_bytes_finish (view, result, NULL);
}

static void
test_edit_inside_gzip (void)
{
  g_autoptr (GBytes) saved = NULL;
  g_autoptr (KgChain) chain = NULL;
  GtkTextBuffer *buffer;

  show (test_sample ("compressed/gzip"));
  test_ui_click (view, "gzip");
  test_ui_screenshot ("value-menu");
  test_ui_click (view, "Detect Automatically");
  test_ui_wait_until (!kg_value_view_get_busy (view));
  buffer = gtk_text_view_get_buffer (get_text_view ());
  test_ui_type (view, "Value", "[1.0]");
  kg_value_view_dup_bytes_async (view, NULL, encoded_cb, &saved);
  test_ui_wait_until (g_atomic_pointer_get (&saved) != NULL);
  chain = test_decode (saved, TEST_IDS ("gzip"));
  test_assert_bytes (kg_chain_get_last (chain)->output, "[1.0]");

  /* Saving leaves the cursor where it was. */
  set_bytes (saved);
  g_assert_false (kg_value_view_get_modified (view));
  g_assert_true (gtk_text_view_get_buffer (get_text_view ()) == buffer);
  test_ui_close_all ();
}

static void
test_hex_and_bits (void)
{
  show_text ("abcdef");
  choose ("Text", NULL, "Hex");
  test_ui_press ("Right Right 7 a Delete Insert 2 1 ctrl+End 4 1");
  test_ui_wait_until (holds ("az!defA"));
  find ("64 65");
  test_ui_wait_for (view, "2 bytes selected*");
  test_ui_press ("ctrl+c Delete");
  test_ui_wait_until (holds ("az!fA"));
  assert_copied ("64 65");
  test_ui_press ("Home ctrl+v");
  test_ui_wait_until (holds ("deaz!fA"));

  choose ("Hex", NULL, "Bits");
  test_ui_press ("Home Right Right space");
  test_ui_wait_until (holds ("Deaz!fA"));
  test_ui_wait_for (view, "Bit 2 *");
  set_bytes (test_sample ("jdk/order"));
  test_ui_screenshot ("value-bits");
  choose ("Bits", NULL, "Hex");
  find ("shop.Model");
  test_ui_screenshot ("value-hex");
  test_ui_close_all ();
}

static void
test_timestamp_and_image (void)
{
  GtkWidget *picture;

  show_text ("1700000000123");
  test_ui_wait_for (view, "2023-11-1*");
  test_ui_screenshot ("value-timestamp");
  set_bytes (test_sample ("image/png"));
  test_ui_wait_for (view, "PNG image, 48 × 32");
  picture = test_ui_find_type (view, GTK_TYPE_PICTURE);
  test_ui_wait_until (gtk_picture_get_paintable (GTK_PICTURE (picture)) != NULL);
  test_ui_screenshot ("value-image");
  test_ui_close_all ();
}

static void
test_excerpt_is_never_saved (void)
{
  g_autoptr (GBytes) part = TEST_BYTES ("\xa0三, cut at both ends \xe5");

  show_text ("whole");
  kg_value_view_set_excerpt (view, part, 4096);
  test_ui_wait_until (!kg_value_view_get_busy (view) && is_in_sight ("三, cut"));
  g_assert_false (gtk_text_view_get_editable (get_text_view ()));
  g_assert_null (kg_value_view_dup_bytes (view, NULL));
  choose ("Text", NULL, "Hex");
  test_ui_wait_for (view, "Byte 4,096");
  test_ui_close_all ();
}

static void
test_large_json_is_paged (void)
{
  g_autofree char *json = make_large_json ();
  g_autoptr (GString) expected = g_string_new (json);
  GtkAdjustment *pixels;

  show_text (json);
  test_ui_press ("ctrl+End");
  test_ui_wait_until (is_in_sight ("\"last\""));
  find ("user-12345");
  test_ui_wait_until (is_in_sight ("user-12345"));
  test_ui_screenshot ("value-large");
  test_ui_press ("x");
  g_string_replace (expected, "user-12345", "x", 1);
  test_ui_wait_until (holds (expected->str));

  /* Far enough that the cursor leaves the buffer; typing must still go to it. */
  pixels = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (get_text_view ()));
  test_ui_wait_until ((gtk_adjustment_set_value (pixels, gtk_adjustment_get_value (pixels) - 300),
                       is_in_sight ("user-118")));
  g_assert_cmpint (gtk_text_buffer_get_char_count (gtk_text_view_get_buffer (get_text_view ())), <,
                   100000);
  test_ui_press ("y");
  g_string_replace (expected, "\"x\"", "\"xy\"", 1);
  test_ui_wait_until (holds (expected->str) && is_in_sight ("\"xy\""));
  test_ui_close_all ();
}

static void
test_select_all_reaches_the_whole_value (void)
{
  g_autofree char *json = make_large_json ();

  show_text (json);
  test_ui_press ("ctrl+a ctrl+c 7");
  test_ui_wait_until (holds ("7"));
  assert_copied (json);
  test_ui_press ("ctrl+a ctrl+v");
  test_ui_wait_until (holds (json) && is_in_sight ("\"last\""));
  test_ui_close_all ();
}

static gboolean
holds_bytes (GBytes *expected)
{
  g_autoptr (GBytes) bytes = kg_value_view_dup_bytes (view, NULL);

  return bytes != NULL && g_bytes_equal (bytes, expected);
}

static void
test_cut_and_paste_keep_the_bytes (void)
{
  g_autoptr (GBytes) odd = TEST_BYTES ("a\rb\0c\xff \xe2\x80\x8b\r\nd");

  show_text (ORDER);
  test_ui_press ("ctrl+a ctrl+x");
  test_ui_wait_until (kg_value_view_get_modified (view));
  test_ui_press ("ctrl+v");
  test_ui_wait_until (holds (ORDER));

  choose ("JSON", NULL, "Text");
  set_bytes (odd);
  test_ui_press ("ctrl+a ctrl+x");
  test_ui_wait_until (holds (""));
  assert_copied ("a\rb␀c\xef\xbf\xbd \xe2\x80\x8b\r\nd");
  test_ui_press ("ctrl+v");
  test_ui_wait_until (holds_bytes (odd));

  gtk_widget_activate_action (GTK_WIDGET (view), "value.copy", NULL);
  test_ui_press ("ctrl+a x");
  test_ui_wait_until (holds ("x"));
  test_ui_press ("ctrl+a ctrl+v");
  test_ui_wait_until (holds_bytes (odd));

  choose ("Text", NULL, "Hex");
  test_ui_press ("ctrl+a ctrl+c Delete");
  test_ui_wait_until (holds (""));
  kg_byte_grid_set_cursor (KG_BYTE_GRID (test_ui_find_type (view, KG_TYPE_BYTE_GRID)),
                           (KgByteCursor){ .in_characters = TRUE });
  test_ui_press ("ctrl+v");
  test_ui_wait_until (holds_bytes (odd));
  test_ui_close_all ();
}

static void
test_menu_undoes_and_redoes (void)
{
  show_text ("one");
  test_ui_press ("End s");
  test_ui_wait_until (holds ("ones"));
  test_ui_press ("Menu");
  test_ui_click (view, "Undo");
  test_ui_wait_until (holds ("one"));
  test_ui_wait_for_none (view, "Redo");
  test_ui_press ("Menu");
  test_ui_click (view, "Redo");
  test_ui_wait_until (holds ("ones"));
  test_ui_close_all ();
}

static void
scroll_at_random (KgPageBuffer *buffer, gsize size)
{
  GtkTextIter iter;

  if (g_test_rand_bit ())
    kg_page_buffer_load (buffer, g_test_rand_int_range (0, size + 1), &iter);
  for (int i = g_test_rand_int_range (0, 8), down = g_test_rand_bit (); i > 0; i--)
    {
      guint edge = down ? gtk_text_buffer_get_char_count (GTK_TEXT_BUFFER (buffer)) : 0;

      kg_page_buffer_follow (buffer, edge, edge);
    }
}

/* Wherever the buffer has gone since, typing replaces the bytes that were selected and no others.
 */
static void
test_selection_survives_scrolling (void)
{
  g_autoptr (GString) expected = g_string_new ("[");
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (KgDraft) draft = NULL;
  g_autoptr (KgPageBuffer) buffer = NULL;

  for (int i = 0; i < 12000; i++)
    g_string_append_printf (expected, "{\"id\":%d},", i);
  bytes = g_bytes_new (expected->str, expected->len);
  draft = kg_draft_new (bytes);
  buffer = kg_page_buffer_new (draft, KG_VIEW_JSON);
  for (int i = 0; i < 25; i++)
    {
      gsize start = g_test_rand_int_range (0, expected->len - 2000);
      gsize length = g_test_rand_int_range (0, 3) * 700;

      scroll_at_random (buffer, expected->len);
      kg_page_buffer_select (buffer, i % 2 ? start : start + length,
                             i % 2 ? start + length : start);
      scroll_at_random (buffer, expected->len);
      kg_page_buffer_replace_selection (buffer, "typed");
      g_string_insert (g_string_erase (expected, start, length), start, "typed");
      g_assert_cmpmem (kg_draft_get_data (draft), kg_draft_get_size (draft), expected->str,
                       expected->len);
    }
}

static void
test_external_formatter (void)
{
  show_text ("hello");
  choose ("Text", "External Formatters", "Edit Formatters…");
  test_ui_click (NULL, "Add…");
  test_ui_type (NULL, "Name", "<my_upper>");
  test_ui_click (NULL, "Save");
  test_ui_wait_for (NULL, "The formatter needs a command*");
  test_ui_type (NULL, "Command that decodes", "tr a-z A-Z");
  test_ui_type (NULL, "Command that encodes (optional)", "tr A-Z a-z");
  test_ui_screenshot ("value-formatter-form");
  test_ui_press ("Escape");
  test_ui_wait_for (NULL, "Discard the Changes?");
  test_ui_click (NULL, "Cancel");
  test_ui_click (NULL, "Save");
  test_ui_wait_for (NULL, "Add…");
  test_ui_screenshot ("value-formatters");
  gtk_window_close (GTK_WINDOW (test_ui_find_type (NULL, GTK_TYPE_WINDOW)));

  choose ("Text", "External Formatters", "<my_upper>");
  test_ui_wait_until (is_in_sight ("HELLO"));
  test_ui_type (view, "Value", "BYE");
  g_assert_true (holds ("bye"));
  test_ui_close_all ();
}

static void
refresh (const char *text)
{
  g_autoptr (GBytes) bytes = g_bytes_new (text, strlen (text));

  kg_value_view_refresh (view, bytes);
  test_ui_wait_until (holds (text));
}

static void
test_refresh_keeps_the_place (void)
{
  g_autofree char *json = make_large_json ();
  char *digit = strstr (json, "user-9000\"") + strlen ("user-");
  g_autoptr (GBytes) another = NULL;

  show_text (json);
  find ("user-9000\"");
  test_ui_press ("Left");
  test_ui_wait_until (is_in_sight ("user-9000"));
  /* A view that crept by a line each time would lose sight of it. */
  for (int letter = 'a'; letter <= 'z'; letter++)
    {
      g_autofree char *name = g_strdup_printf ("user-%c000", letter);

      *digit = letter;
      refresh (json);
      test_ui_wait_for_layout (GTK_WIDGET (view));
      test_ui_wait_until (is_in_sight (name));
    }
  test_ui_press ("Delete shift+u");
  digit[-5] = 'U';
  test_ui_wait_until (holds (json));

  *digit = '9';
  set_bytes (another = g_bytes_new (json, strlen (json)));
  test_ui_wait_until (is_in_sight ("\"user-0\""));
  test_ui_close_all ();
}

static void
test_hex_keeps_its_cursor_and_replaces_one_byte (void)
{
  show_text ("abcdef");
  choose ("Text", NULL, "Hex");
  test_ui_press ("Right Right");
  test_ui_wait_for (view, "Byte 1*");
  refresh ("uvw");
  test_ui_press ("Delete");
  test_ui_wait_until (holds ("uw"));

  refresh ("x");
  gdk_clipboard_set_text (get_clipboard (), "79");
  test_ui_press ("ctrl+a ctrl+v");
  test_ui_wait_until (holds ("y"));
  test_ui_press ("ctrl+a BackSpace");
  test_ui_wait_until (holds (""));
  test_ui_close_all ();
}

static void
test_closing_while_busy (void)
{
  g_autofree char *json = make_large_json ();
  g_autoptr (GBytes) bytes = g_bytes_new (json, strlen (json));
  g_autoptr (GBytes) meanwhile = NULL;

  view = g_object_ref_sink (KG_VALUE_VIEW (kg_value_view_new ()));
  kg_value_view_set_bytes (view, bytes);
  g_assert_true (kg_value_view_get_busy (view));
  meanwhile = kg_value_view_dup_bytes (view, NULL);
  g_assert_true (meanwhile == bytes);
  g_assert_finalize_object (view);
}

int
main (int argc, char **argv)
{
  test_ui_init (&argc, &argv);
  g_test_add_func ("/value-view/typing-changes-only-its-bytes", test_typing_changes_only_its_bytes);
  g_test_add_func ("/value-view/broken-json-is-refused-and-kept",
                   test_broken_json_is_refused_and_kept);
  g_test_add_func ("/value-view/json-tree", test_json_tree);
  g_test_add_func ("/value-view/leaving-a-changed-node-asks", test_leaving_a_changed_node_asks);
  g_test_add_func ("/value-view/java-object", test_java_object);
  g_test_add_func ("/value-view/read-only-layer-says-so", test_read_only_layer_says_so);
  g_test_add_func ("/value-view/edit-inside-gzip", test_edit_inside_gzip);
  g_test_add_func ("/value-view/hex-and-bits", test_hex_and_bits);
  g_test_add_func ("/value-view/timestamp-and-image", test_timestamp_and_image);
  g_test_add_func ("/value-view/excerpt-is-never-saved", test_excerpt_is_never_saved);
  g_test_add_func ("/value-view/large-json-is-paged", test_large_json_is_paged);
  g_test_add_func ("/value-view/select-all-reaches-the-whole-value",
                   test_select_all_reaches_the_whole_value);
  g_test_add_func ("/value-view/cut-and-paste-keep-the-bytes", test_cut_and_paste_keep_the_bytes);
  g_test_add_func ("/value-view/menu-undoes-and-redoes", test_menu_undoes_and_redoes);
  g_test_add_func ("/value-view/selection-survives-scrolling", test_selection_survives_scrolling);
  g_test_add_func ("/value-view/external-formatter", test_external_formatter);
  g_test_add_func ("/value-view/refresh-keeps-the-place", test_refresh_keeps_the_place);
  g_test_add_func ("/value-view/hex-cursor", test_hex_keeps_its_cursor_and_replaces_one_byte);
  g_test_add_func ("/value-view/closing-while-busy", test_closing_while_busy);
  return test_ui_run ();
}
